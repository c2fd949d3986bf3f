package nodesize

import (
	"maps"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/kubelet"
)

// Findings returns what is wrong with the settings whatever the type. [Node.Findings] includes these.
func (s *Sizer) Findings() []Finding {
	if s == nil {
		return nil
	}
	return slices.Clone(s.findings)
}

func (s *Sizer) reviewSettings(given *Settings) []Finding {
	return slices.Concat(s.stack.dropped, s.reviewOverrides(), s.reviewExpressions(), s.reviewIneffective(given), s.reviewUnverified())
}

// reviewOverrides reports values that lose on every type. Those of maxPods that lose on some are left to the node.
func (s *Sizer) reviewOverrides() []Finding {
	var findings []Finding
	wiped := map[kubelet.Key][]string{}
	wipedBy := map[kubelet.Key]*origin{}
	for _, key := range slices.Sorted(maps.Keys(s.stack.merged.History)) {
		history := s.stack.merged.History[key]
		last := history[len(history)-1]
		winner := s.stack.originOf(last)
		setting, entry := key.Split()
		if last.Removed && winner.author >= byUser && winner.kind != kubelet.DropIn {
			wiped[setting], wipedBy[setting] = append(wiped[setting], entry), winner
		}
		for _, lost := range history[:len(history)-1] {
			if f, ok := s.reviewLoss(key, lost, last); ok {
				findings = append(findings, f)
			}
		}
	}
	for _, setting := range slices.Sorted(maps.Keys(wiped)) {
		by := wipedBy[setting]
		findings = append(findings, newFinding(FindingFlagDropsDefaults, Warning, by.location,
			"%s replaces the whole of %s, which leaves nothing for %.200s. Give those keys too, or 0%s where that is intended",
			capitalized(s.stack.name(&origin{author: by.author, kind: by.kind, via: by.via})), setting,
			strings.Join(wiped[setting], ", "), because(setting == kubelet.EvictionHard, "%")))
	}
	return findings
}

func (s *Sizer) reviewLoss(key kubelet.Key, lost, last kubelet.Assignment) (Finding, bool) {
	loser, winner := s.stack.originOf(lost), s.stack.originOf(last)
	if lost.Removed || loser.author < byUser || winner.author == byKarpenter || winner.author == byCaller && !last.Removed {
		return Finding{}, false
	}
	was, now := loser.show(key, lost.Text), winner.show(key, last.Text)
	switch {
	case winner.author == byKubelet && was == "0":
		return newFinding(FindingZeroPods, Warning, loser.location,
			"The kubelet reads a maxPods of 0 in a file as %d. Set the limit that you mean", kubelet.DefaultMaxPods), true
	case last.Removed:
		return newFinding(FindingSettingOverridden, Warning, loser.location,
			"%.80s %s is removed by %s. Remove it, or set it there", key, was, s.stack.name(winner)), true
	}
	return newFinding(FindingSettingOverridden, Warning, loser.location,
		"%.80s %s loses to %s from %s. Remove one of them", key, was, now, s.stack.name(winner)), was != now
}

// compileError returns the error of an expression that can never be evaluated, such as a lenient one of package expr.
func compileError[E any](expression E) error {
	if checked, ok := any(expression).(interface{ Err() error }); ok {
		return checked.Err()
	}
	return nil
}

func fallbackFinding(at Location, err error) Finding {
	return newFinding(FindingExpressionFallsBack, Error, at,
		"nodeadm will only log this and use the ENI limit: %v. Correct the expression, or remove it", err)
}

func rejectionFinding(e *SettingError) Finding {
	return newFinding(FindingExpressionRejected, Error, e.Location, "No node is launched with %v. Correct the expression", e)
}

func (s *Sizer) reviewExpressions() []Finding {
	var findings []Finding
	if err := compileError(s.stack.nodeadm.maxPods); err != nil {
		findings = append(findings, fallbackFinding(s.stack.nodeadm.location, err))
	}
	var firstUse *origin
	check := func(key kubelet.Key, o *origin, err error) {
		if firstUse == nil {
			firstUse = o
		}
		if err != nil {
			findings = append(findings, rejectionFinding(&SettingError{Field: string(key), Location: o.location, Err: err}))
		}
	}
	if o := &s.stack.launcherPods; o.maxPods != nil {
		check(kubelet.MaxPods, o, compileError(o.maxPods))
	}
	for _, c := range s.computed {
		if c.expression != nil {
			check(c.key, c.origin, compileError(c.expression))
		}
	}
	if firstUse != nil && s.settings.Launcher == Karpenter {
		findings = append(findings, newFinding(FindingFeatureGateNeeded, Info, firstUse.location,
			"Karpenter takes expressions only with the feature gate NodeClassCEL=true, which is off by default"))
	}
	return findings
}

func (s *Sizer) reviewIneffective(given *Settings) []Finding {
	var findings []Finding
	ignored := func(condition bool, message string) {
		if condition {
			findings = append(findings, newFinding(FindingSettingIgnored, Warning, Location{}, "%s", message))
		}
	}
	asKarpenter := s.settings.Estimate == EstimateKarpenter
	ignored(s.settings.ReservedENIs > 0 && s.settings.Launcher != Karpenter, "Reserved ENIs are Karpenter's setting, and have no effect under another launcher")
	ignored(len(given.Hugepages) > len(s.settings.Hugepages), s.os.title+" has no hugepages")
	ignored(given.MemoryOverhead != nil && !asKarpenter, "The memory overhead has an effect only on Karpenter's estimate")
	ignored(s.settings.RAID0 && !s.os.hasRAID0 && !asKarpenter, s.os.title+" does not put pod storage on the instance store, so RAID0 has no effect")
	return findings
}

func notVerified(what string) Finding {
	return newFinding(FindingNotVerified, Info, Location{}, "Not verified: %s", what)
}

func (s *Sizer) reviewUnverified() []Finding {
	settings := &s.settings
	switch {
	case settings.Estimate == EstimateKarpenter:
	case settings.OS == Windows:
		return []Finding{notVerified("that the Windows image keeps the kubelet's default eviction thresholds. " +
			"No Windows node was measured, so memory and disk follow Linux's, with a floor 5% lower")}
	case settings.OS == Bottlerocket && settings.Launcher == SelfManaged && settings.VolumeBytes == 0 && settings.DiskCapacityBytes == 0:
		return []Finding{notVerified("that the Bottlerocket image's own data volume is 20Gi. Give the volume size to be sure")}
	}
	return nil
}

func capitalized(s string) string { return strings.ToUpper(s[:1]) + s[1:] }
