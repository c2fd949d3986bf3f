package pack

import (
	"math"
	"slices"
)

// task is some items to pack, and the beliefs to pack them by.
type task struct {
	supply []Share
	spare  []int64
	// value is by item, and cost by byItem in search.bins.
	value, cost []float64
	// ceiling is the price above which a packing is of no use.
	ceiling float64
}

func (s *search) wholeTask() task { return s.taskOf(s.wanted, s.Limits) }

func (s *search) taskOf(supply []Share, spare []int64) task {
	t := task{supply: supply, spare: spare, value: slices.Clone(s.value), ceiling: math.Inf(1)}
	for _, share := range supply {
		// An item that rides free in a fractional packing still needs a place in a whole one.
		t.value[share.Item] += float64(0.05 * s.alone[share.Item])
	}
	for _, b := range s.bins {
		t.cost = append(t.cost, s.cost(b, s.penalty))
	}
	return t
}

// pack takes the load with the most value for its cost, as often as it repeats, until nothing is left.
func (s *search) pack(t task) Packing {
	t.supply, t.spare = slices.Clone(t.supply), slices.Clone(t.spare)
	// hope is each bin's value for its cost when it was last filled, which can hardly rise as the supply shrinks.
	hope, everything := make([]float64, len(s.bins)), worth(t.supply, t.value)
	for k := range hope {
		hope[k] = everything / t.cost[k]
	}
	var p Packing
	// ended is the best packing that puts all the rest into one bin at some point.
	ended := Packing{Price: math.Inf(1)}
	for len(t.supply) > 0 {
		if len(t.supply) <= window {
			if b := s.cheapestHolding(t.supply, t.spare); b >= 0 && p.Price+s.Bins[b].Price < ended.Price {
				last := Load{b, 1, slices.Clone(t.supply)}
				ended = Packing{Loads: append(slices.Clone(p.Loads), last), Price: p.Price + s.Bins[b].Price}
			}
		}
		load, found := s.bestLoad(&t, hope, min(t.ceiling, ended.Price)-p.Price)
		if !found {
			break
		}
		load.Bin = s.cheapestHolding(load.Shares, t.spare)
		load.Count = s.Bins[load.Bin].Available(t.spare, math.MaxInt32)
		t.supply, load.Count = s.take(t.supply, load.Shares, load.Count)
		s.Bins[load.Bin].Spend(t.spare, load.Count)
		p.Loads = append(p.Loads, load)
		p.Price += float64(s.Bins[load.Bin].Price * float64(load.Count))
	}
	if p.Left = t.supply; ended.Loads != nil && (len(p.Left) > 0 || ended.Price <= p.Price) {
		return ended
	}
	return p
}

// bestLoad fills bins in the order of their hope, until one's load is as good as the hope of every other.
func (s *search) bestLoad(t *task, hope []float64, mostPrice float64) (best Load, found bool) {
	bestAt := -1
	for {
		top := -1
		for k, h := range hope {
			if h > 0 && (top < 0 || h > hope[top]) {
				top = k
			}
		}
		s.steps += len(hope) / 8
		if top < 0 || bestAt >= 0 && hope[top] <= hope[bestAt] {
			return best, bestAt >= 0
		}
		b := s.bins[top]
		hope[top] = 0
		if s.Bins[b].Price > mostPrice || s.Bins[b].Available(t.spare, 1) == 0 {
			continue
		}
		shares := s.fill(b, nil, t.supply, t.value)
		hope[top] = worth(shares, t.value) / t.cost[top]
		if len(shares) > 0 && (bestAt < 0 || hope[top] > hope[bestAt]) {
			best, bestAt = Load{Bin: b, Shares: shares}, top
		}
	}
}

// take removes the shares from the supply as often as it has them, up to most times. It changes the supply in place.
func (s *search) take(supply, shares []Share, most int) (rest []Share, times int) {
	each := s.scratch.byItem
	for _, share := range shares {
		each[share.Item] = share.Count
	}
	found := 0
	for _, have := range supply {
		if each[have.Item] > 0 {
			most, found = min(most, have.Count/each[have.Item]), found+1
		}
	}
	if found < len(shares) {
		most = 0
	}
	rest = supply[:0]
	for _, have := range supply {
		if have.Count -= most * each[have.Item]; have.Count > 0 {
			rest = append(rest, have)
		}
	}
	for _, share := range shares {
		each[share.Item] = 0
	}
	s.steps += len(supply) / 4
	return rest, most
}

// Greedy packs any of a problem's items at once, into some of its bins and with no regard to the least numbers.
type Greedy struct{ s *search }

// NewGreedy returns one for the bins that are allowed.
func NewGreedy(p *Problem, allowed func(bin int) bool) Greedy {
	bins := slices.DeleteFunc(allBins(p), func(b int) bool { return !allowed(b) })
	return Greedy{newSearch(p, undominated(p, bins), 0)}
}

// Pack returns a packing within what is spare of the limits, and the steps that it took. An item may have several shares.
func (g Greedy) Pack(supply []Share, spare []int64) (packing Packing, steps int) {
	g.s.steps = 0
	supply = slices.DeleteFunc(g.s.scratch.gather(supply), func(share Share) bool { return math.IsInf(g.s.alone[share.Item], 1) })
	return g.s.pack(g.s.taskOf(supply, spare)), g.s.steps
}

// Bins returns, cheapest first, those that no other can always replace.
func (g Greedy) Bins() []int { return g.s.bins }

// Alone is what one of the item costs at best in a bin full of its like.
func (g Greedy) Alone(item int) float64 { return g.s.alone[item] }

// Yield is the value that one bin holds for its price, which is about 1 for the best bins.
func (g Greedy) Yield(bin int) float64 {
	return worth(g.s.fill(bin, nil, g.s.wanted, g.s.value), g.s.value) / g.s.Bins[bin].Price
}
