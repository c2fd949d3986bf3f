package check

import (
	"errors"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/kubelet"
)

var checkKubeletMayRefuse = Check{
	ID: "kubelet-may-refuse", Severity: finding.Warning,
	Title: "The kubelet may not start",
	Help:  "The reservations exceed the lowest capacity to be expected of the type.",
	OnNode: func(n *Node, report Report) {
		if refusal, ok := errors.AsType[*kubelet.RefusalError](n.FloorRefusal); ok {
			report(finding.KubeletMayRefuse.At(n.LocationOf(refusal.Key),
				"The kubelet starts on %s only if its capacity makes reservedMemory equal the reservations and the threshold, to the byte", n.Name()).
				Advise("Give the threshold as an amount, and not as a percentage"))
		} else if n.FloorRefusal != nil {
			report(finding.KubeletMayRefuse.At(nowhere,
				"The kubelet will not start on a %s with the lowest capacity to be expected. For %v", n.Name(), n.FloorRefusal).
				Advise("Choose a larger type, or reserve less"))
		}
	},
}
