// Package check declares every kind of finding, and holds the rules on a node and its settings.
//
// To add one, write a file with a [Check] in a variable such as checkZeroPods, and run `go test ./finding -update`.
// That gives it a constant such as finding.ZeroPods, and a row in the catalogue and in the docs.
package check

import (
	"cmp"
	"slices"

	"github.com/nodesize/nodesize/finding"
)

// Check is a kind of finding, with the functions that look for it.
// It has none if the finding is about a file, a group, a real node or a plan, whose own packages raise it.
type Check struct {
	ID finding.ID
	// Severity is the usual one. Help says where a finding has another.
	Severity    finding.Severity
	Title, Help string

	// OnSettings looks for what is wrong whatever the type.
	OnSettings func(*Settings, Report)
	// OnType runs for every node, and OnNode only for one that has figures, as it does unless an expression is rejected.
	OnType, OnNode func(*Node, Report)
}

// Report takes a finding.
type Report func(finding.Finding)

// Findings returns what is wrong whatever the type, the most severe first.
func (s *Settings) Findings() []finding.Finding {
	findings := slices.Clone(s.Dropped)
	report := func(f finding.Finding) { findings = append(findings, f) }
	for _, c := range all {
		if c.OnSettings != nil {
			c.OnSettings(s, report)
		}
	}
	return bySeverity(findings)
}

// Findings returns what is wrong on this type, the most severe first. It leaves out those of the settings.
func (n *Node) Findings() []finding.Finding {
	var findings []finding.Finding
	report := func(f finding.Finding) {
		f.InstanceType = n.Name()
		findings = append(findings, f)
	}
	for _, c := range all {
		if c.OnType != nil {
			c.OnType(n, report)
		}
		if c.OnNode != nil && n.Rejected == nil {
			c.OnNode(n, report)
		}
	}
	return bySeverity(findings)
}

func bySeverity(findings []finding.Finding) []finding.Finding {
	slices.SortStableFunc(findings, func(a, b finding.Finding) int { return cmp.Compare(b.Severity, a.Severity) })
	return findings
}

// nowhere is the place of a finding that no one setting causes.
var nowhere finding.Location
