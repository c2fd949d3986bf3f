package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/nodesize/nodesize/plan/internal/trial"
)

// variants draws fleets that are like some others, and have not been drawn before.
type variants struct {
	*search
	// bins has the likeliest types first.
	bins  []int
	drawn map[uint64]bool
}

func (s *search) newVariants() *variants {
	greedy := s.greedyIn(trial.First(s.Zones))
	v := &variants{search: s, bins: slices.Clone(greedy.Bins()), drawn: map[uint64]bool{}}
	promise := map[int]float64{}
	for _, b := range v.bins {
		promise[b] = greedy.Yield(b)
		if len(s.orders) > 0 {
			grain, misfits := s.waste(b)
			promise[b] /= 1 + grain + float64(0.3*misfits)
		}
	}
	slices.SortStableFunc(v.bins, func(a, b int) int { return cmp.Compare(promise[b], promise[a]) })
	return v
}

// draw returns up to so many variants of the parents, none of which costs more than the price. Each is the roomiest of a few.
func (v *variants) draw(count int, price float64, parents ...[]trial.Node) (field [][]trial.Node) {
	for try := 0; len(field) < count && try < 4*count; try++ {
		parent := parents[try%len(parents)]
		var best []trial.Node
		most := 1 - samePrice
		for range 1 + v.random.IntN(4) {
			nodes := v.vary(parent, price)
			v.scheduler.Steps += 300 + 30*len(nodes)
			if slack := v.slack(nodes); slack > most && !v.drawn[v.fingerprint(nodes)] && v.keepsLimits(nodes) && v.lacks(nodes) <= v.lacks(parent) {
				best, most = nodes, slack
			}
		}
		if best != nil {
			field, v.drawn[v.fingerprint(best)] = append(field, best), true
		}
	}
	return field
}

// draft is a fleet that is being varied.
type draft struct {
	*search
	nodes, gone []trial.Node
	// funds is what may still be spent, and lost what each zone has lost.
	funds float64
	lost  []float64
}

func (d *draft) remove(goes func(trial.Node) bool) {
	d.nodes = slices.DeleteFunc(d.nodes, func(n trial.Node) bool {
		if !goes(n) {
			return false
		}
		d.gone, d.funds = append(d.gone, n), d.funds+d.Bins[n.Bin].Price
		d.lost[n.Zone] += d.Bins[n.Bin].Price
		return true
	})
}

// add puts a node in the zone that has lost most, with the labels of one that went.
func (d *draft) add(bin int) {
	n := trial.Node{Bin: bin, Zone: -1}
	if len(d.gone) > 0 {
		n.Planned = d.gone[len(d.nodes)%len(d.gone)].Planned
	}
	for zone := range d.Zones {
		if d.Types[bin].Zones.Has(zone) && (n.Zone < 0 || d.lost[zone] > d.lost[n.Zone]) {
			n.Zone = zone
		}
	}
	d.lost[n.Zone] -= d.Bins[bin].Price
	d.nodes, d.funds = append(d.nodes, n), d.funds-d.Bins[bin].Price
}

// vary takes out some or all nodes of a few types, thins the rest if they still cost too much,
// and spends what is left on other nodes.
func (v *variants) vary(parent []trial.Node, price float64) []trial.Node {
	d := draft{search: v.search, nodes: slices.Clone(parent), funds: price - v.priceOf(parent), lost: make([]float64, v.Zones)}
	v.random.Shuffle(len(d.nodes), func(a, b int) { d.nodes[a], d.nodes[b] = d.nodes[b], d.nodes[a] })
	if v.sometimes() { // the small ones, which mostly round the fleet off
		below := v.Bins[v.anyOf(parent)].Price
		d.remove(func(n trial.Node) bool { return v.Bins[n.Bin].Price < below })
	}
	for range v.random.IntN(3) {
		bin, every, seen := v.anyOf(parent), []int{1, 1, 2, 5, 20}[v.random.IntN(5)], -1
		d.remove(func(n trial.Node) bool {
			if n.Bin == bin {
				seen++
			}
			return n.Bin == bin && seen%every == 0
		})
	}
	d.remove(func(trial.Node) bool { return d.funds < 0 })

	if kept := len(d.nodes); v.sometimes() { // more of the same
		for at := 0; at < kept && v.Bins[d.nodes[at].Bin].Price <= d.funds; at++ {
			d.add(d.nodes[at].Bin)
		}
	}
	for kinds := 0; kinds < 3 && d.funds > price/500; kinds++ {
		bin, found := v.affordable(d.funds, parent, kinds > 0 || v.sometimes())
		if !found {
			break
		}
		count := min(int(d.funds/v.Bins[bin].Price), 2+2*len(parent))
		if kinds == 0 && v.sometimes() {
			count = 1 + v.random.IntN(count)
		}
		for range count {
			d.add(bin)
		}
	}
	return d.nodes
}

func (v *variants) sometimes() bool { return v.random.IntN(3) == 0 }

func (v *variants) anyOf(fleet []trial.Node) (bin int) { return fleet[v.random.IntN(len(fleet))].Bin }

// affordable picks a type within the funds: one of the fleet's, or more often a likely one.
// A large one takes over a quarter of them.
func (v *variants) affordable(funds float64, fleet []trial.Node, large bool) (bin int, found bool) {
	unsuited := func(b int) bool { return v.Bins[b].Price > funds || large && v.Bins[b].Price <= funds/4 }
	if own := v.anyOf(fleet); v.sometimes() && !unsuited(own) {
		return own, true
	}
	bins := slices.DeleteFunc(slices.Clone(v.bins), unsuited)
	v.scheduler.Steps += len(v.bins)
	if len(bins) == 0 {
		return 0, false
	}
	return bins[v.random.IntN(1+v.random.IntN(1+v.random.IntN(len(bins))))], true
}

// slack is the fleet's room over the pods' total, for the resource that is scarcest.
func (s *search) slack(fleet []trial.Node) float64 {
	least := math.Inf(1)
	for d, demand := range s.demand {
		room := 0.0
		for _, n := range fleet {
			room += float64(s.Bins[n.Bin].Room[d])
		}
		if demand > 0 {
			least = min(least, room/demand)
		}
	}
	return least
}

// fingerprint is the same for two fleets with the same types in each zone that matters, and hardly ever for others.
func (s *search) fingerprint(fleet []trial.Node) (sum uint64) {
	for _, n := range fleet {
		if !s.scheduler.Zoned {
			n.Zone = 0
		}
		x := uint64(n.Bin*s.Zones+n.Zone+1) * 0x9e3779b97f4a7c15
		sum += (x ^ x>>29) * x
	}
	return sum
}
