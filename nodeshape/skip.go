package nodeshape

import (
	"cmp"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/internal/nodelabels"
	"github.com/nodesize/nodesize/internal/platform"
)

// SkipReason is why a node was not checked, in words such as "being deleted".
type SkipReason string

const (
	beingDeleted   SkipReason = "being deleted"
	notInitialised SkipReason = "not initialised"
	onFargate      SkipReason = "Fargate"
	// unknownAutoMode is for a node with Auto Mode's label and another OS than Auto Mode's, for which there is no rule.
	unknownAutoMode SkipReason = "Auto Mode"
	noInstanceType  SkipReason = "no instance-type label"
	otherGroup      SkipReason = "in none of the given groups"
	// kubemark is for a hollow kubelet, which cannot tell capacity from allocatable.
	kubemark SkipReason = "kubemark"
)

// startUp is how long a Ready node's device plugins and drivers are given.
const startUp = 15 * time.Minute

func skipReason(node *corev1.Node, now time.Time) SkipReason {
	launcher, _ := nodelabels.LauncherOf(node)
	onlyOS, os := nodesize.OS(platform.LauncherNamed(launcher).OS), nodelabels.OSOf(node)
	switch {
	case node.DeletionTimestamp != nil:
		return beingDeleted
	case node.Labels[nodelabels.ComputeType] == nodelabels.FargateCompute:
		return onFargate
	case strings.HasPrefix(node.Spec.ProviderID, "kubemark://"):
		return kubemark
	case onlyOS != "" && os != "" && os != onlyOS:
		return unknownAutoMode
	case !initialised(node, now):
		return notInitialised
	}
	return ""
}

func initialised(node *corev1.Node, now time.Time) bool {
	launcher, pool := nodelabels.LauncherOf(node)
	if !nodelabels.MakesPools(launcher) || pool == "" {
		return readyCondition(node) != nil
	}
	// Karpenter withholds its label for good from a node whose GPU never comes.
	age, _ := readyFor(node, now)
	return node.Labels[nodelabels.KarpenterInitialized] == "true" || age >= startUp
}

// readyCondition returns nil unless the node is Ready.
func readyCondition(node *corev1.Node) *corev1.NodeCondition {
	for i, c := range node.Status.Conditions {
		if c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue {
			return &node.Status.Conditions[i]
		}
	}
	return nil
}

// readyFor returns how long the node had been Ready at its last heartbeat, so that a saved list does not age.
func readyFor(node *corev1.Node, now time.Time) (age time.Duration, known bool) {
	ready := readyCondition(node)
	if ready == nil {
		return 0, false
	}
	since := cmp.Or(ready.LastTransitionTime.Time, node.CreationTimestamp.Time)
	until := cmp.Or(ready.LastHeartbeatTime.Time, now)
	if since.IsZero() || until.IsZero() {
		return 0, false
	}
	return until.Sub(since), true
}
