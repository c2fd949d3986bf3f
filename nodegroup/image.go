package nodegroup

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/spelling"
)

// AMIType is an AMI type of the EKS API, such as "AL2023_x86_64_STANDARD". The SDK's constants convert to it.
type AMIType string

// CustomAMI is an image of the user's own, to which EKS writes nothing.
const CustomAMI AMIType = "CUSTOM"

// accelerator is the kind of device that needs an image with its driver.
type accelerator string

const (
	none   accelerator = "no NVIDIA or Neuron accelerator"
	nvidia accelerator = "an NVIDIA GPU"
	neuron accelerator = "a Neuron accelerator"
)

func acceleratorOf(info instanceinfo.InstanceInfo) accelerator {
	switch {
	case strings.EqualFold(info.GPUManufacturer, "NVIDIA"):
		return nvidia
	case info.NeuronDevices > 0:
		return neuron
	}
	return none
}

type image struct {
	amiType      AMIType
	os           nodesize.OS
	architecture instanceinfo.Architecture
	// madeFor is the accelerator that the image is meant for, and alsoRuns another that it supports.
	madeFor, alsoRuns accelerator
}

var images = []image{
	{"AL2023_x86_64_STANDARD", nodesize.AL2023, instanceinfo.X86, none, ""},
	{"AL2023_ARM_64_STANDARD", nodesize.AL2023, instanceinfo.Arm, none, ""},
	{"AL2023_x86_64_NVIDIA", nodesize.AL2023, instanceinfo.X86, nvidia, ""},
	{"AL2023_ARM_64_NVIDIA", nodesize.AL2023, instanceinfo.Arm, nvidia, ""},
	{"AL2023_x86_64_NEURON", nodesize.AL2023, instanceinfo.X86, neuron, ""},
	{"AL2_x86_64", nodesize.AL2, instanceinfo.X86, none, ""},
	{"AL2_ARM_64", nodesize.AL2, instanceinfo.Arm, none, ""},
	{"AL2_x86_64_GPU", nodesize.AL2, instanceinfo.X86, nvidia, neuron},
	{"BOTTLEROCKET_x86_64", nodesize.Bottlerocket, instanceinfo.X86, none, neuron},
	{"BOTTLEROCKET_ARM_64", nodesize.Bottlerocket, instanceinfo.Arm, none, ""},
	{"BOTTLEROCKET_x86_64_NVIDIA", nodesize.Bottlerocket, instanceinfo.X86, nvidia, ""},
	{"BOTTLEROCKET_ARM_64_NVIDIA", nodesize.Bottlerocket, instanceinfo.Arm, nvidia, ""},
	{"BOTTLEROCKET_x86_64_FIPS", nodesize.Bottlerocket, instanceinfo.X86, none, neuron},
	{"BOTTLEROCKET_ARM_64_FIPS", nodesize.Bottlerocket, instanceinfo.Arm, none, ""},
	{"BOTTLEROCKET_x86_64_NVIDIA_FIPS", nodesize.Bottlerocket, instanceinfo.X86, nvidia, ""},
	{"BOTTLEROCKET_ARM_64_NVIDIA_FIPS", nodesize.Bottlerocket, instanceinfo.Arm, nvidia, ""},
	{"WINDOWS_CORE_2022_x86_64", nodesize.Windows, instanceinfo.X86, none, nvidia},
	{"WINDOWS_FULL_2022_x86_64", nodesize.Windows, instanceinfo.X86, none, nvidia},
	{"WINDOWS_CORE_2019_x86_64", nodesize.Windows, instanceinfo.X86, none, nvidia},
	{"WINDOWS_FULL_2019_x86_64", nodesize.Windows, instanceinfo.X86, none, nvidia},
	{"WINDOWS_CORE_2025_x86_64", nodesize.Windows, instanceinfo.X86, none, nvidia},
	{"WINDOWS_FULL_2025_x86_64", nodesize.Windows, instanceinfo.X86, none, nvidia},
}

