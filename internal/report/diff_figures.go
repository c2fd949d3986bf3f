package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/internal/app"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/nodegroup"
)

// offer is what a node or a whole group offers.
type offer struct {
	name  string
	pods  int64
	basis nodesize.Bases
	nodesize.Resources
	devices string
}

// measure is one figure of an offer.
type measure struct {
	title, noun string
	of          func(*offer) (int64, nodesize.Basis)
	format      func(int64) string
}

var measures = []measure{
	{"PODS", "pods", func(o *offer) (int64, nodesize.Basis) { return o.pods, o.basis.Pods },
		func(n int64) string { return strconv.FormatInt(n, 10) }},
	{"ALLOC-CPU", "CPU", func(o *offer) (int64, nodesize.Basis) { return o.CPUMilli, o.basis.CPU }, quantity.Millicores},
	{"ALLOC-MEM", "memory", func(o *offer) (int64, nodesize.Basis) { return o.MemoryBytes, o.basis.Memory }, quantity.Rounded},
	{"ALLOC-DISK", "disk", func(o *offer) (int64, nodesize.Basis) {
		return o.EphemeralStorageBytes, o.basis.EphemeralStorage
	}, quantity.Rounded},
}

func offerOf(n *app.Node) *offer {
	if n == nil {
		return nil
	}
	return &offer{
		name: n.Instance.InstanceType, pods: int64(n.MaxPods), basis: n.Basis,
		Resources: n.Allocatable, devices: extendedResources(n),
	}
}

// growth returns by what share a figure changes, or 0 if that cannot be said.
func (m measure) growth(before, after *offer) float64 {
	if before == nil || after == nil {
		return 0
	}
	old, _ := m.of(before)
	current, basis := m.of(after)
	if old <= 0 || basis == nodesize.Unknown {
		return 0
	}
	return float64(current-old) / float64(old)
}

func percent(share float64) string {
	if share != 0 && math.Abs(share) < 0.1 {
		return strconv.FormatFloat(100*share, 'f', 1, 64) + "%"
	}
	return strconv.FormatFloat(100*share, 'f', 0, 64) + "%"
}

func signedPercent(share float64) string {
	if share > 0 {
		return "+" + percent(share)
	}
	return percent(share)
}

// arrow shows a value once if it stays, or if only one side has it.
func arrow(before, after *offer, text func(*offer) string) string {
	if before == nil || after == nil || text(before) == text(after) {
		return text(cmp.Or(after, before))
	}
	return cmp.Or(text(before), "none") + " → " + cmp.Or(text(after), "none")
}

// unknownLike stands for an offer on the side that cannot be sized.
func unknownLike(known *offer) *offer {
	o := &offer{name: known.name}
	if known.devices != "" {
		o.devices = unknownCell
	}
	return o
}

func changeCells(before, after *offer, c *app.GroupChange, percentages bool) []string {
	if c.UnknownBefore {
		before = unknownLike(after)
	} else if c.UnknownAfter {
		after = unknownLike(before)
	}
	name := arrow(before, after, func(o *offer) string { return o.name })
	if before == nil {
		name += " (new)"
	} else if after == nil {
		name += " (gone)"
	}
	cells := []string{name}
	for _, m := range measures {
		cell := arrow(before, after, func(o *offer) string {
			amount, basis := m.of(o)
			return ifKnown(basis, m.format(amount))
		})
		if growth := m.growth(before, after); percentages && math.Abs(growth) >= 0.0005 {
			cell += " (" + signedPercent(growth) + ")"
		}
		cells = append(cells, cell)
	}
	return append(cells, arrow(before, after, func(o *offer) string { return o.devices }))
}

func changeTable(nodes []app.NodeChange, c *app.GroupChange, percentages bool) [][]string {
	if len(nodes) == 0 {
		return nil
	}
	var rows [][]string
	for _, n := range nodes {
		rows = append(rows, changeCells(offerOf(n.Before), offerOf(n.After), c, percentages))
	}
	old, current := totalOffers(c.TotalsBefore), totalOffers(c.TotalsAfter)
	for i, at := range []string{"min", "desired", "max"} {
		if old[i] != nil || current[i] != nil {
			cells := changeCells(old[i], current[i], c, percentages)
			cells[0] = "total at " + at + " of " + arrow(old[i], current[i], func(o *offer) string { return o.name })
			rows = append(rows, cells)
		}
	}
	g := grid{titles: []string{"TYPE"}, optional: append(make([]bool, 1+len(measures)), true)}
	for _, m := range measures {
		g.titles = append(g.titles, m.title)
	}
	g.titles = append(g.titles, "DEVICES")
	return g.page(rows)
}

// totalOffers are named by their number of nodes.
func totalOffers(t *nodegroup.Totals) (offers [3]*offer) {
	if t == nil {
		return offers
	}
	known := nodesize.Bases{
		CPU: nodesize.Exact, Memory: nodesize.Estimated, EphemeralStorage: nodesize.Estimated, Pods: nodesize.Exact,
	}
	for i, total := range []nodegroup.Total{t.Min, t.Desired, t.Max} {
		offers[i] = &offer{name: strconv.Itoa(total.Nodes), pods: total.Pods, basis: known, Resources: total.Allocatable}
	}
	return offers
}

type extreme struct {
	node   app.NodeChange
	growth float64
}

// extremes looks at the types that are on both sides.
func (m measure) extremes(nodes []app.NodeChange) (least, most extreme, changes bool) {
	figures := func(n *app.Node) *offer {
		return &offer{pods: int64(n.MaxPods), basis: n.Basis, Resources: n.Allocatable}
	}
	var all []extreme
	for _, n := range nodes {
		if n.Before != nil && n.After != nil {
			all = append(all, extreme{n, m.growth(figures(n.Before), figures(n.After))})
		}
	}
	if all == nil {
		return least, most, false
	}
	byGrowth := func(a, b extreme) int { return cmp.Compare(a.growth, b.growth) }
	least, most = slices.MinFunc(all, byGrowth), slices.MaxFunc(all, byGrowth)
	return least, most, least.growth != 0 || most.growth != 0
}

func describeRest(nodes []app.NodeChange) string {
	var ranges []string
	for _, m := range measures {
		if least, most, changes := m.extremes(nodes); changes {
			span := slices.Compact([]string{signedPercent(least.growth), signedPercent(most.growth)})
			ranges = append(ranges, m.noun+" "+strings.Join(span, " to "))
		}
	}
	if ranges == nil {
		return fmt.Sprintf("These are the cheapest and the largest of %d types, then other families; -o wide has all.", len(nodes))
	}
	return fmt.Sprintf("These are the extremes of %d types: %s. -o wide has all.", len(nodes), strings.Join(ranges, ", "))
}
