package search

import (
	"cmp"
	"slices"

	"github.com/nodesize/nodesize/plan/internal/pack"
	"github.com/nodesize/nodesize/plan/internal/trial"
)

func (s *search) nodesOf(p pack.Packing) []trial.Node {
	return s.withLoads(nil, p.Loads, trial.First(s.Zones))
}

// withLoads returns the fleet with a node for each bin of the loads. Each goes to the one of the zones
// that has fewest of its type, as in an autoscaling group, and then to the one with the least capacity.
func (s *search) withLoads(fleet []trial.Node, loads []pack.Load, zones trial.ZoneSet) []trial.Node {
	type place struct{ bin, zone int }
	counts, spend := map[place]int{}, make([]float64, s.Zones)
	count := func(n trial.Node) {
		counts[place{n.Bin, n.Zone}]++
		spend[n.Zone] += s.Bins[n.Bin].Price
	}
	for _, n := range fleet {
		count(n)
	}
	fleet, loads = slices.Clip(fleet), slices.Clone(loads)
	slices.SortStableFunc(loads, func(a, b pack.Load) int { return cmp.Compare(s.Bins[b.Bin].Price, s.Bins[a.Bin].Price) })
	for _, l := range loads {
		open := cmp.Or(zones&s.Types[l.Bin].Zones, s.Types[l.Bin].Zones)
		for _, share := range l.Shares {
			open = cmp.Or(open&s.itemZones[share.Item], open)
		}
		for range l.Count {
			n := trial.Node{Bin: l.Bin, Zone: -1, Planned: l.Shares}
			for zone := range s.Zones {
				if open.Has(zone) && (n.Zone < 0 ||
					cmp.Or(counts[place{l.Bin, zone}]-counts[place{l.Bin, n.Zone}], cmp.Compare(spend[zone], spend[n.Zone])) < 0) {
					n.Zone = zone
				}
			}
			count(n)
			fleet = append(fleet, n)
		}
	}
	s.scheduler.Steps += 30 * len(fleet)
	return fleet
}

func (s *search) spreads(byZone bool) bool {
	return slices.ContainsFunc(s.Spreads, func(spread trial.Spread) bool { return spread.ByZone == byZone })
}

// evened returns the fleet with as many nodes in each zone, if pods are spread both by zone and by host.
// They then want as many in each zone and on each node, which unequal zones cannot give.
func (s *search) evened(fleet []trial.Node) []trial.Node {
	if len(fleet) == 0 || !s.spreads(true) || !s.spreads(false) {
		return fleet
	}
	counts, last := make([]int, s.Zones), fleet[len(fleet)-1]
	for _, n := range fleet {
		counts[n.Zone]++
	}
	more := slices.Clip(fleet)
	for zone, count := range counts {
		last.Zone = zone
		if count > 0 && s.Types[last.Bin].Zones.Has(zone) {
			more = append(more, slices.Repeat([]trial.Node{last}, slices.Max(counts)-count)...)
		}
	}
	if !s.keepsLimits(more) {
		return fleet
	}
	return more
}

func (s *search) priceOf(fleet []trial.Node) (price float64) {
	for _, n := range fleet {
		price += s.Bins[n.Bin].Price
	}
	return price
}

func (s *search) kindsOf(fleet []trial.Node) map[int]bool {
	kinds := map[int]bool{}
	for _, n := range fleet {
		kinds[s.Bins[n.Bin].Kind] = true
	}
	return kinds
}

// spareBeside returns what the fleet leaves of the limits.
func (s *search) spareBeside(fleet []trial.Node) []int64 {
	spare := slices.Clone(s.Limits)
	for _, n := range fleet {
		s.Bins[n.Bin].Spend(spare, 1)
	}
	return spare
}

// lacks counts the nodes that the fleet is short of the least numbers.
func (s *search) lacks(fleet []trial.Node) int {
	short := append(slices.Clone(s.Minimums), s.MinBins-len(fleet))
	for _, n := range fleet {
		if group := s.Bins[n.Bin].Group; group < len(s.Minimums) {
			short[group]--
		}
	}
	sum := 0
	for _, count := range short {
		sum += max(count, 0)
	}
	return sum
}

func (s *search) keepsLimits(fleet []trial.Node) bool {
	overdrawn := slices.ContainsFunc(s.spareBeside(fleet), func(spare int64) bool { return spare < 0 })
	return !overdrawn && (s.MaxKinds == 0 || len(s.kindsOf(fleet)) <= s.MaxKinds)
}
