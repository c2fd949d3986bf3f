package plan

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/platform"
)

// describe turns a solution back into nodes that hold workloads.
func (p *planner) describe(m *model, s *solution) *Plan {
	plan := &Plan{
		USDPerHour: dollars(s.Price), TightUSDPerHour: dollars(s.tight), LowerBoundUSDPerHour: dollars(s.bound),
		PendingPods: s.Pending, Trials: s.Trials,
	}
	used := p.addNodes(plan, m, s)
	slices.SortStableFunc(plan.Nodes, func(a, b Nodes) int {
		return cmp.Or(a.Group-b.Group, cmp.Compare(b.Node.Instance.USDPerHour, a.Node.Instance.USDPerHour))
	})
	for _, part := range []*float64{&plan.Spend.Pods, &plan.Spend.DaemonSets, &plan.Spend.Reserved, &plan.Spend.Idle} {
		*part = dollars(*part)
	}
	for _, single := range s.Singles {
		c := m.candidates[single.Nodes[0].Bin]
		plan.SingleType = append(plan.SingleType, SingleType{
			Group: c.group, Node: c.node, Count: len(single.Nodes), USDPerHour: dollars(single.Price),
		})
	}

	reasons := map[string]string{}
	for _, s := range m.misfits {
		if s.assumed {
			continue
		}
		key := s.likeness()
		if reasons[key] == "" {
			reasons[key] = p.whyNoFit(s)
		}
		for _, w := range s.workloads {
			plan.leaveOut(w.Workload, w.Replicas, "No allowed type holds a pod", reasons[key])
		}
	}
	for _, s := range p.shapes {
		if c := m.squeezed[s]; c != nil {
			plan.Findings = append(plan.Findings, p.mayNotFit(s, c))
		}
	}
	p.addLeftOver(plan, m, s)
	plan.Findings = slices.Concat(plan.Findings, p.shortfalls(s), p.unapplied(), p.uncertainDaemons(used))
	return plan
}

func (plan *Plan) leaveOut(w *Workload, count int, problem, reason string) {
	f := finding.PodDoesNotFit.At(w.Location, "%s of %.300s. In the way: %s", problem, w.fullName(), reason)
	if w.Assumed {
		f = f.As(finding.Warning).Advise("The cluster is taken to run these pods, as it does by default")
	} else {
		plan.Unplaced = append(plan.Unplaced, Unplaced{w.fullName(), count, reason})
	}
	plan.Findings = append(plan.Findings, f)
}

func (p *planner) mayNotFit(s *shape, c *candidate) finding.Finding {
	name := measured[max(0, slices.IndexFunc(measured, func(name corev1.ResourceName) bool { return s.requests[name] > p.free(c, name) }))]
	return finding.PodMayNotFit.At(s.workloads[0].Location,
		"The pods of %s fit %s by its allocatable %s, but need %s more than its floor, so they may stay Pending on some such nodes",
		namesOf([]*shape{s}), c.node.Instance.InstanceType, name, printed(name, s.requests[name]-p.free(c, name))).
		Advise("Request less, or allow a larger type")
}

func (s *Spend) add(c *candidate, requested amounts, nodes int) {
	info := &c.node.Instance
	type part struct {
		name  corev1.ResourceName
		whole int64
	}
	parts := []part{
		{corev1.ResourceCPU, c.node.Capacity.CPUMilli},
		{corev1.ResourceMemory, max(info.MemoryMiB<<20, c.node.Capacity.MemoryBytes)},
	}
	if platform.IsAccelerated(info) {
		// A Neuron device is also offered as cores, so take the resource that is in use.
		name := slices.MaxFunc(accelerators, func(a, b corev1.ResourceName) int {
			return cmp.Compare(requested[a], requested[b])
		})
		parts = append(parts, part{name, c.offered[name]})
	}
	price := info.USDPerHour * float64(nodes) / float64(len(parts))
	for _, part := range parts {
		cost := func(amount int64) float64 { return price * float64(amount) / float64(max(part.whole, 1)) }
		pods := cost(requested[part.name])
		daemons := cost(c.taken[part.name])
		reserved := cost(part.whole - c.offered[part.name])
		s.Pods, s.DaemonSets, s.Reserved = s.Pods+pods, s.DaemonSets+daemons, s.Reserved+reserved
		s.Idle += max(0, price-pods-daemons-reserved)
	}
}
