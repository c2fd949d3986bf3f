package app

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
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

func (t *Tally) add(s finding.Severity) { t.AddEach(s, 1) }

// AddEach counts several findings of one severity.
func (t *Tally) AddEach(s finding.Severity, count int) {
	switch s {
	case finding.Error:
		t.Errors += count
	case finding.Warning:
		t.Warnings += count
	default:
		t.Infos += count
	}
}

// Folded is a finding that stands for its like on other types or nodes.
type Folded struct {
	finding.Finding
	// More counts the others, and Others names the first few.
	More   int
	Others []string
}

// MarshalJSON adds the keys "more" and "others", which the finding's own method would drop.
func (f Folded) MarshalJSON() ([]byte, error) {
	object, err := f.Finding.MarshalJSON()
	if err != nil || f.More == 0 {
		return object, err
	}
	others, err := json.Marshal(f.Others)
	return fmt.Appendf(bytes.TrimSuffix(object, []byte("}\n")), `,"more":%d,"others":%s}`, f.More, others), err
}

// Fold keeps the first of each set of findings that differ only in their type or node, and so in their figures.
// Those with other advice stay apart, so that the advice shown serves all that a finding stands for.
func Fold(findings []finding.Finding) []Folded {
	const maxNamed = 5
	// nth keeps apart two findings of one kind about the same type.
	type likeness struct{ kind, nth int }
	type occurrence struct {
		kind    int
		subject string
	}
	var folded []Folded
	kinds, position, seen := map[kindOfFinding]int{}, map[likeness]int{}, make(map[occurrence]int, len(findings))
	for i := range findings {
		f := &findings[i]
		subject := cmp.Or(f.Node, f.InstanceType)
		if subject == "" || f.Node == "" && f.ID == finding.UnknownInstanceType {
			folded = append(folded, Folded{Finding: *f})
			continue
		}
		shared := withoutFigures(f)
		kind, known := kinds[shared]
		if !known {
			kind = len(kinds)
			kinds[shared] = kind
		}
		key := likeness{kind, seen[occurrence{kind, subject}]}
		seen[occurrence{kind, subject}]++
		at, known := position[key]
		if !known {
			position[key] = len(folded)
			folded = append(folded, Folded{Finding: *f})
			continue
		}
		if folded[at].More++; folded[at].More <= maxNamed {
			folded[at].Others = append(folded[at].Others, subject)
		}
	}
	return folded
}

// kindOfFinding is what findings must share to be folded.
type kindOfFinding struct {
	id                                  finding.ID
	severity                            finding.Severity
	group, advice, remedy, instanceType string
	at                                  finding.Location
}

func withoutFigures(f *finding.Finding) kindOfFinding {
	kind := kindOfFinding{id: f.ID, severity: f.Severity, group: f.Group, advice: f.Advice, remedy: f.Remedy}
	if kind.at.File = f.File; f.Node != "" {
		kind.at, kind.instanceType = f.Location, f.InstanceType
	}
	return kind
}
