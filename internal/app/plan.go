package app

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/engine"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/plan"
)

// PlanRequest is what `plan` takes beyond the nodes.
type PlanRequest struct {
	Manifests iter.Seq[plan.File]
	Replicas  plan.Replicas
	plan.Options
}

// Fleet is the answer of `plan`. Its findings are all those that count, the nodes' and the manifests' too.
type Fleet struct {
	*plan.Plan
	Options plan.Options
	// Groups names each of the plan's groups.
	Groups []GroupName
	// Pods and Workloads are the manifests' own that need a node, without DaemonSets.
	Pods, Workloads, PodsOnFargate int
	// AddOns holds the namespace/name of each workload that is assumed beside them.
	AddOns []string
	// Caveats are why the fleet may be too small, each as a clause. No ignored finding hides one.
	Caveats []string
	// Incomplete says that a file was not read.
	Incomplete bool
	// Among names the types that the plan chose from.
	Among string
	// Today is nil unless the manifests have Node objects.
	Today *Today
	// SubnetAddresses is what all the nodes hold, or 0 if that is not known.
	SubnetAddresses int
	Prices          []instanceinfo.PriceSource
	// Spot says that some of the nodes, today's or the plan's, may be spot instances.
	Spot bool
	// ArmUnasked says that Arm nodes are in the plan because they were allowed, whatever the pods say.
	ArmUnasked bool
}

// Today is the nodes that run now. It is an object of `plan -o json`.
type Today struct {
	Nodes      int     `json:"nodes"`
	USDPerHour float64 `json:"usdPerHour"`
	// Unpriced counts those of the nodes that the price leaves out.
	Unpriced int `json:"unpricedNodes,omitempty"`
}

// Plan finds a cheap fleet of the request's nodes for the manifests.
func Plan(r engine.Request, p PlanRequest) (*Fleet, error) {
	if err := engine.CheckTypes(r.Catalog, r.Types); err != nil {
		return nil, err
	}
	cluster, err := plan.ReadCluster(p.Manifests, p.Replicas)
	if err != nil {
		return nil, err
	}
	offer, err := loadOffer(r, slices.ContainsFunc(cluster.Workloads, needsBranchENI))
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(cluster.Workloads, func(w plan.Workload) bool { return !w.DaemonSet }) {
		return nil, noPods(cluster.Findings)
	}
	if offer.knowsCNI { // the manifests' only such finding is about the CNI's settings
		cluster.Findings = slices.DeleteFunc(cluster.Findings, func(f finding.Finding) bool { return f.ID == finding.SettingIgnored })
	}
	if !p.NoDefaultDaemons {
		addAddOns(&cluster, offer.config.AddOns)
	}
	f := &Fleet{Options: p.Options, Groups: offer.names}
	workloads, err := f.leaveToFargate(cluster.Workloads, offer.config.Fargate)
	if err != nil {
		return nil, err
	}
	if f.Plan, err = plan.Fleet(workloads, offer.groups, p.Options); err != nil {
		return nil, err
	}
	f.count(workloads)
	if offer.isPartial() {
		f.warnOfUnplaced()
	}
	lackRequests := slices.ContainsFunc(f.Findings, func(f finding.Finding) bool { return f.ID == finding.UnusualSetting })
	addresses, ofSubnets := offer.subnets(f.Plan)
	f.SubnetAddresses = addresses
	f.Findings = slices.Concat(offer.findingsFor(f.Plan), cluster.Findings, f.Findings, ofSubnets)
	f.addCaveats(lackRequests)
	f.Findings = r.Policy.Filter(f.Findings)
	f.describeTypes(offer, len(r.Types) > 0)
	f.addPrices(r.Catalog, cluster.Nodes)
	return f, nil
}

// warnOfUnplaced lowers to a warning the error that a pod fits no node.
func (f *Fleet) warnOfUnplaced() {
	for i, said := range f.Findings {
		if said.ID == finding.PodDoesNotFit && said.Severity == finding.Error {
			f.Findings[i] = said.As(finding.Warning).AlsoAdvise("It may fit the nodes that could not be sized")
		}
	}
}

