// Package pack puts items into priced bins as cheaply as it can, and proves a
// lower bound. It knows nothing of Kubernetes. docs/planner.md describes the method.
//
// A result depends on the problem alone. Budgets count steps, the random numbers
// have a fixed seed, and products are converted to float64 before they are added,
// which keeps the compiler from fusing the two on some processors.
package pack

import (
	"cmp"
	"slices"
)

// Problem is what to pack, and into what.
type Problem struct {
	Items []Item
	Bins  []Bin
	// Limits cap what the bins of a packing use together.
	Limits []int64
	// MinBins is the least number of bins. MaxKinds, unless 0, is the most kinds among them.
	MinBins, MaxKinds int
	// Minimums holds the least number of bins of each group. It may be short.
	Minimums []int

	// rebates holds, by limit, what has been taken off the prices of the bins that use it up.
	rebates []float64
}

// Item is Count equal things.
type Item struct {
	// Size has one amount for each dimension, and at least one is above 0.
	Size  []int64
	Count int
	// Class is the item's index in Bin.Admits.
	Class int
	// An item does not join a bin in which another has a mark that it shuns. Shunning must be mutual.
	Marks, Shuns []int
	// Alone says that it shuns a mark of its own, so that a bin holds one at most.
	Alone bool
}

// Bin may be used any number of times, within the limits.
type Bin struct {
	Kind, Group int
	// Price is above 0.
	Price  float64
	Room   []int64
	Admits []bool
	Uses   []Use
}

// Use is what one bin takes of a limit.
type Use struct {
	Limit  int
	Amount int64
}

// Load is Count bins with the same content.
type Load struct {
	Bin, Count int
	Shares     []Share
}

// Share is how many of an item are in one bin.
type Share struct{ Item, Count int }

// Packing is an answer. It has fewer than MinBins only if the limits allow no more.
type Packing struct {
	Loads []Load
	// Left is what found no place.
	Left  []Share
	Price float64
}

// Bins counts the packing's bins.
func (p Packing) Bins() int {
	count := 0
	for _, l := range p.Loads {
		count += l.Count
	}
	return count
}

// Budgets, in steps. A step is about one look at one item.
const (
	thorough = 6_000_000
	glance   = 120_000
)

// budgetFor grows with the number of items, up to a second's worth.
func budgetFor(p *Problem) int { return thorough + 60*min(len(p.Items), 1000)*min(len(p.Items), 1000) }

// Bound is proved prices that no packing is below.
type Bound struct {
	// OfItems holds for any bins that take the items, and Price for those that also meet the least numbers.
	OfItems, Price float64
}

// Cheapest returns the cheapest packing that it finds, and a bound for the items that it holds.
// Of the known packings, it returns the first that is as good.
func Cheapest(p *Problem, known ...Packing) (Packing, Bound) {
	return cheapest(p, budgetFor(p)+7*thorough, known)
}

// Cheap is [Cheapest] for a part of the work, for a packing that is only a start.
func Cheap(p *Problem) (Packing, Bound) { return cheapest(p, budgetFor(p), nil) }

func cheapest(p *Problem, budget int, known []Packing) (Packing, Bound) {
	q := withPrepaid(p)
	bins := undominated(&q.Problem, allBins(&q.Problem))
	s := newSearch(&q.Problem, bins, budget+thorough*min(len(bins)/40, 3))
	best := q.settle(withFewKinds(&q.Problem, s.solve(), known, budget))
	for _, other := range slices.Backward(known) {
		if !better(p, best, other) {
			best = other
		}
	}
	if len(best.Left) > 0 {
		placed := q.Without(best.Left)
		s = newSearch(placed, undominated(placed, allBins(placed)), thorough)
		s.relax(s.pack(s.wholeTask()).Loads)
	}
	least := max(s.bound+q.paid(), priceOfFewest(p, best))
	return best, Bound{OfItems: s.bound * (1 - samePrice), Price: least * (1 - samePrice)}
}

