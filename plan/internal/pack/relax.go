package pack

import (
	"cmp"
	"math"
	"slices"
)

// offer is a load of which a fractional packing may take any amount.
type offer struct {
	Load
	amount float64
	// gain is its value for its cost, less 1.
	gain float64
}

func clamp(x, least, most float64) float64 {
	switch {
	case x < least:
		return least
	case x > most:
		return most
	}
	return x
}

// relax finds a cheap fractional packing, starting from the given loads, and leaves its values and penalties in s.
func (s *search) relax(start []Load) []offer {
	var offers []offer
	for _, l := range start {
		if len(l.Shares) > 0 {
			offers = append(offers, offer{Load: l, amount: float64(l.Count)})
		}
	}
	for l := range s.penalty {
		s.penalty[l] = max(s.penalty[l], s.fluid/100)
	}
	const mostRounds, exactEvery = 120, 12
	end := s.steps + s.budget*4/10
	for round := 1; round <= mostRounds && s.steps < end; round++ {
		offers = s.trade(offers, s.wanted, s.Limits)
		if round >= exactEvery && s.isNear(offers) {
			break
		}
		if round%exactEvery == 0 && len(s.wanted) <= 2*window {
			for _, l := range s.prove(s.budget / 100) {
				offers = s.admit(offers, l, s.wanted)
			}
		}
	}
	s.settle(offers, s.wanted, s.Limits, 150)
	s.prove(s.budget / 10)
	return offers
}

// isNear reports whether the offers and the values are both so near the bound that there is little to learn.
func (s *search) isNear(offers []offer) bool {
	price := 0.0
	for _, o := range offers {
		price += float64(o.amount * s.Bins[o.Bin].Price)
	}
	return max(price+s.paid(), worth(s.wanted, s.value)) < max(1.003, s.near())*(s.bound+s.paid())
}

// trade is one round: at today's values, refill a part of each offer and fill every bin afresh. Add the loads
// that would gain, and let the market settle.
func (s *search) trade(offers []offer, supply []Share, spare []int64) []offer {
	offers = slices.DeleteFunc(offers, func(o offer) bool { return o.amount < 1e-3 && o.gain < -0.01 })
	if most := 50 + 6*len(supply); len(offers) > most {
		// Keep those that would be largest if each went on as it does now.
		outlook := func(o offer) float64 { return o.amount * clamp(1+float64(500*o.gain), 0.1, 20) }
		slices.SortStableFunc(offers, func(a, b offer) int { return cmp.Compare(outlook(b), outlook(a)) })
		offers = offers[:most]
	}
	s.bulkFirst = []float64{0, 0, 1}[s.random.IntN(3)]
	value := slices.Clone(s.value)
	spread := []float64{0, 0.01, 0.04}[s.random.IntN(3)]
	for _, share := range supply {
		value[share.Item] *= s.jitter(spread)
	}
	for _, o := range offers[:min(len(offers), 400)] {
		offers = s.admit(offers, Load{Bin: o.Bin, Shares: s.fill(o.Bin, s.thinned(o.Shares), supply, value)}, supply)
	}
	for _, b := range s.bins {
		if s.Bins[b].Available(spare, 1) > 0 {
			offers = s.admit(offers, Load{Bin: b, Shares: s.fill(b, nil, supply, value)}, supply)
		}
	}
	s.settle(offers, supply, spare, 30)
	return offers
}

// thinned returns the shares less a few items.
func (s *search) thinned(shares []Share) []Share {
	shares = slices.Clone(shares)
	for range 1 + s.random.IntN(4) {
		share := &shares[s.random.IntN(len(shares))]
		share.Count -= min(share.Count, 1+s.random.IntN(1+share.Count/3))
	}
	return shares
}

// admit adds a load that would gain, in a small amount, unless it is on offer already.
func (s *search) admit(offers []offer, l Load, supply []Share) []offer {
	if worth(l.Shares, s.value) < s.cost(l.Bin, s.penalty)*0.998 {
		return offers
	}
	slices.SortFunc(l.Shares, func(a, b Share) int { return a.Item - b.Item })
	s.steps += len(offers) / 8
	if slices.ContainsFunc(offers, func(o offer) bool { return o.Bin == l.Bin && slices.Equal(o.Shares, l.Shares) }) {
		return offers
	}
	_, repeats := s.take(slices.Clone(supply), l.Shares, math.MaxInt32)
	return append(offers, offer{Load: l, amount: 0.01 * float64(repeats)})
}

// settle runs a market. An offer grows while its items are worth more than its bin costs; an item's value
// rises while the offers hold too few of it; and a limit's penalty rises while they use too much of it.
func (s *search) settle(offers []offer, supply []Share, spare []int64, rounds int) {
	held, bid := make([]float64, len(s.Items)), make([]float64, len(s.Items))
	used, asked := make([]float64, len(spare)), make([]float64, len(spare))
	for range rounds {
		clear(used)
		for k := range offers {
			o := &offers[k]
			for _, share := range o.Shares {
				held[share.Item] += float64(o.amount * float64(share.Count))
			}
			for _, use := range s.Bins[o.Bin].Uses {
				used[use.Limit] += float64(o.amount * float64(use.Amount))
			}
			s.steps += 1 + len(o.Shares)/4
		}
		for _, share := range supply {
			i := share.Item
			s.value[i], bid[i] = adjust(s.value[i], float64(share.Count)/(held[i]+1e-9), s.alone[i])
			held[i] = 0
		}
		for l := range spare {
			s.penalty[l], asked[l] = adjust(s.penalty[l], used[l]/max(float64(spare[l]), 1e-3), s.fluid/100)
		}
		s.steps += len(supply)
		for k := range offers {
			o := &offers[k]
			o.gain = worth(o.Shares, bid)/s.cost(o.Bin, asked) - 1
			growth := clamp(1+o.gain, 0.8, 1.1)
			growth *= growth
			growth *= growth
			o.amount = clamp(o.amount*growth*growth, 1e-4, 1e9)
		}
	}
}

// adjust moves a price by the 32nd root of demand over supply. It also returns the price to act on, which
// leans further by the 8th root. Offers answer with the 8th power, so they meet the demand without swinging.
func adjust(price, demand, usual float64) (moved, leaning float64) {
	root := math.Sqrt(math.Sqrt(math.Sqrt(clamp(demand, 1e-3, 10))))
	moved = clamp(price*math.Sqrt(math.Sqrt(root)), usual/1e3, usual*1e4)
	return moved, moved * root
}
