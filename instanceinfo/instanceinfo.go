// Package instanceinfo holds the facts about EC2 instance types that decide a
// Kubernetes node's size. It embeds a catalog, lays callers' own over it,
// and never touches the network.
package instanceinfo

import (
	"encoding/json"
	"strings"
)

// Architecture is a CPU architecture as EC2 spells it.
type Architecture string

// The architectures of EC2's types. No EKS image runs on the Mac ones.
const (
	X86    Architecture = "x86_64"
	Arm    Architecture = "arm64"
	X86Mac Architecture = "x86_64_mac"
	ArmMac Architecture = "arm64_mac"
)

// Kubernetes returns the value of the kubernetes.io/arch label, or "" if the architecture is unknown.
func (a Architecture) Kubernetes() string {
	switch a {
	case X86, X86Mac:
		return "amd64"
	case Arm, ArmMac:
		return "arm64"
	}
	return ""
}

// Hypervisor is a hypervisor as EC2 spells it. It is empty on bare metal and where it is unknown.
type Hypervisor string

// EC2's hypervisors.
const (
	Nitro Hypervisor = "nitro"
	Xen   Hypervisor = "xen"
)

// Support says whether a type has a feature. Its zero value means unknown, and its JSON is true or false.
type Support uint8

// The known values of [Support].
const (
	Unsupported Support = iota + 1
	Supported
)

// MarshalJSON writes true, false, or null for unknown.
func (s Support) MarshalJSON() ([]byte, error) {
	if s == 0 {
		return []byte("null"), nil
	}
	return json.Marshal(s == Supported)
}

// UnmarshalJSON reads true or false. Null changes nothing.
func (s *Support) UnmarshalJSON(text []byte) error {
	var has *bool
	if err := json.Unmarshal(text, &has); err != nil || has == nil {
		return err
	}
	*s = Unsupported
	if *has {
		*s = Supported
	}
	return nil
}

