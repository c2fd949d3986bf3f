package nodesize

import (
	"fmt"

	"github.com/nodesize/nodesize/internal/layers"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/reserved"
)

// resolve works out a value that differs by type: a count, millicores or bytes.
// It is the one step between the merged layers and a node's numbers.
func (n *Node) resolve(v *layers.Value) int64 {
	t := &n.trace
	switch v.Rule {
	case layers.ImagePods:
		return int64(t.imagePods)
	case layers.LauncherPods:
		return int64(t.launcherPods)
	case layers.PodsExpression:
		return int64(t.specPods)
	case layers.ImageReservation:
		return amountOf(&t.imageReserves, v.Resource)
	case layers.ScheduleReservation:
		return amountOf(&t.scheduleReserves, v.Resource)
	case layers.ReservationExpression:
		return n.evaluateReservation(v)
	case layers.Literal:
	}
	return 0
}

func amountOf(r *reserved.Resources, resource string) int64 {
	switch resource {
	case "cpu":
		return int64(r.CPU)
	case "memory":
		return int64(r.Memory) << 20
	}
	return int64(r.EphemeralStorage) << 20
}

// reserve fills in the reservations that differ by type.
func (n *Node) reserve(settings *kubelet.Settings) error {
	s, t := n.sizer, &n.trace
	t.imageReserves = reserved.Resources{
		CPU: reserved.CPU(n.cpus()), Memory: reserved.EKSMemory(t.memoryPods), EphemeralStorage: reserved.Storage,
	}
	if s.settings.Schedule != nil {
		if err := n.applySchedule(); err != nil {
			return err
		}
	}
	for i := range s.computed {
		c := &s.computed[i]
		into := &settings.KubeReserved
		if c.system {
			into = &settings.SystemReserved
		}
		switch amount := n.resolve(c.Value); c.Resource {
		case "cpu":
			into.CPUMilli = amount
		case "memory":
			into.MemoryBytes = amount
		case "ephemeral-storage":
			into.EphemeralStorageBytes = amount
		}
	}
	return nil
}

func (n *Node) applySchedule() error {
	online := n.Instance
	online.VCPUs = n.cpus()
	r := n.sizer.settings.Schedule(online, n.MaxPods)
	if r.Err != nil && n.Instance.Complete() { // of an incomplete type, the node says so itself
		return fmt.Errorf("%s: the schedule: %w", n.Instance.InstanceType, r.Err)
	}
	cpu, memory, disk := int64(r.CPU), int64(r.Memory), int64(r.EphemeralStorage)
	if min(cpu, memory, disk) < 0 || max(cpu, memory, disk) > quantity.MaxWhole>>20 {
		return fmt.Errorf("%s: the schedule gives a negative or overflowing amount: %v", n.Instance.InstanceType, r.Map())
	}
	n.trace.scheduleReserves = r
	return nil
}

func (n *Node) evaluateReservation(v *layers.Value) int64 {
	pods := n.MaxPods
	if n.sizer.stack.WritesSpec() {
		pods = n.trace.specPods
	}
	amount, err := v.Reservation.Reservation(n.Instance, pods, v.Resource)
	if err == nil && (amount < 0 || amount > quantity.MaxWhole) {
		err = fmt.Errorf("the result %d is negative or above 1Ei", amount)
	}
	if err != nil {
		n.reject(v, err)
		return 0
	}
	return amount
}

// reject records the first expression without which the node cannot be sized.
func (n *Node) reject(v *layers.Value, err error) {
	if n.trace.rejection == nil {
		n.trace.rejected = v
		n.trace.rejection = &SettingError{Field: string(v.Key), Location: v.Location, Err: err}
	}
}

// finishAsNode works out what the real node will report.
func (n *Node) finishAsNode() error {
	s, t := n.sizer, &n.trace
	if t.configuredPods == 0 && s.pods.Kind != kubelet.Flags {
		n.admit(kubelet.DefaultMaxPods)
	} else {
		n.admit(t.configuredPods)
	}
	t.memoryPods = t.imagePods
	if s.os.MemoryFollowsMaxPods {
		t.memoryPods = t.configuredPods
	}
	settings := s.kubelet
	if err := n.reserve(&settings); err != nil {
		return err
	}
	prefersStore := s.launcher.TakesLargerStore && n.Instance.InstanceStorageGB*1e9 > s.volumeBytes
	t.onInstanceStore = (s.settings.RAID0 || prefersStore) && n.Instance.InstanceStorageGB > 0 && !n.Instance.NonNVMeStorage
	n.estimateCPUAndDisk()
	n.Capacity.MemoryBytes, t.floorCapacity.MemoryBytes, n.Basis.Memory = n.memoryCapacity()
	n.countDevices()

	// What the static memory manager needs of a percentage depends on the exact capacity, so only the floor is held to it.
	dependsOnCapacity := settings.MemoryThreshold.Percent != 0 && settings.ReservedMemoryBytes > 0
	static := settings.StaticMemoryPolicy
	settings.StaticMemoryPolicy = static && (!dependsOnCapacity || s.settings.MemoryCapacityBytes > 0)
	allocatable := n.allocate(&settings)
	if t.neverJoins = t.rejection != nil || t.refusal != nil; t.neverJoins {
		return nil
	}
	n.Allocatable = n.Basis.choose(allocatable, Resources{})

	settings.StaticMemoryPolicy = static
	lowest := kubelet.Machine{Capacity: n.bounded(t.floorCapacity), HugepagesBytes: s.hugepagesBytes + n.efaHugepagesBytes()}
	a, err := settings.Allocate(lowest)
	n.AllocatableFloor, t.floorRefusal = n.Basis.choose(a.Allocatable, Resources{}), err
	return nil
}

// allocate asks the kubelet how it divides the capacity, and notes what it withholds and whether it starts.
func (n *Node) allocate(settings *kubelet.Settings) (allocatable Resources) {
	settings.StaticCPUPolicy = settings.StaticCPUPolicy && n.Basis.CPU != Unknown
	a, err := settings.Allocate(kubelet.Machine{Capacity: n.bounded(n.Capacity), HugepagesBytes: n.sizer.hugepagesBytes})
	n.trace.refusal = err
	if n.sizer.refusal != nil {
		n.trace.refusal = n.sizer.refusal
	}
	n.KubeReserved, n.SystemReserved = a.KubeReserved, a.SystemReserved
	n.EvictionThreshold = n.Basis.choose(a.EvictionThreshold, Resources{})
	return a.Allocatable
}

// bounded makes what is unknown of a capacity vast, so that it does not look too small.
func (n *Node) bounded(capacity Resources) Resources {
	const vast = 4 * quantity.MaxWhole
	return n.Basis.choose(capacity, Resources{CPUMilli: 1000 * quantity.MaxCPUs, MemoryBytes: vast, EphemeralStorageBytes: vast})
}
