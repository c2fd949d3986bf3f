package engine

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/nodesize/nodesize/finding"
)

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
	kinds := map[kindOfFinding]int{}
	position := map[likeness]int{}
	seen := make(map[occurrence]int, len(findings))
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
	kind.at.File = f.File
	if f.Node != "" {
		kind.at, kind.instanceType = f.Location, f.InstanceType
	}
	return kind
}
