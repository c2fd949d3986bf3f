package platform

import (
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/kubelet"
)

// OS is the rules of one family of images.
type OS struct {
	Name, Title string
	// OSImage is how a real node's nodeInfo.osImage starts, or "" if it can be anything.
	OSImage string
	// Label is the value of kubernetes.io/os.
	Label string
	// LastKubernetes is the last minor version that has an image, or 0 while they go on.
	LastKubernetes int
	// OwnReleaseNumbers says that the image's version does not name Kubernetes's.
	OwnReleaseNumbers bool

	Kubelet kubelet.Platform
	// Usual is how a launcher's settings reach the kubelet, and File how those in the OS's own configuration do.
	Usual, File kubelet.Kind
	// Syntax is how users write those settings.
	Syntax Syntax
	// SettingsPath is where they stand in the OS's own document, if it has one.
	SettingsPath string
	// RunsNodeadm and RunsBootstrapScript say what joins the node to its cluster.
	RunsNodeadm, RunsBootstrapScript bool
	// RunsShell says that it runs the shell scripts in its user data, and MergesAsMIME that EKS adds to that as MIME parts.
	RunsShell, MergesAsMIME bool
	// KarpenterRewrites says that Karpenter writes the user's file anew, and does not add one of its own.
	KarpenterRewrites bool

	// SizesItself says that the image writes the ENI limit as maxPods, and Reserves that it writes EKS's kubeReserved.
	SizesItself, Reserves bool
	// MemoryFollowsMaxPods says that reserved memory counts the final maxPods, and not the image's own.
	MemoryFollowsMaxPods bool
	// UserBeatsGroup says that AWS documents that the user's max pods beats a managed group's. Elsewhere that is assumed.
	UserBeatsGroup bool
	// WritesEviction says that the image replaces the kubelet's default thresholds with Amazon Linux's.
	WritesEviction bool
	// WritesCgroups says that the image names both reserved cgroups,
	// unless it YieldsCgroups and a flag reserves CPUs.
	WritesCgroups, YieldsCgroups bool
	// AdvertisesAddresses says that pods use the primary ENI alone, whose addresses are a resource of the node.
	AdvertisesAddresses bool

	HasExpression, HasPodsPerCore, HasRAID0, HasHugepages bool
	// EFASetsHugepages says that the EFA driver may set hugepages aside unasked.
	EFASetsHugepages bool

	// RootDevice holds the OS, and PodDevice pod storage, of which there is VolumeBytes by default.
	RootDevice, PodDevice string
	VolumeBytes           int64
	Disk, ArmDisk         Disk
	// MemoryMeasured is false if no node was measured, so that Linux's figures stand in.
	MemoryMeasured bool

	// NVIDIAImageTakesBytes is how much smaller the NVIDIA image's own volume for pods is.
	NVIDIAImageTakesBytes int64
	// Unverified is what every result on this OS assumes, and UnverifiedVolume what its default volume does.
	Unverified, UnverifiedVolume string

	// lacks are the types that it cannot run, and stockLacks those for which AWS only builds no image.
	lacks, stockLacks []missingImage
}

// Syntax is a way of writing the kubelet's settings.
type Syntax int

// The syntaxes of nodeadm, the kubelet's command line, Bottlerocket, and the kubelet's own file.
const (
	NodeConfig Syntax = iota
	Flags
	BottlerocketTOML
	KubeletFile
)

// Disk is what partitioning and the filesystem take from a volume.
type Disk struct {
	OverheadKiB int64
	// Certain says that every real node showed exactly this.
	Certain bool
}

type missingImage struct {
	of  func(instanceinfo.InstanceInfo) bool
	why string
}

