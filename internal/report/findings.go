package report

import (
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/engine"
)

// Findings are the results of `lint` and `check`.
type Findings struct {
	// Batches are folded each on its own, in the formats that fold.
	Batches iter.Seq[[]finding.Finding]
	// Layout is for the formats for a terminal. It is called once all batches have been taken.
	Layout func() Layout
	// Version is the program's.
	Version string
}

// OneBatch is for findings that are all at hand.
func OneBatch(findings []finding.Finding) iter.Seq[[]finding.Finding] {
	return slices.Values([][]finding.Finding{findings})
}

// Write writes the findings in one of the formats of [ForFindings].
func (r Findings) Write(w io.Writer, f Format) error {
	if write := formats()[f].findings; write != nil {
		return write(w, r)
	}
	type row = finding.Finding
	return List[row]{Rows: flatten(r.Batches, slices.Clip), CSV: []Column[row]{
		{Title: "severity", Cell: func(f *row) string { return f.Severity.String() }},
		{Title: "id", Cell: func(f *row) string { return string(f.ID) }},
		{Title: "file", Cell: func(f *row) string { return f.File }},
		{Title: "line", Cell: func(f *row) string { return countOrNone(f.Line) }},
		{Title: "path", Cell: func(f *row) string { return f.Path }},
		{Title: "group", Cell: func(f *row) string { return f.Group }},
		{Title: "instanceType", Cell: func(f *row) string { return f.InstanceType }},
		{Title: "node", Cell: func(f *row) string { return f.Node }},
		{Title: "message", Cell: func(f *row) string { return f.Message() }},
	}}.Write(w, f)
}

func (r Findings) folded() iter.Seq[engine.Folded] { return flatten(r.Batches, engine.Fold) }

func flatten[T any](batches iter.Seq[[]finding.Finding], rowsOf func([]finding.Finding) []T) iter.Seq[T] {
	return func(yield func(T) bool) {
		for batch := range batches {
			for _, row := range rowsOf(batch) {
				if !yield(row) {
					return
				}
			}
		}
	}
}

// remedyLines returns the advice, and then any longer setting to paste.
func remedyLines(f finding.Finding) []string {
	if f.Advice == "" {
		return settingLines(f)
	}
	return append([]string{Printable(f.Advice)}, settingLines(f)...)
}

// annotation is a finding's text for a tool that shows it at its file and line.
func annotation(f engine.Folded) string {
	cause := f.Summary + also(f)
	if about := subjectOf(f.Finding); about != "" {
		cause = about + ": " + cause
	}
	return strings.Join(append([]string{Printable(cause)}, remedyLines(f.Finding)...), "\n")
}

// Counted returns a phrase such as "3 findings (1 error, 2 warnings)".
func Counted(t engine.Tally) string {
	var parts []string
	if t.Errors > 0 {
		parts = append(parts, Plural(t.Errors, "error"))
	}
	if t.Warnings > 0 {
		parts = append(parts, Plural(t.Warnings, "warning"))
	}
	if t.Infos > 0 {
		parts = append(parts, fmt.Sprintf("%d info", t.Infos))
	}
	if parts == nil {
		return "no findings"
	}
	return fmt.Sprintf("%s (%s)", Plural(t.Errors+t.Warnings+t.Infos, "finding"), strings.Join(parts, ", "))
}

// also names the types or nodes that a folded finding stands for.
func also(f engine.Folded) string {
	if f.More == 0 {
		return ""
	}
	names := strings.Join(f.Others, ", ")
	if f.More > len(f.Others) {
		names += ", ..."
	}
	return fmt.Sprintf(" (also, with their own figures, on %d more: %s)", f.More, names)
}
