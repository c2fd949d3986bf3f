package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/internal/spelling"
)

// whyNoFit names everything that keeps a pod off the nodes. Of each group it takes the types that come
// nearest: those whose obstacles do not include all of another's and more.
func (p *planner) whyNoFit(s *shape) string {
	if len(p.candidates) == 0 {
		return "no allowed type can be launched"
	}
	e := p.newExplainer(s)
	var reasons []string
	groupsOf := map[string][]string{}
	sets := make([][][]string, len(p.groups))
	for _, c := range p.candidates {
		set := e.obstacles(c)
		if !slices.ContainsFunc(sets[c.group], func(other []string) bool { return includes(set, other) }) {
			isFarther := func(other []string) bool { return includes(other, set) }
			sets[c.group] = append(slices.DeleteFunc(sets[c.group], isFarther), set)
		}
	}
	groups := 0
	for g, nearest := range sets {
		groups += min(len(nearest), 1)
		for _, reason := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(nearest...)))) {
			if groupsOf[reason] == nil {
				reasons = append(reasons, reason)
			}
			groupsOf[reason] = append(groupsOf[reason], cmp.Or(p.groups[g].Name, "the unnamed group"))
		}
	}
	for i, reason := range reasons {
		if len(groupsOf[reason]) < groups {
			reasons[i] += " in " + spelling.First(groupsOf[reason], 3)
		}
	}
	return strings.Join(reasons, "; ")
}

func includes(set, part []string) bool {
	return !slices.ContainsFunc(part, func(member string) bool { return !slices.Contains(set, member) })
}

// explainer holds the words for each obstacle to one pod.
type explainer struct {
	*planner
	shape        *shape
	barred       candidateSet
	shortages    []shortage
	requirements []requirement
}

type shortage struct {
	name  corev1.ResourceName
	words string
}

type requirement struct {
	corev1.NodeSelectorRequirement
	matches func(*candidate) bool
	words   string
}

func (p *planner) newExplainer(s *shape) *explainer {
	e := &explainer{planner: p, shape: s, barred: p.unlaunched(s)}
	for _, name := range slices.Sorted(maps.Keys(s.requests)) {
		roomiest := slices.MaxFunc(p.candidates, func(a, b *candidate) int {
			return cmp.Compare(p.free(a, name), p.free(b, name))
		})
		words := fmt.Sprintf("%.100s %s", name, printed(name, s.requests[name]))
		switch most := p.free(roomiest, name); {
		case most <= 0 && roomiest.offered[name] > 0:
			words += " (none is left beside the DaemonSets)"
		case most <= 0:
			words += " (no allowed type has any)"
		case most < s.requests[name] && name == corev1.ResourceEphemeralStorage:
			words += fmt.Sprintf(" (the most is %s, so it needs a larger volume)", printed(name, most))
		case most < s.requests[name]:
			words += fmt.Sprintf(" (the most is %s, on %s)", printed(name, most), roomiest.node.Instance.InstanceType)
		default:
			words += " (only on types that fail otherwise)"
		}
		e.shortages = append(e.shortages, shortage{name, words})
	}
	for _, q := range slices.Concat(s.rule.terms...) {
		e.requirements = append(e.requirements,
			requirement{q, matcher([]corev1.NodeSelectorRequirement{q}), "the node selector or affinity " + spelled(q)})
	}
	return e
}

