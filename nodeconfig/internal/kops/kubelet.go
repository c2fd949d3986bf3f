package kops

import (
	"slices"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/syntax"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/nodeconfig/internal/kubeletconfig"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
	"github.com/nodesize/nodesize/nodeconfig/internal/schema"
	"github.com/nodesize/nodesize/nodeconfig/internal/script"
)

var kubeletFields = schema.Section{Title: "The kubelet", Lenient: true, Fields: []schema.Field{
	{Path: "maxPods", Effect: "Limits the pods"},
	{Path: "kubeReserved systemReserved", Keys: kubeletkey.KubeReserved.Entries(), Effect: "Come off allocatable. A group's merge over the cluster's, key by key"},
	{Path: "evictionHard", Effect: "One string, of which a group's replaces the cluster's"},
	{Path: "kubeReservedCgroup systemReservedCgroup enforceNodeAllocatable cpuManagerPolicy", Effect: "Decide whether the kubelet starts with the reservations"},
	{Path: "rootDir", Effect: "Pod storage is the file system of rootDir", Reported: finding.Warning},
	{Path: "experimentalAllocatableIgnoreEviction", Effect: "The eviction thresholds do not come off allocatable", Reported: finding.Warning, When: "true"},
}}

// readKubelet lays the group's settings over the cluster's. That is what they are for, so those that lose are left out.
func readKubelet(l *model.Launch, shared, spec document.Node) {
	own := layersOf(&l.Scope, spec.Get("kubelet"))
	inherited := slices.DeleteFunc(layersOf(&l.Scope, shared), func(layer nodesize.Layer) bool {
		return slices.ContainsFunc(own, func(other nodesize.Layer) bool { return keyOf(other) == keyOf(layer) })
	})
	l.Template.Kubelet = slices.Concat(inherited, own)
	l.Template.Slots = []syntax.Slot{model.Slot(syntax.InInstanceGroup, spec.Location(), l.Template.Kubelet...)}
}

// keyOf returns what a layer replaces.
func keyOf(layer nodesize.Layer) kubelet.Key {
	values := layer.Kubelet.Values()
	switch {
	case layer.Kubelet.EvictionHard != nil:
		return kubeletkey.EvictionHard
	case len(values) == 0:
		return ""
	}
	return values[0].Key
}

func layersOf(s *model.Scope, settings document.Node) []nodesize.Layer {
	format := kubeletconfig.Format{Names: map[string]kubelet.Key{}, Via: nodesize.ViaConfig}
	for _, key := range []kubelet.Key{
		kubeletkey.MaxPods, kubeletkey.KubeReserved, kubeletkey.SystemReserved, kubeletkey.KubeReservedCgroup, kubeletkey.SystemReservedCgroup, kubeletkey.CPUManagerPolicy,
	} {
		format.Names[string(key)] = key
	}
	layers := format.Read(s, settings)
	// These are written as their flags are.
	for _, key := range []kubelet.Key{kubeletkey.EvictionHard, kubeletkey.EnforceNodeAllocatable} {
		n := settings.Get(string(key))
		if text := s.Text(n); text.Known() {
			config, err := kubelet.ParseFlags([]string{"--" + key.Flag(), text.Value})
			if err != nil {
				s.Stop(finding.InvalidSetting.At(text.At, "%v", err))
			}
			layers = append(layers, nodesize.Layer{Via: nodesize.ViaConfig, Location: text.At, Kubelet: config})
		}
	}
	return layers
}

// reportScripts looks for words about sizes in what kOps runs or writes beside the kubelet.
func reportScripts(l *model.Launch, spec document.Node) {
	var isRun bool
	var look func(n document.Node)
	look = func(n document.Node) {
		if n.Key() == "path" && n.Text() == "/var/lib/kubelet" {
			l.Add(finding.NotSized.At(n.Location(), "Pod storage is on this volume, and the disk figures are the root volume's").
				Advise("Give its size with --volume-size"))
		} else if word := script.Mention(n.Text()); word != "" {
			l.Add(model.MayOverride(n.Location(), "This mentions %s", word))
		} else if n.Key() == "content" && n.IsScalar() && isRun {
			reportUnfollowed(l, n)
		}
		for _, child := range n.Children() {
			look(child)
		}
	}
	for _, key := range []string{"hooks", "fileAssets", "additionalUserData", "sysctlParameters", "volumeMounts"} {
		isRun = key == "additionalUserData"
		look(spec.Get(key))
	}
}

// reportUnfollowed reports what a script may do without a word about sizes, as by running a download.
func reportUnfollowed(l *model.Launch, content document.Node) {
	var u model.UserData
	script.Read(&u, content.Embedded())
	for _, f := range u.Findings {
		if f.ID == finding.ScriptMayOverride {
			l.Add(f)
		}
	}
}
