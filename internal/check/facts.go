package check

import (
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/internal/layers"
	"github.com/nodesize/nodesize/internal/measure"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/maxpods"
	"github.com/nodesize/nodesize/warmpool"
)

// Settings is what checks know whatever the type. It holds only the settings that have an effect.
type Settings struct {
	*layers.Stack
	// Pods is the maxPods that wins.
	Pods *layers.Value

	CNI         *platform.CNI
	Modes       maxpods.CNI
	WarmTargets warmpool.Targets
	// AdvertisesAddresses says that addresses are a resource of the node, which the scheduler counts.
	AdvertisesAddresses bool

	// CPUs and the capacities are 0 unless the user gave them.
	CPUs                                   int
	MemoryCapacityBytes, DiskCapacityBytes int64
	HugepagesBytes                         int64
	MIG, RAID0, HasSchedule                bool
	// KeepsImagesVolume says that nothing gives the volume a size.
	KeepsImagesVolume bool

	// Overlays names the resources that a NodeOverlay declares, and MemoryOverhead is Karpenter's.
	Overlays       []string
	MemoryOverhead float64

	// Refused says that the kubelet starts on no type.
	Refused bool
}

// Node is what checks know of one type under some settings.
type Node struct {
	*Settings
	Instance instanceinfo.InstanceInfo
	// Usable says that the node can be launched and scheduled against.
	Usable     bool
	OnlineCPUs int

	// MaxPods is what the node admits, and ConfiguredPods the maxPods that won.
	MaxPods, ConfiguredPods int
	// ImagePods is the OS's own count, and MemoryPods the count in 11 × pods + 255.
	ImagePods, MemoryPods int
	// LauncherPods is the launcher's default, which the type LimitedBy may have lowered from OwnLauncherPods.
	LauncherPods, OwnLauncherPods int
	LimitedBy                     string
	// PodsAssumed says that the launcher's count took the lower answer where a fact was unknown.
	PodsAssumed bool
	// UnverifiedGroupRule is what max pods assumes of managed node groups, if anything.
	UnverifiedGroupRule string

	// FloorCapacity is the lowest to be expected.
	Capacity, FloorCapacity kubelet.Resources
	// Reserved adds systemReserved to KubeReserved, and Withheld adds the thresholds and hugepages to that.
	KubeReserved, Reserved, Withheld kubelet.Resources
	Allocatable, AllocatableFloor    kubelet.Resources
	MemoryMeasured                   bool
	// NominalDiskBytes is the size of the device that holds pod storage.
	NominalDiskBytes int64
	OnInstanceStore  bool
	// EFAHugepagesBytes is what the EFA driver may set aside unasked.
	EFAHugepagesBytes int64
	// Attached is the hardware, and Offered what the device plugins make of it.
	Attached, Offered Devices

	// Addresses is what the CNI can address, unless there is an AddressError.
	Addresses    maxpods.Result
	AddressError error
	// NoENILeft says that custom networking keeps the CNI from starting.
	NoENILeft bool
	// FullPool is the address pool of a full node. It is nil unless a minimum is set for it.
	FullPool *warmpool.Result

	// Fallback is why nodeadm ignores its expression.
	Fallback error
	// Rejected, unless nil, is an expression without which the node has no figures, and Rejection says why it fails.
	Rejected  *layers.Value
	Rejection error
	// Refusal is why the kubelet will not start, and FloorRefusal why it would not at the lowest capacity.
	Refusal, FloorRefusal error

	// Expected is nil unless Karpenter launches the node.
	Expected *Expectation
}

// Devices counts accelerators. OtherGPUs are AMD's and Habana's.
type Devices struct {
	NVIDIAGPUs, SharedNVIDIAGPUs, OtherGPUs, NeuronCores int
}

// Expectation is the node that Karpenter plans with.
type Expectation struct {
	MaxPods, NVIDIAGPUs int
	// Rejected says that it refuses an expression.
	Rejected bool

	MemoryBytes, MemoryBeforeOverheadMiB int64
	NominalDiskBytes                     int64
	OnInstanceStore                      bool
	// Withheld takes percentages of the real capacity, which Karpenter learns for memory, so that only the settings differ.
	Withheld kubelet.Resources
}

// Name returns the instance type's.
func (n *Node) Name() string { return n.Instance.InstanceType }

// reservationLocation returns the first setting that withholds some of a resource and whose origin counts.
func (s *Settings) reservationLocation(m measure.Measure, counts func(*layers.Origin) bool) finding.Location {
	for _, key := range []kubelet.Key{
		kubeletkey.KubeReserved.Entry(m.Resource), kubeletkey.SystemReserved.Entry(m.Resource), kubeletkey.EvictionHard.Entry(m.Signal),
	} {
		if v := s.Winner(key); v != nil && counts(v.Origin) {
			return v.Location
		}
	}
	if m.Resource == measure.Memory.Resource {
		return s.memoryPodsLocation()
	}
	return nowhere
}

// memoryPodsLocation is that of the count for which the image reserves memory.
func (s *Settings) memoryPodsLocation() finding.Location {
	if s.OS.MemoryFollowsMaxPods {
		return s.Pods.Location
	}
	return s.Nodeadm.Where()
}

func (s *Settings) imageReservesMemory() bool {
	v := s.Winner(ReservedMemory)
	return v != nil && v.Rule == layers.ImageReservation
}
