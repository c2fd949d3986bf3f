package memoryfit_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nodesize/nodesize/internal/memoryfit"
)

func machine(name, maker string, mib int64) memoryfit.Machine {
	return memoryfit.Machine{Name: name, Hypervisor: "nitro", Maker: maker, MemoryMiB: mib}
}

func TestEstimateIsTheMedianOfTheNearestAndTheFloorIsBelowAllOfThatSize(t *testing.T) {
	sample := func(name, maker string, mib, capacityMiB int64) memoryfit.Sample {
		return memoryfit.Sample{Machine: machine(name, maker, mib), MedianKiB: capacityMiB << 10, LowestKiB: capacityMiB << 10}
	}
	model := memoryfit.New([]memoryfit.Sample{
		sample("c7i.x", "Intel", 10_000, 9400), sample("m7i.x", "Intel", 10_000, 9500), sample("r7i.x", "Intel", 10_000, 9900),
		sample("m5.x", "Intel", 10_000, 9000), sample("m7a.x", "AMD", 10_000, 5000), sample("m7i.y", "Intel", 40_000, 30_000),
	})
	assert.Equal(t, memoryfit.Estimate{KiB: 9500 << 10, FloorKiB: (8730 - 12) << 10}, model.Estimate(machine("m8i.x", "Intel", 10_000)))
	// Of the 500 MiB that m7i.x loses, 100 stay and 400 halve.
	assert.EqualValues(t, 4700<<10, model.Estimate(machine("m7j.w", "Intel", 5000)).KiB)
	assert.Zero(t, memoryfit.New(nil).Estimate(machine("m8i.x", "Intel", 10_000)))
}
