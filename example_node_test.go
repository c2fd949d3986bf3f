package nodesize_test

import (
	"fmt"
	"log"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/maxpods"
)

func ExampleResourceList() {
	sizer, _ := nodesize.New(nodesize.Settings{})
	info, _ := instanceinfo.Lookup("m5.large")
	node, _ := sizer.Size(info)
	if err := node.Err(); err != nil {
		log.Fatal(err)
	}
	list := nodesize.ResourceList(node.KubeReserved)
	fmt.Println(list.Cpu(), list.Memory(), list.StorageEphemeral())
	// Output: 70m 574Mi 1Gi
}

func ExampleNode_CapacityList() {
	sizer, _ := nodesize.New(nodesize.Settings{})
	info, _ := instanceinfo.Lookup("g5.12xlarge")
	node, _ := sizer.Size(info)
	if err := node.Err(); err != nil {
		log.Fatal(err)
	}
	capacity := node.CapacityList()
	gpus := capacity["nvidia.com/gpu"]
	fmt.Println(capacity.Cpu(), gpus.Value())
	// Output: 48 4
}

func ExampleNode_AllocatableList() {
	sizer, _ := nodesize.New(nodesize.Settings{})
	info, _ := instanceinfo.Lookup("m5.large")
	node, _ := sizer.Size(info)
	if err := node.Err(); err != nil {
		log.Fatal(err)
	}
	allocatable := node.AllocatableList()
	fmt.Println(allocatable.Cpu(), allocatable.Pods())
	// Output: 1930m 29
}

func ExampleNode_AllocatableFloorList() {
	sizer, _ := nodesize.New(nodesize.Settings{})
	info, _ := instanceinfo.Lookup("m5.large")
	node, _ := sizer.Size(info)
	if err := node.Err(); err != nil {
		log.Fatal(err)
	}
	usual, floor := node.AllocatableList(), node.AllocatableFloorList()
	fmt.Println(usual.Memory().Value()>>20, floor.Memory().Value()>>20)
	// Output: 7137 6870
}

func ExampleNode_Addresses() {
	sizer, _ := nodesize.New(nodesize.Settings{CNI: maxpods.CNI{CustomNetworking: true}})
	info, _ := instanceinfo.Lookup("m5.large")
	node, _ := sizer.Size(info)
	if err := node.Err(); err != nil {
		log.Fatal(err)
	}
	addresses, err := node.Addresses()
	fmt.Println(node.MaxPods, addresses.Addressable, err)
	// Output: 29 20 <nil>
}

func ExampleNode_KubeletConfig() {
	sizer, _ := nodesize.New(nodesize.Settings{})
	info, _ := instanceinfo.Lookup("m5.large")
	node, _ := sizer.Size(info)
	if err := node.Err(); err != nil {
		log.Fatal(err)
	}
	config := node.KubeletConfig()
	fmt.Println(*config.MaxPods, config.KubeReserved)
	// Output: 29 map[cpu:70m ephemeral-storage:1Gi memory:574Mi]
}

func ExampleNode_Explain() {
	sizer, _ := nodesize.New(nodesize.Settings{})
	info, _ := instanceinfo.Lookup("m5.large")
	node, _ := sizer.Size(info)
	if err := node.Err(); err != nil {
		log.Fatal(err)
	}
	for _, step := range node.Explain() {
		if step.Resource == "cpu" {
			fmt.Println(step.Name, step.Value)
		}
	}
	// Output:
	// capacity 2
	// kubeReserved 70m
	// allocatable 1930m
}

func ExampleNode_Holds() {
	sizer, _ := nodesize.New(nodesize.Settings{})
	info, _ := instanceinfo.Lookup("m5.large")
	node, _ := sizer.Size(info)
	if err := node.Err(); err != nil {
		log.Fatal(err)
	}
	core := nodesize.Request{CPUMilli: 1000, MemoryBytes: 1 << 30}
	fmt.Println(node.Holds(core), node.Holds(core, core))
	// Output: true false
}

func ExampleNode_Fit() {
	sizer, _ := nodesize.New(nodesize.Settings{})
	info, _ := instanceinfo.Lookup("m5.large")
	node, _ := sizer.Size(info)
	if err := node.Err(); err != nil {
		log.Fatal(err)
	}
	fit, err := node.Fit(nodesize.Workload{Pod: nodesize.Request{CPUMilli: 250, MemoryBytes: 2 << 30}})
	fmt.Println(fit.Pods, fit.LimitedBy, err)
	// Output: 3 memory <nil>
}

func ExampleRank() {
	sizer, _ := nodesize.New(nodesize.Settings{})
	var nodes []nodesize.Node
	for _, name := range []string{"c5.xlarge", "r5.xlarge"} {
		info, _ := instanceinfo.Lookup(name)
		node, _ := sizer.Size(info)
		if err := node.Err(); err != nil {
			log.Fatal(err)
		}
		nodes = append(nodes, node)
	}
	fits, err := nodesize.Rank(nodes, nodesize.Workload{Pod: nodesize.Request{CPUMilli: 500, MemoryBytes: 4 << 30}})
	if err != nil {
		log.Fatal(err)
	}
	for _, fit := range fits {
		fmt.Println(fit.Node.Instance.InstanceType, fit.Pods)
	}
	// Output:
	// r5.xlarge 7
	// c5.xlarge 1
}

func ExampleNode_Settings() {
	sizer, _ := nodesize.New(nodesize.Settings{Launcher: nodesize.AutoMode})
	info, _ := instanceinfo.Lookup("m5.large")
	node, _ := sizer.Size(info)
	fmt.Println(node.Settings().OS)
	// Output: bottlerocket
}

func ExampleSettings_Clone() {
	given := nodesize.Settings{MemoryOverhead: new(0.1)}
	changed := given.Clone()
	*changed.MemoryOverhead = 0.2
	fmt.Println(*given.MemoryOverhead)
	// Output: 0.1
}
