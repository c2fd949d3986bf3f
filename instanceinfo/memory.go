package instanceinfo

import (
	"sync"

	"github.com/nodesize/nodesize/internal/memoryfit"
)

// MemoryCapacity is the MemTotal that a Linux kernel will report. The zero value means unknown.
type MemoryCapacity struct {
	Bytes int64
	// FloorBytes is the lowest capacity to be expected on any host.
	FloorBytes int64
	// Measured is true if nodes of this very type were measured, and false if the figures come from its relatives.
	Measured bool
}

// memoryEstimate remembers the size that it was made for, since a caller may change a copy's MemoryMiB.
type memoryEstimate struct {
	memoryfit.Estimate
	forMiB int64
}

// MemoryCapacity returns the type's measured capacity, or else an estimate.
//
// Values that come from a [Catalog] carry their estimate. For a value built by
// hand it is worked out on each call, which [Catalog.Complete] avoids.
func (i InstanceInfo) MemoryCapacity() MemoryCapacity {
	if typical := max(i.MeasuredMemoryKiB, 0); typical > 0 {
		lowest := typical
		if i.LowestMeasuredMemoryKiB > 0 {
			lowest = min(lowest, i.LowestMeasuredMemoryKiB)
		}
		return MemoryCapacity{typical << 10, memoryfit.MeasuredFloorKiB(lowest) << 10, true}
	}
	if i.estimate.forMiB != i.MemoryMiB {
		i.estimateMemory()
	}
	return MemoryCapacity{Bytes: i.estimate.KiB << 10, FloorBytes: i.estimate.FloorKiB << 10}
}

func (i *InstanceInfo) estimateMemory() {
	i.estimate = memoryEstimate{}
	if i.MeasuredMemoryKiB <= 0 && i.MemoryMiB > 0 && i.MemoryMiB <= maxMemoryMiB {
		i.estimate = memoryEstimate{embeddedModel().Estimate(i.machine()), i.MemoryMiB}
	}
}

func (i *InstanceInfo) machine() memoryfit.Machine {
	return memoryfit.Machine{
		Name: i.InstanceType, Hypervisor: string(i.Hypervisor), BareMetal: i.BareMetal,
		Maker: i.CPUManufacturer, MemoryMiB: i.MemoryMiB,
	}
}

// followChange keeps the memory figures true to the facts after i was laid over base.
func (i *InstanceInfo) followChange(base InstanceInfo) {
	if base.MemoryMiB != 0 && i.MemoryMiB != base.MemoryMiB {
		// What was inherited was measured on a machine of another size.
		if i.MeasuredMemoryKiB == base.MeasuredMemoryKiB {
			i.MeasuredMemoryKiB = 0
		}
		if i.LowestMeasuredMemoryKiB == base.LowestMeasuredMemoryKiB {
			i.LowestMeasuredMemoryKiB = 0
		}
	}
	if i.machine() != base.machine() || i.MeasuredMemoryKiB != base.MeasuredMemoryKiB {
		i.estimateMemory()
	}
}

var embeddedModel = sync.OnceValue(func() memoryfit.Model {
	var samples []memoryfit.Sample
	for info := range Embedded().All() {
		if info.MeasuredMemoryKiB > 0 {
			samples = append(samples, memoryfit.Sample{
				Machine: info.machine(), MedianKiB: info.MeasuredMemoryKiB, LowestKiB: info.LowestMeasuredMemoryKiB,
			})
		}
	}
	return memoryfit.New(samples)
})
