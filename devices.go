package nodesize

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/maxpods"
)

// Devices counts a node's extended resources, given that their device plugins run.
type Devices struct {
	NVIDIAGPUs, AMDGPUs, Gaudi int
	NeuronDevices, NeuronCores int
	// EFAInterfaces and BranchENIs are counted only if the settings enable them, or with EstimateKarpenter.
	EFAInterfaces, BranchENIs int
	// WindowsAddresses limits the pods of a Windows node, beside MaxPods.
	WindowsAddresses int
	// SharedNVIDIAGPUs counts the time slices that are offered in place of NVIDIAGPUs.
	SharedNVIDIAGPUs int `json:",omitempty"`
}

type device struct {
	name  corev1.ResourceName
	count int
}

func (d *Devices) named() [9]device {
	return [...]device{
		{platform.NVIDIAGPU, d.NVIDIAGPUs},
		{platform.SharedNVIDIAGPU, d.SharedNVIDIAGPUs},
		{platform.AMDGPU, d.AMDGPUs},
		{platform.Gaudi, d.Gaudi},
		{platform.NeuronDevice, d.NeuronDevices},
		{platform.NeuronCore, d.NeuronCores},
		{platform.EFA, d.EFAInterfaces},
		{platform.PodENI, d.BranchENIs},
		{platform.WindowsAddress, d.WindowsAddresses},
	}
}

// countHardware counts the devices that are attached, before any plugin divides or joins them.
func (n *Node) countHardware(d *Devices) {
	info := &n.Instance
	d.NeuronDevices, d.NeuronCores = info.NeuronDevices, info.NeuronCores
	d.EFAInterfaces = max(0, min(n.sizer.settings.EFAInterfaces, info.EFAInterfaces))
	switch maker := info.GPUManufacturer; {
	case maker == "":
	case strings.EqualFold(maker, "NVIDIA"):
		d.NVIDIAGPUs = info.GPUs
	case strings.EqualFold(maker, "AMD"):
		d.AMDGPUs = info.GPUs
	case strings.EqualFold(maker, "Habana"):
		d.Gaudi = info.GPUs
	}
}

func (n *Node) countDevices() {
	s, d := n.sizer, &n.Devices
	n.countHardware(d)
	switch sharing := s.settings.GPUSharing; {
	case sharing.MIG:
		d.NVIDIAGPUs = 0
	case sharing.Slices > 1 && sharing.KeepName:
		d.NVIDIAGPUs *= sharing.Slices
	case sharing.Slices > 1:
		d.NVIDIAGPUs, d.SharedNVIDIAGPUs = 0, d.NVIDIAGPUs*sharing.Slices
	}
	if n.pairsNeuronCores() {
		d.NeuronCores /= 2
	}
	if s.settings.CNI.PodENI {
		// Whether there is a trunk depends on no other mode.
		r, _ := n.addressesWith(maxpods.CNI{PodENI: true, MaxENI: s.settings.CNI.MaxENI})
		d.BranchENIs = r.BranchENIs
	}
	if d.WindowsAddresses = n.primaryENIAddresses(); d.WindowsAddresses > 0 && s.settings.CNI.PrefixDelegation {
		if r, err := n.Addresses(); err == nil {
			d.WindowsAddresses = r.Addresses
		}
	}
}

// pairsNeuronCores is true of Trainium2, whose runtime joins two cores into a logical one by default.
func (n *Node) pairsNeuronCores() bool {
	return n.Instance.NeuronCores > 0 && strings.HasPrefix(n.Instance.InstanceType, "trn2")
}

// primaryENIAddresses is what a node advertises without prefixes, or 0 if its addresses are no resource.
func (n *Node) primaryENIAddresses() int {
	if !n.sizer.advertisesAddresses() || n.Instance.Architecture == instanceinfo.Arm {
		return 0
	}
	return n.Instance.IPv4AddressesPerInterface - 1
}

func (s *Sizer) advertisesAddresses() bool { return s.os.AdvertisesAddresses && s.cni.HasVPCModes }
