package check

import "github.com/nodesize/nodesize/finding"

// Package nodegroup raises these, and nodeconfig those on subnets and tags.

var checkNoGroups = Check{
	ID: "no-groups", Severity: finding.Error,
	Title: "The cluster has no groups",
	Help:  "Only the Go API asks for one: a file without groups is valid.",
}

var checkMissingName = Check{
	ID: "missing-name", Severity: finding.Error,
	Title: "A group has no name",
	Help:  "Every node group needs one.",
}

var checkDuplicateName = Check{
	ID: "duplicate-name", Severity: finding.Error,
	Title: "A name is used twice",
	Help:  "Two groups, or two classes in one place, share a name.",
}

var checkScalingRange = Check{
	ID: "scaling-range", Severity: finding.Error,
	Title: "The sizes do not fit together",
	Help:  "Min ≤ desired ≤ max does not hold, or the wait of a scale update does not parse.",
}

var checkLimitExceeded = Check{
	ID: "limit-exceeded", Severity: finding.Error,
	Title: "A limit is exceeded",
	Help:  "There are too many groups, nodes, types or findings. A warning for a default quota, which AWS can raise.",
}

var checkMixedArchitectures = Check{
	ID: "mixed-architectures", Severity: finding.Error,
	Title: "A group mixes architectures",
	Help:  "A group has one image, which runs on only one of them.",
}

var checkInvalidVersion = Check{
	ID: "invalid-version", Severity: finding.Error,
	Title: "A version is invalid",
	Help:  "It does not parse, does not match its release, or is too old for managed groups.",
}

var checkVersionSkew = Check{
	ID: "version-skew", Severity: finding.Error,
	Title: "Kubelets and control plane are too far apart",
	Help:  "The kubelets are newer than the control plane, or too far behind it.",
}

var checkInvalidUpgrade = Check{
	ID: "invalid-upgrade", Severity: finding.Error,
	Title: "An upgrade is not possible",
	Help:  "It has no target or wait, goes back, or passes the control plane. A warning if a group only skips a version.",
}

var checkLoadBalancerTarget = Check{
	ID: "load-balancer-target", Severity: finding.Error,
	Title: "A load balancer cannot target the type",
	Help:  "A Network Load Balancer refuses some old families. A warning for c4, which AWS's own list leaves out.",
}

var checkNodeRole = Check{
	ID: "node-role", Severity: finding.Error,
	Title: "The node role is unusable",
	Help:  "An existing role has no ARN, or a new one does not trust EC2.",
}

var checkSubnetTooSmall = Check{
	ID: "subnet-too-small", Severity: finding.Warning,
	Title: "The subnets run out of addresses",
	Help:  "Their groups outgrow them, full at the desired size or empty at the maximum. Info if only when full at the maximum.",
}

var checkAutoscalerMispredicts = Check{
	ID: "autoscaler-mispredicts", Severity: finding.Warning,
	Title: "cluster-autoscaler expects another node",
	Help:  "It takes each unit of a group's size for one node of the first type. Info if the other types are only larger.",
}

var checkTagPromisesTooMuch = Check{
	ID: "tag-promises-too-much", Severity: finding.Warning,
	Title: "A tag promises more than a node has",
	Help:  "cluster-autoscaler takes a node-template tag for allocatable, and may scale up for a pod that does not fit.",
}
