package model

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/platform"
)

const autoscalerTag = "k8s.io/cluster-autoscaler/"

func (g *Group) isAutoscaled() bool {
	for key := range g.Tags {
		if strings.HasPrefix(key, autoscalerTag) {
			return g.Tags[autoscalerTag+"enabled"].Value != "false"
		}
	}
	return g.Autoscaled
}

// checkAutoscaler reports a group that breaks cluster-autoscaler's assumption:
// that each unit of its size is one node of its first type.
func (l *Launch) checkAutoscaler() {
	if !l.isAutoscaled() {
		return
	}
	if l.WeightsAt != (finding.Location{}) {
		l.Add(finding.AutoscalerMispredicts.At(l.WeightsAt,
			"The group's size counts capacity units, which cluster-autoscaler takes for nodes, so it waits for nodes that never come").
			Advise("Count instances, in a group for each size of type"))
	}
	if len(l.Types) == 0 {
		return
	}
	first, err := l.Catalog.Lookup(cmp.Or(l.FirstType, l.Types[0].Value))
	if err != nil { // sizing reports it
		return
	}
	var unlike []finding.Finding
	for _, name := range l.Types {
		if other, err := l.Catalog.Lookup(name.Value); err == nil && first.Complete() && other.Complete() {
			unlike = append(unlike, l.compareTypes(first, other, name.At)...)
		}
	}
	if len(unlike) > 0 {
		l.Add(slices.MaxFunc(unlike, func(a, b finding.Finding) int { return cmp.Compare(a.Severity, b.Severity) }))
	}
}

func (l *Launch) compareTypes(first, other instanceinfo.InstanceInfo, at finding.Location) []finding.Finding {
	const (
		premise = "cluster-autoscaler takes each new node for the first type, %s, but %s has %d %s and not %d, so it may add "
		advice  = "Give each size of type a group of its own"
		// Generations of one size differ a little in memory, as c4 and c5 do.
		alike = 0.9
	)
	var findings []finding.Finding
	for _, r := range []struct {
		name, unit       string
		expected, actual int64
	}{
		{"cpu", "vCPUs", int64(first.VCPUs), int64(other.VCPUs)},
		{"memory", "MiB of memory", first.MemoryMiB, other.MemoryMiB},
		{platform.NVIDIAGPU, "GPUs", int64(first.GPUs), int64(other.GPUs)},
	} {
		mispredicts := func(outcome string) finding.Finding {
			return finding.AutoscalerMispredicts.At(at, premise+"%s", first.InstanceType, other.InstanceType, r.actual, r.unit, r.expected, outcome).
				Advise(advice)
		}
		switch _, isTagged := l.Tags[platform.TemplateTag+"resources/"+r.name]; {
		case isTagged: // the tag replaces the type's figure, and has a check of its own
		case float64(r.actual) < alike*float64(r.expected):
			findings = append(findings, mispredicts("a node for a pod that does not fit"))
		case float64(r.expected) < alike*float64(r.actual):
			findings = append(findings, mispredicts("more nodes than the pods need").As(finding.Info))
		}
	}
	return findings
}
