package nodesize

import (
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/internal/layers"
	"github.com/nodesize/nodesize/internal/measure"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/kubelet"
)

// Step is one line of a node's arithmetic. Its texts are for people, and may change between releases.
type Step struct {
	Resource corev1.ResourceName `json:"resource"`
	Name     string              `json:"name"`
	// Value is rounded for reading; the Node holds the exact figure.
	Value string `json:"value"`
	// Reason gives the operands, or the setting that won.
	Reason string `json:"reason"`
	// Beats lists the values of the same setting that lost.
	Beats []string `json:"beats,omitempty"`
}

// Explain returns the steps from the instance type to allocatable: for pods, memory, CPU, storage, volumes and devices.
func (n Node) Explain() []Step {
	if n.sizer == nil {
		return nil
	}
	e := explanation{Node: &n}
	e.explainPods()
	e.explainMemory()
	e.explainCPU()
	e.explainStorage()
	e.explainVolumes()
	for _, d := range n.Devices.named() {
		e.resource = d.name
		if d.count > 0 {
			e.step("allocatable", strconv.Itoa(d.count), "from the type's data, once the plugin or controller that advertises it runs")
		}
	}
	return e.steps
}

type explanation struct {
	*Node
	resource corev1.ResourceName
	steps    []Step
}

func (e *explanation) step(name, value, format string, operands ...any) *Step {
	e.steps = append(e.steps, Step{Resource: e.resource, Name: name, Value: value, Reason: fmt.Sprintf(format, operands...)})
	return &e.steps[len(e.steps)-1]
}

// losers describes the values of a key that did not win, strongest first.
func (e *explanation) losers(key kubelet.Key) []string {
	stack := e.sizer.stack
	history, winner := stack.History[key], stack.Last(key)
	var lost []string
	for _, v := range slices.Backward(history[:len(history)-1]) {
		switch {
		case v.Removed, v.Author == layers.ByKubelet && !winner.IsUsers(), v.Author == layers.ByCaller && winner.Author == layers.ByCaller:
		case v.Rule == layers.Literal || v.IsUsers():
			lost = append(lost, v.Written()+" from "+stack.Describe(v.Origin))
		default:
			lost = append(lost, e.resolveText(&v)+" from "+stack.Describe(v.Origin))
		}
	}
	return lost
}

func (e *explanation) explainMemory() {
	s := e.sizer
	e.resource = corev1.ResourceMemory
	capacity, advertised := e.Capacity.MemoryBytes, e.Instance.MemoryMiB<<20
	reason := fmt.Sprintf("%s advertised − %s for hypervisor and kernel", quantity.Bytes(advertised), quantity.Rounded(advertised-capacity))
	switch {
	case s.settings.MemoryCapacityBytes > 0:
		reason = "as given"
	case s.asKarpenter:
		reason += fmt.Sprintf(", as Karpenter guesses with an overhead of %g", s.memoryOverhead)
	case e.Basis.Memory == Measured:
		reason += ", measured"
	default:
		reason += ", estimated"
	}
	pods := e.trace.memoryPods
	schedule := fmt.Sprintf("11Mi × %d pods + 255Mi", pods)
	if pods != e.MaxPods && e.Basis.Pods != Unknown {
		schedule += fmt.Sprintf(" (not the %d that the node admits)", e.MaxPods)
	}
	e.explainResource(resourceStory{
		Measure: measure.Memory, basis: e.Basis.Memory,
		capacity: reason, schedule: schedule,
		hugepagesBytes: s.hugepagesBytes, efaBytes: e.efaHugepagesBytes(),
	})
}

func (e *explanation) explainCPU() {
	e.resource = corev1.ResourceCPU
	e.explainResource(resourceStory{
		Measure: measure.CPU, basis: e.Basis.CPU,
		capacity: fmt.Sprintf("%d vCPUs%s", e.cpus(), because(e.cpus() != e.Instance.VCPUs, " online, as given")),
		schedule: "6% of core 1, 1% of core 2, 0.5% of cores 3-4, 0.25% of the rest",
	})
}