// imageOf returns the zero image for CustomAMI and for an unknown type.
func imageOf(amiType AMIType) image {
	if i := slices.IndexFunc(images, func(im image) bool { return im.amiType == amiType }); i >= 0 {
		return images[i]
	}
	return image{}
}

func (im image) supports(a accelerator) bool { return a == im.madeFor || a == im.alsoRuns }

func (im image) defaultType() string {
	switch arm := im.architecture == instanceinfo.Arm; {
	case im.madeFor == neuron:
		return "inf2.xlarge"
	case im.madeFor == nvidia && arm:
		return "g5g.xlarge"
	case im.madeFor == nvidia:
		return "g4dn.xlarge"
	case arm:
		return "m6g.large"
	}
	return "m5.large"
}

// chooseImage goes by the first type with an accelerator, or else the first type, as eksctl does.
// If the OS has no image for it, the choice is the nearest one, which Validate then reports.
func chooseImage(s *nodesize.Settings, types []instanceinfo.InstanceInfo) AMIType {
	if s.CustomImage {
		return CustomAMI
	}
	var lead instanceinfo.InstanceInfo
	for _, info := range types {
		if lead.Architecture == "" || acceleratorOf(lead) == none && acceleratorOf(info) != none {
			lead = info
		}
	}
	best, bestScore := CustomAMI, -1
	for _, im := range images {
		score := 0
		if im.architecture == cmp.Or(lead.Architecture, instanceinfo.X86) {
			score += 2
		}
		if im.supports(acceleratorOf(lead)) {
			score++
		}
		if im.os == cmp.Or(s.OS, nodesize.AL2023) && score > bestScore {
			best, bestScore = im.amiType, score
		}
	}
	return best
}

func (v *groupCheck) checkImage(types []instanceinfo.InstanceInfo) {
	g := v.group
	// A type known only by its network limits has no architecture to check.
	types = slices.DeleteFunc(slices.Clone(types), func(info instanceinfo.InstanceInfo) bool { return info.Architecture == "" })
	other := slices.IndexFunc(types, func(info instanceinfo.InstanceInfo) bool { return info.Architecture != types[0].Architecture })
	if other >= 0 {
		v.add(finding.MixedArchitectures.At(field("instanceTypes"),
			"%s is %s and %s is %s, but a group has one image",
			types[0].InstanceType, types[0].Architecture, types[other].InstanceType, types[other].Architecture).
			Advise("Make a group for each architecture"))
	}

	im := imageOf(g.AMIType)
	switch {
	case g.AMIType == CustomAMI, g.AMIType == "": // without one, the launcher brings its own
		return
	case im.amiType == "":
		v.add(finding.AMIMismatch.At(field("amiType"),
			"%s is not an AMI type of EKS", spelling.Quote(string(g.AMIType))).
			Advise("Use one such as %s, or %s", images[0].amiType, CustomAMI))
		return
	case im.os != g.Settings.OS:
		v.add(finding.AMIMismatch.At(field("amiType"),
			"%s is not an image of %.40s, which the settings name", g.AMIType, g.Settings.OS).
			Advise("Make the two agree"))
	}
	for _, info := range types {
		switch {
		case info.Architecture != im.architecture && other < 0:
			v.addFor(info, finding.AMIMismatch.At(field("amiType"),
				"%s is %s, but the image %s is %s", info.InstanceType, info.Architecture, g.AMIType, im.architecture).
				Advise("Choose another image or type"))
		case !im.supports(acceleratorOf(info)):
			// The node boots: it lacks a driver, or has one that it does not need.
			v.addFor(info, finding.AMIMismatch.At(field("amiType"),
				"%s has %s, but the image %s is for types with %s", info.InstanceType, acceleratorOf(info), g.AMIType, im.madeFor).
				As(finding.Warning).
				Advise("Give it a group with the right image"))
		}
	}
}
