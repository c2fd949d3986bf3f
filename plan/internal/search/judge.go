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
	tolerance = 0.0045
	// riskPrice weighs a risk above the tolerance: one pod in a hundred is worth half the tight packing's price.
	riskPrice = 50
)

// shuffles returns new orders. In half of them the pods are mixed, and in the others workloads arrive whole.
func (s *search) shuffles(count int) []trial.Order {
	orders, first := make([]trial.Order, count), s.random.Uint64()
	for i := range orders {
		orders[i] = trial.Order{Mixed: (i+i/2+i/8)%2 == 0, Seed: first + uint64(i)}
	}
	return orders
}

// sample is the numbers of Pending pods in some trials.
type sample struct{ trials, sum, squares float64 }

func (s *sample) add(pods int) {
	s.trials, s.sum, s.squares = s.trials+1, s.sum+float64(pods), s.squares+float64(pods*pods)
}

func (s sample) mean() float64 { return s.sum / max(s.trials, 1) }

// high is the mean and one and a half of its standard errors.
func (s sample) high() float64 {
	variance := max(0, s.squares/max(s.trials, 1)-float64(s.mean()*s.mean()))
	return s.mean() + float64(1.5*math.Sqrt(variance/max(s.trials, 1)))
}

// judge tries a fleet. It gives up as soon as its risk is likely to be above the allowed one.
func (s *search) judge(nodes []trial.Node, allowed float64) Fleet {
	f := Fleet{Nodes: nodes, Price: s.priceOf(nodes)}
	pending := map[bool]*sample{false: {}, true: {}}
	for i, o := range s.orders {
		outcome := s.scheduler.Run(nodes, o)
		if f.Untried = s.scheduler.Steps >= s.scheduler.MaxSteps; f.Untried {
			break
		}
		left := slices.Concat(outcome.Pending, outcome.PendingByLoss)
		own, other := pending[o.Mixed], pending[!o.Mixed]
		if own.add(len(left)); len(left) > len(f.Stranded) {
			f.Stranded = left
		}
		f.Trials, f.Pending = i+1, (own.sum+other.sum)/float64(i+1)
		f.risk = max(own.high(), other.high()) / float64(s.pods)
		// It fails if it would even with some more trials that all went well.
		hoped := *own
		hoped.trials = max(own.trials, min(float64(len(s.orders)/2), own.trials+float64(len(s.orders)/6)))
		if hoped.high() > allowed*float64(s.pods) && i+1 < len(s.orders) {
			// The order that failed one fleet is the likeliest to fail the next.
			s.orders[i], s.orders[i/2] = s.orders[i/2], s.orders[i]
			f.lacking, f.cutShort = f.Stranded, true
			return f
		}
	}
	if f.risk > tolerance {
		f.lacking = f.Stranded
	}
	if f.cutShort = f.Untried || f.risk > allowed; !f.cutShort {
		if f.Pinned = s.pin(nodes, true); !holdsAll(f.Pinned) {
			f.lacking = slices.Concat(f.Pinned.Pending, f.Pinned.PendingByLoss)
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
	return f.Price + float64(riskPrice*s.tightPrice*max(0, f.risk-tolerance))
}
