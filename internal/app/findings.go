package app

import (
	"cmp"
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
	return slices.DeleteFunc(slices.Clone(findings), func(f finding.Finding) bool {
		return slices.Contains(p.Ignore, string(f.ID)) || slices.Contains(p.rules[f.File].Ignore, string(f.ID))
	})
}

// forGroupIn also ignores what is ignored in a group's own file, since its findings may point into another.
func (p Policy) forGroupIn(file string) Policy {
	p.Ignore = slices.Concat(p.Ignore, p.rules[file].Ignore)
	return p
}

// UnknownIDs returns a sentence on each id that no finding has.
func UnknownIDs(ids []string) []string {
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

// Tally counts findings by severity.
type Tally struct{ Errors, Warnings, Infos int }

// Count returns the tally of findings that are already filtered.
func Count(findings []finding.Finding) Tally {
	var t Tally
	for _, f := range findings {
		t.add(f.Severity)
	}
	return t
}

func (t *Tally) add(s finding.Severity) {
	switch s {
	case finding.Error:
		t.Errors++
	case finding.Warning:
		t.Warnings++
	default:
		t.Infos++
	}
}

// Folded is a finding that stands for its like on other types or nodes.
type Folded struct {
	finding.Finding
	// More counts the others, and Others names the first few.
	More   int
	Others []string
}

// Fold keeps the first of each set of findings that differ only in their type or node, and so in their figures.
// Those with other advice stay apart, so that the advice shown serves all that a finding stands for.
func Fold(findings []finding.Finding) []Folded {
	const maxNamed = 5
	// nth keeps apart two findings of one kind about the same type.
	type likeness struct {
		kind int
		nth  int
	}
	type occurrence struct {
		kind    int
		subject string
	}
	var folded []Folded
	kinds, position, seen := map[finding.Finding]int{}, map[likeness]int{}, map[occurrence]int{}
	for _, f := range findings {
		shared := withoutFigures(f)
		kind, known := kinds[shared]
		if !known {
			kind = len(kinds)
			kinds[shared] = kind
		}
		subject := cmp.Or(f.Node, f.InstanceType)
		key := likeness{kind, seen[occurrence{kind, subject}]}
		seen[occurrence{kind, subject}]++
		i, known := position[key]
		if !known {
			position[key] = len(folded)
			folded = append(folded, Folded{Finding: f})
			continue
		}
		if folded[i].More++; folded[i].More <= maxNamed {
			folded[i].Others = append(folded[i].Others, subject)
		}
	}
	return folded
}

func withoutFigures(f finding.Finding) finding.Finding {
	shared := finding.Finding{ID: f.ID, Severity: f.Severity, Group: f.Group, Location: finding.Location{File: f.File}}
	shared.Advice, shared.Remedy = f.Advice, f.Remedy
	switch {
	case f.Node != "":
		shared.Location, shared.InstanceType = f.Location, f.InstanceType
	case f.InstanceType == "" || f.ID == finding.UnknownInstanceType:
		return f
	}
	return shared
}
