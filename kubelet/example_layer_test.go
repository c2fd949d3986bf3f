package kubelet_test

import (
	"fmt"

	"github.com/nodesize/nodesize/kubelet"
)

// A flag replaces the whole map, also where its value is not yet known.
func ExampleLayer_deferred() {
	const memory = "kubeReserved.memory"
	merged := kubelet.Merge(kubelet.Linux,
		kubelet.Layer{Kind: kubelet.BaseFile, Config: kubelet.Config{KubeReserved: map[string]string{"cpu": "70m"}}},
		kubelet.Layer{Kind: kubelet.Flags, Deferred: []kubelet.Key{memory}},
	)
	fmt.Println(merged.Config.KubeReserved, merged.History[memory][0].Deferred)
	// Output: map[] true
}

func ExamplePodCapacity() {
	fmt.Println(kubelet.PodCapacity(110, 10, 2), kubelet.PodCapacity(110, 0, 2))
	// Output: 20 110
}
