package instanceinfo

import (
	"fmt"

	"github.com/nodesize/nodesize/internal/spelling"
)

// The bounds are far above any real type, and low enough that no formula overflows.
const (
	maxNameLength = 63
	maxCount      = 4096
	maxVCPUs      = 1 << 16
	maxMemoryMiB  = 1 << 30
	maxStorageGB  = 100_000_000
	maxMbpsOrMHz  = 1 << 30
	maxUSDPerHour = 1_000_000
)

// InvalidError reports a value that no instance type could have.
type InvalidError struct {
	// InstanceType is empty if the name itself is at fault.
	InstanceType string
	// Key is the field's key in a catalog file, such as "vcpus".
	Key string
	// Reason is the rest of a sentence that starts with the key.
	Reason string
}

func (e *InvalidError) Error() string {
	if e.InstanceType == "" {
		return e.Key + " " + e.Reason
	}
	return e.InstanceType + ": " + e.Key + " " + e.Reason
}

// Validate reports the first field that no instance type could have, as an [*InvalidError].
func (i InstanceInfo) Validate() error { return i.validate(1) }

// ValidateWithoutENIs is [InstanceInfo.Validate] for a machine whose pods take no
// addresses from ENIs. If its vCPUs and memory are known, it may lack both network limits.
func (i InstanceInfo) ValidateWithoutENIs() error {
	if i.Complete() && i.DefaultMaxENIs == 0 && i.IPv4AddressesPerInterface == 0 {
		return i.validate(0)
	}
	return i.validate(1)
}

func (i *InstanceInfo) validate(leastLimit int64) error {
	if i.InstanceType == "" {
		return &InvalidError{Key: "instanceType", Reason: "is missing"}
	}
	if !validName(i.InstanceType) {
		return &InvalidError{Key: "instanceType", Reason: fmt.Sprintf(
			"%s must be at most %d lower-case letters and digits, with dots, dashes or underscores between them",
			spelling.Quote(i.InstanceType), maxNameLength)}
	}
	var problem error
	within := func(key string, value, least, most int64) {
		if (value < least || value > most) && problem == nil {
			problem = i.rangeError(key, value, least, most)
		}
	}
	within("defaultMaxENIs", int64(i.DefaultMaxENIs), leastLimit, maxCount)
	within("ipv4AddressesPerInterface", int64(i.IPv4AddressesPerInterface), leastLimit, maxCount)
	within("vcpus", int64(i.VCPUs), 0, maxVCPUs)
	within("memoryMiB", i.MemoryMiB, 0, maxMemoryMiB)
	within("instanceStorageGB", i.InstanceStorageGB, 0, maxStorageGB)
	within("ebsAttachments", int64(i.EBSAttachments), 0, maxCount)
	within("gpus", int64(i.GPUs), 0, maxCount)
	within("neuronDevices", int64(i.NeuronDevices), 0, maxCount)
	within("neuronCores", int64(i.NeuronCores), 0, maxCount)
	within("otherAccelerators", int64(i.OtherAccelerators), 0, maxCount)
	within("efaInterfaces", int64(i.EFAInterfaces), 0, maxCount)
	within("branchENIs", int64(i.BranchENIs), 0, maxCount)
	within("networkCards", int64(i.NetworkCards), 0, maxCount)
	within("gpuMemoryMiB", int64(i.GPUMemoryMiB), 0, maxMemoryMiB)
	within("clockMHz", int64(i.ClockMHz), 0, maxMbpsOrMHz)
	within("ebsMbps", int64(i.EBSMbps), 0, maxMbpsOrMHz)
	within("networkMbps", int64(i.NetworkMbps), 0, maxMbpsOrMHz)
	mostKiB := int64(maxMemoryMiB << 10)
	if i.MemoryMiB > 0 {
		mostKiB = i.MemoryMiB << 10
	}
	typicalKiB, lowestKiB := i.measurement()
	within("measuredMemoryKiB", typicalKiB, 0, mostKiB)
	within("lowestMeasuredMemoryKiB", lowestKiB, 0, mostKiB)

	switch {
	case problem != nil:
		return problem
	case i.Architecture != "" && i.Architecture.Kubernetes() == "":
		return i.invalid("architecture", "%s must be %s, %s, %s or %s",
			spelling.Quote(string(i.Architecture)), X86, Arm, X86Mac, ArmMac)
	case i.Hypervisor != "" && i.Hypervisor != Nitro && i.Hypervisor != Xen:
		return i.invalid("hypervisor", "%s must be %s or %s, or absent on bare metal",
			spelling.Quote(string(i.Hypervisor)), Nitro, Xen)
	case i.USDPerHour >= 0 && i.USDPerHour <= maxUSDPerHour: // which NaN is not
		return nil
	}
	return i.invalid("usdPerHour", "is %v; it must be 0 to %d", i.USDPerHour, maxUSDPerHour)
}

func (i *InstanceInfo) rangeError(key string, value, least, most int64) error {
	if value == 0 {
		return i.invalid(key, "is missing or 0; it must be %d to %d", least, most)
	}
	return i.invalid(key, "is %d; it must be %d to %d", value, least, most)
}

func (i *InstanceInfo) invalid(key, format string, operands ...any) error {
	return &InvalidError{i.InstanceType, key, fmt.Sprintf(format, operands...)}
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
	return name != "" && len(name) <= maxNameLength
}
