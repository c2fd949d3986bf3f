package plan

import (
	"cmp"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/plan/internal/pack"
	"github.com/nodesize/nodesize/plan/internal/search"
	"github.com/nodesize/nodesize/plan/internal/trial"
)

// solution is a fleet for a model, with the way back from its workloads.
type solution struct {
	search.Result
	problem *trial.Problem
	// members has one for each of the problem's workloads.
	members []member
	// packed is the price of the tightest packing, which knows nothing of zones or losses, and tight that of one that does.
	packed, tight, bound float64
}

// member is a workload that some node holds.
type member struct {
	workload
	shape *shape
	// barred is how many of its pods no zone takes.
	barred int
}

// solve finds a fleet. While pods find no node, it gives way as Karpenter does: in their preferences, and to lighter pools.
func (p *planner) solve() (*model, *solution, error) {
	p.takePreferences()
	for {
		if err := p.markConflicts(); err != nil {
			return nil, nil, err
		}
		m, err := p.model(false)
		if err != nil {
			return nil, nil, err
		}
		s := p.newSolution(m)
		s.bar(trial.Barred(s.problem))
		unplaceable := slices.Concat(m.misfits, s.shapesWhere(func(w int) bool { return s.members[w].barred > 0 }))
		if relax(unplaceable, hostPreferences) || relax(unplaceable, noPreferences) {
			continue
		}
		p.search(s)
		if short := s.short(); len(short) == 0 || !p.overflow(m, s, short) && !relax(p.shapes, noPreferences) {
			return m, s, nil
		}
	}
}

func (s *solution) shapesWhere(holds func(workload int) bool) (shapes []*shape) {
	seen := map[*shape]bool{}
	for w, member := range s.members {
		if !seen[member.shape] && holds(w) {
			seen[member.shape], shapes = true, append(shapes, member.shape)
		}
	}
	return shapes
}

// short returns the shapes for which the fleet has too few nodes.
func (s *solution) short() []*shape {
	lacking, o := map[int]bool{}, s.Pinned
	for _, pod := range slices.Concat(o.Pending, o.Barred, o.PendingByLoss, s.stranded()) {
		lacking[pod.Workload] = true
	}
	return s.shapesWhere(func(w int) bool {
		return lacking[w] || s.problem.Workloads[w].Count < s.members[w].Replicas-s.members[w].barred
	})
}

// stranded returns the pods that the worst trial left Pending, if the fleet leaves more than it may.
func (s *solution) stranded() []trial.Pending {
	if s.Pending > search.MostPending*float64(s.problem.Pods()) {
		return s.Stranded
	}
	return nil
}

// search packs the pods tightly, and goes on from there to a fleet that meets the options.
func (p *planner) search(s *solution) {
	t := s.problem
	t.MinBins = max(t.MinBins, nodesForSpreads(t))

	var singles []pack.Packing
	var packing pack.Packing
	var bound pack.Bound
	if p.isTight() {
		singles = pack.Singles(t.Problem, singleTypes)
		packing, bound = pack.Cheapest(t.Problem, singles...)
	} else {
		packing, bound = pack.Cheap(t.Problem)
	}
	s.leave(packing.Left)
	s.packed, s.tight = packing.Price, packing.Price
	if p.isTight() {
		s.Result = search.Pinned(t, packing, singles, singleTypes)
	} else {
		s.Result = search.Scheduled(t, packing, s.written(), singleTypes)
	}
	if !p.isTight() && t.GoesBeyondPacking() {
		s.tight = search.Pinned(t, packing, nil, 1).Price
	}
	s.tight = min(s.tight, s.Price)
	if p.isTight() {
		s.tight = s.Price
	}
	if len(packing.Left) > 0 || len(s.Nodes) < p.MinNodes {
		s.Singles = nil
	}
	s.bound = min(s.lowerBound(bound), s.tight)
}

