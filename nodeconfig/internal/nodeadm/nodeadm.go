// Package nodeadm reads the NodeConfig of Amazon Linux 2023.
package nodeadm

import (
	"slices"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/expr"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/internal/syntax"
	"github.com/nodesize/nodesize/nodeconfig/internal/kubeletconfig"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
	"github.com/nodesize/nodesize/nodeconfig/internal/schema"
)

// NodeConfig is the kind that nodeadm reads.
var NodeConfig = model.ObjectKind{Group: "node.eks.aws", Kind: "NodeConfig"}

// Fields is the table of a NodeConfig, which nodeadm decodes without minding unknown keys.
var Fields = &schema.Table{Title: "NodeConfig", Sections: []schema.Section{
	{Lenient: true, Fields: []schema.Field{
		{Path: "spec.kubelet.maxPodsExpression", Effect: "Replaces the ENI limit, for max pods and for reserved memory"},
		{Path: "spec.kubelet.config", Effect: "A KubeletConfiguration, merged key by key"},
		{Path: "spec.kubelet.flags", Effect: "The kubelet's flags, which beat its files"},
		{Path: "spec.instance.localStorage.strategy", Effect: "RAID0 puts pod storage on the instance store. RAID10 is reported"},
		{
			Path:   "spec.instance.localStorage.disabledMounts spec.instance.localStorage.mountPath spec.featureGates",
			Effect: "Change no size: the kubelet's directory always moves to the RAID, and the gates concern names and image pulls",
		},
	}, Others: "spec.containerd.config"},
	kubeletconfig.Fields().Beneath("spec.kubelet.config"),
}}

// Reader takes each NodeConfig that stands alone for one kind of node.
func Reader() model.Reader {
	return model.Reader{Mentions: NodeConfig.MentionedIn, Words: model.WordsOf(NodeConfig), ReadDocument: func(r *model.Reading, object document.Node) (bool, error) {
		u := model.UserData{At: object.Location()}
		if !u.Is(object, NodeConfig) {
			return false, nil
		}
		u.At.Path = object.Get("spec").Location().Path
		read(&u, object)
		r.AddUserData(u)
		return true, nil
	}}
}

// ReadText reads text that nodeadm takes for one NodeConfig.
func ReadText(u *model.UserData, src document.Source) error {
	u.OS = nodesize.AL2023
	objects, err := document.Parse(src)
	for i, object := range objects {
		switch {
		case i > 0:
			u.Add(finding.SettingIgnored.At(object.Location(), "nodeadm reads only the first document here").
				Advise("Merge this one into it"))
		case object.Placeholder() != "":
			u.Unresolved(object.Location(), "The whole NodeConfig")
		case u.Is(object, NodeConfig):
			read(u, object)
		default: // such as the YAML that boots any Windows machine
			u.JoinsNoCluster = u.JoinsNoCluster || object.Get("tasks").Present()
			u.Stop(finding.InvalidSetting.At(object.Location(), "nodeadm expects a NodeConfig of node.eks.aws/v1alpha1 here"))
		}
	}
	return err
}

func read(u *model.UserData, object document.Node) {
	u.OS = nodesize.AL2023
	Fields.Check(&u.Scope, object)
	spec := u.Map(object, "spec")
	settings := u.Map(spec, "kubelet")
	start := len(u.Layers)
	readExpression(u, settings.Get("maxPodsExpression"))
	u.Layers = append(u.Layers, kubeletconfig.DropIn().Read(&u.Scope, settings.Get("config"))...)
	inConfig, start := model.Slot(syntax.InNodeConfig, spec.Location(), u.Layers[start:]...), len(u.Layers)
	readFlags(u, settings.Get("flags"))
	if flags := u.Layers[start:]; len(flags) > 0 {
		u.Slots = append(u.Slots, model.Slot(syntax.InNodeConfigFlags, settings.Get("flags").Location(), flags...))
	}
	u.Slots = append(u.Slots, inConfig)
	readStorage(u, u.Text(u.Descend(spec, "instance", "localStorage", "strategy")))
}

func readExpression(u *model.UserData, n document.Node) {
	text := u.Text(n)
	if text.State != model.Set {
		return
	}
	if n.Kind() != document.String {
		u.Add(finding.InvalidSetting.At(text.At, "maxPodsExpression is refused unless it is a string").
			Advise("Write %s", spelling.Quote(text.Value)))
	}
	u.Layers = append(u.Layers, nodesize.Layer{
		Via: nodesize.ViaConfig, Location: text.At,
		Expressions: nodesize.Expressions{MaxPods: expr.Lenient(expr.Nodeadm, text.Value)},
	})
}

// wordPlaceholder starts a word, so it may stand for any flags.
var wordPlaceholder = document.Pattern(`(^|\s)(\$|\{\{|%\{|<)`)

// readFlags reads a list that nodeadm joins with spaces and systemd splits again.
func readFlags(u *model.UserData, list document.Node) {
	var words []kubeletconfig.Word
	for _, item := range u.List(list) {
		text := item.Text()
		namesSizing := func(flag string) bool { return strings.Contains(text, flag) }
		switch {
		case !item.IsScalar():
			u.Text(item) // reports it
		case item.Placeholder() != "" &&
			(wordPlaceholder().MatchString(text) || slices.ContainsFunc(kubeletconfig.FlagNames(), namesSizing)):
			u.Unresolved(item.Location(), "A part of this flag")
		default:
			words = append(words, kubeletconfig.Split(text, item.Location())...)
		}
	}
	u.Layers = append(u.Layers, kubeletconfig.ReadFlags(&u.Scope, words)...)
}

func readStorage(u *model.UserData, strategy model.Value[string]) {
	if strategy.State != model.Set {
		return
	}
	// nodeadm hands the strategy in lower case to a script, which also knows none.
	name := strings.ToLower(strategy.Value)
	switch u.RAID0 = name == "raid0"; name {
	case "raid0", "mount", "none":
	case "raid10":
		u.Add(finding.NotSized.At(strategy.At, "Pod storage on RAID10 is not predicted: the disk figures are those of the volume").
			Advise("Choose types with at least four instance store disks, since nodeadm fails on one to three"))
	default:
		u.Add(finding.InvalidSetting.At(strategy.At, "The strategy %s is not RAID0, RAID10 or Mount", spelling.Quote(strategy.Value)))
	}
}
