package plan_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"pgregory.net/rapid"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/testkit"
	"github.com/nodesize/nodesize/plan"
)

// requireFeasible holds a plan for pods of one container against [nodesize.Node.Holds], beside each node's daemons.
func requireFeasible(t require.TestingT, p *plan.Plan, workloads []plan.Workload, daemons ...nodesize.Request) {
	left, byName, price := map[string]int{}, map[string]*corev1.PodSpec{}, 0.0
	for _, w := range workloads {
		left["default/"+w.Name], byName["default/"+w.Name] = w.Replicas, &w.Template.Spec
	}
	for _, n := range p.Nodes {
		pods := slices.Clone(daemons)
		for name, count := range n.Pods {
			requests := byName[name].Containers[0].Resources.Requests
			gpus := requests["nvidia.com/gpu"]
			one := nodesize.Request{CPUMilli: requests.Cpu().MilliValue(), MemoryBytes: requests.Memory().Value(), GPUs: gpus.Value()}
			pods = append(pods, slices.Repeat([]nodesize.Request{one}, count)...)
			left[name] -= count * n.Count
		}
		node := *n.Node
		if slices.ContainsFunc(p.Findings, func(f finding.Finding) bool { return f.ID == finding.PodMayNotFit }) {
			node.AllocatableFloor = node.Allocatable
		}
		require.True(t, node.Holds(pods...), "%s: %v", n.Node.Instance.InstanceType, n.Pods)
		price += n.Node.Instance.USDPerHour * float64(n.Count)
	}
	for _, u := range p.Unplaced {
		left[u.Workload] -= u.Count
	}
	for name, count := range left {
		require.Zero(t, count, name)
	}
	require.InDelta(t, price, p.USDPerHour, 1e-6)
	require.LessOrEqual(t, p.LowerBoundUSDPerHour, p.USDPerHour)
}

// reference is a workload with the prices of Karpenter's scheduler, which bench/run repeats,
// and of the cheapest packing that a search with the solver HiGHS found.
type reference struct {
	name            string
	karpenter, best float64
}

func references() []reference {
	shipped := []reference{{"services", 12.2688, 9.6246}, {"batch", 189.7344, 164.8296}}
	if os.Getenv("NODESIZE_REFERENCE_DATA") == "" {
		return shipped
	}
	return append(shipped, reference{"boutique", 7.344, 6.093}, reference{"openb-cpu", 852.9552, 785.7504}, reference{"openb", 14586.248, 7348.0964})
}

func referenceTypes(t *testing.T) plan.Group {
	t.Helper()
	types := groupWith(t, nodesize.Settings{Estimate: nodesize.EstimateKarpenter},
		"[cmr]5.*large", "[cmr]6[ai].*large", "[cmr]7i.*large", "g4dn.*large", "g[56].*large", "p4d.*large", "p5.*large")
	types.Nodes = slices.DeleteFunc(types.Nodes, func(n nodesize.Node) bool { return n.Instance.USDPerHour == 0 })
	require.Equal(t, 133, len(types.Nodes)) //nolint:testifylint // Len would print them all
	return types
}

// row is one Deployment.
type row struct {
	cpuMilli, memoryMiB, gpus int64
	count                     int
}

func table(t *testing.T, name string) (rows []row) {
	t.Helper()
	for _, cells := range testkit.ReferenceTable(t, "plans/"+name+".csv", "testdata/"+name+".csv") {
		number := func(column string) int64 {
			n, err := strconv.ParseInt(cells[column], 10, 64)
			require.NoError(t, err)
			return n
		}
		rows = append(rows, row{number("cpu_milli"), number("memory_mib"), number("gpus"), int(number("count"))})
	}
	return rows
}

func workloadsOf(t *testing.T, rows []row) []plan.Workload {
	t.Helper()
	var documents []string
	for i, r := range rows {
		requests := fmt.Sprintf("cpu: %dm, memory: %dMi, nvidia.com/gpu: %d", r.cpuMilli, r.memoryMiB, r.gpus)
		documents = append(documents, deployment(fmt.Sprintf("w%04d", i), r.count, asking(requests)))
	}
	return read(t, documents...)
}

func TestConformanceWithTheBestKnownPlans(t *testing.T) {
	types := referenceTypes(t)
	for _, c := range references() {
		workloads := workloadsOf(t, table(t, c.name))
		p := fleet(t, workloads, plan.Options{NoDefaultDaemons: true, Tight: true}, types)
		t.Logf("%s: $%.3f, %+.1f%% on the best known; bound $%.3f", c.name, p.USDPerHour, 100*(p.USDPerHour/c.best-1), p.LowerBoundUSDPerHour)
		requireFeasible(t, p, workloads)
		assert.Empty(t, p.Unplaced)
		assert.Less(t, p.USDPerHour, min(c.karpenter, 1.02*c.best), c.name)
		assert.LessOrEqual(t, p.LowerBoundUSDPerHour, c.best, c.name)
		assert.Greater(t, p.LowerBoundUSDPerHour, 0.96*c.best, c.name)
	}
}

