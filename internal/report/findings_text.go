package report

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/engine"
	"github.com/nodesize/nodesize/internal/syntax"
)

// Layout is how findings are written for people.
type Layout struct {
	// Columns is where lines are wrapped, or 0 for nowhere.
	Columns int
	// Lines, unless 0, is how many there is room for. Repeats are then folded, and the gravest findings come first.
	Lines  int
	Colour bool
}

// entry is a finding, and those with the same words in other places.
type entry struct {
	engine.Folded
	repeats []engine.Folded
}

func writeFindingsText(w io.Writer, r Findings) error {
	findings := slices.Collect(r.folded())
	return r.Layout().Write(w, findings)
}

// Write writes findings by file. The files with errors come first, and in each file the errors do.
func (l Layout) Write(w io.Writer, findings []engine.Folded) error {
	shown, hidden := l.choose(entriesOf(findings, l.Lines > 0))
	sortByFile(shown)
	for i, e := range shown {
		gap := ""
		if i > 0 && e.File != shown[i-1].File {
			gap = "\n"
		}
		if _, err := io.WriteString(w, gap+l.text(e)); err != nil {
			return err
		}
	}
	if hidden == (engine.Tally{}) {
		return nil
	}
	_, err := fmt.Fprintf(w, "Not shown: %s. -o wide shows all.\n", Counted(hidden))
	return err
}

// Height is how many lines [Layout.Write] takes.
func (l Layout) Height(findings []engine.Folded) int {
	var out strings.Builder
	_ = l.Write(&out, findings) // a Builder never fails
	return strings.Count(out.String(), "\n")
}

func entriesOf(findings []engine.Folded, foldsRepeats bool) []*entry {
	var entries []*entry
	byWords := map[finding.Finding]*entry{}
	for _, f := range findings {
		words := finding.Finding{ID: f.ID, Severity: f.Severity, Summary: f.Summary, Advice: f.Advice, Remedy: f.Remedy}
		if first := byWords[words]; first != nil {
			first.repeats = append(first.repeats, f)
			continue
		}
		entries = append(entries, &entry{Folded: f})
		if foldsRepeats {
			byWords[words] = entries[len(entries)-1]
		}
	}
	return entries
}

// choose stops at the first entry that does not fit, so that no finding gives way to a lesser one.
// Among equals it takes one of each id before a second of any. The first is shown whatever its length.
func (l Layout) choose(entries []*entry) (shown []*entry, hidden engine.Tally) {
	if l.Lines == 0 {
		return entries, hidden
	}
	turn, seen := map[*entry]int{}, map[finding.ID]int{}
	for _, e := range entries {
		turn[e] = seen[e.ID]
		seen[e.ID]++
	}
	slices.SortStableFunc(entries, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(b.Severity, a.Severity), cmp.Compare(turn[a], turn[b]))
	})
	lines, files, count := 0, map[string]bool{}, 0
	for ; count < len(entries); count++ {
		e := entries[count]
		lines, files[e.File] = lines+strings.Count(l.text(e), "\n"), true
		gaps, lastLine := len(files)-1, min(1, len(entries)-count-1)
		if lines+gaps+lastLine > l.Lines && (count > 0 || e.Severity < finding.Error) {
			break
		}
	}
	for _, e := range entries[count:] {
		hidden.Add(e.Severity, 1+len(e.repeats))
	}
	return entries[:count], hidden
}

func sortByFile(entries []*entry) {
	gravest := map[string]finding.Severity{}
	for _, e := range entries {
		gravest[e.File] = max(gravest[e.File], e.Severity)
	}
	slices.SortStableFunc(entries, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(gravest[b.File], gravest[a.File]), cmp.Compare(a.File, b.File),
			cmp.Compare(b.Severity, a.Severity), cmp.Compare(a.Line, b.Line))
	})
}

// glue stands for a space at which no line may break. [Printable] text has none.
const glue = "\x00"

func glued(text string) string { return strings.ReplaceAll(Printable(text), " ", glue) }

