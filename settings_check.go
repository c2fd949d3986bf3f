package nodesize

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/maxpods"
	"github.com/nodesize/nodesize/warmpool"
)

// withDefaults also copies what is read after New, since the caller may reuse what its Settings point at.
func (s Settings) withDefaults() Settings {
	s.Estimate = cmp.Or(s.Estimate, EstimateNode)
	if s.Estimate == EstimateKarpenter {
		s.Launcher = cmp.Or(s.Launcher, Karpenter)
	}
	s.Launcher = cmp.Or(s.Launcher, SelfManaged)
	if launcher := platform.LauncherNamed(s.Launcher); launcher != nil {
		s.OS = cmp.Or(s.OS, OS(launcher.OS))
	}
	s.OS = cmp.Or(s.OS, AL2023)
	s.CNIKind = cmp.Or(s.CNIKind, VPCCNI)

	return s.withOwnPointers()
}

func (s Settings) withOwnPointers() Settings {
	s.Hugepages = slices.Clone(s.Hugepages)
	for _, count := range []**int{&s.CNI.HostNetworkPods, &s.WarmTargets.WarmENIs, &s.WarmTargets.WarmPrefixes} {
		if *count != nil {
			*count = new(**count)
		}
	}
	return s
}

// Clone returns settings that share nothing that a caller can change.
func (s Settings) Clone() Settings {
	s.Kubelet, s.Expressions, s.Layers = s.Kubelet.Clone(), s.Expressions.clone(), slices.Clone(s.Layers)
	for i := range s.Layers {
		l := &s.Layers[i]
		l.Kubelet, l.Expressions = l.Kubelet.Clone(), l.Expressions.clone()
	}
	s.KarpenterOverlays = slices.Clone(s.KarpenterOverlays)
	if s.MemoryOverhead != nil {
		s.MemoryOverhead = new(*s.MemoryOverhead)
	}
	if s.KarpenterRAID0 != nil {
		s.KarpenterRAID0 = new(*s.KarpenterRAID0)
	}
	return s.withOwnPointers()
}

func (e Expressions) clone() Expressions {
	return Expressions{e.MaxPods, maps.Clone(e.KubeReserved), maps.Clone(e.SystemReserved)}
}

// validate checks all but the kubelet's settings, which can only be judged once they are merged.
func (s *Settings) validate() error {
	var problems []error
	require := func(ok bool, field, value, reason string) {
		if !ok {
			problems = append(problems, &SettingError{Field: field, Value: value, Err: errors.New(reason)})
		}
	}
	inRange := func(field string, value, least, most int64, reason string) {
		require(value == 0 || value >= least && value <= most, field, strconv.FormatInt(value, 10), reason)
	}
	os := platform.OSNamed(s.OS)
	require(os != nil, "os", string(s.OS), mustBe(platform.OSNames()))
	require(platform.LauncherNamed(s.Launcher) != nil, "launcher", string(s.Launcher), mustBe(platform.LauncherNames()))
	require(platform.CNINamed(s.CNIKind) != nil, "cniKind", string(s.CNIKind), mustBe(platform.CNINames()))
	require(s.Estimate == EstimateNode || s.Estimate == EstimateKarpenter, "estimate", string(s.Estimate), "must be node or karpenter")
	if err := (maxpods.Options{CNI: s.CNI, Windows: os != nil && os.AdvertisesAddresses}).Validate(); err != nil {
		problems = append(problems, &SettingError{Field: "cni", Err: err})
	}
	if err := s.WarmTargets.Validate(); err != nil {
		problems = append(problems, &SettingError{Field: "warmTargets", Err: err})
	}
	inRange("reservedENIs", int64(s.ReservedENIs), 1, math.MaxInt32, "must be 0 to 2147483647")
	inRange("efaOnlyENIs", int64(s.EFAOnlyENIs), 1, 4096, "must be 0 to 4096")
	inRange("extraVolumes", int64(s.ExtraVolumes), 1, 4096, "must be 0 to 4096")
	inRange("efaInterfaces", int64(s.EFAInterfaces), NoEFA, AllEFA, "must be 0 to 4096, or NoEFA")
	inRange("overlayAddresses", int64(s.OverlayAddresses), 1, 1<<24, "must be 0 to 16777216")
	inRange("cpus", int64(s.CPUs), 1, 1<<16, "must be 0 to 65536")
	inRange("gpuSharing.slices", int64(s.GPUSharing.Slices), 1, 4096, "must be 0 to 4096")
	inRange("karpenterVolumeBytes", s.KarpenterVolumeBytes, 1, quantity.MaxWhole, "must be 0 to 1Ei")
	inRange("volumeBytes", s.VolumeBytes, 1e9, quantity.MaxWhole, "must be 1G to 1Ei; is the unit missing, as in 100Gi?")
	inRange("memoryCapacityBytes", s.MemoryCapacityBytes, 1<<24, quantity.MaxWhole,
		"must be 16Mi to 1Ei; is the unit missing, as in 7934440Ki?")
	inRange("diskCapacityBytes", s.DiskCapacityBytes, 1<<24, quantity.MaxWhole, "must be 16Mi to 1Ei; is the unit missing, as in 20959212Ki?")
	if o := s.MemoryOverhead; o != nil {
		require(*o >= 0 && *o < 1, "memoryOverhead", fmt.Sprint(*o), "must be a share from 0 to below 1, such as 0.075")
	}

	sizes := map[int64]bool{}
	for _, h := range s.Hugepages {
		field, total := string(h.ResourceName()), quantity.Bytes(h.TotalBytes)
		validPage := h.PageBytes >= 4096 && h.PageBytes&(h.PageBytes-1) == 0 && !sizes[h.PageBytes]
		require(validPage, field, total, "a page size must be a power of two, such as 2Mi or 1Gi, and be given once")
		require(!validPage || h.TotalBytes >= 0 && h.TotalBytes <= 1<<50 && h.TotalBytes%h.PageBytes == 0,
			field, total, "must be the total size of a whole number of pages, such as 1Gi, and at most 1Pi")
		sizes[h.PageBytes] = true
	}
	for i, layer := range s.Layers {
		if layer.Via < ViaLauncher || layer.Via > ViaLateConfig {
			require(false, fmt.Sprintf("layers[%d].via", i), strconv.Itoa(int(layer.Via)), "is not a Channel")
		}
	}
	return errors.Join(problems...)
}

