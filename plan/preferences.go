package plan

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/internal/nodelabels"
	"github.com/nodesize/nodesize/plan/internal/pack"
)

// preferences is how many of a pod's preferences are taken as required, as Karpenter takes them until the pod finds no node.
type preferences int

const (
	noPreferences preferences = iota
	// hostPreferences are the anti-affinity and the spreads by host, which more nodes can always meet.
	hostPreferences
	allPreferences
)

func (p preferences) cover(topologyKey string) bool {
	return p >= hostPreferences && topologyKey == corev1.LabelHostname || p == allPreferences && isZone(topologyKey)
}

// provisions is true of a pool that launches nodes for Pending pods, which a static one does not.
func (g *Group) provisions() bool {
	return len(g.Nodes) > 0 && nodelabels.MakesPools(g.Nodes[0].Launcher()) && g.MinNodes == 0
}

// preferredRule returns the pod's rule with its heaviest preferred node affinity required too, or nil if that says nothing new.
func (p *planner) preferredRule(spec *corev1.PodSpec, known map[string]*rule) *rule {
	a := spec.Affinity
	if a == nil || a.NodeAffinity == nil || len(a.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution) == 0 {
		return nil
	}
	heaviest := slices.MaxFunc(a.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution,
		func(a, b corev1.PreferredSchedulingTerm) int { return cmp.Compare(a.Weight, b.Weight) }).Preference.MatchExpressions
	decides := func(g Group) bool { return g.provisions() && !slices.ContainsFunc(heaviest, g.assumes) }
	if !slices.ContainsFunc(p.groups, decides) {
		return nil
	}
	required := cmp.Or(requiredAffinity(spec).DeepCopy(), selectorOf(nil))
	for i := range required.NodeSelectorTerms {
		term := &required.NodeSelectorTerms[i]
		term.MatchExpressions = append(term.MatchExpressions, heaviest...)
	}
	stricter := *spec
	stricter.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: required}}
	r, _ := p.ruleOf(&stricter, known) // a preference that is not valid is no rule
	return r
}

// takePreferences starts each pod that a pool could launch a node for with all its preferences.
func (p *planner) takePreferences() {
	pooled := map[*rule]bool{}
	for _, r := range p.rules {
		pooled[r] = slices.ContainsFunc(p.candidates, func(c *candidate) bool {
			g := &p.groups[c.group]
			return r.selected[c.index] && g.provisions() && len(r.untolerated(g.Taints)) == 0
		})
	}
	for _, s := range p.shapes {
		prefersNodes := pooled[s.preferredRule]
		if pooled[s.rule] && (prefersNodes || len(s.preferredAntiAffinity())+len(s.spec.TopologySpreadConstraints) > 0) {
			s.preferences = allPreferences
		}
		s.requiredRule = s.rule
		if prefersNodes {
			s.rule = s.preferredRule
		}
	}
}

func (s *shape) preferredAntiAffinity() []corev1.WeightedPodAffinityTerm {
	if a := s.spec.Affinity; a != nil && a.PodAntiAffinity != nil {
		return a.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution
	}
	return nil
}

// relax drops the shapes' preferences down to a level, and reports whether any had more.
func relax(shapes []*shape, level preferences) (relaxed bool) {
	for _, s := range shapes {
		if s.preferences > level {
			s.preferences, s.rule, relaxed = level, s.requiredRule, true
		}
	}
	return relaxed
}

// leastWeight returns the lowest weight of a pool that may launch a node for the item. Karpenter tries the heaviest first.
func (p *planner) leastWeight(m *model, s *shape, item *pack.Item) int {
	var weights []int
	for b, c := range m.candidates {
		if g := &p.groups[c.group]; g.provisions() && !slices.Contains(weights, g.Weight) && m.Bins[b].Fits(item) > 0 {
			weights = append(weights, g.Weight)
		}
	}
	slices.Sort(weights)
	if s.hasLighterPools = s.fullPools < len(weights)-1; !s.hasLighterPools {
		return 0
	}
	return weights[len(weights)-1-s.fullPools]
}

// overflow opens lighter pools to the shapes that the limits left short of nodes, and reports whether there are any.
// The nodes of the pools with limits stay, since Karpenter has launched them by then.
func (p *planner) overflow(m *model, s *solution, short []*shape) bool {
	short = slices.DeleteFunc(slices.Clone(short), func(s *shape) bool { return !s.hasLighterPools })
	if len(short) == 0 {
		return false
	}
	const mostRounds = 3 // each is a whole plan, so the last opens every pool
	p.overflows++
	for _, shape := range short {
		shape.fullPools++
	}
	for _, shape := range p.shapes {
		if p.overflows == mostRounds {
			shape.fullPools = len(p.groups)
		}
	}
	p.launched = map[*candidate]int{}
	for _, n := range s.Nodes {
		if c := m.candidates[n.Bin]; p.groups[c.group].Weight > 0 && len(c.uses) > 0 {
			p.launched[c]++
		}
	}
	return true
}
