package model

import (
	"cmp"
	"slices"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/kubelet"
)

// SetsAnything is false of a run that leaves the node's size as it is.
func (b *Bootstrap) SetsAnything() bool {
	return len(b.Leading)+len(b.Flags)+len(b.Findings) > 0 || b.WritesNoMaxPods || b.RAID0
}

// applyBootstrap takes the call that starts the kubelet: the scripts' own, or else the launcher's.
func (l *Launch) applyBootstrap(s *Scripts) {
	run := s.Own
	if run != nil && run.OS != l.Settings.OS {
		l.reportWrongSystem(run)
		return
	}
	if run == nil && !l.os().RunsBootstrapScript {
		if s.Launcher != nil && s.Launcher.SetsAnything() {
			l.ignoreScript(s.Launcher.At, "The script edits AL2's bootstrap.sh, but the node runs %s", Title(l.Settings.OS))
		}
		if len(s.Edits) > 0 {
			l.ignoreScript(s.Edits[0].Location, "The script edits AL2's kubelet-config.json, but the node runs %s", Title(l.Settings.OS))
		}
		return
	}
	switch {
	case run == nil && l.launcherBoots():
		run = l.launchersRun(s.Launcher)
	case run == nil:
		if s.Launcher != nil && s.Launcher.SetsAnything() {
			l.Add(finding.ScriptMayOverride.At(s.Launcher.At,
				"What this edit of bootstrap.sh does depends on a call that is not in the user data").
				Advise("If a launcher makes the call, give it with --launcher"))
		}
		run = &Bootstrap{}
	case l.launcherBoots() && !run.Uncertain:
		l.Add(finding.ScriptMayOverride.At(run.At,
			"The script starts the kubelet before the launcher's own call does, so the size may change when the kubelet restarts").
			Advise("Leave the call to the launcher, or name an image so that it makes none"))
	}
	l.Include(run.Scope)
	l.Settings.RAID0 = l.Settings.RAID0 || run.RAID0
	layers := slices.Concat(run.Leading, l.Settings.Layers, l.survivingEdits(s, run), s.Restarted, run.Flags)
	// What is not followed may well set max pods, and then the kubelet's default would be a false alarm.
	mayOverride := func(f finding.Finding) bool { return f.ID == finding.ScriptMayOverride }
	if run.WritesNoMaxPods && !slices.ContainsFunc(layers, setsMaxPods) && !slices.ContainsFunc(l.Findings, mayOverride) {
		layers = append(layers, WithoutKey(kubeletkey.MaxPods, run.At))
	}
	l.Settings.Layers = layers
	if len(s.Late.Edits) > 0 {
		l.needsRestart(s.Late.Edits[0].Location)
	}
}

func (l *Launch) reportWrongSystem(run *Bootstrap) {
	switch {
	case run.Uncertain: // one script may serve several systems
	case !l.os().RunsNodeadm || !platform.OSOf(run.OS).RunsBootstrapScript:
		l.ignoreScript(run.At, "The script boots %s, but the node runs %s", Title(run.OS), Title(l.Settings.OS))
	case l.launcherBoots() || platform.OSOf(l.Template.UserData.OS).RunsNodeadm || l.Template.Image.Origin == Custom:
		l.Add(finding.SettingIgnored.At(run.At, "On AL2023 bootstrap.sh only fails, so its arguments have no effect").
			Advise("Put them into a NodeConfig"))
	default:
		l.Add(finding.SettingIgnored.At(run.At, "On AL2023 bootstrap.sh only fails, and nothing else here joins the node to a cluster").
			As(finding.Error).Advise("Replace it with a NodeConfig"))
	}
}

// launchersRun returns what remains of the edits to bootstrap.sh beside the launcher's own arguments.
func (l *Launch) launchersRun(edited *Bootstrap) *Bootstrap {
	run := *cmp.Or(edited, &Bootstrap{HasLaunchersFlags: true})
	if !run.HasLaunchersFlags {
		l.Add(MayOverride(run.At, "This edit of bootstrap.sh drops the launcher's own flags"))
		return &Bootstrap{}
	}
	switch {
	case l.launcher().MergesUserData:
		run.WritesNoMaxPods = false
		run.Leading = slices.DeleteFunc(slices.Clone(run.Leading), l.losesToEKS)
	case l.launcher().HasKubeletSpec:
		run.WritesNoMaxPods = false
		if len(run.Flags) > 0 {
			l.Add(MayOverride(run.At, "This edit of bootstrap.sh puts flags after Karpenter's own"))
			run.Flags = nil
		}
	}
	return &run
}

// losesToEKS reports a maxPods that the flag in a managed group's own call beats.
func (l *Launch) losesToEKS(layer nodesize.Layer) bool {
	if setsMaxPods(layer) {
		l.Add(finding.SettingIgnored.At(layer.Location,
			"maxPods %d has no effect: EKS passes a --max-pods flag that beats it", *layer.Kubelet.MaxPods).
			Advise("Name an image in the launch template and call bootstrap.sh yourself, or move to AL2023"))
	}
	return setsMaxPods(layer)
}

// survivingEdits leaves out, and reports, the edits of the kubelet's file that bootstrap.sh then overwrites.
func (l *Launch) survivingEdits(s *Scripts, run *Bootstrap) []nodesize.Layer {
	byLauncher := s.Own == nil && l.launcher().Boots && l.launcherBoots()
	return slices.DeleteFunc(slices.Clone(s.Edits), func(layer nodesize.Layer) bool {
		var key kubelet.Key
		switch c := layer.Kubelet; {
		case slices.Contains(c.Null, kubeletkey.KubeReserved) || slices.Contains(c.Null, kubeletkey.EvictionHard):
			return true
		case c.KubeReserved != nil:
			key = kubeletkey.KubeReserved
		case c.EvictionHard != nil:
			key = kubeletkey.EvictionHard
		case byLauncher:
			return l.launcher().MergesUserData && l.losesToEKS(layer)
		case c.MaxPods != nil && !run.WritesNoMaxPods:
			key = kubeletkey.MaxPods
		default:
			return false
		}
		f := finding.SettingIgnored.At(layer.Location, "This edit has no effect: bootstrap.sh then overwrites %s", key).
			Advise("Pass --%s in --kubelet-extra-args", key.Flag())
		if !slices.Contains(l.Findings, f) {
			l.Add(f)
		}
		return true
	})
}
