// A program that uses the three pure packages too. It prints first how many microseconds the first Lookup took.
package main

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/maxpods"
	"github.com/nodesize/nodesize/reserved"
)

func main() {
	start := time.Now()
	info, err := instanceinfo.Lookup("m5.large")
	elapsed := time.Since(start)
	result, _ := maxpods.Compute(info, maxpods.Options{Ceiling: true})
	encoded, _ := json.Marshal(reserved.EKS(info, result.Pods).Map())
	fmt.Println(elapsed.Microseconds(), string(encoded), info.MemoryCapacity().Bytes, err)
}
