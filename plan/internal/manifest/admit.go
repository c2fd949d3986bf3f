package manifest

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/nodesize/nodesize/finding"
)

type runtimeClass struct {
	overhead     corev1.ResourceList
	nodeSelector map[string]string
	tolerations  []corev1.Toleration
}

func (r *Reader) admitAll() {
	admitted := map[*corev1.PodTemplateSpec]bool{}
	for _, w := range r.owners {
		if !admitted[w.template] {
			r.admit(&w.template.Spec, w.namespace)
			admitted[w.template] = true
		}
	}
}

// reportGrownPods speaks up where a running pod requests more than the template that is counted in its place.
func (r *Reader) reportGrownPods() {
	type pair struct {
		controller *owner
		running    *corev1.PodTemplateSpec
	}
	compared, reported := map[pair]bool{}, map[*owner]bool{}
	for _, w := range r.owners {
		controller := r.controllerOf(w)
		if w.kind != "Pod" || w.replicas == 0 || controller == nil ||
			reported[controller] || compared[pair{controller, w.template}] {
			continue
		}
		compared[pair{controller, w.template}] = true
		running, counted := requestsOf(w.template), requestsOf(controller.template)
		for _, name := range slices.Sorted(maps.Keys(running)) {
			if has, had := running[name], counted[name]; has.Cmp(had) > 0 {
				reported[controller] = true
				r.report(finding.ConstraintNotApplied.At(controller.at,
					"%s is counted with %.100s %s, but its pod %.253s requests %s", controller.id, name, &had, w.name, &has).
					Advise("If a webhook adds to its pods, plan from the pods alone"))
				break
			}
		}
	}
}

func requestsOf(t *corev1.PodTemplateSpec) corev1.ResourceList {
	return resourcehelper.PodRequests(&corev1.Pod{Spec: t.Spec}, resourcehelper.PodResourcesOptions{})
}

// admit does what the API server does to a new pod: its own defaults, then the LimitRanges', then the RuntimeClass.
func (r *Reader) admit(spec *corev1.PodSpec, namespace string) {
	Default(spec)
	for _, containers := range [][]corev1.Container{spec.Containers, spec.InitContainers} {
		for i := range containers {
			for _, defaults := range r.defaults[namespace] {
				fillIn(&containers[i].Resources.Requests, defaults)
			}
			containers[i].Resources.Requests = r.list(containers[i].Resources.Requests)
		}
	}
	if spec.RuntimeClassName == nil {
		return
	}
	if class, known := r.runtimeClasses[*spec.RuntimeClassName]; known {
		spec.RuntimeClassName, spec.Overhead = nil, class.overhead
		spec.Tolerations = slices.Concat(spec.Tolerations, class.tolerations)
		maps.Copy(spec.NodeSelector, class.nodeSelector)
	}
}

// Default gives a spec the requests and host ports that the API server gives a pod, and never a template.
func Default(spec *corev1.PodSpec) {
	for _, containers := range [][]corev1.Container{spec.Containers, spec.InitContainers} {
		for i := range containers {
			c := &containers[i]
			fillIn(&c.Resources.Requests, c.Resources.Limits)
			for p := range c.Ports {
				if spec.HostNetwork && c.Ports[p].HostPort == 0 {
					c.Ports[p].HostPort = c.Ports[p].ContainerPort
				}
			}
		}
	}
	if spec.Resources == nil || len(spec.Resources.Limits) == 0 {
		return
	}
	totals := resourcehelper.AggregateContainerRequests(&corev1.Pod{Spec: *spec}, resourcehelper.PodResourcesOptions{})
	// Hugepages cannot be overcommitted, so their request is always the limit.
	maps.DeleteFunc(totals, func(name corev1.ResourceName, _ resource.Quantity) bool {
		return name != corev1.ResourceCPU && name != corev1.ResourceMemory
	})
	fillIn(&spec.Resources.Requests, totals)
	fillIn(&spec.Resources.Requests, spec.Resources.Limits)
}

// fillIn replaces a list, which may be shared, with one that also has the resources that it lacked. An explicit 0 stays.
func fillIn(list *corev1.ResourceList, from corev1.ResourceList) {
	for name := range from {
		if _, set := (*list)[name]; !set {
			filled := from.DeepCopy()
			maps.Copy(filled, *list)
			*list = filled
			return
		}
	}
}