// InstanceInfo describes one instance type. It is comparable, and its JSON is a line of a catalog.
//
// The first three fields are known for every type of EC2's. If [InstanceInfo.Complete]
// is false, a zero in any other field may mean "unknown" rather than "none".
type InstanceInfo struct {
	InstanceType string `json:"instanceType"`
	// DefaultMaxENIs counts the ENIs of the default network card, the only card that the CNI uses.
	DefaultMaxENIs            int `json:"defaultMaxENIs,omitempty"`
	IPv4AddressesPerInterface int `json:"ipv4AddressesPerInterface,omitempty"`

	VCPUs int `json:"vcpus,omitempty"`
	// MemoryMiB is the advertised size. The kernel reports less: see [InstanceInfo.MemoryCapacity].
	MemoryMiB       int64        `json:"memoryMiB,omitempty"`
	Architecture    Architecture `json:"architecture,omitempty"`
	CPUManufacturer string       `json:"cpuManufacturer,omitempty"`
	Hypervisor      Hypervisor   `json:"hypervisor,omitempty"`
	BareMetal       bool         `json:"bareMetal,omitempty"`
	// Burstable types earn and spend CPU credits.
	Burstable bool `json:"burstable,omitempty"`
	// PreviousGeneration is true where EC2's CurrentGeneration is false. It does not follow the number in the name.
	PreviousGeneration bool `json:"previousGeneration,omitempty"`
	// EncryptionInTransit is of the traffic between instances.
	EncryptionInTransit Support `json:"encryptionInTransit,omitempty"`
	// NonNVMeStorage is true if the local disks are known not to be NVMe devices.
	NonNVMeStorage bool `json:"nonNVMeStorage,omitempty"`
	// NoTrunk is true if the type is known to have no branch ENIs.
	NoTrunk bool `json:"noTrunk,omitempty"`
	// DedicatedAttachments is true if EBSAttachments is for volumes alone, and false if ENIs share it.
	DedicatedAttachments bool `json:"dedicatedAttachments,omitempty"`
	// EBSAttachments is the limit from which the EBS CSI driver starts. It includes the root volume.
	EBSAttachments int `json:"ebsAttachments,omitempty"`
	// InstanceStorageGB is the total of all local disks, in units of 10^9 bytes.
	InstanceStorageGB int64 `json:"instanceStorageGB,omitempty"`

	// GPUs counts whole GPUs. A type with a share of one, such as g6f.large, has a manufacturer and no count.
	GPUs            int    `json:"gpus,omitempty"`
	GPUManufacturer string `json:"gpuManufacturer,omitempty"`
	// NeuronDevices counts Inferentia and Trainium chips, and NeuronCores the cores of all of them.
	NeuronDevices int `json:"neuronDevices,omitempty"`
	NeuronCores   int `json:"neuronCores,omitempty"`
	// OtherAccelerators counts FPGAs, media accelerators and other makers' inference chips.
	OtherAccelerators int `json:"otherAccelerators,omitempty"`
	// AcceleratorName is the model of whichever of the above the type has, such as "T4".
	AcceleratorName string `json:"acceleratorName,omitempty"`
	// InferenceManufacturer is set if the OtherAccelerators are inference chips.
	InferenceManufacturer string `json:"inferenceManufacturer,omitempty"`
	// GPUMemoryMiB is the memory of one GPU, or of the share of one.
	GPUMemoryMiB int32 `json:"gpuMemoryMiB,omitempty"`

	// ClockMHz is the CPU's sustained speed.
	ClockMHz int32 `json:"clockMHz,omitempty"`
	// EBSMbps is the peak bandwidth to EBS, of a type that is EBS-optimized by default.
	EBSMbps int32 `json:"ebsMbps,omitempty"`
	// NetworkMbps is the baseline bandwidth in Karpenter's table, which is not always EC2's figure.
	NetworkMbps int32 `json:"networkMbps,omitempty"`

	NetworkCards  int `json:"networkCards,omitempty"`
	EFAInterfaces int `json:"efaInterfaces,omitempty"`
	// BranchENIs is how many pods can have their own security groups. EC2 does not report it: see [InstanceInfo.Trunk].
	BranchENIs int `json:"branchENIs,omitempty"`

	// MeasuredMemoryKiB is the MemTotal of real nodes of this type, and
	// LowestMeasuredMemoryKiB the smallest one seen. Zero means not measured.
	// If you change the MemoryMiB of one of EC2's types, those that came with it no longer count.
	MeasuredMemoryKiB       int64 `json:"measuredMemoryKiB,omitempty"`
	LowestMeasuredMemoryKiB int64 `json:"lowestMeasuredMemoryKiB,omitempty"`

	// USDPerHour is the price. Zero means unknown, not free. [Catalog.PriceSources] says where it is from.
	USDPerHour float64 `json:"usdPerHour,omitempty"`

	memory memoryNote
}

// Complete reports whether more than the type's network limits is known: its vCPUs and its memory.
func (i InstanceInfo) Complete() bool {
	return i.VCPUs > 0 && i.MemoryMiB > 0
}

// Trunk says whether the type can have the trunk ENI that carries branch ENIs.
// It is the zero value, unknown, for a type that only EC2 has described, unless that runs on Xen.
func (i InstanceInfo) Trunk() Support {
	switch {
	case i.BranchENIs > 0:
		return Supported
	case i.NoTrunk || i.Hypervisor == Xen:
		return Unsupported
	}
	return 0
}

// Family returns the part of the name before the dot: "m7i-flex" for m7i-flex.large.
func (i InstanceInfo) Family() string {
	family, _, _ := strings.Cut(i.InstanceType, ".")
	return family
}

// Size returns the part of the name after the dot: "large" for m7i-flex.large.
func (i InstanceInfo) Size() string {
	_, size, _ := strings.Cut(i.InstanceType, ".")
	return size
}

func normalize(name string) string {
	return strings.ToLower(strings.TrimSpace(name))
}
