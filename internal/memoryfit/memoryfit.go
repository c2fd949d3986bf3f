// Package memoryfit estimates the memory that the kernel will report on an
// instance type from measurements of its relatives. docs/accuracy.md gives the
// method and its error.
package memoryfit

import (
	"cmp"
	"math"
	"slices"
	"sort"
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
	// classes holds the relatives of each hypervisor and maker, by size.
	classes [][]relative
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
	var m Model
	position := map[Machine]int{}
	bySize := func(a, b Sample) int { return cmp.Compare(a.MemoryMiB, b.MemoryMiB) }
	for _, s := range slices.SortedFunc(slices.Values(samples), bySize) {
		class := Machine{Hypervisor: s.Hypervisor, BareMetal: s.BareMetal, Maker: s.Maker}
		if _, seen := position[class]; !seen {
			position[class], m.classes = len(m.classes), append(m.classes, nil)
		}
		m.classes[position[class]] = append(m.classes[position[class]], relative{s, lineOf(s.Name)})
	}
	return m
}

// MeasuredFloorKiB is the lowest capacity to be expected of a type whose smallest measurement is given.
func MeasuredFloorKiB(lowestKiB int64) int64 {
	return lessMargin(lowestKiB, measuredMarginPercent)
}

// Estimate takes the median of all equally near relatives. Its floor also
// looks at every relative of the nearest size, whatever its generation.
func (m Model) Estimate(target Machine) Estimate {
	if len(m.classes) == 0 || target.MemoryMiB <= 0 {
		return Estimate{}
	}
	targetLine, kin := lineOf(target.Name), m.kin(&target)
	nearest := nearestOf(kin, func(r *relative) distance { return lineageDistance(&target, targetLine, r) })
	sameSize := nearestOf(kin, func(r *relative) distance { return distance{sizeDistance(&target, r)} })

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
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// kin returns the relatives of the nearest classes that are within twice or half the size, or all of them if none is.
func (m Model) kin(target *Machine) [][]relative {
	nearestClass := int64(math.MaxInt64)
	for _, class := range m.classes {
		nearestClass = min(nearestClass, classDistance(target, &class[0]))
	}
	var all, near [][]relative
	for _, class := range m.classes {
		if classDistance(target, &class[0]) > nearestClass {
			continue
		}
		isNear := func(i int) bool { return sizeDistance(target, &class[i]) <= 2*sizeUnit }
		from := sort.Search(len(class), func(i int) bool { return class[i].MemoryMiB >= target.MemoryMiB || isNear(i) })
		to := sort.Search(len(class), func(i int) bool { return class[i].MemoryMiB >= target.MemoryMiB && !isNear(i) })
		all = append(all, class)
		if from < to {
			near = append(near, class[from:to])
		}
	}
	if near == nil {
		return all
	}
	return near
}

// distance is compared element by element, the first mattering most.
type distance [4]int64

func nearestOf(kin [][]relative, distanceTo func(*relative) distance) []*relative {
	const usualCount = 16
	nearest := make([]*relative, 0, usualCount)
	best := distance{math.MaxInt64}
	for _, class := range kin {
		for i := range class {
			d := distanceTo(&class[i])
			switch slices.Compare(d[:], best[:]) {
			case -1:
				best, nearest = d, append(nearest[:0], &class[i])
			case 0:
				nearest = append(nearest, &class[i])
			}
		}
	}
	return nearest
}

func lineageDistance(target *Machine, targetLine line, r *relative) distance {
	var generations int64
	if targetLine.generation >= firstOrderedGeneration {
		generations = int64(max(targetLine.generation-r.line.generation, r.line.generation-targetLine.generation))
	}
	return distance{
		count(targetLine.generation >= firstUniformGeneration && r.line.generation < firstUniformGeneration),
		sizeDistance(target, r),
		count(targetLine != r.line),
		generations,
	}
}

// classDistance weighs the hypervisor above the maker. An unknown one matches every virtual machine or maker.
func classDistance(target *Machine, r *relative) int64 {
	otherHost := target.BareMetal != r.BareMetal || target.Hypervisor != "" && target.Hypervisor != r.Hypervisor
	return 2*count(otherHost) + count(target.Maker != "" && target.Maker != r.Maker)
}

const sizeUnit = 1000

// sizeDistance is the larger memory over the smaller, in thousandths.
func sizeDistance(target *Machine, r *relative) int64 {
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
