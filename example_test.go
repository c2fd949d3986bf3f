package nodesize_test

import (
	"encoding/json"
	"errors"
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
	if err := node.Err(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(node.MaxPods, node.Allocatable.CPUMilli, node.KubeReserved.MemoryBytes>>20)
	// Output: 110 15890 1465
}

func ExampleNode_Findings() {
	sizer, _ := nodesize.New(nodesize.Settings{CNI: maxpods.CNI{PrefixDelegation: true}, Kubelet: kubelet.Config{MaxPods: new(int32(110))}})
	info, _ := instanceinfo.Lookup("m5.large")
	node, _ := sizer.Size(info)
	if err := node.Err(); err != nil {
		log.Fatal(err)
	}
	for _, f := range node.Findings() {
		fmt.Println(f.ID, f.Advice)
	}
	// Output: reserved-memory-lags Reserve more memory, or admit fewer pods.
}

func ExampleNode_Labels() {
	sizer, _ := nodesize.New(nodesize.Settings{})
	info, _ := instanceinfo.Lookup("m7g.large")
	node, _ := sizer.Size(info)
	if err := node.Err(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(node.Labels())
	// Output: map[kubernetes.io/arch:arm64 kubernetes.io/os:linux node.kubernetes.io/instance-type:m7g.large]
}

func ExampleNode_Err() {
	sizer, _ := nodesize.New(nodesize.Settings{OS: nodesize.Windows})
	info, _ := instanceinfo.Lookup("m7g.large")
	node, _ := sizer.Size(info)
	fmt.Println(node.Err())
	// Output: m7g.large cannot run Windows: it has no image for Arm
}

func ExampleNode_Record() {
	sizer, _ := nodesize.New(nodesize.Settings{Launcher: nodesize.AutoMode})
	info, _ := instanceinfo.Lookup("c6a.large")
	node, _ := sizer.Size(info)
	if err := node.Err(); err != nil {
		log.Fatal(err)
	}
	text, _ := json.Marshal(node.Record())

	var stored nodesize.Record
	if err := json.Unmarshal(text, &stored); err != nil {
		log.Fatal(err)
	}
	fmt.Println(stored.OS, *stored.MaxPods, stored.Allocatable.Cpu())
	// Output: bottlerocket 27 1780m
}

// A stock kubelet on an overlay network needs only a machine's CPUs and memory.
func ExampleSizer_Size_generic() {
	sizer, _ := nodesize.New(nodesize.Settings{OS: nodesize.Generic, CNIKind: nodesize.Overlay})
	node, _ := sizer.Size(instanceinfo.InstanceInfo{InstanceType: "rack.large", VCPUs: 8, MemoryMiB: 32768})
	fmt.Println(node.Err(), node.MaxPods, node.Allocatable.CPUMilli)
	// Output: <nil> 110 8000
}

func ExampleGPUSharing() {
	sizer, _ := nodesize.New(nodesize.Settings{OS: nodesize.Bottlerocket, GPUSharing: nodesize.GPUSharing{Slices: 4}})
	info, _ := instanceinfo.Lookup("g6e.xlarge")
	node, _ := sizer.Size(info)
	if err := node.Err(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(node.Devices.NVIDIAGPUs, node.Devices.SharedNVIDIAGPUs)
	// Output: 0 4
}

func ExampleFindingKinds() {
	fmt.Println(nodesize.FindingKinds()[0].ID)
	// Output: ami-mismatch
}

func ExampleNew() {
	_, err := nodesize.New(nodesize.Settings{Kubelet: kubelet.Config{KubeReserved: map[string]string{"memory": "500MB"}}})
	if bad, ok := errors.AsType[*nodesize.SettingError](err); ok {
		fmt.Println(bad.Field, bad.Value)
	}
	// Output: kubeReserved.memory 500MB
}

func ExampleFindingsOf() {
	_, err := instanceinfo.Lookup("m5.lage")
	for _, f := range nodesize.FindingsOf(err) {
		fmt.Println(f.Severity, f.ID)
	}
	// Output: error unknown-instance-type
}

func ExampleSizer_Findings() {
	sizer, _ := nodesize.New(nodesize.Settings{OS: nodesize.Bottlerocket, VolumeBytes: 40 << 30, Kubelet: kubelet.Config{PodsPerCore: new(int32(8))}})
	for _, f := range sizer.Findings() {
		fmt.Println(f.Severity, f.ID)
	}
	// Output: warning setting-ignored
}

func ExampleSizer_SizeGroup() {
	sizer, _ := nodesize.New(nodesize.Settings{Launcher: nodesize.Managed})
	small, _ := instanceinfo.Lookup("m5.large")
	large, _ := instanceinfo.Lookup("m5.4xlarge")
	nodes, err := sizer.SizeGroup([]instanceinfo.InstanceInfo{small, large})
	if err != nil {
		log.Fatal(err)
	}
	node := nodes[1]
	if err := node.Err(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(node.MaxPods, "pods, because of", node.LimitedBy())
	// Output: 29 pods, because of m5.large
}
