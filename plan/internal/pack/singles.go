package pack

import (
	"cmp"
	"math"
	"slices"
)

// Singles returns, cheapest first, up to most packings that each use one bin for every item.
func Singles(p *Problem, most int) []Packing {
	if len(p.Items) == 0 {
		return nil
	}
	type prospect struct {
		bin   int
		least float64
	}
	var prospects []prospect
	for b := range p.Bins {
		if count, ok := p.Fewest(b); ok {
			prospects = append(prospects, prospect{b, float64(count) * p.Bins[b].Price})
		}
	}
	slices.SortStableFunc(prospects, func(a, b prospect) int { return cmp.Compare(a.least, b.least) })

	var found []Packing
	steps := 0
	try := func(b, budget int) Packing {
		count, _ := p.Fewest(b)
		padded := *p
		padded.MinBins = count
		s := newSearch(&padded, []int{b}, budget)
		s.bound = float64(count) * p.Bins[b].Price
		packing := s.solve()
		steps += s.steps
		return packing
	}
	order := func(a, b Packing) int { return cmp.Or(cmp.Compare(a.Price, b.Price), a.Bins()-b.Bins()) }
	for _, next := range prospects {
		if len(found) >= most && (next.least > found[most-1].Price || steps > thorough/3) || steps > 8*thorough {
			break
		}
		if packing := try(next.bin, glance); len(packing.Left) == 0 && packing.Bins() >= max(p.MinBins, 1) {
			found = append(found, packing)
			slices.SortStableFunc(found, order)
		}
	}
	// Twice as many as are wanted get a closer look.
	found = found[:min(len(found), 2*most)]
	steps = 0
	for n := 0; n < len(found) && steps < thorough/3; n++ {
		if packing := try(found[n].Loads[0].Bin, 4*glance); better(p, packing, found[n]) {
			found[n] = packing
		}
	}
	slices.SortStableFunc(found, order)
	return found[:min(len(found), most)]
}

// Fewest returns how many of the bin the items need at least, and whether they could do with that bin alone.
func (p *Problem) Fewest(b int) (count int, ok bool) {
	bin := &p.Bins[b]
	for group, least := range p.Minimums {
		if least > 0 && group != bin.Group {
			return 0, false
		}
		count = max(count, least)
	}
	count = max(count, p.MinBins)
	demand := make([]float64, len(bin.Room))
	for i := range p.Items {
		item := &p.Items[i]
		each := bin.Fits(item)
		if each == 0 {
			return 0, false
		}
		count = max(count, (item.Count+each-1)/each)
		for d, size := range item.Size {
			demand[d] += float64(float64(size) * float64(item.Count))
		}
	}
	for d, room := range bin.Room {
		count = max(count, int(math.Ceil(demand[d]/float64(max(room, 1))*(1-samePrice))))
	}
	return count, bin.Available(p.Limits, count) == count
}
