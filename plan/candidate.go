package plan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/plan/internal/pack"
)

// candidate is one type of one group.
type candidate struct {
	// index is its place in planner.candidates.
	index, group int
	node         *nodesize.Node
	// The labels, the DaemonSets and the amounts are shared among candidates that have the same.
	typeLabels, groupLabels map[string]string
	daemons                 []*shape
	// offered is the allocatable floor, and taken what the DaemonSets request.
	offered, taken amounts
	// room is what the pods may have, in the order of planner.resources.
	room []int64
	// overdrawn are the resources of which it has too little for the DaemonSets alone.
	overdrawn []corev1.ResourceName
	uses      []pack.Use
	// usual says that a shortlist has it, if its architecture is allowed.
	usual bool
	// choice is set if its group does not choose among its types by the pods. Its alternatives may be launched in its place.
	choice       string
	alternatives []*candidate
	// expected is the room for pods that Karpenter reckons with, if that launches it.
	expected *nodesize.Resources
}

func (p *planner) addCandidates() error {
	// A pod may select on Karpenter's labels before any pool exists.
	underKarpenter, err := nodesize.New(nodesize.Settings{Launcher: nodesize.Karpenter})
	if err != nil {
		return err
	}
	if err := p.checkSize(); err != nil {
		return err
	}
	// Groups mostly agree on a type, so each candidate is compared with the latest of its type.
	latest, density := map[string]*candidate{}, p.newPodDensity()
	for index := range p.groups {
		g := &p.groups[index]
		if err := checkList(g.Limits); err != nil {
			return fmt.Errorf("the limits of %.300s: %w", g.Name, err)
		}
		ownLabels := map[nodesize.Launcher]map[string]string{}
		var candidates []*candidate
		for i := range g.Nodes {
			n := &g.Nodes[i]
			if n.Err() != nil {
				continue
			}
			if ownLabels[n.Launcher()] == nil {
				ownLabels[n.Launcher()] = g.ownLabels(n.Launcher())
			}
			c := &candidate{
				group: index, node: n, offered: g.offeredBy(n, density), taken: amounts{},
				typeLabels: g.typeLabels(n, underKarpenter), groupLabels: ownLabels[n.Launcher()],
			}
			c.shareWith(latest[n.Instance.InstanceType])
			latest[n.Instance.InstanceType], candidates = c, append(candidates, c)
		}
		candidates = g.choose(candidates)
		for _, c := range candidates {
			c.index, p.candidates = len(p.candidates), append(p.candidates, c)
		}
		p.byGroup = append(p.byGroup, candidates)
		p.addLimits(g, candidates)
		for _, r := range p.rules {
			r.selectFrom(g, candidates)
		}
		p.addDaemons(g, candidates)
		if g.provisions() {
			p.pools = append(p.pools, index)
			g.addEstimates(candidates)
		}
	}
	p.measure()
	for _, index := range p.pools {
		p.groups[index].keepVariety(p.byGroup[index])
	}
	return nil
}

func (p *planner) checkSize() error {
	count, minimums := 0, 0
	for i := range p.groups {
		count += len(p.groups[i].Nodes)
		minimums += min(max(p.groups[i].MinNodes, 0), maxMinimums+1)
	}
	switch {
	case minimums > maxMinimums:
		return fmt.Errorf("the groups' minimum sizes are together more than the limit of %d nodes", maxMinimums)
	case count > MaxChoices:
		return ErrTooManyChoices
	case count+len(p.shapes) > maxChoicesAndTemplates:
		return fmt.Errorf("the groups' types and the different pod templates are together more than the limit of %d", maxChoicesAndTemplates)
	case count*len(p.rules) > maxMatches:
		return errTooManyMatches
	case count*len(p.daemons) > maxDaemonPairs:
		return fmt.Errorf("the DaemonSets and the groups' types make more than the limit of %d pairs", maxDaemonPairs)
	}
	return nil
}

func (c *candidate) shareWith(other *candidate) {
	if other != nil && maps.Equal(c.typeLabels, other.typeLabels) {
		c.typeLabels = other.typeLabels
	}
	if other != nil && maps.Equal(c.offered, other.offered) {
		c.offered = other.offered
	}
}

func (c *candidate) label(key string) (value string, has bool) {
	if value, has = c.groupLabels[key]; !has {
		value, has = c.typeLabels[key]
	}
	return value, has
}

func (p *planner) addLimits(g *Group, candidates []*candidate) {
	limits, names := amountsOf(g.Limits), slices.Sorted(maps.Keys(g.Limits))
	for _, c := range candidates {
		capacity := amountsOf(c.node.CapacityList())
		capacity[ResourceNodes] = 1
		for i, name := range names {
			c.uses = append(c.uses, pack.Use{Limit: len(p.limits) + i, Amount: capacity[name]})
		}
	}
	for _, name := range names {
		p.limits = append(p.limits, limits[name])
	}
}

func (p *planner) addDaemons(g *Group, candidates []*candidate) {
	for _, d := range p.daemons {
		if len(d.rule.untolerated(g.Taints)) > 0 || !p.hasLabelsFor(d, g) {
			continue
		}
		for _, c := range candidates {
			if d.rule.selected[c.index] && (!d.assumed || c.runsDefault(d)) {
				c.daemons = append(c.daemons, d)
				for name, amount := range d.requests {
					if !c.lacks(name) {
						c.taken[name] = min(c.taken[name]+amount, math.MaxInt64/2)
					}
				}
			}
		}
	}
	for i := 1; i < len(candidates); i++ {
		if c, before := candidates[i], candidates[i-1]; slices.Equal(c.daemons, before.daemons) && maps.Equal(c.taken, before.taken) {
			c.daemons, c.taken = before.daemons, before.taken
		}
	}
}

func (c *candidate) isWindows() bool { return c.node.OS() == nodesize.Windows }

// lacks is true of a device that the node has none of. That keeps a DaemonSet's pod off it, but no other pod.
func (c *candidate) lacks(name corev1.ResourceName) bool {
	return isExtended(name) && c.offered[name] == 0
}

// hasLabelsFor is false of a DaemonSet that asks for an open label that no workload does.
// Nothing would give a node that label.
func (p *planner) hasLabelsFor(d *shape, g *Group) bool {
	unasked := func(q corev1.NodeSelectorRequirement) bool {
		return g.assumes(q) && !g.getsAtLaunch(q.Key) && !slices.ContainsFunc(p.shapes, func(s *shape) bool {
			return slices.ContainsFunc(slices.Concat(s.rule.terms...), func(asked corev1.NodeSelectorRequirement) bool {
				return asked.Key == q.Key && g.assumes(asked) && !excludeEachOther(asked, q)
			})
		})
	}
	return slices.ContainsFunc(d.rule.terms, func(term []corev1.NodeSelectorRequirement) bool {
		return !slices.ContainsFunc(term, unasked)
	})
}

// runsDefault is false under Auto Mode, whose networking is not in pods, and of aws-node under another CNI.
func (c *candidate) runsDefault(d *shape) bool {
	limit, err := c.node.Addresses()
	otherCNI := errors.Is(err, nodesize.ErrNoAddressLimit) || limit.Addresses > 0 && limit.ENIs == 0
	return !platform.LauncherOf(c.node.Launcher()).Sealed && (d.workloads[0].Name != awsNode || !otherCNI)
}

func byPrice(a, b *candidate) int {
	return cmp.Compare(a.node.Instance.USDPerHour, b.node.Instance.USDPerHour)
}
