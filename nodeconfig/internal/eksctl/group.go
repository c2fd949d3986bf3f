package eksctl

import (
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

// group is one item of managedNodeGroups or nodeGroups.
type group struct {
	model.Group
	node     document.Node
	managed  bool
	selector *selector
}

func readGroup(cluster *model.Cluster, item document.Node, managed bool) *model.Group {
	g := &group{managed: managed}
	Fields.CheckItem(&g.Scope, item)
	g.node = g.Map(item)
	g.Name, g.At, g.NameAt = g.node.Get("name").Text(), item.Location(), g.node.Get("name").Location()
	g.Cluster, g.Launcher, g.Counted = cluster, nodesize.SelfManaged, true
	g.Prepare, g.EnablesWindows = g.prepare, true
	if managed {
		g.Launcher = nodesize.Managed
	}
	g.readCounts()
	g.readFamily()
	g.readTypes()
	g.readLabelsAndTaints()
	g.readCapacityType()
	g.readTags()
	g.Autoscaled = new(model.Scope).Bool(g.node.Get("iam", "withAddonPolicies", "autoScaler")).Value
	if ref := g.node.Get("launchTemplate"); managed && ref.Present() {
		g.TemplateRef = &model.TemplateRef{
			Kind: model.EC2Template, ID: ref.Get("id").Text(), Version: ref.Get("version").Text(), At: ref.Location(),
		}
		if g.TemplateRef.ID == "" {
			g.Invalid(ref, "eksctl needs the id of the launchTemplate")
		}
	} else {
		g.Template = &model.LaunchTemplate{At: g.At, Image: g.readImage(), Enclave: g.Bool(g.node.Get("enclaveEnabled"))}
	}
	return &g.Group
}

// readCounts has a scope of its own, because a node's size does not depend on them.
func (g *group) readCounts() {
	var counts model.Scope
	g.Min = counts.Integer(g.node.Get("minSize"))
	g.Desired = counts.Integer(g.node.Get("desiredCapacity"))
	g.Max = counts.Integer(g.node.Get("maxSize"))
	if g.managed {
		g.ReleaseVersion = counts.Text(g.node.Get("releaseVersion"))
	}
	g.Include(model.Scope{Findings: counts.Findings})
}

var (
	windowsFamily = document.Pattern(`^windowsserver20(19|22|25)(core|full)container$`)
	ubuntuFamily  = document.Pattern(`^ubuntu(pro)?2[0246]04$`)
)

func (g *group) readFamily() {
	family := g.Text(g.node.Get("amiFamily"))
	g.OS = model.Value[nodesize.OS]{State: family.State, At: family.At}.Or(nodesize.AL2023)
	switch name := strings.ToLower(family.Value); {
	case name == "" || ubuntuFamily().MatchString(name):
	case name == "amazonlinux2023":
		g.OS.Value = nodesize.AL2023
	case name == "amazonlinux2":
		g.OS.Value = nodesize.AL2
	case name == "bottlerocket" || name == "bottlerocketfips":
		g.OS.Value = nodesize.Bottlerocket
	case windowsFamily().MatchString(name):
		g.OS.Value = nodesize.Windows
	default:
		g.Stop(finding.AMIMismatch.At(family.At, "%s is not an amiFamily of eksctl", spelling.Quote(family.Value)).
			Advise("Use AmazonLinux2023, Bottlerocket or another from its documentation"))
	}
}

func (g *group) readImage() model.Image {
	ami := g.node.Get("ami")
	switch ami.Text() {
	case "":
		return model.Image{}
	case "auto", "auto-ssm", "static":
		if g.managed {
			g.Add(finding.InvalidSetting.At(ami.Location(), "eksctl takes only an image's id as the ami of a managed group").
				Advise("Remove it"))
		}
		return model.Image{}
	}
	if g.OS.State == model.Defaulted {
		g.Invalid(ami, "eksctl needs an amiFamily with a custom ami")
	}
	return model.Image{Origin: model.Custom, OS: model.Given(g.OS.Value, g.OS.At), At: ami.Location()}
}

// readTags reports nothing, since no size depends on them.
func (g *group) readTags() {
	g.Tags = map[string]model.Value[string]{}
	for _, f := range g.node.Get("tags").Fields() {
		g.Tags[f.Key()] = new(model.Scope).Text(f)
	}
}

func (g *group) readLabelsAndTaints() {
	taints := g.node.Get("taints")
	g.Labels, g.Taints = model.Labels(g.node.Get("labels")), model.Taints(taints)
	// A self-managed group may also write key: "value:effect".
	for _, f := range taints.Fields() {
		g.Taints = append(g.Taints, model.TaintOf(f.Key(), f.Text()))
	}
}

// readCapacityType leaves open that of a group on reserved capacity.
func (g *group) readCapacityType() {
	switch spot := new(model.Scope).Bool(g.node.Get("spot")); {
	case !g.managed:
		shares := g.node.Get("instancesDistribution")
		g.CapacityType = model.CapacityTypeOf(shares.Get("onDemandBaseCapacity"), shares.Get("onDemandPercentageAboveBaseCapacity"))
	case g.node.Get("instanceMarketOptions").Present():
	case spot.Value:
		g.CapacityType = model.Spot
	case spot.State == model.Set || spot.State == model.Unset:
		g.CapacityType = "ON_DEMAND"
	}
}
