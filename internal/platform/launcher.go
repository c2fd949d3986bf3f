package platform

import (
	"slices"

	"github.com/nodesize/nodesize/instanceinfo"
)

// TemplateTag starts the tags from which cluster-autoscaler imagines a node of a group that has none.
const TemplateTag = "k8s.io/cluster-autoscaler/node-template/"

// Launcher is the rules of what starts a node and writes its user data.
type Launcher struct {
	// Title names it within a sentence.
	Name, Title string
	// GroupLabel is the label that names a real node's group or pool.
	GroupLabel string
	// LabelPrefix starts its labels about the type, as in PREFIXinstance-cpu, or is "" if it writes none.
	LabelPrefix string
	// OS names the only OS that it runs, if it has one.
	OS string
	// VolumeBytes, unless zero, replaces the OS's default.
	VolumeBytes int64
	// TakesLargerStore says that it puts pod storage on an NVMe instance store that is larger than the volume.
	TakesLargerStore bool
	Pods             PodRule
	// SystemReserved is what it withholds beside the image's kubeReserved.
	SystemReserved map[string]string

	// IsNodeGroup says that its groups are objects of EKS's API, which labels their nodes.
	IsNodeGroup bool
	// HasPools says that it chooses each node's type among those that a pool allows, and scales the pool itself.
	HasPools bool
	// ComputeType is the value of its nodes' label eks.amazonaws.com/compute-type, if they have it.
	ComputeType string
	// Boots says that it writes what joins a stock image to the cluster.
	Boots bool
	// MergesUserData says that it adds its own user data to a launch template's, unless that names an image.
	MergesUserData bool

	// HasKubeletSpec says that it has Karpenter's spec.kubelet, and predicts nodes with Karpenter's arithmetic.
	HasKubeletSpec bool
	// Sealed says that it runs its own image and network, and takes no settings for them.
	Sealed bool
	// SkipsSmallTypes says that it launches none of the [SmallTypes].
	SkipsSmallTypes bool

	// Unverified is what every result under this launcher assumes.
	Unverified string
}

// PodRule is how a launcher arrives at the maxPods that it writes.
type PodRule int

const (
	// LeftToImage writes none.
	LeftToImage PodRule = iota
	// LowestOfGroup is what the CNI can address on the group's smallest type, at most 110 or 250.
	LowestOfGroup
	// PerType is Karpenter's own count for each type.
	PerType
	// AddressesOnly is the addresses of all ENIs, with no host-network pods, at most 110.
	AddressesOnly
	// AllCards is the ENI limit over all network cards, at most 110, under a CNI that uses ENIs.
	AllCards
)

var launchers = []Launcher{
	{Name: "self-managed", GroupLabel: "alpha.eksctl.io/nodegroup-name"},
	{
		Name: "managed", Title: "the managed node group", GroupLabel: "eks.amazonaws.com/nodegroup",
		Pods: LowestOfGroup, IsNodeGroup: true, Boots: true, MergesUserData: true,
	},
	{
		Name: "karpenter", Title: "Karpenter", GroupLabel: "karpenter.sh/nodepool", LabelPrefix: "karpenter.k8s.aws/",
		Pods: PerType, HasKubeletSpec: true, HasPools: true, Boots: true,
	},
	{
		Name: "auto-mode", Title: "Auto Mode", GroupLabel: "karpenter.sh/nodepool", LabelPrefix: "eks.amazonaws.com/",
		OS: "bottlerocket", VolumeBytes: 80 << 30, TakesLargerStore: true, Pods: AddressesOnly, Sealed: true,
		SkipsSmallTypes: true, HasPools: true, Boots: true, ComputeType: "auto",
		// Real nodes show the sum, but not which map holds it.
		SystemReserved: map[string]string{"cpu": "150m", "memory": "75Mi"},
		Unverified:     "Auto Mode's rules, which AWS does not publish. They rest on only two real nodes, and it may not launch every family",
	},
	{
		Name: "kops", Title: "kOps", GroupLabel: "kops.k8s.io/instancegroup",
		OS: "generic", VolumeBytes: 128 << 30, Pods: AllCards, Boots: true,
	},
}

// SmallTypes follows the EKS user guide's page on Auto Mode's managed instances.
const SmallTypes = "no nano, micro or small, and no type with one vCPU"

// Skips is true of a type that the launcher never launches. An unknown launcher, which is nil, skips none.
func (l *Launcher) Skips(info *instanceinfo.InstanceInfo) bool {
	return l != nil && l.SkipsSmallTypes && (info.VCPUs == 1 || slices.Contains([]string{"nano", "micro", "small"}, info.Size()))
}

func (l Launcher) name() string { return l.Name }

// LauncherNamed returns the row of that name, or nil.
func LauncherNamed[Name ~string](name Name) *Launcher { return named(launchers, string(name)) }

// LauncherNames lists the launchers, the default first.
func LauncherNames() []string { return names(launchers) }
