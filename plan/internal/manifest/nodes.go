package manifest

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/internal/nodelabels"
)

// addNode passes over Fargate's, each of which is one pod and no instance.
func (r *Reader) addNode(o *object) {
	if labels := o.Metadata.Labels; labels[nodelabels.ComputeType] != nodelabels.FargateCompute {
		r.nodes[string(o.Metadata.Name)] = string(cmp.Or(labels[corev1.LabelInstanceTypeStable], labels[corev1.LabelInstanceType]))
	}
}

// NodesByType counts the Node objects of each instance type. Those that name none are under "".
func (r *Reader) NodesByType() map[string]int {
	counts := map[string]int{}
	for _, instanceType := range r.nodes {
		counts[instanceType]++
	}
	return counts
}
