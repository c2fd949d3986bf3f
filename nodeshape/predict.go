package nodeshape

import (
	"cmp"
	"math"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/nodelabels"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/maxpods"
	"github.com/nodesize/nodesize/nodegroup"
)

// prediction is an expectation, and how far it can be pressed.
type prediction struct {
	Expectation
	// settingsKnown is false if an unusual pod count or reservation may be deliberate.
	settingsKnown bool
	// besideKubeReserved is the memory that is withheld for other reasons. It is 0 if the node is not on EKS's schedule.
	besideKubeReserved int64
	// findings says why nothing, or less, is expected.
	findings []nodesize.Finding
}

// shape is all that a node's prediction depends on.
type shape struct {
	instanceType string
	group        *nodegroup.Group
	os           nodesize.OS
	launcher     nodesize.Launcher
	// pods is set where the OS reserves memory by the pod count that the node really has.
	pods int64
}

// predictor predicts each shape once, since a cluster has many nodes and few shapes.
type predictor struct {
	options *Options
	byName  map[groupName]*nodegroup.Group
	unnamed []*nodegroup.Group
	cache   map[shape]*prediction
}

// groupName keeps a NodePool apart from a node group of the same name.
type groupName struct {
	name string
	pool bool
}

func newPredictor(options *Options) *predictor {
	p := &predictor{options: options, byName: map[groupName]*nodegroup.Group{}, cache: map[shape]*prediction{}}
	for i := range options.Groups {
		if g := &options.Groups[i]; g.Name == "" {
			p.unnamed = append(p.unnamed, g)
		} else {
			p.byName[groupName{g.Name, g.Settings.Launcher == nodesize.Karpenter}] = g
		}
	}
	return p
}

func (p *predictor) predict(node *corev1.Node) (*prediction, SkipReason) {
	s := shape{instanceType: instanceTypeOf(node), os: nodelabels.OSOf(node)}
	if s.instanceType == "" {
		return nil, NoInstanceType
	}
	var name string
	s.launcher, name = nodelabels.LauncherOf(node)
	if s.group = p.groupOf(node, groupName{name, s.launcher == nodesize.Karpenter}, s.os); s.group == nil && p.options.Groups != nil {
		return nil, OtherGroup
	}
	if s.os == nodesize.Bottlerocket {
		s.pods = amount(node.Status.Capacity, corev1.ResourcePods)
	}
	if p.cache[s] == nil {
		p.cache[s] = p.predictShape(s)
	}
	return p.cache[s], ""
}

func (p *predictor) groupOf(node *corev1.Node, name groupName, os nodesize.OS) *nodegroup.Group {
	if g := p.byName[name]; g != nil {
		return g
	}
	// An EC2NodeClass that was given without its pools goes by its own name, and leaves the type open.
	if g := p.byName[groupName{node.Labels["karpenter.k8s.aws/ec2nodeclass"], true}]; g != nil && len(g.InstanceTypes) == 0 {
		return g
	}
	for _, g := range p.unnamed {
		if os == "" || cmp.Or(g.Settings.OS, nodesize.AL2023) == os {
			return g
		}
	}
	return nil
}

func (p *predictor) settingsOf(s shape) (settings nodesize.Settings, known bool) {
	if known = s.group != nil && !s.group.SizedElsewhere; known {
		settings = s.group.Settings
	}
	settings.OS = cmp.Or(settings.OS, s.os)
	// User data does not say what launches it.
	if !known || s.group.Name == "" || settings.Launcher == "" {
		settings.Launcher = s.launcher
	}
	if p.options.Adjust != nil {
		p.options.Adjust(&settings)
	}
	e := &settings.Expressions
	return settings, known || len(settings.Kubelet.Values())+len(settings.Layers)+len(e.KubeReserved)+len(e.SystemReserved) > 0 ||
		e.MaxPods != nil || settings.Schedule != nil || settings.CNI != maxpods.CNI{Version: settings.CNI.Version} || settings.ReservedENIs > 0
}

func (p *predictor) predictShape(s shape) *prediction {
	settings, known := p.settingsOf(s)
	n, err := p.size(s, settings)
	if err != nil {
		return &prediction{findings: nodesize.FindingsOf(err)}
	}
	expected := &prediction{Expectation: Expectation{n.CapacityList(), n.AllocatableList()}, settingsKnown: known}
	if !known && s.pods > 0 && s.pods <= math.MaxInt32 {
		settings.Kubelet.MaxPods = new(int32(s.pods))
		if withOwnPods, err := p.size(s, settings); err == nil {
			expected.Allocatable[corev1.ResourceMemory] = withOwnPods.AllocatableList()[corev1.ResourceMemory]
		}
	}
	if settings.OS != "" && settings.OS != nodesize.Windows && settings.Schedule == nil {
		expected.besideKubeReserved = n.SystemReserved.MemoryBytes + n.EvictionThreshold.MemoryBytes
	}
	for _, f := range n.Findings() {
		switch {
		case f.ID == nodesize.FindingIncompleteInstanceData:
			f.Severity = nodesize.Info
		case !known || f.Severity != nodesize.Error || f.ID == nodesize.FindingAMIMismatch:
			continue // only what shows that the given settings are not this node's
		}
		expected.findings = append(expected.findings, f)
	}
	expected.forgetUnknowable(&settings, n.Instance)
	return expected
}

// size takes in the other types of the node's group, which can lower a managed group's max pods.
func (p *predictor) size(s shape, settings nodesize.Settings) (nodesize.Node, error) {
	info, err := p.options.Catalog.Lookup(s.instanceType)
	if err != nil {
		return nodesize.Node{}, err
	}
	// Allocatable is expected before hugepages, and capacity is given its hugepages afterwards.
	settings.Hugepages = nil
	sizer, err := nodesize.New(settings)
	if err != nil {
		return nodesize.Node{}, err
	}
	types := []instanceinfo.InstanceInfo{info}
	if s.group != nil && settings.Launcher == nodesize.Managed {
		for _, name := range s.group.InstanceTypes {
			if other, err := p.options.Catalog.Lookup(name); err == nil {
				types = append(types, other)
			}
		}
	}
	nodes, err := sizer.SizeGroup(types)
	if err != nil {
		return nodesize.Node{}, err
	}
	return nodes[0], nil
}

func (e *prediction) forgetUnknowable(settings *nodesize.Settings, info instanceinfo.InstanceInfo) {
	forgetIf := func(condition bool, name corev1.ResourceName) {
		if condition {
			delete(e.Capacity, name)
			delete(e.Allocatable, name)
		}
	}
	forgetIf(settings.VolumeBytes == 0 && settings.DiskCapacityBytes == 0 && (!settings.RAID0 || info.InstanceStorageGB == 0), corev1.ResourceEphemeralStorage)
	forgetIf(settings.EFAInterfaces == 0, "vpc.amazonaws.com/efa")
	forgetIf(!settings.CNI.PodENI, "vpc.amazonaws.com/pod-eni")
	if settings.OS == "" { // an image whose rules are not known
		forgetIf(!e.settingsKnown, corev1.ResourcePods)
		delete(e.Allocatable, corev1.ResourceCPU)
		delete(e.Allocatable, corev1.ResourceMemory)
		delete(e.Allocatable, corev1.ResourceEphemeralStorage)
	}
	for _, h := range settings.Hugepages {
		e.Capacity[h.ResourceName()] = quantity.OfBytes(h.TotalBytes)
	}
}
