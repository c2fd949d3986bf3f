package plan

import (
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

func (s *shape) antiAffinity() (terms []corev1.PodAffinityTerm) {
	if a := s.spec.Affinity; a != nil && a.PodAntiAffinity != nil {
		terms = slices.Clip(a.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution)
	}
	for _, preferred := range s.preferredAntiAffinity() {
		if s.preferences.cover(preferred.PodAffinityTerm.TopologyKey) {
			terms = append(terms, preferred.PodAffinityTerm)
		}
	}
	return terms
}

// byAntiAffinity applies a term on any topology as one on the host too: pods in different zones are on different nodes.
func (m *marker) byAntiAffinity(shapes *selectable) {
	var owners grouped[string]
	terms := map[string]corev1.PodAffinityTerm{}
	for _, s := range shapes.all {
		for _, term := range s.antiAffinity() {
			term = s.resolved(term)
			key, _ := json.Marshal(term) // plain data always encodes
			terms[string(key)] = term
			owners.add(string(key), s)
		}
	}
	for _, key := range owners.keys {
		m.separate(owners.shapes[key], m.selectedBy(terms[key], shapes), func(s *shape, mark, shun int) {
			if isZone(terms[key].TopologyKey) {
				t := s.topology()
				t.Marks, t.Shuns = append(t.Marks, mark), append(t.Shuns, shun)
			}
		})
	}
}

// selectable is shapes, which are indexed by their labels once a selector asks for it.
type selectable struct {
	all      []*shape
	labelled *grouped[podLabel]
}

type podLabel struct{ key, value string }

// selectedBy returns the shapes that a resolved term selects.
func (m *marker) selectedBy(term corev1.PodAffinityTerm, shapes *selectable) []*shape {
	selector, err := metav1.LabelSelectorAsSelector(term.LabelSelector)
	if err != nil {
		return nil // reported as not applied
	}
	if shapes.labelled == nil {
		shapes.labelled = &grouped[podLabel]{}
		for _, s := range shapes.all {
			for key, value := range s.labels {
				shapes.labelled.add(podLabel{key, value}, s)
			}
		}
	}
	possible := shapes.all
	requirements, _ := selector.Requirements()
	for _, q := range requirements {
		value, exact := selector.RequiresExactMatch(q.Key())
		if having := shapes.labelled.shapes[podLabel{q.Key(), value}]; exact && len(having) < len(possible) {
			possible = having
		}
	}
	if m.work += len(possible); m.work > maxMarkerWork {
		return nil
	}
	namespaces, _ := namespacesOf(term)
	return slices.DeleteFunc(slices.Clone(possible), func(s *shape) bool {
		inScope := slices.Contains(term.Namespaces, s.namespace) ||
			namespaces.Matches(labels.Set{corev1.LabelMetadataName: s.namespace})
		return !inScope || !selector.Matches(labels.Set(s.labels))
	})
}

// namespacesOf returns a term's namespace selector. Only a namespace's name is known, so one on other labels matches all.
func namespacesOf(term corev1.PodAffinityTerm) (selector labels.Selector, exact bool) {
	selector, err := metav1.LabelSelectorAsSelector(term.NamespaceSelector)
	if err != nil {
		return labels.Everything(), false
	}
	requirements, _ := selector.Requirements()
	if slices.ContainsFunc(requirements, func(q labels.Requirement) bool { return q.Key() != corev1.LabelMetadataName }) {
		return labels.Everything(), false
	}
	return selector, true
}

// resolved returns a term that means the same apart from its pod.
func (s *shape) resolved(written corev1.PodAffinityTerm) corev1.PodAffinityTerm {
	term := corev1.PodAffinityTerm{
		LabelSelector: written.LabelSelector.DeepCopy(), TopologyKey: written.TopologyKey,
		Namespaces: written.Namespaces, NamespaceSelector: written.NamespaceSelector,
	}
	if len(term.Namespaces) == 0 && term.NamespaceSelector == nil {
		term.Namespaces = []string{s.namespace}
	}
	narrow := func(keys []string, operator metav1.LabelSelectorOperator) {
		for _, key := range keys {
			if value, has := s.labels[key]; has && term.LabelSelector != nil {
				term.LabelSelector.MatchExpressions = append(term.LabelSelector.MatchExpressions,
					metav1.LabelSelectorRequirement{Key: key, Operator: operator, Values: []string{value}})
			}
		}
	}
	narrow(written.MatchLabelKeys, metav1.LabelSelectorOpIn)
	narrow(written.MismatchLabelKeys, metav1.LabelSelectorOpNotIn)
	return term
}
