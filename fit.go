package nodesize

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/internal/quantity"
)

// Request is what pods ask of a node.
type Request struct {
	CPUMilli, MemoryBytes, EphemeralStorageBytes int64
	// GPUs counts the Workload's GPUResource.
	GPUs int64
}

func (r Request) least() int64 {
	return min(r.CPUMilli, r.MemoryBytes, r.EphemeralStorageBytes, r.GPUs)
}

// Workload is many identical pods, beside the DaemonSets that run on every node.
type Workload struct {
	Pod Request
	// Daemons is the total request of a node's DaemonPods DaemonSet pods.
	Daemons    Request
	DaemonPods int
	// GPUResource is the extended resource that GPUs counts. It defaults to nvidia.com/gpu.
	GPUResource corev1.ResourceName
}

// Fit is how a workload fills one node.
type Fit struct {
	Node Node
	// Pods is how many of the workload's pods are safe to count on.
	Pods int
	// LimitedBy is the resource that runs out first, or "pod addresses".
	// It is empty if the node does not come up, and then Pods is 0.
	LimitedBy corev1.ResourceName
	// Idle is what is left of the allocatable floor.
	Idle Request
	// Waste is the mean idle share, 0 to 1, of the node's CPU, its memory and, if it has any, its accelerators.
	Waste float64
}

// Fit counts the workload's pods that the node runs: within its allocatable floor, and no more than
// its CNI serves. The pods on the host's network are among those, so count them in DaemonPods.
// With [EstimateKarpenter], the pods must fit both the estimate and the real node.
//
// The error is for an invalid workload, a node whose size or addresses are unknown, and one that no [Sizer] made.
func (n Node) Fit(w Workload) (Fit, error) {
	w.GPUResource = cmp.Or(w.GPUResource, platform.NVIDIAGPU)
	if err := w.validate(); err != nil {
		return Fit{}, err
	}
	room, err := n.room(w.GPUResource)
	if err != nil {
		return Fit{}, err
	}
	f := Fit{Node: n, Waste: 1, LimitedBy: room.podsLimitedBy}
	floor := room.Request
	pods := int64(max(0, room.pods-w.DaemonPods))
	limit := func(name corev1.ResourceName, offered, daemons, each int64) {
		// If the DaemonSets alone do not fit, nothing is promised.
		if daemons > 0 && daemons > offered && pods > 0 {
			pods, f.LimitedBy = 0, name
		}
		if each > 0 && max(0, offered-daemons)/each < pods {
			pods, f.LimitedBy = max(0, offered-daemons)/each, name
		}
	}
	limit(w.GPUResource, floor.GPUs, w.Daemons.GPUs, w.Pod.GPUs)
	limit(corev1.ResourceCPU, floor.CPUMilli, w.Daemons.CPUMilli, w.Pod.CPUMilli)
	limit(corev1.ResourceMemory, floor.MemoryBytes, w.Daemons.MemoryBytes, w.Pod.MemoryBytes)
	limit(corev1.ResourceEphemeralStorage, floor.EphemeralStorageBytes, w.Daemons.EphemeralStorageBytes, w.Pod.EphemeralStorageBytes)

	f.Pods = int(pods)
	f.Idle = Request{
		CPUMilli:              max(0, floor.CPUMilli-w.Daemons.CPUMilli-pods*w.Pod.CPUMilli),
		MemoryBytes:           max(0, floor.MemoryBytes-w.Daemons.MemoryBytes-pods*w.Pod.MemoryBytes),
		EphemeralStorageBytes: max(0, floor.EphemeralStorageBytes-w.Daemons.EphemeralStorageBytes-pods*w.Pod.EphemeralStorageBytes),
		GPUs:                  max(0, floor.GPUs-w.Daemons.GPUs-pods*w.Pod.GPUs),
	}
	if pods > 0 {
		f.Waste = f.waste(floor)
	}
	return f, nil
}

func (f *Fit) waste(floor Request) float64 {
	share := func(idle, offered int64) float64 { return float64(idle) / float64(max(offered, 1)) }
	sum := share(f.Idle.CPUMilli, floor.CPUMilli) + share(f.Idle.MemoryBytes, floor.MemoryBytes)
	switch info := &f.Node.Instance; {
	case floor.GPUs > 0:
		return (sum + share(f.Idle.GPUs, floor.GPUs)) / 3
	case platform.IsAccelerated(info):
		return (sum + 1) / 3
	}
	return sum / 2
}

// Holds reports whether the node runs all these pods together, by the rules of [Node.Fit]. Their GPUs are NVIDIA's.
// It is false where Fit returns an error.
func (n Node) Holds(pods ...Request) bool {
	room, err := n.room(platform.NVIDIAGPU)
	if err != nil || room.podsLimitedBy == "" || len(pods) > room.pods {
		return false
	}
	left := room.Request
	for _, pod := range pods {
		left.CPUMilli -= pod.CPUMilli
		left.MemoryBytes -= pod.MemoryBytes
		left.EphemeralStorageBytes -= pod.EphemeralStorageBytes
		left.GPUs -= pod.GPUs
		if pod.least() < 0 || left.least() < 0 {
			return false
		}
	}
	return true
}

// Rank fits the workload to each node and sorts by least waste, then by name.
// It leaves out the nodes whose size or addresses are unknown.
func Rank(nodes []Node, w Workload) ([]Fit, error) {
	if err := w.validate(); err != nil {
		return nil, err
	}
	fits := make([]Fit, 0, len(nodes))
	for i := range nodes {
		switch f, err := nodes[i].Fit(w); {
		case err == nil:
			fits = append(fits, f)
		case errors.Is(err, errNotSized):
			return nil, err
		}
	}
	slices.SortFunc(fits, func(a, b Fit) int {
		return cmp.Or(cmp.Compare(a.Waste, b.Waste), cmp.Compare(a.Node.Instance.InstanceType, b.Node.Instance.InstanceType))
	})
	return fits, nil
}

func (w *Workload) validate() error {
	for _, r := range []Request{w.Pod, w.Daemons} {
		if r.least() < 0 || max(r.CPUMilli, r.MemoryBytes, r.EphemeralStorageBytes, r.GPUs) > quantity.MaxWhole {
			return fmt.Errorf("the request %+v has an amount that is negative or above 2^60", r)
		}
	}
	if w.DaemonPods < 0 {
		return errors.New("the number of DaemonSet pods must not be negative")
	}
	for _, d := range new(Devices).named() {
		if w.GPUResource == d.name || w.GPUResource == "" {
			return nil
		}
	}
	return fmt.Errorf("the GPU resource %.80q is not one that is predicted, such as nvidia.com/gpu, amd.com/gpu or aws.amazon.com/neuron", w.GPUResource)
}
