package nodeshape

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/internal/platform"
)

func isGPU(name corev1.ResourceName) bool {
	maker, device, _ := strings.Cut(string(name), "/")
	return maker == "nvidia.com" || maker == "amd.com" || strings.Contains(device, "gpu")
}

// otherNames returns the resources under which a plugin may offer the same devices:
// slices and MIG partitions of GPUs, those of other sharing plugins, and Neuron's older name.
func otherNames(name corev1.ResourceName, offered corev1.ResourceList) []corev1.ResourceName {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(offered)), func(other corev1.ResourceName) bool {
		same := isGPU(name) && isGPU(other) || name == platform.NeuronDevice && other == platform.NeuronDevice+"device"
		return other == name || !same || amount(offered, other) == 0
	})
}
