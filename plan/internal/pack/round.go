package pack

import (
	"cmp"
	"math"
	"slices"
)

// round takes the whole part of each offer, trades again for what is left, and packs the last few greedily.
func (s *search) round(offers []offer) Packing {
	value, penalty := slices.Clone(s.value), slices.Clone(s.penalty)
	supply, spare := slices.Clone(s.wanted), slices.Clone(s.Limits)
	var loads []Load
	for end := s.steps + s.budget/5; len(offers) > 0; {
		slices.SortStableFunc(offers, func(a, b offer) int { return cmp.Compare(b.amount, a.amount) })
		before := len(loads)
		for k := range offers {
			o := &offers[k]
			whole := int(min(o.amount+0.1, math.MaxInt32))
			if len(loads) == before && o.amount > 0.6 {
				whole = max(whole, 1)
			}
			if whole == 0 {
				break
			}
			if supply, o.Count = s.take(supply, o.Shares, s.Bins[o.Bin].Available(spare, whole)); o.Count > 0 {
				s.Bins[o.Bin].Spend(spare, o.Count)
				loads = append(loads, o.Load)
				o.amount = max(o.amount-float64(o.Count), 0.01)
			}
		}
		if len(loads) == before || s.steps > end {
			break
		}
		offers = s.trade(s.trimmed(offers, supply), supply, spare)
	}
	s.value, s.penalty = value, penalty
	p := s.pack(s.taskOf(supply, spare))
	p.Loads = append(loads, p.Loads...)
	return p
}

// trimmed cuts each offer down to what the supply still has.
func (s *search) trimmed(offers []offer, supply []Share) []offer {
	have := make([]int, len(s.Items))
	for _, share := range supply {
		have[share.Item] = share.Count
	}
	var kept []offer
	for _, o := range offers {
		var shares []Share
		for _, share := range o.Shares {
			if count := min(share.Count, have[share.Item]); count > 0 {
				shares = append(shares, Share{share.Item, count})
			}
		}
		s.steps += len(o.Shares)
		if len(shares) > 0 {
			o.Shares = shares
			kept = append(kept, o)
		}
	}
	return kept
}
