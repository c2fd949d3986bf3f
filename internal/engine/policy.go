package engine

import (
	"slices"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/spelling"
)

// Policy decides which findings count, and which of them fail a command.
type Policy struct {
	Strict bool
	Ignore []string

	rules map[string]Rules
}

// Filter returns the findings that count, in a slice of their own.
func (p Policy) Filter(findings []finding.Finding) []finding.Finding {
	return slices.DeleteFunc(slices.Clone(findings), p.ignores)
}

func (p Policy) ignores(f finding.Finding) bool {
	return slices.Contains(p.Ignore, string(f.ID)) || slices.Contains(p.rules[f.File].Ignore, string(f.ID))
}

// forGroupIn also ignores what is ignored in a group's own file, since its findings may point into another.
func (p Policy) forGroupIn(file string) Policy {
	p.Ignore = slices.Concat(p.Ignore, p.rules[file].Ignore)
	return p
}

// unknownIDs returns a sentence on each id that no finding has.
func unknownIDs(ids []string) []string {
	var known, remarks []string
	for _, kind := range finding.Kinds() {
		known = append(known, string(kind.ID))
	}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		if slices.Contains(known, id) {
			continue
		}
		remark := spelling.Quote(id) + " is not the id of a finding, so it ignores nothing."
		if meant := spelling.SlipFor(id, known); meant != "" {
			remark += " Did you mean " + meant + "?"
		}
		remarks = append(remarks, remark)
	}
	return remarks
}

// Fails reports whether the findings that were counted call for failure.
func (p Policy) Fails(t Tally) bool { return t.Errors > 0 || p.Strict && t.Warnings > 0 }
