package nodeconfig

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

// DeclaredDevices returns the extended resources that a NodeOverlay, or a tag for cluster-autoscaler, says that one of
// the group's nodes has. A device plugin is taken to offer them. No declaration gives a GPU to a type that has none.
func (g *Group) DeclaredDevices(n *nodesize.Node) corev1.ResourceList {
	declared := corev1.ResourceList{}
	for key, tag := range g.tags {
		if name, isResource := strings.CutPrefix(key, platform.TemplateTag+"resources/"); isResource {
			_, predicted := n.AllocatableList()[corev1.ResourceName(name)] // then checkTags holds the tag against the node
			if amount, err := quantity.Parse(tag.Value); err == nil && !predicted {
				declared[corev1.ResourceName(name)] = amount
			}
		}
	}
	if len(g.overlays) > 0 {
		candidate := &model.Candidate{Info: n.Instance, Labels: n.Labels()}
		for _, overlay := range g.overlays {
			if _, outweighed := declared[overlay.Resource]; !outweighed && overlay.Admits(candidate) {
				declared[overlay.Resource] = overlay.Amount
			}
		}
	}
	for name, amount := range declared {
		lacksGPU := strings.HasPrefix(string(name), "nvidia.com/") && n.Instance.GPUManufacturer == ""
		if !strings.Contains(string(name), "/") || amount.Sign() <= 0 || lacksGPU {
			delete(declared, name)
		}
	}
	return declared
}
