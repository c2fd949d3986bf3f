package pack

import (
	"math"
	"math/rand/v2"
	"slices"
)

// search is one attempt at a problem, with some of its bins.
type search struct {
	*Problem
	// bins are the ones in use, cheapest first.
	bins []int
	// largest is the most room that any of them has in each dimension.
	largest []int64
	// wanted is the items that some bin holds, and unplaceable the others.
	wanted, unplaceable []Share

	// alone is what one of each item costs at best in a bin full of its like.
	alone []float64
	// value is what one of each item is believed to add to the price.
	value []float64
	// penalty is what the whole of each limit is believed to be worth.
	penalty []float64
	// bulkFirst is how much a fill favours large items, which keeps small ones for the gaps.
	bulkFirst float64
	// bound is the highest lower bound proved so far, and fluid the price if items could be poured.
	bound, fluid float64

	random        *rand.Rand
	steps, budget int
	scratch       scratch
}

func newSearch(p *Problem, bins []int, budget int) *search {
	s := &search{
		Problem: p, bins: bins, budget: budget, bulkFirst: 1, random: rand.New(rand.NewPCG(1, 2)),
		alone: make([]float64, len(p.Items)), penalty: make([]float64, len(p.Limits)), scratch: newScratch(p),
	}
	copy(s.penalty, p.rebates)
	s.largest = make([]int64, len(s.scratch.room))
	for _, b := range bins {
		for d, room := range p.Bins[b].Room {
			s.largest[d] = max(s.largest[d], room)
		}
	}
	for i := range p.Items {
		item := &p.Items[i]
		s.alone[i] = math.Inf(1)
		for _, b := range bins {
			if bin := &p.Bins[b]; bin.Fits(item) > 0 {
				s.alone[i] = min(s.alone[i], s.cost(b, s.penalty)/float64(item.fitting(bin.Room, math.MaxInt32)))
			}
		}
		switch {
		case item.Count == 0:
		case math.IsInf(s.alone[i], 1):
			s.unplaceable = append(s.unplaceable, Share{i, item.Count})
		default:
			s.wanted = append(s.wanted, Share{i, item.Count})
		}
	}
	s.steps += len(p.Items) * len(bins)
	// A fill may see only a stretch of the items, which should be a fair sample.
	s.random.Shuffle(len(s.wanted), func(a, b int) { s.wanted[a], s.wanted[b] = s.wanted[b], s.wanted[a] })
	s.valueAsFluid()
	return s
}

// solve packs greedily, learns the items' values from a fractional packing, rounds that, and improves the better of the two.
func (s *search) solve() Packing {
	if len(s.wanted) == 0 {
		return Packing{Left: s.unplaceable}
	}
	best := s.pack(s.wholeTask())
	s.padded(&best)
	if !s.closeEnough(best) && s.steps < s.budget/2 {
		rounded := s.round(s.relax(best.Loads))
		s.padded(&rounded)
		if better(s.Problem, rounded, best) {
			best = rounded
		}
	}
	best = s.improve(best)
	best.Left = append(best.Left, s.unplaceable...)
	return s.tidy(s.shareOut(best))
}

// closeEnough is true of a packing that is too near the bound to be worth more work.
func (s *search) closeEnough(p Packing) bool {
	return len(p.Left) == 0 && p.Bins() >= s.MinBins && p.Price+s.paid() <= (s.bound+s.paid())*s.near()
}

// near widens once the quick gains have been had, since each further one takes long.
func (s *search) near() float64 {
	if s.steps > thorough/6 {
		return 1.01
	}
	return 1.001
}

// cost is a bin's price with the penalties of the limits that it uses.
func (s *search) cost(b int, penalty []float64) float64 {
	cost := s.Bins[b].Price
	for _, use := range s.Bins[b].Uses {
		if use.Amount > 0 {
			cost += penalty[use.Limit] * float64(use.Amount) / float64(s.Limits[use.Limit])
		}
	}
	return cost
}

func worth(shares []Share, value []float64) float64 {
	sum := 0.0
	for _, share := range shares {
		sum += float64(value[share.Item] * float64(share.Count))
	}
	return sum
}

func (s *search) priceOf(loads []Load) float64 {
	sum := 0.0
	for _, l := range loads {
		sum += float64(s.Bins[l.Bin].Price * float64(l.Count))
	}
	return sum
}

// spareBeside returns what the loads leave of the limits.
func (s *search) spareBeside(loads []Load) []int64 {
	spare := slices.Clone(s.Limits)
	for _, l := range loads {
		s.Bins[l.Bin].Spend(spare, l.Count)
	}
	return spare
}

// padded adds the cheapest bins, empty, until there are MinBins.
func (s *search) padded(p *Packing) { s.pad(p, s.MinBins, s.spareBeside(p.Loads)) }

func (s *search) pad(p *Packing, bins int, spare []int64) {
	lacking := bins - p.Bins()
	for _, b := range s.bins {
		if count := s.Bins[b].Available(spare, lacking); count > 0 {
			s.Bins[b].Spend(spare, count)
			p.Loads = append(p.Loads, Load{Bin: b, Count: count})
			lacking -= count
		}
	}
	p.Price = s.priceOf(p.Loads)
}

// shareOut moves some items into each empty bin that has room for any.
func (s *search) shareOut(p Packing) Packing {
	for e := range p.Loads {
		for from := 0; from < len(p.Loads) && len(p.Loads[e].Shares) == 0 && p.Loads[e].Count > 0; from++ {
			for p.Loads[from].Count > 0 && p.Loads[e].Count > 0 && total(p.Loads[from].Shares) > 1 {
				donor, bin := p.Loads[from], p.Loads[e].Bin
				at := slices.IndexFunc(donor.Shares, func(share Share) bool { return s.Bins[bin].Fits(&s.Items[share.Item]) > 0 })
				if at < 0 {
					break
				}
				moved := donor.Shares[at]
				moved.Count = min((moved.Count+1)/2, s.Bins[bin].Fits(&s.Items[moved.Item]))
				rest := s.scratch.gather(append(slices.Clone(donor.Shares), Share{moved.Item, -moved.Count}))
				count := min(donor.Count, p.Loads[e].Count)
				p.Loads[from].Count -= count
				p.Loads[e].Count -= count
				p.Loads = append(p.Loads, Load{donor.Bin, count, rest}, Load{bin, count, []Share{moved}})
			}
		}
	}
	p.Loads = slices.DeleteFunc(p.Loads, func(l Load) bool { return l.Count == 0 })
	return p
}

// tidy merges equal loads and sorts them by bin.
func (s *search) tidy(p Packing) Packing {
	byItem := func(a, b Share) int {
		if a.Item != b.Item {
			return a.Item - b.Item
		}
		return b.Count - a.Count
	}
	for _, l := range p.Loads {
		slices.SortFunc(l.Shares, byItem)
	}
	slices.SortFunc(p.Left, byItem)
	slices.SortFunc(p.Loads, func(a, b Load) int {
		if a.Bin != b.Bin {
			return a.Bin - b.Bin
		}
		return slices.CompareFunc(a.Shares, b.Shares, byItem)
	})
	var merged []Load
	for _, l := range p.Loads {
		if last := len(merged) - 1; last >= 0 && merged[last].Bin == l.Bin && slices.Equal(merged[last].Shares, l.Shares) {
			merged[last].Count += l.Count
		} else {
			merged = append(merged, l)
		}
	}
	return Packing{merged, p.Left, s.priceOf(merged)}
}
