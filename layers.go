package nodesize

import (
	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/internal/layers"
	"github.com/nodesize/nodesize/kubelet"
)

// userLayers returns the files' layers, and then the caller's own.
func (s *Sizer) userLayers() []layers.User {
	users := make([]layers.User, 0, len(s.settings.Layers)+1)
	for _, layer := range s.settings.Layers {
		users = append(users, s.userLayer(layers.ByFile, layer))
	}
	own := Layer{Kubelet: s.settings.Kubelet, Expressions: s.settings.Expressions}
	return append(users, s.userLayer(layers.ByCaller, own))
}

func (s *Sizer) userLayer(author layers.Author, layer Layer) layers.User {
	kinds := [...]kubelet.Kind{
		ViaLauncher: s.os.Usual, ViaConfig: s.os.File, ViaFlags: kubelet.Flags, ViaLateConfig: s.os.File,
	}
	origin := &layers.Origin{
		Author: author, Kind: kinds[layer.Via], Location: layer.Location,
		InSpec: layer.Via == ViaLauncher && s.launcher.HasKubeletSpec,
		Config: layer.Kubelet, Formulas: map[kubelet.Key]layers.Formula{},
	}
	addReservations(origin, kubeletkey.KubeReserved, layer.Expressions.KubeReserved)
	addReservations(origin, kubeletkey.SystemReserved, layer.Expressions.SystemReserved)
	return layers.User{
		Origin: origin, Expression: layer.Expressions.MaxPods, Refusal: layer.Refusal, Late: layer.Via == ViaLateConfig,
	}
}

func addReservations(o *layers.Origin, setting kubelet.Key, expressions map[string]ReservationExpression) {
	for resource, e := range expressions {
		if e != nil {
			o.Formulas[setting.Entry(resource)] = layers.Formula{
				Rule: layers.ReservationExpression, Resource: resource, Reservation: e,
			}
		}
	}
}
