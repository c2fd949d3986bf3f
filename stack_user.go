package nodesize

import (
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/kubelet"
)

// userLayer is a user's layer on its way to the kubelet, which not all of it may reach.
type userLayer struct {
	*origin
	nodeadm *value
	refusal error
	late    bool
}

// userLayers returns the files' layers, and then the caller's own.
func (s *stack) userLayers(settings *Settings) []userLayer {
	layers := make([]userLayer, 0, len(settings.Layers)+1)
	for _, layer := range settings.Layers {
		layers = append(layers, s.userLayer(byFile, layer))
	}
	return append(layers, s.userLayer(byCaller, Layer{Kubelet: settings.Kubelet, Expressions: settings.Expressions}))
}

func (s *stack) userLayer(who author, layer Layer) userLayer {
	o := &origin{
		author: who, location: layer.Location, inSpec: layer.Via == ViaLauncher && s.launcher.HasKubeletSpec,
		kind:   [...]kubelet.Kind{ViaLauncher: s.os.Usual, ViaConfig: s.os.File, ViaFlags: kubelet.Flags, ViaLateConfig: s.os.File}[layer.Via],
		config: layer.Kubelet, formulas: map[kubelet.Key]formula{},
	}
	o.addReservations(kubelet.KubeReserved, layer.Expressions.KubeReserved)
	o.addReservations(kubelet.SystemReserved, layer.Expressions.SystemReserved)

	l := userLayer{origin: o, refusal: layer.Refusal, late: layer.Via == ViaLateConfig}
	switch e := layer.Expressions.MaxPods; {
	case e == nil:
	case !o.inSpec:
		l.nodeadm = &value{origin: o, key: "maxPodsExpression", formula: formula{rule: imagePods, pods: readAs("nodeadm", e)}}
	case o.config.MaxPods == nil:
		o.formulas[kubelet.MaxPods] = formula{rule: podsExpression, pods: readAs("karpenter", e)}
	default:
		s.drop(finding.SettingOverridden.At(o.location,
			"The expression %s loses to maxPods %d: Karpenter has one field for both", textOf(e), *o.config.MaxPods).
			Advise("Remove one of them"))
	}
	return l
}

func (o *origin) addReservations(setting kubelet.Key, expressions map[string]ReservationExpression) {
	for resource, e := range expressions {
		if e != nil {
			o.formulas[setting.Entry(resource)] = formula{rule: reservationExpression, resource: resource, reservation: e}
		}
	}
}

func (s *stack) drop(f Finding) { s.dropped = append(s.dropped, f) }

// ignore reports each value of a layer that is not added.
func (s *stack) ignore(l userLayer, severity Severity, why string) {
	values := l.values()
	if l.nodeadm != nil {
		values = append(values, *l.nodeadm)
	}
	for _, v := range values {
		s.drop(finding.SettingIgnored.At(l.location, "%.80s %s %s", v.key, v.written(), why).As(severity))
	}
}

func (s *stack) addUsers(layers []userLayer) {
	for _, l := range layers {
		if l.refusal != nil {
			s.undecodable = append(s.undecodable, &SettingError{Field: "kubelet", Location: l.location, Err: l.refusal})
		}
		if n := l.config.PodsPerCore; n != nil && !s.os.HasPodsPerCore {
			s.drop(finding.SettingIgnored.At(l.location, "podsPerCore %d has no effect on %s", *n, s.os.Title).Advise("Use maxPods"))
			l.config.PodsPerCore = nil
		}
		if l.inSpec {
			s.noteSpec(l.origin)
		}
		if l.nodeadm != nil {
			s.setNodeadm(l.nodeadm)
		}
		if l.author == byCaller {
			s.addAsFlagsWhereNeeded(l.origin)
		}
		s.layers = append(s.layers, l.origin)
	}
}

func (s *stack) noteSpec(o *origin) {
	for _, v := range o.values() {
		if v.key == kubelet.MaxPods {
			s.specPods = &v
		}
	}
	if n := o.config.MaxPods; n != nil {
		s.specLiteral = int(*n)
	}
	if n := o.config.PodsPerCore; n != nil {
		s.specPodsPerCore = int(*n)
	}
}

