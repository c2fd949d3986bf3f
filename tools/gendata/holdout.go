package main

import (
	"fmt"
	"slices"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/memoryfit"
)

// holdoutReport builds the figures without some measurements, and scores them on those.
func holdoutReport(all measurements) (string, error) {
	latest := map[string]string{}
	for _, run := range all.runs {
		latest[run.instanceType] = max(latest[run.instanceType], run.date)
	}
	earlier := measurements{early: all.early, nodes: all.nodes}
	var last []measurement
	for _, run := range all.runs {
		if run.date == latest[run.instanceType] {
			last = append(last, run)
		} else {
			earlier.runs = append(earlier.runs, run)
		}
	}
	known := earlier.capacities()
	only := slices.DeleteFunc(slices.Clone(last), func(m measurement) bool { return known[m.instanceType] != capacity{} })

	report := tableHead("Held out")
	for _, trial := range []struct {
		name string
		seen measurements
		held []measurement
	}{
		{"real EKS nodes", measurements{early: all.early, runs: all.runs}, all.nodes},
		{"latest runs, one for each type", earlier, last},
		{"of those, on types with no other measurement", earlier, only},
	} {
		s, err := scoreOn(trial.held, trial.seen.capacities())
		if err != nil {
			return "", err
		}
		report += s.row(fmt.Sprint(len(trial.held), " ", trial.name))
	}
	return report, nil
}

func scoreOn(held []measurement, seen map[string]capacity) (s score, err error) {
	var samples []memoryfit.Sample
	for info := range instanceinfo.Embedded().All() {
		if c, ok := seen[info.InstanceType]; ok {
			samples = append(samples, memoryfit.Sample{Machine: machineOf(info), MedianKiB: c.typicalKiB, LowestKiB: c.lowestKiB})
		}
	}
	model := memoryfit.New(samples)
	for _, m := range held {
		info, err := instanceinfo.Lookup(m.instanceType)
		if err != nil {
			return s, err
		}
		estimate := model.Estimate(machineOf(info))
		if c, ok := seen[m.instanceType]; ok {
			estimate = memoryfit.Estimate{KiB: c.typicalKiB, FloorKiB: memoryfit.MeasuredFloorKiB(c.lowestKiB)}
		}
		s.add(memoryfit.Sample{Machine: machineOf(info), MedianKiB: m.kib, LowestKiB: m.kib}, estimate)
	}
	return s, nil
}
