package plan

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/plan/internal/pack"
)

// waiting is the pods of one workload that have no node yet.
type waiting struct {
	workload *Workload
	shape    *shape
	count    int
}

// describe turns a packing of items back into nodes that hold workloads.
func (p *planner) describe(m *model, packing pack.Packing, singles []pack.Packing) *Plan {
	plan := &Plan{USDPerHour: dollars(packing.Price)}
	queues := make([][]waiting, len(m.Items))
	for item, shapes := range m.shapes {
		for _, s := range shapes {
			for _, w := range s.workloads {
				queues[item] = append(queues[item], waiting{w, s, w.Replicas})
			}
		}
	}
	var used []*candidate
	for _, load := range packing.Loads {
		used = append(used, m.candidates[load.Bin])
		for load.Count > 0 {
			load.Count -= plan.addNodes(m.candidates[load.Bin], load, queues)
		}
	}
	slices.SortStableFunc(plan.Nodes, func(a, b Nodes) int {
		return cmp.Or(a.Group-b.Group, cmp.Compare(b.Node.Instance.USDPerHour, a.Node.Instance.USDPerHour))
	})
	for _, part := range []*float64{&plan.Spend.Pods, &plan.Spend.DaemonSets, &plan.Spend.Reserved, &plan.Spend.Idle} {
		*part = dollars(*part)
	}
	for _, single := range singles {
		c := m.candidates[single.Loads[0].Bin]
		plan.SingleType = append(plan.SingleType, SingleType{c.group, c.node, single.Bins(), dollars(single.Price)})
	}

	reasons := map[string]string{}
	for _, s := range m.misfits {
		key := s.likeness()
		if reasons[key] == "" {
			reasons[key] = p.whyNoFit(s)
		}
		for _, w := range s.workloads {
			plan.leaveOut(w, w.Replicas, "No allowed type holds a pod", reasons[key])
		}
	}
	for item, queue := range queues {
		for _, left := range queue {
			plan.leaveOut(left.workload, left.count, "No node is left for some pods", p.whyLeftOver(m, item))
		}
	}
	if count := packing.Bins(); count > 0 && count < p.MinNodes {
		plan.Findings = append(plan.Findings, finding.ConstraintNotApplied.At(finding.Location{},
			"The groups' limits allow only %d nodes, and not the %d that were asked for", count, p.MinNodes))
	}
	plan.Findings = slices.Concat(plan.Findings, p.unapplied(), p.uncertainDaemons(used))
	return plan
}

func (plan *Plan) leaveOut(w *Workload, count int, problem, reason string) {
	plan.Unplaced = append(plan.Unplaced, Unplaced{w.fullName(), count, reason})
	plan.Findings = append(plan.Findings,
		finding.PodDoesNotFit.At(w.Location, "%s of %.300s. In the way: %s", problem, w.fullName(), reason))
}

// addNodes adds as many of the load's nodes as get the same workloads from the queues, and returns their number.
func (plan *Plan) addNodes(c *candidate, load pack.Load, queues [][]waiting) int {
	nodes := Nodes{Group: c.group, Node: c.node, Count: load.Count, Pods: map[string]int{}}
	for _, share := range load.Shares {
		nodes.Count = max(1, min(nodes.Count, queues[share.Item][0].count/share.Count))
	}
	requested := amounts{}
	for _, share := range load.Shares {
		for share.Count > 0 {
			next := &queues[share.Item][0]
			each := min(share.Count, next.count)
			nodes.Pods[next.workload.fullName()] += each
			for name, amount := range next.shape.requests {
				requested[name] += amount * int64(each)
			}
			share.Count -= each
			if next.count -= each * nodes.Count; next.count == 0 {
				queues[share.Item] = queues[share.Item][1:]
			}
		}
	}
	nodes.PodAddresses = int(requested[resourceAddresses] + c.taken[resourceAddresses])
	plan.Spend.add(c, requested, nodes.Count)
	plan.Nodes = append(plan.Nodes, nodes)
	return nodes.Count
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
	if isAccelerated(info) {
		// A Neuron device is also offered as cores, so take the resource that is in use.
		name := slices.MaxFunc(accelerators, func(a, b corev1.ResourceName) int {
			return cmp.Compare(requested[a], requested[b])
		})
		parts = append(parts, part{name, c.offered[name]})
	}
	price := info.USDPerHour * float64(nodes) / float64(len(parts))
	for _, part := range parts {
		cost := func(amount int64) float64 { return price * float64(amount) / float64(max(part.whole, 1)) }
		pods, daemons, reserved := cost(requested[part.name]), cost(c.taken[part.name]), cost(part.whole-c.offered[part.name])
		s.Pods, s.DaemonSets, s.Reserved = s.Pods+pods, s.DaemonSets+daemons, s.Reserved+reserved
		s.Idle += max(0, price-pods-daemons-reserved)
	}
}
