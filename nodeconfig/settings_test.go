package nodeconfig_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/expr"
	"github.com/nodesize/nodesize/expr/karpenter"
	"github.com/nodesize/nodesize/internal/testkit"
	"github.com/nodesize/nodesize/nodeconfig"
	"github.com/nodesize/nodesize/reserved"
)

func TestSettingsComeBackWholeFromJSON(t *testing.T) {
	stored := func(s nodesize.Settings) nodesize.Node {
		data, err := json.Marshal(s)
		require.NoError(t, err)
		s, err = nodeconfig.UnmarshalSettings(data)
		require.NoError(t, err)
		sizer, err := nodesize.New(s)
		require.NoError(t, err)
		node, err := sizer.Size(testkit.Type(t, "m5.large"))
		require.NoError(t, err)
		return node
	}
	node := stored(nodesize.Settings{
		Launcher: nodesize.Karpenter, Schedule: reserved.AKS,
		Expressions: nodesize.Expressions{MaxPods: expr.Lenient(expr.Karpenter, "vcpus * 8")},
		Layers: []nodesize.Layer{{
			Expressions: nodesize.Expressions{SystemReserved: karpenter.Reservations(map[string]string{"cpu": "vcpus * 30"})},
		}},
	})
	assert.Equal(t, 16, node.MaxPods)
	assert.EqualValues(t, 60, node.SystemReserved.CPUMilli)
	assert.EqualValues(t, 100, node.KubeReserved.CPUMilli)

	refused := stored(nodesize.Settings{Layers: []nodesize.Layer{{Refusal: errors.New("unknown flag: --pods")}}})
	require.ErrorContains(t, refused.Err(), "unknown flag: --pods")
}

func ExampleUnmarshalSettings() {
	settings, err := nodeconfig.UnmarshalSettings([]byte(`{"OS": "al2023", "Expressions": {"MaxPods": "max_pods - 9"}}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(settings.OS, settings.Expressions.MaxPods)
	// Output: al2023 max_pods - 9
}
