package nodesize

import (
	"errors"
	"fmt"
	"slices"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/maxpods"
	"github.com/nodesize/nodesize/reserved"
)

// Findings returns what a user should know about this node, after what [Sizer.Findings] says of its settings.
func (n Node) Findings() []Finding {
	if n.sizer == nil {
		return nil
	}
	return n.review(false)
}

func (n *Node) review(onTrial bool) []Finding {
	r := nodeReview{Node: n, findings: n.sizer.Findings(), onTrial: onTrial}
	r.reviewInstance()
	r.reviewDevices()
	if r.reviewExpressions() {
		r.reviewStart()
		r.reviewPodOrigin()
		if r.reviewCNIStart() {
			r.reviewAddresses()
			r.reviewPool()
		}
		r.reviewReservedMemory()
		r.reviewWhatIsLeft()
		r.reviewExpectation()
	}
	return r.findings
}

type nodeReview struct {
	*Node
	findings []Finding
	// onTrial says that the node only shows what a remedy would do, so that it needs none itself.
	onTrial bool
}

func (r *nodeReview) add(f Finding) {
	f.InstanceType = r.Instance.InstanceType
	r.findings = append(r.findings, f)
}

func (r *nodeReview) reviewInstance() {
	info, s, name := &r.Instance, r.sizer, r.Instance.InstanceType
	if !info.Complete() {
		r.add(finding.IncompleteInstanceData.At(Location{},
			"Only the network limits of %s are known, so its CPU, memory, disk and devices are unknown%s", name,
			because(r.trace.podsAssumed && s.pods.rule == launcherPods, ", and its max pods is the lower of the possible answers")).
			Advise("Add them with a catalog file (nodesize catalog refresh)"))
	}
	if why := s.os.WhyNoImage(*info); why != "" {
		r.add(finding.AMIMismatch.At(Location{}, "%s cannot run on %s: %s", capitalized(s.os.Title), name, why).
			Advise("Choose another OS or type"))
	}
	if s.launcher.Skips(info) {
		r.add(finding.NoInstanceTypes.At(Location{}, "By AWS's guide, %s does not launch %s: it takes %s", s.launcher.Title, name, platform.SmallTypes).
			As(Warning).Advise("Choose a larger type"))
	}
	if advertised := info.MemoryMiB << 20; advertised > 0 && s.settings.MemoryCapacityBytes > advertised {
		r.add(finding.UnusualSetting.At(Location{}, "The given memory capacity of %s is more than the %s that %s has",
			quantity.Rounded(s.settings.MemoryCapacityBytes), quantity.Rounded(advertised), name).As(Info))
	}
	if s.settings.CPUs > r.cpus() {
		r.add(finding.SettingIgnored.At(Location{}, "%d CPUs are asked for, but %s has only %d", s.settings.CPUs, name, info.VCPUs).
			Advise("Ask for fewer, since EC2 launches no instance with more than its type has"))
	}
	if s.settings.RAID0 && info.InstanceStorageGB > 0 && !r.trace.onInstanceStore {
		r.add(finding.SettingIgnored.At(Location{},
			"RAID0 takes only NVMe disks, and those of %s are not, so pod storage stays on the volume", name).
			Advise("Choose a type with an NVMe instance store"))
	}
}

