package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/nodesize/nodesize/plan/internal/pack"
	"github.com/nodesize/nodesize/plan/internal/trial"
)

// singles is the search for fleets of one type.
type singles struct {
	*search
	// packings are where it starts, for the types that have one.
	packings []pack.Packing
	// prospects are the types still to try, likeliest first.
	prospects []prospect
	// found has up to most fleets that passed, cheapest first.
	found []Fleet
	most  int
}

// prospect is a type, the least number of its nodes, and their least and their likely price.
type prospect struct {
	bin, count    int
	least, likely float64
}

func (s *search) newSingles(packings []pack.Packing, most int) *singles {
	var prospects []prospect
	for b := range s.Bins {
		if count, ok := s.Fewest(b); ok && s.pods > 0 {
			price, likely := s.Bins[b].Price, float64(count)
			if len(s.orders) > 0 {
				grain, _ := s.waste(b)
				likely *= 1 + grain/2
			}
			prospects = append(prospects, prospect{
				bin: b, count: count, least: price * float64(count), likely: price * s.toSurvive(likely),
			})
		}
	}
	slices.SortStableFunc(prospects, func(a, b prospect) int { return cmp.Compare(a.likely, b.likely) })
	return &singles{search: s, packings: packings, prospects: prospects, most: most}
}

// expect starts each type where the fleets of a sample ended, and tries those first.
func (s *singles) expect(fleets []Fleet, scale int) {
	for i := range s.prospects {
		p := &s.prospects[i]
		if at := slices.IndexFunc(fleets, func(f Fleet) bool { return f.Nodes[0].Bin == p.bin }); at >= 0 {
			p.count = max(p.count, s.Bins[p.bin].Available(s.Limits, scale*len(fleets[at].Nodes)))
			p.likely = s.Bins[p.bin].Price * float64(p.count)
		} else {
			p.likely = math.MaxFloat64
		}
	}
	slices.SortStableFunc(s.prospects, func(a, b prospect) int { return cmp.Compare(a.likely, b.likely) })
}

// tryBelow tries the types that are likely to cost less than the price, until that percent of the budget is gone.
// While it has found none, it may take three times that.
func (s *singles) tryBelow(price float64, percent int) {
	for len(s.prospects) > 0 && s.prospects[0].likely < price && (!s.spent(percent) || len(s.found) == 0 && !s.spent(3*percent)) {
		next, rival := s.prospects[0], &Fleet{Price: math.Inf(1)}
		s.prospects = s.prospects[1:]
		if len(s.found) == s.most {
			rival = &s.found[s.most-1]
		}
		if s.loses(next.least, rival) || len(s.orders) == fewestOrders && next.least > 3*s.tight.Price {
			continue
		}
		if f := s.try(next.bin, next.count, rival); !f.cutShort && len(f.lacking) == 0 {
			s.hurryIfClose(f)
			s.found = append(s.found, f)
			slices.SortStableFunc(s.found, func(a, b Fleet) int { return cmp.Or(cmp.Compare(a.Price, b.Price), len(a.Nodes)-len(b.Nodes)) })
			s.found = s.found[:min(len(s.found), s.most)]
		}
	}
}

// toSurvive returns the number of equal nodes that leaves that many after the loss.
func (s *search) toSurvive(nodes float64) float64 {
	switch s.Survive {
	case trial.AnyNode:
		return nodes + 1
	case trial.AnyZone:
		return nodes + math.Ceil(nodes/float64(s.Zones-1))
	default:
		return nodes
	}
}

func (s *singles) try(bin, least int, rival *Fleet) Fleet {
	greedy := pack.NewGreedy(s.Problem.Problem, func(b int) bool { return b == bin })
	var all []pack.Share
	for i, item := range s.Items {
		all = append(all, pack.Share{Item: i, Count: item.Count})
	}
	packing, steps := greedy.Pack(all, s.Limits)
	s.scheduler.Steps += 10_000 + packSteps*steps
	if at := slices.IndexFunc(s.packings, func(p pack.Packing) bool { return p.Loads[0].Bin == bin }); at >= 0 {
		packing = s.packings[at]
	}
	if len(packing.Left) > 0 {
		return Fleet{cutShort: true}
	}
	empty := pack.Load{Bin: bin, Count: max(0, least-packing.Bins())}
	nodes := s.withLoads(nil, append(slices.Clip(packing.Loads), empty), trial.First(s.Zones))
	return s.grown(nodes, func(zones trial.ZoneSet, _ []trial.Node) pack.Greedy {
		if s.Types[bin].Zones&zones == 0 {
			return s.greedyIn(0)
		}
		return greedy
	}, rival)
}
