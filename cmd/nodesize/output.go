package main

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"
)

type format string

const (
	formatTable format = "table"
	formatJSON  format = "json"
	formatYAML  format = "yaml"
	formatCSV   format = "csv"
)

func addFormatFlag(cmd *cobra.Command) *format {
	f := formatTable
	addChoice(cmd, &f, "output", "o", "the output format", "table", "json", "yaml", "csv")
	return &f
}

// column is one column of a table or a CSV file.
type column[T any] struct {
	title string
	cell  func(*T) string
	// optional columns are left out of a table in which they would be empty.
	optional bool
}

// report is a command's results, in every format.
type report[T any] struct {
	rows       []T
	table, csv []column[T]
}

func (r report[T]) write(w io.Writer, f format) error {
	switch f {
	case formatTable:
		return writeTable(w, r.rows, r.table)
	case formatCSV:
		return writeCSV(w, r.rows, r.csv)
	default:
		return writeData(w, f, append([]T{}, r.rows...)) // [] and never null
	}
}

func writeData[T any](w io.Writer, f format, value T) error {
	if f == formatYAML {
		encoded, err := yaml.Marshal(value)
		if err == nil {
			_, err = w.Write(encoded)
		}
		return err
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func writeTable[T any](w io.Writer, rows []T, columns []column[T]) error {
	if len(rows) == 0 {
		return nil
	}
	lines := make([][]string, len(rows)+1)
	for _, c := range columns {
		cells, used := []string{c.title}, !c.optional
		for i := range rows {
			cell := printable(c.cell(&rows[i]))
			if used = used || cell != ""; cell == "" {
				cell = "-"
			}
			cells = append(cells, cell)
		}
		for i := range cells {
			if used {
				lines[i] = append(lines[i], cells[i])
			}
		}
	}
	return writeAligned(w, lines)
}

func writeAligned(w io.Writer, lines [][]string) error {
	aligned := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, cells := range lines {
		if _, err := io.WriteString(aligned, strings.Join(cells, "\t")+"\n"); err != nil {
			return err
		}
	}
	return aligned.Flush()
}

func writeCSV[T any](w io.Writer, rows []T, columns []column[T]) error {
	records := make([][]string, len(rows)+1)
	for _, c := range columns {
		records[0] = append(records[0], c.title)
		for i := range rows {
			records[i+1] = append(records[i+1], notAFormula(printable(c.cell(&rows[i]))))
		}
	}
	return csv.NewWriter(w).WriteAll(records)
}

// notAFormula puts an apostrophe before text that a spreadsheet would run. A negative number stays a number.
func notAFormula(cell string) string {
	trimmed := strings.TrimSpace(cell)
	if trimmed == "" || !strings.ContainsAny(trimmed[:1], "=+-@") {
		return cell
	}
	if digits, negative := strings.CutPrefix(cell, "-"); negative && digits != "" && strings.Trim(digits, "0123456789.") == "" {
		return cell
	}
	return "'" + cell
}

// printable spells out control characters, so that users' text cannot move the cursor or break a line.
func printable(s string) string {
	var out strings.Builder
	for _, r := range s {
		if strconv.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

// countOrNone prints nothing for zero.
func countOrNone[N int | int64](n N) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(int64(n), 10)
}