func (r *nodeReview) reviewDevices() {
	info, name := &r.Instance, r.Instance.InstanceType
	var attached Devices
	r.countHardware(&attached)
	if info.GPUs > attached.NVIDIAGPUs+attached.AMDGPUs+attached.Gaudi {
		r.add(finding.IncompleteInstanceData.At(Location{},
			"The GPUs of %s are left out, because their maker is not NVIDIA, AMD or Habana", name).
			Advise("Give gpuManufacturer in the catalog"))
	}
	if info.GPUManufacturer != "" && info.GPUs == 0 {
		r.add(finding.SharedGPU.At(Location{},
			"%s has a share of a GPU, which EC2 counts as 0, so none is predicted. With the right driver the node may advertise one", name))
	}
	if r.sizer.settings.GPUSharing.MIG && attached.NVIDIAGPUs > 0 {
		r.add(finding.SharedGPU.At(Location{},
			"The GPUs of %s are not predicted: with MIG, what the node offers depends on how they are partitioned", name).
			As(Warning).Advise("Take the count from a real node"))
	}
	if r.Devices.NeuronCores != attached.NeuronCores {
		r.add(notVerified(fmt.Sprintf("that %s offers its %d Neuron cores as %d logical ones, which is Neuron's documented default",
			name, attached.NeuronCores, r.Devices.NeuronCores)))
	}
	if bytes := r.efaHugepagesBytes(); bytes > 0 && r.AllocatableFloor.MemoryBytes < r.Allocatable.MemoryBytes {
		r.add(notVerified(fmt.Sprintf("whether the EFA driver sets hugepages aside on %s. "+
			"The floor allows for %s of them, and allocatable for none", name, quantity.Bytes(bytes))).
			Advise("Give a real node's hugepages-2Mi to be sure"))
	}
}

// reviewExpressions reports whether the node has figures to review.
func (r *nodeReview) reviewExpressions() bool {
	t, nodeadm := &r.trace, r.sizer.stack.nodeadm
	if t.fallback != nil && nodeadm.compileError() == nil {
		r.add(fallbackFinding(nodeadm.location, t.fallback))
	}
	if t.rejection == nil {
		return true
	}
	// The settings' own findings cover an expression that does not compile, and incomplete-instance-data a missing fact.
	if f := rejectionFinding(t.rejection); !errors.Is(t.rejection, maxpods.ErrIncomplete) && !slices.Contains(r.findings, f) {
		r.add(f)
	}
	return false
}

func (r *nodeReview) reviewStart() {
	t, stack, name := &r.trace, r.sizer.stack, r.Instance.InstanceType
	tooSmall, isCapacity := errors.AsType[*kubelet.CapacityError](t.refusal)
	refusal, isSetting := errors.AsType[*kubelet.RefusalError](t.refusal)
	mayRefuse, floorIsSetting := errors.AsType[*kubelet.RefusalError](t.floorRefusal)
	switch {
	case r.sizer.refusal != nil: // which is among the settings' own findings
	case isCapacity:
		key := kubelet.KubeReserved.Entry(tooSmall.Resource)
		at := stack.locationOf(key)
		remedy := fmt.Sprintf("lower %s, %s or the threshold", key, kubelet.SystemReserved.Entry(tooSmall.Resource))
		if tooSmall.Resource == "memory" && r.imageReservesMemory() {
			at, remedy = r.memoryPodsLocation(), fmt.Sprintf("reserve for fewer than %d pods", t.memoryPods)
		}
		r.add(finding.KubeletRefuses.At(at, "The kubelet will not start on %s. For %v", name, tooSmall).
			Advise("Choose a larger type or volume, or %s", remedy))
	case isSetting:
		r.add(finding.KubeletRefuses.At(stack.locationOf(refusal.Key), "The kubelet will not start on %s with %v", name, refusal))
	case floorIsSetting:
		r.add(finding.KubeletMayRefuse.At(stack.locationOf(mayRefuse.Key),
			"The kubelet starts on %s only if its capacity makes reservedMemory equal the reservations and the threshold, to the byte", name).
			Advise("Give the threshold as an amount, and not as a percentage"))
	case t.floorRefusal != nil:
		r.add(finding.KubeletMayRefuse.At(Location{},
			"The kubelet will not start on a %s with the lowest capacity to be expected. For %v", name, t.floorRefusal).
			Advise("Choose a larger type, or reserve less"))
	}
}

func (r *nodeReview) imageReservesMemory() bool {
	v := r.sizer.stack.winner(kubelet.KubeReserved.Entry("memory"))
	return v != nil && v.rule == imageReservation
}

func (r *nodeReview) memoryPodsLocation() Location {
	if r.sizer.os.MemoryFollowsMaxPods {
		return r.sizer.pods.location
	}
	return r.sizer.stack.nodeadm.where()
}

