package karpenter

import (
	"slices"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/expr"
	"github.com/nodesize/nodesize/expr/karpenter"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/nodeconfig/internal/kubeletconfig"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

func readKubelet(s *model.Scope, settings document.Node) (layers []nodesize.Layer) {
	format := kubeletconfig.Format{Names: kubeletconfig.Names(), Via: nodesize.ViaLauncher}
	if n := settings.Get("maxPods"); n.Kind() == document.String {
		delete(format.Names, string(kubeletkey.MaxPods))
		if text := s.Text(n); text.State == model.Set {
			layers = append(layers, nodesize.Layer{
				Location: text.At, Expressions: nodesize.Expressions{MaxPods: expr.Lenient(expr.Karpenter, text.Value)},
			})
		}
	}
	for _, layer := range format.Read(s, settings) {
		layer.Expressions.KubeReserved = karpenter.Reservations(layer.Kubelet.KubeReserved)
		layer.Expressions.SystemReserved = karpenter.Reservations(layer.Kubelet.SystemReserved)
		layers = append(layers, layer)
	}
	return layers
}

// mappedFields are those that Karpenter can write for any family. Only AL2023 takes the others.
var mappedFields = []string{
	"clusterDNS", "maxPods", "podsPerCore", "systemReserved", "kubeReserved",
	"evictionHard", "evictionSoft", "evictionSoftGracePeriod",
	"evictionMaxPodGracePeriod", "imageGCHighThresholdPercent", "imageGCLowThresholdPercent", "cpuCFSQuota",
}

func (c *class) checkKubeletFields(l *model.Launch, os *platform.OS) {
	if platform.OSOf(l.Settings.OS).RunsNodeadm || c.Image.Origin == model.Custom {
		return
	}
	for _, f := range c.spec.Get("kubelet").Fields() {
		if !slices.Contains(mappedFields, f.Key()) || f.Key() == string(kubeletkey.PodsPerCore) && !os.HasPodsPerCore {
			l.Stop(finding.InvalidSetting.At(f.Location(), "Karpenter cannot write %s for %s, so the class is invalid and launches nothing", spelling.Quote(f.Key()), os.Title).
				Advise("Remove it"))
		}
	}
}
