package main

import (
	"fmt"

	"github.com/nodesize/nodesize/nodegroup"
)

func Example() {
	main()
	// Output:
	// groups[0] info not-verified
	// shop-web on m6i.large: maxPods 110, kubeReserved {"cpu":"70m","ephemeral-storage":"1Gi","memory":"1465Mi"}
	// shop-batch on m6g.large: maxPods 29, kubeReserved {"cpu":"70m","ephemeral-storage":"1Gi","memory":"574Mi"}
}

func Example_invalid() {
	fmt.Println(emit(nodegroup.Cluster{Groups: []nodegroup.Group{{InstanceTypes: []string{"m5.lage"}}}}))
	// Output:
	// groups[0].name error missing-name
	// groups[0].instanceTypes[0] error unknown-instance-type
	// the cluster has 2 errors
}