func mustBe(names []string) string {
	last := len(names) - 1
	return "must be " + strings.Join(names[:last], ", ") + " or " + names[last]
}

// dropIneffective removes and reports the settings on which this OS, launcher and CNI do not act.
func (s *Sizer) dropIneffective() {
	settings := &s.settings
	if own := OS(s.launcher.OS); own != "" && settings.OS != own {
		s.ignore("%s runs only %s, so the choice of %s has no effect", s.launcher.Title, s.os.Title, platform.OSNamed(settings.OS).Title)
		settings.OS = own
	}
	if s.launcher.Sealed {
		s.dropForSealedLauncher()
	}
	if settings.ReservedENIs > 0 && !s.launcher.HasKubeletSpec {
		s.ignore("Reserved ENIs are Karpenter's setting, and have no effect under another launcher")
	}
	if len(settings.Hugepages) > 0 && !s.os.HasHugepages {
		s.ignore("%s has no hugepages", s.os.Title)
		settings.Hugepages = nil
	}
	if settings.RAID0 && !s.os.HasRAID0 {
		s.ignore("%s does not put pod storage on the instance store, so RAID0 has no effect", s.os.Title)
		settings.RAID0 = false
	}
	if !s.cni.HasVPCModes {
		kept := maxpods.CNI{
			HostNetworkPods: settings.CNI.HostNetworkPods, PrefixDelegation: settings.CNI.PrefixDelegation && s.cni.UsesENIs,
		}
		settings.CNI.Version = kept.Version
		if settings.CNI != kept {
			s.ignore("The VPC CNI's modes have no effect with %s", s.cni.Title)
		}
		settings.CNI = kept
	}
	s.dropIneffectiveTargets()
}

func (s *Sizer) dropForSealedLauncher() {
	settings := &s.settings
	if settings.CustomImage {
		s.ignore("%s runs no custom image", s.launcher.Title)
	}
	// A cluster's CNI is right for its other nodes, so this is no fault.
	hasModes := settings.CNI != maxpods.CNI{Version: settings.CNI.Version}
	if hasModes || settings.CNIKind != VPCCNI || settings.WarmTargets != (warmpool.Targets{}) {
		s.stack.Drop(finding.SettingIgnored.At(finding.Location{},
			"%s has a network of its own, so the CNI's settings do not apply to its nodes", s.launcher.Title).As(Info))
	}
	settings.CustomImage, settings.CNI, settings.CNIKind = false, maxpods.CNI{}, VPCCNI
	settings.WarmTargets = warmpool.Targets{}
	s.cni = platform.CNINamed(VPCCNI)
}

func (s *Sizer) ignore(format string, operands ...any) {
	s.stack.Drop(finding.SettingIgnored.At(finding.Location{}, format, operands...))
}
