package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/nodesize/nodesize/plan/internal/trial"
)

// MostPending is the mean share of pods that a fleet may leave Pending.
const MostPending = 0.005

const (
	// tolerance is what a fleet's risk may be. It leaves a margin, since the search favours fleets that were lucky.
	tolerance = 0.0047
	// nearlyPassing is a risk at which a fleet is still tried in full, since growing it may cost more than it gains.
	nearlyPassing = 1.15 * tolerance
	// riskPrice weighs a risk above the tolerance: one pod in a hundred is worth twice the tight packing's price.
	riskPrice = 200
)

// arrival is a kind of order: the pods shuffled, with the default spread or without, whole workloads shuffled,
// or the manifests' own.
type arrival int

const (
	mixed arrival = iota
	mixedAndSpread
	byWorkload
	asWritten
	arrivals
)

func arrivalOf(o trial.Order) arrival {
	switch {
	case o.Mixed && o.Spread:
		return mixedAndSpread
	case o.Mixed:
		return mixed
	case o.Workloads == nil:
		return byWorkload
	}
	return asWritten
}

// order is one in which fleets are tried. Harm counts the pods that it left Pending, the latest most.
type order struct {
	trial.Order
	harm float64
}

// setOrders draws new orders. Mixed pods fare worse before Kubernetes 1.36, so only the other kinds vary that.
func (s *search) setOrders(count int) {
	s.orders, s.ordersOf = nil, [arrivals]float64{}
	for i := range count {
		o := trial.Order{Mixed: i%2 == 0, Spread: i%4 == 0, Seed: s.random.Uint64()}
		if i%12 == 11 {
			o.Workloads = s.written
		}
		kind := arrivalOf(o)
		if turn := int(s.ordersOf[kind]); !o.Mixed {
			o.Spread, o.ByChange = turn%4 != 1, turn%4 >= 2
		}
		s.orders = append(s.orders, order{Order: o})
		s.ordersOf[kind]++
	}
}

// tally is the numbers of Pending pods in some trials.
type tally struct{ trials, sum, squares float64 }

func (t *tally) add(pods int) {
	t.trials, t.sum, t.squares = t.trials+1, t.sum+float64(pods), t.squares+float64(pods*pods)
}

// over returns the mean and its variance, if the rest of so many trials leave no pod Pending.
func (t tally) over(trials float64) (mean, variance float64) {
	trials = max(trials, 1)
	mean = t.sum / trials
	if trials < 3 {
		return mean, 0
	}
	return mean, max(0, t.squares/trials-float64(mean*mean)) / trials
}

// riskOf is a share of Pending pods that the mean is unlikely to be above: that of mixed pods, of both kinds of shuffle
// together, and of the written order. It supposes that only so many more trials of each kind go well.
func (s *search) riskOf(pending [arrivals]tally, more float64) float64 {
	const errors = 1.4 // standard ones
	var mean, variance [arrivals]float64
	for kind, t := range pending {
		trials := t.trials + more
		if arrival(kind) == byWorkload { // a few of its orders are far worse than the rest
			trials += float64(3 * more)
		}
		mean[kind], variance[kind] = t.over(min(trials, s.ordersOf[kind]))
	}
	high := func(mean, variance float64) float64 { return mean + float64(errors*math.Sqrt(variance)) }
	worse := mixed
	if mean[mixedAndSpread] > mean[mixed] {
		worse = mixedAndSpread
	}
	ofBoth := high(mean[worse]+mean[byWorkload], variance[worse]+variance[byWorkload]) / 2
	return max(high(mean[worse], variance[worse]), ofBoth, mean[asWritten]) / float64(s.pods)
}

// judge tries a fleet. It gives up as soon as its risk is likely to be above the allowed one.
func (s *search) judge(nodes []trial.Node, allowed float64) Fleet {
	// The orders that failed one fleet are the likeliest to fail the next.
	defer slices.SortStableFunc(s.orders, func(a, b order) int { return cmp.Compare(b.harm, a.harm) })
	f := Fleet{Nodes: nodes, Price: s.priceOf(nodes)}
	var pending [arrivals]tally
	for i := range s.orders {
		o := &s.orders[i]
		left := s.scheduler.Run(nodes, o.Order).Left()
		if f.Untried = s.scheduler.Steps >= s.scheduler.MaxSteps; f.Untried {
			break
		}
		pending[arrivalOf(o.Order)].add(len(left))
		if len(left) > len(f.Stranded) {
			f.Stranded = left
		}
		o.harm = (o.harm + float64(len(left))) / 2
		f.Trials, f.Pending = i+1, f.Pending+(float64(len(left))-f.Pending)/float64(i+1)
		if f.risk = s.riskOf(pending, float64(len(s.orders))/16+1); f.risk > allowed && f.Trials < len(s.orders) {
			f.lacking, f.cutShort = f.Stranded, true
			return f
		}
		// Those were the worst orders.
		if !s.confirming && f.Stranded == nil && f.Trials >= max(fewestOrders, len(s.orders)/3) {
			break
		}
	}
	if f.risk > tolerance {
		f.lacking = f.Stranded
	}
	if f.cutShort = f.Untried || f.risk > allowed; !f.cutShort {
		if f.Pinned = s.pin(nodes, true); !holdsAll(f.Pinned) {
			f.lacking = f.Pinned.Left()
		}
	}
	return f
}

// pin looks for a place for every pod, both as planned and afresh. The scheduler keeps the placement that it returns.
func (s *search) pin(nodes []trial.Node, plannedFirst bool) trial.Outcome {
	first := s.scheduler.Pin(nodes, s.hardestFirst, plannedFirst)
	if holdsAll(first) {
		return first
	}
	if second := s.scheduler.Pin(nodes, s.hardestFirst, !plannedFirst); compareOutcomes(second, first) <= 0 {
		return second
	}
	return s.scheduler.Pin(nodes, s.hardestFirst, plannedFirst)
}

func holdsAll(o trial.Outcome) bool { return len(o.Pending)+len(o.PendingByLoss) == 0 }

func compareOutcomes(a, b trial.Outcome) int {
	return cmp.Or(
		len(a.Pending)+len(a.Barred)-len(b.Pending)-len(b.Barred),
		len(a.PendingByLoss)-len(b.PendingByLoss))
}

// better prefers the fleet that can hold more pods, and then the one that costs less with its risk counted.
func (s *search) better(a, b Fleet) bool {
	order := compareOutcomes(a.Pinned, b.Pinned)
	return !a.cutShort && (order < 0 || order == 0 && s.cost(a) < s.cost(b)*(1-samePrice))
}

func (s *search) cost(f Fleet) float64 {
	excess := max(0, f.risk-tolerance) + float64(2*max(0, f.risk-MostPending))
	return f.Price + float64(riskPrice*s.tight.Price*excess)
}
