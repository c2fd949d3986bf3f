package plan_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/plan"
)

// pool is one of Karpenter's. Unless most is 0, it has no more nodes than that.
func pool(t *testing.T, weight int, most int64, types ...string) plan.Group {
	t.Helper()
	g := groupWith(t, nodesize.Settings{Launcher: nodesize.Karpenter}, types...)
	if g.Name, g.Weight = types[0], weight; most > 0 {
		g.Limits = corev1.ResourceList{plan.ResourceNodes: *resource.NewQuantity(most, resource.DecimalSI)}
	}
	return g
}

func TestKarpenterTakesWeightsAndPreferences(t *testing.T) {
	type counts = map[string]int
	apart := func(key string) string {
		return fmt.Sprintf("affinity: {podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: "+
			"[{weight: 1, podAffinityTerm: {topologyKey: %s, labelSelector: {matchLabels: {app: a}}}}]}}", key)
	}
	onType := func(name string) string {
		return "affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: " +
			"[{key: node.kubernetes.io/instance-type, operator: In, values: [" + name + "]}]}}]}}"
	}
	anyway := func(key string, skew int) string {
		return spreading("a", key, fmt.Sprint("whenUnsatisfiable: ScheduleAnyway, maxSkew: ", skew))
	}
	large, static := pool(t, 0, 0, "m5.large"), pool(t, 0, 2, "m5.large")
	static.MinNodes = 2
	for _, c := range []struct {
		name, workload string
		groups         []plan.Group
		want           counts
	}{
		{"the heavier pool", deployment("a", 4, tiny), []plan.Group{large, pool(t, 9, 0, "m5.4xlarge")}, counts{"m5.4xlarge": 1}},
		{"too large for it", deployment("a", 1, asking("cpu: 3")), []plan.Group{pool(t, 9, 0, "m5.large"), pool(t, 2, 0, "r5.xlarge"), pool(t, 1, 0, "m5.xlarge")},
			counts{"r5.xlarge": 1}},
		{"past its limit", deployment("a", 5, asking("cpu: 1")), []plan.Group{pool(t, 9, 2, "r5.large"), large}, counts{"r5.large": 2, "m5.large": 3}},
		{"a node group has no weight", deployment("a", 4, tiny), []plan.Group{group(t, "g", "m5.large"), pool(t, 9, 0, "m5.4xlarge")}, counts{"m5.large": 1}},
		{"apart by host", deployment("a", 5, tiny, apart(byHost)), []plan.Group{large}, counts{"m5.large": 5}},
		{"not in a node group", deployment("a", 5, tiny, apart(byHost)), []plan.Group{group(t, "g", "m5.large")}, counts{"m5.large": 1}},
		{"nor in a static pool", deployment("a", 5, tiny, apart(byHost)), []plan.Group{static}, counts{"m5.large": 2}},
		{"nor past a limit", deployment("a", 5, tiny, apart(byHost)), []plan.Group{pool(t, 0, 1, "m5.large")}, counts{"m5.large": 1}},
		{"apart by zone", deployment("a", 3, tiny, apart(byZone)), []plan.Group{large}, counts{"m5.large": 3}},
		{"too few zones", deployment("a", 4, tiny, apart(byZone), anyway(byHost, 2)), []plan.Group{large}, counts{"m5.large": 2}},
		{"spread by zone", deployment("a", 9, tiny, anyway(byZone, 1)), []plan.Group{large}, counts{"m5.large": 3}},
		{"spread by host", deployment("a", 9, tiny, anyway(byHost, 1)), []plan.Group{large}, counts{"m5.large": 9}},
		{"a type", deployment("a", 1, tiny, onType("r5.large")), []plan.Group{pool(t, 0, 0, "m5.large", "r5.large")}, counts{"r5.large": 1}},
		{"one too small", deployment("a", 1, asking("cpu: 3"), onType("r5.large")), []plan.Group{pool(t, 0, 0, "m5.xlarge", "r5.large")}, counts{"m5.xlarge": 1}},
	} {
		p := fleet(t, read(t, c.workload), plan.Options{}, c.groups...)
		assert.Equal(t, c.want, nodesByType(p), c.name)
		assert.Empty(t, p.Findings, c.name)
	}
}