func (s *stack) setNodeadm(v *value) {
	switch earlier := s.nodeadm; {
	case !s.os.HasExpression:
		s.drop(finding.SettingIgnored.At(v.location,
			"maxPodsExpression %s has no effect on %s: only nodeadm reads it", v.written(), s.os.Title).Advise("Use maxPods"))
		return
	case earlier != nil && v.author == byFile && earlier.written() != v.written():
		s.drop(finding.SettingOverridden.At(earlier.location,
			"maxPodsExpression %s loses to the later %s%s", earlier.written(), v.written(), inParentheses(v.location)).
			Advise("Remove one of them"))
	}
	s.nodeadm = v
}

// addAsFlagsWhereNeeded repeats on the command line those of the caller's values that a layer's flag would beat.
func (s *stack) addAsFlagsWhereNeeded(caller *origin) {
	flagged := map[kubelet.Key]bool{}
	for _, o := range s.layers {
		if o.kind == kubelet.Flags {
			for _, v := range o.values() {
				flagged[settingOf(v.key)] = true
			}
		}
	}
	flags := &origin{author: byCaller, kind: kubelet.Flags, inSpec: caller.inSpec, formulas: map[kubelet.Key]formula{}}
	for _, v := range caller.values() {
		if flagged[settingOf(v.key)] {
			flags.set(v)
		}
	}
	s.layers = append(s.layers, flags)
}

// rewrite takes from the user data what Karpenter loses when it writes that file anew:
// each map that spec.kubelet has too, and reserved CPUs, for which it has no field.
func (s *stack) rewrite(userData, spec []userLayer) {
	replacedBy, inSpec := map[kubelet.Key]*origin{}, map[kubelet.Key]bool{}
	for _, l := range spec {
		for _, v := range l.values() {
			replacedBy[settingOf(v.key)], inSpec[v.key] = l.origin, true
		}
	}
	for _, l := range userData {
		if l.kind == kubelet.Flags {
			continue
		}
		values := l.values()
		l.config, l.formulas = kubelet.Config{}, map[kubelet.Key]formula{}
		for _, v := range values {
			setting, entry := v.key.Split()
			switch {
			case v.key == kubelet.ReservedSystemCPUs:
				s.drop(finding.SettingIgnored.At(l.location,
					"reserved-cpus %s never reaches the node: Karpenter writes settings.kubernetes anew without it", v.written()).
					Advise("Reserve cpu in spec.kubelet.systemReserved"))
			case entry != "" && replacedBy[setting] != nil && !inSpec[v.key]:
				s.drop(finding.SettingOverridden.At(l.location,
					"%.80s %s never reaches the node: on %s, Karpenter replaces the whole of %s with that of %s",
					v.key, v.written(), s.os.Title, setting, s.name(replacedBy[setting])).Advise("Set it there"))
			default:
				l.set(v)
			}
		}
	}
}

// reportUnwritten reports what spec.kubelet says of a custom image, unless the user data says the same.
func (s *stack) reportUnwritten(spec []userLayer) {
	for _, l := range spec {
		for _, v := range l.values() {
			onNode := s.winner(v.key)
			if onNode != nil && onNode.rule == imagePods && s.nodeadm != nil {
				onNode = s.nodeadm
			}
			if onNode == nil || !sameAmount(onNode.written(), v.written()) {
				s.drop(finding.SettingOverridden.At(l.location,
					"%.80s %s never reaches the node: with a custom image Karpenter writes nothing, and the image's own value wins",
					v.key, v.written()).Advise("Set it in userData too"))
			}
		}
	}
}

// sameAmount is true of 1Gi and 1024Mi.
func sameAmount(a, b string) bool {
	x, xErr := quantity.Parse(a)
	y, yErr := quantity.Parse(b)
	return a == b || xErr == nil && yErr == nil && x.Cmp(y) == 0
}

func settingOf(key kubelet.Key) kubelet.Key {
	setting, _ := key.Split()
	return setting
}
