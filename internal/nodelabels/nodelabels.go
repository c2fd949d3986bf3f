// Package nodelabels holds what marks a real node's launcher and OS, which
// package hollow writes and package nodeshape reads.
package nodelabels

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize"
)

// KarpenterInitialized is "true" once Karpenter has seen all of a node's resources.
const KarpenterInitialized = "karpenter.sh/initialized"

// Hollow is on every object of a set of fake nodes. Its value is the set's name.
const Hollow = "nodesize/hollow"

// Group returns the label that names a node's group or pool under a launcher.
func Group(launcher nodesize.Launcher) string {
	switch launcher {
	case nodesize.Managed:
		return "eks.amazonaws.com/nodegroup"
	case nodesize.Karpenter:
		return "karpenter.sh/nodepool"
	default:
		return "alpha.eksctl.io/nodegroup-name"
	}
}

// LauncherOf returns a node's launcher, and the name of its group or pool if it has one.
func LauncherOf(node *corev1.Node) (nodesize.Launcher, string) {
	for _, launcher := range []nodesize.Launcher{nodesize.Karpenter, nodesize.Managed} {
		if name, ok := node.Labels[Group(launcher)]; ok {
			return launcher, name
		}
	}
	return nodesize.SelfManaged, node.Labels[Group(nodesize.SelfManaged)]
}

// OSImage returns how nodeInfo.osImage starts on an OS.
func OSImage(os nodesize.OS) string {
	switch os {
	case nodesize.AL2:
		return "Amazon Linux 2"
	case nodesize.Bottlerocket:
		return "Bottlerocket"
	case nodesize.Windows:
		return "Windows Server"
	default:
		return "Amazon Linux 2023"
	}
}

// OSOf returns a node's OS, or "" for one such as Ubuntu, whose rules are not known.
func OSOf(node *corev1.Node) nodesize.OS {
	if node.Labels[corev1.LabelOSStable] == "windows" || node.Status.NodeInfo.OperatingSystem == "windows" {
		return nodesize.Windows
	}
	// AL2023 comes before AL2, whose name starts its own.
	for _, os := range []nodesize.OS{nodesize.AL2023, nodesize.AL2, nodesize.Bottlerocket, nodesize.Windows} {
		if strings.HasPrefix(node.Status.NodeInfo.OSImage, OSImage(os)) {
			return os
		}
	}
	return ""
}
