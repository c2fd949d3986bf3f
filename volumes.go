package nodesize

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"
)

// MaxVolumes returns how many EBS volumes pods can attach while the node has that many ENIs, the primary one
// included. It is the EBS CSI driver's count with its default settings, and is not known if the type's limit is not.
func (n Node) MaxVolumes(enis int) (volumes int, known bool) {
	if n.sizer == nil || n.Instance.EBSAttachments == 0 {
		return 0, false
	}
	volumes = n.Instance.EBSAttachments - n.sizer.bootVolumes()
	if !n.Instance.DedicatedAttachments {
		volumes -= max(1, enis) - 1
	}
	return max(1, volumes), true // Kubernetes would read 0 as no limit
}

// MaxVolumesFloor is [Node.MaxVolumes] once the CNI has attached all the ENIs that it may.
func (n Node) MaxVolumesFloor() (volumes int, known bool) {
	if n.sizer == nil {
		return 0, false
	}
	return n.MaxVolumes(n.mostENIs())
}

// bootVolumes counts the EBS volumes that the node launches with.
func (s *Sizer) bootVolumes() int {
	if s.os.PodDevice != s.os.RootDevice {
		return 2 + s.settings.ExtraVolumes
	}
	return 1 + s.settings.ExtraVolumes
}

// mostENIs takes a CNI of which nothing is known to attach all that the type allows.
func (n *Node) mostENIs() int {
	s, enis := n.sizer, max(1, n.Instance.DefaultMaxENIs)
	switch limit := s.settings.CNI.MaxENI; {
	case s.settings.CNIKind == Overlay, s.os.AdvertisesAddresses:
		enis = 1
	case limit > 0:
		enis = min(enis, limit)
	}
	// Each EFA interface after the first is an ENI on another network card.
	return enis + max(0, n.Devices.EFAInterfaces-1)
}

const resourceVolumes corev1.ResourceName = "volumes"

func (e *explanation) explainVolumes() {
	e.resource = resourceVolumes
	most, known := e.MaxVolumes(1)
	if !known {
		e.step("maxVolumes", "unknown", "the type's limit on EBS attachments is not known")
		return
	}
	e.step("maxVolumes", strconv.Itoa(most), "%d EBS attachments − %d that the node boots with",
		e.Instance.EBSAttachments, e.sizer.bootVolumes())
	if floor, _ := e.MaxVolumesFloor(); floor != most {
		e.step("floor", strconv.Itoa(floor), "the same with %d more ENIs, which share the limit", e.mostENIs()-1)
	}
}