var systems = []OS{
	{
		Name: "al2023", Title: "AL2023", OSImage: "Amazon Linux 2023", Label: "linux",
		Usual: kubelet.DropIn, File: kubelet.DropIn, Syntax: NodeConfig, SettingsPath: "spec",
		RunsNodeadm: true, RunsShell: true, MergesAsMIME: true,
		SizesItself: true, Reserves: true, WritesEviction: true, WritesCgroups: true,
		HasExpression: true, HasPodsPerCore: true, HasRAID0: true, HasHugepages: true, EFASetsHugepages: true,
		RootDevice: "/dev/xvda", PodDevice: "/dev/xvda", VolumeBytes: 20 << 30,
		Disk: Disk{77_844, true}, ArmDisk: Disk{76_820, true}, MemoryMeasured: true,
		lacks: []missingImage{{isFirstGraviton, "it does not support the first Graviton processor"}},
	},
	{
		Name: "al2", Title: "AL2", OSImage: "Amazon Linux 2", Label: "linux", LastKubernetes: 32,
		Usual: kubelet.Flags, File: kubelet.DropIn, Syntax: Flags,
		RunsBootstrapScript: true, RunsShell: true, MergesAsMIME: true,
		SizesItself: true, Reserves: true, WritesEviction: true, WritesCgroups: true, YieldsCgroups: true,
		HasPodsPerCore: true, HasRAID0: true, HasHugepages: true, EFASetsHugepages: true,
		RootDevice: "/dev/xvda", PodDevice: "/dev/xvda", VolumeBytes: 20 << 30,
		Disk: Disk{12_308, true}, ArmDisk: Disk{21_524, true}, MemoryMeasured: true,
		stockLacks: []missingImage{{isArmWithGPU, "it has no image for GPUs on Arm"}},
	},
	{
		Name: "bottlerocket", Title: "Bottlerocket", OSImage: "Bottlerocket", Label: "linux", OwnReleaseNumbers: true,
		Usual: kubelet.BaseFile, File: kubelet.BaseFile, Syntax: BottlerocketTOML, SettingsPath: "settings",
		KarpenterRewrites: true,
		SizesItself:       true, Reserves: true, MemoryFollowsMaxPods: true, UserBeatsGroup: true,
		HasRAID0: true, HasHugepages: true,
		RootDevice: "/dev/xvda", PodDevice: "/dev/xvdb", VolumeBytes: 20 << 30,
		Disk: Disk{OverheadKiB: 66 << 10}, ArmDisk: Disk{OverheadKiB: 66 << 10}, MemoryMeasured: true,
		NVIDIAImageTakesBytes: 2 << 30,
		UnverifiedVolume:      "which Bottlerocket image this is. The figures take a data volume of 20Gi, and the NVIDIA images have 18Gi",
	},
	{
		Name: "windows", Title: "Windows", OSImage: "Windows Server", Label: "windows",
		Kubelet: kubelet.Windows, Usual: kubelet.Flags, File: kubelet.DropIn, Syntax: Flags,
		MemoryFollowsMaxPods: true, AdvertisesAddresses: true,
		HasPodsPerCore: true,
		RootDevice:     "/dev/sda1", PodDevice: "/dev/sda1", VolumeBytes: 50 << 30,
		Disk: Disk{OverheadKiB: 77_844}, ArmDisk: Disk{OverheadKiB: 76_820},
		Unverified: "that the Windows image keeps the kubelet's default eviction thresholds. " +
			"No Windows node was measured, so memory and disk follow Linux's, with a floor 5% lower",
		lacks: []missingImage{
			{isArm, "it has no image for Arm"},
			{hasNeuron, "it has no image for Inferentia or Trainium"},
		},
	},
	{
		Name: "generic", Title: "generic Linux", Label: "linux",
		Usual: kubelet.BaseFile, File: kubelet.BaseFile, Syntax: KubeletFile, RunsShell: true,
		HasPodsPerCore: true, HasRAID0: true, HasHugepages: true, EFASetsHugepages: true,
		RootDevice: "/dev/xvda", PodDevice: "/dev/xvda", VolumeBytes: 20 << 30,
		Disk: Disk{OverheadKiB: 77_844}, ArmDisk: Disk{OverheadKiB: 76_820}, MemoryMeasured: true,
	},
}

func isFirstGraviton(i instanceinfo.InstanceInfo) bool { return i.Family() == "a1" }
func isArm(i instanceinfo.InstanceInfo) bool           { return i.Architecture == instanceinfo.Arm }
func isArmWithGPU(i instanceinfo.InstanceInfo) bool    { return isArm(i) && i.GPUManufacturer != "" }
func hasNeuron(i instanceinfo.InstanceInfo) bool       { return i.NeuronDevices > 0 }

func (os OS) name() string { return os.Name }

// OSNamed returns the row of that name, or nil.
func OSNamed[Name ~string](name Name) *OS { return named(systems, string(name)) }

// OSNames lists the operating systems, the default first. An OSImage comes before any that starts it.
func OSNames() []string { return names(systems) }

// WhyNoImage says why the OS cannot run on a type, or is "".
func (os *OS) WhyNoImage(info instanceinfo.InstanceInfo) string {
	if info.Architecture == instanceinfo.X86Mac || info.Architecture == instanceinfo.ArmMac {
		return "Mac instances run only macOS"
	}
	for _, lacks := range [...][]missingImage{os.lacks, os.stockLacks} {
		for _, missing := range lacks {
			if missing.of(info) {
				return missing.why
			}
		}
	}
	return ""
}

// Custom returns the rules of a user's own build of the OS.
func (os OS) Custom() *OS {
	os.stockLacks = nil
	return &os
}
