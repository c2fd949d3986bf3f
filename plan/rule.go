package plan

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// rule is which nodes a pod may run on, whatever its size. Pods that say the same share one.
type rule struct {
	// terms are alternatives, each with the node selector added. There is at least one.
	terms       [][]corev1.NodeSelectorRequirement
	tolerations []corev1.Toleration
	// namesNode says that a term matches on the node's name, which is left out.
	namesNode bool
	// selected caches, by candidate, whether a term matches it.
	selected []bool
}

func (p *planner) ruleOf(spec *corev1.PodSpec, known map[string]*rule) (*rule, error) {
	var selector []corev1.NodeSelectorRequirement
	for _, key := range slices.Sorted(maps.Keys(spec.NodeSelector)) {
		selector = append(selector, labelIs(key, spec.NodeSelector[key]))
	}
	// The scheduler does not read spec.os, but a kubelet of another OS rejects the pod.
	if spec.OS != nil {
		selector = append(selector, labelIs(corev1.LabelOSStable, string(spec.OS.Name)))
	}
	r := &rule{tolerations: spec.Tolerations}
	if required := requiredAffinity(spec); required != nil {
		for _, term := range required.NodeSelectorTerms {
			r.namesNode = r.namesNode || len(term.MatchFields) > 0
			if len(term.MatchExpressions)+len(term.MatchFields) > 0 { // an empty term matches nothing
				r.terms = append(r.terms, slices.Concat(selector, term.MatchExpressions))
			}
		}
		if len(r.terms) == 0 {
			return nil, errors.New("its required node affinity has no term, so it matches no node")
		}
	} else {
		r.terms = append(r.terms, selector)
	}
	key, _ := json.Marshal([]any{r.terms, r.tolerations, r.namesNode}) // plain data always encodes
	if same := known[string(key)]; same != nil {
		return same, nil
	}
	for _, term := range r.terms {
		if _, err := nodeaffinity.NewNodeSelector(selectorOf(term)); err != nil {
			return nil, fmt.Errorf("its node selector or affinity is not valid: %.300w", err)
		}
	}
	known[string(key)], p.rules = r, append(p.rules, r)
	return r, nil
}

func labelIs(key, value string) corev1.NodeSelectorRequirement {
	return corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{value}}
}

func requiredAffinity(spec *corev1.PodSpec) *corev1.NodeSelector {
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return nil
	}
	return spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}

func (r *rule) inEveryTerm(q corev1.NodeSelectorRequirement) bool {
	isSame := func(other corev1.NodeSelectorRequirement) bool { return reflect.DeepEqual(other, q) }
	for _, term := range r.terms {
		if !slices.ContainsFunc(term, isSame) {
			return false
		}
	}
	return true
}

func selectorOf(term []corev1.NodeSelectorRequirement) *corev1.NodeSelector {
	return &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: term}}}
}

// matcher returns a test of whether a node meets all the requirements.
func matcher(term []corev1.NodeSelectorRequirement) func(*candidate) bool {
	selector := nodeaffinity.NewLazyErrorNodeSelector(selectorOf(term))
	var node corev1.Node
	node.Labels = map[string]string{}
	meets := func(c *candidate) bool {
		clear(node.Labels)
		for _, q := range term {
			if value, has := c.label(q.Key); has {
				node.Labels[q.Key] = value
			}
		}
		matches, _ := selector.Match(&node) // the term was validated
		return matches || len(term) == 0
	}
	return func(c *candidate) bool {
		return meets(c) && !slices.ContainsFunc(c.alternatives, func(other *candidate) bool { return !meets(other) })
	}
}

// selectFrom adds to r.selected the candidates of one group, leaving out the requirements that the group is assumed to meet.
func (r *rule) selectFrom(g *Group, candidates []*candidate) {
	selected := make([]bool, len(candidates))
	for _, term := range r.terms {
		matches := matcher(slices.DeleteFunc(slices.Clone(term), g.assumes))
		for i, c := range candidates {
			selected[i] = selected[i] || matches(c)
		}
	}
	r.selected = append(r.selected, selected...)
}

// untolerated returns the taints that keep the pod off a node.
func (r *rule) untolerated(taints []corev1.Taint) []corev1.Taint {
	var inTheWay []corev1.Taint
	for _, taint := range taints {
		// The API's own ToleratesTaint changed its signature in v0.35, so no call compiles against both.
		tolerates := func(t corev1.Toleration) bool {
			isEqual := (t.Operator == "" || t.Operator == corev1.TolerationOpEqual) && t.Value == taint.Value
			return (t.Effect == "" || t.Effect == taint.Effect) && (t.Key == "" || t.Key == taint.Key) &&
				(isEqual || t.Operator == corev1.TolerationOpExists)
		}
		if taint.Effect != corev1.TaintEffectPreferNoSchedule && !slices.ContainsFunc(r.tolerations, tolerates) {
			inTheWay = append(inTheWay, taint)
		}
	}
	return inTheWay
}

// namesArm reports whether the pod says in so many words that it runs on Arm.
func (r *rule) namesArm() bool {
	isArch := func(key string) bool {
		return key == corev1.LabelArchStable || olderLabels[key] == corev1.LabelArchStable
	}
	for _, q := range slices.Concat(r.terms...) {
		if isArch(q.Key) && q.Operator == corev1.NodeSelectorOpIn && slices.Contains(q.Values, "arm64") {
			return true
		}
	}
	return slices.ContainsFunc(r.tolerations, func(t corev1.Toleration) bool { return t.Value == "arm64" })
}
