package finding

// ID is the kind of a finding. [Kinds] describes each.
type ID string

// Findings about a node and its settings.
const (
	IncompleteInstanceData ID = "incomplete-instance-data"
	UnknownInstanceType    ID = "unknown-instance-type"
	ReservedMemoryLags     ID = "reserved-memory-lags"
	PodsExceedAddresses    ID = "pods-exceed-addresses"
	PrefixUnsupported      ID = "prefix-unsupported"
	IPv6Unsupported        ID = "ipv6-unsupported"
	SettingOverridden      ID = "setting-overridden"
	SettingIgnored         ID = "setting-ignored"
	InvalidSetting         ID = "invalid-setting"
	FlagDropsDefaults      ID = "flag-drops-defaults"
	GroupLimitedByType     ID = "group-limited-by-type"
	ExpressionFallsBack    ID = "expression-falls-back"
	ExpressionRejected     ID = "expression-rejected"
	FeatureGateNeeded      ID = "feature-gate-needed"
	ZeroPods               ID = "zero-pods"
	KubeletRefuses         ID = "kubelet-refuses"
	KubeletMayRefuse       ID = "kubelet-may-refuse"
	AMIMismatch            ID = "ami-mismatch"
	SharedGPU              ID = "shared-gpu"
	NotVerified            ID = "not-verified"
	KarpenterMispredicts   ID = "karpenter-mispredicts"
)

// Findings about files.
const (
	NotSized              ID = "not-sized"
	ScriptMayOverride     ID = "script-may-override"
	UnresolvedValue       ID = "unresolved-value"
	UnknownKey            ID = "unknown-key"
	RequirementNotApplied ID = "requirement-not-applied"
	NoInstanceTypes       ID = "no-instance-types"
	NotRead               ID = "not-read"
	UnreadableFile        ID = "unreadable-file"
)

// Findings about node groups.
const (
	NoGroups           ID = "no-groups"
	MissingName        ID = "missing-name"
	DuplicateName      ID = "duplicate-name"
	ScalingRange       ID = "scaling-range"
	LimitExceeded      ID = "limit-exceeded"
	MixedArchitectures ID = "mixed-architectures"
	InvalidVersion     ID = "invalid-version"
	VersionSkew        ID = "version-skew"
	InvalidUpgrade     ID = "invalid-upgrade"
	LoadBalancerTarget ID = "load-balancer-target"
	NodeRole           ID = "node-role"
	SubnetTooSmall     ID = "subnet-too-small"
	TagPromisesTooMuch ID = "tag-promises-too-much"
)

// Findings about real nodes.
const (
	ResourceMissing       ID = "resource-missing"
	ResourceBelowExpected ID = "resource-below-expected"
	UnusualSetting        ID = "unusual-setting"
	NothingChecked        ID = "nothing-checked"
)

// Findings about plans.
const (
	PodDoesNotFit        ID = "pod-does-not-fit"
	ConstraintNotApplied ID = "constraint-not-applied"
)
