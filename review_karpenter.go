package nodesize

import (
	"fmt"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/kubelet"
)

const launchLoop = "so it may launch nodes, again and again, for pods that do not fit them"

// reviewExpectation holds the node against the one that Karpenter plans with.
func (r *nodeReview) reviewExpectation() {
	if r.sizer.expectation == nil || !r.Usable() {
		return
	}
	expected, err := r.sizer.expectation.Size(r.Instance)
	// Karpenter launches no node on which it expects no pod.
	if err != nil || expected.MaxPods == 0 || expected.trace.neverJoins {
		return
	}
	r.comparePods(&expected)
	r.compareCPUsAndGPUs(&expected)
	r.compareWithheld(&expected, cpuMeasure, kubelet.Threshold{})
	if !r.compareVolume(&expected) {
		r.compareWithheld(&expected, diskMeasure, expected.sizer.kubelet.DiskThreshold)
	}
	if !r.compareWithheld(&expected, memoryMeasure, expected.sizer.kubelet.MemoryThreshold) {
		r.compareMemoryOverhead(&expected)
	}
}

// mispredicted says what Karpenter expects, what it gets, and what follows from that.
func (r *nodeReview) mispredicted(at Location, expects, gets string, tooMuch bool) Finding {
	consequence := "so it launches more or larger nodes than pods need"
	if tooMuch {
		consequence = launchLoop
	}
	return finding.KarpenterMispredicts.At(at, "Karpenter expects %s on %s, but %s, %s", expects, r.Instance.InstanceType, gets, consequence)
}

func (n *Node) admitsFewerThanExpected() bool {
	if n.sizer.expectation == nil {
		return false
	}
	expected, err := n.sizer.expectation.Size(n.Instance)
	return err == nil && n.MaxPods < expected.MaxPods
}

func (r *nodeReview) comparePods(expected *Node) {
	if expected.MaxPods != r.MaxPods {
		r.add(r.mispredicted(r.sizer.pods.location, fmt.Sprintf("%d pods", expected.MaxPods),
			fmt.Sprintf("the node admits %d", r.MaxPods), expected.MaxPods > r.MaxPods).
			Advise("Make spec.kubelet.maxPods agree with the user data"))
	}
}

func (r *nodeReview) compareCPUsAndGPUs(expected *Node) {
	if r.cpus() < r.Instance.VCPUs {
		r.add(r.mispredicted(Location{}, fmt.Sprintf("%d CPUs", r.Instance.VCPUs), fmt.Sprintf("%d are online", r.cpus()), true).
			Advise("Leave all CPUs online"))
	}
	if want, got := expected.Devices.NVIDIAGPUs, r.Devices.NVIDIAGPUs; want != got && !r.sizer.settings.GPUSharing.MIG && !r.hasOverlay(string(resourceNVIDIA)) {
		offered := fmt.Sprintf("time-slicing makes that %d", got)
		if shared := r.Devices.SharedNVIDIAGPUs; shared > 0 {
			offered = fmt.Sprintf("time-slicing offers %d nvidia.com/gpu.shared in their place", shared)
		}
		r.add(r.mispredicted(Location{}, fmt.Sprintf("%d %s", want, resourceNVIDIA), offered, want > got).
			Advise("Tell it the real capacity with a NodeOverlay"))
	}
}

func (r *nodeReview) hasOverlay(prefix string) bool {
	return slices.ContainsFunc(r.sizer.settings.KarpenterOverlays, func(name corev1.ResourceName) bool { return strings.HasPrefix(string(name), prefix) })
}

// compareVolume reports whether Karpenter takes another device for pod storage.
func (r *nodeReview) compareVolume(expected *Node) bool {
	want, got := expected.nominalDiskBytes(), r.nominalDiskBytes()
	// EBS rounds a volume up to whole GiB.
	if r.sizer.settings.DiskCapacityBytes > 0 || want <= got && got-want < 1<<30 {
		return false
	}
	advice := "It goes by the mapping with rootVolume: true, so mark only the one that holds pod storage, or none"
	switch {
	case expected.trace.onInstanceStore && r.Instance.NonNVMeStorage:
		advice = "It counts any instance store, so leave the type out of the pool"
	case expected.trace.onInstanceStore && !r.sizer.os.HasRAID0:
		advice = "Remove instanceStorePolicy"
	case expected.trace.onInstanceStore != r.trace.onInstanceStore:
		advice = "Make instanceStorePolicy agree with the user data"
	}
	r.add(r.mispredicted(Location{}, quantity.Rounded(want)+" of pod storage", "the node has "+quantity.Rounded(got), want > got).
		Advise("%s", advice))
	return true
}

// compareWithheld reports whether the node withholds more than Karpenter knows of. Percentages are
// taken of the real capacity, which Karpenter learns for memory, so that only the settings differ.
func (r *nodeReview) compareWithheld(expected *Node, m measure, threshold kubelet.Threshold) bool {
	capacity := m.of(r.Capacity)
	want := m.of(expected.KubeReserved) + m.of(expected.SystemReserved) + karpenterThreshold(threshold, capacity).Bytes
	if m.resource == "memory" && r.hasOverlay(corev1.ResourceHugePagesPrefix) {
		want += r.sizer.hugepagesBytes
	}
	got := m.of(r.withheld())
	// The kubelet's float32 moves a percentage by less than a millionth.
	if got-want <= capacity/1e6 {
		return false
	}
	advice := "It reads only spec.kubelet, so set the reservations and thresholds there"
	if m.resource == "memory" && r.sizer.hugepagesBytes > 0 {
		advice = "It does not read the user data, so declare the hugepages in a NodeOverlay, and any reservation in spec.kubelet"
	}
	at := r.reservationLocation(m, func(o *origin) bool { return o.isUsers() && !o.inSpec })
	r.add(r.mispredicted(at, fmt.Sprintf("%s of %s to be withheld", m.format(want), m.resource),
		"the node withholds "+m.format(got), true).Advise("%s", advice))
	return true
}

func (r *nodeReview) compareMemoryOverhead(expected *Node) {
	// likely decides whether to speak, and lowest what is safe.
	likely, lowest := r.Capacity.MemoryBytes, r.trace.floorCapacity.MemoryBytes
	measured := r.Basis.Memory == Measured && r.sizer.settings.MemoryCapacityBytes == 0
	if seen := r.Instance.LowestMeasuredMemoryKiB << 10; seen > 0 && measured {
		likely, lowest = seen, seen
	}
	if expected.Capacity.MemoryBytes <= likely {
		return
	}
	safe := math.Ceil(1000*(1-float64(lowest>>20)/float64(karpenterMemoryMiB(&r.Instance)))) / 1000
	r.add(finding.KarpenterMispredicts.At(Location{},
		"Until it has seen a node of %s, Karpenter expects %dMi of memory with its overhead of %g, but the node may have only %dMi",
		r.Instance.InstanceType, expected.Capacity.MemoryBytes>>20, r.sizer.memoryOverhead, likely>>20).
		As(Info).Advise("A VM_MEMORY_OVERHEAD_PERCENT of %g is safe for this type", safe))
}
