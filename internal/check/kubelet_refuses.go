package check

import (
	"errors"
	"fmt"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/kubelet"
)

var checkKubeletRefuses = Check{
	ID: "kubelet-refuses", Severity: finding.Error,
	Title:      "The kubelet will not start",
	Help:       "A setting is invalid, or the reservations exceed the capacity. The node never joins.",
	OnSettings: undecodableLayers,
	OnNode:     kubeletRefuses,
}

func undecodableLayers(s *Settings, report Report) {
	for _, layer := range s.Undecodable {
		report(finding.KubeletRefuses.At(layer.Location, "The kubelet will not start: %v", layer.Refusal))
	}
}

func kubeletRefuses(n *Node, report Report) {
	if n.Refused { // which is among the settings' own findings
		return
	}
	if tooSmall, ok := errors.AsType[*kubelet.CapacityError](n.Refusal); ok {
		key := kubeletkey.KubeReserved.Entry(tooSmall.Resource)
		at := n.LocationOf(key)
		advice := fmt.Sprintf("lower %s, %s or the threshold", key, kubeletkey.SystemReserved.Entry(tooSmall.Resource))
		if key == ReservedMemory && n.imageReservesMemory() {
			at, advice = n.memoryPodsLocation(), "reserve for fewer pods"
		}
		report(finding.KubeletRefuses.At(at, "The kubelet will not start on %s. For %v", n.Name(), tooSmall).
			Advise("Choose a larger type or volume, or %s", advice))
	} else if refusal, ok := errors.AsType[*kubelet.RefusalError](n.Refusal); ok {
		report(finding.KubeletRefuses.At(n.LocationOf(refusal.Key), "The kubelet will not start on %s with %v", n.Name(), refusal))
	}
}
