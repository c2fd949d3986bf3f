package model

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
)

// Placeholder stands in a text for a value that is not known, as ${Name} does.
type Placeholder string

// String describes one that has no name too.
func (p Placeholder) String() string {
	return cmp.Or(string(p), "a value that is computed or conditional")
}

// Placeholders is what a reader knows of those that it left in a file's texts.
type Placeholders struct {
	// Advice says how to learn each one's value, and OnLine lists those on each line of the file.
	Advice map[Placeholder]string
	OnLine map[int][]Placeholder
	// Otherwise is the advice for one that the reader did not leave.
	Otherwise string
}

// Explain says how to fill in what a finding waits for. The file's own tool would do that, so it is no error.
func (p *Placeholders) Explain(f finding.Finding) finding.Finding {
	advice := p.Advice[Placeholder(f.Setting)]
	switch {
	case f.ID == finding.UnresolvedValue:
		return f.As(finding.Warning).Advise("%s", cmp.Or(advice, p.adviceOn(f.Line), p.Otherwise))
	case f.ID == finding.ScriptMayOverride && advice != "":
		return f.AlsoAdvise("%s", advice)
	}
	return f
}

func (p *Placeholders) adviceOn(line int) string {
	const most = 5
	distinct := map[string]bool{}
	for _, placeholder := range p.OnLine[line] {
		if advice := p.Advice[placeholder]; advice != "" {
			distinct[advice] = true
		}
	}
	all := slices.Sorted(maps.Keys(distinct))
	return strings.Join(all[:min(len(all), most)], ". ")
}
