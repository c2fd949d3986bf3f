package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/plan/internal/trial"
)

// defaultZones is how many zones there are if nothing says so.
const defaultZones = 3

// namesZone is true of the labels whose value is the name of the node's zone.
func namesZone(key string) bool {
	return key == corev1.LabelTopologyZone || key == corev1.LabelFailureDomainBetaZone || key == "topology.ebs.csi.aws.com/zone"
}

func isZone(topologyKey string) bool {
	return namesZone(topologyKey) || topologyKey == "topology.k8s.aws/zone-id"
}

// zones returns the names of those that the group launches in, or none if it may launch in any.
func (g *Group) zones() []string {
	if zone, fixed := g.Labels[corev1.LabelTopologyZone]; fixed {
		return []string{zone}
	}
	return g.LabelValues[corev1.LabelTopologyZone]
}

// nameZones takes the zones that the groups name.
// If some group may launch in any, it adds those that pods select, and then numbers the rest.
func (p *planner) nameZones() error {
	var ofGroups, ofPods []string
	open := len(p.groups) == 0
	for i := range p.groups {
		ofGroups, open = append(ofGroups, p.groups[i].zones()...), open || len(p.groups[i].zones()) == 0
	}
	p.zones = slices.Compact(slices.Sorted(slices.Values(ofGroups)))
	if most := cmp.Or(p.Zones, trial.MaxZones); len(p.zones) > most {
		return fmt.Errorf("the groups name %d zones, which is more than %d", len(p.zones), most)
	}
	for _, r := range p.rules {
		for _, q := range slices.Concat(r.terms...) {
			if namesZone(q.Key) && q.Operator == corev1.NodeSelectorOpIn {
				ofPods = append(ofPods, q.Values...)
			}
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(ofPods))) {
		if open && len(p.zones) < cmp.Or(p.Zones, trial.MaxZones) && !slices.Contains(p.zones, name) {
			p.zones = append(p.zones, name)
		}
	}
	for open && len(p.zones) < cmp.Or(p.Zones, defaultZones) {
		p.zones = append(p.zones, fmt.Sprint("zone-", len(p.zones)+1))
	}
	if p.Survive == AnyZone && len(p.zones) < 2 {
		return errors.New("a fleet in one zone cannot survive its loss")
	}
	return nil
}

func (p *planner) zonesWhere(holds func(name string) bool) (zones trial.ZoneSet) {
	for zone, name := range p.zones {
		if holds(name) {
			zones |= trial.Only(zone)
		}
	}
	return zones
}

func (p *planner) zonesOfGroup(g *Group) trial.ZoneSet {
	return p.zonesWhere(func(name string) bool { return len(g.zones()) == 0 || slices.Contains(g.zones(), name) })
}

// zonesOfRule returns those that some term selects. If the plan has none of them, the selector is only assumed to be met.
func (p *planner) zonesOfRule(r *rule) (zones trial.ZoneSet) {
	for _, term := range r.terms {
		onZone := slices.DeleteFunc(slices.Clone(term), func(q corev1.NodeSelectorRequirement) bool { return !namesZone(q.Key) })
		matches := matcher(onZone)
		zones |= p.zonesWhere(func(name string) bool {
			labels := map[string]string{}
			for _, q := range onZone {
				labels[q.Key] = name
			}
			return matches(&candidate{groupLabels: labels})
		})
	}
	return cmp.Or(zones, trial.First(len(p.zones)))
}
