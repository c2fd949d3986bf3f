package nodesize

import (
	"encoding/json"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/maxpods"
	"github.com/nodesize/nodesize/reserved"
	"github.com/nodesize/nodesize/warmpool"
)

// OS is the family of the node's image.
type OS string

// The operating systems. docs/sizing.md gives the rules of each.
const (
	AL2023       OS = "al2023"
	AL2          OS = "al2"
	Bottlerocket OS = "bottlerocket"
	Windows      OS = "windows"
	// Generic is any other Linux with a stock kubelet: 110 pods, and nothing reserved.
	Generic OS = "generic"
)

// Launcher is what starts the node and writes its user data.
type Launcher string

const (
	// SelfManaged leaves max pods to the OS.
	SelfManaged Launcher = "self-managed"
	// Managed is an EKS managed node group, which caps max pods at 110 or 250 and at the lowest of its types.
	Managed Launcher = "managed"
	// Karpenter always writes a max pods of its own.
	Karpenter Launcher = "karpenter"
	// AutoMode is EKS Auto Mode, which runs Bottlerocket and takes no kubelet settings.
	AutoMode Launcher = "auto-mode"
	// Kops is an instance group of kOps, which runs a stock kubelet.
	Kops Launcher = "kops"
)

// CNIKind is the plugin that gives pods their addresses.
type CNIKind string

const (
	// VPCCNI is Amazon's, whose modes are in [Settings.CNI].
	VPCCNI CNIKind = "vpc"
	// CiliumENI is Cilium in ENI mode, which keeps two of a node's addresses for itself.
	CiliumENI CNIKind = "cilium-eni"
	// Overlay is a network whose addresses do not come from ENIs.
	Overlay CNIKind = "overlay"
	// OtherCNI is known only not to be Amazon's, so nothing is said about addresses.
	OtherCNI CNIKind = "other"
)

// GPUSharing is how NVIDIA's device plugin divides each GPU. The zero value offers whole GPUs.
type GPUSharing struct {
	// Slices is time-slicing's number of replicas. They are offered as nvidia.com/gpu.shared, unless KeepName is set.
	Slices   int
	KeepName bool
	// MIG says that the GPUs are partitioned. Their count is then not predicted.
	MIG bool
}

// Estimate is the arithmetic behind a prediction.
type Estimate string

const (
	// EstimateNode predicts what the node will really report.
	EstimateNode Estimate = "node"
	// EstimateKarpenter repeats Karpenter's own prediction, also where a real node
	// differs. Nothing is clamped, and a node that could not boot keeps its figures.
	EstimateKarpenter Estimate = "karpenter"
)

// Settings is everything but the instance type that decides a node's size.
// The zero value is a stock, self-managed AL2023 node with a 20 GiB volume.
type Settings struct {
	// OS defaults to AL2023. Under AutoMode it is always Bottlerocket.
	OS OS
	// Launcher defaults to SelfManaged, or to Karpenter with EstimateKarpenter.
	Launcher Launcher
	// CustomImage says that the launcher writes nothing to the node: no group's
	// max pods, and nothing that is set ViaLauncher. The image is taken to follow the rules of OS.
	CustomImage bool
	// CNI changes the addresses available, and a managed group's max pods. The OS does not look at it.
	CNI maxpods.CNI
	// CNIKind defaults to VPCCNI.
	CNIKind CNIKind
	// OverlayAddresses is how many addresses an Overlay has for the pods of one node. Zero means no limit.
	OverlayAddresses int `json:",omitzero"`
	// WarmTargets says how many addresses the CNI keeps ready, which [Node.Pool] counts.
	WarmTargets warmpool.Targets `json:",omitzero"`
	// CPUs is how many are online, where the launch template's CpuOptions lower them. Zero means all of the type's.
	CPUs       int
	GPUSharing GPUSharing

	// Kubelet and Expressions are set the launcher's usual way: in spec.kubelet under
	// Karpenter, otherwise in the OS's own configuration. They replace, without a
	// finding, whatever Layers give for the same key.
	Kubelet     kubelet.Config
	Expressions Expressions
	// Layers are further settings, weakest first, as users' files hold them.
	Layers []Layer
	// Schedule replaces the OS's kubeReserved. It receives the node's final max pods.
	// In JSON it is its name, so one of your own cannot be written.
	Schedule reserved.Schedule `json:",omitzero"`

	// ReservedENIs is Karpenter's RESERVED_ENIS.
	ReservedENIs int
	// EFAOnlyENIs counts the EFA-only interfaces on the default network card, which carry no pods.
	EFAOnlyENIs int
	// EFAInterfaces is how many EFA interfaces the node is launched with, up to what its type has.
	// Use AllEFA for all. Zero means none, but all with EstimateKarpenter, where NoEFA means none.
	EFAInterfaces int

	// VolumeBytes is the size of the volume that holds pod storage.
	// It defaults to 20 GiB, to 50 GiB on Windows, and to 80 GiB under AutoMode.
	VolumeBytes int64
	// ExtraVolumes counts the EBS volumes that the node launches with beside its image's own. Each takes an attachment.
	ExtraVolumes int `json:",omitzero"`
	// KarpenterVolumeBytes is the volume that Karpenter's arithmetic takes for pod storage, where that is another one.
	KarpenterVolumeBytes int64
	// RAID0 puts pod storage on the NVMe instance store of the types that have one.
	RAID0 bool
	// KarpenterRAID0, unless nil, is what Karpenter's arithmetic takes RAID0 for, as where only the user data sets it.
	KarpenterRAID0 *bool
	// KarpenterOverlays names the GPU and hugepages resources that a NodeOverlay declares, which Karpenter is then taken to know.
	KarpenterOverlays []corev1.ResourceName `json:",omitempty"`
	Hugepages         []Hugepages

	// MemoryCapacityBytes and DiskCapacityBytes are a real node's figures, taken as given in place of any estimate.
	MemoryCapacityBytes, DiskCapacityBytes int64
	// Estimate defaults to EstimateNode.
	Estimate Estimate
	// MemoryOverhead is the share of memory that Karpenter's arithmetic takes off. Nil means 0.075.
	MemoryOverhead *float64
}

