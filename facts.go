package nodesize

import (
	"errors"
	"slices"

	"github.com/nodesize/nodesize/internal/check"
)

// Findings returns what is wrong with the settings whatever the type. [Node.Findings] includes these.
func (s *Sizer) Findings() []Finding {
	if s == nil {
		return nil
	}
	return slices.Clone(s.findings)
}

// Findings returns what a user should know about this node, after what [Sizer.Findings] says of its settings.
// They have advice, but no remedy to paste: that needs the node's whole group and its files.
func (n Node) Findings() []Finding {
	if n.sizer == nil {
		return nil
	}
	return append(n.sizer.Findings(), n.Facts().Findings()...)
}

// Facts returns what this module's checks and remedies read, or nil if the node did not come from a [Sizer].
// Its type is internal, and changes between releases.
func (n Node) Facts() *check.Node {
	s, t := n.sizer, &n.trace
	if s == nil {
		return nil
	}
	facts := &check.Node{
		Settings: &s.facts, Instance: n.Instance, Usable: n.usable(), OnlineCPUs: n.cpus(),

		MaxPods: n.MaxPods, ImagePods: t.imagePods, ConfiguredPods: t.configuredPods, MemoryPods: t.memoryPods,
		LauncherPods: t.launcherPods, OwnLauncherPods: t.ownLauncherPods, LimitedBy: n.LimitedBy(),
		PodsAssumed: t.podsAssumed, UnverifiedGroupRule: n.unverifiedGroupRule(),

		Capacity: n.Capacity, FloorCapacity: t.floorCapacity, KubeReserved: n.KubeReserved,
		Reserved: plus(n.KubeReserved, n.SystemReserved), Withheld: n.withheld(),
		Allocatable: n.Allocatable, AllocatableFloor: n.AllocatableFloor,
		MemoryMeasured: n.Basis.Memory == Measured, NominalDiskBytes: n.nominalDiskBytes(),
		OnInstanceStore: t.onInstanceStore, EFAHugepagesBytes: n.efaHugepagesBytes(),

		NoENILeft: errors.Is(n.cniError(), errNoENILeft),
		Fallback:  t.fallback, Refusal: t.refusal, FloorRefusal: t.floorRefusal,
		Expected: n.expectation(),
	}
	if t.rejection != nil {
		facts.Rejected, facts.Rejection = t.rejected, t.rejection.Err
	}
	var attached Devices
	n.countHardware(&attached)
	facts.Attached, facts.Offered = attached.facts(), n.Devices.facts()
	facts.Addresses, facts.AddressError = n.Addresses()
	if s.settings.WarmTargets.MinimumIPs > 0 {
		if full, err := n.Pool(FullNode); err == nil {
			facts.FullPool = &full.Result
		}
	}
	return facts
}

func (d *Devices) facts() check.Devices {
	return check.Devices{
		NVIDIAGPUs: d.NVIDIAGPUs, SharedNVIDIAGPUs: d.SharedNVIDIAGPUs,
		OtherGPUs: d.AMDGPUs + d.Gaudi, NeuronCores: d.NeuronCores,
	}
}

func (s *Sizer) settingsFacts() check.Settings {
	given := &s.settings
	facts := check.Settings{
		Stack: s.stack, Pods: s.pods, CNI: s.cni, Modes: given.CNI, WarmTargets: given.WarmTargets,
		CPUs: given.CPUs, MIG: given.GPUSharing.MIG, RAID0: given.RAID0, HasSchedule: given.Schedule != nil,
		MemoryCapacityBytes: given.MemoryCapacityBytes, DiskCapacityBytes: given.DiskCapacityBytes,
		HugepagesBytes: s.hugepagesBytes, MemoryOverhead: s.memoryOverhead,
		KeepsImagesVolume: s.keepsImagesVolume(), AdvertisesAddresses: s.advertisesAddresses(), Refused: s.refusal != nil,
	}
	for _, name := range given.KarpenterOverlays {
		facts.Overlays = append(facts.Overlays, string(name))
	}
	return facts
}

// expectation is nil unless Karpenter launches the node, and can say what it expects.
func (n *Node) expectation() *check.Expectation {
	s := n.sizer.expectation
	if s == nil {
		return nil
	}
	expected, err := s.Size(n.Instance)
	if err != nil {
		return nil
	}
	thresholds := Resources{
		MemoryBytes:           karpenterThreshold(s.kubelet.MemoryThreshold, n.Capacity.MemoryBytes).Bytes,
		EphemeralStorageBytes: karpenterThreshold(s.kubelet.DiskThreshold, n.Capacity.EphemeralStorageBytes).Bytes,
	}
	return &check.Expectation{
		MaxPods: expected.MaxPods, Rejected: expected.trace.neverJoins, NVIDIAGPUs: expected.Devices.NVIDIAGPUs,
		MemoryBytes: expected.Capacity.MemoryBytes, MemoryBeforeOverheadMiB: karpenterMemoryMiB(&n.Instance),
		NominalDiskBytes: expected.nominalDiskBytes(), OnInstanceStore: expected.trace.onInstanceStore,
		Withheld: plus(plus(expected.KubeReserved, expected.SystemReserved), thresholds),
	}
}
