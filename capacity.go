package nodesize

import (
	"cmp"
	"strings"

	"github.com/nodesize/nodesize/instanceinfo"
)

// unmeasuredMarginPercent lowers the floor where no real node was measured: Windows, RAID0, and Bottlerocket's disk on Arm.
const unmeasuredMarginPercent = 5

func lessUnmeasuredMargin(bytes int64) int64 { return bytes / 100 * (100 - unmeasuredMarginPercent) }

// estimateCapacity sets the capacity and its basis, and returns the lowest capacity to be expected.
func (n *Node) estimateCapacity() (floor Resources) {
	if n.Instance.VCPUs > 0 {
		n.Capacity.CPUMilli, n.Basis.CPU = 1000*int64(n.Instance.VCPUs), Exact
	}
	floor.CPUMilli = n.Capacity.CPUMilli
	n.Capacity.MemoryBytes, floor.MemoryBytes, n.Basis.Memory = n.memoryCapacity()
	n.Capacity.EphemeralStorageBytes, floor.EphemeralStorageBytes, n.Basis.EphemeralStorage = n.diskCapacity()
	return floor
}

func (n *Node) memoryCapacity() (bytes, floor int64, basis Basis) {
	s := &n.sizer.settings
	switch {
	case s.MemoryCapacityBytes > 0:
		return s.MemoryCapacityBytes, s.MemoryCapacityBytes, Measured
	case s.Estimate == EstimateKarpenter && n.Instance.MemoryMiB > 0:
		bytes = karpenterMemoryBytes(&n.Instance, *s.MemoryOverhead)
		return bytes, bytes, Estimated
	}
	switch m := n.Instance.MemoryCapacity(); {
	case m.Bytes == 0:
		return 0, 0, Unknown
	case !n.sizer.os.memoryMeasured:
		return m.Bytes, lessUnmeasuredMargin(m.FloorBytes), Estimated
	case m.Measured:
		return m.Bytes, m.FloorBytes, Measured
	default:
		return m.Bytes, m.FloorBytes, Estimated
	}
}

func (n *Node) diskCapacity() (bytes, floor int64, basis Basis) {
	s := &n.sizer.settings
	switch {
	case s.DiskCapacityBytes > 0:
		return s.DiskCapacityBytes, s.DiskCapacityBytes, Measured
	case !n.Instance.Complete():
		// The overhead depends on the architecture, and RAID0 on the instance store.
		return 0, 0, Unknown
	}
	d := n.disk()
	if s.Estimate == EstimateKarpenter {
		return d.nominalBytes, d.nominalBytes, Estimated
	}
	bytes = d.nominalBytes - d.overheadBytes
	if !d.measured {
		return bytes, lessUnmeasuredMargin(bytes), Estimated
	}
	return bytes, bytes, Estimated
}

// disk is the device that holds pod storage.
type disk struct {
	nominalBytes, overheadBytes int64
	instanceStore, measured     bool
}

func (n *Node) disk() disk {
	s, os := &n.sizer.settings, n.sizer.os
	d := disk{nominalBytes: cmp.Or(s.VolumeBytes, os.volumeBytes), overheadBytes: os.diskOverheadKiB << 10, measured: os.diskMeasured}
	if n.Instance.Architecture == instanceinfo.Arm {
		d.overheadBytes, d.measured = os.armDiskOverheadKiB<<10, os.armDiskMeasured
	}
	if s.RAID0 && n.Instance.InstanceStorageGB > 0 && (os.hasRAID0 || s.Estimate == EstimateKarpenter) {
		d.nominalBytes, d.instanceStore, d.measured = n.Instance.InstanceStorageGB*1e9, true, false
	}
	return d
}

func (n *Node) countDevices() {
	s, info, d := &n.sizer.settings, &n.Instance, &n.Devices
	switch maker := info.GPUManufacturer; {
	case strings.EqualFold(maker, "NVIDIA"):
		d.NVIDIAGPUs = info.GPUs
	case strings.EqualFold(maker, "AMD"):
		d.AMDGPUs = info.GPUs
	case strings.EqualFold(maker, "Habana"):
		d.Gaudi = info.GPUs
	}
	d.NeuronDevices, d.NeuronCores = info.NeuronDevices, info.NeuronCores

	// Karpenter counts whatever the type could have.
	asKarpenter := s.Estimate == EstimateKarpenter
	d.EFAInterfaces = min(s.EFAInterfaces, info.EFAInterfaces)
	if asKarpenter && s.EFAInterfaces == 0 {
		d.EFAInterfaces = info.EFAInterfaces
	}
	if s.CNI.PodENI && s.OS != Windows || asKarpenter {
		d.BranchENIs = info.BranchENIs
	}
	if s.OS == Windows && info.Architecture != instanceinfo.Arm {
		d.WindowsAddresses = info.IPv4AddressesPerInterface - 1
		if s.CNI.PrefixDelegation && !asKarpenter {
			if r, err := n.Addresses(); err == nil {
				d.WindowsAddresses = r.Addresses
			}
		}
	}
}
