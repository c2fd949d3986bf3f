package nodeconfig

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

// checkTags holds what the group's tags tell cluster-autoscaler against the node that has least.
func (g *Group) checkTags(nodes []nodesize.Node) []finding.Finding {
	var findings []finding.Finding
	for _, key := range slices.Sorted(maps.Keys(g.tags)) {
		tag := g.tags[key]
		name, isResource := strings.CutPrefix(key, platform.TemplateTag+"resources/")
		if !isResource || tag.State != model.Set {
			continue
		}
		promised, err := quantity.Parse(tag.Value)
		if err != nil {
			findings = append(findings, finding.SettingIgnored.At(tag.At,
				"cluster-autoscaler cannot use the tag for %s, since %s is no quantity", spelling.Quote(name), spelling.Quote(tag.Value)).
				Advise("Write one such as 2, 1930m or 7Gi"))
			continue
		}
		if least, known := leastOf(nodes, corev1.ResourceName(name)); known && promised.Cmp(least.offered) > 0 {
			findings = append(findings, finding.TagPromisesTooMuch.At(tag.At,
				"The tag promises cluster-autoscaler %s of %s, but %s offers %s, so it may add a node for a pod that does not fit",
				tag.Value, name, least.instanceType, &least.offered).
				Advise("Write %s, the group's allocatable floor", &least.floor))
		}
	}
	return findings
}

// least is the smallest allocatable amount among nodes, who has it, and the lowest floor.
type least struct {
	offered, floor resource.Quantity
	instanceType   string
}

func leastOf(nodes []nodesize.Node, name corev1.ResourceName) (l least, known bool) {
	for i := range nodes {
		n := &nodes[i]
		if n.Err() != nil {
			continue
		}
		offered, predicted := n.AllocatableList()[name]
		// Any other resource that is not predicted may come from a plugin or a script that we do not see.
		if hasNoGPU := name == platform.NVIDIAGPU && n.Instance.GPUManufacturer == ""; !predicted && !hasNoGPU {
			continue
		}
		if !known || offered.Cmp(l.offered) < 0 {
			l.offered, l.instanceType = offered, n.Instance.InstanceType
		}
		if floor := n.AllocatableFloorList()[name]; !known || floor.Cmp(l.floor) < 0 {
			l.floor = floor
		}
		known = true
	}
	return l, known
}
