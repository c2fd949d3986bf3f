package check

import (
	"fmt"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/reserved"
)

var checkReservedMemoryLags = Check{
	ID: "reserved-memory-lags", Severity: finding.Warning,
	Title:  "Too little memory is reserved",
	Help:   "An EKS image reserves less than 11 × max pods + 255 MiB, so a full node may starve its kubelet.",
	OnNode: reservedMemoryLags,
}

// ReservedMemory is the key of the memory that the kubelet keeps for itself.
var ReservedMemory = kubeletkey.KubeReserved.Entry("memory")

// NeededMemoryBytes is what EKS's schedule reserves for the node's pods.
func (n *Node) NeededMemoryBytes() int64 { return int64(reserved.EKSMemory(n.MaxPods)) << 20 }

// MemoryLags reports whether an EKS image reserves less than its pods need.
func (n *Node) MemoryLags() bool {
	return n.OS.SizesItself && !n.HasSchedule && n.KubeReserved.MemoryBytes < n.NeededMemoryBytes()
}

func reservedMemoryLags(n *Node, report Report) {
	if !n.MemoryLags() {
		return
	}
	at, sizedFor := n.LocationOf(ReservedMemory), ""
	if n.imageReservesMemory() {
		at, sizedFor = n.Pods.Location, fmt.Sprintf(", which %s sizes for %d pods", n.OS.Title, n.MemoryPods)
	}
	report(finding.ReservedMemoryLags.At(at,
		"kubeReserved.memory is %s%s, but %s admits %d pods, which need 11 × %[4]d + 255 = %s",
		quantity.Bytes(n.KubeReserved.MemoryBytes), sizedFor, n.Name(), n.MaxPods, reserved.EKSMemory(n.MaxPods)).
		About(string(ReservedMemory)).Advise("Reserve more memory, or admit fewer pods"))
}
