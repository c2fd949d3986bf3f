// Package search finds a cheap fleet that passes the trial. It starts from packings and from single types,
// adds nodes for the pods that stay Pending, and then trades nodes for cheaper ones. docs/planner.md has the method.
package search

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/nodesize/nodesize/plan/internal/pack"
	"github.com/nodesize/nodesize/plan/internal/trial"
)

// Fleet is nodes, and how they did.
type Fleet struct {
	Nodes []trial.Node
	Price float64
	// Pinned is the outcome if each pod's node is chosen, and Held what each node then holds, as shares of workloads.
	Pinned trial.Outcome
	Held   [][]pack.Share
	// Pending is the mean number of pods that the scheduler left Pending, and Stranded those of the worst order.
	Pending  float64
	Trials   int
	Stranded []trial.Pending
	// Untried says that the fleet is too large for a trial to finish.
	Untried bool

	// risk is a share of pods that the mean of all orders is unlikely to be above.
	risk float64
	// lacking is the pods to add nodes for. A fleet without any has passed.
	lacking []trial.Pending
	// cutShort says that it failed before all was tried, so that Pending is rough and Pinned is unknown.
	cutShort bool
}

// Result is the cheapest fleet that was found, and the cheapest few of one type.
type Result struct {
	Fleet
	Singles []Fleet
}

type search struct {
	*trial.Problem
	scheduler *trial.Scheduler
	random    *rand.Rand
	// greedy has a packer for each set of zones.
	greedy map[trial.ZoneSet]pack.Greedy
	// hardestFirst is the order in which workloads are pinned.
	hardestFirst []int
	pods         int
	// demand is the pods' total of each resource, and itemZones the zones that suit each item.
	demand     []float64
	itemZones  []trial.ZoneSet
	zoned      bool
	tightPrice float64
	// orders is those that a fleet is tried in. There are none if the pods are only pinned.
	orders []trial.Order
	// budget is in the scheduler's steps.
	budget int
}

// Budgets count the scheduler's steps, of which some 250 million take a second.
const (
	// A search gets baseSteps, and those of so many trials.
	baseSteps, trialsInBudget = 24_000_000, 20
	// maxSteps ends every trial.
	maxSteps = 2_400_000_000

	fewestOrders, mostOrders = 4, 32
)

func newSearch(p *trial.Problem, tight pack.Packing) *search {
	s := &search{
		Problem: p, scheduler: trial.New(p, maxSteps), random: rand.New(rand.NewPCG(3, 4)),
		greedy: map[trial.ZoneSet]pack.Greedy{}, tightPrice: tight.Price, zoned: p.NeedsZones(),
		itemZones: slices.Repeat([]trial.ZoneSet{trial.First(p.Zones)}, len(p.Items)),
	}
	for w, workload := range p.Workloads {
		s.hardestFirst, s.pods = append(s.hardestFirst, w), s.pods+workload.Count
		if workload.Topology != nil {
			s.itemZones[workload.Item] &= workload.Topology.Zones
		}
	}
	for _, item := range p.Items {
		if s.demand == nil {
			s.demand = make([]float64, len(item.Size))
		}
		for d, size := range item.Size {
			s.demand[d] += float64(float64(size) * float64(item.Count))
		}
	}
	greedy := s.greedyIn(trial.First(p.Zones))
	slices.SortStableFunc(s.hardestFirst, func(a, b int) int {
		return cmp.Compare(greedy.Alone(p.Workloads[b].Item), greedy.Alone(p.Workloads[a].Item))
	})
	return s
}

// base is the fixed part of the budget. Few pods leave little to try.
func (s *search) base() int { return min(baseSteps, 200_000*s.pods) }

// setBudget allows a fixed part and some dozens of trials of the fleet, and returns how many trials that is.
func (s *search) setBudget(nodes []trial.Node) (trials int) {
	each := s.scheduler.StepsFor(len(nodes))
	s.budget = min(s.base()+trialsInBudget*each, maxSteps/3)
	return s.budget / each
}

// spent reports whether that share of the budget is gone, in percent.
func (s *search) spent(percent int) bool { return s.scheduler.Steps > s.budget/100*percent }

// Pinned returns the cheapest fleet that it finds on which the pods can be placed at all, within their topology and after any loss.
// It starts from packings that know of neither: a tight one, and some of one type.
func Pinned(p *trial.Problem, tight pack.Packing, singles []pack.Packing, mostSingles int) Result {
	s := newSearch(p, tight)
	nodes := s.nodesOf(tight)
	if !p.GoesBeyondPacking() || s.pods == 0 {
		r := Result{Fleet: s.placed(Fleet{Nodes: nodes, Price: tight.Price})}
		for _, single := range singles {
			r.Singles = append(r.Singles, Fleet{Nodes: s.nodesOf(single), Price: single.Price})
		}
		return r
	}
	s.setBudget(nodes)
	s.budget /= 3
	others := s.newSingles(singles, mostSingles)
	fleets := s.cheapest([][]trial.Node{nodes}, others)
	r := Result{s.placed(fleets[len(fleets)-1]), others.found}
	return r.withMixAsSingle(mostSingles)
}

