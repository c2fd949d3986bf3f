package app

import (
	"fmt"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/hollow"
	"github.com/nodesize/nodesize/internal/engine"
)

// ShapeHollow gives the spec the one node that the request describes, and returns its group's findings.
// If there is no such node, the findings may say why.
func ShapeHollow(r engine.Request, spec *hollow.Spec) ([]finding.Finding, error) {
	s, err := engine.Load(r)
	if err != nil {
		return nil, err
	}
	if err := s.RequireTypes(); err != nil {
		return nil, err
	}
	var chosen []finding.Finding
	unsized := s.FileFindings()
	wanted, matches := spec.GroupName, 0
	for g := range s.Groups() {
		if len(g.Nodes) == 0 {
			unsized = append(unsized, g.Findings...)
			continue
		}
		if len(s.Config.Groups) > 1 && wanted != "" && g.Name != wanted {
			continue
		}
		matches += len(g.Nodes)
		spec.Node, chosen = g.Nodes[0], g.Findings
		if wanted == "" {
			spec.GroupName = g.Name
		}
	}
	if matches == 0 {
		return unsized, fmt.Errorf("no group of the files that can be sized has the type %s and the name that was asked for",
			strings.Join(r.Types, ", "))
	}
	if matches > 1 {
		return nil, fmt.Errorf("%d kinds of node match, but a set has one shape: name one type, and one group with --group-name", matches)
	}
	return chosen, nil
}
