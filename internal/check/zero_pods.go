package check

import (
	"fmt"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/layers"
	"github.com/nodesize/nodesize/kubelet"
)

var checkZeroPods = Check{
	ID: "zero-pods", Severity: finding.Warning,
	Title:      "Max pods is 0",
	Help:       "The kubelet reads 0 as 110 in a file, and as no pods in a flag.",
	OnSettings: zeroPodsInAFile,
	OnNode:     zeroPodsOnAType,
}

func zeroPodsInAFile(s *Settings, report Report) {
	for lost, winner := range s.losses() {
		if isZeroReadAsDefault(lost, winner) {
			report(finding.ZeroPods.At(lost.Location, "The kubelet reads a maxPods of 0 in a file as %d", kubelet.DefaultMaxPods).
				Advise("Set the limit that you mean"))
		}
	}
}

func isZeroReadAsDefault(lost, winner *layers.Value) bool {
	return winner.Author == layers.ByKubelet && lost.Text == "0"
}

func zeroPodsOnAType(n *Node, report Report) {
	isFlag := n.Pods.Kind == kubelet.Flags
	if n.ConfiguredPods != 0 || n.Pods.Rule == layers.Literal && !isFlag {
		return
	}
	outcome := "the node admits no pod"
	if !isFlag {
		outcome = fmt.Sprintf("the kubelet reads that as %d", kubelet.DefaultMaxPods)
	}
	report(finding.ZeroPods.At(n.Pods.Location, "maxPods from %s is 0 on %s, and %s", n.Describe(n.Pods.Origin), n.Name(), outcome).
		Advise("Leave the type out, or set a limit above 0"))
}
