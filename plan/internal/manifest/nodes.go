package manifest

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/internal/nodelabels"
)

// Node is what decides the price of a running node. Its type is "" if no label names it.
type Node struct {
	InstanceType string
	Spot         bool
}

// addNode passes over Fargate's, each of which is one pod and no instance.
func (r *Reader) addNode(o *object) {
	labels := o.Metadata.Labels
	if labels[nodelabels.ComputeType] == nodelabels.FargateCompute {
		return
	}
	instanceType := cmp.Or(labels[corev1.LabelInstanceTypeStable], labels[corev1.LabelInstanceType])
	capacityType := cmp.Or(labels[nodelabels.PoolCapacityType], labels[nodelabels.GroupCapacityType])
	r.nodes[string(o.Metadata.Name)] = Node{string(instanceType), strings.EqualFold(string(capacityType), "spot")}
}

// Nodes returns the Node objects in the order of their names.
func (r *Reader) Nodes() (nodes []Node) {
	for _, name := range slices.Sorted(maps.Keys(r.nodes)) {
		nodes = append(nodes, r.nodes[name])
	}
	return nodes
}
