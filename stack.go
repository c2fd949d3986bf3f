package nodesize

import (
	"maps"
	"slices"

	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/maxpods"
)

// placeholder stands for a value that differs by type, so that the layers are merged once and not for each node.
const placeholder = "1"

// stack is every layer that reaches the kubelet, merged.
type stack struct {
	settings *Settings
	os       *osRules
	layers   []kubelet.Layer
	origins  []origin
	merged   kubelet.Merged

	// nodeadm holds the maxPodsExpression in effect. Karpenter's own pod count
	// comes from launcherPods, if it has one, and launcherPodsPerCore.
	nodeadm, launcherPods origin
	launcherLiteral       *int32
	launcherPodsPerCore   int

	// dropped reports the settings that never reach the kubelet.
	dropped []Finding
}

func newStack(settings *Settings, os *osRules) *stack {
	s := &stack{settings: settings, os: os}
	s.addImage()
	if settings.Launcher == Managed && os.sizesItself && !settings.CustomImage {
		// EKS writes a file, and not a flag, so that the user's flags and files both beat it.
		s.add(origin{author: byGroup, kind: os.file}, kubelet.Config{MaxPods: new(int32(1))})
	}
	if settings.Schedule != nil {
		s.add(origin{author: bySchedule, kind: os.file}, kubelet.Config{KubeReserved: scheduledReservations()})
	}

	layers := settings.Layers
	if settings.Launcher == Karpenter {
		// Karpenter's settings follow the user data, and always include maxPods.
		layers = nil
		for _, layer := range settings.Layers {
			if layer.Via == ViaLauncher {
				layers = append(layers, layer)
			} else {
				s.addUser(byUser, layer)
			}
		}
		if s.launcherWrites() {
			s.add(origin{author: byKarpenter, kind: os.usual}, kubelet.Config{MaxPods: new(int32(1))})
		}
	}
	for _, layer := range layers {
		s.addUser(byUser, layer)
	}
	s.addUser(byCaller, Layer{Kubelet: settings.Kubelet, Expressions: settings.Expressions})

	if os.yieldsCgroups && slices.ContainsFunc(s.layers, reservesCPUsByFlag) {
		s.layers[0].Config.KubeReservedCgroup, s.layers[0].Config.SystemReservedCgroup = nil, nil
	}
	s.merged = kubelet.Merge(os.platform, s.layers...)
	return s
}

func reservesCPUsByFlag(l kubelet.Layer) bool {
	return l.Kind == kubelet.Flags && l.Config.ReservedSystemCPUs != nil
}

func (s *stack) predictsAsKarpenter() bool { return s.settings.Estimate == EstimateKarpenter }

func (s *stack) launcherWrites() bool { return !s.settings.CustomImage || s.predictsAsKarpenter() }

func (s *stack) add(o origin, c kubelet.Config) {
	if s.predictsAsKarpenter() && o.author != byImage {
		o.kind = kubelet.DropIn // Karpenter takes every map to merge
	}
	s.layers = append(s.layers, kubelet.Layer{Kind: o.kind, Config: c})
	s.origins = append(s.origins, o)
}

func scheduledReservations() map[string]string {
	return map[string]string{"cpu": placeholder, "memory": placeholder, "ephemeral-storage": placeholder}
}

func (s *stack) addImage() {
	var c kubelet.Config
	if s.os.sizesItself {
		c.MaxPods = new(int32(1))
	}
	// Karpenter predicts Amazon Linux's figures for every OS.
	if s.os.sizesItself || s.predictsAsKarpenter() {
		c.KubeReserved = scheduledReservations()
	}
	if s.os.writesEviction || s.predictsAsKarpenter() {
		c.EvictionHard = amazonLinuxEviction()
	}
	if s.os.writesCgroups {
		c.KubeReservedCgroup, c.SystemReservedCgroup = new("/runtime"), new("/system")
	}
	s.add(origin{author: byImage, kind: kubelet.BaseFile}, c)
}

