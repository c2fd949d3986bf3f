// Package instanceinfo holds the facts about EC2 instance types that decide a
// Kubernetes node's size. It embeds a dataset, lays callers' catalogs over it,
// and never touches the network.
package instanceinfo

import (
	"errors"
	"fmt"
	"strings"

	"github.com/nodesize/nodesize/internal/spelling"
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

// InstanceInfo describes one instance type. It is comparable, and its JSON is a line of a catalog.
//
// The first three fields are always known. If [InstanceInfo.Complete] is false,
// a zero in any other field may mean "unknown" rather than "none".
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

	EFAInterfaces int `json:"efaInterfaces,omitempty"`
	// BranchENIs is how many pods can have their own security groups. Zero means that the type has no trunk ENI.
	BranchENIs int `json:"branchENIs,omitempty"`

	// MeasuredMemoryKiB is the MemTotal of real nodes of this type, and
	// LowestMeasuredMemoryKiB the smallest one seen. Zero means not measured.
	// Clear both if you change MemoryMiB.
	MeasuredMemoryKiB       int64 `json:"measuredMemoryKiB,omitempty"`
	LowestMeasuredMemoryKiB int64 `json:"lowestMeasuredMemoryKiB,omitempty"`

	estimate memoryEstimate
}

// Complete reports whether more than the type's network limits is known: its vCPUs and its memory.
func (i InstanceInfo) Complete() bool {
	return i.VCPUs > 0 && i.MemoryMiB > 0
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

// The bounds are far above any real type, and low enough that no formula overflows.
const (
	maxNameLength = 63
	maxCount      = 4096
	maxVCPUs      = 1 << 16
	maxMemoryMiB  = 1 << 30
	maxStorageGB  = 100_000_000
)

// Validate reports the first field that no instance type could have.
func (i InstanceInfo) Validate() error {
	if i.InstanceType == "" {
		return errors.New("instanceType is missing")
	}
	if !validName(i.InstanceType) {
		return fmt.Errorf("instanceType %s must be at most %d lower-case letters and digits, with dots, dashes or underscores between them",
			spelling.Quote(i.InstanceType), maxNameLength)
	}
	var problem error
	within := func(key string, value, least, most int64) {
		if (value < least || value > most) && problem == nil {
			problem = rangeError(i.InstanceType, key, value, least, most)
		}
	}
	within("defaultMaxENIs", int64(i.DefaultMaxENIs), 1, maxCount)
	within("ipv4AddressesPerInterface", int64(i.IPv4AddressesPerInterface), 1, maxCount)
	within("vcpus", int64(i.VCPUs), 0, maxVCPUs)
	within("memoryMiB", i.MemoryMiB, 0, maxMemoryMiB)
	within("instanceStorageGB", i.InstanceStorageGB, 0, maxStorageGB)
	within("gpus", int64(i.GPUs), 0, maxCount)
	within("neuronDevices", int64(i.NeuronDevices), 0, maxCount)
	within("neuronCores", int64(i.NeuronCores), 0, maxCount)
	within("otherAccelerators", int64(i.OtherAccelerators), 0, maxCount)
	within("efaInterfaces", int64(i.EFAInterfaces), 0, maxCount)
	within("branchENIs", int64(i.BranchENIs), 0, maxCount)
	mostKiB := int64(maxMemoryMiB << 10)
	if i.MemoryMiB > 0 {
		mostKiB = i.MemoryMiB << 10
	}
	within("measuredMemoryKiB", i.MeasuredMemoryKiB, 0, mostKiB)
	within("lowestMeasuredMemoryKiB", i.LowestMeasuredMemoryKiB, 0, mostKiB)

	switch {
	case problem != nil:
		return problem
	case i.Architecture != "" && i.Architecture.Kubernetes() == "":
		return fmt.Errorf("%s: architecture %s must be %s, %s, %s or %s",
			i.InstanceType, spelling.Quote(string(i.Architecture)), X86, Arm, X86Mac, ArmMac)
	case i.Hypervisor != "" && i.Hypervisor != Nitro && i.Hypervisor != Xen:
		return fmt.Errorf("%s: hypervisor %s must be %s or %s, or absent on bare metal",
			i.InstanceType, spelling.Quote(string(i.Hypervisor)), Nitro, Xen)
	}
	return nil
}

func rangeError(name, key string, value, least, most int64) error {
	if value == 0 {
		return fmt.Errorf("%s: %s is missing or 0; it must be %d to %d", name, key, least, most)
	}
	return fmt.Errorf("%s: %s is %d; it must be %d to %d", name, key, value, least, most)
}

// validName accepts only what is safe as a label's value, in a table and in a CSV cell.
func validName(name string) bool {
	for i := range len(name) {
		c := name[i]
		inner := i > 0 && i < len(name)-1 && (c == '.' || c == '-' || c == '_')
		if (c < 'a' || c > 'z') && (c < '0' || c > '9') && !inner {
			return false
		}
	}
	return len(name) <= maxNameLength
}

func normalize(name string) string {
	return strings.ToLower(strings.TrimSpace(name))
}