// reservationLocation returns the first setting that withholds some of a resource and whose origin counts.
func (r *nodeReview) reservationLocation(m measure, counts func(*origin) bool) Location {
	for _, key := range []kubelet.Key{
		kubelet.KubeReserved.Entry(m.resource), kubelet.SystemReserved.Entry(m.resource), kubelet.EvictionHard.Entry(m.signal),
	} {
		if v := r.sizer.stack.winner(key); v != nil && counts(v.origin) {
			return v.location
		}
	}
	if m.resource == "memory" {
		return r.memoryPodsLocation()
	}
	return Location{}
}

func (n *Node) neededMemory() int64 { return int64(reserved.EKSMemory(n.MaxPods)) << 20 }

func (n *Node) memoryLags() bool {
	return n.sizer.os.SizesItself && n.sizer.settings.Schedule == nil && n.KubeReserved.MemoryBytes < n.neededMemory()
}

func (n *Node) reservesMost(m measure) bool {
	return 2*(m.of(n.KubeReserved)+m.of(n.SystemReserved)) > m.of(n.Capacity)
}

func (r *nodeReview) reviewReservedMemory() {
	if !r.memoryLags() {
		return
	}
	s, needed := r.sizer, reserved.EKSMemory(r.MaxPods)
	at, sizedFor := s.stack.locationOf(reservedMemory), ""
	if r.imageReservesMemory() {
		at, sizedFor = s.pods.location, fmt.Sprintf(", which %s sizes for %d pods", s.os.Title, r.trace.memoryPods)
	}
	f := finding.ReservedMemoryLags.At(at, "kubeReserved.memory is %s%s, but %s admits %d pods, which need 11 × %d + 255 = %s",
		quantity.Bytes(r.KubeReserved.MemoryBytes), sizedFor, r.Instance.InstanceType, r.MaxPods, r.MaxPods, needed)
	r.addWithRemedy(f, lacksMemory)
}

// reviewWhatIsLeft reports a node that starts, but keeps most of itself from pods.
func (r *nodeReview) reviewWhatIsLeft() {
	if r.trace.refusal != nil || r.trace.floorRefusal != nil {
		return
	}
	name := r.Instance.InstanceType
	for _, m := range measures {
		capacity, reservations := m.of(r.Capacity), m.of(r.KubeReserved)+m.of(r.SystemReserved)
		isMemory := m.resource == "memory"
		var f Finding
		switch {
		case capacity == 0:
			continue
		case m.of(r.Allocatable) <= 0 && isMemory && r.sizer.hugepagesBytes > 0:
			f = finding.UnusualSetting.At(Location{}, "%s of hugepages leave pods no ordinary memory on %s, whose capacity is %s",
				m.format(r.sizer.hugepagesBytes), name, m.format(capacity)).Advise("Set fewer aside")
		case m.of(r.Allocatable) <= 0:
			f = finding.UnusualSetting.At(r.reservationLocation(m, (*origin).isUsers),
				"No %s is left for pods on %s: it has %s, and withholds %s",
				m.resource, name, m.format(capacity), m.format(m.of(r.withheld()))).
				Advise("Choose a larger type or volume, or withhold less")
		case r.reservesMost(m):
			advice := "Choose a larger type, or reserve less"
			if m.resource == diskMeasure.resource {
				advice = "Choose a larger volume, or reserve less"
			}
			if isMemory && r.imageReservesMemory() {
				advice = fmt.Sprintf("Choose a larger type, or reserve for fewer than %d pods", r.trace.memoryPods)
			}
			f = finding.UnusualSetting.At(r.reservationLocation(m, (*origin).isUsers),
				"Reservations take %s of the %s of %s on %s (%.0f%%), which leaves pods %s", m.format(reservations),
				m.format(capacity), m.resource, name, 100*float64(reservations)/float64(capacity), m.format(m.of(r.Allocatable))).
				Advise("%s", advice)
		default:
			continue
		}
		r.add(f)
	}
}
