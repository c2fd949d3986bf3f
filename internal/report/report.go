// Package report holds the JSON rows that scripts depend on, and writes them. Each output format has a file,
// and a row in [formats].
package report

import (
	"fmt"
	"io"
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

// ForPages returns the formats of `diff` and `plan`, whose results are more than one table.
func ForPages() []Format { return []Format{Table, Wide, JSON, YAML, Markdown} }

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
