package nodesize

import (
	"math"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/maxpods"
)

// This file holds the formulas of karpenter-provider-aws's instancetype package.
// They use float64 where it does, so that they round as it does.

const karpenterMemoryOverhead = 0.075

// karpenterENIPods is the standard formula, except that with no ENI left it gives 0 and not 2.
func karpenterENIPods(info *instanceinfo.InstanceInfo, setAside int) int {
	enis := info.DefaultMaxENIs - setAside
	if enis <= 0 {
		return 0
	}
	return enis*(info.IPv4AddressesPerInterface-1) + maxpods.DefaultHostNetworkPods
}

// karpenterMemoryBytes takes 64 MiB off on Arm, and then the overhead, rounded up to a MiB.
func karpenterMemoryBytes(info *instanceinfo.InstanceInfo, overhead float64) int64 {
	mib := info.MemoryMiB
	if info.Architecture == instanceinfo.Arm {
		mib = max(mib-64, 1)
	}
	return (mib - int64(math.Ceil(float64(mib)*overhead))) << 20
}

// karpenterThreshold rounds a percentage up, where the kubelet truncates it.
func karpenterThreshold(t kubelet.Threshold, capacityBytes int64) kubelet.Threshold {
	switch t.Percent {
	case 0:
		return t
	case 100:
		return kubelet.Threshold{}
	}
	return kubelet.Threshold{Bytes: int64(math.Ceil(float64(capacityBytes) / 100 * t.Percent))}
}

// karpenterAllocatable is not clamped at zero.
func karpenterAllocatable(m kubelet.Machine, a *kubelet.Allocation) Resources {
	left := minus(minus(minus(m.Capacity, a.KubeReserved), a.SystemReserved), a.EvictionThreshold)
	left.MemoryBytes -= m.HugepagesBytes
	return left
}

func minus(a, b Resources) Resources {
	return Resources{
		CPUMilli:              a.CPUMilli - b.CPUMilli,
		MemoryBytes:           a.MemoryBytes - b.MemoryBytes,
		EphemeralStorageBytes: a.EphemeralStorageBytes - b.EphemeralStorageBytes,
	}
}
