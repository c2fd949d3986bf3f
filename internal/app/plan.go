package app

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/maxpods"
	"github.com/nodesize/nodesize/nodeconfig"
	"github.com/nodesize/nodesize/plan"
	"github.com/nodesize/nodesize/warmpool"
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
	Groups                      []GroupName
	Pods, Workloads, DaemonSets int
	// Incomplete says that a file was not read, so that there may be more pods. No ignored finding hides that.
	Incomplete bool
	// SubnetAddresses is what all the nodes hold, or 0 if that is not known.
	SubnetAddresses int
	Prices          []instanceinfo.PriceSource
	// ArmUnasked says that Arm nodes are in the plan because they were allowed, whatever the pods say.
	ArmUnasked bool
}

// ParseShare reads a share such as 10% or 0.1.
func ParseShare(text string) (float64, error) {
	number, isPercent := strings.CutSuffix(strings.TrimSpace(text), "%")
	share, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if isPercent {
		share /= 100
	}
	if err != nil || !(share >= 0 && share < 1) {
		return 0, errors.New("must be a share from 0 to below 100%, such as 10% or 0.1")
	}
	return share, nil
}

// Plan finds the cheapest of the request's nodes for the manifests.
func Plan(r Request, p PlanRequest) (*Fleet, error) {
	offer, err := loadOffer(r)
	if err != nil {
		return nil, err
	}
	workloads, findings, err := plan.Read(p.Manifests, p.Replicas)
	if err != nil {
		return nil, err
	}
	f := &Fleet{Options: p.Options, Groups: offer.names}
	f.Incomplete = slices.ContainsFunc(findings, func(f finding.Finding) bool {
		return f.ID == finding.NotRead || f.ID == finding.UnreadableFile // only the record of files gives these
	})
	for _, w := range workloads {
		if w.DaemonSet {
			f.DaemonSets++
		} else {
			f.Workloads, f.Pods = f.Workloads+1, f.Pods+w.Replicas
		}
	}
	if f.Pods == 0 {
		return nil, noPods(findings)
	}
	if f.Plan, err = plan.Fleet(workloads, offer.groups, p.Options); err != nil {
		return nil, err
	}
	if offer.knowsCNI { // the manifests' only such finding is about the CNI's settings
		findings = slices.DeleteFunc(findings, func(f finding.Finding) bool { return f.ID == finding.SettingIgnored })
	}
	f.Findings = r.Policy.Filter(slices.Concat(offer.findingsFor(f.Plan), findings, f.Findings))
	f.SubnetAddresses = subnetAddresses(f.Plan)
	var priced []instanceinfo.InstanceInfo
	for _, n := range f.Nodes {
		priced = append(priced, n.Node.Instance)
		f.ArmUnasked = f.ArmUnasked || n.Node.Instance.Architecture == instanceinfo.Arm && !offer.groups[n.Group].Shortlist
	}
	for _, single := range f.SingleType {
		priced = append(priced, single.Node.Instance)
	}
	f.Prices = r.Catalog.PriceSources(priced...)
	return f, nil
}

func noPods(findings []finding.Finding) error {
	problems := []error{errors.New("the manifests hold no pods to plan for, apart from any DaemonSets")}
	for _, f := range findings {
		problems = append(problems, fmt.Errorf("%s: %s", f.Where(), f.Message()))
	}
	return errors.Join(problems...)
}

// offer is the nodes that a plan may use. Its slices are by group.
type offer struct {
	groups []plan.Group
	names  []GroupName
	// findings are kept only for the types that the plan uses, and always are kept whatever it uses.
	findings [][]finding.Finding
	always   []finding.Finding
	// choices counts the nodes of all groups.
	choices int
	// knowsCNI says that some group was given settings of the CNI.
	knowsCNI bool
}

func loadOffer(r Request) (*offer, error) {
	given := r.Types
	if len(given) == 0 {
		r.Types = []string{"*"}
	}
	s, err := Load(r)
	if err == nil {
		err = s.RequireTypes()
	}
	if err != nil {
		return nil, err
	}
	listed := 0
	for i := range s.config.Groups {
		listed += len(s.config.Groups[i].InstanceTypes)
	}
	if listed > plan.MaxChoices && len(given) == 0 {
		return nil, plan.ErrTooManyChoices
	}
	o := &offer{always: s.FileFindings()}
	hasTypes := slices.ContainsFunc(s.config.Groups, func(g nodeconfig.Group) bool { return !g.AnyType && !g.SizedElsewhere })
	for i := range s.config.Groups {
		if config := &s.config.Groups[i]; config.AnyType && hasTypes && len(given) == 0 {
			r.note("%s names no instance type, so the plan uses only the groups that do.", config.Location.Where())
		} else {
			o.add(config, s.size(i), given)
		}
		if o.choices > plan.MaxChoices { // what a glob gives shows only once a group is sized
			return nil, plan.ErrTooManyChoices
		}
	}
	return o, nil
}

