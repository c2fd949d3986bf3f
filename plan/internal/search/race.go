package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/nodesize/nodesize/plan/internal/trial"
)

// trim looks for cheaper fleets in rounds, and returns the fleet and each better one after it.
// A round names a price and races variants of that price, since it takes few trials to rank fleets and many to pass one.
func (s *search) trim(best Fleet, starts ...[]trial.Node) []Fleet {
	const patience, fieldSize = 30, 6
	// The cut is the share of the gap to the tight packing that a round tries to save.
	const firstCut, leastCut, mostCut = 0.25, 0.03, 0.6
	fleets, variants := []Fleet{best}, s.newVariants()
	lastWinner, cut := best.Nodes, firstCut
	for idle := 0; idle < patience && len(best.Nodes) > 0 && s.affords(best) && !s.closeEnough(best); idle++ {
		cost := s.cost(best)
		price := cost - max(cost/500, float64(cut*(cost-s.tight.Price)))
		if winner := s.race(variants.draw(fieldSize, price, best.Nodes, lastWinner, starts[s.random.IntN(len(starts))])); winner != nil {
			allowed := tolerance
			lastWinner = winner
			if len(best.lacking) > 0 {
				allowed = MostPending + (cost-s.priceOf(winner))/(3*riskPrice*s.tight.Price)
			}
			if f := s.judge(winner, allowed); s.better(f, best) {
				best, fleets, idle, cut = f, append(fleets, f), 0, min(mostCut, 1.2*cut)
				continue
			}
		}
		if cut *= 0.55; cut < leastCut {
			cut = firstCut
		}
	}
	return fleets
}

// affords reports whether the budget has room for a round.
func (s *search) affords(best Fleet) bool {
	return s.scheduler.Steps+2*fewestOrders*s.scheduler.StepsFor(len(best.Nodes)) < s.budget
}

// race returns the fleet that leaves fewest pods Pending. After each heat a third go on, to a longer one.
func (s *search) race(field [][]trial.Node) []trial.Node {
	type entry struct {
		nodes []trial.Node
		score float64
	}
	var entries []entry
	for _, nodes := range field {
		entries = append(entries, entry{nodes: nodes})
	}
	orders := max(len(s.orders), 1)
	for from, to := 0, min(2, orders); len(entries) > 1 && from < to; from, to = to, min(3*to, orders) {
		// One that falls far behind the lead is not run to the heat's end.
		lead := math.Inf(1)
		for i := range entries {
			e := &entries[i]
			for order := from; order < to && e.score <= lead && !s.spent(110); order++ {
				// The root keeps one bad order from deciding the race.
				e.score += math.Sqrt(float64(len(s.leftBy(e.nodes, order))))
				if e.score > lead {
					e.score *= float64(to) / float64(order+1)
				}
			}
			lead = min(lead, float64(e.score*1.5)+1)
		}
		if s.spent(110) {
			return nil
		}
		slices.SortStableFunc(entries, func(a, b entry) int {
			return cmp.Or(cmp.Compare(a.score, b.score), cmp.Compare(s.priceOf(a.nodes), s.priceOf(b.nodes)))
		})
		entries = entries[:(len(entries)+2)/3]
	}
	if len(entries) == 0 {
		return nil
	}
	return entries[0].nodes
}

// leftBy returns the pods that find no node in one of the orders or, if there are none, when their nodes are chosen.
func (s *search) leftBy(nodes []trial.Node, order int) []trial.Pending {
	if len(s.orders) == 0 {
		return s.pin(nodes, true).Left()
	}
	return s.scheduler.Run(nodes, s.orders[order].Order).Left()
}
