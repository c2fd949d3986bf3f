// Package ec2info gets instance types from EC2: it converts the SDK's type,
// resolves names that a catalog lacks, and lists whole regions. It calls EC2
// only through a client that the caller passes in.
package ec2info

import (
	"cmp"
	"math"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/nodesize/nodesize/instanceinfo"
)

// Convert returns what EC2 says of a type. Any pointer may be nil, which leaves
// its field zero. Pass the result to [instanceinfo.Catalog.Complete], which adds what EC2
// does not say: branch ENIs, real memory, the price and Karpenter's network bandwidth.
func Convert(t types.InstanceTypeInfo) instanceinfo.InstanceInfo {
	network, processor := orZero(t.NetworkInfo), orZero(t.ProcessorInfo)
	info := instanceinfo.InstanceInfo{
		InstanceType:              string(t.InstanceType),
		DefaultMaxENIs:            defaultCardENIs(network),
		IPv4AddressesPerInterface: count(network.Ipv4AddressesPerInterface),
		VCPUs:                     count(orZero(t.VCpuInfo).DefaultVCpus),
		MemoryMiB:                 aws.ToInt64(orZero(t.MemoryInfo).SizeInMiB),
		CPUManufacturer:           aws.ToString(processor.Manufacturer),
		Hypervisor:                instanceinfo.Hypervisor(t.Hypervisor),
		BareMetal:                 aws.ToBool(t.BareMetal),
		InstanceStorageGB:         aws.ToInt64(orZero(t.InstanceStorageInfo).TotalSizeInGB),
		EFAInterfaces:             count(orZero(network.EfaInfo).MaximumEfaInterfaces),
		NetworkCards:              count(network.MaximumNetworkCards),
		Burstable:                 aws.ToBool(t.BurstablePerformanceSupported),
		PreviousGeneration:        t.CurrentGeneration != nil && !*t.CurrentGeneration,
		NonNVMeStorage:            orZero(t.InstanceStorageInfo).NvmeSupport == types.EphemeralNvmeSupportUnsupported,
		ClockMHz:                  int32(math.Round(aws.ToFloat64(processor.SustainedClockSpeedInGhz) * 1000)),
	}
	if encrypts := network.EncryptionInTransitSupported; encrypts != nil {
		info.EncryptionInTransit = instanceinfo.Unsupported
		if *encrypts {
			info.EncryptionInTransit = instanceinfo.Supported
		}
	}
	if ebs := orZero(t.EbsInfo); ebs.EbsOptimizedSupport == types.EbsOptimizedSupportDefault {
		info.EBSMbps = aws.ToInt32(orZero(ebs.EbsOptimizedInfo).MaximumBandwidthInMbps)
	}
	for _, name := range processor.SupportedArchitectures {
		// Old types list i386 too, which Kubernetes does not run on.
		if architecture := instanceinfo.Architecture(name); architecture.Kubernetes() != "" {
			info.Architecture = architecture
		}
	}
	addAccelerators(&info, &t)
	info.EBSAttachments, info.DedicatedAttachments = attachmentLimit(&t)
	return info
}

// attachmentLimit corrects EC2's reply as kubernetes-sigs/aws-ebs-csi-driver does, whose count the scheduler goes by.
func attachmentLimit(t *types.InstanceTypeInfo) (limit int, dedicated bool) {
	// Bare metal that really shares its limit has 31 at most. EC2 calls the larger limits shared too.
	const xenLimit, sharedMetalLimit = 39, 31
	ebs := orZero(t.EbsInfo)
	limit = count(ebs.MaximumEbsAttachments)
	switch {
	case t.Hypervisor == types.InstanceTypeHypervisorXen && limit >= xenLimit:
		return xenLimit, true
	case aws.ToBool(t.BareMetal) && limit > sharedMetalLimit:
		return limit, true
	}
	return limit, ebs.AttachmentLimitType == types.AttachmentLimitTypeDedicated
}

// defaultCardENIs never takes the total of several cards, with which p5.48xlarge would get 3138 pods and not 100.
func defaultCardENIs(network types.NetworkInfo) int {
	for _, card := range network.NetworkCards {
		if count(card.NetworkCardIndex) == count(network.DefaultNetworkCardIndex) {
			return count(card.MaximumNetworkInterfaces)
		}
	}
	if count(network.MaximumNetworkCards) == 1 {
		return count(network.MaximumNetworkInterfaces)
	}
	return 0
}

func addAccelerators(info *instanceinfo.InstanceInfo, t *types.InstanceTypeInfo) {
	add := func(total *int, devices *int32, name *string) {
		*total += count(devices)
		info.AcceleratorName = cmp.Or(info.AcceleratorName, aws.ToString(name))
	}
	for _, gpu := range orZero(t.GpuInfo).Gpus {
		add(&info.GPUs, gpu.Count, gpu.Name)
		info.GPUManufacturer = cmp.Or(info.GPUManufacturer, aws.ToString(gpu.Manufacturer))
		info.GPUMemoryMiB = cmp.Or(info.GPUMemoryMiB, aws.ToInt32(orZero(gpu.MemoryInfo).SizeInMiB))
	}
	for _, neuron := range orZero(t.NeuronInfo).NeuronDevices {
		add(&info.NeuronDevices, neuron.Count, neuron.Name)
		info.NeuronCores += count(neuron.Count) * count(orZero(neuron.CoreInfo).Count)
	}
	for _, chip := range orZero(t.InferenceAcceleratorInfo).Accelerators {
		switch {
		case aws.ToString(chip.Manufacturer) != "AWS":
			add(&info.OtherAccelerators, chip.Count, chip.Name)
			info.InferenceManufacturer = aws.ToString(chip.Manufacturer)
		case t.NeuronInfo == nil: // otherwise Inferentia is listed twice
			add(&info.NeuronDevices, chip.Count, chip.Name)
		}
	}
	for _, fpga := range orZero(t.FpgaInfo).Fpgas {
		add(&info.OtherAccelerators, fpga.Count, fpga.Name)
	}
	for _, media := range orZero(t.MediaAcceleratorInfo).Accelerators {
		add(&info.OtherAccelerators, media.Count, media.Name)
	}
}

func count(n *int32) int { return int(aws.ToInt32(n)) }

func orZero[T any](p *T) T {
	if p == nil {
		var zero T
		return zero
	}
	return *p
}
