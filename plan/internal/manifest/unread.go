package manifest

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/spelling"
)

// reportUnknown speaks up for an object that looks as if an operator makes pods of it.
func (r *Reader) reportUnknown(raw []byte, o *object, self id, at finding.Location) {
	makesNodes := o.Kind == "NodePool" || strings.Contains(o.APIVersion, "cluster.x-k8s.io/")
	// These describe pods or other objects, and make none.
	describes := strings.HasSuffix(o.Kind, "Policy") || slices.Contains([]string{"CustomResourceDefinition", "Composition", "KafkaTopic"}, o.Kind)
	var anyShape struct{ Spec any }
	if !makesNodes && !describes && json.Unmarshal(raw, &anyShape) == nil && hasPods(anyShape.Spec) {
		r.findings = append(r.findings, finding.ConstraintNotApplied.At(at,
			"The pods of %s are not counted, because that kind of %s is not read", self, spelling.Quote(o.APIVersion)).
			Advise("Give its running pods, or a Deployment like it"))
	}
}

// hasPods looks at any depth for containers, replicas, instances or requests.
func hasPods(value any) bool {
	switch v := value.(type) {
	case []any:
		return slices.ContainsFunc(v, hasPods)
	case map[string]any:
		containers, _ := v["containers"].([]any)
		replicas, _ := v["replicas"].(float64)
		instances, _ := v["instances"].(float64)
		requests, _ := v["requests"].(map[string]any)
		if len(containers) > 0 || replicas+instances > 0 || requests["cpu"] != nil || requests["memory"] != nil {
			return true
		}
		for _, child := range v {
			if hasPods(child) {
				return true
			}
		}
	}
	return false
}

// cniDefaults holds the VPC CNI's variables that change a node's pods or addresses, with the values that change nothing.
var cniDefaults = map[string]scalar{
	"ENABLE_PREFIX_DELEGATION": "false", "AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG": "false", "ENABLE_POD_ENI": "false", "ENABLE_IPv6": "false",
	"MAX_ENI": "-1", "WARM_ENI_TARGET": "1", "WARM_PREFIX_TARGET": "1", "WARM_IP_TARGET": "0", "MINIMUM_IP_TARGET": "0",
}

// reportCNI speaks up for the settings in the VPC CNI's DaemonSet, since manifests give only pods.
func (r *Reader) reportCNI(raw []byte, at finding.Location) {
	type container struct {
		Env []struct{ Name, Value scalar }
	}
	var daemonSet struct {
		Spec struct {
			Template struct {
				Spec struct{ Containers []container }
			}
		}
	}
	_ = json.Unmarshal(raw, &daemonSet) // a field of the wrong type is only left out
	var changed []string
	for _, c := range daemonSet.Spec.Template.Spec.Containers {
		for _, variable := range c.Env {
			if usual, matters := cniDefaults[string(variable.Name)]; matters && variable.Value != usual {
				changed = append(changed, string(variable.Name))
			}
		}
	}
	if changed = slices.Compact(slices.Sorted(slices.Values(changed))); len(changed) > 0 {
		r.findings = append(r.findings, finding.SettingIgnored.At(at,
			"The aws-node DaemonSet sets %s, but among the manifests it counts only as a pod", strings.Join(changed, ", ")).
			Advise("Give it as a node file too, or give the nodes its settings"))
	}
}
