package manifest

import (
	"errors"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/finding"
)

// owner is an object that stands for pods: a controller, or a pod itself.
type owner struct {
	id
	at finding.Location
	// above are the controllers that would count these pods, nearest first. The second is known only by its name.
	above    []id
	replicas int
	// partial says that a container has no image, as in a kustomize patch.
	partial bool
	// admitted says that it is a running pod, to which the webhooks have added all that they will.
	admitted  bool
	injection injection
	claims    []claim
	template  *corev1.PodTemplateSpec
}

func (p *parser) addOwner(o *object) error {
	self, at := p.owner, p.at
	w := &owner{id: self, at: at, above: controllers(o, self.namespace)}
	t, s := o.Spec.Template, &o.Spec
	switch o.Kind {
	case "Pod":
		t, w.admitted = podAsTemplate(o), o.Status.Phase != "" || o.Metadata.UID != ""
		if o.Status.Phase != corev1.PodSucceeded && o.Status.Phase != corev1.PodFailed && o.Metadata.DeletionTimestamp == "" {
			w.replicas = 1
		}
	case "CronJob", "Job":
		if s.JobTemplate.Spec != nil {
			s = s.JobTemplate.Spec
		}
		t, w.replicas = s.Template, orDefault(s.Parallelism, 1)
		w.replicas = min(w.replicas, orDefault(s.Completions, w.replicas))
		if o.Spec.Suspend || s.Suspend || o.finished() {
			w.replicas = 0
		}
	default:
		w.replicas = orDefault(s.Replicas, 1)
	}
	switch {
	case w.replicas < 0:
		return errors.New("the number of pods is negative")
	case t == nil || len(t.Spec.Containers) == 0:
		p.report(finding.ConstraintNotApplied.At(at,
			"%s has no containers, so it is not counted", self).
			Advise("If it is a patch, give the output of `kustomize build`"))
		return nil
	}
	w.claims, t.Spec.Volumes = claimsOf(t.Spec.Volumes, s.VolumeClaimTemplates), nil
	p.keptBytes += containerBytes * len(w.claims)
	t.addControllersLabels(self, s)
	w.partial = slices.ContainsFunc(t.Spec.Containers, func(c container) bool { return !bool(c.Image) })
	w.injection = injectionOf(t.Metadata.Labels, t.Metadata.Annotations)
	w.injection[jaeger] = injectionOf(nil, o.Metadata.Annotations)[jaeger]
	w.template = p.template(self.namespace, t)
	if p.err == nil {
		p.keep(w, o.Metadata.Name != "")
	}
	return p.err
}

func (o *object) finished() bool {
	for _, c := range o.Status.Conditions {
		if (c.Type == "Complete" || c.Type == "Failed") && c.Status == "True" {
			return true
		}
	}
	return false
}

// controllers returns an object's owner, and the owner's own where its name gives that away.
func controllers(o *object, namespace string) []id {
	if len(o.Metadata.OwnerReferences) == 0 {
		return nil
	}
	first := o.Metadata.OwnerReferences[0]
	above := []id{{first.Kind, namespace, first.Name}}
	switch first.Kind {
	case "ReplicaSet":
		kind, hash := "Deployment", o.Metadata.Labels[appsv1.DefaultDeploymentUniqueLabelKey]
		if ofRollout := o.Metadata.Labels["rollouts-pod-template-hash"]; ofRollout != "" {
			kind, hash = "Rollout", ofRollout
		}
		if name, cut := strings.CutSuffix(first.Name, "-"+string(hash)); cut {
			above = append(above, id{kind, namespace, name})
		}
	case "Job":
		// A CronJob's Jobs end in the minutes since 1970.
		const digits = 8
		if name := strings.TrimRight(first.Name, "0123456789"); len(first.Name)-len(name) >= digits {
			above = append(above, id{"CronJob", namespace, strings.TrimSuffix(name, "-")})
		}
	case "Node": // a static pod, which runs on every node as a DaemonSet's does
		above[0] = id{"DaemonSet", namespace, strings.TrimSuffix(string(o.Metadata.Name), "-"+first.Name)}
	}
	return above
}

// podAsTemplate leaves out what ties a running pod to its node and tells it from its siblings.
func podAsTemplate(o *object) *template {
	t := &template{Spec: o.Spec.podSpec}
	t.Metadata.Labels, t.Metadata.Annotations = o.Metadata.Labels, o.Metadata.Annotations
	for key := range t.Metadata.Labels {
		if IsOwnLabel(key) {
			t.Metadata.Labels[key] = ""
		}
	}
	if o.Status.Phase != "" || len(o.Metadata.OwnerReferences) > 0 {
		t.Spec.NodeName = ""
	}
	if a := t.Spec.Affinity; a != nil && a.NodeAffinity != nil && len(o.Metadata.OwnerReferences) > 0 {
		// The DaemonSet controller replaces the required terms with one that names the node.
		required := a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
		if required != nil && len(required.NodeSelectorTerms) == 1 && len(required.NodeSelectorTerms[0].MatchFields) > 0 {
			a.NodeAffinity = nil
		}
	}
	return t
}

// keep lets a later object replace an earlier one of its name, as applying both would, unless it is only a patch.
func (r *Reader) keep(w *owner, named bool) {
	earlier := r.byID[w.id]
	if earlier == nil || !named {
		r.byID[w.id], r.owners = w, append(r.owners, w)
		return
	}
	differs, other := earlier.template != w.template || earlier.replicas != w.replicas, w.at
	if earlier.partial || !w.partial {
		other, *earlier = earlier.at, *w
	}
	if differs {
		r.report(finding.DuplicateName.At(other,
			"%s is also at %s, and only that one is counted", w.id, earlier.at.Where()).As(finding.Warning).
			Advise("Give one environment at a time, or the output of `kustomize build`"))
	}
}
