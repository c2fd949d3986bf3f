package model

import (
	"cmp"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/nodegroup"
)

// ImageOrigin says who chose an image.
type ImageOrigin uint8

const (
	// ByLauncher is a stock image that the launcher picks.
	ByLauncher ImageOrigin = iota
	// Stock is one of EKS's images that the template names, as by its SSM parameter.
	Stock
	// Named is an image given by its id or name, which may be any.
	Named
	// Custom is an image that the user declares to be their own. No launcher writes to it.
	Custom
)

// Image is the image of a template.
type Image struct {
	Origin ImageOrigin
	OS     Value[nodesize.OS]
	At     finding.Location
	// Arm says that the image is known to be for Graviton.
	Arm bool
	// Ubuntu has a bootstrap.sh too, but other rules than AL2. ForEKS is true of Canonical's builds for nodes.
	Ubuntu, ForEKS bool
	// RootDevice is "" unless the file shows it.
	RootDevice string
}

// Recognize notes what the name of an image, or the path of its SSM parameter, shows of Ubuntu.
func (i *Image) Recognize(name string) {
	if name = strings.ToLower(name); strings.Contains(name, "ubuntu") {
		i.Ubuntu, i.RootDevice = true, "/dev/sda1"
		i.ForEKS = strings.Contains(name, "ubuntu-eks") || strings.Contains(name, "ubuntu/eks")
	}
}

// DefaultImage is the one that a launcher picks whatever the types are.
type DefaultImage struct {
	OS      nodesize.OS
	AMIType nodegroup.AMIType
}

// chooseOS believes the caller, then what the file says outright, then the user data's format, and only then a default.
func (l *Launch) chooseOS() nodesize.OS {
	if l.override.OS != "" {
		if l.AMIType != nodegroup.CustomAMI && l.override.OS != l.OS.Value {
			l.AMIType = ""
		}
		return l.override.OS
	}
	if launcher := platform.LauncherNamed(l.Settings.Launcher); launcher != nil && launcher.OS != "" {
		return nodesize.OS(launcher.OS)
	}
	image, shown := &l.Template.Image, l.Template.UserData.OS
	switch {
	case image.Ubuntu, platform.OSOf(shown).RunsBootstrapScript && image.hasOtherRoot(platform.OSNamed(shown)):
		return ""
	case l.OS.State == Set && (image.Origin == ByLauncher || image.OS.State != Set && shown == ""):
		return l.OS.Value
	case image.OS.State == Set:
		return image.OS.Value
	case image.Origin != ByLauncher:
		return shown
	case l.OS.State == Defaulted && l.DefaultImage != nil:
		return l.takeDefaultImage()
	case l.OS.State == Defaulted:
		return l.OS.Value
	}
	return cmp.Or(shown, l.OS.Value, nodesize.AL2023)
}

func (i *Image) hasOtherRoot(os *platform.OS) bool {
	return i.RootDevice != "" && !(Volume{Device: i.RootDevice}).IsDevice(os.RootDevice)
}

// takeDefaultImage goes by the group's Kubernetes version, or else for the cluster's.
func (l *Launch) takeDefaultImage() nodesize.OS {
	version := l.Version
	if version.State == Unset {
		version = l.cluster.Version
	}
	image := l.DefaultImage(version.Value)
	// What is not known of a group may be its image.
	if l.AMIType == "" && !l.Unsized && l.Settings.Launcher == l.Launcher {
		l.AMIType, l.hasDefaultImage = image.AMIType, image.AMIType != ""
	}
	if version.State == Unknown {
		l.Add(finding.NotVerified.At(version.At,
			"The Kubernetes version chooses the OS and is not known here, so the figures assume %s", Title(image.OS)).
			Advise("Give the group an AMI type"))
	}
	return image.OS
}

// applyImage decides, once for all formats, what an image of the user's choice switches off.
func (l *Launch) applyImage() {
	image, os := &l.Template.Image, platform.OSNamed(l.Settings.OS)
	// A managed group merges nothing into a template with any image id, even that of a stock image.
	l.Settings.CustomImage = image.Origin == Custom || image.Origin != ByLauncher && l.launcher().MergesUserData
	if image.Origin != ByLauncher || os == nil {
		l.AMIType = nodegroup.CustomAMI
	}
	const assumption = "The figures hold only if it keeps the rules of the stock %s image"
	switch {
	case l.Unsized:
	case os == nil && image.Ubuntu:
		l.Stop(finding.NotSized.At(image.At, "Ubuntu's image has sizing rules of its own, so the group is not sized"))
	case os == nil && l.Template.UserData.OS != "":
		l.Stop(finding.NotSized.At(image.At,
			"The image has its root on %.40s, so it is not Amazon Linux, and the group is not sized", image.RootDevice).
			Advise("If it keeps another system's rules, give that with --os or in .nodesize.yaml"))
	case os == nil:
		l.Stop(finding.NotSized.At(cmp.Or(image.At, l.At), "The image decides the size, and neither it nor the user data shows its OS").
			Advise("Give the OS with --os or in .nodesize.yaml"))
	case image.Origin == Custom:
		l.Add(finding.NotSized.At(image.At, "A custom image decides the size. "+assumption, os.Title))
	case image.Origin == Named:
		l.Add(finding.NotVerified.At(image.At, "The image is given by its id or name. "+assumption, os.Title))
	}
}

// explainDefaultImage says why a group that names no image has one that does not fit a type.
func (l *Launch) explainDefaultImage(f finding.Finding) finding.Finding {
	if l.AMITypeMayBeSet {
		f = f.As(finding.Warning)
	}
	return f.Advise("EKS takes that image for any group without an AMI type. Set one that suits the types")
}
