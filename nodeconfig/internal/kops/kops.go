// Package kops reads kOps's Cluster and InstanceGroup.
package kops

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
	"github.com/nodesize/nodesize/nodeconfig/internal/schema"
	"github.com/nodesize/nodesize/nodeconfig/internal/vpccni"
)

const apiGroup, formerAPIGroup = "kops.k8s.io", "kops"

// Fields is the table of both kinds.
var Fields = &schema.Table{Title: "kOps's Cluster and InstanceGroup", Sections: []schema.Section{
	{Title: "Cluster", Lenient: true, Fields: []schema.Field{
		{Path: "spec.networking.amazonvpc spec.networking.amazonVPC spec.networking.cilium.ipam", Effect: "With the VPC CNI, or Cilium's eni, the ENIs limit the pods"},
		{Path: "spec.cloudProvider", Effect: "The groups of another cloud are not sized"},
	}, Others: "spec.networkID spec.networking.networkID spec.warmPool.minSize spec.warmPool.maxSize"},
	{Title: "InstanceGroup", Lenient: true, Fields: []schema.Field{
		{Path: "spec.machineType spec.mixedInstancesPolicy.instances", Effect: "Choose the types"},
		{Path: "spec.role spec.rootVolumeSize spec.rootVolume.size", Effect: "Give the disk, which by default is 128 GiB, or 64 on the control plane"},
		{Path: "spec.minSize spec.maxSize", Effect: "Give the group's totals"},
		{Path: "spec.nodeLabels spec.taints", Effect: "Decide which pods a plan may place there"},
		{Path: "spec.manager spec.mixedInstancesPolicy.instanceRequirements", Effect: "Types that Karpenter or requirements choose are reported"},
	}},
	{Title: "Both", Lenient: true, Fields: []schema.Field{
		{Path: "spec.hooks spec.fileAssets spec.additionalUserData spec.sysctlParameters spec.volumeMounts", Effect: "Are reported if they mention a size"},
	}},
	kubeletFields.Beneath("spec.kubelet", "spec.masterKubelet", "spec.controlPlaneKubelet"),
}}

// Reader reads both kinds. Other tools have kinds of these names, so it allows no slip in the group.
func Reader() model.Reader {
	mentions := func(text string) bool {
		return model.ObjectKind{Group: apiGroup}.MentionedIn(text) || model.ObjectKind{Group: formerAPIGroup}.MentionedIn(text)
	}
	return model.Reader{Mentions: mentions, Words: []string{"kops/v1"}, ReadDocument: read}
}

func read(r *model.Reading, object document.Node) (bool, error) {
	group, _ := model.APIVersion(object)
	switch kind := object.Get("kind").Text(); {
	case group != apiGroup && group != formerAPIGroup:
		return false, nil
	case kind == "Cluster":
		r.Clusters = append(r.Clusters, readCluster(object))
	case kind != "InstanceGroup":
		return false, nil
	case object.Get("spec", "role").Text() != "Bastion": // which runs no kubelet
		r.Groups = append(r.Groups, readGroup(object))
	}
	return true, nil
}

// renamed returns a field that v1alpha3 calls otherwise than v1alpha2.
func renamed(inV1alpha2, inV1alpha3 document.Node) document.Node {
	if inV1alpha3.Present() {
		return inV1alpha3
	}
	return inV1alpha2
}

func readCluster(object document.Node) *model.Cluster {
	c := &model.Cluster{Name: object.Get("metadata", "name").Text(), At: object.Location(), KopsSpec: object.Get("spec")}
	Fields.Check(&c.Scope, object)
	networking := c.Map(c.KopsSpec, "networking")
	cni := model.CNI{Kind: nodesize.Overlay}
	if cilium := c.Map(networking, "cilium"); c.Text(cilium.Get("ipam")).Value == "eni" {
		cni.Kind = nodesize.CiliumENI
	}
	c.CNI = model.Given(cni, networking.Location())
	if vpc := renamed(networking.Get("amazonvpc"), networking.Get("amazonVPC")); vpc.Present() {
		vpccni.ReadVariables(c, c.Map(vpc).Get("env"))
	}
	return c
}

// group is an InstanceGroup.
type group struct {
	model.Group
	spec           document.Node
	isControlPlane bool
}

