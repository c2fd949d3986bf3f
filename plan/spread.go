package plan

import (
	"encoding/json"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodesize/nodesize/plan/internal/trial"
)

// spread is a topology spread constraint that keeps pods off nodes. Pods that say the same share one.
type spread struct {
	byZone              bool
	maxSkew, minDomains int
	scope
}

// scope is the nodes that a spread counts.
type scope struct {
	rule                         *rule
	honorsAffinity, honorsTaints bool
}

// obeys is true of a constraint that the plan holds the pod to.
func (s *shape) obeys(c *corev1.TopologySpreadConstraint) bool {
	_, err := metav1.LabelSelectorAsSelector(c.LabelSelector)
	isKnown := c.TopologyKey == corev1.LabelHostname || isZone(c.TopologyKey)
	return (c.WhenUnsatisfiable != corev1.ScheduleAnyway || s.preferences.cover(c.TopologyKey)) && isKnown && err == nil
}

// bySpreads returns the shapes' spreads, and tells each shape which it obeys and which count it.
func (m *marker) bySpreads(shapes *selectable) []spread {
	type likeness struct {
		spread
		selector string
	}
	var spreads []spread
	known := map[likeness]int{}
	for _, s := range shapes.all {
		for _, c := range s.spec.TopologySpreadConstraints {
			if !s.obeys(&c) || m.work > maxMarkerWork {
				continue
			}
			term := s.resolved(corev1.PodAffinityTerm{LabelSelector: c.LabelSelector, MatchLabelKeys: c.MatchLabelKeys})
			if s.preferences > noPreferences && c.TopologyKey == corev1.LabelHostname {
				// Karpenter can always launch one more node, so it takes the emptiest to have no pod.
				c.MinDomains = new(int32(math.MaxInt32))
				if c.MaxSkew == 1 {
					m.separate([]*shape{s}, m.selectedBy(term, &selectable{all: []*shape{s}}))
				}
			}
			selector, _ := json.Marshal(term) // plain data always encodes
			like := likeness{spreadOf(&c, s.rule), string(selector)}
			if _, seen := known[like]; !seen {
				for _, counted := range m.selectedBy(term, shapes) {
					counted.topology().CountsIn = append(counted.topology().CountsIn, len(spreads))
				}
				known[like], spreads = len(spreads), append(spreads, like.spread)
			}
			s.topology().Obeys = append(s.topology().Obeys, known[like])
		}
	}
	return spreads
}

func spreadOf(c *corev1.TopologySpreadConstraint, r *rule) spread {
	s := spread{byZone: isZone(c.TopologyKey), maxSkew: max(int(c.MaxSkew), 1), scope: scope{rule: r}}
	if c.MinDomains != nil {
		s.minDomains = int(*c.MinDomains)
	}
	s.honorsAffinity = c.NodeAffinityPolicy == nil || *c.NodeAffinityPolicy == corev1.NodeInclusionPolicyHonor
	s.honorsTaints = c.NodeTaintsPolicy != nil && *c.NodeTaintsPolicy == corev1.NodeInclusionPolicyHonor
	return s
}

func (s *shape) topology() *trial.Topology {
	if s.beyondNode == nil {
		s.beyondNode = &trial.Topology{}
	}
	return s.beyondNode
}

// addSpreads gives the trial the spreads, each with the types and the zones that it counts.
func (p *planner) addSpreads(t *trial.Problem, candidates []*candidate, zonesOf map[*rule]trial.ZoneSet) {
	scopes := map[scope]int{}
	for _, s := range p.spreads {
		if _, seen := scopes[s.scope]; !seen {
			counts := make([]bool, len(candidates))
			for b, c := range candidates {
				counts[b] = (!s.honorsAffinity || s.rule.selected[c.index]) &&
					(!s.honorsTaints || len(s.rule.untolerated(p.groups[c.group].Taints)) == 0)
			}
			scopes[s.scope], t.Scopes = len(t.Scopes), append(t.Scopes, counts)
		}
		zones := trial.First(t.Zones)
		if s.honorsAffinity {
			zones = zonesOf[s.rule]
		}
		t.Spreads = append(t.Spreads,
			trial.Spread{ByZone: s.byZone, MaxSkew: s.maxSkew, MinDomains: s.minDomains, Scope: scopes[s.scope], Zones: zones})
	}
}

// nodesForSpreads is the least number of nodes that any workload's own spread asks for.
// While a domain is empty, the others hold no more than the skew.
func nodesForSpreads(t *trial.Problem) (nodes int) {
	for _, w := range t.Workloads {
		if w.Topology == nil {
			continue
		}
		for _, i := range w.Topology.Obeys {
			s := &t.Spreads[i]
			domains := s.MinDomains
			if s.ByZone {
				domains = w.Topology.Zones.Count()
			}
			if slices.Contains(w.Topology.CountsIn, i) {
				nodes = max(nodes, min(domains, (w.Count+s.MaxSkew-1)/s.MaxSkew))
			}
		}
	}
	return nodes
}
