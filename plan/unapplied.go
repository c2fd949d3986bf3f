package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/plan/internal/manifest"
)

// unapplied returns one finding for each constraint that the plan leaves out, naming the workloads that have it.
func (p *planner) unapplied() []finding.Finding {
	var having grouped[string]
	var weightless []*shape
	assumed := map[*rule][]string{}
	for _, r := range p.rules {
		assumed[r] = p.assumedLabels(r)
	}
	for _, s := range p.shapes {
		for _, constraint := range slices.Compact(slices.Sorted(slices.Values(append(s.unapplied(), assumed[s.rule]...)))) {
			having.add(constraint, s)
		}
		if s.requests[corev1.ResourceCPU] == 0 && s.requests[corev1.ResourceMemory] == 0 && !s.assumed {
			weightless = append(weightless, s)
		}
	}
	var findings []finding.Finding
	for _, constraint := range having.keys {
		shapes := having.shapes[constraint]
		findings = append(findings, finding.ConstraintNotApplied.At(shapes[0].workloads[0].Location,
			"The plan leaves out %s, so %s could need more nodes", constraint, namesOf(shapes)))
	}
	if len(weightless) > 0 {
		findings = append(findings, finding.UnusualSetting.At(weightless[0].workloads[0].Location,
			"The pods of %s request no CPU or memory, so the price leaves out what they use", namesOf(weightless)).
			As(finding.Warning).Advise("Give them requests"))
	}
	return findings
}

// uncertainDaemons reports the DaemonSets that may run on more or fewer of the used nodes than they are counted on.
func (p *planner) uncertainDaemons(used []*candidate) []finding.Finding {
	var findings []finding.Finding
	for _, d := range p.daemons {
		report := func(severity finding.Severity, format string, operands ...any) {
			findings = append(findings, finding.ConstraintNotApplied.At(d.workloads[0].Location,
				"The DaemonSet %s %s", namesOf([]*shape{d}), fmt.Sprintf(format, operands...)).As(severity))
		}
		hosts := slices.DeleteFunc(slices.Clone(used), func(c *candidate) bool { return !slices.Contains(c.daemons, d) })
		if slices.ContainsFunc(p.groups, func(g Group) bool { return len(g.Nodes) > 0 && !p.hasLabelsFor(d, &g) }) {
			report(finding.Info, "is not counted, because no workload asks for the labels that it selects")
		}
		for _, q := range slices.Concat(d.rule.terms...) {
			if slices.ContainsFunc(hosts, func(c *candidate) bool { return p.groups[c.group].assumes(q) }) {
				report(finding.Info, "is counted on every node that may get the label %s, so fewer nodes could do", q.Key)
				break
			}
		}
		for _, name := range slices.Sorted(maps.Keys(d.requests)) {
			if i := slices.IndexFunc(hosts, func(c *candidate) bool { return d.requests[name] > 0 && c.lacks(name) }); i >= 0 {
				report(finding.Warning, "requests %.100s, which %s is not known to offer, so its pod may stay Pending there",
					name, hosts[i].node.Instance.InstanceType)
			}
		}
	}
	return findings
}

func namesOf(shapes []*shape) string {
	var names []string
	for _, s := range shapes {
		for _, w := range s.workloads {
			names = append(names, fmt.Sprintf("%.300s", w.fullName()))
		}
	}
	return spelling.First(slices.Compact(names), 5)
}

// assumedLabels describes the requirements that some group is only assumed to meet.
func (p *planner) assumedLabels(r *rule) []string {
	var constraints []string
	for _, q := range slices.Concat(r.terms...) {
		if slices.ContainsFunc(p.groups, func(g Group) bool { return g.assumes(q) }) {
			constraints = append(constraints,
				fmt.Sprintf("which nodes have the label %s (it assumes that they can be given it)", q.Key))
		}
	}
	return constraints
}

// unapplied describes the pod's constraints that depend on more than its node's type and group, and its neighbours there.
func (s *shape) unapplied() []string {
	var constraints []string
	note := func(has bool, format string, operands ...any) {
		if has {
			constraints = append(constraints, fmt.Sprintf(format, operands...))
		}
	}
	spec := s.spec
	for _, spread := range spec.TopologySpreadConstraints {
		note(spread.WhenUnsatisfiable != corev1.ScheduleAnyway && !s.obeys(&spread),
			"topologySpreadConstraints on %.100s", spread.TopologyKey)
	}
	if a := spec.Affinity; a != nil && a.PodAffinity != nil {
		note(len(a.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution) > 0, "required podAffinity")
	}
	for _, term := range s.antiAffinity() {
		selector, err := metav1.LabelSelectorAsSelector(s.resolved(term).LabelSelector)
		note(err != nil, "a podAntiAffinity whose selector is not valid")
		note(err == nil && namesOnePod(selector), "a podAntiAffinity that picks pods by their own name or index")
		_, exact := namespacesOf(term)
		note(!exact, "the labels of namespaces in podAntiAffinity (it takes all to match)")
		note(term.TopologyKey != corev1.LabelHostname && !isZone(term.TopologyKey),
			"podAntiAffinity on %.100s (it keeps the pods on separate nodes)", term.TopologyKey)
	}
	note(spec.NodeName != "" || s.rule.namesNode, "the choice of a node by nodeName or matchFields")
	note(len(spec.ResourceClaims) > 0, "resourceClaims")
	scheduler := cmp.Or(spec.SchedulerName, corev1.DefaultSchedulerName)
	note(scheduler != corev1.DefaultSchedulerName, "the rules of the scheduler %.100s", scheduler)
	if class := spec.RuntimeClassName; class != nil && len(spec.Overhead) == 0 {
		note(true, "the RuntimeClass %.100s, which is not in the input", *class)
	}
	return constraints
}

func namesOnePod(selector labels.Selector) bool {
	requirements, _ := selector.Requirements()
	return slices.ContainsFunc(requirements, func(q labels.Requirement) bool {
		return manifest.IsOwnLabel(q.Key()) && q.Values().Len() > 0
	})
}
