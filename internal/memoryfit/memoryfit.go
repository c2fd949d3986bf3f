// Package memoryfit estimates the memory that the kernel will report on an
// instance type from measurements of its relatives. docs/accuracy.md gives the
// method and its error.
package memoryfit

import (
	"math"
	"slices"
	"strings"
)

const (
	// One type differs between hosts, and a new family can sit nearly 3% below its relatives.
	measuredMarginPercent   = 1
	unmeasuredMarginPercent = 3
	// Kernel versions differ by a constant, which matters on the smallest types.
	kernelMarginKiB = 12 << 10
	// The part of a relative's overhead that does not shrink with the machine.
	fixedOverheadKiB = 100 << 10
	// From this generation on, a maker's families lose nearly the same share.
	firstUniformGeneration = 6
	// Below this generation, the number says little about the host's age.
	firstOrderedGeneration = 5
)

// Machine holds the facts that make two types relatives.
type Machine struct {
	Name       string
	Hypervisor string // empty on bare metal
	BareMetal  bool
	Maker      string
	MemoryMiB  int64
}

// Sample is a measured machine.
type Sample struct {
	Machine
	MedianKiB, LowestKiB int64
}

// Estimate is a predicted MemTotal and the lowest one to be expected.
type Estimate struct {
	KiB, FloorKiB int64
}

// Model is an immutable set of samples.
type Model struct {
	relatives []relative
}

type relative struct {
	Sample
	line line
}

// line is a category and generation, such as m6 for m6i, m6id and m6in.
type line struct {
	category   string
	generation int
}

// New returns the model of the samples.
func New(samples []Sample) Model {
	relatives := make([]relative, len(samples))
	for i, s := range samples {
		relatives[i] = relative{s, lineOf(s.Name)}
	}
	return Model{relatives}
}

// MeasuredFloorKiB is the lowest capacity to be expected of a type whose smallest measurement is given.
func MeasuredFloorKiB(lowestKiB int64) int64 {
	return lessMargin(lowestKiB, measuredMarginPercent)
}

// Estimate takes the median of all equally near relatives. Its floor also
// looks at every relative of the nearest size, whatever its generation.
func (m Model) Estimate(target Machine) Estimate {
	if len(m.relatives) == 0 || target.MemoryMiB <= 0 {
		return Estimate{}
	}
	targetLine := lineOf(target.Name)
	nearest := m.nearest(func(r *relative) distance { return lineageDistance(target, targetLine, r) })
	sameSize := m.nearest(func(r *relative) distance {
		return distance{classDistance(target, r), sizeDistance(target, r)}
	})

	scaled := make([]int64, len(nearest))
	for i, r := range nearest {
		scaled[i] = scale(r.MedianKiB, r.MemoryMiB, target.MemoryMiB)
	}
	lowest := int64(math.MaxInt64)
	for _, r := range slices.Concat(nearest, sameSize) {
		lowest = min(lowest, scale(r.LowestKiB, r.MemoryMiB, target.MemoryMiB))
	}
	return Estimate{Median(scaled), lessMargin(lowest, unmeasuredMarginPercent)}
}

// Median returns the median of values, which must not be empty, rounded down.
func Median(values []int64) int64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// distance is compared element by element, the first mattering most.
type distance [6]int64

func (m Model) nearest(distanceTo func(*relative) distance) []*relative {
	var nearest []*relative
	best := distance{math.MaxInt64}
	for i := range m.relatives {
		r := &m.relatives[i]
		d := distanceTo(r)
		switch slices.Compare(d[:], best[:]) {
		case -1:
			best, nearest = d, append(nearest[:0], r)
		case 0:
			nearest = append(nearest, r)
		}
	}
	return nearest
}

func lineageDistance(target Machine, targetLine line, r *relative) distance {
	size := sizeDistance(target, r)
	var generations int64
	if targetLine.generation >= firstOrderedGeneration {
		generations = int64(max(targetLine.generation-r.line.generation, r.line.generation-targetLine.generation))
	}
	return distance{
		classDistance(target, r),
		count(size > 2*sizeUnit),
		count(targetLine.generation >= firstUniformGeneration && r.line.generation < firstUniformGeneration),
		size,
		count(targetLine != r.line),
		generations,
	}
}

// classDistance weighs the hypervisor above the maker. An unknown one matches every virtual machine or maker.
func classDistance(target Machine, r *relative) int64 {
	otherHost := target.BareMetal != r.BareMetal || target.Hypervisor != "" && target.Hypervisor != r.Hypervisor
	return 2*count(otherHost) + count(target.Maker != "" && target.Maker != r.Maker)
}

const sizeUnit = 1000

// sizeDistance is the larger memory over the smaller, in thousandths.
func sizeDistance(target Machine, r *relative) int64 {
	return max(target.MemoryMiB, r.MemoryMiB) * sizeUnit / min(target.MemoryMiB, r.MemoryMiB)
}

// scale carries a capacity over to a machine of another size.
func scale(capacityKiB, fromMiB, toMiB int64) int64 {
	overhead := fromMiB<<10 - capacityKiB
	var fixed int64
	if toMiB < fromMiB {
		fixed = min(overhead, fixedOverheadKiB)
	}
	return max(1, toMiB<<10-fixed-(overhead-fixed)*toMiB/fromMiB)
}

func lessMargin(kib, percent int64) int64 {
	return max(0, kib*(100-percent)/100-kernelMarginKiB)
}

func lineOf(name string) line {
	family, _, _ := strings.Cut(name, ".")
	digit := strings.IndexAny(family, "0123456789")
	if digit < 0 {
		return line{category: family}
	}
	return line{family[:digit], int(family[digit] - '0')}
}

func count(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}
