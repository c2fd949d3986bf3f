package main

// The pods ask for 7 GiB, which an m5.large advertises but does not offer.
func Example() {
	main()
	// Output: launch r5.large
}
