package nodesize

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/internal/platform"
)

// room is what pods can count on in a node.
type room struct {
	Request
	// pods counts all of them, DaemonSets' too, and podsLimitedBy is what allows no more.
	pods          int
	podsLimitedBy corev1.ResourceName
}

// resourcePodAddresses is no resource to the scheduler, which sends pods that then wait for an address.
const resourcePodAddresses corev1.ResourceName = "pod addresses"

// room is zero for a node that does not come up. The error is for a node whose room is not known.
func (n *Node) room(gpuResource corev1.ResourceName) (room, error) {
	switch {
	case n.sizer == nil:
		return room{}, errNotSized
	case !n.known():
		return room{}, n.Err()
	case !n.usable():
		return room{}, nil
	case n.sizer.reality == nil:
		return n.roomAtFloor(gpuResource)
	}
	// Karpenter's estimate can be above the node that boots.
	booted, err := n.sizer.reality.Size(n.Instance)
	if err != nil {
		return room{}, err
	}
	r, err := booted.room(gpuResource)
	r.CPUMilli = min(r.CPUMilli, max(0, n.Allocatable.CPUMilli))
	r.MemoryBytes = min(r.MemoryBytes, max(0, n.Allocatable.MemoryBytes))
	r.EphemeralStorageBytes = min(r.EphemeralStorageBytes, max(0, n.Allocatable.EphemeralStorageBytes))
	r.GPUs = min(r.GPUs, n.Devices.count(gpuResource))
	r.limitPods(corev1.ResourcePods, n.MaxPods)
	return r, err
}

func (n *Node) roomAtFloor(gpuResource corev1.ResourceName) (room, error) {
	floor := &n.AllocatableFloor
	r := room{
		Request: Request{
			CPUMilli: floor.CPUMilli, MemoryBytes: floor.MemoryBytes,
			EphemeralStorageBytes: floor.EphemeralStorageBytes, GPUs: n.Devices.count(gpuResource),
		},
		pods: n.MaxPods, podsLimitedBy: corev1.ResourcePods,
	}
	if n.sizer.advertisesAddresses() {
		r.limitPods(platform.WindowsAddress, n.Devices.WindowsAddresses)
		return r, nil
	}
	if !n.sizer.cni.UsesENIs || n.sizer.settings.CNI.IPv6 {
		return r, nil
	}
	// Prefixes cannot be counted on where the hypervisor is unknown.
	modes := n.sizer.settings.CNI
	modes.PrefixDelegation = modes.PrefixDelegation && (n.Instance.Hypervisor != "" || n.Instance.BareMetal)
	addresses, err := n.addressesWith(modes)
	if err != nil {
		return room{}, err
	}
	r.limitPods(resourcePodAddresses, addresses.Addressable)
	// The CNI's targets can keep its pool below what the ENIs carry.
	if full, err := n.Pool(FullNode); err == nil && full.PodsWithoutAddress > 0 {
		r.limitPods(resourcePodAddresses, n.MaxPods-full.PodsWithoutAddress)
	}
	return r, nil
}

func (r *room) limitPods(by corev1.ResourceName, most int) {
	if most < r.pods {
		r.pods, r.podsLimitedBy = most, by
	}
}

func (d *Devices) count(name corev1.ResourceName) int64 {
	for _, device := range d.named() {
		if device.name == name {
			return int64(device.count)
		}
	}
	return 0
}
