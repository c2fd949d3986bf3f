package maxpods_test

import (
	"fmt"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/maxpods"
)

func ExampleCeiling() {
	for _, name := range []string{"m5.4xlarge", "m5.8xlarge"} {
		info, _ := instanceinfo.Lookup(name)
		fmt.Println(info.VCPUs, maxpods.Ceiling(info.VCPUs))
	}
	// Output:
	// 16 110
	// 32 250
}

func ExampleParseCNIVersion() {
	version, err := maxpods.ParseCNIVersion("v1.19.2-eksbuild.1")
	fmt.Println(version.Major, version.Minor, err)
	// Output: 1 19 <nil>
}

func ExampleCNIVersion_KeepsIdleTrunk() {
	fmt.Println(maxpods.CNIVersion{Major: 1, Minor: 20, Patch: 3}.KeepsIdleTrunk())
	fmt.Println(maxpods.CNIVersion{Major: 1, Minor: 20, Patch: 4}.KeepsIdleTrunk())
	// Output:
	// true
	// false
}
