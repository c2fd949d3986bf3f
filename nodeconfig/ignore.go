package nodeconfig

import (
	"math"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

// ignores holds the lines that comments cover, for each file and finding.
type ignores map[ignoredKind][]lineRange

type ignoredKind struct {
	file string
	id   finding.ID
}

type lineRange struct{ first, last int }

const (
	ignoreMark     = "nodesize:ignore"
	maxIgnoreMarks = 1000
)

var ignoreComment = document.Pattern(`(?:^|\s)(?:#|//)\s*` + ignoreMark + `\b[ \t]*([\w-]*(?:[ \t]*,[ \t]*[\w-]+)*)`)

var blockOfHCL = document.Pattern(`^\w+( +"[^"]*")* *\{\s*((#|//).*)?$`)

// read records a file's comments of the form "# nodesize:ignore ID,ID any reason".
func (ig ignores) read(src document.Source, s *model.Scope) {
	if !strings.Contains(src.Text, ignoreMark) {
		return
	}
	lines, marks := strings.Split(src.Text, "\n"), 0
	for i := range lines {
		match := ignoreComment().FindStringSubmatch(lines[i])
		if match == nil {
			continue
		}
		if marks++; marks > maxIgnoreMarks {
			s.Add(finding.SettingIgnored.At(src.At(i+1),
				"The file has more than %d ignore comments, and from here on they have no effect", maxIgnoreMarks).
				Advise("Ignore the ids in .nodesize.yaml"))
			return
		}
		covered := coveredLines(lines, i)
		for id := range strings.SplitSeq(match[1], ",") {
			kind := ignoredKind{src.File, finding.ID(strings.TrimSpace(id))}
			if !slices.ContainsFunc(finding.Kinds(), func(k finding.Kind) bool { return k.ID == kind.id }) {
				s.Add(finding.SettingIgnored.At(src.At(i+1), "The comment ignores %s, which is not the id of a finding",
					spelling.Quote(string(kind.id))))
			}
			ig[kind] = append(ig[kind], covered)
		}
	}
}

// coveredLines returns the line that a comment is on or above, with all that belongs beneath it.
// Above the first line of a document, that is the whole document, unless the line opens one of HCL's blocks.
func coveredLines(lines []string, comment int) lineRange {
	isBlank := func(line string) bool {
		line = strings.TrimSpace(line)
		return line == "" || line[0] == '#' || strings.HasPrefix(line, "//")
	}
	isSeparator := func(line string) bool { return strings.HasPrefix(line, "---") }
	indentOf := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	isItem := func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line)+" ", "- ") }

	first := comment
	for first < len(lines)-1 && (isBlank(lines[first]) || isSeparator(lines[first])) {
		first++
	}
	previous := first - 1
	for previous >= 0 && isBlank(lines[previous]) {
		previous--
	}
	start := lines[first]
	ends := func(line string) bool {
		return indentOf(line) < indentOf(start) || indentOf(line) == indentOf(start) && (isItem(start) || !isItem(line))
	}
	switch {
	case blockOfHCL().MatchString(start):
		ends = func(line string) bool { return strings.HasPrefix(line, "}") } // a heredoc in it need not be indented
	case first > comment && previous < 0:
		return lineRange{0, lastBefore(lines, first, isSeparator)}
	case first > comment && isSeparator(lines[previous]):
		ends = isSeparator
	case strings.HasPrefix(strings.TrimSpace(start), "["): // a table of TOML
		ends = func(line string) bool {
			return indentOf(line) < indentOf(start) || strings.HasPrefix(strings.TrimSpace(line), "[")
		}
	}
	return lineRange{first + 1, lastBefore(lines, first, func(line string) bool { return !isBlank(line) && ends(line) })}
}

// lastBefore returns the number of the last line before the next that ends a block.
func lastBefore(lines []string, first int, ends func(string) bool) int {
	if i := slices.IndexFunc(lines[first+1:], ends); i >= 0 {
		return first + 1 + i
	}
	return math.MaxInt
}

// drop leaves out the findings that a comment covers, at their own place or at their group's.
func (ig ignores) drop(findings []finding.Finding, group finding.Location) []finding.Finding {
	if len(ig) == 0 {
		return findings
	}
	return slices.DeleteFunc(findings, func(f finding.Finding) bool { return ig.covers(f.ID, f.Location) || ig.covers(f.ID, group) })
}

func (ig ignores) covers(id finding.ID, at finding.Location) bool {
	return slices.ContainsFunc(ig[ignoredKind{at.File, id}], func(r lineRange) bool { return r.first <= at.Line && at.Line <= r.last })
}
