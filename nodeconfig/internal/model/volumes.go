package model

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/platform"
)

// IsDevice compares device names as EC2 does, with or without /dev/.
func (v Volume) IsDevice(device string) bool {
	return strings.TrimPrefix(v.Device, "/dev/") == strings.TrimPrefix(device, "/dev/")
}

// applyVolumes decides, once for all formats, which volume holds the pods.
func (l *Launch) applyVolumes() {
	os, volumes := platform.OSNamed(l.Settings.OS), l.Template.Volumes
	l.Settings.VolumeBytes = l.DiskBytes.Value
	l.reportSpareRoot()
	if os == nil || l.Unsized {
		return
	}
	l.Settings.ExtraVolumes = l.Template.extraVolumes(os)
	if l.DiskBytes.Known() {
		return
	}
	if root := l.Template.Image.RootDevice; root != "" && os.PodDevice == os.RootDevice {
		os = new(*os)
		os.RootDevice, os.PodDevice = root, root
	}
	// rootVolume mounts nothing. It is believed where the image's root device is not known, or a script may mount it.
	i := slices.IndexFunc(volumes, func(v Volume) bool { return v.Root && os.PodDevice == os.RootDevice })
	mayMount := slices.ContainsFunc(l.Findings, func(f finding.Finding) bool { return f.ID == finding.ScriptMayOverride })
	rootIsKnown := l.Template.Image.Origin == ByLauncher || l.Template.Image.RootDevice != "" && l.Template.Kind == EC2NodeClass
	if i < 0 || rootIsKnown && !mayMount {
		i = slices.IndexFunc(volumes, func(v Volume) bool { return v.IsDevice(os.PodDevice) })
	}
	if i < 0 {
		l.reportNoPodVolume(os)
		return
	}
	v := volumes[i]
	l.Settings.VolumeBytes = v.Bytes.Value
	if l.Template.Image.Origin == ByLauncher && !v.IsDevice(os.PodDevice) {
		l.Add(finding.NotVerified.At(l.Template.VolumesAt,
			"Not verified: that a script puts pod storage on the mapping with rootVolume. Without that, %s uses %s", os.Title, os.PodDevice))
	}
	if v.Bytes.State == Unset && v.Snapshot.State != Unset {
		l.Add(finding.NotSized.At(v.Snapshot.At, "The snapshot decides the volume's size, and the disk figures assume the default").
			Advise("Give the size too"))
	}
}

// extraVolumes counts the mappings that add a volume. The others resize one of the image's.
func (t *LaunchTemplate) extraVolumes(os *platform.OS) (count int) {
	root := cmp.Or(t.Image.RootDevice, os.RootDevice)
	for _, v := range t.Volumes {
		isRoot := v.IsDevice(root) || v.Root && t.Image.Origin != ByLauncher
		isData := os.PodDevice != os.RootDevice && v.IsDevice(os.PodDevice)
		if !isRoot && !isData && !v.NotEBS {
			count++
		}
	}
	return count
}

// reportSpareRoot reports a mapping that was meant for Amazon Linux's root device, on an image that has another.
func (l *Launch) reportSpareRoot() {
	t, usual := &l.Template, platform.OSNamed(nodesize.AL2023)
	maps := func(device string) bool {
		// Outside a class, a root volume is on the image's root device, whatever that is called.
		return slices.ContainsFunc(t.Volumes, func(v Volume) bool { return v.IsDevice(device) && (!v.Root || t.Kind == EC2NodeClass) })
	}
	if t.Image.hasOtherRoot(usual) && maps(usual.RootDevice) && !maps(t.Image.RootDevice) {
		l.Add(finding.SettingIgnored.At(t.VolumesAt, "The image has its root on %.40s, so the volume on %s is a spare disk that holds no pods",
			t.Image.RootDevice, usual.RootDevice).Advise("Change the device's name to %.40s", t.Image.RootDevice))
	}
}

func (l *Launch) reportNoPodVolume(os *platform.OS) {
	t := &l.Template
	sized := slices.DeleteFunc(slices.Clone(t.Volumes), func(v Volume) bool { return v.Bytes.State == Unset })
	if len(sized) == 0 || l.Settings.RAID0 || t.Image.hasOtherRoot(platform.OSNamed(l.Settings.OS)) {
		return
	}
	if rootIsUnknown := t.Image.Origin >= Named && t.Image.RootDevice == "" && os.PodDevice == os.RootDevice; rootIsUnknown {
		f := finding.NotSized.At(t.VolumesAt, "The image's root device is not known, and no mapping is for %s, so the disk figures assume the default size", os.RootDevice)
		if t.Kind == EC2NodeClass {
			l.Add(f.Advise("Mark the root device's mapping with rootVolume: true"))
		} else {
			l.Add(f.Advise("If one of them is the root device, give its size with --volume-size"))
		}
		return
	}
	f := finding.SettingIgnored.At(t.VolumesAt,
		"No mapping is for %s, which holds pod storage on %s, so it keeps the image's size", os.PodDevice, os.Title).
		Advise("Add one")
	// A volume on a device that is no system's root is plainly meant for something else.
	if !slices.ContainsFunc(sized, func(v Volume) bool { return v.IsDevice("xvda") || v.IsDevice("sda1") }) &&
		t.Kind != EC2NodeClass {
		f = f.As(finding.Info)
	}
	l.Add(f)
}
