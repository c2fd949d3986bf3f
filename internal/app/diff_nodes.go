package app

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/engine"
	"github.com/nodesize/nodesize/nodegroup"
)

func compareNodeLists(before, after *engine.Group) (changes []NodeChange, unchanged int) {
	old, _ := nodesOf(before)
	current, _ := nodesOf(after)
	gone := map[string]*Node{}
	for i := range old {
		gone[old[i].Instance.InstanceType] = &old[i]
	}
	for i := range current {
		change := NodeChange{gone[current[i].Instance.InstanceType], &current[i]}
		delete(gone, change.After.Instance.InstanceType)
		if change.Before != nil && sameNode(change.Before, change.After) {
			unchanged++
		} else {
			changes = append(changes, change)
		}
	}
	for i := range old {
		if gone[old[i].Instance.InstanceType] != nil {
			changes = append(changes, NodeChange{Before: &old[i]})
		}
	}
	return changes, unchanged
}

func sameNode(a, b *Node) bool {
	type figures struct {
		os            nodesize.OS
		launcher      nodesize.Launcher
		pods, volumes int
		resources     [6]nodesize.Resources
		totals        nodegroup.Totals
	}
	of := func(n *Node) figures {
		f := figures{os: n.OS(), launcher: n.Launcher(), pods: n.MaxPods, resources: [...]nodesize.Resources{
			n.Capacity, n.KubeReserved, n.SystemReserved, n.EvictionThreshold, n.Allocatable, n.AllocatableFloor,
		}}
		f.volumes, _ = n.MaxVolumesFloor()
		if n.Totals != nil {
			f.totals = *n.Totals
		}
		return f
	}
	if of(a) != of(b) || !maps.EqualFunc(a.CapacityList(), b.CapacityList(), resource.Quantity.Equal) {
		return false
	}
	appear, gone := compareFindings(a.Findings, b.Findings, true)
	return len(appear)+len(gone) == 0
}

// compareFindings takes a finding whose figures or line have changed to be the same finding.
func compareFindings(before, after []finding.Finding, byType bool) (appear, gone []finding.Finding) {
	kind := func(f finding.Finding) finding.Finding {
		if !byType && f.ID != finding.UnknownInstanceType {
			f.InstanceType = ""
		}
		return finding.Finding{ID: f.ID, Severity: f.Severity, InstanceType: f.InstanceType}
	}
	wording := func(f finding.Finding) finding.Finding {
		same := kind(f)
		same.Summary, same.Advice = f.Summary, f.Advice
		return same
	}
	appear, gone = after, before
	for _, key := range []func(finding.Finding) finding.Finding{wording, kind} {
		appear, gone = without(appear, gone, key), without(gone, appear, key)
	}
	return appear, gone
}

// without drops one of the findings for each of the others that has its key.
func without(findings, others []finding.Finding, key func(finding.Finding) finding.Finding) []finding.Finding {
	counts := map[finding.Finding]int{}
	for _, f := range others {
		counts[key(f)]++
	}
	return slices.DeleteFunc(slices.Clone(findings), func(f finding.Finding) bool {
		counts[key(f)]--
		return counts[key(f)] >= 0
	})
}
