package main

func Example() {
	main()
	// Output:
	// 29 pods, 1930m CPU, 7137 MiB (floor 6870 MiB)
	// warning pods-exceed-addresses
}
