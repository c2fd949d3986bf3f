package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"strconv"

	"github.com/nodesize/nodesize/internal/quantity"
)

// measurements holds every MemTotal seen for each type, in KiB.
type measurements map[string][]int64

func readMeasurements(csvPath, nodesPath string) (measurements, error) {
	m := measurements{}
	for _, source := range []struct {
		path string
		add  func([]byte) error
	}{{csvPath, m.addRuns}, {nodesPath, m.addNodes}} {
		if source.path == "" {
			continue
		}
		text, err := os.ReadFile(source.path)
		if err != nil {
			return nil, err
		}
		if err := source.add(text); err != nil {
			return nil, fmt.Errorf("%s: %w", source.path, err)
		}
	}
	return m, nil
}

func (m measurements) addRuns(text []byte) error {
	rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil {
		return err
	}
	const firstRunColumn = 2
	if len(rows) < 2 || len(rows[0]) <= firstRunColumn {
		return fmt.Errorf("expected a header and rows of at least %d columns", firstRunColumn+1)
	}
	for i, row := range rows[1:] {
		for _, cell := range row[firstRunColumn:] {
			if cell == "" {
				continue
			}
			mib, err := strconv.ParseInt(cell, 10, 32)
			if err != nil || mib <= 0 {
				return fmt.Errorf("line %d: %q is not a capacity in MiB", i+2, cell)
			}
			m[row[0]] = append(m[row[0]], mib<<10)
		}
	}
	return nil
}

func (m measurements) addNodes(text []byte) error {
	number := 0
	for line := range bytes.Lines(text) {
		number++
		var node struct {
			InstanceType string
			Capacity     struct{ Memory string }
		}
		if err := json.Unmarshal(line, &node); err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
		memory, err := quantity.Whole(node.Capacity.Memory)
		if err != nil {
			return fmt.Errorf("line %d: capacity.memory %q: %w", number, node.Capacity.Memory, err)
		}
		m[node.InstanceType] = append(m[node.InstanceType], memory>>10)
	}
	return nil
}
