package app

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/platform"
)

// Fit is how a workload fills one type of one group. It is [nodesize.Fit] without the node, which is too large to
// keep for every type of every pool.
type Fit struct {
	*Offer
	Group     *GroupName
	Pods      int
	LimitedBy corev1.ResourceName
	Idle      nodesize.Request
	Waste     float64
}

// Offer is a type and its price.
type Offer struct {
	InstanceType string
	// USDPerHour is 0, and PriceSource nil, if the price is unknown.
	USDPerHour  float64
	PriceSource *instanceinfo.PriceSource
}

// USDPerPodHour is the node's price shared among the workload's pods. It is 0 if there is no price, or no pod.
func (f *Fit) USDPerPodHour() float64 {
	if f.Pods == 0 {
		return 0
	}
	return f.USDPerHour / float64(f.Pods)
}

// GroupName is a group's name and its [Group.Label].
type GroupName struct{ Name, Label string }

// Ranking is the answer of `fit`.
type Ranking struct {
	Summary
	Fits        iter.Seq[Fit]
	GPUResource corev1.ResourceName
}

// FitKeys lists what fits can be sorted by, the default first.
func FitKeys() []string { return []string{"waste", "cost", "pods", "name"} }

func compareFits(key string) func(a, b *Fit) int {
	// An unknown cost comes last: it is not free.
	cost := func(f *Fit) float64 { return cmp.Or(f.USDPerPodHour(), math.Inf(1)) }
	return func(a, b *Fit) int {
		byKey := 0
		switch key {
		case "cost":
			byKey = cmp.Compare(cost(a), cost(b))
		case "pods":
			byKey = cmp.Compare(b.Pods, a.Pods)
		case "name":
			byKey = cmp.Compare(a.InstanceType, b.InstanceType)
		}
		return cmp.Or(byKey, cmp.Compare(a.Waste, b.Waste))
	}
}

const maxSortedFits = 1_500_000

// Rank fits a workload to the request's types, or to all. The order's Sort is one of [FitKeys].
func Rank(r Request, workload nodesize.Workload, order Order) (*Ranking, error) {
	s, err := Load(r)
	if err != nil {
		return nil, err
	}
	s.lastResort = []string{"*"}
	if err := s.RequireTypes(); err != nil {
		return nil, err
	}
	ranking := &Ranking{GPUResource: workload.GPUResource}
	ranking.add(r.Policy.Filter(reviewWorkload(workload)))
	ranking.add(s.FileFindings())
	best := ranked[Fit]{compare: compareFits(order.Sort), top: order.Top, limit: maxSortedFits}
	offers, leftOut := offers{r.Catalog, map[string]*Offer{}}, map[string]bool{}
	for i := range s.config.Groups {
		g := s.group(i)
		for _, name := range g.leaveOutUnusable(s.typesFor(i)) {
			leftOut[name] = true
		}
		fits, err := nodesize.Rank(g.Nodes, workload)
		if err != nil {
			return nil, err
		}
		group := &GroupName{g.Name, g.Label}
		for _, f := range fits {
			if err := best.add(&Fit{offers.of(&f.Node.Instance), group, f.Pods, f.LimitedBy, f.Idle, f.Waste}); err != nil {
				return nil, err
			}
		}
		ranking.add(g.Findings)
	}
	ranking.Fits = best.sorted()
	if len(leftOut) > 0 {
		r.note("Left out %d types that would not join or whose size is unknown; `nodesize size` says why.", len(leftOut))
	}
	s.noteIdle()
	return ranking, nil
}

// offers keeps one for each type, however many groups have it.
type offers struct {
	catalog *instanceinfo.Catalog
	byType  map[string]*Offer
}

func (o offers) of(info *instanceinfo.InstanceInfo) *Offer {
	offer := o.byType[info.InstanceType]
	if offer == nil {
		offer = &Offer{InstanceType: info.InstanceType, USDPerHour: info.USDPerHour}
		if sources := o.catalog.PriceSources(*info); len(sources) > 0 {
			offer.PriceSource = &sources[0]
		}
		o.byType[offer.InstanceType] = offer
	}
	return offer
}

// leaveOutUnusable drops, with their findings, the unusable types that only a glob matched: a search is not at fault
// for them. If that is all of the group's types, the group is at fault, and the findings stay.
func (g *Group) leaveOutUnusable(patterns []string) (names []string) {
	if !g.AnyType {
		return nil
	}
	g.Nodes = slices.DeleteFunc(g.Nodes, func(n nodesize.Node) bool {
		launched := !platform.LauncherNamed(string(n.Launcher())).Skips(&n.Instance)
		name := n.Instance.InstanceType
		named := slices.ContainsFunc(patterns, func(p string) bool { return strings.EqualFold(strings.TrimSpace(p), name) })
		if named || launched && n.Err() == nil {
			return false
		}
		names = append(names, name)
		return true
	})
	if len(g.Nodes) == 0 {
		return nil
	}
	slices.Sort(names)
	g.Findings = slices.DeleteFunc(g.Findings, func(f finding.Finding) bool {
		_, leftOut := slices.BinarySearch(names, f.InstanceType)
		return leftOut
	})
	return names
}
