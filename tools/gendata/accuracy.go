package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/internal/memoryfit"
)

// score holds, for each measured type, shares of its real capacity in percent.
type score struct {
	errors, givenAway []float64
	floorTooHigh      []string
}

func (s *score) add(sample memoryfit.Sample, estimate memoryfit.Estimate) {
	capacity := float64(sample.MedianKiB)
	s.errors = append(s.errors, 100*math.Abs(float64(estimate.KiB)-capacity)/capacity)
	s.givenAway = append(s.givenAway, 100*(capacity-float64(estimate.FloorKiB))/capacity)
	if estimate.FloorKiB > sample.LowestKiB {
		s.floorTooHigh = append(s.floorTooHigh, sample.Name)
	}
}

func percentile(values []float64, p int) float64 {
	return slices.Sorted(slices.Values(values))[len(values)*p/100]
}

// leaveOut estimates each sample from those that are not in its group.
func leaveOut(samples []memoryfit.Sample, groupOf func(name string) string) *score {
	s := new(score)
	for _, sample := range samples {
		group := groupOf(sample.Name)
		others := slices.DeleteFunc(slices.Clone(samples), func(o memoryfit.Sample) bool { return groupOf(o.Name) == group })
		s.add(sample, memoryfit.New(others).Estimate(sample.Machine))
	}
	return s
}

func familyOf(name string) string {
	family, _, _ := strings.Cut(name, ".")
	return family
}

// lineOf puts m6i, m6id, m6a and m6g together, so that no twin of a family stays in.
func lineOf(name string) string {
	return name[:strings.IndexAny(name, "0123456789")+1]
}

// karpenterScore is for its rule of 7.5% off, after 64 MiB on Graviton.
func karpenterScore(samples []memoryfit.Sample) *score {
	s := new(score)
	for _, sample := range samples {
		mib := sample.MemoryMiB
		if sample.Maker == "AWS" {
			mib -= 64
		}
		kib := (mib - int64(math.Ceil(float64(mib)*0.075))) << 10
		s.add(sample, memoryfit.Estimate{KiB: kib, FloorKiB: kib})
	}
	return s
}

func tableHead(title string) string {
	return "| " + title + " | Median error | 95th percentile | Worst | Floor too high on | Floor gives away (median) |\n" +
		"|---|---|---|---|---|---|\n"
}

func (s *score) row(name string) string {
	if len(s.errors) == 0 {
		return ""
	}
	return fmt.Sprintf("| %s | %.2f%% | %.2f%% | %.1f%% | %d | %.1f%% |\n", name,
		percentile(s.errors, 50), percentile(s.errors, 95), slices.Max(s.errors), len(s.floorTooHigh), percentile(s.givenAway, 50))
}

func accuracyReport(samples []memoryfit.Sample) string {
	return tableHead(fmt.Sprintf("%d measured types", len(samples))) +
		leaveOut(samples, familyOf).row("nodesize, the type's family left out") +
		leaveOut(samples, lineOf).row("nodesize, its category and generation left out") +
		karpenterScore(samples).row("Karpenter's 7.5%")
}
