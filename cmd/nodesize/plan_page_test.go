package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nodesize/nodesize/internal/report"
)

const clusterHead = "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: c, region: us-east-1}\n"

func podsOf(name string, replicas int, spec string) string {
	return fmt.Sprintf("---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s}, spec: {replicas: %d, "+
		"template: {metadata: {labels: {example.test/tier: batch}}, spec: {%s}}}}\n", name, replicas, spec)
}

func nodeOf(name, labels string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: Node, metadata: {name: %s, labels: {node.kubernetes.io/instance-type: %s}}}\n", name, labels)
}

func requesting(cpu string) string {
	return "containers: [{resources: {requests: {cpu: " + cpu + "}}}]"
}

func TestAPlansFirstLineIsTrueWithoutTheNotes(t *testing.T) {
	web, gang := podsOf("web", 2, requesting("100m")), podsOf("gang", 1, requesting("100m")+", schedulerName: gang")
	// An m5.large costs $70 a month, and an m5.xlarge $140.
	today := nodeOf("a", "m5.xlarge") + nodeOf("b", "m5.large")
	for manifests, want := range map[string]string{
		web:                                      "The plan holds the 2 pods of 1 workload, beside DaemonSets and 2 pods of add-ons.",
		web + podsOf("big", 3, requesting("9")):  "The plan holds 2 of the 5 pods of 2 workloads, beside DaemonSets and 2 pods of add-ons.",
		gang:                                     "The plan may be too small: not all constraints were applied.",
		gang + podsOf("big", 3, requesting("9")): "The plan leaves out 3 pods, and may be too small: not all constraints were applied.",
		podsOf("idle", 1, "containers: [{}]"):    "The plan may be too small: some pods have no requests.",
		web + today:                              "Today: 2 nodes for $210 a month. The plan costs $70: $140 less.",
		gang + today:                             "Today: 2 nodes for $210 a month. The plan, which may be too small, costs $70: $140 less.",
		web + today + podsOf("big", 1, requesting("9")): "Today: 2 nodes for $210 a month. The plan, which leaves out 1 pod, costs $70: $140 less.",
		web + today + nodeOf("c", "new.large"):          "Today: 3 nodes, 1 with no known price. The plan costs $70 a month.",
	} {
		page := piped(manifests, "plan", "-w", "-", "m5.large", "--ignore", "constraint-not-applied").stdout
		first, _, _ := strings.Cut(page, "\n")
		assert.Equal(t, want, first)
	}
	page := piped(web+nodeOf("a", "m5.large, karpenter.sh/capacity-type: spot"), "plan", "-w", "-").stdout
	assert.Contains(t, page, "Spot is priced as on-demand.")
	assert.Contains(t, page, "No fleet of the default x86 types is")
}

func TestAPlanCountsWhatTheClustersFilesAdd(t *testing.T) {
	const group = "nodeGroups: [{name: a, instanceType: m5.large, minSize: 0, maxSize: 1"
	for cluster, want := range map[string]string{
		// An m5.large has 29 slots, of which aws-node and kube-proxy take two.
		group + "}]": "map[default/web:25 kube-system/coredns:2] 0 []",
		group + ", taints: {node.cilium.io/agent-not-ready: 'true:NoExecute'}}]":                      "map[default/web:25 kube-system/coredns:2] 0 []",
		group + "}]\naddons: [{name: coredns, configurationValues: 'replicaCount: 1'}]":               "map[default/web:25 kube-system/coredns:1] 0 []",
		group + "}]\naddons: [{name: eks-pod-identity-agent}]":                                        " 0 [pod-does-not-fit]",
		group + "}]\naddons: [{name: some-agent}]":                                                    " 0 [constraint-not-applied]",
		group + "}]\nfargateProfiles: [{selectors: [{namespace: kube-system}]}]":                      "map[default/web:25] 0 []",
		group + "}]\nfargateProfiles: [{selectors: [{namespace: 'd*', labels: {'*tier': 'batc?'}}]}]": "map[kube-system/coredns:2] 25 []",
		group + "}]\nfargateProfiles: [{selectors: [{namespace: default, labels: {a: b}}]}]":          "map[default/web:25 kube-system/coredns:2] 0 []",
	} {
		inFolderOf(t, map[string]string{"cluster.yaml": clusterHead + cluster})
		record := decoded[report.PlanRecord](t, piped(podsOf("web", 25, requesting("10m")), "plan", "-w", "-", "-f", "cluster.yaml", "-o", "json"))
		assert.Contains(t, fmt.Sprint(record.Nodes[0].Pods, record.PodsOnFargate, idsOf(record.Findings)), want, cluster)
	}
}

