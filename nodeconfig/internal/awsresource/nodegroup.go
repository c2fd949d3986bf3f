package awsresource

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
	"github.com/nodesize/nodesize/nodegroup"
)

// Stage says whether a resource is still to be made.
// Only then can AWS refuse it, and only afterwards does it show what AWS filled in.
type Stage bool

// The stages of a resource.
const (
	Planned  Stage = true
	Existing Stage = false
)

var amiTypePrefixes = map[string]nodesize.OS{
	"AL2023": nodesize.AL2023, "AL2": nodesize.AL2, "BOTTLEROCKET": nodesize.Bottlerocket, "WINDOWS": nodesize.Windows,
}

// OSOfAMIType returns "" for CUSTOM, and for a type that is not known.
func OSOfAMIType(amiType string) nodesize.OS {
	prefix, _, _ := strings.Cut(amiType, "_")
	return amiTypePrefixes[prefix]
}

// NodeGroup translates a managed node group.
func NodeGroup(n document.Node, stage Stage) *model.Group {
	const maxTypes = 20
	g := &model.Group{
		Name: Known(Field(n, "nodegroupName")), At: n.Location(), Launcher: nodesize.Managed, Counted: true,
		ClusterName: Known(Field(n, "clusterName")), TemplateRef: templateRef(Block(n, "launchTemplate")),
		DefaultType: "t3.medium", MaxTypes: maxTypes, Version: quiet((*model.Scope).Text, Field(n, "version")),
		Labels: model.Labels(Field(n, "labels")), Taints: model.Taints(Field(n, "taints", "taint")),
		Tags: tags(Field(n, "tags")), SubnetIDs: subnetIDs(Field(n, "subnets", "subnetIds")),
		CapacityType: Known(Field(n, "capacityType")), Region: model.RegionOfARN(Known(Field(n, "nodegroupArn"))),
	}
	scaling := Block(n, "scalingConfig")
	readCounts(g, scaling, "desiredSize")
	if !scaling.Present() {
		g.Min, g.Desired, g.Max = g.Min.Or(1), g.Desired.Or(2), g.Max.Or(2)
	}
	readAMIType(g, Field(n, "amiType"))
	g.DefaultImage = stage.defaultImage
	// With an image of the user's, this holds the image's id.
	if release := quiet((*model.Scope).Text, Field(n, "releaseVersion")); !strings.HasPrefix(release.Value, "ami-") {
		g.ReleaseVersion = release
	}
	g.DiskBytes = g.GiB(g.Number(Field(n, "diskSize")))
	types := Field(n, "instanceTypes")
	g.TypesAt = types.Location()
	for _, item := range g.List(types) {
		if name := g.Text(item); name.State == model.Set {
			g.Types = append(g.Types, name)
		}
	}
	for _, item := range Field(Block(n, "resources"), "autoScalingGroups").Items() {
		g.AutoScalingGroups = append(g.AutoScalingGroups, Field(item, "name").Text())
	}
	g.Prepare = func(l *model.Launch) {
		if stage == Planned {
			checkCombinations(l, g, n)
		}
		if strings.Contains(string(l.AMIType), "_ARM_") && len(l.Types) == 0 && !l.Selected && !l.Unsized {
			l.Stop(finding.NotSized.At(l.At, "The group names no instance type, and EKS does not document its default for an arm64 image").
				Advise("Name one"))
		}
		if l.TemplateRef != nil {
			l.DiskBytes = model.Value[int64]{}
		}
	}
	return g
}

func readCounts(g *model.Group, n document.Node, desired string) {
	number := (*model.Scope).Number
	g.Min = quiet(number, Field(n, "minSize"))
	g.Desired = quiet(number, Field(n, desired))
	g.Max = quiet(number, Field(n, "maxSize"))
}

func readAMIType(g *model.Group, n document.Node) {
	amiType := g.Text(n)
	os := OSOfAMIType(amiType.Value)
	g.AMIType = nodegroup.AMIType(amiType.Value)
	g.OS = model.Value[nodesize.OS]{Value: cmp.Or(os, nodesize.AL2023), State: model.Defaulted, At: amiType.At}
	if os != "" {
		g.OS.State = model.Set
	}
}

// defaultImage is for x86 without drivers, whatever the types. A group that exists has some AMI type, even if the file omits it.
func (stage Stage) defaultImage(version string) model.DefaultImage {
	image := model.DefaultImage{OS: nodesize.AL2023, AMIType: "AL2023_x86_64_STANDARD"}
	const firstWithAL2023 = 30
	var minor int
	if _, err := fmt.Sscanf(version, "1.%d", &minor); err == nil && minor < firstWithAL2023 {
		image = model.DefaultImage{OS: nodesize.AL2, AMIType: "AL2_x86_64"}
	}
	if stage == Existing {
		image.AMIType = ""
	}
	return image
}

// checkCombinations reports what EKS refuses to create.
func checkCombinations(l *model.Launch, g *model.Group, n document.Node) {
	refuse := func(at finding.Location, what string) {
		l.Add(finding.InvalidSetting.At(at, "EKS refuses a node group with %s", what).Advise("Remove one of the two"))
	}
	if len(g.Types) > 0 && l.Template.InstanceType.State == model.Set {
		refuse(g.TypesAt, "instance types both in the group and in its launch template")
	}
	if g.DiskBytes.State == model.Set && g.TemplateRef != nil {
		refuse(g.DiskBytes.At, "both a disk size and a launch template")
	}
	if l.Unsized { // whether there is an image may be what is not known
		return
	}
	for _, name := range []string{"amiType", "version", "releaseVersion"} {
		field := Field(n, name)
		if text := Known(field); l.Template.Image.Origin != model.ByLauncher && text != "" && text != string(nodegroup.CustomAMI) {
			refuse(field.Location(), "both "+field.Key()+" and an image in its launch template")
		}
	}
}
