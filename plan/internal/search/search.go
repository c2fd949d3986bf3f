// Package search finds a cheap fleet that passes the trial. It starts from packings and from single types,
// adds nodes for the pods that stay Pending, and then races cheaper variants. docs/planner.md has the method.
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
	demand    []float64
	itemZones []trial.ZoneSet
	tight     pack.Packing
	// orders is those that a fleet is tried in. There are none if the pods are only pinned.
	orders []order
	// ordersOf counts them by kind.
	ordersOf [arrivals]float64
	// confirming says that the orders are new ones, in which fleets were not chosen.
	confirming bool
	// written is the manifests' order of workloads. A sample has none.
	written []int
	// budget is in the scheduler's steps.
	budget int
}

// Budgets count the scheduler's steps, of which some 250 million take a second.
const (
	// A search gets baseSteps and those of the wanted trials, or of fewer if they take long.
	baseSteps, wantedSteps     = 24_000_000, 120_000_000
	fewestTrials, wantedTrials = 14, 200
	// maxSteps ends every trial.
	maxSteps = 2_400_000_000

	fewestOrders, mostOrders = 4, 32
)

func newSearch(p *trial.Problem, tight pack.Packing) *search {
	s := &search{
		Problem: p, scheduler: trial.New(p, maxSteps), random: rand.New(rand.NewPCG(3, 4)),
		greedy: map[trial.ZoneSet]pack.Greedy{}, tight: tight,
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

// setBudget returns how many trials of the fleet the budget allows.
func (s *search) setBudget(nodes []trial.Node) (trials int) {
	each := s.scheduler.StepsFor(len(nodes))
	s.budget = min(s.base()+max(fewestTrials*each, min(wantedTrials*each, wantedSteps/(1+s.pods/1500))), maxSteps/3)
	return s.budget / each
}

// spent reports whether that share of the budget is gone, in percent.
func (s *search) spent(percent int) bool { return s.scheduler.Steps > s.budget/100*percent }

// Pinned returns the cheapest fleet that it finds on which the pods can be placed at all,
// within their topology and after any loss.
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
	return r.withFleetAsSingle(mostSingles)
}

// Scheduled returns the cheapest fleet that it finds that the default scheduler fills.
// Written is the manifests' order of workloads.
func Scheduled(p *trial.Problem, tight pack.Packing, written []int, mostSingles int) Result {
	s := newSearch(p, tight)
	if s.pods == 0 {
		return Pinned(p, tight, nil, mostSingles)
	}
	s.written = written
	fleets, singles := s.explore(mostSingles)
	best := s.confirmed(slices.Concat(fleets, singles))
	return Result{s.placed(s.fillAsWritten(best)), singles}.withFleetAsSingle(mostSingles)
}

// explore returns ever cheaper fleets that passed in the search's own orders, and the cheapest of one type.
func (s *search) explore(mostSingles int) (fleets, ofOneType []Fleet) {
	starts := [][]trial.Node{s.easyToFill(1.5, 5)}
	s.setOrders(min(max(s.setBudget(starts[0])/8, fewestOrders), mostOrders))
	singles := s.newSingles(nil, mostSingles)
	if small, scale := s.sample(len(starts[0])); small != nil {
		fleets, ofOneType = small.explore(mostSingles)
		if nodes := s.scaledUp(fleets[len(fleets)-1].Nodes, scale); nodes != nil && len(fleets[len(fleets)-1].lacking) == 0 {
			// A sample that needed very much had its few largest pods decide, and they weigh more there than in the whole.
			starts = append(starts, nodes)
			if s.priceOf(nodes) < 1.35*s.tight.Price {
				slices.Reverse(starts)
			}
		}
		singles.expect(ofOneType, scale)
	} else {
		starts = append(starts, s.easyToFill(0.5, 0))
	}
	return s.cheapest(starts, singles), singles.found
}

// confirmed tries the fleets in more orders, and new ones, since they were chosen for passing the old ones.
// If the cheapest fails, it is grown, and then trimmed again.
func (s *search) confirmed(fleets []Fleet) Fleet {
	slices.SortStableFunc(fleets, func(a, b Fleet) int {
		return cmp.Or(compareOutcomes(a.Pinned, b.Pinned), cmp.Compare(s.cost(a), s.cost(b)))
	})
	best := fleets[0]
	if len(best.lacking) > 0 || best.Untried || len(s.orders) == fewestOrders {
		return best
	}
	s.confirming = true
	s.setOrders(len(s.orders) * min(1+len(s.orders)/8, 4))
	s.budget = s.scheduler.Steps + s.budget/2
	if f := s.grown(best.Nodes, s.anyType, nil); !f.Untried {
		best = f
	}
	for _, f := range fleets[1:] {
		if f.Price < s.cost(best) && !s.spent(100) {
			if f = s.judge(f.Nodes, tolerance); s.better(f, best) {
				best = f
			}
		}
	}
	if s.cost(best) > fleets[0].Price*1.01 {
		s.budget = max(s.budget, s.scheduler.Steps+s.base()/4)
		fleets = s.trim(best, fleets[0].Nodes)
		best = fleets[len(fleets)-1]
	}
	return best
}

// cheapest grows several fleets until they pass, and trims the best. Each stage ends at a share of the budget.
func (s *search) cheapest(starts [][]trial.Node, singles *singles) []Fleet {
	// A spread by host waits for the node with fewest pods, so one small node that is full holds it up. Equal nodes do best.
	promising := 1.25 * s.tight.Price * s.toSurvive(1000) / 1000
	if s.spreads(false) {
		promising = math.MaxFloat64
	}
	var best Fleet
	singles.tryBelow(promising, 12)
	if len(singles.found) == 0 {
		best = s.grown(starts[0], s.anyType, nil)
	} else if best = s.grown(starts[0], s.anyType, &singles.found[0]); !s.better(best, singles.found[0]) {
		best = singles.found[0]
	}
	s.hurryIfClose(best)
	for _, nodes := range append(starts[1:], s.alikeInEachZone()) {
		// Growing finds large gains sooner than trimming does, and no small ones.
		if nodes != nil && s.cost(best) > 1.25*s.tight.Price && !s.spent(60) {
			if f := s.grown(nodes, s.anyType, &best); s.better(f, best) {
				best = f
			}
		}
	}
	singles.tryBelow(math.Inf(1), 45)
	if len(singles.found) > 0 && s.better(singles.found[0], best) {
		best = singles.found[0]
	}
	return s.trim(best, starts...)
}

// closeEnough is true of a fleet that passed, and is too near the tight packing to be worth more work.
func (s *search) closeEnough(f Fleet) bool {
	near := 1.005 + float64(0.025*min(1, float64(s.scheduler.Steps)/float64(2*s.base()+1)))
	return len(f.lacking) == 0 && f.Price <= s.tight.Price*near
}

// hurryIfClose leaves a search whose fleet is close enough only the budget for a few fleets of one type.
func (s *search) hurryIfClose(f Fleet) {
	if s.closeEnough(f) {
		s.budget = min(s.budget, s.scheduler.Steps+2*s.base())
	}
}

// placed fills in what each node holds.
func (s *search) placed(f Fleet) Fleet {
	s.scheduler.MaxSteps = s.scheduler.Steps + maxSteps/3
	f.Pinned = s.pin(f.Nodes, len(s.orders) == 0 || f.Untried)
	f.Held = s.scheduler.Placement()
	return f
}

// withFleetAsSingle keeps the fleets of one type in step with the cheapest: it is one of them if it has one type,
// and none is cheaper.
func (r Result) withFleetAsSingle(most int) Result {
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