func needsBranchENI(w plan.Workload) bool {
	return slices.ContainsFunc(w.Template.Spec.Containers, func(c corev1.Container) bool {
		_, asks := c.Resources.Requests[platform.PodENI]
		return asks
	})
}

func (f *Fleet) count(workloads []plan.Workload) {
	for _, w := range workloads {
		switch {
		case w.DaemonSet:
		case w.Assumed:
			f.AddOns = append(f.AddOns, w.Namespace+"/"+w.Name)
		default:
			f.Workloads, f.Pods = f.Workloads+1, f.Pods+w.Replicas
		}
	}
}

func (f *Fleet) addCaveats(lackRequests bool) {
	count := func(ids ...finding.ID) (count int) {
		for i := range f.Findings {
			if slices.Contains(ids, f.Findings[i].ID) && f.Findings[i].Severity > finding.Info {
				count++
			}
		}
		return count
	}
	add := func(applies bool, clause string) {
		if applies {
			f.Caveats = append(f.Caveats, clause)
		}
	}
	f.Incomplete = count(finding.NotRead, finding.UnreadableFile) > 0
	add(f.Incomplete, "not all files were read")
	add(count(finding.NotSized, finding.UnresolvedValue, finding.ScriptMayOverride) > 0, "not all nodes were sized in full")
	add(count(finding.ConstraintNotApplied) > 0, "not all constraints were applied")
	add(lackRequests, "some pods have no requests")
	add(count(finding.PodDoesNotFit, finding.PodMayNotFit) > 0 && len(f.Unplaced) == 0, "some pods may stay Pending")
	add(count(finding.SubnetTooSmall) > 0, "its subnets lack addresses")
}

func (f *Fleet) describeTypes(o *offer, given bool) {
	hasArm := false
	for _, n := range f.Nodes {
		isArm := n.Node.Instance.Architecture == instanceinfo.Arm
		hasArm, f.ArmUnasked = hasArm || isArm, f.ArmUnasked || isArm && !o.groups[n.Group].Shortlist
		f.Spot = f.Spot || usesSpot(&o.config.Groups[o.indexes[n.Group]])
	}
	switch {
	case given:
		f.Among = "the given types"
	case !slices.ContainsFunc(o.groups, func(g plan.Group) bool { return g.Shortlist }):
		f.Among = "the groups' types"
	case hasArm:
		f.Among = "the default types that the pods allow"
	default:
		f.Among = "the default x86 types"
	}
}

func (f *Fleet) addPrices(catalog *instanceinfo.Catalog, running []plan.Node) {
	var priced []instanceinfo.InstanceInfo
	for _, n := range f.Nodes {
		priced = append(priced, n.Node.Instance)
	}
	for _, single := range f.SingleType {
		priced = append(priced, single.Node.Instance)
	}
	today, known := Today{Nodes: len(running)}, map[string]instanceinfo.InstanceInfo{}
	for _, n := range running {
		if _, seen := known[n.InstanceType]; !seen {
			known[n.InstanceType], _ = catalog.Lookup(n.InstanceType) // an unknown type has no price
			priced = append(priced, known[n.InstanceType])
		}
		price := known[n.InstanceType].USDPerHour
		today.USDPerHour, f.Spot = today.USDPerHour+price, f.Spot || n.Spot
		if price == 0 {
			today.Unpriced++
		}
	}
	today.USDPerHour = math.Round(today.USDPerHour*1e6) / 1e6
	if today.Nodes > 0 {
		f.Today = &today
	}
	f.Prices = catalog.PriceSources(priced...)
}

func noPods(findings []finding.Finding) error {
	problems := []error{errors.New("the manifests hold no pods to plan for, apart from any DaemonSets")}
	for _, f := range findings {
		problems = append(problems, fmt.Errorf("%s: %s", f.Where(), f.Message()))
	}
	return errors.Join(problems...)
}
