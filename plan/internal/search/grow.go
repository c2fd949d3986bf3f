package search

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/nodesize/nodesize/plan/internal/pack"
	"github.com/nodesize/nodesize/plan/internal/trial"
)

// packSteps is how many of the scheduler's steps one of the packer's takes.
const packSteps = 6

// supplier returns a packer for more nodes in some zones, beside those of a fleet.
type supplier func(zones trial.ZoneSet, fleet []trial.Node) pack.Greedy

func (s *search) greedyIn(zones trial.ZoneSet) pack.Greedy {
	if _, made := s.greedy[zones]; !made {
		s.greedy[zones] = pack.NewGreedy(s.Problem.Problem, func(b int) bool { return s.Types[b].Zones&zones != 0 })
	}
	return s.greedy[zones]
}

// anyType keeps to the fleet's own types only if their number is limited.
func (s *search) anyType(zones trial.ZoneSet, fleet []trial.Node) pack.Greedy {
	if s.MaxKinds == 0 {
		return s.greedyIn(zones)
	}
	kinds := s.kindsOf(fleet)
	return pack.NewGreedy(s.Problem.Problem, func(b int) bool { return s.Types[b].Zones&zones != 0 && kinds[s.Bins[b].Kind] })
}

// grow adds nodes until the fleet passes. If that stops helping, it returns the best fleet on the way.
// It gives up on a fleet that cannot beat the rival, if there is one.
func (s *search) grow(f Fleet, more supplier, rival *Fleet) Fleet {
	const mostRounds = 60
	best, step := f, 0.025
	for round, idle := 0, 0; len(f.lacking) > 0 && !f.Untried && round < mostRounds; round++ {
		nodes := s.withNodesFor(f.lacking, f.Nodes, more)
		if len(nodes) == len(f.Nodes) {
			break
		}
		if traded := s.tradedUp(nodes, len(f.Nodes), min(max(2.5*(f.risk/tolerance-1), 0.15), 0.8)); traded != nil {
			nodes = traded
		} else if len(s.orders) > 0 && holdsAll(f.Pinned) {
			// The worst order asks for far more than the mean needs.
			nodes, step = s.firstWorth(nodes, len(f.Nodes)+1, f.Price*(1+step)), step*1.5
		}
		nodes = s.evened(nodes)
		price := s.priceOf(nodes)
		stalled := !best.cutShort && price > s.cost(best) && holdsAll(best.Pinned)
		if stalled || s.loses(price, rival) || s.spent(100) && (rival != nil && rival.Nodes != nil || idle > 0) {
			break
		}
		f, idle = s.judge(nodes, nearlyPassing), idle+1
		if !f.Untried && best.cutShort || s.better(f, best) {
			best, idle = f, 0
		}
	}
	return s.judgedInFull(best, rival)
}

// firstWorth returns as many of the first nodes as cost no more than the price, and at least so many.
func (s *search) firstWorth(nodes []trial.Node, least int, price float64) []trial.Node {
	for price -= s.priceOf(nodes[:least]); least < len(nodes) && s.Bins[nodes[least].Bin].Price <= price; least++ {
		price -= s.Bins[nodes[least].Bin].Price
	}
	return nodes[:least]
}

