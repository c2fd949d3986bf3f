package nodeconfig

import (
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/instanceinfo"
)

// typeSet is the types that patterns match. The empty set stands for no filter.
type typeSet struct {
	names []string
	// named holds every match, and is true of those that were named outright.
	named map[string]bool
}

func (s typeSet) has(name string) bool {
	_, ok := s.named[name]
	return ok || len(s.names) == 0
}

// filter leaves its argument as it is.
func (s typeSet) filter(nodes []nodesize.Node) []nodesize.Node {
	if len(s.names) == 0 {
		return nodes
	}
	var kept []nodesize.Node
	for i := range nodes {
		if s.has(nodes[i].Instance.InstanceType) {
			kept = append(kept, nodes[i])
		}
	}
	return kept
}

func expand(catalog *instanceinfo.Catalog, patterns []string) (typeSet, error) {
	s := typeSet{named: map[string]bool{}}
	for _, pattern := range patterns {
		matches, err := catalog.Glob(pattern)
		if err != nil {
			return typeSet{}, err
		}
		for _, info := range matches {
			named, seen := s.named[info.InstanceType]
			if !seen {
				s.names = append(s.names, info.InstanceType)
			}
			s.named[info.InstanceType] = named || strings.EqualFold(strings.TrimSpace(pattern), info.InstanceType)
		}
	}
	return s, nil
}
