package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/internal/text"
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
		content, err := os.ReadFile(source.path)
		if err != nil {
			return nil, err
		}
		if err := source.add(content); err != nil {
			return nil, fmt.Errorf("%s: %w", source.path, err)
		}
	}
	return m, nil
}

func (m measurements) addRuns(content []byte) error {
	rows, err := csv.NewReader(text.NewReader(bytes.NewReader(content))).ReadAll()
	if err != nil {
		return err
	}
	isRun := func(title string) bool { return strings.HasSuffix(title, "RunMiB") }
	if len(rows) < 2 || !slices.Contains(rows[0], "instanceType") || !slices.ContainsFunc(rows[0], isRun) {
		return errors.New("expected comma-separated rows under a header with instanceType and a column such as firstRunMiB")
	}
	for i, row := range rows[1:] {
		name := row[slices.Index(rows[0], "instanceType")]
		for column, cell := range row {
			if cell == "" || !isRun(rows[0][column]) {
				continue
			}
			mib, err := strconv.ParseInt(cell, 10, 32)
			if err != nil || mib <= 0 {
				return fmt.Errorf("line %d: %q is not a capacity in MiB", i+2, cell)
			}
			m[name] = append(m[name], mib<<10)
		}
	}
	return nil
}

func (m measurements) addNodes(content []byte) error {
	number := 0
	for line := range bytes.Lines(content) {
		if number++; len(bytes.TrimSpace(line)) == 0 {
			continue
		}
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
