package nodeshape

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/nodelabels"
	"github.com/nodesize/nodesize/internal/quantity"
)

// Calibrate returns, sorted by name, the smallest memory capacity seen for each
// type. Only the name and the measurement are set, so that written with
// [instanceinfo.Write] they are an overlay that changes nothing else.
//
// Windows nodes are left out, since the estimate is of a Linux kernel, and so are nodes
// that report more than the advertised size, or less than two thirds of it. The findings
// name the nodes whose figure is incomplete or could not be used. A nil catalog is the embedded one.
func Calibrate(nodes []corev1.Node, catalog *instanceinfo.Catalog) ([]instanceinfo.InstanceInfo, []finding.Finding) {
	smallestKiB, unknown := map[string]int64{}, map[string]bool{}
	var findings []finding.Finding
	for i := range nodes {
		node := &nodes[i]
		name, kib := instanceTypeOf(node), amount(node.Status.Capacity, corev1.ResourceMemory)>>10
		if name == "" || kib == 0 || unknown[name] || nodelabels.OSOf(node) == nodesize.Windows {
			continue
		}
		info, err := catalog.Lookup(name)
		if err != nil {
			unknown[name] = true
			findings = append(findings, about(node, launchedAllTheSame(node, nodesize.FindingsOf(err)[0])))
			continue
		}
		objection, counted := objectionTo(node, info, kib)
		if objection.ID != "" {
			findings = append(findings, about(node, objection))
		}
		if !counted {
			continue
		}
		if least, ok := smallestKiB[info.InstanceType]; !ok || kib < least {
			smallestKiB[info.InstanceType] = kib
		}
	}
	var measured []instanceinfo.InstanceInfo
	for _, name := range slices.Sorted(maps.Keys(smallestKiB)) {
		kib := smallestKiB[name]
		measured = append(measured, instanceinfo.InstanceInfo{
			InstanceType: name, MeasuredMemoryKiB: kib, LowestMeasuredMemoryKiB: kib,
		})
	}
	return measured, findings
}

// objectionTo returns the zero finding for a capacity that is to be believed.
func objectionTo(node *corev1.Node, info instanceinfo.InstanceInfo, kib int64) (objection finding.Finding, counted bool) {
	id, at := finding.UnusualSetting, capacity.at(corev1.ResourceMemory)
	reported, expected := quantity.Rounded(kib<<10), info.MemoryCapacity().Bytes
	_, fake := node.Labels[nodelabels.Hollow]
	info.MeasuredMemoryKiB = kib
	switch {
	case info.Validate() != nil:
		return id.At(at, "The node is left out: it reports %s, more than a %s has", reported, info.InstanceType).
			Advise("Check its label"), false
	// The smallest types report four fifths of their size, and the next size down half at most.
	case kib < info.MemoryMiB<<10*2/3:
		return id.At(at, "The node is left out: it reports %s, far less than the %s that a %s has",
			reported, quantity.Rounded(info.MemoryMiB<<20), info.InstanceType).Advise("Check its label"), false
	case fake:
		return id.At(at, "A hollow node's memory is counted, but it is no measurement").
			Advise("Leave such nodes out with -l '!%s'", nodelabels.Hollow), true
	case kib<<10 < expected/10*9:
		return id.At(at, "The node's %s is counted, but a %s is expected to report %s",
			reported, info.InstanceType, quantity.Rounded(expected)).
			Advise("Leave it out if it is faulty, or it lowers the figure of all its type"), true
	}
	return finding.Finding{}, true
}
