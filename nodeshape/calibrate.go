package nodeshape

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/nodelabels"
	"github.com/nodesize/nodesize/internal/quantity"
)

// Calibrate returns, sorted by name, the smallest memory capacity seen for each
// type. Only the name and the measurement are set, so that written with
// [instanceinfo.Write] they are an overlay that changes nothing else.
//
// Windows nodes are left out, since the estimate is of a Linux kernel. The findings
// name the nodes whose figure is doubtful or could not be used. A nil catalog is the embedded one.
func Calibrate(nodes []corev1.Node, catalog *instanceinfo.Catalog) ([]instanceinfo.InstanceInfo, []nodesize.Finding) {
	smallestKiB, unknown := map[string]int64{}, map[string]bool{}
	var findings []nodesize.Finding
	for i := range nodes {
		node := &nodes[i]
		name, kib := instanceTypeOf(node), amount(node.Status.Capacity, corev1.ResourceMemory)>>10
		if name == "" || kib == 0 || unknown[name] || nodelabels.OSOf(node) == nodesize.Windows {
			continue
		}
		info, err := catalog.Lookup(name)
		if err != nil {
			unknown[name] = true
			findings = append(findings, about(node, nodesize.FindingsOf(err)[0]))
			continue
		}
		if info.MeasuredMemoryKiB = kib; info.Validate() != nil {
			findings = append(findings, about(node, nodesize.Finding{
				ID: nodesize.FindingUnusualSetting, Severity: nodesize.Warning,
				Message: fmt.Sprintf("The node is left out: it reports %s, more than a %s has. Check its label.", quantity.Rounded(kib<<10), info.InstanceType),
			}))
			continue
		}
		if _, fake := node.Labels[nodelabels.Hollow]; fake {
			findings = append(findings, about(node, nodesize.Finding{
				ID: nodesize.FindingUnusualSetting, Severity: nodesize.Warning,
				Message: "A hollow node's memory is counted, but it is no measurement. Leave such nodes out with -l '!" + nodelabels.Hollow + "'.",
			}))
		}
		if least, ok := smallestKiB[info.InstanceType]; !ok || kib < least {
			smallestKiB[info.InstanceType] = kib
		}
	}
	var measured []instanceinfo.InstanceInfo
	for _, name := range slices.Sorted(maps.Keys(smallestKiB)) {
		kib := smallestKiB[name]
		measured = append(measured, instanceinfo.InstanceInfo{InstanceType: name, MeasuredMemoryKiB: kib, LowestMeasuredMemoryKiB: kib})
	}
	return measured, findings
}
