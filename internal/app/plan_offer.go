package app

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/engine"
	"github.com/nodesize/nodesize/internal/nodelabels"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/internal/source"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/maxpods"
	"github.com/nodesize/nodesize/nodeconfig"
	"github.com/nodesize/nodesize/plan"
	"github.com/nodesize/nodesize/warmpool"
)

// offer is the nodes that a plan may use. Its slices are by group.
type offer struct {
	config *nodeconfig.Config
	groups []plan.Group
	// indexes are those in the config.
	indexes []int
	names   []GroupName
	// findings are kept only for the types that the plan uses, and always are kept whatever it uses.
	findings [][]finding.Finding
	always   []finding.Finding
	// choices counts the nodes of all groups.
	choices int
	// knowsCNI says that some group was given settings of the CNI.
	knowsCNI bool
}

// loadOffer takes the pods' word for it that the CNI gives branch ENIs, if nothing else describes the nodes.
func loadOffer(r engine.Request, branchENIs bool) (*offer, error) {
	given := r.Types
	if len(given) == 0 {
		r.Types = []string{"*"}
	}
	s, err := engine.Load(r)
	if err == nil {
		err = s.RequireTypes()
	}
	if err == nil {
		err = requireOneEnvironment(s.Config.Groups)
	}
	if err != nil {
		return nil, err
	}
	listed := 0
	for i := range s.Config.Groups {
		listed += len(s.Config.Groups[i].InstanceTypes)
	}
	if listed > plan.MaxChoices && len(given) == 0 {
		return nil, plan.ErrTooManyChoices
	}
	o := &offer{config: s.Config, always: s.Config.Findings}
	if r.Files == nil && branchENIs && !setsCNI(&s.Config.Groups[0].Settings) {
		s.Config.Groups[0].Settings.CNI.PodENI = true
		r.Notef("Some pods have security groups of their own, so the plan takes ENABLE_POD_ENI to be on.")
	}
	var untyped []string
	hasTypes := slices.ContainsFunc(s.Config.Groups, func(g nodeconfig.Group) bool { return !g.AnyType && !g.SizedElsewhere })
	for i := range s.Config.Groups {
		if config := &s.Config.Groups[i]; config.AnyType && hasTypes && len(given) == 0 {
			untyped = append(untyped, cmp.Or(config.Name, config.Location.File))
		} else {
			o.add(config, s.Size(i), given)
			o.indexes = append(o.indexes, i)
		}
		if o.choices > plan.MaxChoices { // what a glob gives shows only once a group is sized
			return nil, plan.ErrTooManyChoices
		}
	}
	if untyped != nil {
		r.Notef("The plan leaves out what names no instance type: %s.", spelling.FirstFew(untyped))
	}
	return o, nil
}

// requireOneEnvironment refuses groups that never run in one cluster, whose minimum sizes would all be paid for.
func requireOneEnvironment(groups []nodeconfig.Group) error {
	names := map[string]bool{}
	for i := range groups {
		names[groups[i].Environment] = true
	}
	delete(names, "")
	if len(names) < 2 {
		return nil
	}
	return fmt.Errorf("a plan is for one cluster, but the groups are of several environments: %s; "+
		"choose one with --var-file, --workspace or --values, or give only its folder", spelling.FirstFew(slices.Sorted(maps.Keys(names))))
}

func (o *offer) add(config *nodeconfig.Group, sized engine.Group, patterns []string) {
	g := plan.Group{
		Nodes: offeredNodes(&sized), Labels: config.Labels, Taints: slices.DeleteFunc(slices.Clone(config.Taints), clearsItself),
		Limits: corev1.ResourceList{}, MinValues: config.MinValues, Devices: config.DeclaredDevices,
	}
	switch {
	case config.Replicas != nil:
		g.Choice = plan.CheapestType
	case !config.AnyType && !platform.LauncherOf(config.Settings.Launcher).HasPools:
		g.Choice = plan.AnyType
	}
	g.Shortlist = config.AnyType && len(patterns) == 0
	if !config.AnyType {
		g.Name = cmp.Or(config.NameOnNodes, config.Name)
	}
	// A file that is not read for labels, such as an autoscaling group's, may give the nodes any.
	g.OpenLabel = func(key string) bool {
		_, isOpen := config.OpenLabels[key]
		return isOpen || config.MoreLabels || config.Labels == nil
	}
	g.LabelValues = config.OpenLabels
	if config.CapacityType != "" && platform.LauncherOf(config.Settings.Launcher).IsNodeGroup {
		g.Labels = map[string]string{nodelabels.GroupCapacityType: config.CapacityType}
		maps.Copy(g.Labels, config.Labels)
	}
	maps.Copy(g.Limits, config.Limits)
	if config.MaxSize != nil {
		g.Limits[plan.ResourceNodes] = quantity.OfCount(max(*config.MaxSize, 0))
	}
	g.MinNodes, g.Weight = *cmp.Or(config.Replicas, config.MinSize, new(int)), config.Weight
	o.choices += len(g.Nodes)
	o.knowsCNI = o.knowsCNI || setsCNI(&config.Settings)
	o.groups, o.names = append(o.groups, g), append(o.names, GroupName{sized.Name, sized.Label})
	o.findings = append(o.findings, sized.Findings)
	o.reportUnusable(config, &sized, &g, patterns)
}

