package kubelet_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/nodesize/nodesize/kubelet"
)

func ExampleParseFlags() {
	config, err := kubelet.ParseFlags([]string{"--node-labels=team=shop", "--max-pods", "58", "--kube-reserved=cpu=80m"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(*config.MaxPods, config.KubeReserved)
	// Output: 58 map[cpu:80m]
}

func ExampleMerge() {
	merged := kubelet.Merge(kubelet.Linux,
		kubelet.Layer{Kind: kubelet.BaseFile, Config: kubelet.Config{KubeReserved: map[string]string{"cpu": "70m", "memory": "574Mi"}}},
		kubelet.Layer{Kind: kubelet.DropIn, Config: kubelet.Config{KubeReserved: map[string]string{"memory": "1Gi"}}},
	)
	fmt.Println(merged.Config.KubeReserved)
	// Output: map[cpu:70m memory:1Gi]
}

func ExampleParse() {
	_, err := kubelet.Parse(kubelet.Linux, kubelet.Config{KubeReserved: map[string]string{"memory": "500MB"}})
	if refusal, ok := errors.AsType[*kubelet.RefusalError](err); ok {
		fmt.Println(refusal.Key, refusal.Value)
	}
	// Output: kubeReserved.memory 500MB
}

func ExampleSettings_Allocate() {
	settings, err := kubelet.Parse(kubelet.Linux, kubelet.Config{
		KubeReserved: map[string]string{"cpu": "70m", "memory": "574Mi"},
		EvictionHard: map[string]string{"memory.available": "100Mi"},
	})
	if err != nil {
		log.Fatal(err)
	}
	m5Large := kubelet.Machine{Capacity: kubelet.Resources{CPUMilli: 2000, MemoryBytes: 7633 << 20}}
	a, err := settings.Allocate(m5Large)
	fmt.Println(a.Allocatable.CPUMilli, a.Allocatable.MemoryBytes>>20, err)
	// Output: 1930 6959 <nil>
}

func ExampleConfig_Flags() {
	var config kubelet.Config
	if err := config.Set("kubeReserved.memory", "574Mi"); err != nil {
		log.Fatal(err)
	}
	fmt.Println(config.Flags())
	// Output: [--kube-reserved=memory=574Mi]
}
