package nodesize_test

import (
	"fmt"
	"log"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/maxpods"
)

func Example() {
	sizer, err := nodesize.New(nodesize.Settings{OS: nodesize.Bottlerocket, Launcher: nodesize.Managed})
	if err != nil {
		log.Fatal(err)
	}
	info, err := instanceinfo.Lookup("m5.4xlarge")
	if err != nil {
		log.Fatal(err)
	}
	node, err := sizer.Size(info)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(node.MaxPods, node.Allocatable.CPUMilli, node.KubeReserved.MemoryBytes>>20)
	// Output: 110 15890 1465
}

func ExampleNode_Findings() {
	sizer, _ := nodesize.New(nodesize.Settings{CNI: maxpods.CNI{PrefixDelegation: true}, Kubelet: kubelet.Config{MaxPods: new(int32(110))}})
	info, _ := instanceinfo.Lookup("m5.large")
	node, _ := sizer.Size(info)
	for _, finding := range node.Findings() {
		fmt.Println(finding.ID, finding.Remedy)
	}
	// Output: reserved-memory-lags kubelet: {config: {kubeReserved: {memory: "1465Mi"}}}
}

func ExampleNode_Labels() {
	sizer, _ := nodesize.New(nodesize.Settings{})
	info, _ := instanceinfo.Lookup("m7g.large")
	node, _ := sizer.Size(info)
	fmt.Println(node.Labels())
	// Output: map[kubernetes.io/arch:arm64 kubernetes.io/os:linux node.kubernetes.io/instance-type:m7g.large]
}
