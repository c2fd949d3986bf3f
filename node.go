package nodesize

import (
	"errors"
	"fmt"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/layers"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/maxpods"
	"github.com/nodesize/nodesize/reserved"
)

// Resources is CPU in millicores, and memory and ephemeral storage in bytes.
type Resources = kubelet.Resources

// Node is the prediction for one instance type. It must come from a [Sizer].
//
// Its JSON keeps the figures and their lists, but not what the other methods need. To store a node, use [Node.Record].
type Node struct {
	Instance instanceinfo.InstanceInfo
	// MaxPods is the pod capacity that the kubelet reports.
	MaxPods int

	Capacity                                        Resources
	KubeReserved, SystemReserved, EvictionThreshold Resources
	// Allocatable is zero if the kubelet would not start, except with EstimateKarpenter.
	Allocatable Resources
	// AllocatableFloor is Allocatable at the lowest capacity to be expected. Schedule against this.
	// With EstimateKarpenter it is Allocatable, as Karpenter has no floor.
	AllocatableFloor Resources
	Devices          Devices
	Hugepages        HugepageSet `json:",omitzero"`
	// Basis says how far each figure can be trusted. Where it is Unknown, capacity and allocatable are zero.
	Basis Bases

	sizer *Sizer
	trace trace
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
	// uncappedPods and ownLauncherPods lead to launcherPods, the launcher's default. specPods is Karpenter's final count.
	uncappedPods, ownLauncherPods, launcherPods, specPods int
	// limitingType is set if another type of the group lowered launcherPods.
	limitingType string
	// podsAssumed means that ownLauncherPods took the lower answer where a fact was unknown.
	podsAssumed bool
	// neverJoins means that the node's allocatable is not kept.
	neverJoins, onInstanceStore bool

	imageReserves, scheduleReserves reserved.Resources
	floorCapacity                   Resources
	// fallback is why nodeadm ignores its expression, and rejection why Karpenter refuses the rejected one.
	fallback  error
	rejection *SettingError
	rejected  *layers.Value
	// refusal is why the kubelet will not start, and floorRefusal why it would not at the lowest capacity.
	refusal, floorRefusal error
}

var errNotSized = errors.New("the Node did not come from a Sizer")

// usable is whether Err is nil, without building its message.
func (n *Node) usable() bool {
	return n.sizer != nil && n.trace.refusal == nil && n.trace.rejection == nil && n.known() &&
		n.sizer.os.WhyNoImage(n.Instance) == "" && n.cniError() == nil
}

// Err is nil if the node can be launched and scheduled against: the OS runs on the type, the kubelet
// and the CNI start, and every figure is known. Check it before you use the figures.
//
// It wraps a [*SettingError] for a rejected expression, a [*kubelet.CapacityError] or [*kubelet.RefusalError]
// or a [Layer.Refusal] if the kubelet will not start, [maxpods.ErrIncomplete], or [maxpods.ErrIPv6Unsupported].
func (n Node) Err() error {
	name := n.Instance.InstanceType
	switch {
	case n.sizer == nil:
		return errNotSized
	case n.trace.rejection != nil:
		return fmt.Errorf("%s: %w", name, n.trace.rejection)
	case n.trace.refusal != nil:
		return fmt.Errorf("%s: the kubelet will not start: %w", name, n.trace.refusal)
	case !n.known():
		return fmt.Errorf("%s: %w: only its network limits are known", name, maxpods.ErrIncomplete)
	}
	if why := n.sizer.os.WhyNoImage(n.Instance); why != "" {
		return fmt.Errorf("%s cannot run %s: %s", name, n.sizer.os.Title, why)
	}
	return n.cniError()
}

// cniError is why the CNI does not start, which only IPv6 and custom networking can cause.
func (n *Node) cniError() error {
	switch cni := &n.sizer.settings.CNI; {
	case cni.IPv6:
		_, err := n.Addresses()
		return err
	case cni.CustomNetworking:
		if addresses, err := n.Addresses(); err == nil && addresses.ENIs == 0 {
			return fmt.Errorf("%s: %w", n.Instance.InstanceType, errNoENILeft)
		}
	}
	return nil
}

func (n *Node) known() bool {
	return n.Basis.CPU != Unknown && n.Basis.Memory != Unknown && n.Basis.EphemeralStorage != Unknown
}

// withheld is all of the capacity that pods cannot request.
func (n *Node) withheld() Resources {
	all := plus(plus(n.KubeReserved, n.SystemReserved), n.EvictionThreshold)
	all.MemoryBytes += n.sizer.hugepagesBytes
	return all
}

// LimitedBy names the other type of its managed group that lowered this node's max pods, or is "".
func (n Node) LimitedBy() string {
	if n.sizer == nil || n.sizer.pods.Rule != layers.LauncherPods {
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

// Settings returns a copy of those that the node was sized with, with their defaults filled in.
func (n Node) Settings() Settings {
	if n.sizer == nil {
		return Settings{}
	}
	return n.sizer.given.Clone()
}

func plus(a, b Resources) Resources {
	return Resources{
		CPUMilli:              a.CPUMilli + b.CPUMilli,
		MemoryBytes:           a.MemoryBytes + b.MemoryBytes,
		EphemeralStorageBytes: a.EphemeralStorageBytes + b.EphemeralStorageBytes,
	}
}

func minus(a, b Resources) Resources {
	return plus(a, Resources{CPUMilli: -b.CPUMilli, MemoryBytes: -b.MemoryBytes, EphemeralStorageBytes: -b.EphemeralStorageBytes})
}
