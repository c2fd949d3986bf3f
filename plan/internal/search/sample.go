package search

import (
	"slices"

	"github.com/nodesize/nodesize/plan/internal/pack"
	"github.com/nodesize/nodesize/plan/internal/trial"
)

// A sample keeps at least so many pods and nodes.
const samplePods, sampleNodes = 900, 40

// sample returns a search for one in so many of the pods, or nil if they are few. A trial's work grows with pods times nodes,
// while the share that stays Pending hardly changes, so a large fleet is better found small.
func (s *search) sample(nodes int) (small *search, scale int) {
	if scale = min(s.pods/samplePods, nodes/sampleNodes); scale < 2 {
		return nil, 0
	}
	p := *s.Problem
	p.Problem, p.Workloads = p.Without(nil), slices.Clone(p.Workloads)
	for i := range p.Items {
		p.Items[i].Count = 0
	}
	carry := scale / 2
	for _, w := range s.hardestFirst {
		workload := &p.Workloads[w]
		carry += workload.Count
		workload.Count, carry = carry/scale, carry%scale
		p.Items[workload.Item].Count += workload.Count
	}
	p.Workloads = slices.DeleteFunc(p.Workloads, func(w trial.Workload) bool { return w.Count == 0 })
	p.Limits = slices.Clone(p.Limits)
	p.Minimums = slices.Clone(p.Minimums)
	p.MinBins = (p.MinBins + scale - 1) / scale
	for l := range p.Limits {
		p.Limits[l] /= int64(scale)
	}
	for group := range p.Minimums {
		p.Minimums[group] /= scale
	}
	tight := pack.Quickly(p.Problem)
	if len(tight.Left) > 0 {
		return nil, 0
	}
	return newSearch(&p, tight), scale
}

// scaledUp returns the fleet of a sample for all the pods, or nil if that breaks a limit or a minimum.
func (s *search) scaledUp(nodes []trial.Node, scale int) []trial.Node {
	if nodes = slices.Repeat(nodes, scale); !s.keepsLimits(nodes) || s.lacks(nodes) > 0 {
		return nil
	}
	return nodes
}
