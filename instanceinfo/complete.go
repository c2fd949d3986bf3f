package instanceinfo

// Complete fills the zero fields of info from the catalog's type of that name,
// and works out its memory estimate. A value converted from EC2 gains branch
// ENIs, measurements and a price this way.
func (c *Catalog) Complete(info InstanceInfo) InstanceInfo {
	e := c.orEmbedded().find(info.InstanceType)
	if e == nil {
		info.InstanceType = normalize(info.InstanceType)
		info.noteMemory()
		return info
	}
	base := e.load()
	info.InstanceType = base.InstanceType
	info.MeasuredMemoryKiB, info.LowestMeasuredMemoryKiB = info.measurement()
	inherit(&info.DefaultMaxENIs, base.DefaultMaxENIs)
	inherit(&info.IPv4AddressesPerInterface, base.IPv4AddressesPerInterface)
	inherit(&info.VCPUs, base.VCPUs)
	inherit(&info.MemoryMiB, base.MemoryMiB)
	inherit(&info.Architecture, base.Architecture)
	inherit(&info.CPUManufacturer, base.CPUManufacturer)
	inherit(&info.Hypervisor, base.Hypervisor)
	inherit(&info.BareMetal, base.BareMetal)
	inherit(&info.Burstable, base.Burstable)
	inherit(&info.PreviousGeneration, base.PreviousGeneration)
	inherit(&info.EncryptionInTransit, base.EncryptionInTransit)
	inherit(&info.NonNVMeStorage, base.NonNVMeStorage)
	if info.EBSAttachments == 0 {
		info.EBSAttachments, info.DedicatedAttachments = base.EBSAttachments, base.DedicatedAttachments
	}
	inherit(&info.InstanceStorageGB, base.InstanceStorageGB)
	inherit(&info.GPUs, base.GPUs)
	inherit(&info.GPUManufacturer, base.GPUManufacturer)
	inherit(&info.NeuronDevices, base.NeuronDevices)
	inherit(&info.NeuronCores, base.NeuronCores)
	inherit(&info.OtherAccelerators, base.OtherAccelerators)
	inherit(&info.AcceleratorName, base.AcceleratorName)
	inherit(&info.InferenceManufacturer, base.InferenceManufacturer)
	inherit(&info.GPUMemoryMiB, base.GPUMemoryMiB)
	inherit(&info.ClockMHz, base.ClockMHz)
	inherit(&info.EBSMbps, base.EBSMbps)
	inherit(&info.NetworkMbps, base.NetworkMbps)
	inherit(&info.NetworkCards, base.NetworkCards)
	inherit(&info.EFAInterfaces, base.EFAInterfaces)
	if info.BranchENIs == 0 && !info.NoTrunk {
		info.BranchENIs, info.NoTrunk = base.BranchENIs, base.NoTrunk
	}
	inherit(&info.MeasuredMemoryKiB, base.MeasuredMemoryKiB)
	inherit(&info.LowestMeasuredMemoryKiB, base.LowestMeasuredMemoryKiB)
	inherit(&info.USDPerHour, base.USDPerHour)
	info.followChange(base)
	return info
}

func inherit[T comparable](field *T, from T) {
	var zero T
	if *field == zero {
		*field = from
	}
}
