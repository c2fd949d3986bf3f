package nodesize

import (
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/maxpods"
	"github.com/nodesize/nodesize/reserved"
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

// Explain returns the steps from the instance type to allocatable: for pods, memory, CPU, storage and devices.
func (n Node) Explain() []Step {
	if n.sizer == nil {
		return nil
	}
	e := explanation{Node: &n}
	e.explainPods()
	e.explainMemory()
	e.explainCPU()
	e.explainStorage()
	for _, d := range n.Devices.named() {
		if e.resource = d.name; d.count > 0 {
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

func (e *explanation) explainPods() {
	s, t, info := e.sizer, &e.trace, &e.Instance
	e.resource = corev1.ResourcePods
	if s.os.sizesItself {
		e.step("ENI limit", strconv.Itoa(maxpods.Standard(*info)), "%d ENIs × (%d − 1) addresses + 2 host-network pods",
			info.DefaultMaxENIs, info.IPv4AddressesPerInterface)
	}
	e.explainAddresses()
	if expression := s.stack.nodeadm.maxPods; expression != nil {
		e.step("expression", strconv.Itoa(t.imagePods), "%s%s", textOf(expression), because(t.fallback != nil, " fails, so nodeadm uses the ENI limit"))
	}
	if slices.ContainsFunc(s.stack.origins, func(o origin) bool { return o.author == byGroup }) {
		e.step("group's value", strconv.Itoa(t.groupPods), "the lesser of %d addressable and the ceiling of %d%s",
			t.uncappedGroupPods, maxpods.Ceiling(info.VCPUs), because(t.limitingType != "", ", lowered to that of "+t.limitingType))
	}
	if setAside := s.settings.ReservedENIs + s.settings.EFAOnlyENIs; s.settings.Launcher == Karpenter && setAside > 0 && s.os.sizesItself {
		e.step("Karpenter's value", strconv.Itoa(karpenterENIPods(info, setAside)), "the ENI limit with %d of %d ENIs set aside", setAside, info.DefaultMaxENIs)
	}
	if e.Basis.Pods == Unknown {
		e.step("maxPods", "unknown", "its expression is rejected")
		return
	}
	reason := "set by " + s.stack.name(s.pods)
	if s.pods.maxPods != nil {
		reason = fmt.Sprintf("%s with max_pods = %d, %s", textOf(s.pods.maxPods), t.karpenterDefaultPods, reason)
	}
	e.step("maxPods", strconv.Itoa(t.configuredPods), "%s", reason).Beats = e.losers(kubelet.MaxPods)
	switch {
	case s.kubelet.PodsPerCore > 0 && info.VCPUs == 0:
		e.step("capacity", strconv.Itoa(e.MaxPods), "at most: podsPerCore may lower it, but the vCPUs are unknown")
	case s.kubelet.PodsPerCore > 0:
		e.step("capacity", strconv.Itoa(e.MaxPods), "the lesser of maxPods and podsPerCore %d × %d vCPUs", s.kubelet.PodsPerCore, info.VCPUs)
	case e.MaxPods != t.configuredPods:
		e.step("capacity", strconv.Itoa(e.MaxPods), "the kubelet reads 0 in a file as its default")
	}
}

func (e *explanation) explainAddresses() {
	a, err := e.Addresses()
	switch {
	case err != nil:
	case e.sizer.settings.CNI.IPv6:
		e.step("addressable", "no limit", "the node takes an IPv6 /80")
	case a.Addressable != maxpods.Standard(e.Instance):
		e.step("addressable", strconv.Itoa(a.Addressable), "%d ENIs for pods × %d%s + %d host-network pods; the OS does not look at this",
			a.ENIs, e.Instance.IPv4AddressesPerInterface-1, because(a.Prefixes, " prefixes × 16"), a.Addressable-a.Addresses)
	}
}

// losers describes the values of a key that did not win, strongest first.
func (e *explanation) losers(key kubelet.Key) []string {
	stack := e.sizer.stack
	history := stack.merged.History[key]
	winner := history[len(history)-1]
	var lost []string
	for _, a := range slices.Backward(history[:len(history)-1]) {
		o := stack.originOf(a)
		value := o.show(key, a.Text)
		setting, entry := key.Split()
		switch {
		case a.Removed, o.author == byKubelet && stack.originOf(winner).author < byUser:
			continue
		case o.author == byCaller && stack.originOf(winner).author == byCaller:
			continue
		case key == kubelet.MaxPods && o.author > byKubelet && o.author < byUser:
			value = strconv.Itoa(e.podsFrom(o, 0))
		case setting == kubelet.KubeReserved && o.author == byImage:
			value = reserved.EKS(e.Instance, e.trace.memoryPods).Map()[entry]
		case setting == kubelet.KubeReserved && o.author == bySchedule:
			value = e.sizer.settings.Schedule(e.Instance, e.MaxPods).Map()[entry]
		}
		lost = append(lost, value+" from "+stack.name(o))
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
	case s.settings.Estimate == EstimateKarpenter:
		reason += fmt.Sprintf(", as Karpenter guesses with an overhead of %g", *s.settings.MemoryOverhead)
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
		basis: e.Basis.Memory, of: func(r Resources) int64 { return r.MemoryBytes }, format: quantity.Rounded,
		capacity: reason, schedule: schedule, signal: "memory.available", hugepagesBytes: s.hugepagesBytes,
	})
}

func (e *explanation) explainCPU() {
	e.resource = corev1.ResourceCPU
	e.explainResource(resourceStory{
		basis: e.Basis.CPU, of: func(r Resources) int64 { return r.CPUMilli }, format: quantity.Millicores,
		capacity: fmt.Sprintf("%d vCPUs", e.Instance.VCPUs), schedule: "6% of core 1, 1% of core 2, 0.5% of cores 3-4, 0.25% of the rest",
	})
}

func (e *explanation) explainStorage() {
	e.resource = corev1.ResourceEphemeralStorage
	d := e.disk()
	reason := quantity.Bytes(d.nominalBytes) + " volume"
	if d.instanceStore {
		reason = fmt.Sprintf("%d GB of instance store", e.Instance.InstanceStorageGB)
	}
	switch {
	case e.sizer.settings.DiskCapacityBytes > 0:
		reason = "as given"
	case e.sizer.settings.Estimate != EstimateKarpenter:
		reason += " − " + quantity.Rounded(d.overheadBytes) + " for the filesystem, estimated" + because(!d.measured, " from another setup")
	}
	e.explainResource(resourceStory{
		basis: e.Basis.EphemeralStorage, of: func(r Resources) int64 { return r.EphemeralStorageBytes }, format: quantity.Rounded,
		capacity: reason, schedule: "a constant", signal: "nodefs.available",
	})
}

// resourceStory is what differs between the explanations of CPU, memory and storage.
type resourceStory struct {
	basis                      Basis
	of                         func(Resources) int64
	format                     func(int64) string
	capacity, schedule, signal string
	hugepagesBytes             int64
}

func (e *explanation) explainResource(story resourceStory) {
	show := func(r Resources) string { return story.format(story.of(r)) }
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
		subtract("reservedSystemCPUs", kubelet.ReservedSystemCPUs, e.SystemReserved)
	} else {
		subtract("kubeReserved", kubelet.KubeReserved.Entry(string(e.resource)), e.KubeReserved)
		subtract("systemReserved", kubelet.SystemReserved.Entry(string(e.resource)), e.SystemReserved)
	}
	if story.signal != "" {
		subtract("eviction", kubelet.EvictionHard.Entry(story.signal), e.EvictionThreshold)
	}
	if story.hugepagesBytes > 0 {
		e.step("hugepages", story.format(story.hugepagesBytes), "offered as a resource of their own")
		sum += " − " + story.format(story.hugepagesBytes)
	}

	if e.offersNothing() {
		sum = "the node never joins"
	}
	e.step("allocatable", show(e.Allocatable), "%s", sum)
	if story.of(e.AllocatableFloor) != story.of(e.Allocatable) {
		e.step("safe floor", show(e.AllocatableFloor), "the same at the lowest capacity to be expected, %s", show(e.trace.floorCapacity))
	}
}

// reasonFor says where a key's value came from, or "" if nothing ever set it.
func (e *explanation) reasonFor(key kubelet.Key, schedule string) string {
	stack := e.sizer.stack
	history := stack.merged.History[key]
	if len(history) == 0 {
		return ""
	}
	last := history[len(history)-1]
	o := stack.originOf(last)
	setting, entry := key.Split()
	switch {
	case last.Removed:
		return "removed by " + stack.name(o)
	case o.author == bySchedule:
		return "from your schedule"
	case setting == kubelet.KubeReserved && o.author == byImage:
		return schedule
	case setting == kubelet.EvictionHard:
		return fmt.Sprintf("%s < %s, set by %s", entry, last.Text, stack.name(o))
	}
	return o.show(key, last.Text) + ", set by " + stack.name(o)
}
