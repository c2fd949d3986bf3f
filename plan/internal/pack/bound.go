package pack

import (
	"cmp"
	"math"
	"slices"
)

// prove raises the bound, and returns the best loads that it met.
//
// If no bin can hold more value than it costs, no packing costs less than the items' total value, less the
// penalties. So it lowers the values until that is certain of every bin, by an upper bound and never by a heuristic.
func (s *search) prove(budget int) []Load {
	var loads []Load
	value := slices.Clone(s.value)
	for _, b := range s.bins {
		cost := s.cost(b, s.penalty)
		k := s.newKnapsack(b, value)
		if most := k.solve(cost, budget/len(s.bins)); most > cost {
			k.lowerValues(cost, most)
		}
		if k.best != nil {
			loads = append(loads, Load{Bin: b, Shares: k.best})
		}
	}
	bound := worth(s.wanted, value)
	for _, penalty := range s.penalty {
		bound -= penalty
	}
	s.bound = max(s.bound, bound)
	return loads
}

// lowerValues makes sure that the bin holds no more value than it costs, in the way that loses less:
// it lowers all values alike, or caps each at the item's weighted share of the cost.
func (k *knapsack) lowerValues(cost, most float64) {
	weights, lostByCaps := lowestPeak(len(k.room), 60, func(weights []float64) (lost float64, slope []float64) {
		k.weigh(weights)
		relief := make([]float64, len(weights))
		for _, c := range k.choices {
			if excess := k.value[c.Item] - float64(cost*c.weight); excess > 0 {
				item := &k.Items[c.Item]
				lost += float64(excess * float64(item.Count))
				for d, size := range item.Size {
					relief[d] += float64(item.Count) * float64(size) / float64(max(k.room[d], 1))
				}
			}
		}
		mean := dot(weights, relief) + 1e-300
		for d := range relief {
			relief[d] = 2 - relief[d]/mean
		}
		return lost, relief
	})
	lostAlike := 0.0
	for _, c := range k.choices {
		lostAlike += float64(k.value[c.Item] * float64(k.Items[c.Item].Count) * (1 - cost/most))
	}
	k.weigh(weights)
	for _, c := range k.choices {
		if lostAlike < lostByCaps {
			k.value[c.Item] *= cost / most
		} else {
			k.value[c.Item] = min(k.value[c.Item], cost*c.weight)
		}
	}
}

// knapsack finds the most value that one bin holds, by branch and bound.
type knapsack struct {
	*search
	room    []int64
	value   []float64
	choices []choice
	taken   []Share
	best    []Share
	// toBeat is the value of best, or the threshold while there is none.
	toBeat float64
	end    int
}

// choice is an item, with the most of it that the bin holds.
type choice struct {
	Share
	// weight is its weighted share of the bin's dimensions: what fits the bin weighs at most 1.
	weight, density float64
}

func (s *search) newKnapsack(b int, value []float64) *knapsack {
	k := &knapsack{search: s, room: s.Bins[b].Room, value: value}
	for _, share := range s.wanted {
		if count := s.Bins[b].Fits(&s.Items[share.Item]); count > 0 {
			k.choices = append(k.choices, choice{Share: Share{share.Item, count}})
		}
	}
	return k
}

// solve returns a value that no load of the bin is above. It does not look for loads below the threshold.
func (k *knapsack) solve(threshold float64, budget int) float64 {
	if len(k.choices) > 4*window {
		return math.Inf(1)
	}
	weights, most := lowestPeak(len(k.room), 40, func(weights []float64) (float64, []float64) {
		most, slack := k.pour(weights)
		if most <= threshold {
			clear(slack) // low enough
		}
		return most, slack
	})
	if most <= threshold {
		return most
	}
	k.pour(weights)
	copy(k.scratch.room, k.room)
	k.toBeat, k.end = threshold, k.steps+budget
	k.branch(0, 0, 1)
	if k.steps >= k.end {
		return most
	}
	return k.toBeat
}

// weigh gives each choice its weight. The dimensions' weights sum to 1.
func (k *knapsack) weigh(weights []float64) {
	perUnit := make([]float64, len(weights))
	for d, room := range k.room {
		perUnit[d] = weights[d] / float64(max(room, 1))
	}
	for n := range k.choices {
		c := &k.choices[n]
		c.weight = 1e-200
		for d, size := range k.Items[c.Item].Size {
			c.weight += float64(float64(size) * perUnit[d])
		}
		c.density = k.value[c.Item] / c.weight
	}
	k.steps += len(k.choices)
}

// pour sorts the choices by density, and fills the bin with fractions of them by weight alone. It returns
// their value, which no real load is above, and a figure for each dimension that falls with its use.
func (k *knapsack) pour(weights []float64) (most float64, slack []float64) {
	k.weigh(weights)
	slices.SortFunc(k.choices, func(a, b choice) int {
		if a.density != b.density {
			return cmp.Compare(b.density, a.density)
		}
		return a.Item - b.Item
	})
	k.steps += 6 * len(k.choices)

	slack = slices.Repeat([]float64{2}, len(weights))
	left := 1.0
	for _, c := range k.choices {
		count := min(float64(c.Count), left/c.weight)
		most += float64(count * k.value[c.Item])
		for d, size := range k.Items[c.Item].Size {
			slack[d] -= count * float64(size) / float64(max(k.room[d], 1))
		}
		left -= float64(count * c.weight)
		if count < float64(c.Count) {
			break
		}
	}
	return most, slack
}

// branch tries every way to add choices from the nth on, given the value so far and the weight that is left.
func (k *knapsack) branch(n int, value, left float64) {
	if value > k.toBeat {
		k.toBeat, k.best = value, slices.Clone(k.taken)
	}
	c := &k.scratch
	for ; n < len(k.choices) && k.steps < k.end; n++ {
		k.steps++
		choice := &k.choices[n]
		item := &k.Items[choice.Item]
		if !within(item.Size, c.room) || c.shunned(item) {
			continue
		}
		if value+k.ceiling(n, left) <= k.toBeat {
			return
		}
		for count := item.fitting(c.room, choice.Count); count > 0 && k.steps < k.end; count-- {
			k.steps += 2
			c.put(item, count)
			k.taken = append(k.taken, Share{choice.Item, count})
			k.branch(n+1, value+float64(float64(count)*k.value[choice.Item]), left-float64(float64(count)*choice.weight))
			k.taken = k.taken[:len(k.taken)-1]
			c.put(item, -count)
		}
	}
}

// ceiling is the most value that the choices from the nth on could add in the weight that is left.
func (k *knapsack) ceiling(n int, left float64) float64 {
	value := 0.0
	left += 1e-12 // for rounding
	for _, c := range k.choices[n:] {
		k.steps++
		if !within(k.Items[c.Item].Size, k.scratch.room) {
			continue
		}
		weight := float64(float64(c.Count) * c.weight)
		if weight >= left {
			return value + float64(left*c.density)
		}
		value, left = value+float64(float64(c.Count)*k.value[c.Item]), left-weight
	}
	return value
}
