package model

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/nodesize/nodesize/internal/platform"
)

// Registration is the labels and taints with which a kubelet registers its node.
type Registration struct {
	Labels []Label
	Taints []corev1.Taint
	// MoreLabels and MoreTaints say that some could not be read, as a script's variable cannot.
	MoreLabels, MoreTaints bool
}

// Label is one label of a node.
type Label struct{ Key, Value string }

// isLabel also keeps any other text of the user data, which may be a secret, out of messages.
func isLabel(key, value string) bool {
	return len(validation.IsQualifiedName(key))+len(validation.IsValidLabelValue(value)) == 0
}

// AddLabel adds a label, if it is one.
func (r *Registration) AddLabel(key, value string) {
	if isLabel(key, value) {
		r.Labels = append(r.Labels, Label{key, value})
	} else {
		r.MoreLabels = true
	}
}

// AddTaint adds a taint, if it is one.
func (r *Registration) AddTaint(t corev1.Taint) {
	if isLabel(t.Key, t.Value) && slices.Contains(slices.Collect(maps.Values(effectsInAWS)), t.Effect) {
		r.Taints = append(r.Taints, t)
	} else {
		r.MoreTaints = true
	}
}

// with shares no room to append in, since one template serves many groups.
func (r Registration) with(later Registration) Registration {
	return Registration{
		Labels: slices.Concat(r.Labels, later.Labels), Taints: slices.Concat(r.Taints, later.Taints),
		MoreLabels: r.MoreLabels || later.MoreLabels, MoreTaints: r.MoreTaints || later.MoreTaints,
	}
}

// applyRegistration adds to the group's own labels and taints those of its user data, and those
// that its tags promise cluster-autoscaler, which reads a managed group's from EKS instead.
func (l *Launch) applyRegistration() {
	var tagged Registration
	for _, tag := range slices.Sorted(maps.Keys(l.Tags)) {
		if value := l.Tags[tag]; value.State != Unknown && !l.launcher().IsNodeGroup {
			if key, isLabel := strings.CutPrefix(tag, platform.TemplateTag+"label/"); isLabel {
				tagged.AddLabel(key, value.Value)
			} else if key, isTaint := strings.CutPrefix(tag, platform.TemplateTag+"taint/"); isTaint {
				tagged.AddTaint(TaintOf(key, value.Value))
			}
		}
	}
	all, labels := tagged.with(l.Registration), map[string]string{}
	l.Registration.MoreLabels = all.MoreLabels || l.Labels == nil
	for _, label := range all.Labels {
		labels[label.Key] = label.Value
	}
	maps.Copy(labels, l.Labels)
	if len(all.Labels) > 0 {
		l.Labels = labels
	}
	taints, has := slices.Concat(l.Taints, all.Taints), map[corev1.Taint]bool{}
	l.Taints = slices.DeleteFunc(taints, func(t corev1.Taint) bool {
		isRepeated := has[t]
		has[t] = true
		return isRepeated
	})
}
