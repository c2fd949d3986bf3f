package search

import (
	"math"
	"slices"

	"github.com/nodesize/nodesize/plan/internal/pack"
	"github.com/nodesize/nodesize/plan/internal/trial"
)

// alikeInEachZone returns a fleet in which all zones but one hold the pods, or nil if there is no call for one.
func (s *search) alikeInEachZone() (nodes []trial.Node) {
	if s.Survive != trial.AnyZone {
		return nil
	}
	part := s.Without(nil)
	part.MinBins, part.Minimums = (s.MinBins+s.Zones-1)/s.Zones, nil
	for i := range part.Items {
		part.Items[i].Count = (part.Items[i].Count + s.Zones - 2) / (s.Zones - 1)
	}
	loads := pack.Quickly(part).Loads
	for zone := range s.Zones {
		nodes = s.withLoads(nodes, loads, trial.Only(zone))
	}
	if !s.keepsLimits(nodes) || s.lacks(nodes) > 0 {
		return nil
	}
	return nodes
}

// easyToFill packs as if each node were dearer by what the scheduler wastes of it, with a weight for each kind of waste.
func (s *search) easyToFill(perGrain, perMisfit float64) []trial.Node {
	p := *s.Problem.Problem
	p.Bins = slices.Clone(p.Bins)
	for b := range p.Bins {
		grain, misfits := s.waste(b)
		p.Bins[b].Price *= 1 + float64(perGrain*grain) + float64(perMisfit*misfits)
	}
	if packing := pack.Quickly(&p); len(packing.Left) == 0 {
		return s.nodesOf(packing)
	}
	return s.nodesOf(s.tight)
}

// waste returns two shares, in both of which dear pods count for more. Grain is how much of a node one pod takes,
// and about that much is stranded. Misfits is the pods that it cannot take, while those that it can may go elsewhere.
func (s *search) waste(b int) (grain, misfits float64) {
	bin, greedy := &s.Bins[b], s.greedyIn(trial.First(s.Zones))
	fitting, all := 1e-300, 1e-300
	for i := 0; i < len(s.Items); i += 1 + len(s.Items)/200 {
		item := s.Items[i]
		if item.Count == 0 {
			continue
		}
		weight := float64(greedy.Alone(i) * float64(item.Count))
		item.Count, all = math.MaxInt32, all+weight
		if each := bin.Fits(&item); each > 0 {
			grain, fitting = grain+weight/float64(each), fitting+weight
		}
	}
	return grain / fitting, 1 - fitting/all
}
