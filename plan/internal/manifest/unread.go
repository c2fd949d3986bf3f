package manifest

import (
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/spelling"
)

// installers are the kinds that stand for manifests from elsewhere, by kind and API group, with the command that prints those.
var installers = map[[2]string]string{
	{"HelmRelease", "helm.toolkit.fluxcd.io"}:        "helm get manifest RELEASE",
	{"HelmRelease", "helm.fluxcd.io"}:                "helm get manifest RELEASE",
	{"HelmChart", "helm.cattle.io"}:                  "helm get manifest RELEASE",
	{"Release", "helm.crossplane.io"}:                "helm get manifest RELEASE",
	{"Kustomization", "kustomize.toolkit.fluxcd.io"}: "flux build kustomization NAME --path FOLDER",
	{"Application", "argoproj.io"}:                   "argocd app manifests NAME",
	{"ApplicationSet", "argoproj.io"}:                "argocd app manifests NAME",
}

// reportUnknown speaks up for an object that is not read, if pods may come of it.
func (f *fileReading) reportUnknown(d *document.Document, o *object, self id) {
	group, _, _ := strings.Cut(o.APIVersion, "/")
	switch command := installers[[2]string{o.Kind, group}]; {
	case command != "":
		f.notRead(finding.NotRead.At(d.Location(), "The pods that this %s installs are not counted", o.Kind).
			Advise("Give the output of `%s`", command))
	case group == "kustomize.config.k8s.io":
		f.notRead(unbuiltKustomization(d.Location()))
	case o.Kind != "":
		f.reportOperator(d, o, self)
	case len(o.Spec.Containers) > 0 || o.Spec.Template != nil && len(o.Spec.Template.Spec.Containers) > 0:
		f.notRead(finding.NotRead.At(d.Location(), "An object has containers but no kind, so its pods are not counted").
			Advise("Give it a kind"))
	}
}

// reportOperator speaks up for an object that looks as if an operator makes pods of it.
func (r *Reader) reportOperator(d *document.Document, o *object, self id) {
	makesNodes := o.Kind == "NodePool" || strings.Contains(o.APIVersion, "cluster.x-k8s.io/")
	// These describe pods or other objects, and make none.
	describes := strings.HasSuffix(o.Kind, "Policy") ||
		slices.Contains([]string{"CustomResourceDefinition", "Composition", "KafkaTopic"}, o.Kind)
	var anyShape struct{ Spec any }
	if !makesNodes && !describes && d.Decode(&anyShape) == nil && hasPods(anyShape.Spec) {
		r.report(finding.ConstraintNotApplied.At(d.Location(),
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
var cniDefaults = map[string]document.Scalar{
	"ENABLE_PREFIX_DELEGATION": "false", "AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG": "false",
	"ENABLE_POD_ENI": "false", "ENABLE_IPv6": "false",
	"MAX_ENI": "-1", "WARM_ENI_TARGET": "1", "WARM_PREFIX_TARGET": "1", "WARM_IP_TARGET": "0", "MINIMUM_IP_TARGET": "0",
}

// reportCNI speaks up for the settings in the VPC CNI's DaemonSet, since manifests give only pods.
func (r *Reader) reportCNI(d *document.Document) {
	type container struct {
		Env []struct{ Name, Value document.Scalar }
	}
	var daemonSet struct {
		Spec struct {
			Template struct {
				Spec struct{ Containers []container }
			}
		}
	}
	_ = d.Decode(&daemonSet) // a field of the wrong type is only left out
	var changed []string
	for _, c := range daemonSet.Spec.Template.Spec.Containers {
		for _, variable := range c.Env {
			if usual, matters := cniDefaults[string(variable.Name)]; matters && variable.Value != usual {
				changed = append(changed, string(variable.Name))
			}
		}
	}
	if changed = slices.Compact(slices.Sorted(slices.Values(changed))); len(changed) > 0 {
		r.report(finding.SettingIgnored.At(d.Location(),
			"The aws-node DaemonSet sets %s, but among the manifests it counts only as a pod", strings.Join(changed, ", ")).
			Advise("Give it as a node file too, or give the nodes its settings"))
	}
}
