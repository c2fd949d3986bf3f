package check

import "github.com/nodesize/nodesize/finding"

var checkGroupLimitedByType = Check{
	ID: "group-limited-by-type", Severity: finding.Warning,
	Title: "One type lowers the whole group",
	Help:  "A managed node group gives all its nodes the max pods of its smallest type.",
	OnNode: func(n *Node, report Report) {
		if n.LimitedBy != "" {
			report(finding.GroupLimitedByType.At(nowhere,
				"%s lowers the whole managed node group to %d pods; %s alone would admit %d",
				n.LimitedBy, n.LauncherPods, n.Name(), n.OwnLauncherPods).
				Advise("Move %s, and any type as small, to another group", n.LimitedBy))
		}
	},
}
