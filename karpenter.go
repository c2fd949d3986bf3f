package nodesize

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/layers"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/maxpods"
)

// This file holds all of Karpenter's arithmetic, after karpenter-provider-aws's instancetype
// package. Its formulas use float64 where that does, so that they round as it does.

const karpenterMemoryOverhead = 0.075

// karpentersExpectation returns the Sizer of what Karpenter expects of these nodes, or nil if it could not say.
func karpentersExpectation(settings Settings) *Sizer {
	settings.Hugepages, settings.MemoryCapacityBytes, settings.DiskCapacityBytes = nil, 0, 0
	s := newSizer(settings)
	if s.prepareAsKarpenter() != nil {
		return nil
	}
	return s
}

// prepareAsKarpenter swaps the image and the settings for what Karpenter takes them to be.
func (s *Sizer) prepareAsKarpenter() error {
	s.asKarpenter = true
	s.os = karpentersImage(*s.os, s.settings.CustomImage && s.launcher.HasKubeletSpec)
	s.stack.OS = s.os
	s.keepWhatKarpenterReads()
	s.merge()
	s.needsENIs = true

	// Karpenter computes a node that the kubelet would refuse for a setting that it does not read.
	refusal := s.parse(s.stack.Literals)
	if err := s.parse(karpenterReads(s.stack.Literals)); err != nil {
		return err
	}
	if refusal != nil {
		s.refusal, s.findings = refusal, FindingsOf(refusal)
	}
	return nil
}

// karpentersImage has Amazon Linux's reservations and thresholds, merges every map, and loses nothing of its disk.
func karpentersImage(os platform.OS, custom bool) *platform.OS {
	os.Reserves, os.WritesEviction, os.HasRAID0 = true, true, true
	os.Usual, os.File, os.KarpenterRewrites = kubelet.DropIn, kubelet.DropIn, false
	os.Disk, os.ArmDisk = platform.Disk{}, platform.Disk{}
	os.Unverified, os.UnverifiedVolume = "", ""
	if custom {
		os.MemoryFollowsMaxPods, os.HasPodsPerCore, os.AdvertisesAddresses = false, true, false
	}
	return &os
}

func (s *Sizer) keepWhatKarpenterReads() {
	settings := &s.settings
	settings.Layers = slices.DeleteFunc(slices.Clone(settings.Layers), func(l Layer) bool {
		unread := l.Via != ViaLauncher && s.launcher.HasKubeletSpec
		if unread {
			s.stack.Ignore(s.userLayer(layers.ByFile, l), Info, "is in the user data, which Karpenter's arithmetic does not read")
		}
		return unread
	})
	for i := range settings.Layers {
		settings.Layers[i].Via = ViaLauncher
	}
	if settings.CPUs > 0 || settings.GPUSharing != (GPUSharing{}) {
		s.stack.Drop(finding.SettingIgnored.At(finding.Location{},
			"Karpenter's arithmetic counts all of a type's CPUs, and whole GPUs").As(Info))
	}
	settings.CPUs, settings.GPUSharing = 0, GPUSharing{}
	settings.CustomImage = settings.CustomImage && !s.launcher.HasKubeletSpec
	settings.RAID0 = *cmp.Or(settings.KarpenterRAID0, &settings.RAID0)
	settings.EFAInterfaces = cmp.Or(settings.EFAInterfaces, AllEFA)
	s.volumeBytes = cmp.Or(settings.KarpenterVolumeBytes, s.volumeBytes)
}

// karpenterReads returns the settings that enter its arithmetic. Unlike the kubelet, it takes a threshold of 0.
func karpenterReads(c kubelet.Config) kubelet.Config {
	thresholds := maps.Clone(c.EvictionHard)
	for signal, text := range thresholds {
		if amount, err := quantity.Parse(text); err == nil && amount.IsZero() {
			thresholds[signal] = "0%"
		}
	}
	read := kubelet.Merge(kubelet.Linux).Config // merged, so that Parse adds no default
	read.MaxPods, read.PodsPerCore = c.MaxPods, c.PodsPerCore
	read.KubeReserved, read.SystemReserved, read.EvictionHard = c.KubeReserved, c.SystemReserved, thresholds
	return read
}