// tradedUp is for pods that need a whole node, and stay Pending because small pods reach it first. What helps them is
// a greater share of such nodes. If the nodes after the first few are mostly for such pods, it returns the first few
// with more of that type in the place of smaller ones. Otherwise it returns nil.
func (s *search) tradedUp(nodes []trial.Node, first int, growth float64) []trial.Node {
	spend, having := map[int]float64{}, 0
	for _, n := range nodes[first:] {
		spend[n.Bin] += s.Bins[n.Bin].Price
	}
	model := slices.MaxFunc(nodes[first:], func(a, b trial.Node) int { return cmp.Compare(spend[a.Bin], spend[b.Bin]) })
	for _, n := range nodes[:first] {
		if n.Bin == model.Bin {
			having++
		}
	}
	bin := &s.Bins[model.Bin]
	count := bin.Available(s.spareBeside(nodes[:first]), int(float64(having)*growth))
	fillsIt := func(share pack.Share) bool { return s.takesMostOf(bin, &s.Items[share.Item]) }
	if count == 0 || len(s.orders) == 0 || !slices.ContainsFunc(model.Planned, fillsIt) {
		return nil
	}
	// The fleet gains a tenth of the new nodes' room.
	spare := make([]int64, len(bin.Room))
	for d, room := range bin.Room {
		spare[d] = room * int64(count) / 10 * 9
	}
	traded := slices.DeleteFunc(slices.Clone(nodes[:first]), func(n trial.Node) bool {
		other := &s.Bins[n.Bin]
		for d, room := range other.Room {
			if room > min(spare[d], bin.Room[d]) || other.Price >= bin.Price {
				return false
			}
		}
		for d, room := range other.Room {
			spare[d] -= room
		}
		return true
	})
	if len(traded) > first-count {
		return nil
	}
	traded = s.withLoads(traded, []pack.Load{{Bin: model.Bin, Count: count, Shares: model.Planned}}, trial.First(s.Zones))
	if s.lacks(traded) > s.lacks(nodes) {
		return nil
	}
	return traded
}

func (s *search) takesMostOf(bin *pack.Bin, item *pack.Item) bool {
	for d, size := range item.Size {
		if size > bin.Room[d]/2 {
			return true
		}
	}
	return false
}

// grown judges a fleet and grows it.
func (s *search) grown(nodes []trial.Node, more supplier, rival *Fleet) Fleet {
	if nodes = s.evened(nodes); s.loses(s.priceOf(nodes), rival) {
		return Fleet{cutShort: true}
	}
	return s.grow(s.judge(nodes, nearlyPassing), more, rival)
}

// judgedInFull finishes the trials of a fleet that was cut short, unless the rival is better anyway.
func (s *search) judgedInFull(f Fleet, rival *Fleet) Fleet {
	if f.cutShort && (rival == nil || len(rival.lacking) > 0 && !s.loses(s.cost(f), rival)) {
		return s.judge(f.Nodes, math.Inf(1))
	}
	return f
}

// loses reports whether a fleet of that price cannot be better than the rival.
func (s *search) loses(price float64, rival *Fleet) bool {
	return rival != nil && holdsAll(rival.Pinned) && price >= s.cost(*rival)
}

// withNodesFor returns the fleet with more nodes that hold the pods, as far as the limits allow.
func (s *search) withNodesFor(pods []trial.Pending, fleet []trial.Node, more supplier) []trial.Node {
	byZones := map[trial.ZoneSet][]pack.Share{}
	for _, p := range pods {
		byZones[p.Zones] = append(byZones[p.Zones], pack.Share{Item: s.Workloads[p.Workload].Item, Count: 1})
	}
	for _, zones := range slices.Sorted(maps.Keys(byZones)) {
		packing, steps := more(zones, fleet).Pack(byZones[zones], s.spareBeside(fleet))
		fleet = s.withLoads(fleet, packing.Loads, zones)
		s.scheduler.Steps += packSteps * steps
	}
	return fleet
}

// fillAsWritten adds nodes until no pod at all stays Pending in the manifests' order, unless that is dear.
// It tries that order a few times, since ties and releases of the scheduler differ.
func (s *search) fillAsWritten(f Fleet) Fleet {
	const mostRounds = 8
	tries, nodes, most := min(2+len(s.orders)/8, 4), f.Nodes, f.Price*1.01
	for try, round := 0, 0; try < tries && !f.Untried; try++ {
		order := trial.Order{Workloads: s.written, Spread: try%2 == 0, ByChange: try >= 2, Seed: uint64(try)}
		left := s.scheduler.Run(nodes, order).Left()
		if len(left) == 0 {
			continue
		}
		if float64(len(left)) > MostPending*float64(s.pods) {
			most = f.Price * 1.25
		}
		more := s.withNodesFor(left, nodes, s.anyType)
		if round++; len(more) == len(nodes) || round > mostRounds || s.priceOf(more) > most || s.spent(200) {
			return f
		}
		nodes, try = more, -1
	}
	f.Nodes, f.Price = nodes, s.priceOf(nodes)
	return f
}
