package nodeshape

import (
	"math"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/internal/quantity"
)

// prediction is an expectation, and how far it can be pressed.
type prediction struct {
	Expectation
	// given says that it is the caller's own, and is taken at its word.
	given bool
	// settingsKnown is false if an unusual pod count or reservation may be deliberate.
	settingsKnown bool
	// incomplete says that the settings may not be all of the node's.
	incomplete bool
	// unverified holds the resources whose figure follows from a rule that is not verified.
	unverified map[corev1.ResourceName]bool
	// spread is how far below its estimate a capacity may lie on a healthy node.
	spread map[corev1.ResourceName]int64
	// besideKubeReserved is the memory that is withheld for other reasons. It is 0 if the node is not on EKS's schedule.
	besideKubeReserved int64
	addresses          addressLimit
	// findings says why nothing, or less, is expected.
	findings []finding.Finding
}

// addressLimit is zero where addresses set no limit, or nothing is known of the CNI.
type addressLimit struct {
	pods int64
	// assumed says that the CNI is taken to have its defaults.
	assumed bool
}

// inputs is what a prediction is made from.
type inputs struct {
	settings nodesize.Settings
	// types starts with the node's own.
	types                       []instanceinfo.InstanceInfo
	ownPods                     int64
	known, incomplete, knowsCNI bool
}

func (in *inputs) size(change func(*nodesize.Settings)) (nodesize.Node, error) {
	settings := in.settings
	// Allocatable is expected before hugepages, and capacity is given its hugepages afterwards.
	settings.Hugepages = nil
	change(&settings)
	sizer, err := nodesize.New(settings)
	if err != nil {
		return nodesize.Node{}, err
	}
	nodes, err := sizer.SizeGroup(in.types)
	if err != nil {
		return nodesize.Node{}, err
	}
	return nodes[0], nil
}

func (in *inputs) predict() (*prediction, error) {
	n, err := in.size(func(*nodesize.Settings) {})
	if err != nil {
		return nil, err
	}
	launcher := platform.LauncherNamed(n.Launcher())
	e := &prediction{
		Expectation:   Expectation{n.CapacityList(), n.AllocatableList()},
		settingsKnown: in.known && !in.incomplete,
		incomplete:    in.incomplete,
		unverified:    unverified(&n),
		spread:        in.spread(),
		addresses:     in.addresses(&n),
		findings:      in.relevant(n.Findings()),
	}
	if !e.settingsKnown && in.ownPods > 0 && in.ownPods <= math.MaxInt32 {
		if own, err := in.size(func(s *nodesize.Settings) { s.Kubelet.MaxPods = new(int32(in.ownPods)) }); err == nil {
			e.Allocatable[corev1.ResourceMemory] = own.AllocatableList()[corev1.ResourceMemory]
		}
	}
	os := platform.OSNamed(in.settings.OS)
	if os != nil && os.SizesItself && in.settings.Schedule == nil && launcher.Unverified == "" {
		e.besideKubeReserved = n.SystemReserved.MemoryBytes + n.EvictionThreshold.MemoryBytes
	}
	in.forgetUnknowable(e)
	return e, nil
}

func unverified(n *nodesize.Node) map[corev1.ResourceName]bool {
	launcher, os := platform.LauncherNamed(n.Launcher()), platform.OSNamed(n.OS())
	all := launcher.Unverified != ""
	return map[corev1.ResourceName]bool{
		corev1.ResourcePods:             all || n.Basis.Pods == nodesize.Estimated,
		corev1.ResourceCPU:              all,
		corev1.ResourceMemory:           all || os.Unverified != "",
		corev1.ResourceEphemeralStorage: all || os.Unverified != "",
		// The plugin may pair the cores, as it does by default on trn2.
		platform.NeuronCore: true,
	}
}

func (in *inputs) spread() map[corev1.ResourceName]int64 {
	// The floor of an EFA node allows for hugepages, but a real node says how many it has.
	n, _ := in.size(func(s *nodesize.Settings) { s.EFAInterfaces = 0 })
	return map[corev1.ResourceName]int64{
		corev1.ResourceMemory:           n.Allocatable.MemoryBytes - n.AllocatableFloor.MemoryBytes,
		corev1.ResourceEphemeralStorage: n.Allocatable.EphemeralStorageBytes - n.AllocatableFloor.EphemeralStorageBytes,
	}
}

func (in *inputs) addresses(n *nodesize.Node) addressLimit {
	s := &in.settings
	cni := platform.CNIOf(s.CNIKind)
	// Where addresses are a resource, the scheduler counts them itself.
	if !in.known && !in.knowsCNI || !cni.UsesENIs || s.CNI.IPv6 || platform.OSNamed(n.OS()).AdvertisesAddresses {
		return addressLimit{}
	}
	if n.OS() == nodesize.Generic && !setsCNI(s) || platform.LauncherNamed(n.Launcher()).Pods == platform.AddressesOnly {
		return addressLimit{} // neither is known to run the VPC CNI
	}
	addresses, err := n.Addresses()
	if err != nil {
		return addressLimit{}
	}
	return addressLimit{pods: int64(addresses.Addressable), assumed: !in.knowsCNI}
}

// relevant keeps the findings that say why less is expected, or that the given settings cannot be the node's.
func (in *inputs) relevant(all []finding.Finding) (kept []finding.Finding) {
	for _, f := range all {
		switch {
		case f.ID == finding.IncompleteInstanceData:
			kept = append(kept, f.As(finding.Info))
		case !in.known || f.Severity != finding.Error || f.ID == finding.AMIMismatch:
		case in.incomplete:
			kept = append(kept, f.As(finding.Warning))
		default:
			kept = append(kept, f)
		}
	}
	return kept
}

func (in *inputs) forgetUnknowable(e *prediction) {
	s := &in.settings
	forgetIf := func(condition bool, name corev1.ResourceName) {
		if condition {
			delete(e.Capacity, name)
			delete(e.Allocatable, name)
		}
	}
	onInstanceStore := s.RAID0 && in.types[0].InstanceStorageGB > 0
	forgetIf(s.VolumeBytes == 0 && s.DiskCapacityBytes == 0 && !onInstanceStore, corev1.ResourceEphemeralStorage)
	forgetIf(s.EFAInterfaces == 0, platform.EFA)
	forgetIf(!s.CNI.PodENI, platform.PodENI)
	if s.OS == "" { // an image whose rules are not known
		forgetIf(!in.known, corev1.ResourcePods)
		delete(e.Allocatable, corev1.ResourceCPU)
		delete(e.Allocatable, corev1.ResourceMemory)
		delete(e.Allocatable, corev1.ResourceEphemeralStorage)
	}
	if os := platform.OSNamed(s.OS); os == nil || os.HasHugepages {
		for _, h := range s.Hugepages {
			e.Capacity[h.ResourceName()] = quantity.OfBytes(h.TotalBytes)
		}
	}
}