func (s *stack) addUser(who author, layer Layer) {
	o := origin{author: who, via: layer.Via, location: layer.Location, kind: s.os.usual}
	switch layer.Via {
	case ViaConfig:
		o.kind = s.os.file
	case ViaFlags:
		o.kind = kubelet.Flags
	case ViaLauncher:
	}
	c := cloneConfig(layer.Kubelet)
	o.addReservations(&c, kubelet.KubeReserved, layer.Expressions.KubeReserved)
	o.addReservations(&c, kubelet.SystemReserved, layer.Expressions.SystemReserved)
	throughKarpenter := s.settings.Launcher == Karpenter && layer.Via == ViaLauncher
	if e := layer.Expressions.MaxPods; e != nil && throughKarpenter && c.MaxPods == nil {
		o.maxPods, c.MaxPods = e, new(int32(1))
	} else if e != nil && throughKarpenter {
		s.dropped = append(s.dropped, newFinding(FindingSettingOverridden, Warning, o.location,
			"The expression %s loses to maxPods %d: Karpenter has one field for both. Remove one of them", textOf(e), *c.MaxPods))
	}

	switch {
	case throughKarpenter && !s.launcherWrites():
		s.drop(&o, c, FindingSettingOverridden, Warning, "never reaches the node: with a custom image Karpenter writes nothing, and the image's own value wins. Set it in userData too")
		return
	case s.settings.Launcher == Karpenter && !throughKarpenter && s.predictsAsKarpenter():
		s.drop(&o, c, FindingSettingIgnored, Info, "is in the user data, which Karpenter's arithmetic does not read")
		return
	case c.PodsPerCore != nil && !s.os.hasPodsPerCore:
		s.drop(&o, kubelet.Config{PodsPerCore: c.PodsPerCore}, FindingSettingIgnored, Warning, "has no effect on "+s.os.title+". Use maxPods")
		c.PodsPerCore = nil
	}
	if throughKarpenter {
		s.noteKarpenterPods(o, c)
	} else if e := layer.Expressions.MaxPods; e != nil {
		s.setNodeadm(o, e)
	}
	if who == byCaller {
		s.addAsFlagsWhereNeeded(o, &c)
	}
	s.add(o, c)
}

func (o *origin) addReservations(c *kubelet.Config, setting kubelet.Key, expressions map[string]ReservationExpression) {
	for resource, e := range expressions {
		if e == nil {
			continue
		}
		if o.reservations == nil {
			o.reservations = map[kubelet.Key]ReservationExpression{}
		}
		o.reservations[setting.Entry(resource)] = e
		_ = c.Set(setting.Entry(resource), placeholder) // any entry of a map can be set
	}
}

func (s *stack) noteKarpenterPods(o origin, c kubelet.Config) {
	if c.MaxPods != nil {
		s.launcherPods, s.launcherLiteral = o, c.MaxPods
	}
	if c.PodsPerCore != nil {
		s.launcherPodsPerCore = int(*c.PodsPerCore)
	}
}

func (s *stack) setNodeadm(o origin, e maxpods.Expression) {
	o.maxPods = e
	switch {
	case !s.os.hasExpression:
		s.dropped = append(s.dropped, newFinding(FindingSettingIgnored, Warning, o.location,
			"maxPodsExpression %s has no effect on %s: only nodeadm reads it. Use maxPods", textOf(e), s.os.title))
		return
	case s.nodeadm.maxPods != nil && o.author == byUser && textOf(s.nodeadm.maxPods) != textOf(e):
		s.dropped = append(s.dropped, newFinding(FindingSettingOverridden, Warning, s.nodeadm.location,
			"maxPodsExpression %s loses to the later %s%s. Remove one of them", textOf(s.nodeadm.maxPods), textOf(e), o.location.inParentheses()))
	}
	s.nodeadm = o
}

// addAsFlagsWhereNeeded moves to the command line those of the caller's values that a layer's flag would beat.
func (s *stack) addAsFlagsWhereNeeded(o origin, c *kubelet.Config) {
	flagged := map[kubelet.Key]bool{}
	for _, layer := range s.layers {
		if layer.Kind == kubelet.Flags {
			for _, v := range layer.Config.Values() {
				setting, _ := v.Key.Split()
				flagged[setting] = true
			}
		}
	}
	var flags kubelet.Config
	for _, v := range c.Values() {
		if setting, _ := v.Key.Split(); flagged[setting] {
			_ = flags.Set(v.Key, v.Text) // Set takes whatever Values gave
		}
	}
	o.kind = kubelet.Flags
	s.add(o, flags)
}

func (s *stack) drop(o *origin, c kubelet.Config, id FindingID, severity Severity, why string) {
	for _, v := range c.Values() {
		s.dropped = append(s.dropped, newFinding(id, severity, o.location, "%.80s %s %s", v.Key, o.show(v.Key, v.Text), why))
	}
}

func cloneConfig(c kubelet.Config) kubelet.Config {
	for _, entries := range []*map[string]string{
		&c.KubeReserved, &c.SystemReserved, &c.EvictionHard, &c.EvictionSoft, &c.EvictionSoftGracePeriod, &c.EvictionMinimumReclaim,
	} {
		*entries = maps.Clone(*entries)
	}
	for _, number := range []**int32{&c.MaxPods, &c.PodsPerCore} {
		if *number != nil {
			*number = new(**number)
		}
	}
	return c
}
