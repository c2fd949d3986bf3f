package plan

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/internal/nodelabels"
	"github.com/nodesize/nodesize/internal/platform"
)

const (
	karpenterInstance = "karpenter.k8s.aws/instance-"
	// tenancy is the one such label that does not follow from the type. Unless the pool or the pod asks, it is sharedTenancy.
	tenancy, sharedTenancy = karpenterInstance + "tenancy", "default"
	// gpuPresent is set by NVIDIA's feature discovery and by the accelerated images.
	gpuPresent = "nvidia.com/gpu.present"
)

// olderLabels are still set by the kubelet, each with the value of the label that replaced it.
var olderLabels = map[string]string{
	"beta.kubernetes.io/arch": corev1.LabelArchStable, "beta.kubernetes.io/os": corev1.LabelOSStable,
	corev1.LabelInstanceType: corev1.LabelInstanceTypeStable,
}

// typeLabels returns those of a node that do not tell one group from another.
func (g *Group) typeLabels(n *nodesize.Node, underKarpenter *nodesize.Sizer) map[string]string {
	labels := n.Labels()
	if pooled, err := underKarpenter.Size(n.Instance); g.Name == "" && err == nil {
		own := labels
		labels = pooled.Labels()
		maps.Copy(labels, own)
	}
	for older, stable := range olderLabels {
		labels[older] = labels[stable]
	}
	if nodelabels.MakesPools(n.Launcher()) {
		labels["karpenter.sh/registered"], labels[nodelabels.KarpenterInitialized] = "true", "true"
	}
	if _, byKarpenter := labels[karpenterInstance+"family"]; byKarpenter {
		labels[tenancy] = sharedTenancy
	}
	if computeType := platform.LauncherOf(n.Launcher()).ComputeType; computeType != "" {
		labels[nodelabels.ComputeType] = computeType
	}
	if n.Devices.NVIDIAGPUs+n.Devices.SharedNVIDIAGPUs > 0 {
		labels[gpuPresent] = "true"
	}
	return labels
}

// ownLabels returns those that the group gives all its nodes, over the labels of their types.
func (g *Group) ownLabels(launcher nodesize.Launcher) map[string]string {
	labels := map[string]string{}
	if g.Name != "" {
		maps.Copy(labels, nodelabels.OfGroup(launcher, g.Name))
		if platform.LauncherOf(launcher).IsNodeGroup { // eksctl labels both kinds of group
			maps.Copy(labels, nodelabels.OfGroup(nodesize.SelfManaged, g.Name))
		}
	}
	// Any value stands for them all, since a requirement that tells them apart is assumed and not matched.
	for key, values := range g.LabelValues {
		if len(values) > 0 {
			labels[key] = values[0]
		}
	}
	maps.Copy(labels, g.Labels)
	return labels
}

func followsFromType(key string) bool {
	wellKnown := []string{corev1.LabelInstanceTypeStable, corev1.LabelArchStable, corev1.LabelOSStable, gpuPresent}
	return slices.Contains(wellKnown, key) || olderLabels[key] != "" ||
		strings.HasPrefix(key, karpenterInstance) && key != tenancy
}

// getsAtLaunch reports whether each of the group's nodes gets a label, with a value that its type and group do not decide.
func (g *Group) getsAtLaunch(key string) bool {
	if len(g.Nodes) == 0 {
		return false
	}
	switch node := &g.Nodes[0]; key {
	case corev1.LabelTopologyZone, corev1.LabelTopologyRegion, corev1.LabelFailureDomainBetaZone, corev1.LabelFailureDomainBetaRegion,
		corev1.LabelHostname, "topology.k8s.aws/zone-id", "topology.ebs.csi.aws.com/zone", "alpha.eksctl.io/cluster-name":
		return true
	case nodelabels.PoolCapacityType, "karpenter.k8s.aws/ec2nodeclass":
		return g.Name == "" || nodelabels.MakesPools(node.Launcher())
	case nodelabels.GroupCapacityType:
		return g.Name == "" || platform.LauncherOf(node.Launcher()).IsNodeGroup
	case corev1.LabelWindowsBuild:
		return node.OS() == nodesize.Windows
	}
	return len(g.LabelValues[key]) > 0
}

// assumes reports whether only a launch decides if a node meets a requirement, or it asks for a label that is open.
func (g *Group) assumes(q corev1.NodeSelectorRequirement) bool {
	if _, given := g.Labels[q.Key]; given || followsFromType(q.Key) {
		return false
	}
	if values := g.LabelValues[q.Key]; len(values) > 0 {
		return tellsApart(q, values)
	}
	if q.Key == tenancy {
		isShared := matcher([]corev1.NodeSelectorRequirement{q})(&candidate{groupLabels: map[string]string{tenancy: sharedTenancy}})
		return !isShared && (g.Name == "" || g.provisions()) && tellsApart(q, []string{sharedTenancy, "dedicated"})
	}
	needsLabel := q.Operator != corev1.NodeSelectorOpNotIn && q.Operator != corev1.NodeSelectorOpDoesNotExist
	isOpen := g.Name == "" || g.OpenLabel != nil && g.OpenLabel(q.Key)
	return g.getsAtLaunch(q.Key) || isOpen && needsLabel && q.Key != corev1.LabelWindowsBuild
}

// tellsApart reports whether some of a label's values meet a requirement, and others do not.
func tellsApart(q corev1.NodeSelectorRequirement, values []string) bool {
	matches, meeting := matcher([]corev1.NodeSelectorRequirement{q}), 0
	for _, value := range values {
		if matches(&candidate{groupLabels: map[string]string{q.Key: value}}) {
			meeting++
		}
	}
	return meeting > 0 && meeting < len(values)
}
