package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/internal/spelling"
)

// choose returns those of the group's candidates that the plan may buy.
func (g *Group) choose(all []*candidate) []*candidate {
	priced := slices.DeleteFunc(slices.Clone(all), func(c *candidate) bool { return c.node.Instance.USDPerHour == 0 })
	if g.Choice == "" || len(priced) == 0 || len(all) == 1 {
		return all
	}
	if g.Choice == CheapestType {
		c := slices.MinFunc(priced, byPrice)
		c.choice = fmt.Sprintf("a static pool's choice of its cheapest type, %s", c.node.Instance.InstanceType)
		return []*candidate{c}
	}
	// Among types of one size it is the first, which EC2 tries first on demand.
	c := slices.MinFunc(priced, func(a, b *candidate) int {
		return cmp.Or(a.node.Instance.VCPUs-b.node.Instance.VCPUs, cmp.Compare(a.node.Instance.MemoryMiB, b.node.Instance.MemoryMiB))
	})
	c.choice = fmt.Sprintf("the group's choice of any of its %d types, whatever the pod needs", len(all))
	c.alternatives, c.offered = all, maps.Clone(c.offered)
	for _, other := range all {
		for name, amount := range c.offered {
			c.offered[name] = min(amount, other.offered[name])
		}
	}
	return []*candidate{c}
}

// addEstimates tells a pool's candidates what Karpenter expects of them, until it has seen such a node.
func (g *Group) addEstimates(candidates []*candidate) {
	if len(candidates) == 0 || !platform.LauncherOf(candidates[0].node.Launcher()).HasKubeletSpec {
		return
	}
	settings := candidates[0].node.Settings()
	settings.Estimate = nodesize.EstimateKarpenter
	estimator, err := nodesize.New(settings)
	if err != nil { // the settings' own findings say why
		return
	}
	for _, c := range candidates {
		if expected, err := estimator.Size(c.node.Instance); err == nil {
			all, taken := expected.Allocatable, c.taken.measured()
			c.expected = &nodesize.Resources{
				CPUMilli: all.CPUMilli - taken.CPUMilli, MemoryBytes: all.MemoryBytes - taken.MemoryBytes,
				EphemeralStorageBytes: all.EphemeralStorageBytes - taken.EphemeralStorageBytes,
			}
		}
	}
}

// measured are the resources of which a node has a floor, an estimate, and another estimate of Karpenter's.
var measured = []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage}

func amountIn(r *nodesize.Resources, name corev1.ResourceName) int64 {
	switch name {
	case corev1.ResourceCPU:
		return r.CPUMilli
	case corev1.ResourceMemory:
		return r.MemoryBytes
	case corev1.ResourceEphemeralStorage:
		return r.EphemeralStorageBytes
	default:
		return 0
	}
}

func (a amounts) measured() nodesize.Resources {
	return nodesize.Resources{
		CPUMilli: a[corev1.ResourceCPU], MemoryBytes: a[corev1.ResourceMemory],
		EphemeralStorageBytes: a[corev1.ResourceEphemeralStorage],
	}
}

// beyondEstimate returns a resource of which Karpenter expects too little for a pod, or "".
func (c *candidate) beyondEstimate(pod nodesize.Resources) corev1.ResourceName {
	for _, name := range measured {
		if need := amountIn(&pod, name); c.expected != nil && need > 0 && need > amountIn(c.expected, name) {
			return name
		}
	}
	return ""
}

// unlaunched returns the candidates that hold the pod, and that Karpenter does not launch for it:
// by its estimate they are too small, or the pool has too few such types for its minValues.
func (p *planner) unlaunched(s *shape) (barred candidateSet) {
	size := s.requests.measured()
	for _, index := range p.pools {
		minValues, values := p.groups[index].MinValues, variety{}
		var launchable []*candidate
		isVaried := len(minValues) == 0
		for _, c := range p.byGroup[index] {
			switch {
			case !s.rule.selected[c.index] || !holds(c.room, s.size):
			case c.beyondEstimate(size) != "":
				barred.add(c, len(p.candidates))
			case !isVaried:
				launchable = append(launchable, c)
				isVaried = values.add(c, minValues) && values.meets(minValues)
			}
		}
		for _, c := range launchable {
			if !isVaried {
				barred.add(c, len(p.candidates))
			}
		}
	}
	return barred
}

func holds(room, size []int64) bool {
	for d, amount := range size {
		if amount > 0 && amount > room[d] {
			return false
		}
	}
	return true
}

// candidateSet has a byte for each candidate, so that as a string it can be a key. It is empty if it has no member.
type candidateSet []byte

func (set *candidateSet) add(c *candidate, all int) {
	if *set == nil {
		*set = make(candidateSet, all)
	}
	(*set)[c.index] = 1
}

// whyUnlaunched explains a candidate that the pod fits, and that Karpenter does not launch for it.
func (p *planner) whyUnlaunched(s *shape, c *candidate) string {
	if name := c.beyondEstimate(s.requests.measured()); name != "" {
		return fmt.Sprintf("Karpenter's own arithmetic for %s, by which it launches nothing (it expects %s for pods on %s)",
			name, printed(name, amountIn(c.expected, name)), c.node.Instance.InstanceType)
	}
	keys := slices.Sorted(maps.Keys(p.groups[c.group].MinValues))
	return "the pool's minValues for " + spelling.First(keys, 2) + " (too few of its types hold the pod)"
}
