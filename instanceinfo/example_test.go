package instanceinfo_test

import (
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/nodesize/nodesize/instanceinfo"
)

func ExampleEmbedded() {
	info, err := instanceinfo.Embedded().Lookup("c7g.xlarge")
	fmt.Println(info.VCPUs, info.MemoryMiB, info.Architecture, err)
	// Output: 4 8192 arm64 <nil>
}

func ExampleRead() {
	catalog, err := instanceinfo.Read(strings.NewReader(
		`{"instanceType":"t3.medium","defaultMaxENIs":3,"ipv4AddressesPerInterface":6}`))
	if err != nil {
		log.Fatal(err)
	}
	info, _ := catalog.Lookup("t3.medium")
	fmt.Println(catalog.Len(), info.DefaultMaxENIs, info.Complete())
	// Output: 1 3 false
}

func ExampleWrite() {
	measured := []instanceinfo.InstanceInfo{{InstanceType: "m5.large", MeasuredMemoryKiB: 7934440}}
	if err := instanceinfo.Write(os.Stdout, instanceinfo.Provenance{Date: "2026-07-20"}, measured); err != nil {
		log.Fatal(err)
	}
	// Output:
	// {"formatVersion":1,"date":"2026-07-20"}
	// {"instanceType":"m5.large","measuredMemoryKiB":7934440}
}

func ExampleCatalog_Glob() {
	matches, err := instanceinfo.Embedded().Glob("[cmr]7g.large")
	if err != nil {
		log.Fatal(err)
	}
	for _, info := range matches {
		fmt.Println(info.InstanceType, info.MemoryMiB)
	}
	// Output:
	// c7g.large 4096
	// m7g.large 8192
	// r7g.large 16384
}

func ExampleCatalog_All() {
	for info := range instanceinfo.Embedded().All() {
		if info.Family() == "g5" && info.GPUs == 4 {
			fmt.Println(info.Size())
		}
	}
	// Output:
	// 12xlarge
	// 24xlarge
}

func ExampleCatalog_Complete() {
	info := instanceinfo.Embedded().Complete(instanceinfo.InstanceInfo{InstanceType: "m5.large", USDPerHour: 0.04})
	fmt.Println(info.VCPUs, info.USDPerHour)
	// Output: 2 0.04
}

func ExampleCatalog_With() {
	info, _ := instanceinfo.Lookup("m5.large")
	info.USDPerHour = 0.04
	catalog, err := instanceinfo.Embedded().With(info)
	if err != nil {
		log.Fatal(err)
	}
	ours, _ := catalog.Lookup("m5.large")
	fmt.Println(ours.USDPerHour, catalog.PriceSources(ours))
	// Output: 0.04 [your own prices]
}

func ExampleInstanceInfo_MemoryCapacity() {
	info, _ := instanceinfo.Lookup("m5.large")
	memory := info.MemoryCapacity()
	fmt.Println(info.MemoryMiB, memory.Bytes>>20, memory.Measured)
	// Output: 8192 7811 true
}

func ExampleInstanceInfo_Validate() {
	info, _ := instanceinfo.Lookup("m5.large")
	info.VCPUs = -2
	if invalid, ok := errors.AsType[*instanceinfo.InvalidError](info.Validate()); ok {
		fmt.Println(invalid.InstanceType, invalid.Key)
	}
	// Output: m5.large vcpus
}