func TestEveryPlanIsFeasibleAndAboveItsBound(t *testing.T) {
	nodes := group(t, "", "c5.large", "m5.large", "m5.2xlarge", "r5.xlarge", "t3.small", "g4dn.xlarge").Nodes
	testkit.Check(t, func(r *rapid.T) {
		var documents []string
		apart := map[string]string{}
		for i := range rapid.IntRange(1, 3).Draw(r, "workloads") {
			name := fmt.Sprint("w", i)
			spec := []string{asking(fmt.Sprintf("cpu: %dm, memory: %dMi, nvidia.com/gpu: %d", rapid.IntRange(0, 4000).Draw(r, "cpu"),
				rapid.IntRange(0, 16000).Draw(r, "memory"), rapid.IntRange(0, 5).Draw(r, "gpus")/5))}
			if other := rapid.IntRange(0, 8).Draw(r, "avoided"); other < 3 {
				spec, apart["default/"+name] = append(spec, avoiding(fmt.Sprint("w", other), "")), fmt.Sprint("default/w", other)
			}
			documents = append(documents, deployment(name, rapid.IntRange(1, 5).Draw(r, "replicas"), spec...))
		}
		split, most := rapid.IntRange(0, len(nodes)).Draw(r, "split"), rapid.IntRange(0, 4).Draw(r, "size")
		limited := plan.Group{Name: "a", Nodes: nodes[:split], Limits: corev1.ResourceList{plan.ResourceNodes: resource.MustParse(strconv.Itoa(most))}}
		o := plan.Options{MinNodes: rapid.IntRange(0, 3).Draw(r, "least"), MaxTypes: rapid.IntRange(0, 2).Draw(r, "types")}
		o.Tight = rapid.IntRange(0, 9).Draw(r, "tight") != 5 // the search takes far longer

		workloads := read(t, documents...)
		p, err := plan.Fleet(workloads, []plan.Group{limited, {Name: "b", Nodes: nodes[split:]}}, o)
		require.NoError(r, err)
		requireFeasible(r, p, workloads, nodesize.Request{CPUMilli: 50}, nodesize.Request{CPUMilli: 100})
		require.True(r, o.MaxTypes == 0 || len(nodesByType(p)) <= o.MaxTypes)
		inGroup := make([]int, 2)
		for _, n := range p.Nodes {
			inGroup[n.Group] += n.Count
			for name, other := range apart {
				together := n.Pods[name] > 0 && n.Pods[other] > 0
				require.False(r, together && (name != other || n.Pods[name] > 1), n.Pods)
			}
		}
		require.LessOrEqual(r, inGroup[0], most)
		for _, single := range p.SingleType {
			require.GreaterOrEqual(r, single.Count, o.MinNodes)
			require.GreaterOrEqual(r, single.USDPerHour, p.USDPerHour)
		}
	})
}

func manyShapes(t testing.TB, shapes, each int) []plan.Workload {
	r := rand.New(rand.NewPCG(1, 2))
	var documents []string
	for i := range shapes {
		requests := fmt.Sprintf("cpu: %dm, memory: %dMi", 50+r.IntN(4000), 64+r.IntN(16000))
		documents = append(documents, deployment(fmt.Sprint("w", i), each, asking(requests)))
	}
	return read(t, documents...)
}

func TestTheSameInputGivesTheSamePlan(t *testing.T) {
	workloads, types := manyShapes(t, 100, 20), group(t, "", "[cmr]6a.*large")
	p := fleet(t, workloads, plan.Options{NoDefaultDaemons: true}, types)
	requireFeasible(t, p, workloads)
	assert.Less(t, p.TightUSDPerHour, 1.02*p.LowerBoundUSDPerHour)
	assert.Equal(t, p, fleet(t, workloads, plan.Options{NoDefaultDaemons: true}, types))
}

func BenchmarkTheLargestCluster(b *testing.B) {
	workloads, all := manyShapes(b, 1000, 150), shortlist(b)
	for b.Loop() {
		p := fleet(b, workloads, plan.Options{}, all)
		b.ReportMetric(100*(p.USDPerHour/p.LowerBoundUSDPerHour-1), "%-above-bound")
	}
}
