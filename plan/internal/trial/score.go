package trial

import (
	"cmp"
	"math"
	"slices"
)

// The figures of kube-scheduler's default profile.
const (
	maxScore     = 100
	spreadWeight = 2
	// The default spread has a maxSkew of 3 by host and of 5 by zone, and each less 1 is added to a node's crowding.
	baseCrowding = 2 + 4
	// Least allocated takes a pod that requests nothing to request this much.
	defaultCPU, defaultMemory = 100, 200 << 20
)

// maxSiblingCounts caps the memory of the default spread. Past it, workloads share counts, which only blurs a score.
const maxSiblingCounts = 4 << 20

// load is CPU and memory in percent of a node's allocatable.
type load struct{ cpu, memory float64 }

// plus adds an amount, of which one unit is per.
func (l load) plus(amount, per load) load {
	return load{l.cpu + float64(amount.cpu*per.cpu), l.memory + float64(amount.memory*per.memory)}
}

func (l load) leastAllocated() int {
	return (max(0, int(maxScore-l.cpu)) + max(0, int(maxScore-l.memory))) >> 1
}

func (l load) balance() int { return int(maxScore - float64(math.Abs(l.cpu-l.memory)*0.5)) }

func (a Amount) times(pods int) load {
	return load{float64(a.CPU) * float64(pods), float64(a.Memory) * float64(pods)}
}

func (a Amount) orDefaults() Amount {
	return Amount{cmp.Or(a.CPU, defaultCPU), cmp.Or(a.Memory, defaultMemory)}
}

// usage is what the scores know of a node. Least allocated counts the default requests, and balanced allocation does not.
type usage struct {
	perUnit, requested, withDefaults load
	balanced                         int
}

func usageOf(t *Type) usage {
	u := usage{perUnit: load{maxScore / float64(max(t.Allocatable.CPU, 1)), maxScore / float64(max(t.Allocatable.Memory, 1))}}
	u.add(t.DaemonSets, t.DaemonSets, 1)
	return u
}

func (u *usage) add(requests, withDefaults Amount, pods int) {
	u.requested = u.requested.plus(requests.times(pods), u.perUnit)
	u.withDefaults = u.withDefaults.plus(withDefaults.times(pods), u.perUnit)
	u.balanced = u.requested.balance()
}

// scoring is the state of the scores in a trial.
type scoring struct {
	byChange bool
	// rows is how many workloads have counts of their own. It is 0 without the default spread, which Jobs and bare pods lack.
	rows           int
	onHost, inZone []int32
	crowding       []int
	weights        []float64
}

func (s *Scheduler) startScoring(byChange, spread bool) {
	s.byChange, s.rows = byChange, 0
	if spread {
		s.rows = max(1, min(len(s.Workloads), maxSiblingCounts/max(len(s.nodes), s.Zones)))
	}
	s.onHost, s.inZone = zeroed(s.onHost, s.rows*len(s.nodes)), zeroed(s.inZone, s.rows*s.Zones)
	s.Steps += len(s.onHost) / 32
}

func zeroed[T any](old []T, length int) []T {
	list := slices.Grow(old[:0], length)[:length]
	clear(list)
	return list
}

func (s *Scheduler) spreadsByDefault(w *Workload) bool {
	return s.rows > 0 && w.Count > 1 && (w.Topology == nil || len(w.Topology.Obeys) == 0)
}

func (s *Scheduler) countForScores(workload, host, pods int) {
	w, n := &s.Workloads[workload], &s.nodes[host]
	n.add(w.Requests, w.Requests.orDefaults(), pods)
	if s.spreadsByDefault(w) {
		row := workload % s.rows
		s.onHost[row*len(s.nodes)+host] += int32(pods)
		s.inZone[row*s.Zones+int(n.zone)] += int32(pods)
	}
}

// best returns the feasible node with the highest score. Of equals it takes one at random.
func (s *Scheduler) best(workload int, feasible []int32) int {
	if len(feasible) == 1 {
		return int(feasible[0])
	}
	w := &s.Workloads[workload]
	requests, withDefaults := w.Requests.times(1), w.Requests.orDefaults().times(1)
	weightless, byChange := w.Requests == Amount{}, s.byChange
	least, most := s.measureCrowding(workload, feasible)
	perCrowding := maxScore / float64(most) * (1 + 1e-12) // so that a whole quotient is not rounded down
	// A rank holds the score above the node's turn, so that one comparison settles ties too.
	bestRank, turn := -1, s.random.IntN(len(feasible))
	for at, host := range feasible {
		n := &s.nodes[host]
		score, after := 0, n.requested.plus(requests, n.perUnit)
		if most > least {
			score = spreadWeight * int(float64(most+least-s.crowding[at])*perCrowding)
		}
		// The two scores of resources sum to at most 200 less the higher load, which rules most nodes out quickly.
		if slack := float64(score + 2*maxScore - bestRank>>turnBits); !byChange && (after.cpu > slack || after.memory > slack) {
			continue
		}
		score += n.withDefaults.plus(withDefaults, n.perUnit).leastAllocated()
		if !weightless {
			balance := after.balance()
			if byChange {
				balance = (maxScore/2 + balance - n.balanced) >> 1
			}
			score += balance
		}
		bestRank = max(bestRank, score<<turnBits|(at^turn))
	}
	s.Steps += 2 * len(feasible)
	return int(feasible[bestRank&(1<<turnBits-1)^turn])
}

// turnBits is enough for the most nodes that are scored.
const turnBits = 20

// measureCrowding weighs, for each feasible node, the workload's pods on it and in its zone.
func (s *Scheduler) measureCrowding(workload int, feasible []int32) (least, most int) {
	if !s.spreadsByDefault(&s.Workloads[workload]) {
		return 1, 1
	}
	var zones ZoneSet
	for at, all := 0, First(s.Zones); at < len(feasible) && zones != all; at++ {
		zones |= Only(int(s.nodes[feasible[at]].zone))
	}
	hostWeight, zoneWeight := s.weightOf(len(feasible)), s.weightOf(zones.Count())
	row := workload % s.rows
	onHost, inZone := s.onHost[row*len(s.nodes):], s.inZone[row*s.Zones:]
	least, s.crowding = math.MaxInt, slices.Grow(s.crowding[:0], len(feasible))[:len(feasible)]
	for at, host := range feasible {
		weighed := float64(float64(onHost[host])*hostWeight) + float64(float64(inZone[s.nodes[host].zone])*zoneWeight)
		crowding := baseCrowding + int(weighed+0.5)
		least, most, s.crowding[at] = min(least, crowding), max(most, crowding), crowding
	}
	s.Steps += len(feasible)
	return least, most
}

// weightOf is what one pod weighs in a topology of so many domains.
func (s *scoring) weightOf(domains int) float64 {
	for len(s.weights) <= domains {
		s.weights = append(s.weights, math.Log(float64(len(s.weights)+2)))
	}
	return s.weights[domains]
}
