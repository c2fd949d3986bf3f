package plan

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// marker numbers the reasons for which two pods share no node.
type marker struct {
	next int
	// work counts comparisons, of which odd input could need the square of its size.
	work int
}

const maxMarkerWork = 10_000_000

// separate keeps every pod of a off the nodes of every other pod of b. It also calls record with what it gives each.
func (m *marker) separate(a, b []*shape, record ...func(s *shape, mark, shun int)) {
	if len(a) == 0 || len(b) == 0 {
		return
	}
	for side, shapes := range [][]*shape{a, b} {
		mark, shun := m.next+side, m.next+1-side
		for _, s := range shapes {
			s.marks, s.shuns = append(s.marks, mark), append(s.shuns, shun)
			for _, also := range record {
				also(s, mark, shun)
			}
		}
	}
	m.next, m.work = m.next+2, m.work+len(a)+len(b)
}

func (s *shape) conflictsWith(other *shape) bool {
	return slices.ContainsFunc(s.shuns, func(mark int) bool {
		_, has := slices.BinarySearch(other.marks, mark)
		return has
	})
}

func (p *planner) markConflicts() error {
	var m marker
	all := slices.Concat(p.shapes, p.daemons)
	for _, s := range all {
		s.marks, s.shuns, s.labelMarks, s.beyondNode = nil, nil, nil, nil
	}
	m.byHostPorts(all)
	m.byAntiAffinity(&selectable{all: all})
	p.spreads = m.bySpreads(&selectable{all: p.shapes})
	m.byAssumedLabels(p.shapes, p.groups)
	if m.work > maxMarkerWork {
		return fmt.Errorf("anti-affinity, spreads and node labels relate more than the limit of %d pairs of workloads", maxMarkerWork)
	}
	for _, s := range all {
		slices.Sort(s.marks)
		slices.Sort(s.shuns)
	}
	return nil
}

// grouped collects shapes under keys, and keeps the keys in the order in which they came.
type grouped[K comparable] struct {
	keys   []K
	shapes map[K][]*shape
}

func (g *grouped[K]) add(key K, s *shape) {
	if g.shapes == nil {
		g.shapes = map[K][]*shape{}
	}
	if g.shapes[key] == nil {
		g.keys = append(g.keys, key)
	}
	g.shapes[key] = append(g.shapes[key], s)
}

type hostPort struct {
	// address is "" for all of the node's.
	address  string
	protocol corev1.Protocol
	number   int32
}

// hostPorts leaves out those of init containers that are not sidecars, as the scheduler does.
func hostPorts(spec *corev1.PodSpec) []hostPort {
	var ports []hostPort
	sidecars := slices.DeleteFunc(slices.Clone(spec.InitContainers), func(c corev1.Container) bool {
		return c.RestartPolicy == nil || *c.RestartPolicy != corev1.ContainerRestartPolicyAlways
	})
	for _, c := range slices.Concat(spec.Containers, sidecars) {
		for _, port := range c.Ports {
			if port.HostIP == "0.0.0.0" {
				port.HostIP = ""
			}
			if port.HostPort > 0 {
				ports = append(ports, hostPort{port.HostIP, cmp.Or(port.Protocol, corev1.ProtocolTCP), port.HostPort})
			}
		}
	}
	return ports
}

func (m *marker) byHostPorts(shapes []*shape) {
	var users grouped[hostPort]
	for _, s := range shapes {
		for _, port := range s.ports {
			users.add(port, s)
		}
	}
	for _, port := range users.keys {
		m.separate(users.shapes[port], users.shapes[port])
		if port.address != "" {
			m.separate(users.shapes[port], users.shapes[hostPort{"", port.protocol, port.number}])
		}
	}
}

// byAssumedLabels parts pods that no one node could suit, such as those of two zones. Where the
// labels of the nodes are known they are apart already, but here it holds for assumed labels too.
func (m *marker) byAssumedLabels(shapes []*shape, groups []Group) {
	var askers grouped[string]
	requirements := map[string]corev1.NodeSelectorRequirement{}
	for _, s := range shapes {
		for _, q := range s.rule.terms[0] {
			if m.work += len(s.rule.terms); m.work > maxMarkerWork {
				return
			}
			if s.rule.inEveryTerm(q) && !followsFromType(q.Key) {
				key := fmt.Sprintf("%q", q)
				requirements[key] = q
				askers.add(key, s)
			}
		}
	}
	for i, a := range askers.keys {
		if m.work += i; m.work > maxMarkerWork {
			return
		}
		var others []*shape
		for _, b := range askers.keys[:i] {
			if excludeEachOther(requirements[a], requirements[b]) {
				others = append(others, askers.shapes[b]...)
			}
		}
		q := requirements[a]
		assumed := !namesZone(q.Key) && slices.ContainsFunc(groups, func(g Group) bool { return g.assumes(q) })
		m.separate(askers.shapes[a], others, func(s *shape, mark, _ int) {
			if assumed {
				s.labelMarks = append(s.labelMarks, mark)
			}
		})
	}
}

// excludeEachOther reports whether no node can meet both requirements.
func excludeEachOther(a, b corev1.NodeSelectorRequirement) bool {
	rulesOut := func(a, b corev1.NodeSelectorRequirement) bool {
		listed := func(value string) bool { return slices.Contains(b.Values, value) }
		switch {
		case b.Operator == corev1.NodeSelectorOpDoesNotExist:
			return a.Operator != corev1.NodeSelectorOpDoesNotExist && a.Operator != corev1.NodeSelectorOpNotIn
		case a.Operator != corev1.NodeSelectorOpIn:
			return false
		case b.Operator == corev1.NodeSelectorOpNotIn:
			return !slices.ContainsFunc(a.Values, func(value string) bool { return !listed(value) })
		}
		return b.Operator == corev1.NodeSelectorOpIn && !slices.ContainsFunc(a.Values, listed)
	}
	return a.Key == b.Key && (rulesOut(a, b) || rulesOut(b, a))
}
