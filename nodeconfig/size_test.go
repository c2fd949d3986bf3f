package nodeconfig_test

import (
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
		require.NoError(t, err)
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
