package pack

import (
	"cmp"
	"slices"
)

// prepaid is a problem without minimums that stands for one with them. The bins that a minimum asks for are paid for
// whatever they hold. So each bin of such a group has a copy that is nearly free, of which a limit allows that many.
type prepaid struct {
	Problem
	original *Problem
	// originals holds the bin that each bin stands for.
	originals []int
}

// rebate is the share of a group's lowest price that its copies lack. The rest keeps every price above 0.
const rebate = 0.9999

func withPrepaid(p *Problem) *prepaid {
	q := &prepaid{Problem: *p, original: p, originals: allBins(p)}
	q.Bins, q.Limits, q.rebates = slices.Clip(p.Bins), slices.Clip(p.Limits), make([]float64, len(p.Limits))
	for group, bins := range p.byMinimum() {
		if len(bins) == 0 {
			continue
		}
		least, off := p.Minimums[group], rebate*p.Bins[bins[0]].Price
		for _, b := range bins {
			bin := p.Bins[b]
			bin.Price, bin.Uses = bin.Price-off, append(slices.Clip(bin.Uses), Use{len(q.Limits), 1})
			q.Bins, q.originals = append(q.Bins, bin), append(q.originals, b)
		}
		q.Limits, q.rebates = append(q.Limits, int64(least)), append(q.rebates, off*float64(least))
		if !p.holdsAny(&p.Bins[bins[0]]) {
			q.MinBins -= least
		}
	}
	return q
}

// byMinimum lists, cheapest first, the bins of each group that has a minimum.
func (p *Problem) byMinimum() [][]int {
	groups := make([][]int, len(p.Minimums))
	for b, bin := range p.Bins {
		if bin.Group < len(groups) && p.Minimums[bin.Group] > 0 &&
			bin.Available(p.Limits, p.Minimums[bin.Group]) == p.Minimums[bin.Group] {
			groups[bin.Group] = append(groups[bin.Group], b)
		}
	}
	for _, bins := range groups {
		slices.SortStableFunc(bins, func(a, b int) int { return cmp.Compare(p.Bins[a].Price, p.Bins[b].Price) })
	}
	return groups
}

// paid is what the prices of a prepaid problem leave out.
func (p *Problem) paid() (sum float64) {
	for _, rebate := range p.rebates {
		sum += rebate
	}
	return sum
}

// settle turns a packing into one of the original problem, with empty bins for the minimums that it does not meet.
func (q *prepaid) settle(packing Packing) Packing {
	p := q.original
	if len(q.Bins) == len(p.Bins) {
		return packing
	}
	lacking := slices.Clone(p.Minimums)
	for i := range packing.Loads {
		l := &packing.Loads[i]
		if l.Bin = q.originals[l.Bin]; p.Bins[l.Bin].Group < len(lacking) {
			lacking[p.Bins[l.Bin].Group] -= l.Count
		}
	}
	s := &search{Problem: p, scratch: newScratch(p)}
	for group, bins := range p.byMinimum() {
		if kinds := spendByKind(p, packing); p.MaxKinds > 0 && len(kinds) >= p.MaxKinds {
			slices.SortStableFunc(bins, func(a, b int) int {
				return cmp.Compare(min(kinds[p.Bins[b].Kind], samePrice), min(kinds[p.Bins[a].Kind], samePrice))
			})
		}
		s.bins = bins
		s.pad(&packing, packing.Bins()+lacking[group], s.spareBeside(packing.Loads))
	}
	return s.tidy(s.shareOut(packing))
}

// priceOfFewest is what the least numbers of bins cost, whatever they hold. A bin that holds nothing counts only for its group.
func priceOfFewest(p *Problem, packing Packing) (price float64) {
	lacking := min(p.MinBins, packing.Bins())
	for group, bins := range p.byMinimum() {
		if len(bins) > 0 {
			price += float64(float64(p.Minimums[group]) * p.Bins[bins[0]].Price)
			lacking -= p.Minimums[group]
		}
	}
	return price + float64(float64(max(lacking, 0))*p.LowestPrice())
}

// LowestPrice is that of the cheapest bin that holds any item, or 0.
func (p *Problem) LowestPrice() (lowest float64) {
	for b := range p.Bins {
		if bin := &p.Bins[b]; (lowest == 0 || bin.Price < lowest) && p.holdsAny(bin) {
			lowest = bin.Price
		}
	}
	return lowest
}
