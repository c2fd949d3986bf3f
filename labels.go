package nodesize

import (
	"bytes"
	"strconv"
	"strings"
	"sync"
	"unicode"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/platform"
)

// Labels returns the well-known labels that follow from the type and the OS. Under [Karpenter] it adds
// the karpenter.k8s.aws/instance-* labels, and under [AutoMode] the same as eks.amazonaws.com/instance-*.
// A fact that is unknown has no label.
func (n Node) Labels() map[string]string {
	s := n.sizer
	if s == nil {
		return nil
	}
	var labels map[string]string
	if keys := labelKeysByPrefix()[s.launcher.LabelPrefix]; keys != nil {
		labels = keys.labels(&n.Instance)
	} else {
		labels = map[string]string{}
	}
	labels[corev1.LabelInstanceTypeStable] = n.Instance.InstanceType
	labels[corev1.LabelOSStable] = s.os.Label
	if arch := n.Instance.Architecture.Kubernetes(); arch != "" {
		labels[corev1.LabelArchStable] = arch
	}
	return labels
}

// labelKeys is the keys of one launcher's labels about the type, built once for all nodes.
type labelKeys struct {
	category, generation, family, size, flex                   string
	cpu, cpuManufacturer, clockSpeed, memory, hypervisor       string
	ebsBandwidth, networkBandwidth, encryption, localNVMe      string
	gpuCount, gpuManufacturer, gpuName, gpuMemory              string
	acceleratorCount, acceleratorManufacturer, acceleratorName string
}

var labelKeysByPrefix = sync.OnceValue(func() map[string]*labelKeys {
	all := map[string]*labelKeys{}
	for _, name := range platform.LauncherNames() {
		if prefix := platform.LauncherNamed(name).LabelPrefix; prefix != "" {
			all[prefix] = newLabelKeys(prefix + "instance-")
		}
	}
	return all
})

func newLabelKeys(p string) *labelKeys {
	return &labelKeys{
		category: p + "category", generation: p + "generation", family: p + "family", size: p + "size",
		flex: p + "capability-flex", memory: p + "memory", hypervisor: p + "hypervisor", localNVMe: p + "local-nvme",
		cpu: p + "cpu", cpuManufacturer: p + "cpu-manufacturer", clockSpeed: p + "cpu-sustained-clock-speed-mhz",
		ebsBandwidth: p + "ebs-bandwidth", networkBandwidth: p + "network-bandwidth",
		encryption: p + "encryption-in-transit-supported",
		gpuCount:   p + "gpu-count", gpuManufacturer: p + "gpu-manufacturer",
		gpuName: p + "gpu-name", gpuMemory: p + "gpu-memory",
		acceleratorCount: p + "accelerator-count", acceleratorName: p + "accelerator-name",
		acceleratorManufacturer: p + "accelerator-manufacturer",
	}
}

// labels follows computeRequirements in karpenter-provider-aws.
func (k *labelKeys) labels(info *instanceinfo.InstanceInfo) map[string]string {
	const usualCount, usualBytes = 20, 32
	labels := make(map[string]string, usualCount)
	set := func(key, value string) {
		if value != "" {
			labels[key] = value
		}
	}
	// The values that must be built share one allocation.
	var values strings.Builder
	values.Grow(usualBytes)
	var scratch [maxLabelLength]byte
	setBytes := func(key string, value []byte) {
		values.Write(value)
		set(key, values.String()[values.Len()-len(value):])
	}
	setText := func(key, text string) { setBytes(key, labelValue(scratch[:0], text)) }
	setNumber := func(key string, n int64) {
		if n != 0 { // unknown, or none
			setBytes(key, strconv.AppendInt(scratch[:0], n, 10))
		}
	}

	family := info.Family()
	category, generation := categoryAndGeneration(family)
	set(k.category, category)
	set(k.generation, generation)
	set(k.family, family)
	set(k.size, info.Size())
	set(k.flex, strconv.FormatBool(strings.Contains(family, "-flex")))
	set(k.hypervisor, string(info.Hypervisor))
	setText(k.cpuManufacturer, info.CPUManufacturer)
	setNumber(k.cpu, int64(info.VCPUs))
	setNumber(k.memory, info.MemoryMiB)
	setNumber(k.ebsBandwidth, int64(info.EBSMbps))
	setNumber(k.networkBandwidth, int64(info.NetworkMbps))
	setNumber(k.clockSpeed, int64(info.ClockMHz))
	// Only a type that EC2 described has this fact. Where EC2 gave it no speed, Karpenter writes 0.
	if info.EncryptionInTransit != 0 {
		set(k.encryption, strconv.FormatBool(info.EncryptionInTransit == instanceinfo.Supported))
		if info.ClockMHz == 0 {
			set(k.clockSpeed, "0")
		}
	}
	if !info.NonNVMeStorage {
		setNumber(k.localNVMe, info.InstanceStorageGB)
	}
	if info.GPUManufacturer != "" {
		set(k.gpuCount, strconv.Itoa(info.GPUs)) // 0 for a share of one
		setText(k.gpuManufacturer, info.GPUManufacturer)
		setText(k.gpuName, info.AcceleratorName)
		setNumber(k.gpuMemory, int64(info.GPUMemoryMiB))
	}
	if count, maker := inferenceChips(info); maker != "" {
		setNumber(k.acceleratorCount, int64(count))
		setText(k.acceleratorManufacturer, maker)
		setText(k.acceleratorName, info.AcceleratorName)
	}
	return labels
}

// inferenceChips returns what Karpenter calls accelerators, which FPGAs and media chips are not.
func inferenceChips(info *instanceinfo.InstanceInfo) (count int, maker string) {
	if info.NeuronDevices > 0 {
		return info.NeuronDevices, "aws"
	}
	return info.OtherAccelerators, info.InferenceManufacturer
}

// categoryAndGeneration reads a family as Karpenter does: im4gn is im and 4, and u-6tb1 is u and 1.
func categoryAndGeneration(family string) (category, generation string) {
	rest := strings.TrimLeftFunc(family, func(r rune) bool { return r >= 'a' && r <= 'z' })
	category = family[:len(family)-len(rest)]
	if _, afterSize, ok := strings.Cut(rest, "tb"); ok && strings.HasPrefix(rest, "-") {
		rest = afterSize
	}
	generation = rest[:len(rest)-len(strings.TrimLeftFunc(rest, unicode.IsDigit))]
	if generation == "" {
		return "", ""
	}
	return category, generation
}

const maxLabelLength = 63

// labelValue writes a catalog's free text into an empty buffer, in lower case with dashes.
func labelValue(value []byte, text string) []byte {
	for _, r := range text {
		if r = unicode.ToLower(r); (r < 'a' || r > 'z') && (r < '0' || r > '9') {
			r = '-'
		}
		if len(value) < maxLabelLength {
			value = append(value, byte(r))
		}
	}
	return bytes.Trim(value, "-")
}
