package eksctl

import (
	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

// checkRefusals reports the combinations of sizing fields that eksctl's validation refuses.
func (l *launch) checkRefusals() {
	os, custom := l.Settings.OS, l.Template.Image.Origin == model.Custom && l.TemplateRef == nil
	const override = "overrideBootstrapCommand"
	switch {
	case l.TemplateRef != nil:
		l.refuse("together with launchTemplate", "instanceType", "ami", "volumeSize", "maxPodsPerNode", "preBootstrapCommands", override)
		return
	case l.managed && os == nodesize.Windows:
		l.refuse("on a managed Windows group", override)
	case l.managed && os == nodesize.AL2 && !custom:
		l.refuse("on a managed AL2 group without a custom ami", override)
	case os == nodesize.Bottlerocket:
		l.refuse("on Bottlerocket", "preBootstrapCommands", override)
	}
	if !l.managed && (os == nodesize.Bottlerocket || os == nodesize.Windows) {
		l.refuse("on "+l.os.Title, "kubeletExtraConfig")
	}
	if !l.managed && os != nodesize.Bottlerocket {
		l.refuse("on "+l.os.Title, "bottlerocket")
	}
	if pods := l.node.Get("bottlerocket", "settings", "kubernetes", "max-pods"); pods.Present() && !l.managed {
		l.Add(finding.InvalidSetting.At(pods.Location(), "eksctl refuses max-pods in bottlerocket.settings").
			Advise("Use maxPodsPerNode"))
	}
	if l.managed && custom {
		l.refuse("together with a custom ami on a managed group", "maxPodsPerNode", "releaseVersion")
		if os == nodesize.Windows {
			l.refuse("on a managed Windows group", "ami")
		}
	}
}

func (l *launch) refuse(when string, keys ...string) {
	for _, key := range keys {
		if n := l.node.Get(key); isGiven(n) {
			l.Add(finding.InvalidSetting.At(n.Location(), "eksctl refuses %s %s", key, when).Advise("Remove it"))
		}
	}
}

// isGiven is false of the empty values that eksctl's own --dry-run writes.
func isGiven(n document.Node) bool {
	if n.IsScalar() {
		return n.Text() != "" && n.Text() != "0"
	}
	return n.Present() && (n.Kind() != document.List || len(n.Items()) > 0)
}
