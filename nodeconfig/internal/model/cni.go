package model

import (
	"cmp"
	"slices"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/maxpods"
)

func (l *Launch) applyCNI() {
	cni := l.cluster.CNI
	// Its own finding says which of the CNI's values is unknown. Only a managed group's max pods follows them.
	l.Unsized = l.Unsized || cni.State == Unknown && l.launcher().Pods == platform.LowestOfGroup
	if l.launcher().Sealed { // which brings its own network
		return
	}
	l.Settings.CNIKind, l.Settings.CNI = cni.Value.Kind, cni.Value.Linux
	l.Settings.OverlayAddresses = cni.Value.OverlayAddresses
	l.Settings.CNI.IPv6 = l.Settings.CNI.IPv6 || l.cluster.IPv6.Value
	targets := cni.Value.Targets
	if l.os().AdvertisesAddresses {
		l.Settings.CNI = maxpods.CNI{PrefixDelegation: cni.Value.WindowsPrefixes, IPv6: l.Settings.CNI.IPv6}
		targets = cni.Value.WindowsTargets
	}
	l.Settings.WarmTargets = targets.known()
	if cni.State == Unknown || targets.Unknown { // what its nodes take from them would be a guess
		l.Subnets = nil
	}
}

func isOff(v Value[bool]) bool { return v.Known() && !v.Value }

// checkNetwork runs last, since the caller may have given another CNI or its version.
func (l *Launch) checkNetwork() {
	s := &l.Valid.Settings
	switch {
	case cmp.Or(s.CNIKind, nodesize.VPCCNI) != nodesize.VPCCNI || platform.LauncherOf(s.Launcher).Sealed:
	case platform.OSOf(s.OS).AdvertisesAddresses:
		l.checkWindowsAddresses()
	default:
		l.checkTrunk(&s.CNI)
		if s.CNI.CustomNetworking && len(l.Subnets) > 0 {
			l.Add(finding.NotVerified.At(l.At, "Not verified: that the pods' subnets are large enough. With custom networking they are in ENIConfigs, which are not read"))
		}
	}
}

// checkWindowsAddresses only warns, since the switch is often set by hand afterwards.
func (l *Launch) checkWindowsAddresses() {
	const advice = "Set enableWindowsIpam to \"true\" at the top of the VPC CNI's values, not under env, or enable-windows-ipam in the amazon-vpc-cni ConfigMap"
	switch on := l.cluster.CNI.Value.WindowsAddresses; {
	case l.EnablesWindows || on.Value:
	case isOff(on):
		l.Add(finding.PodsExceedAddresses.At(l.At,
			"No Windows pod gets an address, because the VPC CNI's settings at %s leave them switched off", inFile(on.At)).
			Advise(advice))
	case on.State == Unknown || l.cluster.At != finding.Location{}:
		l.Add(finding.NotVerified.At(l.At,
			"Not verified: that the cluster hands out addresses to Windows pods, which by default it does not").
			Advise(advice))
	}
}

func (l *Launch) checkTrunk(cni *maxpods.CNI) {
	if !cni.PodENI || cni.Version != (maxpods.CNIVersion{}) {
		return
	}
	names := l.TypeNames()
	i := slices.IndexFunc(names, func(name string) bool {
		info, err := l.Catalog.Lookup(name)
		return err == nil && info.BranchENIs == 0
	})
	if i >= 0 {
		l.Add(finding.NotVerified.At(l.At, "Not verified: that the VPC CNI is 1.20.4 or later. An older one keeps an ENI of %s free for a trunk that it cannot have", names[i]).
			Advise("Give the add-on's version, or --cni-version"))
	}
}
