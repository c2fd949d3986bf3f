package nodesize

import (
	"maps"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/kubelet"
)

// Findings returns what is wrong with the settings whatever the type. [Node.Findings] includes these.
func (s *Sizer) Findings() []Finding {
	if s == nil {
		return nil
	}
	return slices.Clone(s.findings)
}

func (s *Sizer) reviewSettings() []Finding {
	var refusals []Finding
	for _, e := range s.stack.undecodable {
		refusals = append(refusals, finding.KubeletRefuses.At(e.Location, "The kubelet will not start: %v", e.Err))
	}
	return slices.Concat(refusals, s.stack.dropped, s.reviewOverrides(), s.reviewExpressions(),
		s.reviewUnits(), s.findings, s.reviewUnverified())
}

// reviewOverrides reports values that lose on every type. Those of maxPods that lose on some are left to the node.
func (s *Sizer) reviewOverrides() []Finding {
	var findings []Finding
	wiped := map[kubelet.Key][]string{}
	wipedBy := map[kubelet.Key]*origin{}
	for _, key := range s.stack.keys() {
		history, last := s.stack.history[key], s.stack.last(key)
		if setting, entry := key.Split(); last.removed && last.isUsers() && last.kind != kubelet.DropIn {
			wiped[setting], wipedBy[setting] = append(wiped[setting], entry), last.origin
		}
		for i := range history[:len(history)-1] {
			if f, ok := s.reviewLoss(&history[i], last); ok {
				findings = append(findings, f)
			}
		}
	}
	for _, setting := range slices.Sorted(maps.Keys(wiped)) {
		by := wipedBy[setting]
		who := s.stack.name(&origin{author: by.author, kind: by.kind, inSpec: by.inSpec})
		findings = append(findings, finding.FlagDropsDefaults.At(by.location,
			"%s replaces the whole of %s, which leaves nothing for %.200s", capitalized(who), setting, strings.Join(wiped[setting], ", ")).
			Advise("Give those keys too, or 0%s where that is intended", because(setting == kubelet.EvictionHard, "%")))
	}
	return findings
}

func (s *Sizer) reviewLoss(lost, last *value) (Finding, bool) {
	if lost.removed || !lost.isUsers() || last.author == byLauncher || last.author == byCaller && !last.removed {
		return Finding{}, false
	}
	was, now, winner := lost.written(), last.written(), s.stack.name(last.origin)
	switch {
	case last.author == byKubelet && was == "0":
		return finding.ZeroPods.At(lost.location, "The kubelet reads a maxPods of 0 in a file as %d", kubelet.DefaultMaxPods).
			Advise("Set the limit that you mean"), true
	case last.removed:
		return finding.SettingOverridden.At(lost.location, "%.80s %s is removed by %s", lost.key, was, winner).
			Advise("Remove it, or set it there"), true
	}
	return finding.SettingOverridden.At(lost.location, "%.80s %s loses to %s from %s", lost.key, was, now, winner).
		Advise("Remove one of them"), !sameAmount(was, now)
}

// compileError returns the error of an expression that can never be evaluated, such as a lenient one of package expr.
func (f *formula) compileError() error {
	type checked interface{ Err() error }
	if e, ok := f.pods.(checked); ok {
		return e.Err()
	}
	if e, ok := f.reservation.(checked); ok {
		return e.Err()
	}
	return nil
}

func fallbackFinding(at Location, err error) Finding {
	return finding.ExpressionFallsBack.At(at, "nodeadm will only log this and use the ENI limit: %v", err).
		Advise("Correct the expression, or remove it")
}

func rejectionFinding(e *SettingError) Finding {
	return finding.ExpressionRejected.At(e.Location, "No node is launched with %v", e).Advise("Correct the expression")
}

func (s *Sizer) reviewExpressions() []Finding {
	var findings []Finding
	if v := s.stack.nodeadm; v != nil && v.compileError() != nil {
		findings = append(findings, fallbackFinding(v.location, v.compileError()))
	}
	var expressions []*value
	if v := s.stack.specPods; v != nil && v.rule == podsExpression {
		expressions = append(expressions, v)
	}
	for _, c := range s.computed {
		if c.rule == reservationExpression {
			expressions = append(expressions, c.value)
		}
	}
	for _, v := range expressions {
		if err := v.compileError(); err != nil {
			findings = append(findings, rejectionFinding(&SettingError{Field: string(v.key), Location: v.location, Err: err}))
		}
	}
	if len(expressions) > 0 && s.launcher.HasKubeletSpec {
		findings = append(findings, finding.FeatureGateNeeded.At(expressions[0].location,
			"Karpenter takes expressions only with the feature gate NodeClassCEL=true, which is off by default"))
	}
	return findings
}

// inBytes lists the entries of the kubelet's maps that are amounts of memory or storage.
var inBytes = []string{
	"memory", "ephemeral-storage", "memory.available", "allocatableMemory.available",
	"nodefs.available", "imagefs.available", "containerfs.available",
}

// reviewUnits reports amounts of memory or storage so small that their unit must be missing or wrong.
func (s *Sizer) reviewUnits() []Finding {
	var findings []Finding
	for _, key := range s.stack.keys() {
		v := s.stack.winner(key)
		if _, entry := key.Split(); v == nil || !slices.Contains(inBytes, entry) || settingOf(key) == kubelet.EvictionSoftGracePeriod {
			continue
		}
		amount, err := quantity.Parse(v.text)
		if err != nil || amount.IsZero() || amount.Value() >= 1e6 {
			continue
		}
		advice := "Give it a unit, such as Mi or Gi"
		if number, isMilli := strings.CutSuffix(v.text, "m"); isMilli {
			advice = "Write " + number + "Mi, since m means thousandths"
		}
		findings = append(findings, finding.UnusualSetting.At(v.location,
			"%s %s is only %g bytes", key, v.text, float64(amount.MilliValue())/1000).Advise("%s", advice))
	}
	return findings
}

func notVerified(what string) Finding {
	return finding.NotVerified.At(Location{}, "Not verified: %s", what)
}

func (s *Sizer) reviewUnverified() []Finding {
	var findings []Finding
	for _, assumption := range []string{s.os.Unverified, s.launcher.Unverified} {
		if assumption != "" {
			findings = append(findings, notVerified(assumption))
		}
	}
	if s.keepsImagesVolume() && s.os.UnverifiedVolume != "" {
		findings = append(findings, notVerified(s.os.UnverifiedVolume).Advise("Give the volume size to be sure"))
	}
	return findings
}

func capitalized(s string) string { return strings.ToUpper(s[:1]) + s[1:] }
