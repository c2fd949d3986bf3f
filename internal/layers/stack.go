// Package layers merges the kubelet's settings from the image, the launcher and
// the user, once for all types, and keeps who wrote each value where.
package layers

import (
	"maps"
	"slices"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/kubelet"
)

// Stack is every layer that reaches the kubelet, merged once for all types.
type Stack struct {
	OS       *platform.OS
	Launcher *platform.Launcher
	// PodRule is the launcher's, if it writes to this image.
	PodRule platform.PodRule

	layers []*Origin
	// History holds every value that each key was given, weakest first.
	History map[kubelet.Key][]Value
	// Literals holds the winners that are the same on every type.
	Literals kubelet.Config

	// Nodeadm is the maxPodsExpression in effect, if any.
	Nodeadm *Value
	// SpecPods is the maxPods of Karpenter's spec.kubelet, and SpecLiteral its number if it is no expression.
	SpecPods                     *Value
	SpecLiteral, SpecPodsPerCore int

	// Dropped reports the settings that never reach the kubelet, and Undecodable the layers that it cannot read.
	Dropped     []finding.Finding
	Undecodable []User
}

// Build merges the layers of the image, the launcher, the caller's schedule and the user, whose own come weakest first.
func (s *Stack) Build(users []User, customImage, hasSchedule bool) {
	s.PodRule = s.Launcher.Pods
	if customImage || s.PodRule == platform.LowestOfGroup && !s.OS.SizesItself {
		s.PodRule = platform.LeftToImage
	}
	s.addImage()
	if s.PodRule != platform.LeftToImage && !s.Launcher.HasKubeletSpec {
		// EKS writes a file, and not a flag, so that the user's flags and files both beat it.
		s.addLauncher(s.OS.File)
	}
	if hasSchedule {
		s.layers = append(s.layers, &Origin{Author: BySchedule, Kind: s.OS.File, Formulas: scheduled(ScheduleReservation)})
	}

	var userData, spec, late []User
	for _, l := range users {
		if s.Launcher.Sealed {
			s.Ignore(l, finding.Warning, "has no effect: "+s.Launcher.Title+" takes no kubelet settings")
			continue
		}
		switch s.placeExpression(&l); {
		case l.InSpec:
			spec = append(spec, l)
		case l.Late && s.WritesSpec():
			late = append(late, l)
		default:
			userData = append(userData, l)
		}
	}
	if s.WritesSpec() && s.OS.KarpenterRewrites {
		s.rewrite(userData, spec)
	}
	s.addUsers(userData)
	if s.WritesSpec() {
		// Karpenter's settings follow the user data, and always include maxPods.
		s.addLauncher(s.OS.Usual)
		caller := max(len(spec)-1, 0) // whose own layer stays the last
		s.addUsers(slices.Concat(spec[:caller], late, spec[caller:]))
	}
	s.merge()
	if !s.WritesSpec() {
		s.reportUnwritten(spec)
	}
}

// WritesSpec reports whether Karpenter writes its spec.kubelet to this image.
func (s *Stack) WritesSpec() bool { return s.PodRule == platform.PerType }

func (s *Stack) addImage() {
	image := &Origin{Author: ByImage, Kind: kubelet.BaseFile, Formulas: map[kubelet.Key]Formula{}}
	if s.OS.Reserves {
		image.Formulas = scheduled(ImageReservation)
	}
	if s.OS.SizesItself {
		image.Formulas[kubeletkey.MaxPods] = Formula{Rule: ImagePods}
	}
	if s.OS.WritesEviction {
		image.Config.EvictionHard = map[string]string{
			"memory.available": "100Mi", "nodefs.available": "10%", "nodefs.inodesFree": "5%",
		}
	}
	if s.OS.WritesCgroups {
		image.Config.KubeReservedCgroup, image.Config.SystemReservedCgroup = new("/runtime"), new("/system")
	}
	s.layers = append(s.layers, image)
}

func (s *Stack) addLauncher(kind kubelet.Kind) {
	s.layers = append(s.layers, &Origin{
		Author: ByLauncher, Kind: kind,
		Config:   kubelet.Config{SystemReserved: s.Launcher.SystemReserved},
		Formulas: map[kubelet.Key]Formula{kubeletkey.MaxPods: {Rule: LauncherPods}},
	})
}

func (s *Stack) merge() {
	reservesCPUsByFlag := func(o *Origin) bool { return o.Kind == kubelet.Flags && o.Config.ReservedSystemCPUs != nil }
	if image := &s.layers[0].Config; s.OS.YieldsCgroups && slices.ContainsFunc(s.layers, reservesCPUsByFlag) {
		image.KubeReservedCgroup, image.SystemReservedCgroup = nil, nil
	}
	layers := make([]kubelet.Layer, len(s.layers))
	for i, o := range s.layers {
		layers[i] = kubelet.Layer{Kind: o.Kind, Config: o.Config, Deferred: slices.Collect(maps.Keys(o.Formulas))}
	}
	merged := kubelet.Merge(s.OS.Kubelet, layers...)

	s.Literals, s.History = merged.Config, map[kubelet.Key][]Value{}
	defaults := &Origin{Author: ByKubelet}
	for key, assignments := range merged.History {
		for _, a := range assignments {
			v := Value{Origin: defaults, Key: key, Text: a.Text, Removed: a.Removed}
			if a.Layer != kubelet.Defaults {
				v.Origin = s.layers[a.Layer]
			} else if before := s.Last(key); before != nil && before.Removed {
				v.Origin = &Origin{Author: ByKubelet, Location: before.Location}
			}
			if a.Deferred {
				v.Formula = v.Formulas[key]
			}
			s.History[key] = append(s.History[key], v)
		}
	}
}

// Keys lists all that was ever set, in a stable order.
func (s *Stack) Keys() []kubelet.Key { return slices.Sorted(maps.Keys(s.History)) }

// Last returns what last set or removed a key, or nil.
func (s *Stack) Last(key kubelet.Key) *Value {
	if history := s.History[key]; len(history) > 0 {
		return &history[len(history)-1]
	}
	return nil
}

// Winner returns the value that a key ends up with, or nil if it has none.
func (s *Stack) Winner(key kubelet.Key) *Value {
	if v := s.Last(key); v != nil && !v.Removed {
		return v
	}
	return nil
}

// LocationOf returns where a key was last set or removed.
func (s *Stack) LocationOf(key kubelet.Key) finding.Location { return s.Last(key).Where() }

// Where returns the place of a value, which may be nil.
func (v *Value) Where() finding.Location {
	if v == nil {
		return finding.Location{}
	}
	return v.Location
}
