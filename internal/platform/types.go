package platform

import (
	"fmt"
	"strings"

	"github.com/nodesize/nodesize/instanceinfo"
)

// IsDefaultType is true of the types that plan and fit choose from when nobody names any. It leaves the architecture
// and accelerators to the pods. EC2's own flag for the current generation is no guide: it has m5a, and lacks m6i and g5.
func IsDefaultType(info *instanceinfo.InstanceInfo) bool {
	family := info.Family()
	// A flex type throttles as a burstable one does, and the hpc types are in few zones.
	special := info.Burstable || info.BareMetal || strings.HasSuffix(family, "-flex") || strings.HasPrefix(family, "hpc")
	return !special && info.Hypervisor != instanceinfo.Xen && !isSuperseded(family)
}

// IsAccelerated is true of a type with GPUs or other accelerators, or a share of one.
func IsAccelerated(info *instanceinfo.InstanceInfo) bool {
	return info.AcceleratorName != "" || info.GPUs+info.NeuronDevices+info.OtherAccelerators > 0
}

// isSuperseded is true of the first Graviton, and of C, M and R before the sixth generation, which costs about the same.
func isSuperseded(family string) bool {
	var category rune
	var generation int
	_, err := fmt.Sscanf(family, "%c%d", &category, &generation)
	return err == nil && strings.ContainsRune("acmr", category) && generation < 6
}
