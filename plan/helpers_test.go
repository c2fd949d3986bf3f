package plan_test

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/plan"
)

func readFiles(files iter.Seq[plan.File], replicas plan.Replicas) ([]plan.Workload, []finding.Finding, error) {
	cluster, err := plan.ReadCluster(files, replicas)
	return cluster.Workloads, cluster.Findings, err
}

func tryRead(replicas plan.Replicas, documents ...string) ([]plan.Workload, []finding.Finding, error) {
	file := plan.File{Name: "in.yaml", Content: strings.NewReader(strings.Join(documents, "\n---\n"))}
	return readFiles(slices.Values([]plan.File{file}), replicas)
}

func read(t testing.TB, documents ...string) []plan.Workload {
	t.Helper()
	workloads, _, err := tryRead("", documents...)
	require.NoError(t, err)
	return workloads
}

// controller writes an object whose pods have the label app=NAME, and the given fields of a pod's spec.
func controller(kind, name string, replicas int, podSpec string) string {
	return fmt.Sprintf("{apiVersion: apps/v1, kind: %s, metadata: {name: %s}, spec: {replicas: %d, "+
		"template: {metadata: {labels: {app: %[2]s}}, spec: {%[4]s}}}}", kind, name, replicas, podSpec)
}

func deployment(name string, replicas int, podSpec ...string) string {
	return controller("Deployment", name, replicas, strings.Join(podSpec, ", "))
}

func daemonSet(name string, podSpec ...string) string {
	return controller("DaemonSet", name, 1, strings.Join(podSpec, ", "))
}

func asking(requests string) string {
	return "containers: [{image: i, resources: {requests: {" + requests + "}}}]"
}

func avoiding(app, more string) string {
	return "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [" +
		"{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: " + app + "}}, " + more + "}]}}"
}

func requiring(terms string) string {
	return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [" + terms + "]}}}"
}

func groupWith(t testing.TB, settings nodesize.Settings, patterns ...string) plan.Group {
	t.Helper()
	sizer, err := nodesize.New(settings)
	require.NoError(t, err)
	var g plan.Group
	for _, pattern := range patterns {
		infos, err := instanceinfo.Embedded().Glob(pattern)
		require.NoError(t, err)
		for _, info := range infos {
			node, err := sizer.Size(info)
			require.NoError(t, err)
			g.Nodes = append(g.Nodes, node)
		}
	}
	return g
}

func group(t testing.TB, name string, patterns ...string) plan.Group {
	t.Helper()
	g := groupWith(t, nodesize.Settings{}, patterns...)
	g.Name = name
	return g
}

func shortlist(t testing.TB) plan.Group {
	t.Helper()
	g := group(t, "", "*")
	g.Shortlist = true
	return g
}

func fleet(t testing.TB, workloads []plan.Workload, o plan.Options, groups ...plan.Group) *plan.Plan {
	t.Helper()
	p, err := plan.Fleet(workloads, groups, o)
	require.NoError(t, err)
	require.LessOrEqual(t, p.LowerBoundUSDPerHour, p.USDPerHour)
	return p
}

func nodesByType(p *plan.Plan) map[string]int {
	counts := map[string]int{}
	for _, n := range p.Nodes {
		counts[n.Node.Instance.InstanceType] += n.Count
	}
	return counts
}

func messages(findings []finding.Finding) string {
	var all strings.Builder
	for _, f := range findings {
		fmt.Fprintln(&all, f)
	}
	return all.String()
}
