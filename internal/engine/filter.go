package engine

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
)

// TypeFilter chooses types by what EC2 says of them. The zero value keeps all.
type TypeFilter struct {
	Architecture     instanceinfo.Architecture
	VCPUs, MemoryMiB Bounds
}

// Bounds include their ends. An end of 0 is open.
type Bounds struct{ Min, Max int64 }

// hold is false of 0, which is an unknown figure, unless both ends are open.
func (b Bounds) hold(figure int64) bool {
	return b == Bounds{} || figure >= max(b.Min, 1) && figure <= cmp.Or(b.Max, math.MaxInt64)
}

// ErrNoTypePasses says that a [TypeFilter] left nothing.
var ErrNoTypePasses = errors.New("no instance type passes the filters of architecture, vCPUs and memory")

// Keeps reports whether a type passes.
func (f TypeFilter) Keeps(info *instanceinfo.InstanceInfo) bool {
	return (f.Architecture == "" || f.Architecture == info.Architecture) &&
		f.VCPUs.hold(int64(info.VCPUs)) && f.MemoryMiB.hold(info.MemoryMiB)
}

// LeaveOut drops some of a group's nodes with their findings, and returns their types.
func (g *Group) LeaveOut(unwanted func(*nodesize.Node) bool) (types []string) {
	kept := g.Nodes[:0]
	for i := range g.Nodes {
		if n := &g.Nodes[i]; unwanted(n) {
			types = append(types, n.Instance.InstanceType)
		} else {
			kept = append(kept, *n)
		}
	}
	slices.Sort(types)
	g.Nodes, g.Findings = kept, slices.DeleteFunc(g.Findings, func(f finding.Finding) bool {
		_, isLeftOut := slices.BinarySearch(types, f.InstanceType)
		return isLeftOut
	})
	return types
}