func (e *explainer) obstacles(c *candidate) []string {
	var found []string
	s, g := e.shape, &e.groups[c.group]
	for _, short := range e.shortages {
		if need := s.requests[short.name]; need > 0 && need > e.free(c, short.name) {
			found = append(found, short.words)
		}
	}
	for _, name := range c.overdrawn {
		found = append(found, fmt.Sprintf("too little %.100s for the DaemonSets", name))
	}
	for _, q := range e.requirements {
		if !s.rule.selected[c.index] && !g.assumes(q.NodeSelectorRequirement) && !q.matches(c) {
			found = append(found, q.words)
		}
	}
	if len(found) > 0 && c.choice != "" {
		found = append(found, c.choice)
	}
	for _, taint := range s.rule.untolerated(g.Taints) {
		found = append(found, fmt.Sprintf("the taint %.200s", taint.ToString()))
	}
	for _, d := range c.daemons {
		if s.conflictsWith(d) {
			found = append(found, fmt.Sprintf("%s the DaemonSet %.300s", clash(s, d), d.workloads[0].fullName()))
		}
	}
	if c.node.Instance.USDPerHour == 0 {
		found = append(found, "no known price (give one with a catalog file)")
	}
	if len(found) == 0 && (e.barred != nil && e.barred[c.index] != 0 || !holds(c.room, s.size)) {
		found = append(found, e.whyUnlaunched(s, c))
	}
	if len(found) == 0 && c.isWindows() {
		found = append(found, "the OS (a Windows node would hold it, if it selected only those)")
	}
	if len(found) == 0 && c.node.Instance.Architecture == instanceinfo.Arm {
		found = append(found, "the architecture (an Arm type would hold it, if its node affinity named arm64)")
	}
	return found
}

func clash(s, daemon *shape) string {
	for _, port := range s.ports {
		if slices.ContainsFunc(daemon.ports, func(taken hostPort) bool { return taken.number == port.number }) {
			return fmt.Sprintf("the host port %d of", port.number)
		}
	}
	return "anti-affinity with"
}

func printed(name corev1.ResourceName, amount int64) string {
	switch {
	case name == corev1.ResourceCPU:
		return quantity.Millicores(amount)
	case name == corev1.ResourceMemory, name == corev1.ResourceEphemeralStorage,
		strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix):
		return strings.Replace(quantity.Rounded(amount), ".00", "", 1)
	}
	return strconv.FormatInt(amount, 10)
}

func spelled(q corev1.NodeSelectorRequirement) string {
	if q.Operator == corev1.NodeSelectorOpIn && len(q.Values) == 1 {
		return q.Key + "=" + q.Values[0]
	}
	return strings.TrimSpace(fmt.Sprintf("%s %s %s", q.Key, q.Operator, spelling.First(q.Values, 4)))
}

// whyLeftOver names the limits that stopped a pod that some node does hold.
func (p *planner) whyLeftOver(m *model, item int) string {
	var reasons []string
	seen, unlimited := map[int]bool{}, false
	for b, c := range m.candidates {
		g := &p.groups[c.group]
		if seen[c.group] || m.Bins[b].Fits(&m.Items[item]) == 0 {
			continue
		}
		seen[c.group], unlimited = true, unlimited || len(g.Limits) == 0
		limits := amountsOf(g.Limits)
		for _, name := range slices.Sorted(maps.Keys(limits)) {
			if name == ResourceNodes {
				reasons = append(reasons, fmt.Sprintf("the maximum size of %s, %d%s", g.Name, limits[name], p.scarcest(c, m.Items[item].Size)))
			} else {
				reasons = append(reasons, fmt.Sprintf("the %s limit of %s, %s", name, g.Name, printed(name, limits[name])))
			}
		}
	}
	if unlimited {
		reasons = nil
	}
	if p.MaxTypes > 0 {
		reasons = append(reasons, fmt.Sprintf("the limit of %d on instance types", p.MaxTypes))
	}
	return strings.Join(reasons, "; ")
}

// scarcest says what a group of one type runs out of first.
func (p *planner) scarcest(c *candidate, size []int64) string {
	if len(p.byGroup[c.group]) > 1 {
		return ""
	}
	scarce, most := corev1.ResourcePods, int64(maxPods)
	for d, name := range p.resources {
		if size[d] > 0 && c.room[d]/size[d] < most {
			scarce, most = name, c.room[d]/size[d]
		}
	}
	if scarce == corev1.ResourcePods {
		scarce = "pod slots"
	}
	return fmt.Sprintf(" (a node has the %.100s for %d of them)", scarce, most)
}
