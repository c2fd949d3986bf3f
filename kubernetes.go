package nodesize

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/internal/layers"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/kubelet"
)

// CapacityList returns the node's status.capacity, without what is unknown.
func (n Node) CapacityList() corev1.ResourceList { return n.statusList(n.Capacity, false) }

// AllocatableList returns the node's status.allocatable, without what is unknown.
func (n Node) AllocatableList() corev1.ResourceList {
	return n.statusList(n.Allocatable, n.offersNothing())
}

// AllocatableFloorList is [Node.AllocatableList] at the lowest capacity to be expected.
func (n Node) AllocatableFloorList() corev1.ResourceList {
	return n.statusList(n.AllocatableFloor, n.offersNothing())
}

// offersNothing is true of a node that never joins. One that was read from JSON shows it by its figures alone.
func (n *Node) offersNothing() bool {
	if n.sizer == nil {
		return n.Allocatable == Resources{} && n.Capacity != Resources{}
	}
	return n.trace.neverJoins
}

func (n *Node) statusList(r Resources, neverJoins bool) corev1.ResourceList {
	list := make(corev1.ResourceList, 8)
	if n.Basis.CPU != Unknown {
		list[corev1.ResourceCPU] = quantity.OfMillicores(r.CPUMilli)
	}
	if n.Basis.Memory != Unknown {
		list[corev1.ResourceMemory] = quantity.OfBytes(r.MemoryBytes)
	}
	if n.Basis.EphemeralStorage != Unknown {
		list[corev1.ResourceEphemeralStorage] = quantity.OfBytes(r.EphemeralStorageBytes)
	}
	if n.Basis.Pods != Unknown {
		list[corev1.ResourcePods] = quantity.OfCount(n.MaxPods)
	}
	if neverJoins || n.Basis.Pods == Unknown && n.sizer == nil {
		list[corev1.ResourcePods] = quantity.OfCount(0)
		return list
	}
	for _, d := range n.Devices.named() {
		if d.count > 0 {
			list[d.name] = quantity.OfCount(d.count)
		}
	}
	for _, h := range n.Hugepages.sizes() {
		list[h.ResourceName()] = quantity.OfBytes(h.TotalBytes)
	}
	return list
}

// ResourceList converts a reservation or a threshold, leaving out what is zero.
func ResourceList(r Resources) corev1.ResourceList {
	list := corev1.ResourceList{}
	if r.CPUMilli != 0 {
		list[corev1.ResourceCPU] = quantity.OfMillicores(r.CPUMilli)
	}
	if r.MemoryBytes != 0 {
		list[corev1.ResourceMemory] = quantity.OfBytes(r.MemoryBytes)
	}
	if r.EphemeralStorageBytes != 0 {
		list[corev1.ResourceEphemeralStorage] = quantity.OfBytes(r.EphemeralStorageBytes)
	}
	return list
}

// KubeletConfig returns settings that produce this node, whether they are given as
// the kubelet's base file, as a drop-in or as flags. Nothing in them depends on the image's defaults.
// They are empty if an expression was rejected.
func (n Node) KubeletConfig() kubelet.Config {
	var c kubelet.Config
	if n.sizer == nil || n.trace.rejection != nil {
		return c
	}
	s := n.sizer
	if !s.os.Reserves && s.os.Kubelet == kubelet.Linux {
		// Another image would reserve these.
		c.KubeReserved = map[string]string{"cpu": "0", "memory": "0", "ephemeral-storage": "0"}
	}
	// Set cannot fail on keys that came from a Config.
	for _, key := range s.stack.Keys() {
		switch last, setting := s.stack.Last(key), layers.SettingOf(key); {
		case key == kubeletkey.KubeReservedCgroup, key == kubeletkey.SystemReservedCgroup, key == kubeletkey.EnforceNodeAllocatable:
		case !last.Removed && last.Rule == layers.Literal:
			_ = c.Set(key, last.Text)
		case !last.Removed:
			// A schedule gives 0 for what it cannot know.
			if last.Rule == layers.ReservationExpression || n.Instance.Complete() || n.resolve(last) > 0 {
				_ = c.Set(key, n.resolveText(last))
			}
		case last.Author == layers.ByImage:
		case setting == kubeletkey.EvictionHard:
			_ = c.Set(key, "0%")
		case setting == kubeletkey.KubeReserved:
			_ = c.Set(key, "0")
		}
	}
	if s.kubelet.ReservedCPUs.Count > 0 {
		c.KubeReservedCgroup, c.SystemReservedCgroup = new(""), new("")
	}
	c.MaxPods = new(int32(n.MaxPods))
	return c
}

// resolveText returns a value that differs by type as the kubelet reads it.
func (n Node) resolveText(v *layers.Value) string {
	switch amount := n.resolve(v); v.Resource {
	case "cpu":
		return quantity.Millicores(amount)
	case "memory", "ephemeral-storage":
		return quantity.Bytes(amount)
	default:
		return strconv.FormatInt(amount, 10)
	}
}
