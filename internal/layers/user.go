package layers

import (
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/maxpods"
)

// User is a user's layer on its way to the kubelet, which not all of it may reach.
type User struct {
	*Origin
	// Expression is for max pods: Karpenter's if the layer is in spec.kubelet, and otherwise nodeadm's.
	Expression maxpods.Expression
	// Refusal is why the kubelet cannot decode the layer.
	Refusal error
	// Late says that the node reads it after all user data.
	Late bool

	nodeadm *Value
}

// placeExpression gives the layer's expression for max pods to the program that reads it.
func (s *Stack) placeExpression(l *User) {
	switch e := l.Expression; {
	case e == nil:
	case !l.InSpec:
		l.nodeadm = &Value{Origin: l.Origin, Key: "maxPodsExpression", Formula: Formula{Rule: ImagePods, Pods: readAs("nodeadm", e)}}
	case l.Config.MaxPods == nil:
		l.Formulas[kubeletkey.MaxPods] = Formula{Rule: PodsExpression, Pods: readAs("karpenter", e)}
	default:
		s.Drop(finding.SettingOverridden.At(l.Location,
			"The expression %s loses to maxPods %d: Karpenter has one field for both", textOf(e), *l.Config.MaxPods).
			Advise("Remove one of them"))
	}
}

// Drop reports a setting that never reaches the node.
func (s *Stack) Drop(f finding.Finding) { s.Dropped = append(s.Dropped, f) }

// Ignore reports each value of a layer that is not added.
func (s *Stack) Ignore(l User, severity finding.Severity, why string) {
	s.placeExpression(&l)
	values := l.values()
	if l.nodeadm != nil {
		values = append(values, *l.nodeadm)
	}
	for _, v := range values {
		s.Drop(finding.SettingIgnored.At(l.Location, "%.80s %s %s", v.Key, v.Written(), why).As(severity))
	}
}

func (s *Stack) addUsers(layers []User) {
	for _, l := range layers {
		if l.Refusal != nil {
			s.Undecodable = append(s.Undecodable, l)
		}
		if n := l.Config.PodsPerCore; n != nil && !s.OS.HasPodsPerCore {
			s.Drop(finding.SettingIgnored.At(l.Location, "podsPerCore %d has no effect on %s", *n, s.OS.Title).
				Advise("Use maxPods"))
			l.Config.PodsPerCore = nil
		}
		if l.InSpec {
			s.noteSpec(l.Origin)
		}
		if l.nodeadm != nil {
			s.setNodeadm(l.nodeadm)
		}
		if l.Author == ByCaller {
			s.addAsFlagsWhereNeeded(l.Origin)
		}
		s.layers = append(s.layers, l.Origin)
	}
}

func (s *Stack) noteSpec(o *Origin) {
	for _, v := range o.values() {
		if v.Key == kubeletkey.MaxPods {
			s.SpecPods = &v
		}
	}
	if n := o.Config.MaxPods; n != nil {
		s.SpecLiteral = int(*n)
	}
	if n := o.Config.PodsPerCore; n != nil {
		s.SpecPodsPerCore = int(*n)
	}
}

func (s *Stack) setNodeadm(v *Value) {
	switch earlier := s.Nodeadm; {
	case !s.OS.HasExpression:
		s.Drop(finding.SettingIgnored.At(v.Location,
			"maxPodsExpression %s has no effect on %s: only nodeadm reads it", v.Written(), s.OS.Title).Advise("Use maxPods"))
		return
	case earlier != nil && v.Author == ByFile && earlier.Written() != v.Written():
		s.Drop(finding.SettingOverridden.At(earlier.Location,
			"maxPodsExpression %s loses to the later %s%s", earlier.Written(), v.Written(), inParentheses(v.Location)).
			Advise("Remove one of them"))
	}
	s.Nodeadm = v
}

// addAsFlagsWhereNeeded repeats on the command line those of the caller's values that a layer's flag would beat.
func (s *Stack) addAsFlagsWhereNeeded(caller *Origin) {
	flagged := map[kubelet.Key]bool{}
	for _, o := range s.layers {
		if o.Kind == kubelet.Flags {
			for _, v := range o.values() {
				flagged[SettingOf(v.Key)] = true
			}
		}
	}
	flags := &Origin{Author: ByCaller, Kind: kubelet.Flags, InSpec: caller.InSpec, Formulas: map[kubelet.Key]Formula{}}
	for _, v := range caller.values() {
		if flagged[SettingOf(v.Key)] {
			flags.set(v)
		}
	}
	s.layers = append(s.layers, flags)
}

// rewrite takes from the user data what Karpenter loses when it writes that file anew:
// each map that spec.kubelet has too, and reserved CPUs, for which it has no field.
func (s *Stack) rewrite(userData, spec []User) {
	replacedBy, InSpec := map[kubelet.Key]*Origin{}, map[kubelet.Key]bool{}
	for _, l := range spec {
		for _, v := range l.values() {
			replacedBy[SettingOf(v.Key)], InSpec[v.Key] = l.Origin, true
		}
	}
	for _, l := range userData {
		if l.Kind == kubelet.Flags {
			continue
		}
		values := l.values()
		l.Config, l.Formulas = kubelet.Config{}, map[kubelet.Key]Formula{}
		for _, v := range values {
			setting, entry := v.Key.Split()
			switch {
			case v.Key == kubeletkey.ReservedSystemCPUs:
				s.Drop(finding.SettingIgnored.At(l.Location,
					"reserved-cpus %s never reaches the node: Karpenter writes settings.kubernetes anew without it", v.Written()).
					Advise("Reserve cpu in spec.kubelet.systemReserved"))
			case entry != "" && replacedBy[setting] != nil && !InSpec[v.Key]:
				s.Drop(finding.SettingOverridden.At(l.Location,
					"%.80s %s never reaches the node: on %s, Karpenter replaces the whole of %s with that of %s",
					v.Key, v.Written(), s.OS.Title, setting, s.Describe(replacedBy[setting])).Advise("Set it there"))
			default:
				l.set(v)
			}
		}
	}
}

// reportUnwritten reports what spec.kubelet says of a custom image, unless the user data says the same.
func (s *Stack) reportUnwritten(spec []User) {
	for _, l := range spec {
		for _, v := range l.values() {
			onNode := s.Winner(v.Key)
			if onNode != nil && onNode.Rule == ImagePods && s.Nodeadm != nil {
				onNode = s.Nodeadm
			}
			if onNode == nil || !SameAmount(onNode.Written(), v.Written()) {
				s.Drop(finding.SettingOverridden.At(l.Location,
					"%.80s %s never reaches the node: with a custom image Karpenter writes nothing, and the image's own value wins",
					v.Key, v.Written()).Advise("Set it in userData too"))
			}
		}
	}
}

// SameAmount is true of 1Gi and 1024Mi.
func SameAmount(a, b string) bool {
	x, xErr := quantity.Parse(a)
	y, yErr := quantity.Parse(b)
	return a == b || xErr == nil && yErr == nil && x.Cmp(y) == 0
}

// SettingOf returns the map that a key is an entry of, or else the key itself.
func SettingOf(key kubelet.Key) kubelet.Key {
	setting, _ := key.Split()
	return setting
}
