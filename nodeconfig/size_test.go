package nodeconfig_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/nodeconfig"
)

func TestPatternsThatLeaveNoNodeAreReported(t *testing.T) {
	config, err := nodeconfig.Read(nil, nodeconfig.File{Name: "cluster.yaml", Content: strings.NewReader(`
apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: shop, region: us-west-2}
managedNodeGroups: [{name: web, instanceType: m6i.large}, {name: batch, instanceType: c6i.large}]
`)})
	require.NoError(t, err)
	for pattern, want := range map[string][]finding.ID{"c6i.*": nil, "r6i.*": {finding.NothingChecked}} {
		groups, err := config.Size(pattern)
		assert.Equal(t, want != nil, err != nil, "%v", err)
		var warnings []finding.ID
		for _, group := range groups {
			for _, f := range group.Findings {
				if f.Severity >= finding.Warning {
					warnings = append(warnings, f.ID)
				}
			}
		}
		assert.Equal(t, want, warnings, pattern)
	}
}

func TestEqualGroupsAreSizedOnceAndStillStandAlone(t *testing.T) {
	pool := nodePool + "[{key: node.kubernetes.io/instance-type, operator: In, values: [m5.large]}]"
	config, err := read(al2023+"kubelet: {maxPods: 100}", pool, strings.Replace(pool, "pool", "other", 1))
	require.NoError(t, err)
	groups, err := config.Size()
	require.NoError(t, err)
	haveOneSizer := groups[0].Nodes[0] == groups[1].Nodes[0] // a Node holds a pointer to it
	assert.True(t, haveOneSizer)
	assert.Equal(t, []string{"pool", "other"}, []string{groups[0].Findings[0].Group, groups[1].Findings[0].Group})

	groups[0].Nodes[0].MaxPods = 0
	groups, err = config.Size()
	require.NoError(t, err)
	assert.Equal(t, 100, groups[0].Nodes[0].MaxPods)

	*config.Groups[0].Settings.Layers[0].Kubelet.MaxPods = 20
	groups, err = config.Size()
	require.NoError(t, err)
	assert.Equal(t, 20, groups[0].Nodes[0].MaxPods)
}

func TestFindingsThatMultiplyPastTheLimitAreRefused(t *testing.T) {
	class := al2023 + "kubelet: {"
	for i := range 100 {
		class += fmt.Sprintf("maxPods%d: 1, ", i)
	}
	files := []string{class + "}"}
	for i := range 1010 {
		files = append(files, strings.Replace(nodePool, "pool", fmt.Sprint("pool", i), 1)+"[]")
	}
	_, err := read(files[:900]...)
	require.NoError(t, err)
	_, err = read(files...)
	require.ErrorContains(t, err, "limit of 100000 findings")
}
