package manifest

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/internal/quantity"
)

// attachAll gives each template what other objects decide: a claim for each EBS volume, and a branch ENI.
// Pods that differ only in the names of their claims still share a template.
func (r *Reader) attachAll() {
	type likeness struct {
		template *corev1.PodTemplateSpec
		volumes  int
	}
	attached := map[likeness]*corev1.PodTemplateSpec{}
	reported := false
	for _, w := range r.owners {
		if !reported && w.replicas > 0 && r.storage.hasBoundEBS(w) {
			reported = true
			r.report(finding.ConstraintNotApplied.At(w.at,
				"The plan leaves out the zones of EBS volumes that exist already, so %s and its like could need more nodes", w.id))
		}
		like := likeness{w.template, r.storage.countEBS(w)}
		if like.volumes == 0 && len(r.policies[w.namespace]) == 0 {
			continue
		}
		if attached[like] == nil {
			t := *w.template
			claim := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{}}
			t.Spec.Volumes = slices.Repeat([]corev1.Volume{{VolumeSource: claim}}, like.volumes)
			if r.getsBranchENI(w) {
				t.Spec.Containers = slices.Clone(t.Spec.Containers)
				fillIn(&t.Spec.Containers[0].Resources.Requests, corev1.ResourceList{platform.PodENI: quantity.OfCount(1)})
			}
			attached[like] = &t
		}
		w.template = attached[like]
	}
}
