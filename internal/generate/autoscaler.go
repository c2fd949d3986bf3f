package generate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/internal/syntax"
)

// Template is a group as cluster-autoscaler must imagine it while it has no node.
type Template struct {
	Name   string
	Nodes  []nodesize.Node
	Labels map[string]string
	Taints []corev1.Taint
}

// floor returns the least that any of the nodes offers of each resource. A device that one lacks is there as 0.
func (t Template) floor() (corev1.ResourceList, error) {
	least := corev1.ResourceList{}
	lists := make([]corev1.ResourceList, len(t.Nodes))
	for i := range t.Nodes {
		if err := t.Nodes[i].Err(); err != nil {
			return nil, fmt.Errorf("nothing can be promised of %w", err)
		}
		lists[i] = t.Nodes[i].AllocatableFloorList()
		maps.Copy(least, lists[i])
	}
	for name, amount := range least {
		for _, list := range lists {
			if own := list[name]; own.Cmp(amount) < 0 {
				amount = own
			}
		}
		least[name] = amount
	}
	return least, nil
}

func (t Template) heading() string {
	names := make([]string, len(t.Nodes))
	for i := range t.Nodes {
		names[i] = t.Nodes[i].Instance.InstanceType
	}
	heading := "The allocatable floor of " + spelling.FirstFew(names)
	if t.Name != "" {
		heading += " in " + t.Name
	}
	return comment(heading + ". cluster-autoscaler takes off the DaemonSets itself.")
}

// Tags writes the tags of an autoscaling group or a managed group.
func (t Template) Tags() (string, error) {
	const maxTags, maxKey = 50, 128
	floor, err := t.floor()
	if err != nil {
		return "", err
	}
	var tags syntax.Map
	for _, name := range slices.Sorted(maps.Keys(floor)) {
		amount := floor[name]
		tags = tags.With(platform.TemplateTag+"resources/"+string(name), syntax.Text(amount.String()))
	}
	// Of a managed group, it reads the labels and taints themselves.
	if !platform.LauncherOf(t.Nodes[0].Launcher()).IsNodeGroup {
		for _, key := range slices.Sorted(maps.Keys(t.Labels)) {
			tags = tags.With(platform.TemplateTag+"label/"+key, syntax.Text(t.Labels[key]))
		}
		for _, taint := range t.Taints {
			tags = tags.With(platform.TemplateTag+"taint/"+taint.Key, syntax.Text(taint.Value+":"+string(taint.Effect)))
		}
	}
	seen := map[string]bool{}
	for _, tag := range tags {
		if len(tags) > maxTags || len(tag.Key) > maxKey || seen[tag.Key] {
			return "", fmt.Errorf("%s cannot be written: a group has at most %d tags, each with its own key of up to %d characters",
				spelling.Quote(strings.TrimPrefix(tag.Key, platform.TemplateTag)), maxTags, maxKey)
		}
		seen[tag.Key] = true
	}
	return t.heading() + tags.YAML(), nil
}

// Annotations writes those of Cluster API's MachineDeployment or MachinePool.
func (t Template) Annotations() (string, error) {
	floor, err := t.floor()
	if err != nil {
		return "", err
	}
	var annotations syntax.Map
	add := func(name, value string) {
		if value != "" {
			annotations = annotations.With("capacity.cluster-autoscaler.kubernetes.io/"+name, syntax.Text(value))
		}
	}
	take := func(name corev1.ResourceName) string {
		amount := floor[name]
		delete(floor, name)
		return amount.String()
	}
	add("cpu", take(corev1.ResourceCPU))
	add("memory", take(corev1.ResourceMemory))
	add("ephemeral-disk", take(corev1.ResourceEphemeralStorage))
	add("maxPods", take(corev1.ResourcePods))
	for _, name := range []corev1.ResourceName{platform.NVIDIAGPU, platform.SharedNVIDIAGPU, platform.AMDGPU, platform.Gaudi, platform.NeuronDevice} {
		if amount := floor[name]; !amount.IsZero() {
			add("gpu-type", string(name))
			add("gpu-count", take(name))
			break
		}
	}
	labels, taints, err := t.lists()
	add("labels", strings.Join(labels, ","))
	add("taints", strings.Join(taints, ","))

	heading := t.heading()
	for _, name := range slices.Sorted(maps.Keys(floor)) {
		if amount := floor[name]; !amount.IsZero() {
			heading += comment(fmt.Sprintf("There is no annotation for its %s of %s.", &amount, name))
		}
	}
	return heading + syntax.Under(annotations, "metadata", "annotations").YAML(), err
}

// lists returns the labels and taints as the annotations spell them, which have no way to escape a comma.
func (t Template) lists() (labels, taints []string, err error) {
	all := maps.Clone(t.Labels)
	if all == nil {
		all = map[string]string{}
	}
	// Without this label, it takes the nodes for amd64.
	first := t.Nodes[0].Instance.Architecture
	if !slices.ContainsFunc(t.Nodes, func(n nodesize.Node) bool { return n.Instance.Architecture != first }) {
		all[corev1.LabelArchStable] = t.Nodes[0].Labels()[corev1.LabelArchStable]
	}
	for _, key := range slices.Sorted(maps.Keys(all)) {
		labels = append(labels, key+"="+all[key])
	}
	for _, taint := range t.Taints {
		taints = append(taints, taint.Key+"="+taint.Value+":"+string(taint.Effect))
	}
	for _, item := range slices.Concat(labels, taints) {
		if strings.Contains(item, ",") {
			return nil, nil, fmt.Errorf("%s cannot be written: no label or taint may have a comma", spelling.Quote(item))
		}
	}
	return labels, taints, nil
}
