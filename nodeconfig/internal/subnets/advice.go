package subnets

import (
	"fmt"
	"slices"
	"sort"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

// advice names the mildest change that was tried and makes the groups fit. A setting
// that leaves only an info in place of a warning is still easier than new subnets.
func advice(groups []Group, severity finding.Severity) string {
	if setting := (trial{groups: groups}).mildest(); setting != "" {
		return setting + ", and they fit"
	}
	if severity == finding.Warning {
		if setting := (trial{groups: groups, allowsInfo: true}).mildest(); setting != "" {
			return setting + ", and they fit until they are full at the maximum size"
		}
	}
	const smallest, largest = 28, 16
	for bits := smallest; bits >= largest; bits-- {
		capacity := func(*model.Subnet) Amount { return capacityOf(bits) }
		if !slices.ContainsFunc(tests, func(t test) bool { return !place(groups, t.State, capacity).fits() }) {
			return fmt.Sprintf("They fit in subnets of /%d that hold nothing else", bits)
		}
	}
	return "No subnet is large enough, so add subnets or lower the sizes"
}

// trial tries settings on groups that share subnets.
type trial struct {
	groups     []Group
	allowsInfo bool
}

// mildest returns "" if no setting is enough.
func (t trial) mildest() string {
	// A low target makes more calls to EC2, so the higher is tried first.
	for _, warm := range []int{5, 1} {
		andMinimum := ""
		if _, ok := t.fitsWith(func(_ *Group, s *nodesize.Settings) {
			if isLinuxVPC(s) {
				if s.WarmTargets.MinimumIPs > 0 {
					andMinimum = " and remove MINIMUM_IP_TARGET"
				}
				s.WarmTargets.WarmIPs, s.WarmTargets.MinimumIPs = warm, 0
			}
		}); ok {
			return fmt.Sprintf("Set the CNI's WARM_IP_TARGET to %d%s", warm, andMinimum)
		}
	}
	pods := highestMaxPods(t.groups)
	if changed, ok := t.fitsWith(func(_ *Group, s *nodesize.Settings) { s.CNI.PrefixDelegation = false }); ok {
		if fewer := highestMaxPods(changed); fewer < pods {
			return fmt.Sprintf("Turn prefix delegation off, which lowers max pods to %d at most", fewer)
		}
		return "Turn prefix delegation off"
	}
	fitsWithPods := func(limit int) bool {
		_, ok := t.fitsWith(func(g *Group, s *nodesize.Settings) {
			if g.maxPods > limit {
				s.Kubelet.MaxPods = new(int32(limit))
			}
		})
		return ok
	}
	least := (pods + 1) / 2
	if !fitsWithPods(least) {
		return ""
	}
	return fmt.Sprintf("Lower max pods to %d", least+sort.Search(pods-least, func(i int) bool { return !fitsWithPods(least + i + 1) }))
}

// fitsWith refuses a change that leaves more pods without an address, or takes over half of a node's pods.
func (t trial) fitsWith(change func(*Group, *nodesize.Settings)) ([]Group, bool) {
	changed := slices.Clone(t.groups)
	for i, before := range t.groups {
		g, settings := &changed[i], before.Settings
		change(g, &settings)
		if !g.measure(settings, nodesize.FullNode) || g.stranded > before.stranded || 2*g.maxPods < before.maxPods {
			return nil, false
		}
	}
	failed := firstFailure(changed)
	return changed, failed == nil || t.allowsInfo && failed.severity == finding.Info
}

func highestMaxPods(groups []Group) (pods int) {
	for i := range groups {
		pods = max(pods, groups[i].maxPods)
	}
	return pods
}
