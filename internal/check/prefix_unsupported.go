package check

import (
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
)

var checkPrefixUnsupported = Check{
	ID: "prefix-unsupported", Severity: finding.Warning,
	Title:  "No prefix delegation here",
	Help:   "A Xen type, or an old CNI, falls back to single addresses.",
	OnNode: prefixUnsupported,
}

func prefixUnsupported(n *Node, report Report) {
	if n.AddressError != nil || n.NoENILeft || n.Modes.IPv6 || !n.Modes.PrefixDelegation || n.Addresses.Prefixes {
		return
	}
	cause, advice := whyNoPrefixes(n)
	report(finding.PrefixUnsupported.At(nowhere,
		"%s %s, so the CNI falls back to %d single addresses", n.Name(), cause, n.Addresses.Addresses).
		Advise("%s", advice))
}

func whyNoPrefixes(n *Node) (cause, advice string) {
	if n.Instance.Hypervisor == instanceinfo.Xen {
		return "runs on Xen, which has no prefix delegation", "Choose a Nitro type"
	}
	return "has no prefix delegation with this version of the CNI", "Upgrade the CNI"
}
