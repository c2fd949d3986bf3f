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
	"github.com/nodesize/nodesize/internal/engine"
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

	// remarks are the type's findings that matter only if its row is shown.
	remarks []finding.Finding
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

// GroupName is a group's name and its [engine.Group.Label].
type GroupName struct{ Name, Label string }

// Ranking is the answer of `fit`. Of the findings about types whose rows are cut off, it has those that fail the run.
type Ranking struct {
	engine.Summary
	Fits iter.Seq[Fit]
	// CutOff counts the fits beyond the order's Top.
	CutOff      int
	GPUResource corev1.ResourceName
}

// FitKeys lists what fits can be sorted by, the default first.
func FitKeys() []string { return []string{"cost", "waste", "pods", "name"} }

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

// Rank fits a workload to the request's types, or to those that `plan` offers. The order's Sort is one of [FitKeys].
func Rank(r engine.Request, workload nodesize.Workload, order Order) (*Ranking, error) {
	s, err := engine.Load(r)
	if err != nil {
		return nil, err
	}
	s.LastResort = []string{"*"}
	if err := s.RequireTypes(); err != nil {
		return nil, err
	}
	ranking := &Ranking{GPUResource: workload.GPUResource}
	ranking.Add(r.Policy.Filter(reviewWorkload(workload)))
	ranking.Add(s.FileFindings())
	best := ranked[Fit]{compare: compareFits(order.Sort), top: order.Top, limit: maxSortedFits}
	architecture := cmp.Or(r.Filter.Architecture, instanceinfo.X86)
	offers := offers{catalog: r.Catalog, byType: map[string]*Offer{}}
	leftOut, isShortlist := map[string]bool{}, false
	for i := range s.Config.Groups {
		g := s.Group(i)
		unusable := leaveOutUnusable(&g, s.TypesFor(i))
		if s.LeavesTypesOpen(i) && keepDefaultTypes(&g, workload, architecture) {
			isShortlist, unusable = true, nil
		}
		for _, name := range unusable {
			leftOut[name] = true
		}
		fits, err := nodesize.Rank(g.Nodes, workload)
		if err != nil {
			return nil, err
		}
		group, remarks := &GroupName{g.Name, g.Label}, map[string][]finding.Finding{}
		if order.Top > 0 {
			remarks = takeRemarks(&g, fits, r.Policy)
		}
		for _, f := range fits {
			offer := offers.of(&f.Node.Instance)
			row := &Fit{
				Offer: offer, Group: group, Pods: f.Pods, LimitedBy: f.LimitedBy, Idle: f.Idle, Waste: f.Waste,
				remarks: remarks[offer.InstanceType],
			}
			if err := best.add(row); err != nil {
				return nil, err
			}
		}
		ranking.Add(g.Findings)
		ranking.CutOff += len(fits)
	}
	ranking.Fits = best.sorted()
	var shown []finding.Finding
	for f := range ranking.Fits {
		shown, ranking.CutOff = append(shown, f.remarks...), ranking.CutOff-1
	}
	ranking.Add(shown)
	if isShortlist && order.Sort == "cost" {
		if small, found := smallerAlternative(ranking.Fits); found {
			r.Notef("The smallest node within %d%% of the best cost per pod is %s, at $%.2f an hour.",
				nearPercent, small.InstanceType, small.USDPerHour)
		}
	}
	if isShortlist {
		r.Notef("These are the %s types that plan offers. Change that with '*', --cpu-architecture or --vcpus.", architecture)
	}
	if len(leftOut) > 0 {
		r.Notef("Left out %d types that would not join or whose size is unknown; `nodesize size` says why.", len(leftOut))
	}
	s.NoteIdle()
	return ranking, nil
}

const nearPercent = 10

// smallerAlternative is worth naming because the largest nodes, which share their overhead among most pods, come first.
func smallerAlternative(byCost iter.Seq[Fit]) (small Fit, found bool) {
	var best float64
	for f := range byCost {
		switch cost := f.USDPerPodHour(); {
		case best == 0:
			best, small = cost, f
		case cost > 0 && cost <= best*(100+nearPercent)/100 && f.USDPerHour < small.USDPerHour:
			small, found = f, true
		}
	}
	return small, found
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

// keepDefaultTypes keeps the types that `plan` would offer these pods, unless there are none, and says whether it did.
func keepDefaultTypes(g *engine.Group, w nodesize.Workload, architecture instanceinfo.Architecture) bool {
	isOffered := func(n nodesize.Node) bool {
		info := &n.Instance
		if info.Architecture != architecture || info.USDPerHour == 0 || w.Pod.GPUs == 0 && platform.IsAccelerated(info) {
			return false
		}
		fit, err := n.Fit(w)
		return err == nil && fit.Pods > 0 && platform.IsDefaultType(info)
	}
	if !slices.ContainsFunc(g.Nodes, isOffered) {
		return false
	}
	g.LeaveOut(func(n *nodesize.Node) bool { return !isOffered(*n) })
	return true
}

// takeRemarks takes from the group, by type, the findings that do not fail the run.
// A warning on a type that has no fit stays, since it says why.
func takeRemarks(g *engine.Group, fits []nodesize.Fit, policy engine.Policy) map[string][]finding.Finding {
	remarks := make(map[string][]finding.Finding, len(fits))
	for i := range fits {
		remarks[fits[i].Node.Instance.InstanceType] = nil
	}
	g.Findings = slices.DeleteFunc(g.Findings, func(f finding.Finding) bool {
		others, hasRow := remarks[f.InstanceType]
		if f.InstanceType == "" || policy.Fails(engine.Count([]finding.Finding{f})) || !hasRow && f.Severity > finding.Info {
			return false
		}
		remarks[f.InstanceType] = append(others, f)
		return true
	})
	return remarks
}

// leaveOutUnusable drops the unusable types that only a glob matched: a search is not at fault for them.
// If that is all of the group's types, the group is at fault, and the findings stay.
func leaveOutUnusable(g *engine.Group, patterns []string) (names []string) {
	if !g.AnyType {
		return nil
	}
	findings := slices.Clone(g.Findings)
	names = g.LeaveOut(func(n *nodesize.Node) bool {
		launched := !platform.LauncherNamed(n.Launcher()).Skips(&n.Instance)
		return !isNamed(n.Instance.InstanceType, patterns) && (!launched || n.Err() != nil)
	})
	if len(g.Nodes) == 0 {
		g.Findings, names = findings, nil
	}
	return names
}

// isNamed is true of a type that a pattern names outright, and not as a glob.
func isNamed(instanceType string, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(p string) bool { return strings.EqualFold(strings.TrimSpace(p), instanceType) })
}
