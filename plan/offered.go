package plan

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/internal/platform"
)

// offeredBy returns the node's allocatable floor, with what else limits its pods.
func (g *Group) offeredBy(n *nodesize.Node, density *podDensity) amounts {
	offered := amountsOf(n.AllocatableFloorList())
	offered[resourceAddresses] = offered[corev1.ResourcePods]
	if platform.OSOf(n.OS()).AdvertisesAddresses {
		offered[resourceAddresses] = int64(n.Devices.WindowsAddresses)
	} else if pool, err := n.Addresses(); err == nil {
		offered[resourceAddresses] = min(offered[resourceAddresses], int64(pool.Addresses))
		// The CNI's targets can keep its pool below what the ENIs carry.
		if full, err := n.Pool(n.MaxPods); err == nil && full.PodsWithoutAddress > 0 {
			offered[resourceAddresses] = min(offered[resourceAddresses], int64(full.Pods-full.PodsWithoutAddress))
		}
	}
	// Karpenter attaches them for a pod that asks, unless its class lists the interfaces.
	onRequest := g.Name == "" || g.provisions() && platform.LauncherOf(n.Launcher()).HasKubeletSpec
	if n.Instance.EFAInterfaces > 0 && onRequest && n.Settings().EFAInterfaces == 0 {
		offered[platform.EFA] = int64(n.Instance.EFAInterfaces)
	}
	if g.Devices != nil {
		if declared := g.Devices(n); checkList(declared) == nil {
			maps.Copy(offered, amountsOf(declared))
		}
	}
	if density != nil {
		efas := n.Devices.EFAInterfaces
		if density.wantsEFA {
			efas = int(offered[platform.EFA])
		}
		offered[resourceVolumes] = int64(volumesOf(*n, density.mostOn(n, offered), efas))
	}
	return offered
}

// volumesOf returns how many EBS volumes a node attaches beside its EFA interfaces and the ENIs of that many pods.
func volumesOf(n nodesize.Node, pods, efas int) int {
	const ofUnknownType = 27 // as the EBS CSI driver has it
	n.Instance.EBSAttachments = cmp.Or(n.Instance.EBSAttachments, ofUnknownType)
	volumes, _ := n.MaxVolumesFloor()
	if pool, err := n.Pool(pods); err == nil {
		volumes, _ = n.MaxVolumes(pool.ENIs + max(0, efas-1))
	}
	return volumes
}

// podDensity bounds how many of the pods share a node, and so how many ENIs it attaches.
type podDensity struct {
	// smallestFirst has the pods in the order of their requests for each resource.
	smallestFirst map[corev1.ResourceName][]*shape
	daemons       int
	wantsEFA      bool
}

// newPodDensity returns nil if no pod has a volume.
func (p *planner) newPodDensity() *podDensity {
	asksFor := func(name corev1.ResourceName) bool {
		return slices.ContainsFunc(slices.Concat(p.shapes, p.daemons), func(s *shape) bool { return s.requests[name] > 0 })
	}
	if !asksFor(resourceVolumes) {
		return nil
	}
	c := &podDensity{smallestFirst: map[corev1.ResourceName][]*shape{}, wantsEFA: asksFor(platform.EFA)}
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, resourceVolumes} {
		c.smallestFirst[name] = slices.SortedFunc(slices.Values(p.shapes), func(a, b *shape) int {
			return cmp.Compare(a.requests[name], b.requests[name])
		})
	}
	for _, d := range p.daemons {
		c.daemons += int(d.requests[resourceAddresses])
	}
	return c
}

func (c *podDensity) mostOn(n *nodesize.Node, offered amounts) int {
	most := offered[resourceAddresses]
	for name, shapes := range c.smallestFirst {
		left, pods := offered[name], int64(c.daemons)
		if name == resourceVolumes {
			left = int64(volumesOf(*n, 0, 0))
		}
		for _, s := range shapes {
			each := s.requests[name]
			if pods >= most || each > left {
				break
			}
			count := int64(s.replicas())
			if each > 0 {
				count = min(count, left/each)
			}
			pods, left = pods+count, left-count*each
		}
		most = min(most, pods)
	}
	return int(most)
}
