package manifest

import (
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"

	"github.com/nodesize/nodesize/internal/source/document"
)

// jobIndexLabel is named as the annotation is.
const jobIndexLabel = batchv1.JobCompletionIndexAnnotation

// IsOwnLabel is true of a label whose value tells a pod from its siblings. A workload has it with no value.
func IsOwnLabel(key string) bool {
	return key == appsv1.StatefulSetPodNameLabel || key == appsv1.PodIndexLabel || key == jobIndexLabel
}

// addControllersLabels adds those that are in no manifest, though anti-affinity may select on them.
// The name stands in for a uid and for a CronJob's Job, which differ between owners as it does.
func (t *template) addControllersLabels(self id, s *spec) {
	add := func(value string, keys ...string) {
		if t.Metadata.Labels == nil {
			t.Metadata.Labels = document.Scalars{}
		}
		for _, key := range keys {
			t.Metadata.Labels[key] = document.Scalar(value)
		}
	}
	switch self.kind {
	case "StatefulSet":
		add("", appsv1.StatefulSetPodNameLabel, appsv1.PodIndexLabel)
	case "Job", "CronJob":
		if !s.ManualSelector {
			add(self.name, batchv1.JobNameLabel, batchv1.ControllerUidLabel, "job-name", "controller-uid")
		}
		if s.CompletionMode == batchv1.IndexedCompletion {
			add("", jobIndexLabel)
		}
	}
}
