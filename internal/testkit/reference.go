package testkit

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// ReferenceTable returns the rows of a CSV file, each by its columns' titles. The file is the
// full table of that name in the folder NODESIZE_REFERENCE_DATA, or else the sample at a path, if there is one.
func ReferenceTable(t *testing.T, name, sample string) []map[string]string {
	t.Helper()
	if dir := os.Getenv("NODESIZE_REFERENCE_DATA"); dir != "" {
		return Table(t, filepath.Join(dir, name))
	}
	if sample == "" {
		t.Skip("set NODESIZE_REFERENCE_DATA to the folder that holds " + name)
	}
	return Table(t, sample)
}

// Table returns the rows of a CSV file, each by its columns' titles.
func Table(t *testing.T, path string) []map[string]string {
	t.Helper()
	file, err := os.Open(path)
	require.NoError(t, err)
	defer file.Close()
	records, err := csv.NewReader(file).ReadAll()
	require.NoError(t, err)
	require.Greater(t, len(records), 1)

	var rows []map[string]string
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, title := range records[0] {
			row[title] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}
