package main

func Example() {
	main()
	// Output: 29 map[cpu:70m ephemeral-storage:1Gi memory:574Mi]
}