func readGroup(object document.Node) *model.Group {
	g := &group{}
	Fields.Check(&g.Scope, object)
	g.spec = g.Map(object, "spec")
	g.Name, g.At, g.NameAt = object.Get("metadata", "name").Text(), g.spec.Location(), object.Get("metadata", "name").Location()
	g.ClusterName = object.Get("metadata", "labels", apiGroup+"/cluster").Text()
	g.Launcher, g.Counted, g.Prepare = nodesize.Kops, true, g.prepare
	g.Template = &model.LaunchTemplate{At: g.At, WritesUserData: true}
	g.isControlPlane = slices.Contains([]string{"Master", "ControlPlane"}, g.Text(g.spec.Get("role")).Value)

	var counts model.Scope // no size depends on them
	g.Min, g.Max = counts.Integer(g.spec.Get("minSize")), counts.Integer(g.spec.Get("maxSize"))
	g.Desired = g.Min
	disk := renamed(g.spec.Get("rootVolumeSize"), g.Descend(g.spec, "rootVolume", "size"))
	g.DiskBytes = g.GiB(g.Integer(disk))
	if g.isControlPlane {
		g.DiskBytes = g.DiskBytes.Or(64 << 30)
	}
	g.readTypes()
	g.readLabelsAndTaints()
	return &g.Group
}

func (g *group) readTypes() {
	policy := g.Map(g.spec, "mixedInstancesPolicy")
	g.TypesAt = policy.Get("instances").Location()
	for _, item := range g.List(policy.Get("instances")) {
		g.Types = append(g.Types, g.Text(item))
	}
	if machine := g.spec.Get("machineType"); len(g.Types) == 0 {
		g.TypesAt = machine.Location()
		for name := range strings.FieldsFuncSeq(g.Text(machine).Value, func(r rune) bool { return r == ',' || r == ' ' }) {
			g.Types = append(g.Types, model.Given(name, g.TypesAt))
		}
	}
	g.Types = slices.DeleteFunc(g.Types, func(t model.Value[string]) bool { return !t.Known() })
	switch {
	case policy.Get("instanceRequirements").Present():
		g.Stop(finding.NotSized.At(policy.Get("instanceRequirements").Location(),
			"The types that these requirements select are not worked out"))
	case len(g.Types) == 0 && !g.Unsized:
		g.Stop(finding.NotSized.At(g.At, "The group names no type, and kOps or Karpenter chooses one by what the region offers").
			Advise("Set machineType"))
	}
}

func (g *group) readLabelsAndTaints() {
	g.Labels = model.Labels(g.spec.Get("nodeLabels"))
	g.Taints = taintsOf(g.spec, g.spec.Get("kubelet"))
	if g.isControlPlane {
		g.Taints = append(g.Taints, model.ParseTaint("node-role.kubernetes.io/control-plane:NoSchedule"))
	} else if g.spec.Get("role").Text() == "APIServer" {
		g.Taints = append(g.Taints, model.ParseTaint("node-role.kubernetes.io/api-server:NoSchedule"))
	}
}

func taintsOf(holders ...document.Node) (taints []corev1.Taint) {
	for _, holder := range holders {
		for _, taint := range holder.Get("taints").Items() {
			taints = append(taints, model.ParseTaint(taint.Text()))
		}
	}
	return taints
}

// isAnotherCloud takes v1alpha2's name, or v1alpha3's map with that name as its key.
func isAnotherCloud(provider document.Node) bool {
	name := provider.Text()
	for _, field := range provider.Fields() {
		name = field.Key()
	}
	return name != "" && name != "aws" && document.Placeholder(name) == ""
}

func (g *group) prepare(l *model.Launch) {
	cluster := l.LinkedCluster()
	provider := cluster.KopsSpec.Get("cloudProvider")
	switch {
	case !cluster.KopsSpec.Present():
		l.Stop(finding.NotSized.At(g.At, "The group's Cluster decides its network and its kubelet's settings, and is in none of the files").
			Advise("Add the output of: kops get cluster -o yaml"))
		return
	case isAnotherCloud(provider):
		l.Types, l.Findings = nil, nil
		l.Stop(finding.NotSized.At(provider.Location(), "The cluster is not on EC2, so the group is not sized").As(finding.Info))
		return
	}
	l.Unsized = l.Unsized || cluster.Unsized
	shared := cluster.KopsSpec.Get("kubelet")
	if g.isControlPlane {
		shared = renamed(cluster.KopsSpec.Get("masterKubelet"), cluster.KopsSpec.Get("controlPlaneKubelet"))
	}
	l.Taints = slices.Concat(l.Taints, taintsOf(cluster.KopsSpec.Get("kubelet"), shared))
	readKubelet(l, shared, g.spec)
	reportScripts(l, cluster.KopsSpec)
	reportScripts(l, g.spec)
}
