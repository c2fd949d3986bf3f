package finding

import "slices"

// Kind describes the findings of one id.
type Kind struct {
	ID ID
	// Severity is the usual one. Help says where a finding has another.
	Severity    Severity
	Title, Help string
}

// Kinds returns the catalogue of every kind of finding, in the order of docs/findings.md.
func Kinds() []Kind { return slices.Clone(kinds) }

// severity is Warning for a caller's own id.
func (id ID) severity() Severity {
	for i := range kinds {
		if kinds[i].ID == id {
			return kinds[i].Severity
		}
	}
	return Warning
}

var kinds = []Kind{
	{KubeletRefuses, Error, "The kubelet will not start",
		"A setting is invalid, or the reservations exceed the capacity. The node never joins."},
	{KubeletMayRefuse, Warning, "The kubelet may not start",
		"The reservations exceed the lowest capacity to be expected of the type."},
	{AMIMismatch, Error, "The image does not fit",
		"The OS or image cannot run the type or the Kubernetes version. A warning if it boots but lacks a driver."},
	{InvalidSetting, Error, "A setting is refused",
		"The tool that reads this value, or this combination, refuses it."},
	{UnknownInstanceType, Error, "The instance type is unknown",
		"The catalog lacks the type. Correct its name, or add it with a catalog file."},
	{IncompleteInstanceData, Warning, "A fact about the type is unknown",
		"The figures that need it are left out. An error if that is all of them. Info if only a glob or a selector matched the type."},
	{ReservedMemoryLags, Warning, "Too little memory is reserved",
		"An EKS image reserves less than 11 × max pods + 255 MiB, so a full node may starve its kubelet."},
	{PodsExceedAddresses, Warning, "More pods than addresses",
		"Max pods is above what the CNI can address, so the last pods never start. An error if the CNI cannot start at all."},
	{PrefixUnsupported, Warning, "No prefix delegation here",
		"A Xen type, or an old CNI, falls back to single addresses."},
	{IPv6Unsupported, Error, "No IPv6 here",
		"IPv6 needs prefix delegation, so on a Xen type or in an old version the CNI does not start."},
	{ZeroPods, Warning, "Max pods is 0",
		"The kubelet reads 0 as 110 in a file, and as no pods in a flag."},
	{GroupLimitedByType, Warning, "One type lowers the whole group",
		"A managed node group gives all its nodes the max pods of its smallest type."},
	{SettingOverridden, Warning, "A setting loses to another",
		"A value that you set never takes effect, because a stronger one replaces it."},
	{SettingIgnored, Warning, "A setting has no effect",
		"This OS, launcher or type does not act on it. Info if only Karpenter's arithmetic ignores it."},
	{FlagDropsDefaults, Warning, "A partial map drops the other keys",
		"Here a map replaces the defaults whole, so the keys that it leaves out are off."},
	{UnusualSetting, Warning, "A figure is probably not meant",
		"It lacks a unit, takes most of the node, or leaves nothing for pods. Info if it is only odd."},
	{KarpenterMispredicts, Warning, "Karpenter expects another node",
		"It may launch nodes for pods that do not fit them, in a loop. Info if only its flat memory overhead is too small."},
	{ExpressionFallsBack, Error, "nodeadm ignores the expression",
		"maxPodsExpression fails, so the node boots with the ENI limit."},
	{ExpressionRejected, Error, "Karpenter rejects the expression",
		"The EC2NodeClass is invalid, and launches no node."},
	{FeatureGateNeeded, Info, "A feature gate is needed",
		"Karpenter takes expressions only with NodeClassCEL, which is off by default."},
	{SharedGPU, Info, "GPUs are shared, and not counted",
		"The type has a share of a GPU. A warning where MIG partitions the GPUs, since their count is then not predicted."},
	{NotVerified, Info, "The result rests on an assumption",
		"A rule has no primary source, or was seen on few nodes."},

	{UnknownKey, Error, "A key is misspelt or misplaced",
		"A sizing key is at the wrong path, or a key is within two edits of one. A warning where it is only passed over."},
	{UnresolvedValue, Error, "A value is still a placeholder",
		"Render the template before it is read."},
	{NotSized, Warning, "Something unseen decides the size",
		"It is outside the files that were read. Info for a file with nothing about nodes."},
	{ScriptMayOverride, Warning, "A script may change the size",
		"It mentions sizing settings in a way that is not understood."},
	{RequirementNotApplied, Info, "A requirement was not applied",
		"The pool may allow fewer types than are shown."},
	{NoInstanceTypes, Error, "No instance type matches",
		"A selector or a pool allows no type. A warning for one unknown family, or a type too small for Auto Mode."},
	{NotRead, Warning, "A file was not read",
		"It defines nodes, or in a plan pods, in a form that is not read. The advice says how to render it."},
	{UnreadableFile, Warning, "A file cannot be read",
		"A file about nodes, met in a folder, is broken. Nothing in it was checked."},

	{NoGroups, Error, "The cluster has no groups",
		"Only the Go API asks for one: a file without groups is valid."},
	{MissingName, Error, "A group has no name",
		"Every node group needs one."},
	{DuplicateName, Error, "A name is used twice",
		"Two groups, or two classes in one place, share a name."},
	{ScalingRange, Error, "The sizes do not fit together",
		"Min ≤ desired ≤ max does not hold, or the wait of a scale update does not parse."},
	{LimitExceeded, Error, "A limit is exceeded",
		"There are too many groups, nodes, types or findings. A warning for a default quota, which AWS can raise."},
	{MixedArchitectures, Error, "A group mixes architectures",
		"A group has one image, which runs on only one of them."},
	{InvalidVersion, Error, "A version is invalid",
		"It does not parse, does not match its release, or is too old for managed groups."},
	{VersionSkew, Error, "Kubelets and control plane are too far apart",
		"The kubelets are newer than the control plane, or too far behind it."},
	{InvalidUpgrade, Error, "An upgrade is not possible",
		"It has no target or wait, goes back, or passes the control plane. A warning if a group only skips a version."},
	{LoadBalancerTarget, Error, "A load balancer cannot target the type",
		"A Network Load Balancer refuses some old families. A warning for c4, which AWS's own list leaves out."},
	{NodeRole, Error, "The node role is unusable",
		"An existing role has no ARN, or a new one does not trust EC2."},
	{SubnetTooSmall, Warning, "The subnets run out of addresses",
		"Their groups outgrow them, full at the desired size or empty at the maximum. Info if only when full at the maximum."},
	{TagPromisesTooMuch, Warning, "A tag promises more than a node has",
		"cluster-autoscaler takes a node-template tag for allocatable, and may scale up for a pod that does not fit."},

	{ResourceMissing, Error, "A node lacks a resource",
		"A real node does not advertise something that its type has, such as a GPU."},
	{ResourceBelowExpected, Error, "A node offers too little",
		"A real node has less of a resource than the threshold allows."},
	{NothingChecked, Warning, "Nothing was checked",
		"Every node was skipped, or a group has no type to size."},

	{PodDoesNotFit, Error, "A pod fits no node",
		"No allowed type holds it. The message names every resource or constraint in the way."},
	{ConstraintNotApplied, Warning, "A constraint was not applied",
		"The plan leaves out a scheduling constraint that could need more nodes."},
}
