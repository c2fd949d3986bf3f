package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/nodesize/nodesize/internal/memoryfit"
	"github.com/nodesize/nodesize/internal/quantity"
)

// measurement is one MemTotal.
type measurement struct {
	instanceType string
	kib          int64
	// date is empty unless it is one of the dated runs.
	date string
}

// measurements are all that were seen, by their source.
type measurements struct {
	// early are of an older kernel, which kept up to 4% more or less for itself than today's do.
	early, runs, nodes []measurement
}

// capacity is what a type's measurements come to.
type capacity struct{ typicalKiB, lowestKiB int64 }

// capacities takes the typical figure from the early measurements only where there are no others.
func (m measurements) capacities() map[string]capacity {
	early, recent := byType(m.early), byType(slices.Concat(m.runs, m.nodes))
	capacities := map[string]capacity{}
	for name, kib := range early {
		capacities[name] = capacity{memoryfit.Median(kib), slices.Min(kib)}
	}
	for name, kib := range recent {
		capacities[name] = capacity{memoryfit.Median(kib), slices.Min(slices.Concat(kib, early[name]))}
	}
	return capacities
}

func byType(list []measurement) map[string][]int64 {
	kib := map[string][]int64{}
	for _, m := range list {
		kib[m.instanceType] = append(kib[m.instanceType], m.kib)
	}
	return kib
}

func readMeasurements(o *options) (m measurements, err error) {
	if o.earlyCSV != "" {
		if m.early, err = readEarly(o.earlyCSV); err != nil {
			return m, err
		}
	}
	if o.runsCSV != "" {
		if m.runs, err = readRuns(o.runsCSV); err != nil {
			return m, err
		}
	}
	if o.nodes != "" {
		m.nodes, err = readNodes(o.nodes)
	}
	return m, err
}

func readEarly(path string) (list []measurement, err error) {
	err = readRows(path, []string{"instanceType", "firstRunMiB", "secondRunMiB"}, func(cells []string) error {
		for _, cell := range cells[1:] {
			if cell == "" {
				continue
			}
			kib, err := parseMiB(cell)
			if err != nil {
				return err
			}
			list = append(list, measurement{instanceType: cells[0], kib: kib})
		}
		return nil
	})
	return list, err
}

func readRuns(path string) (list []measurement, err error) {
	err = readRows(path, []string{"instanceType", "memTotalMiB", "date"}, func(cells []string) error {
		if _, err := time.Parse(time.DateOnly, cells[2]); err != nil {
			return err
		}
		kib, err := parseMiB(cells[1])
		list = append(list, measurement{cells[0], kib, cells[2]})
		return err
	})
	return list, err
}

func parseMiB(cell string) (kib int64, err error) {
	mib, err := strconv.ParseInt(cell, 10, 32)
	if err != nil || mib <= 0 {
		return 0, fmt.Errorf("%q is not a capacity in MiB", cell)
	}
	return mib << 10, nil
}

func readNodes(path string) ([]measurement, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var list []measurement
	number := 0
	for line := range bytes.Lines(content) {
		number++
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		var node struct {
			InstanceType string
			Capacity     struct{ Memory string }
		}
		if err := json.Unmarshal(line, &node); err != nil {
			return nil, fmt.Errorf("%s: line %d: %w", path, number, err)
		}
		memory, err := quantity.Whole(node.Capacity.Memory)
		if err != nil {
			return nil, fmt.Errorf("%s: line %d: capacity.memory %q: %w", path, number, node.Capacity.Memory, err)
		}
		list = append(list, measurement{instanceType: node.InstanceType, kib: memory >> 10})
	}
	return list, nil
}
