package nodesize_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/expr"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/reserved"
)

func throughJSON[T any](t *testing.T, value T) (again T) {
	t.Helper()
	text, err := json.Marshal(value)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &again))
	return again
}

func TestNodesAndRecordsSurviveJSON(t *testing.T) {
	pages := []nodesize.Hugepages{{PageBytes: 2 << 20, TotalBytes: 1 << 30}}
	for _, node := range []nodesize.Node{
		size(t, "g5.xlarge", settings{Hugepages: pages}),
		size(t, "g5.xlarge", settings{Kubelet: flags(t, "--kube-reserved=memory=1Ti")}),
		size(t, "g5.xlarge", settings{Launcher: karpenter, Expressions: podsExpression(expr.Karpenter, "-1")}),
		size(t, "cr1.8xlarge", settings{}),
	} {
		assert.Equal(t, node.AllocatableList(), throughJSON(t, node).AllocatableList())
		assert.True(t, equality.Semantic.DeepEqual(node.Record(), throughJSON(t, node.Record())), node.Instance.InstanceType)
	}
	assert.Len(t, throughJSON(t, size(t, "g5.xlarge", settings{Hugepages: pages})).AllocatableList(), 6)
}

func TestSettingsAreJSONUnlessTheyHoldCode(t *testing.T) {
	s := settings{OS: al2, CNI: prefixes, Kubelet: flags(t, "--max-pods=20"), Layers: viaUserData(flags(t, "--pods-per-core=2"))}
	assert.Equal(t, s, throughJSON(t, s))
	assert.Zero(t, throughJSON(t, settings{}))

	text, err := json.Marshal(settings{Expressions: podsExpression("", "max_pods - 1")})
	require.NoError(t, err)
	assert.Contains(t, string(text), "max_pods - 1")
	require.Error(t, json.Unmarshal(text, new(settings)), "an expression must not vanish")

	// Google's cluster-autoscaler reserves this of 8 GiB.
	assert.EqualValues(t, 1819<<20, size(t, "m5.large", throughJSON(t, settings{Schedule: reserved.GKE})).KubeReserved.MemoryBytes)
}

func TestANullSurvivesJSON(t *testing.T) {
	s := settings{Layers: viaUserData(kubelet.Config{Null: []kubelet.Key{"kubeReserved.memory"}})}
	assert.Zero(t, size(t, "m5.large", throughJSON(t, s)).KubeReserved.MemoryBytes)
}

func TestAnExpressionIsReadInTheNodesDialect(t *testing.T) {
	node := size(t, "m5.large", settings{Expressions: podsExpression(expr.Karpenter, "min(110, vcpus * 8)")})
	assert.Equal(t, 29, node.MaxPods)
	assert.Equal(t, []string{"expression-falls-back"}, ids(node.Findings()))

	assert.Equal(t, 16, size(t, "m5.large", settings{Launcher: karpenter, Expressions: podsExpression(expr.Nodeadm, "vcpus * 8")}).MaxPods)
	rejected := size(t, "m5.large", settings{Launcher: karpenter, Expressions: podsExpression(expr.Nodeadm, `"12"`)})
	require.ErrorAs(t, rejected.Err(), new(*expr.Error))
}
