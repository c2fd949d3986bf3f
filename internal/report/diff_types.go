package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/app"
)

// cameAndWent returns the types that only one side has, those that matter most first.
func cameAndWent(nodes []app.NodeChange) (added, removed []app.NodeChange) {
	for _, n := range nodes {
		if n.Before == nil {
			added = append(added, n)
		} else if n.After == nil {
			removed = append(removed, n)
		}
	}
	return byImportance(added), byImportance(removed)
}

// byImportance starts with the types that bound what a group can launch: the cheapest, and those with most vCPUs,
// memory and GPUs. Then comes the cheapest of each other family, and then the rest.
func byImportance(nodes []app.NodeChange) []app.NodeChange {
	if len(nodes) == 0 {
		return nil
	}
	info := func(n app.NodeChange) *instanceinfo.InstanceInfo { return &n.Either().Instance }
	slices.SortStableFunc(nodes, func(a, b app.NodeChange) int {
		return cmp.Compare(cmp.Or(info(a).USDPerHour, math.Inf(1)), cmp.Or(info(b).USDPerHour, math.Inf(1)))
	})
	var ranked []app.NodeChange
	taken, families := map[app.NodeChange]bool{}, map[string]bool{}
	take := func(n app.NodeChange) {
		if !taken[n] {
			ranked, taken[n], families[info(n).Family()] = append(ranked, n), true, true
		}
	}
	take(nodes[0])
	take(slices.MaxFunc(nodes, func(a, b app.NodeChange) int { return cmp.Compare(info(a).VCPUs, info(b).VCPUs) }))
	take(slices.MaxFunc(nodes, func(a, b app.NodeChange) int { return cmp.Compare(info(a).MemoryMiB, info(b).MemoryMiB) }))
	take(slices.MaxFunc(nodes, func(a, b app.NodeChange) int { return cmp.Compare(info(a).GPUs, info(b).GPUs) }))
	for _, n := range nodes {
		if !families[info(n).Family()] {
			take(n)
		}
	}
	for _, n := range nodes {
		take(n)
	}
	return ranked
}

func typeNames(nodes []app.NodeChange) (names []string) {
	for _, n := range nodes {
		names = append(names, n.Either().Instance.InstanceType)
	}
	return names
}

// mostImportant takes the types that lose and gain most of each figure, and in any room that is left, those that go and come.
func mostImportant(nodes []app.NodeChange) []app.NodeChange {
	var shown []app.NodeChange
	for _, m := range measures {
		least, most, _ := m.extremes(nodes)
		for _, e := range []extreme{least, most} {
			if e.growth != 0 && !slices.Contains(shown, e.node) {
				shown = append(shown, e.node)
			}
		}
	}
	added, removed := cameAndWent(nodes)
	room := maxShownTypes - len(shown)
	removed = removed[:min(len(removed), max(room/2, room-len(added)))]
	if shown = slices.Concat(shown, added[:min(len(added), room-len(removed))], removed); len(shown) == 0 {
		return byImportance(slices.Clone(nodes))[:maxShownTypes]
	}
	return shown
}
