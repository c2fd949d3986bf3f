package remedy

import (
	"slices"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/internal/syntax"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/reserved"
)

// edit is a change to one slot of the user's files.
type edit struct {
	slot *syntax.Slot
	// pods, unless 0, is the new maxPods, and formula an expression for it. With removes, the slot loses its maxPods.
	pods    int
	formula *syntax.Formula
	removes bool
	// reserved holds entries of kubeReserved. With memoryFollowsPods, that for memory is an expression.
	reserved          map[string]string
	memoryFollowsPods bool
}

func (e edit) setsPods() bool { return e.pods > 0 || e.formula != nil || e.removes }

func (e edit) contradicts(other edit) bool {
	return e.setsPods() && other.setsPods() && (e.pods != other.pods || e.formula != other.formula) ||
		e.reserved != nil && other.reserved != nil && e.reserved["memory"] != other.reserved["memory"]
}

func (e edit) needsFeatureGate() bool {
	return e.memoryFollowsPods || e.formula != nil && e.formula.Karpenter
}

// forNodeClass returns the edit with its formula in Karpenter's dialect, which has one field for it and a number.
func (e edit) forNodeClass() edit {
	if e.pods > 0 {
		e.formula = nil
	} else if e.formula != nil {
		formula := *e.formula
		formula.Karpenter, e.formula = true, &formula
	}
	return e
}

// beside returns the edit of an expression together with one of a number, as one edit if they share a slot.
func (e edit) beside(number edit) []edit {
	if e.slot != number.slot {
		return []edit{number, e}
	}
	e.pods = number.pods
	return []edit{e}
}

func (e edit) layer() nodesize.Layer {
	layer := nodesize.Layer{Via: nodesize.ViaConfig, Kubelet: kubelet.Config{KubeReserved: e.reserved}, Location: e.slot.At}
	if e.slot.Form.IsFlags() {
		layer.Via = nodesize.ViaFlags
	} else if e.slot.Form.IsLaunchers() {
		layer.Via = nodesize.ViaLauncher
	}
	if e.pods > 0 {
		layer.Kubelet.MaxPods = new(int32(e.pods))
	}
	if e.formula != nil {
		layer.Expressions.MaxPods = e.formula
	}
	if e.memoryFollowsPods {
		layer.Expressions.KubeReserved = map[string]nodesize.ReservationExpression{"memory": memoryOfPods{}}
	}
	return layer
}

// memoryOfPods gives what Karpenter makes of [syntax.MemoryOfPods].
type memoryOfPods struct{}

func (memoryOfPods) Reservation(_ instanceinfo.InstanceInfo, maxPods int, _ string) (int64, error) {
	const step = 16
	return (int64(reserved.EKSMemory(maxPods)) + step - 1) / step * step << 20, nil
}

func (e edit) fragment() string {
	settings := syntax.Settings{Kubelet: e.layer().Kubelet}
	if e.formula != nil {
		settings.Expression = e.formula.String()
	}
	return e.slot.Write(settings)
}

// step says what to do. A fragment of several lines is left to the finding's Remedy, if the edit is alone and so has one.
func (e edit) step(alone bool) string {
	if e.removes {
		return "remove the number for max pods"
	}
	switch fragment := e.fragment(); {
	case syntax.IsOneLine(fragment):
		return e.slot.Lead() + " " + fragment
	case alone:
		return strings.TrimSuffix(e.slot.Lead(), ":") + ", as follows"
	case e.slot.Form == syntax.InBottlerocketTables:
		return e.slot.Lead() + " " + strings.ReplaceAll(fragment, "\n", " ")
	}
	e.slot = &syntax.Slot{Form: syntax.InNodeConfig}
	return "add a NodeConfig to the user data, and set this in its spec: " + e.fragment()
}

// edited returns the settings as they are after the edits. The caller's own values give way, as if the file had held them.
func (r *search) edited(edits []edit) nodesize.Settings {
	s := r.nodes[0].sized.Settings()
	for _, e := range edits {
		e.clear(&s.Kubelet, &s.Expressions)
		for i := range s.Layers {
			if l := &s.Layers[i]; slices.Contains(e.slot.Holds, l.Location) {
				e.clear(&l.Kubelet, &l.Expressions)
			}
		}
		s.Layers = append(s.Layers, e.layer())
	}
	return s
}

// clear removes the values that the edit replaces.
func (e edit) clear(config *kubelet.Config, expressions *nodesize.Expressions) {
	oneField := isNodeClass(*e.slot) && e.setsPods()
	if e.pods > 0 || e.removes || oneField {
		config.MaxPods = nil
		config.Null = slices.DeleteFunc(config.Null, func(k kubelet.Key) bool { return k == kubeletkey.MaxPods })
	}
	if e.formula != nil || oneField {
		expressions.MaxPods = nil
	}
	for resource := range e.reserved {
		delete(expressions.KubeReserved, resource)
		if _, had := config.KubeReserved[resource]; had && len(config.KubeReserved) == 1 {
			config.KubeReserved = nil
		}
		delete(config.KubeReserved, resource)
	}
}
