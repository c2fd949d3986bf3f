package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/engine"
)

const sectionIndent = "  "

func writeTextSection(w io.Writer, s section) error {
	_, err := io.WriteString(w, s.text(0))
	return err
}

// text wraps its lines at that many columns, or not at all for 0.
func (s section) text(columns int) string {
	var body strings.Builder
	layout := Layout{Columns: max(columns-len(sectionIndent), 0)}
	say := func(line string) { fmt.Fprintln(&body, Wrap(Printable(line), layout.Columns, sectionIndent)) }
	for _, c := range s.causes {
		say(c.name + ": " + c.change + inBrackets(c.where))
	}
	body.WriteString(aligned(s.table))
	if s.remark != "" {
		say(s.remark)
	}
	for _, f := range s.appear {
		say(fmt.Sprintf("+ %s %s: %s", f.Severity, f.ID, f.Summary+also(f)))
		if f.Advice != "" {
			fmt.Fprintln(&body, strings.ReplaceAll(layout.advice(&f.Finding, sectionIndent), glue, " "))
		}
		for _, line := range settingLines(f.Finding) {
			fmt.Fprintln(&body, sectionIndent+line)
		}
	}
	for _, f := range s.gone {
		say(fmt.Sprintf("- %s %s: %s", f.Severity, f.ID, f.Summary+also(f)))
	}
	indented := strings.TrimSuffix(strings.ReplaceAll("\n"+body.String(), "\n", "\n"+sectionIndent), sectionIndent)
	return Wrap(Printable(s.title)+inBrackets(s.state), columns, sectionIndent+sectionIndent) + indented
}

func aligned(table [][]string) string {
	var out strings.Builder
	_ = writeAligned(&out, table) // a Builder never fails
	return out.String()
}

// onScreen gives as much of the sections as fits above the ending and the command's own last line.
func onScreen(sections []section, ending string, linesLeft int) string {
	const hint = "\n-o wide shows the whole change.\n"
	const leastRoom = 5
	room := max(linesLeft-1-strings.Count(ending, "\n"), leastRoom)
	steps := []func(*section) bool{(*section).narrow, (*section).keepFirstRows, (*section).dropRemedies, (*section).dropTable}
	for _, shorten := range steps {
		texts, isCut := make([]string, min(len(sections), room)), false
		for i := range sections {
			isCut = shorten(&sections[i]) || isCut
			if i < room {
				texts[i] = sections[i].text(ScreenColumns)
			}
		}
		page := strings.Join(texts, "\n")
		if isCut {
			page += hint
		}
		if strings.Count(page, "\n") <= room {
			return page + ending
		}
	}
	return oneLineEach(sections, room-strings.Count(hint, "\n")) + hint + ending
}

// narrow drops the percentages from a table that is too wide, then the disk, and then its last columns.
// It reports whether a column went.
func (s *section) narrow() (isCut bool) {
	isWide := func() bool {
		return slices.ContainsFunc(strings.Split(aligned(s.table), "\n"), func(line string) bool {
			return utf8.RuneCountInString(sectionIndent+line) > ScreenColumns
		})
	}
	if isWide() {
		s.table = s.plainTable
	}
	for isWide() && len(s.table[0]) > 2 {
		for i, cells := range s.table {
			column := min(len(measures), len(cells)-1)
			s.table[i], isCut = slices.Delete(cells, column, column+1), true
		}
	}
	return isCut
}

// keepFirstRows keeps two types and no totals, of the cost only the change, and the findings above info.
func (s *section) keepFirstRows() bool {
	s.table, s.totals, s.remark = s.table[:min(len(s.table)-s.totals, 3)], 0, ""
	if s.cost != "" {
		s.title, s.causes, s.cost = s.title+inBrackets(s.cost), s.causes[:len(s.causes)-1], ""
	}
	isInfo := func(f engine.Folded) bool { return f.Severity == finding.Info }
	s.appear, s.gone = slices.DeleteFunc(s.appear, isInfo), slices.DeleteFunc(s.gone, isInfo)
	return true
}

func (s *section) dropRemedies() bool {
	for i := range s.appear {
		s.appear[i].Advice, s.appear[i].Remedy = "", ""
	}
	return true
}

func (s *section) dropTable() bool {
	s.table = nil
	return true
}

// oneLineEach starts with the groups whose new findings are gravest.
func oneLineEach(sections []section, room int) string {
	gravest := func(s section) (worst finding.Severity) {
		for _, f := range s.appear {
			worst = max(worst, f.Severity)
		}
		return worst
	}
	slices.SortStableFunc(sections, func(a, b section) int { return cmp.Compare(gravest(b), gravest(a)) })
	var page strings.Builder
	for i, s := range sections {
		if i == room-1 && len(sections) > room {
			fmt.Fprintf(&page, "... and %s\n", Plural(len(sections)-i, "more group"))
			break
		}
		parts := []string{s.state}
		for _, f := range s.appear {
			if f.Severity == gravest(s) {
				parts = append(parts, fmt.Sprintf("new %s %s", f.Severity, f.ID))
			}
		}
		for _, c := range s.causes {
			parts = append(parts, c.name+" "+c.change)
		}
		parts = slices.DeleteFunc(slices.Compact(parts), func(part string) bool { return part == "" })
		line := []rune(Printable(s.title + ": " + cmp.Or(strings.Join(parts, "; "), "changed")))
		if len(line) > ScreenColumns {
			line = append(line[:ScreenColumns-1], '…')
		}
		fmt.Fprintln(&page, string(line))
	}
	return page.String()
}
