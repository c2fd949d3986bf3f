package nodeconfig

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/nodegroup"
)

// Sized is a group with its nodes. Its findings include those of [Group.Findings].
type Sized struct {
	nodegroup.Sized
	Name string
	File string
	// AnyType says that the types came from the patterns.
	AnyType bool
}

// Size sizes every group. The patterns, which are names or globs, supply the types
// of the groups that have [Group.AnyType], and filter the nodes of the others. A
// group with no type still gets the findings that need none.
//
// The error is for a pattern that is malformed or that matches nothing in the catalog.
func (c *Config) Size(patterns ...string) ([]Sized, error) {
	if c == nil {
		return nil, nil
	}
	wanted, err := expand(c.Catalog, patterns)
	if err != nil {
		return nil, err
	}
	all := make([]Sized, len(c.Groups))
	for i, g := range c.Groups {
		if g.AnyType {
			g.InstanceTypes, g.selected = wanted.names, true
		}
		sized := g.size(c.Catalog)
		// Filter after sizing, because all of a managed group's types decide its max pods.
		sized.Nodes = slices.DeleteFunc(sized.Nodes, func(n nodesize.Node) bool { return !wanted.has(n.Instance.InstanceType) })
		sized.Findings = slices.DeleteFunc(slices.Concat(g.Findings, sized.Findings), func(f nodesize.Finding) bool {
			return f.InstanceType != "" && f.ID != nodesize.FindingUnknownInstanceType && !wanted.has(f.InstanceType)
		})
		for j := range sized.Findings {
			g.complete(&sized.Findings[j], wanted)
		}
		all[i] = Sized{sized, g.Name, g.Location.File, g.AnyType}
	}
	return all, nil
}

// size takes types that came from patterns to be alternatives, so that under a managed group none lowers another's max pods.
func (g *Group) size(catalog *instanceinfo.Catalog) nodegroup.Sized {
	if !g.AnyType || g.Settings.Launcher != nodesize.Managed {
		return g.Size(catalog)
	}
	alone := g.Group
	alone.InstanceTypes = nil
	all := alone.Size(catalog)
	shared := len(all.Findings)
	for _, name := range g.InstanceTypes {
		alone.InstanceTypes = []string{name}
		one := alone.Size(catalog)
		all.Nodes, all.Findings = append(all.Nodes, one.Nodes...), append(all.Findings, one.Findings[shared:]...)
	}
	return all
}

// complete adds to a finding what only the file knows: the group, the place, and whether its type was named.
func (g *Group) complete(f *nodesize.Finding, wanted typeSet) {
	f.Group = g.Name
	if f.ID == nodesize.FindingIncompleteInstanceData && g.selected && !wanted.named[f.InstanceType] {
		f.Severity = nodesize.Info
	}
	if g.eksctl && f.Remedy != "" {
		g.respell(f)
	}
	if f.File != "" || f.Line > 0 {
		return
	}
	var index int
	if _, err := fmt.Sscanf(f.Path, "instanceTypes[%d]", &index); err != nil {
		index = slices.Index(g.InstanceTypes[:min(len(g.typesAt), len(g.InstanceTypes))], f.InstanceType)
	}
	if f.Location = g.Location; index >= 0 && index < len(g.typesAt) {
		f.Location = g.typesAt[index]
	}
}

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
