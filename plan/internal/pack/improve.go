package pack

import (
	"math"
	"slices"
)

// improve empties a few bins at a time and packs their items anew, by beliefs that are a little off each time.
// It keeps what is no worse.
func (s *search) improve(p Packing) Packing {
	t := s.wholeTask()
	usual := slices.Clone(t.value)
	spare := s.spareBeside(p.Loads)
	// A small problem runs out of things to try long before the budget ends.
	patience := 200 + 40*min(total(s.wanted), 500)
	for idle := 0; s.steps < s.budget && idle < patience && !s.closeEnough(p); idle++ {
		chosen := s.pickLoads(p.Loads)
		old := Packing{Left: p.Left}
		supply := slices.Clone(p.Left)
		for _, at := range chosen {
			l := p.Loads[at]
			old.Loads, supply = append(old.Loads, Load{l.Bin, 1, l.Shares}), append(supply, l.Shares...)
			s.Bins[l.Bin].Spend(spare, -1)
		}
		old.Price = s.priceOf(old.Loads)
		t.supply, t.spare, t.ceiling = s.scratch.gather(supply), spare, old.Price*(1+samePrice)
		rest := Problem{MinBins: s.MinBins - p.Bins() + len(chosen)}
		if len(p.Left) > 0 || rest.MinBins > len(chosen) {
			t.ceiling = math.Inf(1)
		}
		s.vary(&t, usual, rest.MinBins)
		fresh := s.pack(t)
		if rest.MinBins > fresh.Bins() {
			after := slices.Clone(spare)
			for _, l := range fresh.Loads {
				s.Bins[l.Bin].Spend(after, l.Count)
			}
			s.pad(&fresh, rest.MinBins, after)
		}
		if better(&rest, fresh, old) {
			idle = 0
		}
		if !better(&rest, old, fresh) {
			p = s.exchange(p, chosen, fresh)
		}
		spare = s.spareBeside(p.Loads)
		s.steps += 50 + len(p.Loads)/4
	}
	return p
}

// pickLoads returns the places of a few loads, once for each bin to be emptied. Wasteful ones are likelier.
func (s *search) pickLoads(loads []Load) []int {
	var chosen []int
	if len(loads) == 0 {
		return nil
	}
	waste := func(at int) float64 { return s.cost(loads[at].Bin, s.penalty) - worth(loads[at].Shares, s.value) }
	for range 2 + s.random.IntN(7) {
		at := s.random.IntN(len(loads))
		for range s.random.IntN(2) * s.random.IntN(2+min(len(loads)/4, 30)) {
			if other := s.random.IntN(len(loads)); waste(other) > waste(at) {
				at = other
			}
			s.steps += 4
		}
		if occurrences(chosen, at) < loads[at].Count {
			chosen = append(chosen, at)
		}
	}
	return chosen
}

func occurrences(list []int, wanted int) int {
	count := 0
	for _, n := range list {
		if n == wanted {
			count++
		}
	}
	return count
}

// jitter returns a factor within spread of 1.
func (s *search) jitter(spread float64) float64 {
	return 1 + float64(spread*(float64(2*s.random.Float64())-1))
}

// vary draws the task's beliefs around the usual ones.
func (s *search) vary(t *task, usual []float64, minBins int) {
	spread := []float64{0.01, 0.03, 0.1, 0.3}[s.random.IntN(4)]
	// A pull towards an item's cost alone favours the awkward ones.
	pull := []float64{0, 0, 0.2, 1}[s.random.IntN(4)]
	for _, share := range t.supply {
		i := share.Item
		t.value[i] = (usual[i] + float64(pull*s.alone[i])) * s.jitter(spread)
	}
	s.bulkFirst = []float64{0, 1, 4, 16}[s.random.IntN(4)]
	penalty := slices.Clone(s.penalty)
	for l := range penalty {
		penalty[l] *= s.jitter(1)
	}
	spread = []float64{0, 0.02, 0.06, 0.2}[s.random.IntN(4)]
	for k, b := range s.bins {
		t.cost[k] = s.cost(b, penalty) * s.jitter(spread)
		if minBins > 1 && s.Bins[b].Price*float64(minBins) > t.ceiling*s.jitter(1)*2 {
			t.cost[k] *= 10 // too large to leave anything for the other bins
		}
	}
}

// exchange puts the fresh loads in the place of the chosen bins.
func (s *search) exchange(p Packing, chosen []int, fresh Packing) Packing {
	for _, at := range chosen {
		p.Loads[at].Count--
	}
	p.Loads = append(slices.DeleteFunc(p.Loads, func(l Load) bool { return l.Count == 0 }), fresh.Loads...)
	return Packing{p.Loads, fresh.Left, s.priceOf(p.Loads)}
}