func TestCoreDNSIsNotCountedTwice(t *testing.T) {
	record := decoded[report.PlanRecord](t, piped(podsOf("coredns", 3, requesting("10m")), "plan", "-w", "-", "m5.large", "-o", "json"))
	assert.Equal(t, map[string]int{"default/coredns": 3}, record.Nodes[0].Pods)
}

func TestALargePlanFitsTheScreen(t *testing.T) {
	manifests := nodeOf("a", "m5.large")
	for i, family := range strings.Fields("c5 c6a c6i c7a c7i m5 m6a m6i m7a m7i r5 r6a r6i r7a r7i") {
		manifests += podsOf(fmt.Sprint(strings.Repeat("long-name-", 8), i), 1, requesting("1")+", nodeSelector: {karpenter.k8s.aws/instance-family: "+family+"}")
	}
	inFolderOf(t, map[string]string{"pods.yaml": manifests + podsOf("idle", 1, "schedulerName: gang, containers: [{}]")})
	page := assertFitsTheScreen(t, "plan -w pods.yaml *.large").stdout
	assert.Contains(t, page, "-o wide shows the whole page")
	assert.Contains(t, page, "some pods have no requests")
	assert.Equal(t, 15, strings.Count(cli("plan -w pods.yaml *.large -o wide").stdout, ".large  "))
}

func TestALargeDiffFitsTheScreen(t *testing.T) {
	for _, groups := range []int{1, 3, 26} {
		old, current := clusterHead+"managedNodeGroups:\n", clusterHead+"managedNodeGroups:\n"
		for i := range groups {
			old += fmt.Sprintf("- {name: group-%d, instanceType: m6i.xlarge, minSize: 10, maxSize: 20}\n", i)
			current += fmt.Sprintf("- {name: group-%d, instanceType: r7i.4xlarge, minSize: 10, maxSize: 30, volumeSize: 500, maxPodsPerNode: %d}\n",
				i, 110+140*((i+1)/groups))
		}
		inFolderOf(t, map[string]string{"old.yaml": old, "new.yaml": current})
		page := assertFitsTheScreen(t, "diff old.yaml new.yaml").stdout
		assert.Contains(t, page, "In all: +$")
		assert.Contains(t, page, "pods-exceed-addresses", "the last group's warning")
		assert.Equal(t, groups, strings.Count(cli("diff old.yaml new.yaml -o wide").stdout, "total at max"))
	}
}

func TestAPodThatMayFitAnUnsizedGroupIsNoError(t *testing.T) {
	const (
		pod  = "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: c, resources: {requests: {cpu: 9}}}]}}"
		head = "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: shop}\nnodeGroups:\n- {name: small, instanceType: m5.large}\n"
	)
	inFolderOf(t, map[string]string{"pod.yaml": pod, "sized.yaml": head, "ubuntu.yaml": head + "- {name: large, instanceType: m5.8xlarge, amiFamily: Ubuntu2404}"})
	assert.Contains(t, cli("plan -w pod.yaml -f sized.yaml").stderr, "error pod-does-not-fit")
	assert.Contains(t, cli("plan -w pod.yaml -f ubuntu.yaml").stderr, "warning pod-does-not-fit")
}
