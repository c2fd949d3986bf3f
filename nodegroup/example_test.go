package nodegroup_test

import (
	"fmt"
	"log"

	"github.com/nodesize/nodesize/nodegroup"
)

func ExampleCluster_WithDefaults() {
	cluster := nodegroup.Cluster{Name: "shop", Groups: []nodegroup.Group{
		{Name: "GetRef.Name-web", Managed: true, InstanceTypes: []string{"m7g.large"}},
	}}
	group := cluster.WithDefaults().Groups[0]
	fmt.Println(group.Name, group.AMIType, *group.MinSize, *group.MaxSize)
	// Output: shop-web AL2023_ARM_64_STANDARD 2 2
}

func ExampleGroup_Size() {
	group := nodegroup.Group{Managed: true, AMIType: "BOTTLEROCKET_x86_64", InstanceTypes: []string{"m5.large", "m5.xlarge"}}
	for _, node := range group.Size(nil).Nodes {
		if err := node.Err(); err != nil {
			log.Fatal(err)
		}
		fmt.Println(node.Instance.InstanceType, node.OS(), node.MaxPods)
	}
	// Output:
	// m5.large bottlerocket 29
	// m5.xlarge bottlerocket 29
}

func ExampleCluster_ValidateByGroup() {
	cluster := nodegroup.Cluster{Groups: []nodegroup.Group{{Name: "web", MinSize: new(3), MaxSize: new(2)}}}
	_, groups := cluster.ValidateByGroup()
	fmt.Println(groups[0][0].ID)
	// Output: scaling-range
}
