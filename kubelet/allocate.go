package kubelet

import (
	"fmt"

	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/internal/quantity"
)

// Resources holds the three resources that the kubelet can reserve and a pod can request.
type Resources struct {
	CPUMilli              int64
	MemoryBytes           int64
	EphemeralStorageBytes int64
}

// Threshold is a hard eviction threshold: Bytes, or a Percent of the capacity. The zero value is off.
type Threshold struct {
	Bytes   int64
	Percent float64
}

// of returns the threshold in bytes. The kubelet divides a percentage in
// float32 and truncates the product, so 10% of 20 GiB is 32 bytes above a tenth.
func (t Threshold) of(capacityBytes int64) int64 {
	if t.Percent == 0 {
		return t.Bytes
	}
	return int64(float64(capacityBytes) * float64(float32(t.Percent)/100))
}

// CPUSet sums up reservedSystemCPUs. The zero value is the empty set.
type CPUSet struct {
	Count, Highest int
}

// Settings is a valid configuration as numbers. A fraction of a byte in a reservation is rounded up.
type Settings struct {
	Platform                     Platform
	MaxPods, PodsPerCore         int
	KubeReserved, SystemReserved Resources
	// MemoryThreshold is memory.available, and DiskThreshold nodefs.available. No other signal lowers allocatable.
	MemoryThreshold, DiskThreshold Threshold
	// ReservedCPUs, unless empty, replaces the CPU of both reservations.
	ReservedCPUs    CPUSet
	StaticCPUPolicy bool
	// With StaticMemoryPolicy, ReservedMemoryBytes, the total over all NUMA nodes, must equal the memory that is withheld.
	StaticMemoryPolicy  bool
	ReservedMemoryBytes int64
}

// Machine is what the kubelet finds when it starts.
type Machine struct {
	Capacity Resources
	// HugepagesBytes is the total over all page sizes. It is a part of the memory capacity.
	HugepagesBytes int64
}

// Allocation is how the kubelet divides a machine.
type Allocation struct {
	Pods                                                         int
	KubeReserved, SystemReserved, EvictionThreshold, Allocatable Resources
}

// PodCapacity is maxPods, lowered to podsPerCore for each CPU unless that is 0.
func PodCapacity(maxPods, podsPerCore, cpus int) int {
	if podsPerCore > 0 {
		return int(min(int64(maxPods), int64(podsPerCore)*int64(cpus)))
	}
	return maxPods
}

// Allocate subtracts reservations, hard eviction thresholds and hugepages from the capacity, down to zero.
// If the kubelet would not start on this machine, it returns a [*CapacityError] or a [*RefusalError] beside the figures.
func (s *Settings) Allocate(m Machine) (a Allocation, err error) {
	if s == nil {
		s = &Settings{}
	}
	cpus := m.Capacity.CPUMilli / 1000
	a.Pods = PodCapacity(s.MaxPods, s.PodsPerCore, int(min(cpus, quantity.MaxCPUs)))
	a.KubeReserved, a.SystemReserved = s.KubeReserved, s.SystemReserved
	a.EvictionThreshold.MemoryBytes = s.MemoryThreshold.of(m.Capacity.MemoryBytes)
	a.EvictionThreshold.EphemeralStorageBytes = s.DiskThreshold.of(m.Capacity.EphemeralStorageBytes)
	if s.ReservedCPUs.Count > 0 {
		a.KubeReserved.CPUMilli, a.SystemReserved.CPUMilli = 0, 1000*int64(s.ReservedCPUs.Count)
	}
	withheld := Resources{
		a.KubeReserved.CPUMilli + a.SystemReserved.CPUMilli,
		a.KubeReserved.MemoryBytes + a.SystemReserved.MemoryBytes + a.EvictionThreshold.MemoryBytes,
		a.KubeReserved.EphemeralStorageBytes + a.SystemReserved.EphemeralStorageBytes + a.EvictionThreshold.EphemeralStorageBytes,
	}
	a.Allocatable = Resources{
		max(0, m.Capacity.CPUMilli-withheld.CPUMilli),
		max(0, m.Capacity.MemoryBytes-withheld.MemoryBytes-m.HugepagesBytes),
		max(0, m.Capacity.EphemeralStorageBytes-withheld.EphemeralStorageBytes),
	}
	err = s.refusal(m.Capacity, withheld)
	return a, err
}

func (s *Settings) refusal(capacity, withheld Resources) error {
	switch cpus := capacity.CPUMilli / 1000; {
	case s.ReservedCPUs.Count > 0 && int64(s.ReservedCPUs.Highest) >= cpus:
		return refuse(kubeletkey.ReservedSystemCPUs, fmt.Sprint(s.ReservedCPUs.Highest), fmt.Sprintf("the machine's CPUs are numbered 0 to %d", cpus-1))
	case s.Platform == Windows:
		return nil
	case s.StaticCPUPolicy && withheld.CPUMilli == 0:
		return refuse(kubeletkey.CPUManagerPolicy, "static", "needs some CPU to be reserved")
	case withheld.CPUMilli > capacity.CPUMilli:
		return &CapacityError{"cpu", withheld.CPUMilli, capacity.CPUMilli}
	case withheld.MemoryBytes > capacity.MemoryBytes:
		return &CapacityError{"memory", withheld.MemoryBytes, capacity.MemoryBytes}
	case withheld.EphemeralStorageBytes > capacity.EphemeralStorageBytes:
		return &CapacityError{"ephemeral-storage", withheld.EphemeralStorageBytes, capacity.EphemeralStorageBytes}
	case s.StaticMemoryPolicy && withheld.MemoryBytes == 0:
		return refuse(kubeletkey.MemoryManagerPolicy, "Static", "needs some memory to be reserved")
	case s.StaticMemoryPolicy && withheld.MemoryBytes != s.ReservedMemoryBytes:
		return refuse(kubeletkey.MemoryManagerPolicy, "Static", fmt.Sprintf(
			"reservedMemory adds up to %s, but must equal kubeReserved, systemReserved and the hard threshold together, %s",
			quantity.Bytes(s.ReservedMemoryBytes), quantity.Bytes(withheld.MemoryBytes)))
	}
	return nil
}

// CapacityError means that the reservations and the eviction threshold of a
// resource exceed its capacity. Amounts are millicores or bytes.
type CapacityError struct {
	Resource           string
	Withheld, Capacity int64
}

func (e *CapacityError) Error() string {
	format := quantity.Rounded
	if e.Resource == "cpu" {
		format = quantity.Millicores
	}
	return fmt.Sprintf("%s: reservations and the eviction threshold add up to %s, but the capacity is %s",
		e.Resource, format(e.Withheld), format(e.Capacity))
}
