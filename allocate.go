package nodesize

import (
	"fmt"

	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/reserved"
)

// reserve fills in the reservations that differ by type.
func (n *Node) reserve(settings *kubelet.Settings) error {
	s, t := n.sizer, &n.trace
	n.MaxPods = withPodsPerCore(settings.MaxPods, settings.PodsPerCore, n.Instance.VCPUs)
	var scheduled reserved.Resources
	if s.settings.Schedule != nil {
		scheduled = s.settings.Schedule(n.Instance, n.MaxPods)
		if min(int64(scheduled.CPU), int64(scheduled.Memory), int64(scheduled.EphemeralStorage)) < 0 ||
			max(int64(scheduled.CPU), int64(scheduled.Memory), int64(scheduled.EphemeralStorage)) > quantity.MaxWhole>>20 {
			return fmt.Errorf("%s: the schedule gives a negative or overflowing amount: %v", n.Instance.InstanceType, scheduled.Map())
		}
	} else {
		scheduled = reserved.EKS(n.Instance, t.memoryPods)
	}

	for i := range s.computed {
		c := &s.computed[i]
		into := &settings.KubeReserved
		if c.system {
			into = &settings.SystemReserved
		}
		var pid int64
		field, amount := &pid, int64(0)
		switch c.resource {
		case "cpu":
			field, amount = &into.CPUMilli, int64(scheduled.CPU)
		case "memory":
			field, amount = &into.MemoryBytes, int64(scheduled.Memory)<<20
		case "ephemeral-storage":
			field, amount = &into.EphemeralStorageBytes, int64(scheduled.EphemeralStorage)<<20
		}
		if c.expression != nil {
			amount = n.evaluateReservation(c)
		}
		*field = amount
	}
	return nil
}

func (n *Node) evaluateReservation(c *computedReservation) int64 {
	pods := n.MaxPods
	if n.sizer.settings.Launcher == Karpenter && n.sizer.stack.launcherWrites() {
		pods = n.trace.karpenterPods
	}
	amount, err := c.expression.Reservation(n.Instance, pods, c.resource)
	if err == nil && (amount < 0 || amount > quantity.MaxWhole) {
		err = fmt.Errorf("the result %d is negative or above 1Ei", amount)
	}
	if err != nil {
		n.reject(c.key, c.origin, err)
		return 0
	}
	return amount
}

// reject records the first expression without which the node cannot be sized.
func (n *Node) reject(key kubelet.Key, o *origin, err error) {
	if n.trace.rejection == nil {
		n.trace.rejection = &SettingError{Field: string(key), Location: o.location, Err: err}
	}
}

func (n *Node) allocate(settings *kubelet.Settings, floor Resources) {
	s, t := n.sizer, &n.trace
	// An unknown capacity must not look like one that is too small.
	unbounded := Resources{CPUMilli: 1000 * quantity.MaxCPUs, MemoryBytes: 4 * quantity.MaxWhole, EphemeralStorageBytes: 4 * quantity.MaxWhole}
	machine := kubelet.Machine{Capacity: n.Basis.choose(n.Capacity, unbounded), HugepagesBytes: s.hugepagesBytes}
	if s.settings.Estimate == EstimateKarpenter {
		settings.MemoryThreshold = karpenterThreshold(settings.MemoryThreshold, machine.Capacity.MemoryBytes)
		settings.DiskThreshold = karpenterThreshold(settings.DiskThreshold, machine.Capacity.EphemeralStorageBytes)
	}
	settings.StaticCPUPolicy = settings.StaticCPUPolicy && n.Basis.CPU != Unknown
	var a kubelet.Allocation
	a, t.refusal = settings.Allocate(machine)
	n.KubeReserved, n.SystemReserved = a.KubeReserved, a.SystemReserved
	n.EvictionThreshold = n.Basis.choose(a.EvictionThreshold, Resources{})

	switch {
	case t.rejection != nil:
	case s.settings.Estimate == EstimateKarpenter:
		n.Allocatable = n.Basis.choose(karpenterAllocatable(machine, &a), Resources{})
		n.AllocatableFloor = n.Allocatable
	case t.refusal == nil:
		n.Allocatable = n.Basis.choose(a.Allocatable, Resources{})
		machine.Capacity = n.Basis.choose(floor, unbounded)
		a, t.floorRefusal = settings.Allocate(machine)
		n.AllocatableFloor = n.Basis.choose(a.Allocatable, Resources{})
	}
	t.floorCapacity = floor
}
