package check

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/layers"
	"github.com/nodesize/nodesize/internal/measure"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/internal/quantity"
)

var checkKarpenterMispredicts = Check{
	ID: "karpenter-mispredicts", Severity: finding.Warning,
	Title:  "Karpenter expects another node",
	Help:   "It may launch nodes for pods that do not fit them, in a loop. Info if only its flat memory overhead is too small.",
	OnNode: karpenterMispredicts,
}

// MemoryOverheadSetting is Karpenter's name for the share of memory that it takes off every type.
const MemoryOverheadSetting = "VM_MEMORY_OVERHEAD_PERCENT"

// KarpenterLaunches is true of a node that comes up under Karpenter, which launches none on which it expects no pod.
func (n *Node) KarpenterLaunches() bool {
	return n.Expected != nil && n.Usable && n.Expected.MaxPods > 0 && !n.Expected.Rejected
}

func karpenterMispredicts(n *Node, report Report) {
	if !n.KarpenterLaunches() {
		return
	}
	c := comparison{n, report}
	c.pods()
	c.cpusAndGPUs()
	c.withheld(measure.CPU)
	if !c.volume() {
		c.withheld(measure.Disk)
	}
	if !c.withheld(measure.Memory) {
		c.memoryOverhead()
	}
}

// comparison holds a node against the one that Karpenter plans with.
type comparison struct {
	*Node
	report Report
}

// differs says what Karpenter expects, what it gets, and what follows from that.
func (c comparison) differs(at finding.Location, expects, gets string, tooMuch bool, advice string) {
	consequence := "so it launches more or larger nodes than pods need"
	if tooMuch {
		consequence = "so it may launch nodes, again and again, for pods that do not fit them"
	}
	c.report(finding.KarpenterMispredicts.At(at, "Karpenter expects %s on %s, but %s, %s", expects, c.Name(), gets, consequence).
		Advise("%s", advice))
}

func (c comparison) pods() {
	if want := c.Expected.MaxPods; want != c.MaxPods {
		c.differs(c.Pods.Location, fmt.Sprintf("%d pods", want), fmt.Sprintf("the node admits %d", c.MaxPods), want > c.MaxPods,
			"Make spec.kubelet.maxPods agree with the user data")
	}
}

func (c comparison) cpusAndGPUs() {
	if want := c.Instance.VCPUs; c.OnlineCPUs < want {
		c.differs(nowhere, fmt.Sprintf("%d CPUs", want), fmt.Sprintf("%d are online", c.OnlineCPUs), true, "Leave all CPUs online")
	}
	if want, got := c.Expected.NVIDIAGPUs, c.Offered.NVIDIAGPUs; want != got && !c.MIG && !c.hasOverlay(platform.NVIDIAGPU) {
		offered := fmt.Sprintf("time-slicing makes that %d", got)
		if shared := c.Offered.SharedNVIDIAGPUs; shared > 0 {
			offered = fmt.Sprintf("time-slicing offers %d nvidia.com/gpu.shared in their place", shared)
		}
		c.differs(nowhere, fmt.Sprintf("%d %s", want, platform.NVIDIAGPU), offered, want > got,
			"Tell it the real capacity with a NodeOverlay")
	}
}

func (c comparison) hasOverlay(prefix string) bool {
	return slices.ContainsFunc(c.Overlays, func(name string) bool { return strings.HasPrefix(name, prefix) })
}

// volume reports whether Karpenter takes another device for pod storage.
func (c comparison) volume() bool {
	want, got := c.Expected.NominalDiskBytes, c.NominalDiskBytes
	// EBS rounds a volume up to whole GiB.
	if c.DiskCapacityBytes > 0 || want <= got && got-want < 1<<30 {
		return false
	}
	advice := "It goes by the mapping with rootVolume: true, so mark only the one that holds pod storage, or none"
	switch onStore := c.Expected.OnInstanceStore; {
	case onStore && c.Instance.NonNVMeStorage:
		advice = "It counts any instance store, so leave the type out of the pool"
	case onStore && !c.OS.HasRAID0:
		advice = "Remove instanceStorePolicy"
	case onStore != c.OnInstanceStore:
		advice = "Make instanceStorePolicy agree with the user data"
	}
	c.differs(nowhere, quantity.Rounded(want)+" of pod storage", "the node has "+quantity.Rounded(got), want > got, advice)
	return true
}

// withheld reports whether the node withholds more than Karpenter knows of.
func (c comparison) withheld(m measure.Measure) bool {
	want, got := m.Of(c.Expected.Withheld), m.Of(c.Withheld)
	hasHugepages := m.Resource == measure.Memory.Resource && c.HugepagesBytes > 0
	if hasHugepages && c.hasOverlay("hugepages-") {
		want += c.HugepagesBytes
	}
	// The kubelet's float32 moves a percentage by less than a millionth.
	if got-want <= m.Of(c.Capacity)/1e6 {
		return false
	}
	advice := "It reads only spec.kubelet, so set the reservations and thresholds there"
	if hasHugepages {
		advice = "It does not read the user data, so declare the hugepages in a NodeOverlay, and any reservation in spec.kubelet"
	}
	at := c.reservationLocation(m, func(o *layers.Origin) bool { return o.IsUsers() && !o.InSpec })
	c.differs(at, fmt.Sprintf("%s of %s to be withheld", m.Format(want), m.Resource), "the node withholds "+m.Format(got), true, advice)
	return true
}

func (c comparison) memoryOverhead() {
	if likely, _ := c.realMemory(); c.Expected.MemoryBytes > likely {
		c.report(finding.KarpenterMispredicts.At(nowhere,
			"Until it has seen a node of %s, Karpenter expects %dMi of memory with its overhead of %g, but the node may have only %dMi",
			c.Name(), c.Expected.MemoryBytes>>20, c.MemoryOverhead, likely>>20).
			As(finding.Info).About(MemoryOverheadSetting).
			Advise("A %s of %g is safe for this type", MemoryOverheadSetting, c.SafeMemoryOverhead()))
	}
}

// realMemory returns the capacity that decides whether to speak, and the one that is safe.
func (n *Node) realMemory() (likely, lowest int64) {
	if seen := n.Instance.LowestMeasuredMemoryKiB << 10; seen > 0 && n.MemoryMeasured && n.MemoryCapacityBytes == 0 {
		return seen, seen
	}
	return n.Capacity.MemoryBytes, n.FloorCapacity.MemoryBytes
}

// SafeMemoryOverhead is the least with which Karpenter expects no more memory than the node has. It needs [Node.Expected].
func (n *Node) SafeMemoryOverhead() float64 {
	_, lowest := n.realMemory()
	return math.Ceil(1000*(1-float64(lowest>>20)/float64(n.Expected.MemoryBeforeOverheadMiB))) / 1000
}
