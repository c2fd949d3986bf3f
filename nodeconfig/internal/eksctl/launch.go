package eksctl

import (
	"cmp"
	"math"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/nodeconfig/internal/bottlerocket"
	"github.com/nodesize/nodesize/nodeconfig/internal/kubeletconfig"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
	"github.com/nodesize/nodesize/nodeconfig/internal/nodeadm"
	"github.com/nodesize/nodesize/nodeconfig/internal/script"
	"github.com/nodesize/nodesize/nodeconfig/internal/userdata"
)

const defaultVolumeBytes = 80 << 30

// launch is a group whose OS is known, so that its template can be made as eksctl makes it.
type launch struct {
	*model.Launch
	node    document.Node
	managed bool
	os      *platform.OS
}

func (g *group) prepare(into *model.Launch) {
	l := launch{Launch: into, node: g.node, managed: g.managed, os: platform.OSNamed(into.Settings.OS)}
	if g.selector != nil {
		g.selector.apply(into)
	}
	if l.os == nil && l.OS.State == model.Set && !l.Unsized {
		l.Stop(finding.NotSized.At(l.OS.At, "Ubuntu's image has sizing rules of its own, so the group is not sized"))
	}
	if l.os == nil {
		return
	}
	l.checkRefusals()
	if l.TemplateRef != nil {
		return
	}
	l.addVolumes()
	l.addEFA()
	l.addUserData()
	l.addKubelet()
	l.addSlots()
}

func (l *launch) addVolumes() {
	size := l.GiB(l.Integer(l.node.Get("volumeSize")))
	if !l.node.Get("volumeSize").Present() {
		size = size.Or(defaultVolumeBytes)
	}
	t := &l.Template
	t.VolumesAt = l.node.Get("volumeName").Location()
	t.Volumes = []model.Volume{{Device: cmp.Or(l.Text(l.node.Get("volumeName")).Value, l.os.PodDevice), Bytes: size}}
	for _, item := range l.List(l.node.Get("additionalVolumes")) {
		volume := model.Volume{Device: item.Get("volumeName").Text()}
		// Only the size of the one that holds pods has to be known.
		if volume.IsDevice(l.os.PodDevice) {
			volume.Bytes = l.GiB(l.Integer(item.Get("volumeSize"))).Or(defaultVolumeBytes)
		}
		t.Volumes = append(t.Volumes, volume)
	}
}

// addEFA attaches one interface to each network card that all the types have.
func (l *launch) addEFA() {
	enabled := l.Bool(l.node.Get("efaEnabled"))
	if !enabled.Value {
		return
	}
	names, cards := l.TypeNames(), math.MaxInt
	if len(names) == 0 {
		names = []string{l.DefaultType}
	}
	for _, name := range names {
		info, err := l.Catalog.Lookup(name)
		if err != nil || !info.Complete() { // sizing reports it
			continue
		}
		if info.EFAInterfaces == 0 {
			f := finding.InvalidSetting.At(enabled.At, "eksctl refuses efaEnabled with %s, which has no EFA", info.InstanceType)
			l.Add(f.Advise("Choose types that have it"))
			return
		}
		cards = min(cards, cmp.Or(info.NetworkCards, info.EFAInterfaces))
	}
	l.Settings.EFAInterfaces = min(cards, nodesize.AllEFA)
}

func (l *launch) addKubelet() {
	t, os := &l.Template, l.Settings.OS
	overridden := l.replacesScript()

	switch extra := l.node.Get("kubeletExtraConfig"); {
	case l.managed || !extra.Present() || os == nodesize.Bottlerocket || os == nodesize.Windows:
	case overridden:
		l.ignored(extra, "overrideBootstrapCommand replaces the script that applies it", "Pass its settings in --kubelet-extra-args")
	default:
		t.Kubelet = kubeletconfig.DropIn().Read(&l.Scope, extra)
	}

	at := l.node.Get("maxPodsPerNode")
	switch pods := l.Integer(at); {
	case pods.Value == 0:
	case pods.Value < 0:
		l.Invalid(at, "eksctl refuses a maxPodsPerNode below 0")
	case os == nodesize.Windows && l.managed:
		l.ignored(at, "eksctl never passes it to a managed Windows group", "Remove it")
	case l.overrideDropsPods():
		l.ignored(at, "overrideBootstrapCommand replaces the script that applies it", "Pass --max-pods in --kubelet-extra-args")
	default:
		t.Kubelet = append(t.Kubelet, nodesize.Layer{Kubelet: kubelet.Config{MaxPods: new(int32(pods.Value))}, Location: pods.At})
		if os == nodesize.Bottlerocket && l.managed {
			l.overwriteBottlerocketPods(pods.Value)
		}
	}
}

// overwriteBottlerocketPods drops the max-pods of bottlerocket.settings, into which eksctl writes maxPodsPerNode.
func (l *launch) overwriteBottlerocketPods(pods int) {
	for i := range l.Template.UserData.Layers {
		layer := &l.Template.UserData.Layers[i]
		if lost := layer.Kubelet.MaxPods; lost != nil && int(*lost) != pods {
			l.Add(finding.SettingOverridden.At(layer.Location, "eksctl replaces max-pods %d with maxPodsPerNode %d", *lost, pods).
				Advise("Keep only one of the two"))
		}
		layer.Kubelet.MaxPods = nil
	}
}

// replacesScript is true on AL2, where an override replaces the script that applies kubeletExtraConfig and maxPodsPerNode.
func (l *launch) replacesScript() bool {
	return l.Settings.OS == nodesize.AL2 && l.node.Get("overrideBootstrapCommand").Present()
}

func (l *launch) overrideDropsPods() bool {
	call := l.Template.UserData.Scripts.Own
	return l.replacesScript() && (l.managed || call == nil || !call.HasLaunchersFlags)
}

func (l *launch) ignored(n document.Node, why, advice string) {
	l.Add(finding.SettingIgnored.At(n.Location(), "%s has no effect: %s", n.Key(), why).Advise("%s", advice))
}

func (l *launch) addUserData() {
	u, os := &l.Template.UserData, l.Settings.OS
	if settings := l.Descend(l.node, "bottlerocket", "settings"); settings.Present() && os != nodesize.Bottlerocket {
		l.ignored(settings, "they are Bottlerocket's, and the node runs "+l.os.Title, "Use that system's format")
	} else if settings.Present() {
		u.At = settings.Location()
		bottlerocket.Read(u, settings)
	}
	commands, override := l.node.Get("preBootstrapCommands"), l.node.Get("overrideBootstrapCommand")
	if os == nodesize.Bottlerocket {
		return
	}
	u.Scripts.ToolBoots = !l.managed && (os == nodesize.AL2023 || !override.Present())
	read := script.Read
	if os == nodesize.Windows {
		read = script.ReadPowerShell
	}
	for _, command := range commands.Items() {
		read(u, command.Embedded())
	}
	text := strings.TrimSpace(override.Text())
	isNodeConfig := nodeadm.NodeConfig.MentionedIn(text) &&
		!strings.Contains(text, "multipart/mixed") && !strings.HasPrefix(text, "#!")
	if os == nodesize.AL2023 && text != "" && text != override.Placeholder() && !isNodeConfig {
		l.Add(finding.InvalidSetting.At(override.Location(), "On AL2023, eksctl takes overrideBootstrapCommand only as a bare NodeConfig").
			Advise("Move commands to preBootstrapCommands"))
		return
	}
	if os == nodesize.Windows && override.Text() != "" {
		read(u, override.Embedded())
		return
	}
	userdata.ReadField(u, override)
}
