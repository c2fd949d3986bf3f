package report

import (
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/app"
	"github.com/nodesize/nodesize/internal/syntax"
)

// Findings are the results of `lint` and `check`.
type Findings struct {
	// Batches are folded each on its own, in the formats that fold.
	Batches iter.Seq[[]finding.Finding]
	// Colour is for a terminal.
	Colour bool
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
		{Title: "line", Cell: func(f *row) string { return CountOrNone(f.Line) }},
		{Title: "path", Cell: func(f *row) string { return f.Path }},
		{Title: "group", Cell: func(f *row) string { return f.Group }},
		{Title: "instanceType", Cell: func(f *row) string { return f.InstanceType }},
		{Title: "node", Cell: func(f *row) string { return f.Node }},
		{Title: "message", Cell: func(f *row) string { return f.Message() }},
	}}.Write(w, f)
}

func (r Findings) folded() iter.Seq[app.Folded] { return flatten(r.Batches, app.Fold) }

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

// writeFindingLines writes an info finding that many groups share for the first alone, so that it does not bury the others.
func writeFindingLines(w io.Writer, r Findings) error {
	said, repeats := map[finding.Finding]bool{}, 0
	for f := range r.folded() {
		if f.Severity == finding.Info && f.Group != "" && f.Node == "" {
			unplaced := f.Finding
			unplaced.Group, unplaced.InstanceType, unplaced.Location = "", "", finding.Location{}
			if said[unplaced] {
				repeats++
				continue
			}
			said[unplaced] = true
		}
		if err := WriteFinding(w, f, r.Colour); err != nil {
			return err
		}
	}
	if repeats == 0 {
		return nil
	}
	_, err := fmt.Fprintf(w, "Left out: %s with the same words as one above, for other groups. -o json lists all.\n", Plural(repeats, "info finding"))
	return err
}

// WriteFinding writes "where: severity id: cause" for people, and under it what to do.
func WriteFinding(w io.Writer, f app.Folded, colour bool) error {
	paint := func(code, text string) string {
		if !colour || text == "" {
			return text
		}
		return "\x1b[" + code + "m" + text + "\x1b[0m"
	}
	const bold, faint = "1", "2"
	severityCodes := map[finding.Severity]string{finding.Error: "1;31", finding.Warning: "1;33", finding.Info: "1;36"}

	where := strings.TrimSpace(f.Node + " " + f.Where())
	if f.Group != "" {
		where = strings.TrimSpace(where + " (" + f.Group + ")")
	}
	if where != "" {
		where = paint(bold, Printable(where)) + ": "
	}
	kind := paint(severityCodes[f.Severity], fmt.Sprintf("%s %s", f.Severity, f.ID))
	lines := []string{where + kind + ": " + Printable(f.Summary) + paint(faint, Printable(also(f)))}
	_, err := fmt.Fprintln(w, strings.Join(append(lines, remedyLines(f.Finding)...), "\n    "))
	return err
}

// remedyLines returns the advice, and the setting to paste unless it is one line, which ends the advice.
func remedyLines(f finding.Finding) []string {
	var lines []string
	if f.Advice != "" {
		lines = append(lines, Printable(f.Advice))
	}
	if !syntax.IsOneLine(f.Remedy) {
		for line := range strings.Lines(f.Remedy) {
			lines = append(lines, "  "+Printable(strings.TrimSuffix(line, "\n")))
		}
	}
	return lines
}

// annotation is a finding's text for a tool that shows it at its file and line.
func annotation(f app.Folded) string {
	var about []string
	if f.Node != "" {
		about = append(about, "Node "+f.Node)
	}
	if f.Group != "" {
		about = append(about, "Group "+f.Group)
	}
	if f.Path != "" {
		about = append(about, f.Path)
	}
	cause := f.Summary + also(f)
	if about != nil {
		cause = strings.Join(about, ", ") + ": " + cause
	}
	return strings.Join(append([]string{Printable(cause)}, remedyLines(f.Finding)...), "\n")
}

// Counted returns a phrase such as "3 findings (1 error, 2 warnings)".
func Counted(t app.Tally) string {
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

// Plural returns "1 file" or "2 files".
func Plural(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", count, noun)
}

// also names the types or nodes that a folded finding stands for.
func also(f app.Folded) string {
	if f.More == 0 {
		return ""
	}
	names := strings.Join(f.Others, ", ")
	if f.More > len(f.Others) {
		names += ", ..."
	}
	return fmt.Sprintf(" (also, with their own figures, on %d more: %s)", f.More, names)
}
