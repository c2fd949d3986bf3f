package app

import (
	"cmp"
	"iter"
	"slices"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/engine"
	"github.com/nodesize/nodesize/nodegroup"
)

// Node is one type of one group.
type Node struct {
	nodesize.Node
	Group, File string
	// GroupLabel is [engine.Group.Label], and GroupIndex tells apart even groups whose labels are equal.
	GroupLabel string
	GroupIndex int
	// Totals is nil if the group has none.
	Totals *nodegroup.Totals
	// Findings are the group's and the type's.
	Findings []finding.Finding
}

// SizeSummary is what `size` prints beside its nodes.
type SizeSummary struct {
	engine.Summary
	// Unattached are the findings that are on no node.
	Unattached []engine.Folded
	Totals     []GroupTotals
}

// GroupTotals is what a whole group offers.
type GroupTotals struct {
	GroupLabel string
	nodegroup.Totals
}

// Order is how nodes are listed.
type Order struct {
	// WithinFamilies puts neighbours of one family in order of size, which their names do not give.
	WithinFamilies bool
	// Sort is one of [NodeKeys], or "" for the order of the files.
	Sort string
	// Top, unless 0, is how many to list. It takes nothing from the summary.
	Top int
}

// NodeKeys lists what nodes can be sorted by: their name, or what they offer, most first.
func NodeKeys() []string { return []string{"name", "pods", "cpu", "memory", "disk"} }

func compareNodes(key string) func(a, b *Node) int {
	offered := map[string]func(*Node) int64{
		"pods":   func(n *Node) int64 { return int64(n.MaxPods) },
		"cpu":    func(n *Node) int64 { return n.Allocatable.CPUMilli },
		"memory": func(n *Node) int64 { return n.Allocatable.MemoryBytes },
		"disk":   func(n *Node) int64 { return n.Allocatable.EphemeralStorageBytes },
	}[key]
	if offered == nil {
		return func(a, b *Node) int { return cmp.Compare(a.Instance.InstanceType, b.Instance.InstanceType) }
	}
	return func(a, b *Node) int { return cmp.Compare(offered(b), offered(a)) }
}

const maxSortedNodes = 30_000

// Nodes gives every group's nodes. The summary is whole once they have all been taken.
func Nodes(s *engine.Sizing, order Order) (iter.Seq[Node], *SizeSummary, error) {
	nodes, summary := listNodes(s, order.WithinFamilies)
	if order.Sort == "" {
		return first(order.Top, nodes), summary, nil
	}
	best := ranked[Node]{compare: compareNodes(order.Sort), top: order.Top, limit: maxSortedNodes}
	for n := range nodes {
		if err := best.add(&n); err != nil {
			return nil, nil, err
		}
	}
	return best.sorted(), summary, nil
}

func listNodes(s *engine.Sizing, withinFamilies bool) (iter.Seq[Node], *SizeSummary) {
	summary := &SizeSummary{Unattached: engine.Fold(s.FileFindings())}
	summary.Add(s.FileFindings())
	return func(yield func(Node) bool) {
		for g := range s.Groups() {
			if withinFamilies {
				sortWithinFamilies(g.Nodes)
			}
			nodes, unattached := nodesOf(&g)
			summary.Add(g.Findings)
			summary.Unattached = append(summary.Unattached, engine.Fold(unattached)...)
			if g.Totals != nil && len(nodes) > 0 {
				summary.Totals = append(summary.Totals, GroupTotals{g.Label, *g.Totals})
			}
			for _, n := range nodes {
				if !yield(n) {
					return
				}
			}
		}
	}, summary
}

// nodesOf gives each node its findings, and returns those that are on none.
func nodesOf(g *engine.Group) (nodes []Node, unattached []finding.Finding) {
	sized := map[string]bool{"": len(g.Nodes) > 0}
	for i := range g.Nodes {
		sized[g.Nodes[i].Instance.InstanceType] = true
	}
	byType := map[string][]finding.Finding{}
	for _, f := range g.Findings {
		if sized[f.InstanceType] && f.ID != finding.UnknownInstanceType {
			byType[f.InstanceType] = append(byType[f.InstanceType], f)
		} else {
			unattached = append(unattached, f)
		}
	}
	nodes = make([]Node, len(g.Nodes))
	for i, n := range g.Nodes {
		nodes[i] = Node{
			Node: n, Group: g.Name, File: g.File, GroupLabel: g.Label, GroupIndex: g.Index, Totals: g.Totals,
			Findings: slices.Concat(byType[""], byType[n.Instance.InstanceType]),
		}
	}
	return nodes, unattached
}

func sortWithinFamilies(nodes []nodesize.Node) {
	for len(nodes) > 0 {
		family, end := nodes[0].Instance.Family(), 1
		for end < len(nodes) && nodes[end].Instance.Family() == family {
			end++
		}
		slices.SortStableFunc(nodes[:end], func(a, b nodesize.Node) int {
			x, y := &a.Instance, &b.Instance
			return cmp.Or(cmp.Compare(x.VCPUs, y.VCPUs), cmp.Compare(x.MemoryMiB, y.MemoryMiB))
		})
		nodes = nodes[end:]
	}
}
