package check

import (
	"errors"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/layers"
	"github.com/nodesize/nodesize/maxpods"
)

var checkIncompleteInstanceData = Check{
	ID: "incomplete-instance-data", Severity: finding.Warning,
	Title:  "A fact about the type is unknown",
	Help:   "The figures that need it are left out. An error if that is all of them. Info if only a glob or a selector matched the type.",
	OnType: unknownHardware,
	OnNode: unknownNetwork,
}

func unknownHardware(n *Node, report Report) {
	if !n.Instance.Complete() {
		var aside string
		if n.PodsAssumed && n.Pods.Rule == layers.LauncherPods {
			aside = ", and its max pods is the lower of the possible answers"
		}
		report(finding.IncompleteInstanceData.At(nowhere,
			"Only the network limits of %s are known, so its CPU, memory, disk and devices are unknown%s", n.Name(), aside).
			Advise("Add them with a catalog file (nodesize catalog refresh)"))
	}
	if n.Instance.GPUs > n.Attached.NVIDIAGPUs+n.Attached.OtherGPUs {
		report(finding.IncompleteInstanceData.At(nowhere,
			"The GPUs of %s are left out, because their maker is not NVIDIA, AMD or Habana", n.Name()).
			Advise("Give gpuManufacturer in the catalog"))
	}
}

func unknownNetwork(n *Node, report Report) {
	if n.Addresses.TrunkAssumed {
		report(finding.IncompleteInstanceData.At(nowhere,
			"The branch ENIs of %s are unknown, so none is counted. One ENI is taken to be the trunk, as on nearly all Nitro types", n.Name()).
			Advise("Give branchENIs in the catalog, or 0 if it has none"))
	}
	if errors.Is(n.AddressError, maxpods.ErrIncomplete) && n.Instance.Complete() {
		report(finding.IncompleteInstanceData.At(nowhere,
			"The hypervisor of %s is unknown, so no prefixes are counted and its addresses are not checked", n.Name()).
			Advise("Give hypervisor or bareMetal in the catalog"))
	}
}
