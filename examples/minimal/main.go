// Minimal sizes a node with the three pure packages, which link only the standard library.
package main

import (
	"fmt"
	"log"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/maxpods"
	"github.com/nodesize/nodesize/reserved"
)

func main() {
	info, err := instanceinfo.Lookup("m5.large")
	if err != nil {
		log.Fatal(err)
	}
	pods := maxpods.Standard(info)
	fmt.Println(pods, reserved.EKS(info, pods).Map())
}
