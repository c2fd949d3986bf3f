package pack_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/plan/internal/pack"
)

// randomProblem has up to the given number of things in all, and every kind of constraint.
func randomProblem(r *rand.Rand, things int) *pack.Problem {
	p := &pack.Problem{MinBins: r.IntN(2) * r.IntN(4), MaxKinds: r.IntN(2) * r.IntN(3), Limits: []int64{r.Int64N(int64(things)), 400}}
	for kind := range 1 + r.IntN(4) {
		bin := pack.Bin{Kind: kind, Room: []int64{5 + r.Int64N(40), 5 + r.Int64N(40), r.Int64N(3)}, Admits: []bool{true, r.IntN(3) > 0}}
		bin.Price = float64(bin.Room[0]+bin.Room[1]+r.Int64N(30)) / 100
		if r.IntN(3) == 0 {
			bin.Uses = []pack.Use{{Limit: 0, Amount: 1}, {Limit: 1, Amount: bin.Room[0]}}
		}
		p.Bins = append(p.Bins, bin)
	}
	// A minimum comes with a maximum that is not below it, and with no limit on kinds.
	if r.IntN(3) == 0 {
		p.Minimums, p.MaxKinds = []int{0, 1 + r.IntN(3)}, 0
		p.Limits = append(p.Limits, int64(p.Minimums[1]+r.IntN(3)))
		for b := range p.Bins[:1+r.IntN(len(p.Bins))] {
			p.Bins[b].Group, p.Bins[b].Uses = 1, []pack.Use{{Limit: 2, Amount: 1}}
		}
	}
	for things > 0 {
		item := pack.Item{Size: []int64{1 + r.Int64N(15), r.Int64N(15), r.Int64N(8) / 7}, Count: 1 + r.IntN(things), Class: r.IntN(2)}
		switch r.IntN(8) {
		case 0:
			item.Marks, item.Shuns, item.Alone = []int{0}, []int{0}, true
		case 1:
			item.Marks, item.Shuns = []int{1}, []int{2}
		case 2:
			item.Marks, item.Shuns = []int{2}, []int{1}
		}
		p.Items, things = append(p.Items, item), things-item.Count
	}
	return p
}

// holds is the slow and obvious test of one bin, which gets each thing by its item's index.
func holds(p *pack.Problem, bin int, things []int) bool {
	room := slices.Clone(p.Bins[bin].Room)
	for n, i := range things {
		for d, size := range p.Items[i].Size {
			room[d] -= size
		}
		for _, earlier := range things[:n] {
			if slices.ContainsFunc(p.Items[i].Shuns, func(mark int) bool { return slices.Contains(p.Items[earlier].Marks, mark) }) {
				return false
			}
		}
		if !p.Bins[bin].Admits[p.Items[i].Class] {
			return false
		}
	}
	return slices.Min(room) >= 0
}

// priceIfAllowed returns +Inf for bins that break a limit together.
func priceIfAllowed(p *pack.Problem, bins []int) float64 {
	price, spare, kinds := 0.0, slices.Clone(p.Limits), map[int]bool{}
	for _, b := range bins {
		price, kinds[p.Bins[b].Kind] = price+p.Bins[b].Price, true
		for _, use := range p.Bins[b].Uses {
			spare[use.Limit] -= use.Amount
		}
	}
	if slices.Min(spare) < 0 || p.MaxKinds > 0 && len(kinds) > p.MaxKinds {
		return math.Inf(1)
	}
	return price
}

// lacksMinimum returns a group of which the bins have too few, or -1.
func lacksMinimum(p *pack.Problem, bins []int) int {
	for group, least := range p.Minimums {
		if len(slices.DeleteFunc(slices.Clone(bins), func(b int) bool { return p.Bins[b].Group != group })) < least {
			return group
		}
	}
	return -1
}

