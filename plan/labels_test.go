package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/plan"
)

func launchedBy(t *testing.T, name string, settings nodesize.Settings) plan.Group {
	t.Helper()
	g := groupWith(t, settings, "m5.large")
	g.Name = name
	return g
}

func requiringTeam(operator string, values ...string) string {
	return requiring(fmt.Sprintf("{matchExpressions: [{key: team, operator: %s, values: [%s]}]}", operator, strings.Join(values, ", ")))
}

func TestWhichGroupsHaveALabel(t *testing.T) {
	pool := launchedBy(t, "pool", nodesize.Settings{Launcher: nodesize.Karpenter})
	pool.LabelValues = map[string][]string{"team": {"a", "b"}}
	groups := []plan.Group{
		pool, launchedBy(t, "managed", nodesize.Settings{Launcher: nodesize.Managed}),
		launchedBy(t, "windows", nodesize.Settings{OS: nodesize.Windows}),
	}
	for spec, want := range map[string]string{
		"hostNetwork: false":  "pool managed",
		"os: {name: linux}":   "pool managed",
		"os: {name: windows}": "windows",
		"nodeSelector: {alpha.eksctl.io/nodegroup-name: windows}":      "windows",
		"nodeSelector: {node.kubernetes.io/windows-build: 10.0.20348}": "windows",
		"nodeSelector: {karpenter.sh/registered: 'true'}":              "pool",
		"nodeSelector: {karpenter.sh/capacity-type: spot}":             "pool",
		"nodeSelector: {eks.amazonaws.com/capacityType: SPOT}":         "managed",
		requiringTeam("In", "b"):                                       "pool",
		requiringTeam("Exists"):                                        "pool",
		requiringTeam("NotIn", "a"):                                    "pool managed",
		requiringTeam("NotIn", "a", "b"):                               "managed",
		requiringTeam("DoesNotExist"):                                  "managed",
		requiringTeam("In", "c"):                                       "",
	} {
		var holders []string
		for _, single := range fleet(t, read(t, deployment("a", 1, tiny, spec)), plan.Options{}, groups...).SingleType {
			holders = append(holders, groups[single.Group].Name)
		}
		assert.ElementsMatch(t, strings.Fields(want), holders, spec)
	}
}

func TestADevicesTaintNeedsNoToleration(t *testing.T) {
	g := group(t, "gpu", "g4dn.xlarge")
	g.Taints = []corev1.Taint{{Key: "nvidia.com/gpu", Value: "true", Effect: corev1.TaintEffectNoSchedule}}
	workloads := read(t, deployment("train", 1, "containers: [{resources: {limits: {nvidia.com/gpu: 1}}}]"), deployment("web", 1, tiny))
	p := fleet(t, workloads, plan.Options{}, g)
	assert.Equal(t, map[string]int{"g4dn.xlarge": 1}, nodesByType(p))
	assert.Equal(t, []plan.Unplaced{{Workload: "default/web", Count: 1, Reason: "the taint nvidia.com/gpu=true:NoSchedule"}}, p.Unplaced)
}

func TestAntiAffinitySeesTheLabelsThatControllersAdd(t *testing.T) {
	shunning := func(expression string) string {
		return tiny + ", " + strings.Replace(avoiding("a", ""), "matchLabels: {app: a}", "matchExpressions: ["+expression+"]", 1)
	}
	job := strings.NewReplacer("apps/v1", "batch/v1", "replicas", "parallelism").Replace
	const podName = "{key: statefulset.kubernetes.io/pod-name, operator: "
	for text, want := range map[string]int{
		job(controller("Job", "train", 3, shunning("{key: job-name, operator: In, values: [train]}"))): 3,
		job(controller("Job", "train", 3, shunning("{key: job-name, operator: In, values: [other]}"))): 1,
		controller("StatefulSet", "db", 3, shunning(podName+"Exists}")):                                3,
	} {
		p := fleet(t, read(t, text), plan.Options{}, group(t, "", "m5.large"))
		assert.Equal(t, map[string]int{"m5.large": want}, nodesByType(p), text)
		assert.Empty(t, p.Findings)
	}
	p := fleet(t, read(t, controller("StatefulSet", "db", 3, shunning(podName+"In, values: [db-0]}"))), plan.Options{}, group(t, "", "m5.large"))
	assert.Contains(t, messages(p.Findings), "picks pods by their own name")
}

func TestADaemonSetsDeviceDoesNotChooseTheType(t *testing.T) {
	workloads := read(t, deployment("a", 2, asking("cpu: 600m")), daemonSet("d", asking("cpu: 1, nvidia.com/gpu: 1")))
	p := fleet(t, workloads, plan.Options{}, group(t, "", "m5.large", "g4dn.xlarge"))
	assert.Equal(t, map[string]int{"m5.large": 2}, nodesByType(p))
	require.Len(t, p.Findings, 1)
	assert.Contains(t, p.Findings[0].Message(), "default/d requests nvidia.com/gpu, which m5.large is not known to offer")
}

func TestADaemonSetOnALabelThatALaunchDecides(t *testing.T) {
	workloads := read(t, deployment("a", 2, asking("cpu: 600m")), daemonSet("d", asking("cpu: 1"), "nodeSelector: {karpenter.sh/capacity-type: spot}"))
	p := fleet(t, workloads, plan.Options{}, launchedBy(t, "g", nodesize.Settings{Launcher: nodesize.Managed}))
	assert.Equal(t, map[string]int{"m5.large": 1}, nodesByType(p))
	assert.Empty(t, p.Findings)

	p = fleet(t, workloads, plan.Options{}, launchedBy(t, "g", nodesize.Settings{Launcher: nodesize.Karpenter}))
	assert.Equal(t, map[string]int{"m5.large": 2}, nodesByType(p))
	assert.Contains(t, messages(p.Findings), "counted on every node that may get the label karpenter.sh/capacity-type")
}