// text has "file:line: severity id: subject" as compilers do, and under that the cause and the remedy.
func (l Layout) text(e *entry) string {
	const indent = "  "
	about := e.Finding
	if l.Lines > 0 && strings.Contains(l.heading(e, subjectOf(about), ""), "\n") {
		about.Path = elided(about.Path, max(l.Columns-2*len(indent), 1))
		if about.Line > 0 {
			about.Path = "" // the line leads to it
		}
	}
	subject, cause := breakable(subjectOf(about)), Printable(e.Summary+also(e.Folded))
	lines := []string{l.heading(e, cmp.Or(subject, cause), indent)}
	if subject != "" {
		lines = append(lines, Wrap(indent+cause, l.Columns, indent))
	}
	if e.Advice != "" {
		lines = append(lines, l.advice(&e.Finding, indent))
	}
	for _, line := range settingLines(e.Finding) {
		lines = append(lines, indent+line)
	}
	if e.repeats != nil {
		lines = append(lines, Wrap(indent+"Also: "+placesOf(e.repeats), l.Columns, indent+indent))
	}
	return strings.ReplaceAll(strings.Join(lines, "\n"), glue, " ") + "\n"
}

// advice keeps a setting that ends it on one line, if a line can hold it.
func (l Layout) advice(f *finding.Finding, indent string) string {
	start, deeper := indent+"Remedy: ", indent+indent
	sentence, endsInSetting := strings.CutSuffix(f.Advice, f.Remedy)
	if !endsInSetting {
		return Wrap(start+Printable(f.Advice), l.Columns, deeper)
	}
	if setting := Wrap(deeper+breakable(f.Remedy), l.Columns, deeper+indent); strings.Contains(setting, "\n") {
		return Wrap(start+strings.TrimSpace(Printable(sentence)), l.Columns, deeper) + "\n" + setting
	}
	return Wrap(start+Printable(sentence)+glued(f.Remedy), l.Columns, deeper)
}

var quotedOrComma = regexp.MustCompile(`"(?:\\.|[^"\\])*"|,` + glue)

// breakable lets a text break only after a comma outside double quotes, where YAML, JSON and HCL all allow it.
func breakable(text string) string {
	return quotedOrComma.ReplaceAllStringFunc(glued(text), func(match string) string {
		if match == ","+glue {
			return ", "
		}
		return match
	})
}

func (l Layout) heading(e *entry, rest, indent string) string {
	const bold = "1"
	severityCodes := map[finding.Severity]string{finding.Error: "1;31", finding.Warning: "1;33", finding.Info: "1;36"}
	place, kind := glued(fileAndLine(&e.Finding)), glued(fmt.Sprintf("%s %s", e.Severity, e.ID))
	if place != "" {
		place += ":"
	}
	text := Wrap(strings.TrimPrefix(place+" ", " ")+kind+": "+rest, l.Columns, indent+indent)
	if !l.Colour {
		return text
	}
	paint := func(code, text string) string { return "\x1b[" + code + "m" + text + "\x1b[0m" }
	return paint(bold, place) + strings.Replace(text[len(place):], kind, paint(severityCodes[e.Severity], kind), 1)
}

func fileAndLine(f *finding.Finding) string {
	return finding.Location{File: f.File, Line: f.Line}.Where()
}

// subjectOf names the node, the group and the field that a finding is about.
func subjectOf(f finding.Finding) string {
	var parts []string
	if f.Node != "" {
		parts = append(parts, "node "+f.Node)
	}
	if f.Group != "" {
		parts = append(parts, "group "+f.Group)
	}
	if f.Path != "" {
		parts = append(parts, f.Path)
	}
	return Printable(strings.Join(parts, ", "))
}

func placesOf(repeats []engine.Folded) string {
	const most = 3
	var places []string
	for _, f := range repeats[:min(most, len(repeats))] {
		name := glued(cmp.Or(f.Node, f.Group, f.Path, f.InstanceType))
		if place := fileAndLine(&f.Finding); place != "" {
			name = glued(place) + inBrackets(name)
		}
		places = append(places, name)
	}
	if more := len(repeats) - most; more > 0 {
		return strings.Join(places, ", ") + " " + glued(fmt.Sprintf("and %d more, which -o wide lists", more))
	}
	return strings.Join(places, ", ")
}

// settingLines returns the setting to paste, unless it is one line, which ends the advice.
func settingLines(f finding.Finding) (lines []string) {
	if !syntax.IsOneLine(f.Remedy) {
		for line := range strings.Lines(f.Remedy) {
			lines = append(lines, "  "+Printable(strings.TrimSuffix(line, "\n")))
		}
	}
	return lines
}
