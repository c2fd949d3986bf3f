package nodesize

import (
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/kubelet"
)

// Resources is CPU in millicores, and memory and ephemeral storage in bytes.
type Resources = kubelet.Resources

// Node is the prediction for one instance type. It must come from a [Sizer].
type Node struct {
	Instance instanceinfo.InstanceInfo
	// MaxPods is the pod capacity that the kubelet reports.
	MaxPods int

	Capacity                                        Resources
	KubeReserved, SystemReserved, EvictionThreshold Resources
	// Allocatable is zero if the kubelet would not start, except with EstimateKarpenter.
	Allocatable Resources
	// AllocatableFloor is Allocatable at the lowest capacity to be expected. Schedule against this.
	AllocatableFloor Resources
	Devices          Devices
	// Basis says how far each figure can be trusted. Where it is Unknown, capacity and allocatable are zero.
	Basis Bases

	sizer *Sizer
	trace trace
}

// Devices counts a node's extended resources, given that their device plugins run.
type Devices struct {
	NVIDIAGPUs, AMDGPUs, Gaudi int
	NeuronDevices, NeuronCores int
	// EFAInterfaces and BranchENIs are counted only if the settings enable them, or with EstimateKarpenter.
	EFAInterfaces, BranchENIs int
	// WindowsAddresses limits the pods of a Windows node, beside MaxPods.
	WindowsAddresses int
}

// Basis is where a figure comes from.
type Basis string

const (
	// Unknown means that the figure cannot be given.
	Unknown Basis = ""
	// Exact follows from EC2's data and a known rule.
	Exact Basis = "exact"
	// Measured was seen on real nodes of the type, or given by the caller.
	Measured Basis = "measured"
	// Estimated comes from similar nodes, or from a rule that is not verified.
	Estimated Basis = "estimated"
)

// Bases holds the basis of each resource, under its Kubernetes name in JSON.
type Bases struct {
	CPU              Basis `json:"cpu,omitempty"`
	Memory           Basis `json:"memory,omitempty"`
	EphemeralStorage Basis `json:"ephemeral-storage,omitempty"`
	Pods             Basis `json:"pods,omitempty"`
}

// choose takes each resource from known or from unknown, according to its basis.
func (b *Bases) choose(known, unknown Resources) Resources {
	if b.CPU == Unknown {
		known.CPUMilli = unknown.CPUMilli
	}
	if b.Memory == Unknown {
		known.MemoryBytes = unknown.MemoryBytes
	}
	if b.EphemeralStorage == Unknown {
		known.EphemeralStorageBytes = unknown.EphemeralStorageBytes
	}
	return known
}

// trace keeps the intermediate numbers, from which findings and explanations are built on request.
type trace struct {
	// imagePods is the OS's own count, configuredPods the maxPods that won, and memoryPods the count in 11 × pods + 255.
	imagePods, configuredPods, memoryPods int
	karpenterDefaultPods, karpenterPods   int

	uncappedGroupPods, ownGroupPods, groupPods int
	// limitingType is set if another type of the group lowered groupPods.
	limitingType string
	// podsAssumed means that ownGroupPods took the lower answer where a fact was unknown.
	podsAssumed bool

	floorCapacity Resources
	// fallback is why nodeadm ignores its expression, and rejection why Karpenter refuses one.
	fallback  error
	rejection *SettingError
	// refusal is why the kubelet will not start, and floorRefusal why it would not at the lowest capacity.
	refusal, floorRefusal error
}

// Usable reports whether the node can be launched and scheduled against: the OS
// runs on the type, the kubelet and the CNI start, and every figure is known.
// It builds no messages; [Node.Findings] gives the reasons.
func (n Node) Usable() bool {
	if n.sizer == nil || n.trace.refusal != nil || n.trace.rejection != nil || !n.known() || n.sizer.os.whyNoImage(n.Instance) != "" {
		return false
	}
	if n.sizer.settings.CNI.IPv6 {
		_, err := n.Addresses()
		return err == nil
	}
	return true
}

func (n *Node) known() bool {
	return n.Basis.CPU != Unknown && n.Basis.Memory != Unknown && n.Basis.EphemeralStorage != Unknown
}

// offersNothing is true of a node that never joins, whose figures are not kept.
func (n *Node) offersNothing() bool {
	return n.trace.rejection != nil || n.trace.refusal != nil && n.sizer.settings.Estimate != EstimateKarpenter
}

// LimitedBy names the other type of its managed group that lowered this node's max pods, or is "".
func (n Node) LimitedBy() string {
	if n.sizer == nil || n.sizer.pods.author != byGroup {
		return ""
	}
	return n.trace.limitingType
}

// OS returns the operating system that the node was sized for.
func (n Node) OS() OS {
	if n.sizer == nil {
		return ""
	}
	return n.sizer.settings.OS
}

// Launcher returns the launcher that the node was sized for.
func (n Node) Launcher() Launcher {
	if n.sizer == nil {
		return ""
	}
	return n.sizer.settings.Launcher
}
