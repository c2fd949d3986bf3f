package trial

import (
	"slices"

	"github.com/nodesize/nodesize/plan/internal/pack"
)

// Problem is a packing problem, with what else the scheduler sees. An item is a pod, and a bin a type of node.
type Problem struct {
	*pack.Problem
	// Types has one for each bin.
	Types     []Type
	Workloads []Workload
	Spreads   []Spread
	// Scopes are the sets of bins that a spread may count, each by bin.
	Scopes [][]bool
	// Labels holds, by item, those of its marks that stand for a label of the node.
	Labels [][]int
	Zones  int
	// Survive is what the fleet may lose. The pods that ran there must then find room on the rest.
	Survive Loss
}

// Loss is a part of a fleet that fails.
type Loss int

// What a fleet may lose.
const (
	NoLoss Loss = iota
	AnyNode
	AnyZone
)

// Amount is the two resources that the scheduler scores.
type Amount struct{ CPU, Memory int64 }

// Type is what a bin does not say of a node.
type Type struct {
	Allocatable, DaemonSets Amount
	Zones                   ZoneSet
}

// Workload is Count pods of one item, which the scheduler spreads by default.
type Workload struct {
	Item, Count int
	Requests    Amount
	// Topology is nil for pods that may run in any zone, and that no constraint counts.
	Topology *Topology
}

// Node is one node of a fleet.
type Node struct {
	Bin, Zone int
	// Planned is what a packing meant it for. It has the labels that those items ask for.
	Planned []pack.Share
}

// Pods counts those of all workloads.
func (p *Problem) Pods() (pods int) {
	for _, w := range p.Workloads {
		pods += w.Count
	}
	return pods
}

// GoesBeyondPacking reports whether a packing of the items may fail the problem, even with every pod's node chosen.
func (p *Problem) GoesBeyondPacking() bool {
	return p.Survive != NoLoss || slices.ContainsFunc(p.Workloads, func(w Workload) bool { return w.Topology != nil })
}

// NeedsZones reports whether it matters which zone a node is in.
func (p *Problem) NeedsZones() bool {
	byZone := slices.ContainsFunc(p.Spreads, func(s Spread) bool { return s.ByZone })
	return byZone || p.Survive == AnyZone || slices.ContainsFunc(p.Workloads, func(w Workload) bool {
		return w.Topology != nil && (len(w.Topology.Shuns) > 0 || w.Topology.Zones != First(p.Zones))
	})
}

// ZonesHolding returns those that have a type which holds the item.
func (p *Problem) ZonesHolding(item int) (zones ZoneSet) {
	for b := 0; b < len(p.Bins) && zones != First(p.Zones); b++ {
		if p.Types[b].Zones&^zones != 0 && p.Bins[b].Fits(&p.Items[item]) > 0 {
			zones |= p.Types[b].Zones
		}
	}
	return zones
}

// Barred returns the workload of each pod that no fleet takes, since its constraints leave it no zone.
func Barred(p *Problem) (workloads []int) {
	var order []int
	for i, w := range p.Workloads {
		if w.Topology != nil {
			order = append(order, i)
		}
	}
	for _, pod := range New(p, 0).Pin(nil, order, false).Barred {
		workloads = append(workloads, pod.Workload)
	}
	return workloads
}
