package check

import (
	"iter"
	"strconv"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/internal/layers"
)

var checkSettingOverridden = Check{
	ID: "setting-overridden", Severity: finding.Warning,
	Title:      "A setting loses to another",
	Help:       "A value that you set never takes effect, because a stronger one replaces it.",
	OnSettings: overriddenOnEveryType,
	OnNode:     overriddenPods,
}

// losses yields each value of the user's that loses on every type, and what it loses to.
// Those that the caller replaces on purpose are none.
func (s *Settings) losses() iter.Seq2[*layers.Value, *layers.Value] {
	return func(yield func(lost, winner *layers.Value) bool) {
		for _, key := range s.Keys() {
			history, last := s.History[key], s.Last(key)
			if last.Author == layers.ByLauncher || last.Author == layers.ByCaller && !last.Removed {
				continue
			}
			for i := range history[:len(history)-1] {
				if lost := &history[i]; !lost.Removed && lost.IsUsers() && !yield(lost, last) {
					return
				}
			}
		}
	}
}

func overriddenOnEveryType(s *Settings, report Report) {
	for lost, winner := range s.losses() {
		switch was, now, by := lost.Written(), winner.Written(), s.Describe(winner.Origin); {
		case isZeroReadAsDefault(lost, winner):
		case winner.Removed:
			report(finding.SettingOverridden.At(lost.Location, "%.80s %s is removed by %s", lost.Key, was, by).
				Advise("Remove it, or set it there"))
		case !layers.SameAmount(was, now):
			report(finding.SettingOverridden.At(lost.Location, "%.80s %s loses to %s from %s", lost.Key, was, now, by).
				Advise("Remove one of them"))
		}
	}
}

func overriddenPods(n *Node, report Report) {
	if v := n.Nodeadm; v != nil && n.Fallback == nil && n.ImagePods != n.ConfiguredPods {
		report(finding.SettingOverridden.At(v.Location,
			"maxPodsExpression %s gives %d, but loses to maxPods %d from %s. It still decides reserved memory",
			v.Written(), n.ImagePods, n.ConfiguredPods, n.Describe(n.Pods.Origin)).
			Advise("Make the two agree, or remove the expression"))
	}
	for _, lost := range n.LostPods() {
		report(finding.SettingOverridden.At(lost.Location,
			"maxPods %s in the user data loses to the %d that %s writes after it", lost.Text, n.ConfiguredPods, n.Launcher.Title).
			About(string(kubeletkey.MaxPods)).Advise("Remove it, or move it to spec.kubelet"))
	}
}

// LostPods returns the files' values of maxPods that the launcher's own replaces.
func (n *Node) LostPods() []layers.Value {
	if n.Pods.Rule != layers.LauncherPods {
		return nil
	}
	var lost []layers.Value
	for _, v := range n.History[kubeletkey.MaxPods] {
		if v.Author == layers.ByFile && !v.Removed && v.Text != strconv.Itoa(n.ConfiguredPods) {
			lost = append(lost, v)
		}
	}
	return lost
}
