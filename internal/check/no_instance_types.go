package check

import (
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/platform"
)

var checkNoInstanceTypes = Check{
	ID: "no-instance-types", Severity: finding.Error,
	Title: "No instance type matches",
	Help:  "A selector or a pool allows no type. A warning for one unknown family, or a type too small for Auto Mode.",
	OnType: func(n *Node, report Report) {
		if n.Launcher.Skips(&n.Instance) {
			report(finding.NoInstanceTypes.At(nowhere,
				"By AWS's guide, %s does not launch %s: it takes %s", n.Launcher.Title, n.Name(), platform.SmallTypes).
				As(finding.Warning).Advise("Choose a larger type"))
		}
	},
}
