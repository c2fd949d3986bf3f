package awsresource

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

// ClusterTag starts the key of the tag that names an instance's cluster.
const ClusterTag = "kubernetes.io/cluster/"

// AutoScalingGroups translates an autoscaling group: into one group,
// and another for each override that has a template of its own.
func AutoScalingGroups(n document.Node, name string) []*model.Group {
	const maxTypes = 40
	g := model.Group{
		Name: name, At: n.Location(), Launcher: nodesize.SelfManaged, Counted: true, MaxTypes: maxTypes, MayNotBeNodes: true,
		Tags: tags(Field(n, "tags", "tag")), SubnetIDs: subnetIDs(Field(n, "vpcZoneIdentifier")),
		Region: model.RegionOfARN(Known(Field(n, "autoScalingGroupARN"))),
	}
	readCounts(&g, n, "desiredCapacity")
	distribution := Block(n, "mixedInstancesPolicy", "instancesDistribution")
	g.CapacityType = model.CapacityTypeOf(Field(distribution, "onDemandBaseCapacity"), Field(distribution, "onDemandPercentageAboveBaseCapacity"))
	g.ManagedAs = g.Tags["eks:nodegroup-name"].Value
	for key := range g.Tags {
		if cluster, ok := strings.CutPrefix(key, ClusterTag); ok {
			g.MayNotBeNodes = false
			if document.Placeholder(cluster) == "" {
				g.ClusterName = max(g.ClusterName, cluster)
			}
		}
	}
	mixed := Block(n, "mixedInstancesPolicy", "launchTemplate")
	g.TemplateRef = cmp.Or(templateRef(Block(mixed, "launchTemplateSpecification")), templateRef(Block(n, "launchTemplate")))
	if name := Field(n, "launchConfigurationName"); g.TemplateRef == nil && name.Placeholder()+name.Text() != "" {
		g.TemplateRef = &model.TemplateRef{Kind: model.LaunchConfiguration, Name: Known(name), At: name.Location(), Written: name}
	}
	report(AutoScalingFields, &g.Scope, n)
	for _, weight := range weights(n) {
		g.Min.State = model.Unknown
		if weight.Placeholder() == "" {
			g.WeightsAt = cmp.Or(g.WeightsAt, weight.Location())
		}
	}

	var shared []document.Node
	var groups []*model.Group
	overrides := g.List(Field(mixed, "overrides", "override"))
	if len(overrides) > 0 {
		g.FirstType = Known(Field(overrides[0], "instanceType"))
	}
	for i, override := range overrides {
		// All beneath an unknown override is unknown, which is no sign of a template.
		if ref := templateRef(Block(override, "launchTemplateSpecification")); ref != nil && override.Kind() != document.Unknown {
			own := withOverrides(g, override)
			own.Name, own.TemplateRef = fmt.Sprintf("%s (override %d)", name, i+1), ref
			// The counts are the whole group's, so they give no totals for a part of it.
			own.Min.State = model.Unknown
			groups = append(groups, own)
		} else {
			shared = append(shared, override)
		}
	}
	if len(shared) > 0 || len(overrides) == 0 {
		groups = slices.Insert(groups, 0, withOverrides(g, shared...))
	}
	return groups
}

// weights returns the fields that put a group's sizes in vCPUs, memory or capacity units, or may.
func weights(group document.Node) []document.Node {
	otherThan := func(plain, path string) []document.Node {
		return slices.DeleteFunc(follow(group, path), func(n document.Node) bool { return n.Value().Text == "" || n.Text() == plain })
	}
	return append(otherThan("units", "DesiredCapacityType"), otherThan("1", inOverride+"WeightedCapacity")...)
}

func withOverrides(g model.Group, overrides ...document.Node) *model.Group {
	g.Findings = slices.Clone(g.Findings)
	for _, override := range overrides {
		g.TypesAt = cmp.Or(g.TypesAt, override.Location())
		if name := g.Text(Field(override, "instanceType")); name.State == model.Set {
			g.Types = append(g.Types, name)
		}
		if requirements := Block(override, "instanceRequirements"); requirements.Present() && override.Kind() != document.Unknown {
			earlier := g.Prepare
			g.Prepare = func(l *model.Launch) {
				if earlier != nil {
					earlier(l)
				}
				selectTypes(l, requirements)
			}
		}
	}
	return &g
}
