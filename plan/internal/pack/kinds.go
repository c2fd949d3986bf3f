package pack

import (
	"cmp"
	"maps"
	"slices"
)

func spendByKind(p *Problem, packing Packing) map[int]float64 {
	spend := map[int]float64{}
	for _, l := range packing.Loads {
		spend[p.Bins[l.Bin].Kind] += float64(p.Bins[l.Bin].Price * float64(l.Count))
	}
	return spend
}

// withFewKinds chooses MaxKinds kinds. From those on which the free packing spends most, and again from each
// known packing's, it changes one kind at a time while a quick packing gets better.
func withFewKinds(p *Problem, free Packing, known []Packing, budget int) Packing {
	if p.MaxKinds == 0 || len(spendByKind(p, free)) <= p.MaxKinds {
		return free
	}
	binsOf := map[int][]int{}
	for b, bin := range p.Bins {
		binsOf[bin.Kind] = append(binsOf[bin.Kind], b)
	}
	steps := 0
	try := func(kinds []int, budget int) Packing {
		var bins []int
		for _, kind := range kinds {
			bins = append(bins, binsOf[kind]...)
		}
		s := newSearch(p, undominated(p, bins), budget)
		packing := s.solve()
		steps += s.steps
		return packing
	}

	var candidates []int
	for _, packing := range append([]Packing{free}, known...) {
		spend := spendByKind(p, packing)
		kinds := slices.Sorted(maps.Keys(spend))
		slices.SortStableFunc(kinds, func(a, b int) int { return cmp.Compare(spend[b], spend[a]) })
		candidates = append(candidates, kinds...)
	}
	chosen := slices.Clone(candidates[:p.MaxKinds])
	// The largest bins come first, since they are the likeliest to take what the others cannot.
	for _, b := range slices.Backward(undominated(p, allBins(p))) {
		candidates = append(candidates, p.Bins[b].Kind)
	}

	best := try(chosen, glance)
	for changed := true; changed; {
		changed = false
		for _, kind := range candidates {
			for at := len(chosen) - 1; at >= 0 && steps < budget && !slices.Contains(chosen, kind); at-- {
				kinds := slices.Clone(chosen)
				kinds[at] = kind
				if packing := try(kinds, glance); better(p, packing, best) {
					best, chosen, changed = packing, kinds, true
				}
			}
		}
	}
	if packing := try(chosen, budget/2); better(p, packing, best) {
		return packing
	}
	return best
}
