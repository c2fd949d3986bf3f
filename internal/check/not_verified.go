package check

import (
	"fmt"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/quantity"
)

var checkNotVerified = Check{
	ID: "not-verified", Severity: finding.Info,
	Title:      "The result rests on an assumption",
	Help:       "A rule has no primary source, or was seen on few nodes.",
	OnSettings: platformAssumptions,
	OnType:     deviceAssumptions,
	OnNode:     groupAssumption,
}

func notVerified(what string) finding.Finding {
	return finding.NotVerified.At(nowhere, "Not verified: %s", what)
}

func platformAssumptions(s *Settings, report Report) {
	for _, assumption := range []string{s.OS.Unverified, s.Launcher.Unverified} {
		if assumption != "" {
			report(notVerified(assumption))
		}
	}
	if s.KeepsImagesVolume && s.OS.UnverifiedVolume != "" {
		report(notVerified(s.OS.UnverifiedVolume).Advise("Give the volume size to be sure"))
	}
}

func deviceAssumptions(n *Node, report Report) {
	if n.Offered.NeuronCores != n.Attached.NeuronCores {
		report(notVerified(fmt.Sprintf("that %s offers its %d Neuron cores as %d logical ones, which is Neuron's documented default",
			n.Name(), n.Attached.NeuronCores, n.Offered.NeuronCores)))
	}
	if n.EFAHugepagesBytes > 0 && n.AllocatableFloor.MemoryBytes < n.Allocatable.MemoryBytes {
		report(notVerified(fmt.Sprintf("whether the EFA driver sets hugepages aside on %s. "+
			"The floor allows for %s of them, and allocatable for none", n.Name(), quantity.Bytes(n.EFAHugepagesBytes))).
			Advise("Give a real node's hugepages-2Mi to be sure"))
	}
}

func groupAssumption(n *Node, report Report) {
	if n.UnverifiedGroupRule != "" {
		report(notVerified(n.UnverifiedGroupRule))
	}
}