// Quickly returns a packing for a part of the work, which may be a little dearer than that of [Cheapest].
func Quickly(p *Problem) Packing {
	q, budget := withPrepaid(p), budgetFor(p)/6
	s := newSearch(&q.Problem, undominated(&q.Problem, allBins(&q.Problem)), budget)
	return q.settle(withFewKinds(&q.Problem, s.solve(), nil, budget))
}

// Without returns the problem less some items.
func (p *Problem) Without(shares []Share) *Problem {
	rest := *p
	rest.Items = slices.Clone(p.Items)
	for _, share := range shares {
		rest.Items[share.Item].Count -= share.Count
	}
	return &rest
}

// samePrice is the share by which two sums of the same prices may differ.
const samePrice = 1e-9

// better prefers the packing that leaves fewer items, then the one that lacks fewer bins, then the cheaper.
func better(p *Problem, a, b Packing) bool {
	order := cmp.Or(
		cmp.Compare(total(a.Left), total(b.Left)),
		cmp.Compare(max(0, p.MinBins-a.Bins()), max(0, p.MinBins-b.Bins())))
	return order < 0 || order == 0 && a.Price < b.Price*(1-samePrice)
}

func total(shares []Share) int {
	count := 0
	for _, share := range shares {
		count += share.Count
	}
	return count
}

func allBins(p *Problem) []int {
	bins := make([]int, len(p.Bins))
	for b := range bins {
		bins[b] = b
	}
	return bins
}

// Fits returns how many of the item an empty bin holds.
func (b *Bin) Fits(item *Item) int {
	if !b.Admits[item.Class] {
		return 0
	}
	return item.fitting(b.Room, item.Count)
}

// fitting returns how many of the item, up to most, go into the room.
func (it *Item) fitting(room []int64, most int) int {
	if most > 1 && it.Alone {
		most = 1
	}
	for d, size := range it.Size {
		if size > 0 {
			most = int(min(int64(most), room[d]/size))
		}
	}
	return most
}

// Available returns how many more of the bin, up to most, the spare limits allow.
func (b *Bin) Available(spare []int64, most int) int {
	for _, use := range b.Uses {
		if use.Amount > 0 {
			most = int(min(int64(most), spare[use.Limit]/use.Amount))
		}
	}
	return most
}

// Spend takes count bins off the spare limits.
func (b *Bin) Spend(spare []int64, count int) {
	for _, use := range b.Uses {
		spare[use.Limit] -= use.Amount * int64(count)
	}
}

// undominated returns, cheapest first, the bins that hold something and that no other can always replace.
func undominated(p *Problem, bins []int) []int {
	bins = slices.Clone(bins)
	slices.SortStableFunc(bins, func(a, b int) int { return cmp.Compare(p.Bins[a].Price, p.Bins[b].Price) })
	var kept []int
	for _, b := range bins {
		bin := &p.Bins[b]
		if bin.Available(p.Limits, 1) == 0 || slices.ContainsFunc(kept, func(k int) bool { return p.Bins[k].replaces(bin) }) {
			continue
		}
		if p.holdsAny(bin) {
			kept = append(kept, b)
		}
	}
	return kept
}

func (p *Problem) holdsAny(bin *Bin) bool {
	return slices.ContainsFunc(p.Items, func(item Item) bool { return bin.Fits(&item) > 0 })
}

func (b *Bin) replaces(other *Bin) bool {
	for d, room := range other.Room {
		if b.Room[d] < room {
			return false
		}
	}
	for _, use := range b.Uses {
		if !slices.ContainsFunc(other.Uses, func(u Use) bool { return u.Limit == use.Limit && u.Amount >= use.Amount }) {
			return false
		}
	}
	for class, admitted := range other.Admits {
		if admitted && !b.Admits[class] {
			return false
		}
	}
	return true
}