func (p *planner) newSolution(m *model) *solution {
	t := &trial.Problem{
		Problem: m.Without(nil), Zones: len(p.zones),
		Survive: map[Loss]trial.Loss{AnyNode: trial.AnyNode, AnyZone: trial.AnyZone}[p.Survive],
	}
	scored := func(a amounts) trial.Amount {
		return trial.Amount{CPU: a[corev1.ResourceCPU], Memory: a[corev1.ResourceMemory]}
	}
	all, zonesOfGroups, zonesOfRules := trial.First(t.Zones), []trial.ZoneSet{}, map[*rule]trial.ZoneSet{}
	for i := range p.groups {
		zonesOfGroups = append(zonesOfGroups, p.zonesOfGroup(&p.groups[i]))
	}
	for _, r := range p.rules {
		zonesOfRules[r] = p.zonesOfRule(r)
	}
	for _, c := range m.candidates {
		t.Types = append(t.Types, trial.Type{
			Allocatable: scored(c.offered), DaemonSets: scored(c.taken), Zones: zonesOfGroups[c.group],
		})
	}
	p.addSpreads(t, m.candidates, zonesOfRules)

	s := &solution{problem: t}
	for item, shapes := range m.shapes {
		t.Labels = append(t.Labels, shapes[0].labelMarks)
		zones := t.ZonesHolding(item)
		zones = cmp.Or(zones&zonesOfRules[shapes[0].rule], zones)
		for _, shape := range shapes {
			if zones != all || shape.beyondNode != nil {
				shape.topology().Zones = zones
			}
			for _, w := range shape.workloads {
				s.members = append(s.members, member{workload: w, shape: shape})
				t.Workloads = append(t.Workloads,
					trial.Workload{Item: item, Count: w.Replicas, Requests: scored(shape.requests), Topology: shape.beyondNode})
			}
		}
	}
	return s
}

// bar takes one pod of each of these workloads out of the problem.
func (s *solution) bar(workloads []int) {
	for _, w := range workloads {
		s.members[w].barred++
		s.problem.Workloads[w].Count--
		s.problem.Items[s.problem.Workloads[w].Item].Count--
	}
}

// leave takes items out of the problem, from the last of their workloads.
func (s *solution) leave(shares []pack.Share) {
	left := make([]int, len(s.problem.Items))
	for _, share := range shares {
		left[share.Item] += share.Count
		s.problem.Items[share.Item].Count -= share.Count
	}
	for i := range slices.Backward(s.problem.Workloads) {
		w := &s.problem.Workloads[i]
		count := min(w.Count, left[w.Item])
		w.Count, left[w.Item] = w.Count-count, left[w.Item]-count
	}
}

// written returns the workloads in the order in which they were given.
func (s *solution) written() []int {
	order := make([]int, len(s.members))
	for w := range order {
		order[w] = w
	}
	slices.SortFunc(order, func(a, b int) int { return s.members[a].position - s.members[b].position })
	return order
}

// lowerBound raises a packing's bound by what a loss takes away. It holds for the pods that the fleet places.
func (s *solution) lowerBound(b pack.Bound) float64 {
	t, o := s.problem, s.Pinned
	if len(o.Pending)+len(o.Barred) > 0 {
		var left []pack.Share
		for _, pod := range slices.Concat(o.Pending, o.Barred) {
			left = append(left, pack.Share{Item: t.Workloads[pod.Workload].Item, Count: 1})
		}
		placed := t.Without(left)
		placed.MinBins = 0
		_, b = pack.Cheap(placed)
	}
	switch {
	case len(o.PendingByLoss)+len(o.BarredByLoss) > 0:
	case t.Survive == trial.AnyNode:
		b.Price = max(b.Price, max(b.OfItems, t.LowestPrice())+t.LowestPrice())
	case t.Survive == trial.AnyZone: // the dearest zone has at least its share of the price
		b.Price = max(b.Price, b.OfItems*float64(t.Zones)/float64(t.Zones-1))
	}
	return math.Floor(b.Price*1e6) / 1e6
}

// onArm estimates the fleet's price if every pod could run on a shortlist's Arm types, from that of a tight packing there.
// It is 0 if that saves nothing.
func (p *planner) onArm(s *solution) (float64, error) {
	m, err := p.model(true)
	if err != nil {
		return 0, err
	}
	m.MinBins = s.problem.MinBins
	if packing := pack.Quickly(&m.Problem); len(packing.Left) == 0 && dollars(packing.Price) < dollars(s.packed) {
		return dollars(packing.Price * s.Price / s.packed), nil
	}
	return 0, nil
}