// Scheduled returns the cheapest fleet that it finds that the default scheduler fills. Written is the manifests' order of workloads.
func Scheduled(p *trial.Problem, tight pack.Packing, written []int, mostSingles int) Result {
	s := newSearch(p, tight)
	if s.pods == 0 {
		return Pinned(p, tight, nil, mostSingles)
	}
	larger := s.easyToFill(1.5, 5, tight)
	s.orders = s.shuffles(min(max(s.setBudget(larger)/8, fewestOrders), mostOrders))
	singles := s.newSingles(nil, mostSingles)
	best := s.confirmed(s.cheapest([][]trial.Node{larger, s.easyToFill(0.5, 0, tight)}, singles))
	// The manifests' own order comes last, so that it changes nothing unless it must.
	return Result{s.placed(s.fillAsWritten(best, written)), singles.found}.withMixAsSingle(mostSingles)
}

// confirmed tries the fleets in new orders, from the last and cheapest back, since they were chosen for passing the old ones.
// One that fails may still be best with a node or two more.
func (s *search) confirmed(fleets []Fleet) Fleet {
	best := fleets[len(fleets)-1]
	if len(best.lacking) > 0 || best.Untried {
		return best
	}
	s.orders, s.budget = s.shuffles(len(s.orders)*min(1+len(s.orders)/8, 3)), s.budget*3/2
	if f := s.grow(best.Nodes, s.anyType, nil); !f.Untried {
		best = f
	}
	for _, f := range slices.Backward(fleets[:len(fleets)-1]) {
		if f.Price < s.cost(best) && !s.spent(100) {
			if f = s.judge(f.Nodes, tolerance); s.better(f, best) {
				best = f
			}
		}
	}
	if best.Price > fleets[len(fleets)-1].Price {
		s.budget = max(s.budget, s.scheduler.Steps+s.base()/3)
		fleets = s.trim(best)
		best = fleets[len(fleets)-1]
	}
	return best
}

// cheapest grows several fleets until they pass, and trims the best. Each stage ends at a share of the budget.
func (s *search) cheapest(starts [][]trial.Node, singles *singles) []Fleet {
	best := s.grow(starts[0], s.anyType, nil)
	if s.closeEnough(best) {
		s.budget = min(s.budget, s.scheduler.Steps*3+s.base()/2)
	}
	if singles.tryBelow(s.cost(best), 30); len(singles.found) > 0 && !s.better(best, singles.found[0]) {
		best = singles.found[0]
	}
	for _, nodes := range append(starts[1:], s.alikeInEachZone()) {
		if nodes != nil && !s.spent(40) && !s.closeEnough(best) {
			if f := s.grow(nodes, s.anyType, &best); s.better(f, best) {
				best = f
			}
		}
	}
	if singles.tryBelow(math.Inf(1), 45); len(singles.found) > 0 && s.better(singles.found[0], best) {
		best = singles.found[0]
	}
	return s.trim(best)
}

// closeEnough is true of a fleet that passed, and is too near the tight packing to be worth more work.
func (s *search) closeEnough(f Fleet) bool {
	near := 1.005
	if s.scheduler.Steps > s.base()/2 {
		near = 1.03
	}
	return len(f.lacking) == 0 && f.Price <= s.tightPrice*near
}

// placed fills in what each node holds.
func (s *search) placed(f Fleet) Fleet {
	s.scheduler.MaxSteps = s.scheduler.Steps + maxSteps/3
	f.Pinned = s.pin(f.Nodes, len(s.orders) == 0 || f.Untried)
	f.Held = s.scheduler.Placement()
	return f
}

// withMixAsSingle keeps the fleets of one type in step with the mix: it is one of them if it has one type, and none is cheaper.
func (r Result) withMixAsSingle(most int) Result {
	r.Singles = slices.DeleteFunc(r.Singles, func(f Fleet) bool { return f.Price < r.Price*(1-samePrice) })
	mixed := slices.ContainsFunc(r.Nodes, func(n trial.Node) bool { return n.Bin != r.Nodes[0].Bin })
	if len(r.Nodes) > 0 && !mixed && len(r.Pinned.Pending) == 0 {
		others := slices.DeleteFunc(r.Singles, func(f Fleet) bool { return f.Nodes[0].Bin == r.Nodes[0].Bin })
		r.Singles = append([]Fleet{r.Fleet}, others[:min(len(others), most-1)]...)
	}
	return r
}

// samePrice is the share by which two sums of the same prices may differ.
const samePrice = 1e-9
