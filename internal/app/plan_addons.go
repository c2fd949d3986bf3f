package app

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/nodelabels"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/nodeconfig"
	"github.com/nodesize/nodesize/plan"
)

const coreDNS = "coredns"

// addOnPart is a DaemonSet, or else a Deployment of two pods.
type addOnPart struct {
	name                   string
	daemonSet, hostNetwork bool
	cpuMilli, memoryMiB    int64
}

// addOnParts has the requests in each project's own manifests. Package plan adds aws-node and kube-proxy itself.
var addOnParts = map[string][]addOnPart{
	"vpc-cni": nil, "kube-proxy": nil,
	coreDNS:                  {{name: coreDNS, cpuMilli: 100, memoryMiB: 70}},
	"metrics-server":         {{name: "metrics-server", cpuMilli: 100, memoryMiB: 200}},
	"eks-pod-identity-agent": {{name: "eks-pod-identity-agent", daemonSet: true, hostNetwork: true}},
	"aws-efs-csi-driver":     {{name: "efs-csi-controller"}, {name: "efs-csi-node", daemonSet: true, hostNetwork: true}},
	"aws-ebs-csi-driver": {
		{name: "ebs-csi-controller", cpuMilli: 60, memoryMiB: 232},
		{name: "ebs-csi-node", daemonSet: true, cpuMilli: 30, memoryMiB: 104},
	},
}

// addAddOns adds the pods of CoreDNS and of the named add-ons, unless the manifests have them.
func addAddOns(cluster *plan.Cluster, named []nodeconfig.AddOn) {
	has, seen := map[string]bool{}, map[string]bool{}
	for _, w := range cluster.Workloads {
		has[w.Name] = true
	}
	// Manifests with these come from the cluster itself, and so have the pods of every add-on.
	isWhole := has[coreDNS] && has["kube-proxy"]
	var added []plan.Workload
	for _, addOn := range append(slices.Clip(named), nodeconfig.AddOn{Name: coreDNS}) {
		if seen[addOn.Name] || isWhole {
			continue
		}
		seen[addOn.Name] = true
		parts, known := addOnParts[addOn.Name]
		missing := slices.DeleteFunc(slices.Clone(parts), func(part addOnPart) bool { return has[part.name] })
		for _, part := range missing {
			added = append(added, part.workload(addOn))
		}
		report := func(what string) {
			cluster.Findings = append(cluster.Findings, finding.ConstraintNotApplied.At(addOn.Location,
				"The plan leaves out %s the add-on %s", what, spelling.Quote(addOn.Name)).Advise("Give its manifests too"))
		}
		if !known {
			report("the pods of")
		} else if addOn.Resized && (len(parts) == 0 || len(missing) > 0) {
			report("the configured requests or scaling of")
		}
	}
	cluster.Workloads = append(slices.DeleteFunc(added, func(w plan.Workload) bool { return w.Replicas == 0 }), cluster.Workloads...)
}

func (part addOnPart) workload(addOn nodeconfig.AddOn) plan.Workload {
	w := plan.Workload{
		Namespace: metav1.NamespaceSystem, Name: part.name, Replicas: *cmp.Or(addOn.Replicas, new(2)),
		DaemonSet: part.daemonSet, Assumed: true, Location: addOn.Location,
	}
	toleration := corev1.Toleration{Key: "CriticalAddonsOnly", Operator: corev1.TolerationOpExists}
	if part.daemonSet {
		w.Replicas, toleration.Key = 1, ""
	}
	// Auto Mode's nodes have DNS and storage built in.
	nodes := corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{
		{Key: corev1.LabelOSStable, Operator: corev1.NodeSelectorOpIn, Values: []string{"linux"}},
		{Key: nodelabels.ComputeType, Operator: corev1.NodeSelectorOpNotIn, Values: []string{nodelabels.AutoCompute}},
	}}}}
	requests := corev1.ResourceList{
		corev1.ResourceCPU: quantity.OfMillicores(part.cpuMilli), corev1.ResourceMemory: quantity.OfBytes(part.memoryMiB << 20),
	}
	w.Template = &corev1.PodTemplateSpec{Spec: corev1.PodSpec{
		HostNetwork: part.hostNetwork, Tolerations: []corev1.Toleration{toleration},
		Affinity:   &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &nodes}},
		Containers: []corev1.Container{{Resources: corev1.ResourceRequirements{Requests: requests}}},
	}}
	if part.name == coreDNS { // by which a Fargate profile selects it
		w.Template.Labels = map[string]string{"k8s-app": "kube-dns", "eks.amazonaws.com/component": coreDNS}
	}
	return w
}
