package terraform

import (
	"slices"
	"strings"

	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/awsresource"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

func (t *translation) readSubnets() {
	t.subnets = map[*resource]*model.Subnet{}
	for _, r := range t.byType[subnetType] {
		t.subnets[r] = awsresource.Subnet(r.node())
		t.Subnets = append(t.Subnets, t.subnets[r])
	}
}

func (t *translation) readGroups() {
	resources := t.managed(nodeGroupType, autoScalingType)
	names := uniqueNames(resources)
	for _, r := range resources {
		if r.kind == nodeGroupType {
			t.readNodeGroup(r, names[r])
		} else {
			t.readAutoScalingGroup(r, names[r])
		}
	}
}

func (t *translation) readNodeGroup(r *resource, name string) {
	var s model.Scope
	var template model.LaunchTemplate
	_, linked := t.link(r, nestedBlock(r.node(), r.arguments(), "launch_template"), &s)
	if linked != nil {
		template = *linked
	}
	hasTemplate, hasImage := r.get("launch_template").Present(), template.Image.Origin != model.ByLauncher
	removeLeftovers(r, hasImage)
	g := awsresource.NodeGroup(r.node(), awsresource.Stage(r.isCreated()))
	g.Name, g.NameOnNodes, g.Template = name, g.Name, linked
	g.Include(s)
	if s.Unsized && linked == nil {
		g.Template = &template
	}

	if c := t.clusterOf(r, g.ClusterName, r.scope().follow(r.arguments()["cluster_name"], clusterType)); c != nil {
		g.Cluster = c.Cluster
		c.checkOrder(g, r)
	} else if c := t.outside[g.ClusterName]; c != nil {
		c.checkOrder(g, r)
	}
	if r.isAssumed("instance_types") && template.InstanceType.State == model.Unset && !s.Unsized {
		g.Add(r.assumption("instance_types", g.DefaultType))
	}
	if r.isAssumed("ami_type") && !hasImage && !s.Unsized {
		g.Add(r.assumption("ami_type", "EKS's default"))
		_, isKnown := r.module.argument("ami_type")
		g.AMITypeMayBeSet = !isKnown || !r.module.isEKSGroup()
	}
	if r.isAssumed("disk_size") && !hasTemplate {
		g.Add(r.assumption("disk_size", "the default size"))
	}
	reportDroppedArguments(g, r, hasTemplate)
	t.addGroup(g, r, "subnet_ids")
}

// removeLeftovers takes away what EKS has filled in, or will, and what would only mislead.
func removeLeftovers(r *resource, hasImage bool) {
	if hasImage && r.get("ami_type").Kind() == document.Unknown {
		r.remove("ami_type")
	}
	if r.isCreated() {
		return
	}
	// A plan that changes one of the two versions shows the other's old value, unless the source sets it.
	before := r.before()
	changes := func(name string) bool { return r.isUpdated() && r.text(name) != before.text(name) }
	isLeftOver := func(name string) bool {
		_, isLiteral := r.arguments()[name].literal()
		return !changes(name) && !isLiteral
	}
	if hasImage || changes("release_version") && isLeftOver("version") { // an image decides the kubelet's version
		r.remove("version")
	}
	if isLeftOver("release_version") {
		r.remove("release_version")
	}
}

func (t *translation) readAutoScalingGroup(r *resource, name string) {
	blocks := templateBlocks(r)
	for _, g := range awsresource.AutoScalingGroups(r.node(), name) {
		from := t.linkAutoScalingGroup(r, g, blocks)
		referred := clustersInTags(r)
		if from != nil {
			// An unknown user data that refers to a cluster is most likely a node's.
			inUserData := from.scope().follow(from.userDataExpression(), clusterType)
			referred = union([][]*resource{referred, inUserData})
			isOpen := len(inUserData) > 0 && g.Template != nil && g.Template.UserData.Unsized
			g.MayNotBeNodes = g.MayNotBeNodes && !isOpen && !tagsNodes(from)
		}
		g.MayNotBeNodes = g.MayNotBeNodes && len(clustersInTags(r)) == 0 && !r.module.isEKSGroup()
		if c := t.clusterOf(r, g.ClusterName, referred); c != nil {
			g.Cluster = c.Cluster
		}
		reportDroppedArguments(g, r, false)
		t.addGroup(g, r, "vpc_zone_identifier")
	}
}

// templateBlocks returns each place where an autoscaling group may name a launch template.
func templateBlocks(r *resource) []pairedBlock {
	policy := nestedBlock(r.node(), r.arguments(), "mixed_instances_policy")
	mixed := nestedBlock(policy.Node, policy.arguments, "launch_template")
	blocks := []pairedBlock{
		nestedBlock(r.node(), r.arguments(), "launch_template"),
		nestedBlock(mixed.Node, mixed.arguments, "launch_template_specification"),
	}
	overrides := mixed.Get("override").Items()
	for i, override := range overrides {
		b := nestedBlock(override, mixed.arguments.nested("override", i, len(overrides)), "launch_template_specification")
		b.isOverride = true
		blocks = append(blocks, b)
	}
	return blocks
}

// clustersInTags returns the clusters that the key of a tag refers to, as kubernetes.io/cluster/NAME does.
func clustersInTags(r *resource) []*resource {
	var found [][]*resource
	if tags := r.arguments()["tag"]; tags != nil {
		for _, tag := range tags.blocks {
			found = append(found, r.scope().follow(tag["key"], clusterType))
		}
	}
	return union(found)
}

// tagsNodes is true of a template that tags its instances as a cluster's.
func tagsNodes(template *resource) bool {
	return slices.ContainsFunc(template.get("tag_specifications").Items(), func(n document.Node) bool {
		return slices.ContainsFunc(n.Get("tags").Fields(), func(tag document.Node) bool {
			return strings.HasPrefix(tag.Key(), awsresource.ClusterTag)
		})
	})
}

// addGroup links the group's subnets if their ids are not all known.
func (t *translation) addGroup(g *model.Group, r *resource, subnets string) {
	r.noteUndecided(g)
	r.allowDrift(g)
	g.Region = t.regionOf(r)
	if _, isOpen := r.get(subnets).FirstUnknown(); isOpen {
		g.SubnetIDs = slices.DeleteFunc(slices.Clone(g.SubnetIDs), func(id string) bool { return id == "" })
		for _, subnet := range r.scope().follow(r.arguments()[subnets], subnetType) {
			if s := t.subnets[subnet]; !slices.Contains(g.SubnetIDs, s.ID) {
				g.Subnets = append(g.Subnets, s)
			}
		}
		if hasOtherSubnets(r, subnets, len(g.Subnets)+len(g.SubnetIDs)) {
			g.SubnetIDs = append(g.SubnetIDs, "")
		}
	}
	t.Groups = append(t.Groups, g)
}

// hasOtherSubnets is true of a list that is longer than the subnets found, or that refers to a value which leads to none.
func hasOtherSubnets(r *resource, attribute string, found int) bool {
	if length := len(r.get(attribute).Items()); length > 0 {
		return length > found
	}
	return slices.ContainsFunc(r.arguments()[attribute].allReferences(), func(reference []step) bool {
		isIndex := reference[0].name == "count" || reference[0].name == "each"
		return !isIndex && len(r.scope().followOne(reference, subnetType, false)) == 0
	})
}