func (o *offer) add(config *nodeconfig.Group, sized Group, patterns []string) {
	g := plan.Group{Nodes: sized.offeredNodes(), Labels: config.Labels, Taints: config.Taints, Limits: corev1.ResourceList{}}
	if g.Shortlist = config.AnyType && len(patterns) == 0; !config.AnyType {
		g.Name = cmp.Or(config.NameOnNodes, config.Name)
	}
	// A file that is not read for labels, such as an autoscaling group's, may give the nodes any.
	g.OpenLabel = func(key string) bool {
		_, isOpen := config.OpenLabels[key]
		return isOpen || config.MoreLabels || config.Labels == nil
	}
	if g.LabelValues = config.OpenLabels; config.CapacityType != "" && config.Settings.Launcher == nodesize.Managed {
		g.Labels = map[string]string{"eks.amazonaws.com/capacityType": config.CapacityType}
		maps.Copy(g.Labels, config.Labels)
	}
	maps.Copy(g.Limits, config.Limits)
	if config.MaxSize != nil {
		g.Limits[plan.ResourceNodes] = quantity.OfCount(max(*config.MaxSize, 0))
	}
	g.MinNodes, g.Weight = *cmp.Or(config.Replicas, config.MinSize, new(int)), config.Weight
	o.choices += len(g.Nodes)
	s := &config.Settings
	o.knowsCNI = o.knowsCNI || s.CNIKind != "" || s.CNI != maxpods.CNI{} || s.WarmTargets != warmpool.Targets{}
	o.groups, o.names = append(o.groups, g), append(o.names, GroupName{sized.Name, sized.Label})
	o.findings = append(o.findings, sized.Findings)

	// A search is not at fault for the types that it cannot use, but a list is.
	const longestList = 40
	isListed := func(name string) bool {
		return !config.AnyType && len(sized.Nodes) <= longestList ||
			slices.ContainsFunc(patterns, func(p string) bool { return strings.EqualFold(strings.TrimSpace(p), name) })
	}
	usable := map[string]bool{}
	var unpriced []string
	severity := finding.Info
	for i := range g.Nodes {
		n := &g.Nodes[i]
		name := n.Instance.InstanceType
		if usable[name] = n.Err() == nil; usable[name] && n.Instance.USDPerHour == 0 && !g.Shortlist {
			if unpriced = append(unpriced, name); isListed(name) {
				severity = finding.Warning
			}
		}
	}
	noneUsable := !slices.Contains(slices.Collect(maps.Values(usable)), true)
	for _, f := range sized.Findings {
		if f.InstanceType == "" || !usable[f.InstanceType] && (noneUsable || isListed(f.InstanceType)) {
			o.always = append(o.always, f)
		}
	}
	if len(unpriced) > 0 {
		names := unpriced[0]
		if len(unpriced) > 1 {
			names += fmt.Sprintf(" and %d more", len(unpriced)-1)
		}
		f := finding.IncompleteInstanceData.At(config.Location, "The plan leaves out %s, for want of a price", names)
		f.Group = sized.Name
		o.always = append(o.always, f.As(severity).Advise("Give usdPerHour in a catalog file"))
	}
}

func (o *offer) findingsFor(p *plan.Plan) []finding.Finding {
	used := make([][]string, len(o.groups))
	for _, n := range p.Nodes {
		if name := n.Node.Instance.InstanceType; !slices.Contains(used[n.Group], name) {
			used[n.Group] = append(used[n.Group], name)
		}
	}
	findings := o.always
	for group, all := range o.findings {
		for _, f := range all {
			if slices.Contains(used[group], f.InstanceType) {
				findings = append(findings, f)
			}
		}
	}
	return findings
}

func subnetAddresses(p *plan.Plan) int {
	total := 0
	for _, n := range p.Nodes {
		held, err := n.Node.Pool(n.PodAddresses)
		if err != nil {
			return 0
		}
		total += held.SubnetAddresses * n.Count
	}
	return total
}