// AllEFA is the Settings.EFAInterfaces of a node that has every interface of its type.
const AllEFA = 4096

// NoEFA is the Settings.EFAInterfaces of an EC2NodeClass that lists its network interfaces, and no EFA among them.
const NoEFA = -1

// Expressions are settings that are computed for each type. Package expr provides them from CEL.
// In JSON they are their text, from which nodeconfig.UnmarshalSettings brings them back.
type Expressions struct {
	// MaxPods is Karpenter's maxPods if it is set ViaLauncher under Karpenter, and otherwise nodeadm's maxPodsExpression.
	MaxPods maxpods.Expression
	// KubeReserved and SystemReserved are keyed by resource, as the kubelet's maps are.
	KubeReserved, SystemReserved map[string]ReservationExpression
}

// ReservationExpression computes a reservation: millicores of cpu, bytes of memory or ephemeral-storage, or a count of pid.
type ReservationExpression interface {
	Reservation(info instanceinfo.InstanceInfo, maxPods int, resource string) (int64, error)
}

// Channel is the way in which a user's setting reaches the node.
type Channel int

const (
	// ViaLauncher is the launcher's own field, such as Karpenter's spec.kubelet or eksctl's maxPodsPerNode.
	ViaLauncher Channel = iota
	// ViaConfig is the OS's configuration in the user data: nodeadm's kubelet.config, or Bottlerocket's settings.
	ViaConfig
	// ViaFlags is the kubelet's command line.
	ViaFlags
	// ViaLateConfig is configuration that the node reads after all user data, Karpenter's included: a file in /etc/eks/nodeadm.d.
	ViaLateConfig
)

// Layer is a part of the user's settings, with the place that findings should point at.
type Layer struct {
	Via         Channel
	Kubelet     kubelet.Config
	Expressions Expressions
	Location    finding.Location
	// Refusal is why the kubelet cannot even decode this layer, such as an unknown flag.
	// [New] accepts it, and reports that the nodes offer nothing.
	Refusal error `json:",omitzero"`
}

// MarshalJSON writes the refusal as its message, which an error does not do by itself.
func (l Layer) MarshalJSON() ([]byte, error) {
	type plain Layer
	stored := struct {
		plain
		Refusal string `json:",omitempty"`
	}{plain: plain(l)}
	if l.Refusal != nil {
		stored.Refusal = l.Refusal.Error()
	}
	return json.Marshal(stored)
}

// SettingError is a setting that no node can have.
type SettingError struct {
	Field, Value string
	Location     finding.Location
	// Err is a [*kubelet.RefusalError] if it is the kubelet that would refuse the value.
	Err error
}

func (e *SettingError) Error() string {
	if refusal, ok := errors.AsType[*kubelet.RefusalError](e.Err); ok {
		return refusal.Error()
	}
	if e.Value == "" {
		return fmt.Sprintf("%s: %v", e.Field, e.Err)
	}
	return fmt.Sprintf("%s %s: %v", e.Field, spelling.Quote(e.Value), e.Err)
}

func (e *SettingError) Unwrap() error { return e.Err }
