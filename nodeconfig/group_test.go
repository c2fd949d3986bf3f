package nodeconfig_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/nodeconfig"
)

func TestAGroupFromAFileCanBeSizedAlone(t *testing.T) {
	read := func(text string) *nodeconfig.Config {
		config, err := nodeconfig.Read(nil, nodeconfig.File{Name: "f.yaml", Content: strings.NewReader(text)})
		require.NoError(t, err)
		return config
	}
	cluster := read("apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: shop, region: us-west-2}\n" +
		"managedNodeGroups: [{name: web, instanceType: m5.large, minSize: 3, maxSize: 1}]\n")
	require.ErrorContains(t, cluster.Groups[0].Size(nil).Err(), "scaling-range")

	userData := read("apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {}\n")
	_, err := userData.Size()
	require.ErrorIs(t, err, nodeconfig.ErrNothingSized)
	require.Error(t, userData.Groups[0].Size(nil).Err())

	userData.Groups[0].InstanceTypes = []string{"m5.large"}
	groups, err := userData.Size()
	require.NoError(t, err)
	require.Len(t, groups[0].Nodes, 1)
	assert.Equal(t, 29, groups[0].Nodes[0].MaxPods)
}
