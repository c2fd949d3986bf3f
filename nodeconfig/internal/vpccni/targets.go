package vpccni

import (
	"strconv"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

// readTarget reads one of the variables that say how much the pool keeps ready.
func readTarget(s *model.Scope, t *model.Targets, name string, value document.Node) {
	// Two places agree if one spells out a default.
	unlessDefault := func(c model.Count) model.Count {
		if c.Value == 1 {
			return model.Count{}
		}
		return c
	}
	switch name {
	case "WARM_ENI_TARGET":
		t.WarmENIs = unlessDefault(target(s, t, value))
	case "WARM_PREFIX_TARGET":
		t.WarmPrefixes = unlessDefault(target(s, t, value))
	case "WARM_IP_TARGET":
		t.WarmIPs = target(s, t, value).Value
	case "MINIMUM_IP_TARGET":
		t.MinimumIPs = target(s, t, value).Value
	}
}

func windowsTargets(s *model.Scope, warmPrefixes, warmIPs, minimumIPs document.Node) (t model.Targets) {
	t.WarmPrefixes = target(s, &t, warmPrefixes)
	t.WarmIPs = target(s, &t, warmIPs).Value
	t.MinimumIPs = target(s, &t, minimumIPs).Value
	return t
}

// ciliumTargets reads pre-allocate and min-allocate from the values of Cilium's chart.
func ciliumTargets(s *model.Scope, values document.Node) (t model.Targets) {
	t.WarmIPs = target(s, &t, values.Get("ipam", "nodeSpec", "ipamPreAllocate")).Value
	t.MinimumIPs = target(s, &t, values.Get("ipam", "nodeSpec", "ipamMinAllocate")).Value
	return t
}

// target reads one of t. It decides no node's size, so one that cannot be read only makes t unknown.
func target(s *model.Scope, t *model.Targets, n document.Node) model.Count {
	// No node holds this many, so a higher target acts alike.
	const highest = 1 << 20
	text := new(model.Scope).Text(n)
	number, err := strconv.Atoi(text.Value)
	switch {
	case text.State == model.Unknown:
		t.Unknown = true
		s.Add(finding.NotSized.At(text.At,
			"%s is not known here, so addresses are counted with the CNI's default targets, and subnets are not checked", n.Key()).
			As(finding.Info))
	case text.State == model.Unset:
	case err != nil || number < 0:
		s.Add(finding.SettingIgnored.At(text.At, "The CNI ignores a %s of %.40q", n.Key(), text.Value).
			Advise("Write a whole number, 0 or more"))
	default:
		return model.Count{Value: min(number, highest), Given: true}
	}
	return model.Count{}
}
