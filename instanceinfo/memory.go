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

// memoryNote remembers the size that the memory figures belong to, since a caller may change a copy's MemoryMiB.
type memoryNote struct {
	forMiB   int32
	measured bool
	// The estimate, or for a measured type the typical and the lowest measurement.
	typicalKiB, lowKiB int64
}

// MemoryCapacity returns the type's measured capacity, or else an estimate.
//
// Values that come from a [Catalog] carry their estimate. For a value built by
// hand it is worked out on each call, which [Catalog.Complete] avoids.
func (i InstanceInfo) MemoryCapacity() MemoryCapacity {
	if typical, lowest := i.measurement(); typical > 0 {
		if lowest <= 0 || lowest > typical {
			lowest = typical
		}
		return MemoryCapacity{typical << 10, memoryfit.MeasuredFloorKiB(lowest) << 10, true}
	}
	if i.memory.measured || int64(i.memory.forMiB) != i.MemoryMiB {
		i.noteMemory()
	}
	return MemoryCapacity{Bytes: i.memory.typicalKiB << 10, FloorBytes: i.memory.lowKiB << 10}
}

// measurement returns the measured figures, without those that were taken at another MemoryMiB.
func (i *InstanceInfo) measurement() (typicalKiB, lowestKiB int64) {
	typicalKiB, lowestKiB = i.MeasuredMemoryKiB, i.LowestMeasuredMemoryKiB
	if i.memory.measured && int64(i.memory.forMiB) != i.MemoryMiB {
		if typicalKiB == i.memory.typicalKiB {
			typicalKiB = 0
		}
		if lowestKiB == i.memory.lowKiB {
			lowestKiB = 0
		}
	}
	return typicalKiB, lowestKiB
}

// noteMemory brings the note up to date, which for an unmeasured type takes a search of its relatives.
func (i *InstanceInfo) noteMemory() {
	i.MeasuredMemoryKiB, i.LowestMeasuredMemoryKiB = i.measurement()
	i.memory = memoryNote{}
	switch {
	case i.MemoryMiB <= 0 || i.MemoryMiB > maxMemoryMiB:
	case i.MeasuredMemoryKiB <= 0:
		estimate := embeddedModel().Estimate(i.machine())
		i.noteEstimate(estimate.KiB, estimate.FloorKiB)
	case embedded().entries[i.InstanceType] != nil: // a caller's own measured type stays equal to its literal
		i.noteMeasurement()
	}
}

func (i *InstanceInfo) noteEstimate(kib, floorKiB int64) {
	i.memory = memoryNote{forMiB: int32(i.MemoryMiB), measured: false, typicalKiB: kib, lowKiB: floorKiB}
}

func (i *InstanceInfo) noteMeasurement() {
	i.memory = memoryNote{
		forMiB: int32(i.MemoryMiB), measured: true, typicalKiB: i.MeasuredMemoryKiB, lowKiB: i.LowestMeasuredMemoryKiB,
	}
}

func (i *InstanceInfo) machine() memoryfit.Machine {
	return memoryfit.Machine{
		Name: i.InstanceType, Hypervisor: string(i.Hypervisor), BareMetal: i.BareMetal,
		Maker: i.CPUManufacturer, MemoryMiB: i.MemoryMiB,
	}
}

// followChange keeps the memory figures true to the facts after i was laid over base.
func (i *InstanceInfo) followChange(base *InstanceInfo) {
	if base.MemoryMiB != 0 && i.MemoryMiB != base.MemoryMiB {
		// What was inherited was measured on a machine of another size.
		if i.MeasuredMemoryKiB == base.MeasuredMemoryKiB {
			i.MeasuredMemoryKiB = 0
		}
		if i.LowestMeasuredMemoryKiB == base.LowestMeasuredMemoryKiB {
			i.LowestMeasuredMemoryKiB = 0
		}
	}
	i.memory = base.memory
	remeasured := i.MeasuredMemoryKiB != base.MeasuredMemoryKiB || i.LowestMeasuredMemoryKiB != base.LowestMeasuredMemoryKiB
	if remeasured || i.machine() != base.machine() {
		i.noteMemory()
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
