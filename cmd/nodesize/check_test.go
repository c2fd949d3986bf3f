package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/finding"
)

func TestCheckTakesEachNodesOwnCluster(t *testing.T) {
	folder := t.TempDir()
	for cluster, setting := range map[string]string{
		"stock":    "",
		"capped":   "maxPodsPerNode: 12",
		"scripted": `preBootstrapCommands: ["sed -i s/29/12/ /etc/kubernetes/kubelet/config.json # maxPods"]`,
	} {
		file := "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: " + cluster + "}\n" +
			"managedNodeGroups: [{name: api, instanceType: c5.large, volumeSize: 20, " + setting + "}]\n"
		require.NoError(t, os.WriteFile(filepath.Join(folder, cluster+".yaml"), []byte(file), 0o600))
	}
	for cluster, want := range map[string][]finding.ID{
		"stock":    {finding.ResourceBelowExpected},
		"capped":   nil,
		"scripted": {finding.UnusualSetting},
		"":         {finding.DuplicateName, finding.UnusualSetting},
	} {
		node := `kind: Node
metadata:
  name: a
  labels: {node.kubernetes.io/instance-type: c5.large, eks.amazonaws.com/nodegroup: api, alpha.eksctl.io/cluster-name: "` + cluster + `"}
status:
  capacity: &all {cpu: 2, memory: 3800Mi, ephemeral-storage: 20Gi, pods: 12}
  allocatable: *all
  conditions: [{type: Ready, status: "True"}]
  nodeInfo: {osImage: Amazon Linux 2023}
`
		var got []finding.ID
		for _, f := range decoded[[]finding.Finding](t, piped(node, "check", "-f", folder, "-o", "json")) {
			if f.Node != "" {
				got = append(got, f.ID)
			}
		}
		assert.Equal(t, want, got, cluster)
	}
}

func TestCheckKnowsTheTime(t *testing.T) {
	const node = `{"kind": "Node", "metadata": {"name": "a", "creationTimestamp": "2020-01-01T00:00:00Z",
		"labels": {"node.kubernetes.io/instance-type": "g5.xlarge", "karpenter.sh/nodepool": "gpu"}},
		"status": {"capacity": {"cpu": "4", "memory": "15Gi"}, "conditions": [{"type": "Ready", "status": "True"}]}}`
	assert.Equal(t, []string{"resource-missing"}, idsOf(decoded[[]finding.Finding](t, piped(node, "check", "-o", "json"))))
}