// requireFeasible returns the things that the packing holds.
func requireFeasible(t *testing.T, p *pack.Problem, packing pack.Packing) (placed []int) {
	t.Helper()
	var bins []int
	for _, load := range packing.Loads {
		var things []int
		for _, share := range load.Shares {
			things = append(things, slices.Repeat([]int{share.Item}, share.Count)...)
		}
		require.True(t, holds(p, load.Bin, things), "%+v\n%+v", p, load)
		placed, bins = append(placed, slices.Repeat(things, load.Count)...), append(bins, slices.Repeat([]int{load.Bin}, load.Count)...)
	}
	require.InDelta(t, priceIfAllowed(p, bins), packing.Price, 1e-9, "%+v", p)
	require.Equal(t, -1, lacksMinimum(p, bins), "%+v", p)
	counts := make([]int, len(p.Items))
	for _, i := range placed {
		counts[i]++
	}
	for _, share := range packing.Left {
		counts[share.Item] += share.Count
	}
	for i, item := range p.Items {
		require.Equal(t, item.Count, counts[i], "%+v", p)
	}
	return placed
}

// optimum tries every way to put the things into at least the given number of bins.
func optimum(p *pack.Problem, things []int, least int) float64 {
	best := math.Inf(1)
	var bins []int
	var contents [][]int
	var place func(n int)
	place = func(n int) {
		price := priceIfAllowed(p, bins)
		if price >= best {
			return
		}
		if n >= len(things) && len(bins) >= least && lacksMinimum(p, bins) < 0 {
			best = price
			return
		}
		next := things[min(n, len(things)):min(n+1, len(things))]
		for at := 0; at < len(bins) && n < len(things); at++ {
			before := contents[at]
			if contents[at] = slices.Concat(before, next); holds(p, bins[at], contents[at]) {
				place(n + 1)
			}
			contents[at] = before
		}
		for b := range p.Bins {
			// An empty bin counts only for its group's minimum, or if it could hold something.
			useful := slices.ContainsFunc(p.Items, func(item pack.Item) bool { return p.Bins[b].Fits(&item) > 0 })
			if holds(p, b, next) && (useful || p.Bins[b].Group == lacksMinimum(p, bins)) {
				bins, contents = append(bins, b), append(contents, next)
				place(n + 1)
				bins, contents = bins[:len(bins)-1], contents[:len(contents)-1]
			}
		}
	}
	place(0)
	return best
}

func TestSmallProblemsAgainstEveryPacking(t *testing.T) {
	const problems = 600
	r, optimal := rand.New(rand.NewPCG(3, 4)), 0
	for range problems {
		p := randomProblem(r, 1+r.IntN(7))
		singles := pack.Singles(p, 2)
		for _, single := range singles {
			requireFeasible(t, p, single)
			assert.Empty(t, single.Left)
			assert.GreaterOrEqual(t, single.Bins(), p.MinBins)
		}
		packing, bound := pack.Cheapest(p, singles...)
		placed := requireFeasible(t, p, packing)
		best := optimum(p, placed, min(p.MinBins, packing.Bins()))
		require.LessOrEqual(t, bound.Price, best, "%+v", p)
		if packing.Price <= best*1.001 {
			optimal++
		}
		if len(packing.Left) > 0 {
			var all []int
			for i, item := range p.Items {
				if slices.ContainsFunc(p.Bins, func(b pack.Bin) bool { return b.Fits(&item) > 0 }) {
					all = append(all, slices.Repeat([]int{i}, item.Count)...)
				}
			}
			assert.True(t, len(all) == len(placed) || math.IsInf(optimum(p, all, 0), 1), "all would fit: %+v", p)
		}
	}
	t.Logf("%d of %d are optimal", optimal, problems)
	assert.Greater(t, optimal, problems*96/100)
}

func TestLargerProblemsAreFeasibleAboveTheirBoundAndRepeatable(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 12 {
		p := randomProblem(r, 20+r.IntN(300))
		packing, bound := pack.Cheapest(p)
		requireFeasible(t, p, packing)
		assert.LessOrEqual(t, bound.Price, packing.Price)
		quick := pack.Quickly(p)
		requireFeasible(t, p, quick)
		assert.Equal(t, quick, pack.Quickly(p))
	}
}
