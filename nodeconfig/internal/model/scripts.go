package model

import (
	"cmp"
	"slices"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/kubelet"
)

// Scripts is what the scripts of one user data do, before it is known what image and launcher they meet.
type Scripts struct {
	Machine Machine
	// ToolBoots says that the file's own tool boots the node after the scripts, as eksctl does.
	ToolBoots bool

	// Own is the scripts' first call of the bootstrap script.
	Own *Bootstrap
	// Launcher is what a launcher's later call would do, if the scripts have edited bootstrap.sh.
	Launcher *Bootstrap
	// Edits are those to AL2's kubelet-config.json before bootstrap.sh runs.
	Edits []nodesize.Layer
	// Late holds what was set after the kubelet started, and Restarted the edits that a restart took up.
	Late      Late
	Restarted []nodesize.Layer

	// DropIns is what the files in /etc/eks/nodeadm.d hold.
	DropIns *UserData
	// Init is what a script's own nodeadm init reads. If InitAlone, that leaves out the user data.
	Init      *UserData
	InitAlone bool

	RAID0     Value[bool]
	Hugepages Value[[]nodesize.Hugepages]
	// Unused reports the files that hold a setting, and that nothing was seen to read.
	Unused []finding.Finding
}

// Late is what waits for a restart of the kubelet.
type Late struct {
	Edits     []nodesize.Layer
	Hugepages Value[[]nodesize.Hugepages]
}

// Machine is what one script leaves behind for the next.
type Machine struct {
	Files map[string]*File
	// Bootstrap holds the sections of bootstrap.sh, once it has been edited.
	Bootstrap []File
	// Budget is the work that reading may still take.
	Budget int
	// Stage is the latest in which a part so far concerns the kubelet.
	Stage Stage
}

// Stage is when cloud-init runs something, wherever it stands in the user data.
type Stage int

// The stages, in order.
const (
	Boothooks Stage = iota
	BootcmdAndFiles
	ShellScripts
	Runcmd
)

// File is one that a script writes.
type File struct {
	document.Source
	// Uncertain says that it was written under a condition, or edited since.
	Uncertain, Used bool
}

// Bootstrap is one run of AL2's bootstrap.sh, or of its counterpart on Windows.
type Bootstrap struct {
	Scope
	At finding.Location
	OS nodesize.OS
	// Uncertain is true of a call under a condition, which then sets nothing here.
	Uncertain bool
	// Flags are the kubelet's. In a launcher's call, Leading come before the launcher's own and Flags after them.
	Leading, Flags []nodesize.Layer
	// HasLaunchersFlags says that the flags of the launcher, or of eksctl's helper, reach the kubelet.
	HasLaunchersFlags bool
	// WritesNoMaxPods is true unless --use-max-pods is true.
	WritesNoMaxPods bool
	RAID0           bool
}

// MayOverride is the finding for what a script does that is not followed. It is about any [Placeholder] among the operands.
func MayOverride(at finding.Location, format string, operands ...any) finding.Finding {
	f := finding.ScriptMayOverride.At(at, format+". The figures leave out what it does", operands...)
	for _, operand := range operands {
		if placeholder, ok := operand.(Placeholder); ok {
			f = f.About(string(placeholder))
		}
	}
	return f.Advise("Move the setting into the node's configuration")
}

// applyScripts decides what the scripts achieve on this image, under this launcher.
func (l *Launch) applyScripts() {
	s, os := &l.Template.UserData.Scripts, l.Settings.OS
	l.Include(Scope{Findings: s.Unused})
	if os == "" {
		return
	}
	l.applyBootstrap(s)
	l.applyNodeadm(s)
	if !l.os().RunsShell {
		if at := cmp.Or(s.RAID0.At, s.Hugepages.At); at != (finding.Location{}) {
			l.ignoreScript(at, "The node runs %s, which runs no shell script", Title(os))
		}
		return
	}
	l.Settings.RAID0 = l.Settings.RAID0 || s.RAID0.Value
	if s.Hugepages.State == Set {
		l.Settings.Hugepages = s.Hugepages.Value
	}
	if late := s.Late.Hugepages; late.State == Set {
		l.needsRestart(late.At)
	}
}

func (l *Launch) ignoreScript(at finding.Location, format string, operands ...any) {
	l.Add(finding.SettingIgnored.At(at, format, operands...).Advise("Use that system's format"))
}

func (l *Launch) needsRestart(at finding.Location) {
	l.Add(finding.SettingIgnored.At(at, "The kubelet is already running, and does not see this until it restarts").
		Advise("Add systemctl restart kubelet after it"))
}

// launcherBoots is true if the launcher adds user data of its own, which boots the node.
func (l *Launch) launcherBoots() bool {
	return l.Template.UserData.Scripts.ToolBoots || l.launcher().Boots && !l.Settings.CustomImage
}

func (l *Launch) applyNodeadm(s *Scripts) {
	for _, config := range []*UserData{s.Init, s.DropIns} {
		switch {
		case config == nil:
		case !l.os().RunsNodeadm:
			if config.setsAnything() {
				l.ignoreScript(config.At, "This NodeConfig is for AL2023, but the node runs %s, which has no nodeadm", Title(l.Settings.OS))
			}
		default:
			if config == s.Init && s.InitAlone {
				l.leaveOutUserData(config.At)
			}
			l.Include(config.Scope)
			l.Settings.RAID0 = l.Settings.RAID0 || config.RAID0
			l.addAfterLauncher(config.Layers)
		}
	}
}

func (l *Launch) leaveOutUserData(at finding.Location) {
	u := &l.Template.UserData
	switch {
	case l.launcherBoots():
		l.Add(finding.ScriptMayOverride.At(at, "The script runs nodeadm init without the launcher's NodeConfig, which the figures include").
			Advise("Write the file to /etc/eks/nodeadm.d, and leave nodeadm to the image"))
	case u.setsAnything():
		l.Settings.Layers, l.Settings.RAID0 = slices.Clone(l.Template.Kubelet), l.Template.RAID0
		l.Add(finding.SettingIgnored.At(at,
			"nodeadm init reads only the sources that it is given, so the NodeConfig in the user data has no effect").
			Advise("Add --config-source imds://user-data"))
	}
}

// addAfterLauncher adds files that nodeadm reads after all user data, and so after Karpenter's part too.
func (l *Launch) addAfterLauncher(layers []nodesize.Layer) {
	for _, layer := range layers {
		if layer.Via == nodesize.ViaConfig {
			layer.Via = nodesize.ViaLateConfig
		}
		l.Settings.Layers = append(l.Settings.Layers, layer)
	}
}

func setsMaxPods(layer nodesize.Layer) bool { return layer.Kubelet.MaxPods != nil }

// WithoutKey is a layer that removes what the image wrote for a key.
func WithoutKey(key kubelet.Key, at finding.Location) nodesize.Layer {
	return nodesize.Layer{Via: nodesize.ViaConfig, Location: at, Kubelet: kubelet.Config{Null: []kubelet.Key{key}}}
}
