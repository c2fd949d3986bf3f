package terraform

import (
	"slices"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/nodeconfig/internal/awsresource"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
	"github.com/nodesize/nodesize/nodeconfig/internal/tfeval"
)

// cluster is an EKS cluster, or what an add-on says of one that is not in the file.
type cluster struct {
	*model.Cluster
	// addOn is the VPC CNI's.
	addOn *resource
	// addOnFollows holds the addresses, without keys, of the resources and modules that are applied before the add-on.
	addOnFollows map[string]bool
	// gainsPrefixes says that the plan switches prefix delegation on.
	gainsPrefixes bool
}

func (t *translation) readClusters() {
	t.clusters = map[*resource]*cluster{}
	t.clustersByName = map[string][]*resource{}
	t.outside = map[string]*cluster{}
	// A data source counts only for a cluster that the file does not make.
	for _, r := range slices.Concat(t.managed(clusterType), t.byType[clusterType]) {
		name := r.text("name")
		if t.clusters[r] != nil || r.isData && (r.isDeferred() || t.clustersByName[name] != nil) {
			continue
		}
		t.clusters[r] = &cluster{Cluster: awsresource.Cluster(r.node())}
		t.clustersByName[name] = append(t.clustersByName[name], r)
		t.Clusters = append(t.Clusters, t.clusters[r].Cluster)
	}
	for _, r := range t.managed(addOnType) {
		if addOn := awsresource.AddOn(r.node()); addOn != nil {
			t.readAddOn(r, addOn)
		}
		awsresource.ReportOpenAddOn(&t.Scope, r.node())
		t.AddOns = append(t.AddOns, awsresource.AddOnPods(r.node()))
	}
	for _, r := range t.managed(fargateType) {
		t.Fargate = append(t.Fargate, awsresource.FargateProfile(r.node())...)
	}
}

func (t *translation) readAddOn(r *resource, addOn *model.Cluster) {
	if r.isAssumed("configuration_values") {
		addOn.Add(r.assumption("configuration_values", "the CNI's defaults"))
	}
	if open := r.undecided; open != nil && r.get("configuration_values").Present() && !r.module.hasClusterOn(open) {
		addOn.Add(finding.NotSized.At(r.at(),
			"%.100s is not known here, so this add-on may not exist. The figures assume that it does", open.What).
			Advise("%s", open.Advice))
	}
	c := t.attachNetwork(addOn, t.clusterOf(r, addOn.Name, r.scope().follow(r.arguments()["cluster_name"], clusterType)))
	if c == nil {
		c = &cluster{Cluster: addOn}
		t.outside[addOn.Name] = c
	}
	c.addOn, c.addOnFollows = r, r.prerequisites()
	hadPrefixes := false
	if earlier := awsresource.AddOn(r.before().node()); earlier != nil {
		hadPrefixes = earlier.CNI.Value.Linux.PrefixDelegation
	}
	c.gainsPrefixes = (r.isCreated() || r.isUpdated()) && !hadPrefixes
}

// hasClusterOn is true of a module whose cluster depends on the same unknown, and so exists only with its add-ons.
func (m *module) hasClusterOn(open *tfeval.Undecided) bool {
	return slices.ContainsFunc(m.byType[clusterType], func(c *resource) bool {
		return c.undecided != nil && c.undecided.Unknown == open.Unknown
	})
}

// attachNetwork gives a cluster the CNI of an add-on or a chart. Without a cluster, it leaves the model to find one.
func (t *translation) attachNetwork(network *model.Cluster, c *cluster) *cluster {
	switch {
	case c != nil:
		c.CNI = network.CNI
		c.Include(network.Scope)
	case network.Name == "" && len(t.clusters) > 1:
		t.Add(finding.NotSized.At(network.At,
			"The file does not show which cluster these CNI settings are for, so the figures leave them out").
			Advise("Give the settings in .nodesize.yaml"))
	default:
		t.Clusters = append(t.Clusters, network)
	}
	return c
}

// clusterOf finds a resource's cluster by its name, by what it refers to, or else by the modules around it.
func (t *translation) clusterOf(r *resource, name string, referred []*resource) *cluster {
	fits := func(c *resource) bool { return t.clusters[c] != nil && (name == "" || t.clusters[c].Name == name) }
	if named := only(t.clustersByName[name]); named != nil && name != "" {
		return t.clusters[named]
	}
	if c := only(referred); fits(c) {
		return t.clusters[c]
	}
	for m := r.module; m != nil; m = m.parent {
		if c := only(m.byType[clusterType]); fits(c) {
			return t.clusters[c]
		}
	}
	if len(t.clusters) == 1 {
		for c := range t.clusters {
			if fits(c) {
				return t.clusters[c]
			}
		}
	}
	return nil
}

// before returns the resource as it is before the plan's change.
func (r *resource) before() *resource {
	return &resource{step: r.step, address: r.address, kind: r.kind, file: r.file, module: r.module, values: r.earlier}
}

// prerequisites returns what depends_on names, on the resource and on the modules around it, or else what the state records.
func (r *resource) prerequisites() map[string]bool {
	all := map[string]bool{}
	if r.config() == nil {
		for _, address := range r.dependencies {
			all[address] = true
		}
	}
	for m, d := r.module, r.config(); m != nil && d != nil; m, d = m.parent, m.call {
		for _, reference := range d.DependsOn {
			var names []string
			for _, s := range parseSteps(reference) {
				names = append(names, s.name)
			}
			all[m.prefix()+strings.Join(names, ".")] = true
		}
	}
	return all
}

// checkOrder warns of a managed group whose max pods EKS works out before it can see prefix delegation.
func (c *cluster) checkOrder(g *model.Group, r *resource) {
	if c.addOn == nil || !c.CNI.Value.Linux.PrefixDelegation {
		return
	}
	follows := c.addOnFollows[r.module.prefix()+r.declared()]
	for m := r.module; m.parent != nil; m = m.parent {
		follows = follows || c.addOnFollows[m.parent.prefix()+"module."+m.name]
	}
	const risk = "EKS works out a group's max pods when it makes the group, so its nodes may keep the lower max pods of a cluster without prefixes"
	var f finding.Finding
	switch {
	case c.gainsPrefixes && !r.isCreated():
		f = finding.SettingIgnored.At(c.addOn.at(), "The plan switches prefix delegation on after this group was made. "+risk).
			Advise("Replace the group afterwards, or set max pods in its user data")
	case follows && (c.gainsPrefixes || !r.isCreated()):
		f = finding.SettingIgnored.At(c.addOn.at(), "The add-on depends on this group, so prefix delegation is switched on after it. "+risk).
			Advise("Apply the add-on first, which in terraform-aws-modules/eks is before_compute = true")
	default:
		return
	}
	alsoPrepare(g, func(l *model.Launch) {
		setsMaxPods := slices.ContainsFunc(l.Template.UserData.Layers, func(layer nodesize.Layer) bool { return layer.Kubelet.MaxPods != nil })
		if l.Template.Image.Origin == model.ByLauncher &&
			!platform.OSOf(l.Settings.OS).AdvertisesAddresses && !c.IPv6.Value && !setsMaxPods {
			l.Add(f)
		}
	})
}

func alsoPrepare(g *model.Group, prepare func(*model.Launch)) {
	earlier := g.Prepare
	g.Prepare = func(l *model.Launch) {
		if earlier != nil {
			earlier(l)
		}
		prepare(l)
	}
}
