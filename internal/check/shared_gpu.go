package check

import "github.com/nodesize/nodesize/finding"

var checkSharedGPU = Check{
	ID: "shared-gpu", Severity: finding.Info,
	Title: "GPUs are shared, and not counted",
	Help:  "The type has a share of a GPU. A warning where MIG partitions the GPUs, since their count is then not predicted.",
	OnType: func(n *Node, report Report) {
		if n.Instance.GPUManufacturer != "" && n.Instance.GPUs == 0 {
			report(finding.SharedGPU.At(nowhere,
				"%s has a share of a GPU, which EC2 counts as 0, so none is predicted. With the right driver the node may advertise one", n.Name()))
		}
		if n.MIG && n.Attached.NVIDIAGPUs > 0 {
			report(finding.SharedGPU.At(nowhere,
				"The GPUs of %s are not predicted: with MIG, what the node offers depends on how they are partitioned", n.Name()).
				As(finding.Warning).Advise("Take the count from a real node"))
		}
	},
}