// finishAsKarpenter clamps nothing, and keeps the figures of a node whose kubelet would not start.
func (n *Node) finishAsKarpenter() error {
	s, t, info := n.sizer, &n.trace, &n.Instance
	n.admit(t.configuredPods)
	switch {
	case s.os.MemoryFollowsMaxPods:
		t.memoryPods = n.MaxPods
	case s.stack.Nodeadm != nil:
		t.memoryPods = t.imagePods
	default:
		t.memoryPods = karpenterENIPods(info, s.settings.EFAOnlyENIs)
	}
	settings := s.kubelet
	if err := n.reserve(&settings); err != nil {
		return err
	}

	t.onInstanceStore = s.settings.RAID0 && info.InstanceStorageGB > 0
	n.estimateCPUAndDisk()
	if given := s.settings.MemoryCapacityBytes; given > 0 {
		n.Capacity.MemoryBytes, n.Basis.Memory = given, Measured
	} else if info.MemoryMiB > 0 {
		n.Capacity.MemoryBytes, n.Basis.Memory = karpenterMemoryBytes(info, s.memoryOverhead), Estimated
	}
	n.countHardware(&n.Devices)
	n.Devices.BranchENIs, n.Devices.WindowsAddresses = info.BranchENIs, n.primaryENIAddresses()

	settings.MemoryThreshold = karpenterThreshold(settings.MemoryThreshold, n.Capacity.MemoryBytes)
	settings.DiskThreshold = karpenterThreshold(settings.DiskThreshold, n.Capacity.EphemeralStorageBytes)
	n.allocate(&settings)
	if t.neverJoins = t.rejection != nil; !t.neverJoins {
		n.Allocatable = n.Basis.choose(minus(n.Capacity, n.withheld()), Resources{})
		n.AllocatableFloor = n.Allocatable
	}
	return nil
}

// karpenterDefaultPods is the maxPods that Karpenter writes unless it is given one.
func (n *Node) karpenterDefaultPods() int {
	s, pods := n.sizer, kubelet.DefaultMaxPods
	if !s.os.AdvertisesAddresses {
		pods = karpenterENIPods(&n.Instance, s.setAsideENIs())
	}
	return withPodsPerCore(pods, s.stack.SpecPodsPerCore, n.Instance.VCPUs)
}

// setAsideENIs is capped far above any type's ENIs, so that it fits 32 bits.
func (s *Sizer) setAsideENIs() int {
	return min(s.settings.ReservedENIs, 1<<30) + s.settings.EFAOnlyENIs
}

// karpenterSpecPods resolves the maxPods of spec.kubelet.
func (n *Node) karpenterSpecPods(v *layers.Value) int {
	pods := n.sizer.stack.SpecLiteral
	if v.Rule == layers.PodsExpression {
		var err error
		if pods, err = n.evaluatePods(v.Pods, n.trace.launcherPods, 0); err != nil {
			n.reject(v, err)
		}
	}
	return withPodsPerCore(pods, n.sizer.stack.SpecPodsPerCore, n.Instance.VCPUs)
}

// karpenterENIPods is the standard formula, except that with no ENI left it gives 0 and not 2.
func karpenterENIPods(info *instanceinfo.InstanceInfo, setAside int) int {
	enis := info.DefaultMaxENIs - setAside
	if enis <= 0 {
		return 0
	}
	return enis*(info.IPv4AddressesPerInterface-1) + maxpods.DefaultHostNetworkPods
}

// karpenterMemoryMiB is the memory from which the overhead is taken: 64 MiB less on Arm.
func karpenterMemoryMiB(info *instanceinfo.InstanceInfo) int64 {
	if info.Architecture == instanceinfo.Arm {
		return max(info.MemoryMiB-64, 1)
	}
	return info.MemoryMiB
}

// karpenterMemoryBytes takes off the overhead, rounded up to a MiB.
func karpenterMemoryBytes(info *instanceinfo.InstanceInfo, overhead float64) int64 {
	mib := karpenterMemoryMiB(info)
	return (mib - int64(math.Ceil(float64(mib)*overhead))) << 20
}

// karpenterThreshold rounds a percentage up, where the kubelet truncates it.
func karpenterThreshold(t kubelet.Threshold, capacityBytes int64) kubelet.Threshold {
	switch t.Percent {
	case 0:
		return t
	case 100:
		return kubelet.Threshold{}
	}
	return kubelet.Threshold{Bytes: int64(math.Ceil(float64(capacityBytes) / 100 * t.Percent))}
}
