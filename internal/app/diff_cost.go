package app

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/engine"
	"github.com/nodesize/nodesize/internal/nodelabels"
	"github.com/nodesize/nodesize/nodeconfig"
)

// Cost is what a group's instances cost. The zero value is that of a group that does not exist.
type Cost struct {
	// USDPerHour is the price of one node, and the others are numbers of nodes.
	USDPerHour        float64
	Min, Desired, Max int
	// FirstOfSeveral names the type that is priced, if the group has others.
	FirstOfSeveral string
	Prices         []instanceinfo.PriceSource
}

// costOf returns nil if the group has no sizes or no price. It takes the first type, which EC2 tries first on demand.
func (s side) costOf(g *engine.Group) *Cost {
	if g.Totals == nil || len(g.Nodes) == 0 || g.Nodes[0].Instance.USDPerHour == 0 {
		return nil
	}
	info := g.Nodes[0].Instance
	cost := &Cost{
		USDPerHour: info.USDPerHour, Min: g.Totals.Min.Nodes, Desired: g.Totals.Desired.Nodes, Max: g.Totals.Max.Nodes,
		Prices: s.Config.Catalog.PriceSources(info),
	}
	if len(g.Nodes) > 1 {
		cost.FirstOfSeveral = info.InstanceType
	}
	return cost
}

// capacityTypes returns those that a group may launch, as its file spells them.
func capacityTypes(g *nodeconfig.Group) []string {
	switch {
	case g.Labels[nodelabels.PoolCapacityType] != "" && g.Requirements != nil:
		return []string{g.Labels[nodelabels.PoolCapacityType]}
	case len(g.OpenLabels[nodelabels.PoolCapacityType]) > 0:
		return slices.Sorted(slices.Values(g.OpenLabels[nodelabels.PoolCapacityType]))
	case g.CapacityType != "":
		return []string{g.CapacityType}
	case g.Settings.Launcher == nodesize.Managed || g.Settings.Launcher == nodesize.SelfManaged:
		return []string{"ON_DEMAND"}
	}
	return nil
}

func usesSpot(g *nodeconfig.Group) bool {
	return slices.ContainsFunc(capacityTypes(g), func(name string) bool {
		return strings.EqualFold(name, "spot") || name == "MIXED"
	})
}

// addPurchase adds what changes the bill, and no node's size.
func (v *settingValues) addPurchase(g *nodeconfig.Group) {
	if types := capacityTypes(g); types != nil {
		v.add("capacity type", strings.Join(types, ", "))
	}
	for i, size := range []*int{g.MinSize, g.DesiredSize, g.MaxSize} {
		if size != nil {
			v.add([]string{"min", "desired", "max"}[i]+" size", strconv.Itoa(*size))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(g.Limits)) {
		v.add("limit on "+string(name), new(g.Limits[name]).String())
	}
}

func samePurchase(before, after *nodeconfig.Group) bool {
	old, current := newSettingValues(), newSettingValues()
	old.addPurchase(before)
	current.addPurchase(after)
	return maps.Equal(old.values, current.values)
}
