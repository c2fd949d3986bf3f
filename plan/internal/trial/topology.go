package trial

import (
	"math"
	"math/bits"
	"slices"
)

// MaxZones is the most zones that a problem may have.
const MaxZones = 64

// ZoneSet has a bit for each zone.
type ZoneSet uint64

// First returns the set of the first few zones.
func First(zones int) ZoneSet { return 1<<zones - 1 }

// Only returns the set of one zone.
func Only(zone int) ZoneSet { return 1 << zone }

// Has reports whether the zone is in the set.
func (z ZoneSet) Has(zone int) bool { return z&Only(zone) != 0 }

// Count returns the number of zones in the set.
func (z ZoneSet) Count() int { return bits.OnesCount64(uint64(z)) }

// Topology is a pod's part in the constraints that reach beyond one node.
type Topology struct {
	// Zones are those that it selects, and in which some type holds it.
	Zones ZoneSet
	// It does not join a zone in which another pod has a mark that it shuns. Shunning must be mutual.
	Marks, Shuns []int
	// Obeys lists its own spreads, and CountsIn those that select it.
	Obeys, CountsIn []int
}

// Spread is a topology spread constraint with DoNotSchedule.
type Spread struct {
	// ByZone is false of one by host.
	ByZone              bool
	MaxSkew, MinDomains int
	// It counts the nodes of a scope that are in its zones. Each zone that its pod may use is a domain even while it has no node.
	Scope int
	Zones ZoneSet
}

// topology is the state of those constraints in a trial.
type topology struct {
	// marked counts the pods that have a mark in a zone.
	marked map[markInZone]int
	// selected counts, for each spread, the pods in each zone, or else the nodes that have 1, 2 and more pods.
	selected [][]int
	// census counts the nodes of each scope in each zone.
	census [][]int
	// lostZone is that of a zone's loss, and struck that of any loss.
	lostZone, struck ZoneSet
}

type markInZone struct{ mark, zone int }

func (s *Scheduler) startTopology() {
	s.topology = topology{
		marked: map[markInZone]int{}, selected: make([][]int, len(s.Spreads)), census: make([][]int, len(s.Scopes)),
	}
	for i, spread := range s.Spreads {
		if spread.ByZone {
			s.selected[i] = make([]int, s.Zones)
		}
	}
	for scope := range s.Scopes {
		s.census[scope] = make([]int, s.Zones)
	}
	for host := range s.nodes {
		s.countNode(host, 1)
	}
	s.Steps += 4 * len(s.Spreads)
}

func (s *Scheduler) countNode(host, nodes int) {
	n := &s.nodes[host]
	for scope, bins := range s.Scopes {
		if bins[n.bin] {
			s.census[scope][n.zone] += nodes
		}
	}
	s.Steps += len(s.Scopes) / 2
}

func (s *Scheduler) countInTopology(t *Topology, host, pods int) {
	n := &s.nodes[host]
	for _, mark := range t.Marks {
		s.marked[markInZone{mark, int(n.zone)}] += pods
	}
	for _, i := range t.CountsIn {
		switch spread := &s.Spreads[i]; {
		case !s.Scopes[spread.Scope][n.bin] || !spread.Zones.Has(int(n.zone)):
		case spread.ByZone:
			s.selected[i][n.zone] += pods
		default:
			before := n.tagged(^i)
			n.addTag(^i, pods)
			for len(s.selected[i]) <= before+pods {
				s.selected[i] = append(s.selected[i], 0)
			}
			s.selected[i][before]--
			s.selected[i][before+pods]++
		}
	}
	s.Steps += 2 * (len(t.Marks) + len(t.CountsIn))
}

// openZones returns the zones that a pod may join now.
func (s *Scheduler) openZones(t *Topology) ZoneSet {
	open := First(s.Zones) &^ s.lostZone
	if t == nil {
		return open
	}
	open &= t.Zones
	for zone := range s.Zones {
		if slices.ContainsFunc(t.Shuns, func(mark int) bool { return s.marked[markInZone{mark, zone}] > 0 }) {
			open &^= Only(zone)
		}
	}
	for _, i := range t.Obeys {
		if s.Spreads[i].ByZone {
			most := s.mostBeside(t, i)
			for zone, pods := range s.selected[i] {
				if pods > most {
					open &^= Only(zone)
				}
			}
		}
	}
	s.Steps += s.Zones * (len(t.Shuns) + len(t.Obeys))
	return open
}

func (s *Scheduler) keepsHostSpreads(n *node, t *Topology) bool {
	s.Steps += 2 * len(t.Obeys)
	return !slices.ContainsFunc(t.Obeys, func(i int) bool { return !s.Spreads[i].ByZone && n.tagged(^i) > s.mostBeside(t, i) })
}

// mostBeside is the most pods that a domain of one of the pod's spreads may have for it to join them.
func (s *Scheduler) mostBeside(t *Topology, i int) int {
	spread, selected := &s.Spreads[i], s.selected[i]
	domains, fewest := 0, math.MaxInt32
	for zone, nodes := range s.census[spread.Scope] {
		switch {
		case !spread.Zones.Has(zone):
		case !spread.ByZone:
			domains += nodes
		case nodes > 0 || (t.Zones &^ s.struck).Has(zone):
			domains, fewest = domains+1, min(fewest, selected[zone])
		}
	}
	// By host, the first count is less the number of nodes that have any pod.
	if !spread.ByZone {
		fewest = 0
		if len(selected) > 0 && domains+selected[0] == 0 {
			fewest = 1 + slices.IndexFunc(selected[1:], func(nodes int) bool { return nodes > 0 })
		}
	}
	if domains < max(spread.MinDomains, 1) {
		fewest = 0
	}
	if slices.Contains(t.CountsIn, i) {
		fewest--
	}
	return fewest + spread.MaxSkew
}

// explain finds zones for the pods that are left, as if each got a node of its own.
func (s *Scheduler) explain(left []int) (pending, barred []Pending) {
	type guest struct {
		*Topology
		zone int
	}
	var guests []guest
	count := func(g guest, pods int) {
		for _, mark := range g.Marks {
			s.marked[markInZone{mark, g.zone}] += pods
		}
		for _, i := range g.CountsIn {
			if s.Spreads[i].ByZone {
				s.selected[i][g.zone] += pods
			}
		}
	}
	for _, pod := range left {
		w := int(s.pods[pod])
		t := s.Workloads[w].Topology
		zones := s.openZones(t)
		if zones == 0 {
			barred = append(barred, Pending{Workload: w})
			continue
		}
		if t != nil && (len(t.Shuns) > 0 || slices.ContainsFunc(t.Obeys, func(i int) bool { return s.Spreads[i].ByZone })) {
			g := guest{t, bits.TrailingZeros64(uint64(zones))}
			count(g, 1)
			guests, zones = append(guests, g), Only(g.zone)
		}
		pending = append(pending, Pending{w, zones})
	}
	for _, g := range guests {
		count(g, -1)
	}
	return pending, barred
}
