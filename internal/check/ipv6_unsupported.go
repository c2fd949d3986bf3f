package check

import (
	"errors"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/maxpods"
)

var checkIPv6Unsupported = Check{
	ID: "ipv6-unsupported", Severity: finding.Error,
	Title: "No IPv6 here",
	Help:  "IPv6 needs prefix delegation, so on a Xen type or in an old version the CNI does not start.",
	OnNode: func(n *Node, report Report) {
		if errors.Is(n.AddressError, maxpods.ErrIPv6Unsupported) {
			cause, advice := whyNoPrefixes(n)
			report(finding.IPv6Unsupported.At(nowhere, "The CNI will not start with IPv6: %s %s", n.Name(), cause).
				Advise("%s", advice))
		}
	},
}
