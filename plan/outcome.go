package plan

import (
	"cmp"
	"slices"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/plan/internal/pack"
	"github.com/nodesize/nodesize/plan/internal/trial"
)

// addNodes adds the solution's nodes, with equal ones together, and returns their candidates.
func (p *planner) addNodes(plan *Plan, m *model, s *solution) (used []*candidate) {
	zoned := s.problem.NeedsZones()
	byShare := func(a, b pack.Share) int { return cmp.Or(a.Item-b.Item, b.Count-a.Count) }
	compare := func(a, b int) int {
		order := s.Nodes[a].Bin - s.Nodes[b].Bin
		if zoned {
			order = cmp.Or(order, s.Nodes[a].Zone-s.Nodes[b].Zone)
		}
		return cmp.Or(order, slices.CompareFunc(s.Held[a], s.Held[b], byShare))
	}
	hosts := make([]int, len(s.Nodes))
	for host := range hosts {
		hosts[host] = host
	}
	slices.SortFunc(hosts, compare)
	names := make([]string, len(s.members))
	for w, member := range s.members {
		names[w] = member.fullName()
	}
	for len(hosts) > 0 {
		host, count := hosts[0], 1
		for count < len(hosts) && compare(host, hosts[count]) == 0 {
			count++
		}
		c, requested := m.candidates[s.Nodes[host].Bin], amounts{}
		nodes := Nodes{Group: c.group, Node: c.node, Count: count, Pods: make(map[string]int, len(s.Held[host]))}
		if zoned {
			nodes.Zone = p.zones[s.Nodes[host].Zone]
		}
		for _, share := range s.Held[host] {
			nodes.Pods[names[share.Item]] += share.Count
			for name, amount := range s.members[share.Item].shape.requests {
				requested[name] += amount * int64(share.Count)
			}
		}
		nodes.PodAddresses = int(requested[resourceAddresses] + c.taken[resourceAddresses])
		plan.Spend.add(c, requested, count)
		plan.Nodes, used, hosts = append(plan.Nodes, nodes), append(used, c), hosts[count:]
	}
	return slices.Compact(used)
}

// addLeftOver reports the pods that some type holds, and that the fleet does not.
func (p *planner) addLeftOver(plan *Plan, m *model, s *solution) {
	placed := make([]int, len(s.members))
	for _, shares := range s.Held {
		for _, share := range shares {
			placed[share.Item] += share.Count
		}
	}
	for _, pod := range s.Pinned.Barred {
		s.members[pod.Workload].barred++
	}
	otherwise := "its topology spread or anti-affinity"
	if s.Untried {
		otherwise = "the limit on the planner's work, which a fleet this large passes"
	}
	for w, member := range s.members {
		if member.barred > 0 {
			plan.leaveOut(member.Workload, member.barred, "No zone is left for some pods", p.whyBarred(member.shape))
		}
		if left := member.Replicas - member.barred - placed[w]; left > 0 {
			reason := cmp.Or(p.whyLeftOver(m, s.problem.Workloads[w].Item), otherwise)
			plan.leaveOut(member.Workload, left, "No node is left for some pods", reason)
		}
	}
}

func (p *planner) whyBarred(s *shape) string {
	constraint := "topology spread"
	if len(s.beyondNode.Shuns) > 0 {
		constraint = "anti-affinity"
	}
	zones := p.zonesNamed(s.beyondNode.Zones)
	return constraint + " over the zones " + spelling.First(zones, 6)
}

func (p *planner) zonesNamed(zones trial.ZoneSet) (names []string) {
	for zone, name := range p.zones {
		if zones.Has(zone) {
			names = append(names, name)
		}
	}
	return names
}

// shortfalls reports where the fleet does less than it should.
func (p *planner) shortfalls(s *solution) (findings []finding.Finding) {
	report := func(pods []trial.Pending, severity finding.Severity, format string, operands ...any) {
		var shapes grouped[*shape]
		for _, pod := range pods {
			shapes.add(s.members[pod.Workload].shape, nil)
		}
		if len(pods) > 0 {
			at := s.members[pods[0].Workload].Location
			findings = append(findings, finding.PodDoesNotFit.At(at, format, append(operands, namesOf(shapes.keys))...).As(severity))
		}
	}
	report(s.Pinned.PendingByLoss, finding.Error,
		"The limits allow no fleet that survives the loss of a %s: no room would be left for some pods of %s", p.Survive)
	report(s.Pinned.BarredByLoss, finding.Warning,
		"After the loss of a %s, their own constraints leave no zone for some pods of %s", p.Survive)
	report(s.stranded(), finding.Warning, "In trials the default scheduler left %.1f pods Pending on average, because others took "+
		"their room first. Higher limits, a higher priority or nodes of their own would help the pods of %s", s.Pending)
	if s.Untried {
		findings = append(findings, finding.ConstraintNotApplied.At(finding.Location{},
			"The fleet is too large to try against the default scheduler, so it could need more nodes"))
	}
	if count := len(s.Nodes); count > 0 && count < p.MinNodes {
		findings = append(findings, finding.ConstraintNotApplied.At(finding.Location{},
			"The groups' limits allow only %d nodes, and not the %d that were asked for", count, p.MinNodes))
	}
	return findings
}
