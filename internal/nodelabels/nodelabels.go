// Package nodelabels holds what marks a real node's launcher, OS and cluster,
// which package hollow writes and package nodeshape reads.
package nodelabels

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/internal/platform"
)

const (
	// KarpenterInitialized is "true" once Karpenter has seen all of a node's resources.
	KarpenterInitialized = "karpenter.sh/initialized"
	// Hollow is on every object of a set of fake nodes. Its value is the set's name.
	Hollow = "nodesize/hollow"
	// ComputeType is set where AWS runs the node.
	ComputeType = "eks.amazonaws.com/compute-type"
	// AutoCompute marks a node of Auto Mode.
	AutoCompute = "auto"
	// FargateCompute marks the node of one Fargate pod.
	FargateCompute = "fargate"
	// PoolCapacityType is "on-demand", "spot" or "reserved" on a pool's nodes.
	PoolCapacityType = "karpenter.sh/capacity-type"
	// GroupCapacityType is "ON_DEMAND" or "SPOT" on a managed group's nodes.
	GroupCapacityType = "eks.amazonaws.com/capacityType"
	// ClusterAPIName is an annotation on the nodes of Cluster API.
	ClusterAPIName = "cluster.x-k8s.io/cluster-name"

	karpenterClass  = "karpenter.k8s.aws/ec2nodeclass"
	autoModeClass   = "eks.amazonaws.com/nodeclass"
	eksctlCluster   = "alpha.eksctl.io/cluster-name"
	gpuDevicePlugin = "nvidia.com/gpu.deploy.device-plugin"
	gpuWorkload     = "nvidia.com/gpu.workload.config"
)

// Keys returns every label that is read from a node. The command line keeps no other.
func Keys() []string {
	keys := []string{
		corev1.LabelInstanceTypeStable, corev1.LabelInstanceType, corev1.LabelOSStable,
		KarpenterInitialized, Hollow, ComputeType, ClusterAPIName,
		karpenterClass, autoModeClass, eksctlCluster, gpuDevicePlugin, gpuWorkload,
	}
	for _, name := range platform.LauncherNames() {
		keys = append(keys, groupLabel(nodesize.Launcher(name)))
	}
	return keys
}

func groupLabel(launcher nodesize.Launcher) string {
	return platform.LauncherNamed(cmp.Or(launcher, nodesize.SelfManaged)).GroupLabel
}

// MakesPools reports whether a launcher's groups are NodePools. It is false of an unknown launcher.
func MakesPools(launcher nodesize.Launcher) bool {
	return platform.LauncherOf(launcher).HasPools
}

// OfGroup returns the labels of an initialised node of a group, from which [LauncherOf] reads it back.
func OfGroup(launcher nodesize.Launcher, name string) map[string]string {
	labels := map[string]string{groupLabel(launcher): name}
	if MakesPools(launcher) {
		labels[KarpenterInitialized] = "true"
	}
	if compute := platform.LauncherOf(launcher).ComputeType; compute != "" {
		labels[ComputeType] = compute
	}
	return labels
}

// LauncherOf returns a node's launcher, and the name of its group or pool if it has one.
func LauncherOf(node *corev1.Node) (nodesize.Launcher, string) {
	if node.Labels[ComputeType] == AutoCompute {
		return nodesize.AutoMode, node.Labels[groupLabel(nodesize.AutoMode)]
	}
	// eksctl puts its own label on managed nodes too, so it comes last.
	for _, launcher := range []nodesize.Launcher{nodesize.Karpenter, nodesize.Managed} {
		if name, ok := node.Labels[groupLabel(launcher)]; ok {
			return launcher, name
		}
	}
	return nodesize.SelfManaged, node.Labels[groupLabel(nodesize.SelfManaged)]
}

// ClassOf returns the name of a node's EC2NodeClass or NodeClass, or "".
func ClassOf(node *corev1.Node) string {
	return cmp.Or(node.Labels[karpenterClass], node.Labels[autoModeClass])
}

// ClusterOf returns the name of a node's cluster, or "". EKS and Karpenter write none.
func ClusterOf(node *corev1.Node) string {
	return cmp.Or(node.Labels[eksctlCluster], node.Annotations[ClusterAPIName], node.Labels[ClusterAPIName])
}

// OSOf returns a node's OS, or "" for one such as Ubuntu, whose rules are not known.
func OSOf(node *corev1.Node) nodesize.OS {
	if node.Labels[corev1.LabelOSStable] == "windows" || node.Status.NodeInfo.OperatingSystem == "windows" {
		return nodesize.Windows
	}
	for _, name := range platform.OSNames() {
		if start := platform.OSNamed(name).OSImage; start != "" && strings.HasPrefix(node.Status.NodeInfo.OSImage, start) {
			return nodesize.OS(name)
		}
	}
	return ""
}

// GPUPluginIsOff reports whether NVIDIA's operator is told to hand GPUs out in another way, such as by DRA or to VMs.
func GPUPluginIsOff(node *corev1.Node) bool {
	return node.Labels[gpuDevicePlugin] == "false" || strings.HasPrefix(node.Labels[gpuWorkload], "vm-")
}
