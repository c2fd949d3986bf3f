package check

import "github.com/nodesize/nodesize/finding"

var checkSettingIgnored = Check{
	ID: "setting-ignored", Severity: finding.Warning,
	Title: "A setting has no effect",
	Help:  "This OS, launcher or type does not act on it. Info if only Karpenter's arithmetic ignores it.",
	OnType: func(n *Node, report Report) {
		if n.CPUs > n.OnlineCPUs {
			report(finding.SettingIgnored.At(nowhere, "%d CPUs are asked for, but %s has only %d", n.CPUs, n.Name(), n.Instance.VCPUs).
				Advise("Ask for fewer, since EC2 launches no instance with more than its type has"))
		}
		if n.RAID0 && n.Instance.InstanceStorageGB > 0 && !n.OnInstanceStore {
			report(finding.SettingIgnored.At(nowhere,
				"RAID0 takes only NVMe disks, and those of %s are not, so pod storage stays on the volume", n.Name()).
				Advise("Choose a type with an NVMe instance store"))
		}
	},
}