// reportUnusable keeps the findings of the types that the plan cannot use. A list is at fault for those, but a search is not.
func (o *offer) reportUnusable(config *nodeconfig.Group, sized *engine.Group, g *plan.Group, patterns []string) {
	const longestList = 40
	isListed := func(name string) bool {
		return !config.AnyType && len(sized.Nodes) <= longestList || isNamed(name, patterns)
	}
	usable := map[string]bool{}
	var unpriced []string
	severity := finding.Info
	for i := range g.Nodes {
		n := &g.Nodes[i]
		name := n.Instance.InstanceType
		if usable[name] = n.Err() == nil; usable[name] && n.Instance.USDPerHour == 0 && !g.Shortlist {
			unpriced = append(unpriced, name)
			if isListed(name) {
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
		f := finding.IncompleteInstanceData.At(config.Location, "The plan leaves out %s, for want of a price", spelling.First(unpriced, 1))
		f.Group = sized.Name
		o.always = append(o.always, f.As(severity).Advise("Give usdPerHour in a catalog file"))
	}
}

// isPartial is true if the files define nodes that could not be read or sized, and that the plan therefore lacks.
func (o *offer) isPartial() bool {
	for i := range o.groups {
		if len(o.groups[i].Nodes) == 0 && slices.ContainsFunc(o.findings[i], leavesOpen) {
			return true
		}
	}
	return slices.ContainsFunc(o.config.Outcomes, func(file nodeconfig.Outcome) bool { return file.Fate == source.NotRead })
}

func (o *offer) findingsFor(p *plan.Plan) []finding.Finding {
	used := make([][]string, len(o.groups))
	for _, n := range p.Nodes {
		if name := n.Node.Instance.InstanceType; !slices.Contains(used[n.Group], name) {
			used[n.Group] = append(used[n.Group], name)
		}
	}
	findings := slices.Clone(o.always)
	for group, all := range o.findings {
		if config := &o.config.Groups[o.indexes[group]]; config.MoreTaints && used[group] != nil {
			f := finding.ConstraintNotApplied.At(config.Location,
				"The user data sets taints that are not known here, which the plan leaves out")
			f.Group = config.Name
			findings = append(findings, f.Advise("Write them out"))
		}
		for _, f := range all {
			if slices.Contains(used[group], f.InstanceType) {
				findings = append(findings, f)
			}
		}
	}
	return findings
}

// clearsItself is true of the taints that keep pods off a node only until an agent has started there.
func clearsItself(t corev1.Taint) bool {
	return strings.HasSuffix(t.Key, "/agent-not-ready") || strings.HasSuffix(t.Key, "/unregistered") ||
		strings.HasSuffix(t.Key, "/uninitialized") || strings.Contains(t.Key, "-taint.cluster-autoscaler.kubernetes.io/")
}

func setsCNI(s *nodesize.Settings) bool {
	return s.CNIKind != "" || s.CNI != maxpods.CNI{} || s.WarmTargets != warmpool.Targets{}
}

// subnets returns what all the nodes take from their subnets, or 0 if that is not known, and the subnets that hold less.
func (o *offer) subnets(p *plan.Plan) (addresses int, findings []finding.Finding) {
	var fleet []nodeconfig.Launched
	for _, n := range p.Nodes {
		if held, err := n.Node.Pool(n.PodAddresses); err == nil {
			fleet = append(fleet, nodeconfig.Launched{Group: o.indexes[n.Group], Count: n.Count, Pool: held})
			addresses += held.SubnetAddresses * n.Count
		}
	}
	if len(fleet) < len(p.Nodes) {
		addresses = 0
	}
	return addresses, o.config.CheckFleet(fleet)
}

// offeredNodes leaves out the types that the region lacks, unless that is all of them: the record may be out of date.
func offeredNodes(g *engine.Group) []nodesize.Node {
	nodes := g.Nodes
	for _, f := range g.Findings {
		if f.ID == finding.TypeNotOffered {
			nodes = slices.DeleteFunc(slices.Clone(nodes), func(n nodesize.Node) bool { return n.Instance.InstanceType == f.InstanceType })
		}
	}
	if len(nodes) == 0 {
		return g.Nodes
	}
	return nodes
}
