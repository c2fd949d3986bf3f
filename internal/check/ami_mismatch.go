package check

import (
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/spelling"
)

var checkAMIMismatch = Check{
	ID: "ami-mismatch", Severity: finding.Error,
	Title: "The image does not fit",
	Help:  "The OS or image cannot run the type or the Kubernetes version. A warning if it boots but lacks a driver.",
	OnType: func(n *Node, report Report) {
		if why := n.OS.WhyNoImage(n.Instance); why != "" {
			report(finding.AMIMismatch.At(nowhere, "%s cannot run on %s: %s", spelling.Capitalized(n.OS.Title), n.Name(), why).
				Advise("Choose another OS or type"))
		}
	},
}
