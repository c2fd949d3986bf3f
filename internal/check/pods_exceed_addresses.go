package check

import (
	"fmt"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/internal/layers"
)

var checkPodsExceedAddresses = Check{
	ID: "pods-exceed-addresses", Severity: finding.Warning,
	Title:  "More pods than addresses",
	Help:   "Max pods is above what the CNI can address, so the last pods never start. An error if the CNI cannot start at all.",
	OnNode: podsExceedAddresses,
}

func podsExceedAddresses(n *Node, report Report) {
	if n.NoENILeft {
		report(noENILeft(n))
		return
	}
	if n.LacksAddresses() {
		report(tooFewAddresses(n))
	}
	// The targets may keep the pool below what the ENIs could carry.
	full := n.FullPool
	if full == nil || n.WarmTargets.WarmIPs > 0 || full.Unverified {
		return
	}
	if full.PodsWithoutAddress > 0 && full.PoolAddresses < n.Addresses.Addresses {
		report(finding.PodsExceedAddresses.At(nowhere,
			"%s admits %d pods, but with MINIMUM_IP_TARGET %d and no WARM_IP_TARGET its address pool never grows past %d addresses, so %d get none",
			n.Name(), n.MaxPods, n.WarmTargets.MinimumIPs, full.PoolAddresses, full.PodsWithoutAddress).
			Advise("Set WARM_IP_TARGET too, to 1 or more"))
	}
}

// LacksAddresses reports whether the node admits pods that get no address.
func (n *Node) LacksAddresses() bool {
	// Where addresses are a resource the scheduler counts them itself, so the stock 110 strands no pod.
	counted := n.AdvertisesAddresses && !n.Pods.IsUsers()
	return n.AddressError == nil && n.MaxPods > n.Addresses.Addressable && !n.Modes.IPv6 && !counted
}

func tooFewAddresses(n *Node) finding.Finding {
	at, a := n.Pods.Location, &n.Addresses
	if n.Pods.Rule == layers.ImagePods {
		at = n.Nodeadm.Where()
	}
	var aside string
	switch {
	case a.BranchENIs > 0:
		aside = fmt.Sprintf("; its %d branch ENIs serve only pods with security groups", a.BranchENIs)
	case n.CNI.OwnAddresses > 0:
		aside = fmt.Sprintf("; %s keeps %d more for itself", n.CNI.Title, n.CNI.OwnAddresses)
	}
	return finding.PodsExceedAddresses.At(at,
		"%s admits %d pods, but the CNI can serve %d (%d addresses and %d host-network pods%s), so the rest get no address",
		n.Name(), n.MaxPods, a.Addressable, a.Addresses, a.Addressable-a.Addresses, aside).
		About(string(kubeletkey.MaxPods)).Advise("Lower max pods to what the CNI can serve")
}

func noENILeft(n *Node) finding.Finding {
	advice := "Choose a type with more ENIs"
	if limit := n.Modes.MaxENI; limit > 0 && limit < n.Instance.DefaultMaxENIs {
		advice = "Raise MAX_ENI"
	}
	return finding.PodsExceedAddresses.At(nowhere,
		"The CNI will not start on %s: custom networking keeps pods off the primary ENI, and no other is left for them", n.Name()).
		As(finding.Error).Advise("%s", advice)
}