func (e *explanation) explainStorage() {
	e.resource = corev1.ResourceEphemeralStorage
	d := e.diskOverhead()
	reason := quantity.Bytes(e.nominalDiskBytes()) + " volume"
	if e.trace.onInstanceStore {
		reason = fmt.Sprintf("%d GB of instance store", e.Instance.InstanceStorageGB)
	}
	switch {
	case e.sizer.settings.DiskCapacityBytes > 0:
		reason = "as given"
	case d.OverheadKiB > 0:
		reason += " − " + quantity.Rounded(d.OverheadKiB<<10) + " for the filesystem, estimated" + because(!d.Certain, " roughly")
	}
	e.explainResource(resourceStory{
		Measure: measure.Disk, basis: e.Basis.EphemeralStorage,
		capacity: reason, schedule: "a constant",
	})
}

// resourceStory is what differs between the explanations of CPU, memory and storage.
type resourceStory struct {
	measure.Measure
	basis                    Basis
	capacity, schedule       string
	hugepagesBytes, efaBytes int64
}

func (e *explanation) explainResource(story resourceStory) {
	show := func(r Resources) string { return story.Format(story.Of(r)) }
	if story.basis == Unknown {
		e.step("capacity", "unknown", "only the type's network limits are known")
		return
	}
	e.step("capacity", show(e.Capacity), "%s", story.capacity)
	sum := show(e.Capacity)
	subtract := func(name string, key kubelet.Key, r Resources) {
		if reason := e.reasonFor(key, story.schedule); reason != "" {
			e.step(name, show(r), "%s", reason).Beats = e.losers(key)
			sum += " − " + show(r)
		}
	}
	if e.resource == corev1.ResourceCPU && e.sizer.kubelet.ReservedCPUs.Count > 0 {
		subtract("reservedSystemCPUs", kubeletkey.ReservedSystemCPUs, e.SystemReserved)
	} else {
		subtract("kubeReserved", kubeletkey.KubeReserved.Entry(string(e.resource)), e.KubeReserved)
		subtract("systemReserved", kubeletkey.SystemReserved.Entry(string(e.resource)), e.SystemReserved)
	}
	if story.Signal != "" {
		subtract("eviction", kubeletkey.EvictionHard.Entry(story.Signal), e.EvictionThreshold)
	}
	if story.hugepagesBytes > 0 {
		e.step("hugepages", story.Format(story.hugepagesBytes), "offered as a resource of their own")
		sum += " − " + story.Format(story.hugepagesBytes)
	}

	if e.offersNothing() {
		sum = "the node never joins"
	}
	e.step("allocatable", show(e.Allocatable), "%s", sum)
	if story.Of(e.AllocatableFloor) != story.Of(e.Allocatable) {
		e.step("floor", show(e.AllocatableFloor), "the same at the lowest capacity to be expected, %s%s", show(e.trace.floorCapacity),
			because(story.efaBytes > 0, ", less "+story.Format(story.efaBytes)+" of hugepages for EFA"))
	}
}

// reasonFor says where a key's value came from, or "" if nothing ever set it.
func (e *explanation) reasonFor(key kubelet.Key, schedule string) string {
	stack := e.sizer.stack
	last := stack.Last(key)
	setting, entry := key.Split()
	switch {
	case last == nil:
		return ""
	case last.Removed:
		return "removed by " + stack.Describe(last.Origin)
	case last.Rule == layers.ScheduleReservation:
		return "from your schedule"
	case last.Rule == layers.ImageReservation:
		return schedule
	case setting == kubeletkey.EvictionHard:
		return fmt.Sprintf("%s < %s, set by %s", entry, last.Text, stack.Describe(last.Origin))
	}
	return last.Written() + ", set by " + stack.Describe(last.Origin)
}
