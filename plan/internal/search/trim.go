package search

import (
	"cmp"
	"slices"
	"sort"

	"github.com/nodesize/nodesize/plan/internal/trial"
)

// trim trades some nodes at a time for cheaper ones, and returns the fleet and each better one after it.
// It looks for large gains first, since it takes few trials to fail a fleet and many to pass one.
func (s *search) trim(best Fleet) []Fleet {
	patience := min(2000, 30*s.pods)
	fleets, tried, bins, start := []Fleet{best}, map[uint64]bool{}, s.goodBins(), s.scheduler.Steps
	for idle := 0; idle < patience && len(best.Nodes) > 0 && !s.spent(100) && !s.closeEnough(best); idle++ {
		left := min(1-float64(s.scheduler.Steps-start)/float64(s.budget-start+1), 1-float64(idle)/float64(patience))
		gain := max(best.Price/500, (best.Price-s.tightPrice)*left*s.random.Float64()/2)
		nodes := s.traded(best.Nodes, bins, gain)
		s.scheduler.Steps += 300 + 15*len(nodes)
		price, key := s.priceOf(nodes), s.fingerprint(nodes)
		if tried[key] || price < 0.99*s.tightPrice || !s.couldHold(nodes) || s.lacks(nodes) > s.lacks(best.Nodes) {
			continue
		}
		tried[key] = true
		allowed := tolerance + (s.cost(best)-price)/(riskPrice*s.tightPrice)
		if len(best.lacking) == 0 {
			allowed = tolerance
		}
		if f := s.judge(nodes, allowed); s.better(f, best) {
			best, fleets, idle = f, append(fleets, f), 0
		}
	}
	return fleets
}

// goodBins returns, cheapest first, the types that hold nearly the most for their price.
func (s *search) goodBins() []int {
	greedy, yields, most := s.greedyIn(trial.First(s.Zones)), map[int]float64{}, 0.0
	for _, b := range greedy.Bins() {
		yields[b] = greedy.Yield(b)
		most = max(most, yields[b])
	}
	return slices.DeleteFunc(slices.Clone(greedy.Bins()), func(b int) bool { return yields[b] < 0.88*most })
}

// traded returns the fleet with some nodes taken out, and others put in that cost at least the gain less.
func (s *search) traded(fleet []trial.Node, bins []int, gain float64) []trial.Node {
	nodes, gone := s.thinned(fleet, gain)
	funds, added := s.priceOf(gone)-gain, 0
	for kinds := 1 + s.random.IntN(3); kinds > 0; kinds-- {
		bin, found := s.affordable(funds, fleet, bins)
		if !found {
			break
		}
		count := min(int(funds/s.Bins[bin].Price), 1+len(gone)+len(gone)/2)
		if kinds > 1 && s.random.IntN(2) == 0 {
			count = 1 + s.random.IntN(count)
		}
		for range count {
			// It takes the place of one that went, with its zone and its labels.
			n := gone[added%len(gone)]
			for n.Bin = bin; !s.Types[bin].Zones.Has(n.Zone) || added >= len(gone) && s.random.IntN(2) == 0; {
				n.Zone = s.random.IntN(s.Zones)
			}
			nodes, funds, added = append(nodes, n), funds-s.Bins[bin].Price, added+1
		}
	}
	return nodes
}

// thinned takes out nodes worth at least the price: the cheapest ones, or any, and then often the next of the same type.
func (s *search) thinned(fleet []trial.Node, price float64) (kept, gone []trial.Node) {
	kept = slices.Clone(fleet)
	slices.SortStableFunc(kept, func(a, b trial.Node) int {
		return cmp.Or(cmp.Compare(s.Bins[a.Bin].Price, s.Bins[b.Bin].Price), a.Bin-b.Bin)
	})
	for runs := 1 + s.random.IntN(3); len(kept) > 0 && (runs > 0 || price > 0); runs-- {
		from := s.random.IntN(2) * s.random.IntN(len(kept))
		to := min(len(kept), from+1+s.random.IntN(1+s.random.IntN(min(len(kept), 8+len(kept)/8))))
		price -= s.priceOf(kept[from:to])
		gone = append(gone, kept[from:to]...)
		kept = slices.Delete(kept, from, to)
	}
	return kept, gone
}

// affordable picks a type within the funds: one of the fleet's, or more often a good one that takes most of them.
func (s *search) affordable(funds float64, fleet []trial.Node, bins []int) (bin int, found bool) {
	switch own := fleet[s.random.IntN(len(fleet))].Bin; s.random.IntN(6) {
	case 0, 1:
		if s.Bins[own].Price <= funds {
			return own, true
		}
	case 2:
		bins = s.greedyIn(trial.First(s.Zones)).Bins()
	}
	count := sort.Search(len(bins), func(i int) bool { return s.Bins[bins[i]].Price > funds })
	if count == 0 {
		return 0, false
	}
	return bins[count-1-s.random.IntN(1+s.random.IntN(min(count, 12)))], true
}

// fingerprint is the same for two fleets with the same types in each zone that matters, and hardly ever for others.
func (s *search) fingerprint(fleet []trial.Node) (sum uint64) {
	for _, n := range fleet {
		if !s.zoned {
			n.Zone = 0
		}
		x := uint64(n.Bin*s.Zones+n.Zone+1) * 0x9e3779b97f4a7c15
		sum += (x ^ x>>29) * x
	}
	return sum
}
