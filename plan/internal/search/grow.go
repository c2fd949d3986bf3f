package search

import (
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
func (s *search) grow(nodes []trial.Node, more supplier, rival *Fleet) Fleet {
	const mostRounds = 60
	if s.loses(s.priceOf(nodes), rival) {
		return Fleet{cutShort: true}
	}
	f := s.judge(nodes, tolerance)
	best, failed, stuck := f, len(nodes)-1, false
	for round, idle := 0, 0; len(f.lacking) > 0; round++ {
		failed, nodes = len(nodes), s.withNodesFor(f.lacking, nodes, more)
		price := s.priceOf(nodes)
		stalled := idle > 0 && price > s.cost(best) && holdsAll(best.Pinned) && len(s.orders) > 0
		exhausted := round == mostRounds || s.spent(100) && (rival != nil || stuck && idle > 0)
		if len(nodes) == failed || stalled || exhausted || s.loses(s.priceOf(nodes[:failed+1]), rival) {
			return s.judgedInFull(best, rival)
		}
		before, allowed := len(f.lacking), tolerance
		if stuck {
			allowed = math.Inf(1)
		}
		if f, idle = s.judge(nodes, allowed), idle+1; f.Untried {
			return best
		}
		// Some pods may stay Pending however many nodes there are. Then only full trials show what more of them are worth.
		if !stuck && len(f.lacking) > before*9/10 && len(s.orders) < 2*fewestOrders {
			stuck, f = true, s.judgedInFull(f, nil)
		}
		if best.cutShort && (!f.cutShort || s.cost(f) < s.cost(best)) || s.better(f, best) {
			best, idle = f, 0
		}
	}
	// The last step may have gone too far.
	for len(f.Nodes)-failed > 1+len(f.Nodes)/50 && !s.spent(30) {
		half := (failed + len(f.Nodes)) / 2
		if fewer := s.judge(nodes[:half], tolerance); len(fewer.lacking) == 0 && !fewer.Untried {
			f = fewer
		} else {
			failed = half
		}
	}
	return f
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

// fillAsWritten adds nodes until no pod stays Pending in the manifests' order, unless that does not help.
// It tries that order a few times, since ties and releases of the scheduler differ.
func (s *search) fillAsWritten(f Fleet, written []int) Fleet {
	const mostRounds, mostGrowth = 12, 1.25
	tries, nodes := min(1+len(s.orders)/8, 4), f.Nodes
	for try, round := 0, 0; try < tries && !f.Untried; try++ {
		outcome := s.scheduler.Run(nodes, trial.Order{Workloads: written, Seed: uint64(3 * try)})
		left := slices.Concat(outcome.Pending, outcome.PendingByLoss)
		if len(left) == 0 {
			continue
		}
		more := s.withNodesFor(left, nodes, s.anyType)
		if round++; len(more) == len(nodes) || round > mostRounds || s.priceOf(more) > f.Price*mostGrowth && len(more) > len(f.Nodes)+2 || s.spent(200) {
			return f
		}
		nodes, try = more, -1
	}
	f.Nodes, f.Price = nodes, s.priceOf(nodes)
	return f
}
