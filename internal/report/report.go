// Package report holds the JSON rows that scripts depend on, and writes them. Each output format has a file,
// and a row in [formats].
package report

import (
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"
)

// Format is the name of an output format.
type Format string

// The formats. Table keeps to a screen, and Wide is the same with nothing left out.
const (
	Table    Format = "table"
	Wide     Format = "wide"
	JSON     Format = "json"
	YAML     Format = "yaml"
	CSV      Format = "csv"
	Markdown Format = "markdown"
	SARIF    Format = "sarif"
	GitHub   Format = "github"
)

// writers are what a format can write. Any may be nil.
type writers struct {
	list  func(io.Writer, list) error
	value func(io.Writer, any) error
	// findings is for a format that does not write them as a list.
	findings func(io.Writer, Findings) error
	// section is for a format that does not write the changes of `diff` as a list.
	section func(io.Writer, section) error
}

func formats() map[Format]writers {
	return map[Format]writers{
		Table:    {list: writeTable, findings: writeFindingsText, section: writeTextSection},
		Wide:     {list: writeWide, findings: writeFindingsText, section: writeTextSection},
		JSON:     {list: writeJSONList, value: writeJSON},
		YAML:     {list: writeYAMLList, value: writeYAML},
		CSV:      {list: writeCSV},
		Markdown: {list: writeMarkdown, section: writeMarkdownSection},
		SARIF:    {findings: writeSARIF},
		GitHub:   {findings: writeGitHub},
	}
}

// ForLists returns the formats of most commands, and then any others that are given.
func ForLists(more ...Format) []Format {
	return append([]Format{Table, Wide, JSON, YAML, CSV}, more...)
}

// ForFindings returns the formats of a command whose results are findings.
func ForFindings() []Format { return ForLists(SARIF, GitHub) }

// Folds reports whether the format gives a finding once, and not for each type or node.
func (f Format) Folds() bool { return formats()[f].findings != nil }

// ForPeople reports whether the format rounds figures and leaves the findings out of its rows.
func (f Format) ForPeople() bool { return f.IsText() || f == Markdown }

// IsText reports whether the format is for a terminal.
func (f Format) IsText() bool { return f == Table || f == Wide }

// HoldsValues reports whether the format can nest one value in another.
func (f Format) HoldsValues() bool { return formats()[f].value != nil }

// WriteValue writes one value in a format that [Format.HoldsValues].
func WriteValue(w io.Writer, f Format, value any) error {
	if !f.HoldsValues() {
		return f.cannot()
	}
	return formats()[f].value(w, value)
}

func (f Format) cannot() error { return fmt.Errorf("these results have no %s form", f) }

// List is a command's results. Rows are written as they come, so they need not all be in memory.
type List[T any] struct {
	Rows iter.Seq[T]
	// Table has the columns for people, and CSV the exact ones.
	Table, CSV []Column[T]
	// Record returns a row's JSON object. If it is nil, the row itself is encoded.
	Record func(*T) any
	// MaxRows, unless 0, is how many rows the format [Table] shows. A line under them counts the rest.
	MaxRows int
	// NoHeaders leaves the titles out of [Wide] and [CSV].
	NoHeaders bool

	// rowsBeyond counts rows that are not among Rows, and that [Wide] would show.
	rowsBeyond int
	// isSummary says that [Wide] has no such table, but the rows that it sums up.
	isSummary bool
}

// Column is one column of a table or a CSV file.
type Column[T any] struct {
	Title string
	Cell  func(*T) string
	// Optional columns are left out of a table in which they would be empty.
	Optional bool
	// Spare, unless 0, lets the format [Table] leave the column out to fit the screen. The highest goes first.
	Spare int
	// Elides lets the format [Table] shorten the cells, which must be names and not figures.
	Elides bool
}

// Write writes the list in a format.
func (l List[T]) Write(w io.Writer, f Format) error {
	write := formats()[f].list
	if write == nil {
		return f.cannot()
	}
	return write(w, l)
}

// list is a [List] as the formats see it.
type list interface {
	records() iter.Seq[any]
	rounded() grid
	exact() grid
}

// grid is a list's cells, already [Printable].
type grid struct {
	titles               []string
	optional, elides     []bool
	spare                []int
	rows                 iter.Seq[[]string]
	maxRows, rowsBeyond  int
	noHeaders, isSummary bool
}

func (l List[T]) records() iter.Seq[any] {
	return func(yield func(any) bool) {
		for row := range l.Rows {
			var record any = &row
			if l.Record != nil {
				record = l.Record(&row)
			}
			if !yield(record) {
				return
			}
		}
	}
}

func (l List[T]) rounded() grid { return l.grid(l.Table) }

func (l List[T]) exact() grid { return l.grid(l.CSV) }

func (l List[T]) grid(columns []Column[T]) grid {
	g := grid{maxRows: l.MaxRows, rowsBeyond: l.rowsBeyond, noHeaders: l.NoHeaders, isSummary: l.isSummary, rows: func(yield func([]string) bool) {
		for row := range l.Rows {
			cells := make([]string, len(columns))
			for i, c := range columns {
				cells[i] = Printable(c.Cell(&row))
			}
			if !yield(cells) {
				return
			}
		}
	}}
	for _, c := range columns {
		g.titles, g.optional = append(g.titles, c.Title), append(g.optional, c.Optional)
		g.spare, g.elides = append(g.spare, c.Spare), append(g.elides, c.Elides)
	}
	return g
}

// Printable spells out control characters, so that users' text cannot move the cursor or break a line.
func Printable(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) {
		return s
	}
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

// CountOrNone prints nothing for zero.
func CountOrNone[N int | int64](n N) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(int64(n), 10)
}
