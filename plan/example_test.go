package plan_test

import (
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/plan"
)

func ExampleFleet() {
	manifest := plan.File{Name: "shop.yaml", Content: strings.NewReader(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: shop}
spec:
  replicas: 8
  template:
    spec:
      containers:
        - resources: {requests: {cpu: 1, memory: 2Gi}}
`)}
	workloads, _, err := plan.Read(slices.Values([]plan.File{manifest}), "")
	if err != nil {
		log.Fatal(err)
	}

	sizer, _ := nodesize.New(nodesize.Settings{})
	var group plan.Group
	for _, name := range []string{"m5.large", "m5.2xlarge"} {
		info, _ := instanceinfo.Lookup(name)
		node, _ := sizer.Size(info)
		if err := node.Err(); err != nil {
			log.Fatal(err)
		}
		group.Nodes = append(group.Nodes, node)
	}

	fleet, err := plan.Fleet(workloads, []plan.Group{group}, plan.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, nodes := range fleet.Nodes {
		fmt.Println(nodes.Count, nodes.Node.Instance.InstanceType, nodes.Pods)
	}
	fmt.Printf("$%.3f an hour\n", fleet.USDPerHour)
	// Output:
	// 1 m5.2xlarge map[default/shop:7]
	// 1 m5.large map[default/shop:1]
	// $0.480 an hour
}

func ExampleRead() {
	manifest := plan.File{Name: "shop.yaml", Content: strings.NewReader(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: shop}
spec:
  replicas: 2
  template: {spec: {containers: [{resources: {requests: {cpu: 1, memory: 2Gi}}}]}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: shop}
spec: {scaleTargetRef: {kind: Deployment, name: shop}, maxReplicas: 12}
`)}
	workloads, findings, err := plan.Read(slices.Values([]plan.File{manifest}), plan.MaxReplicas)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(workloads[0].Name, workloads[0].Replicas, findings)
	// Output: shop 12 []
}

func ExampleReadCluster() {
	const node = "{apiVersion: v1, kind: Node, metadata: {name: a, labels: {node.kubernetes.io/instance-type: m6i.large}}}"
	cluster, err := plan.ReadCluster(slices.Values([]plan.File{{Name: "nodes.yaml", Content: strings.NewReader(node)}}), "")
	fmt.Println(cluster.Nodes[0].InstanceType, err)
	// Output: m6i.large <nil>
}
