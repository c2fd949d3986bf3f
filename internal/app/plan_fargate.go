package app

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/nodeconfig"
	"github.com/nodesize/nodesize/plan"
)

// maxFargateSelectors is twenty times what EKS allows a cluster by default.
const maxFargateSelectors = 1000

// leaveToFargate returns the workloads that need nodes, and counts the pods of the others.
func (f *Fleet) leaveToFargate(workloads []plan.Workload, selectors []nodeconfig.FargateSelector) ([]plan.Workload, error) {
	if len(selectors) > maxFargateSelectors {
		return nil, fmt.Errorf("the Fargate profiles have more than the limit of %d selectors", maxFargateSelectors)
	}
	return slices.DeleteFunc(workloads, func(w plan.Workload) bool {
		selects := func(s nodeconfig.FargateSelector) bool { return selectsForFargate(s, &w) }
		onFargate := !w.DaemonSet &&
			(w.Template.Spec.SchedulerName == "fargate-scheduler" || slices.ContainsFunc(selectors, selects))
		if onFargate && !w.Assumed {
			f.PodsOnFargate += w.Replicas
		}
		return onFargate
	}), nil
}

func selectsForFargate(s nodeconfig.FargateSelector, w *plan.Workload) bool {
	if !matchesWildcards(s.Namespace, w.Namespace) {
		return false
	}
	for wantedKey, wantedValue := range s.Labels {
		has := false
		for key, value := range w.Template.Labels {
			has = has || matchesWildcards(wantedKey, key) && matchesWildcards(wantedValue, value)
		}
		if !has {
			return false
		}
	}
	return true
}

// matchesWildcards lets a * cross the slash in a label's key, which it would not in a path.
func matchesWildcards(pattern, text string) bool {
	matches, _ := path.Match(strings.ReplaceAll(pattern, "/", " "), strings.ReplaceAll(text, "/", " ")) // a bad pattern matches nothing
	return matches
}
