package plan_test

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"
	"sigs.k8s.io/yaml"

	"github.com/nodesize/nodesize/internal/testkit"
	"github.com/nodesize/nodesize/plan"
)

// summary gives each workload's replicas, CPU and memory.
func summary(workloads []plan.Workload) []string {
	var lines []string
	for _, w := range workloads {
		requests := resourcehelper.PodRequests(&corev1.Pod{Spec: w.Template.Spec}, resourcehelper.PodResourcesOptions{})
		count := fmt.Sprint(w.Replicas)
		if w.DaemonSet {
			count = "each"
		}
		lines = append(lines, fmt.Sprintf("%s/%s %s %s %s", w.Namespace, w.Name, count, requests.Cpu(), requests.Memory()))
	}
	return lines
}

func TestAPodsRequests(t *testing.T) {
	const limitRange = "{apiVersion: v1, kind: LimitRange, spec: {limits: [{type: Pod, max: {cpu: 9}}, {type: Container, %s}]}}"
	const sidecar, big = "{restartPolicy: Always, resources: {requests: {cpu: 1}}}", "{resources: {requests: {cpu: 4}}}"
	const runtimeClass = "{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: vm}, overhead: {podFixed: {cpu: 250m}}}"
	for _, c := range []struct{ name, spec, other, want string }{
		{"a limit fills in", "containers: [{resources: {requests: {cpu: 0}, limits: {cpu: 2, memory: 1Gi}}}]", "", "0 1Gi"},
		{"a fraction", asking("cpu: 0.1, memory: 1.5Gi"), "", "100m 1536Mi"},
		{"a sidecar before", asking("cpu: 2") + ", initContainers: [" + sidecar + ", " + big + "]", "", "5 0"},
		{"a sidecar after", asking("cpu: 2") + ", initContainers: [" + big + ", " + sidecar + "]", "", "4 0"},
		{"the pod's own", asking("cpu: 1") + ", resources: {requests: {cpu: 3}}", "", "3 0"},
		{"the pod's limits", asking("cpu: 1") + ", resources: {limits: {cpu: 3, memory: 2Gi}}", "", "1 2Gi"},
		{"overhead", asking("cpu: 1") + ", runtimeClassName: vm", runtimeClass, "1250m 0"},
		{"defaultRequest", asking(""), fmt.Sprintf(limitRange, "defaultRequest: {cpu: 1}, default: {cpu: 2, memory: 1Gi}"), "1 1Gi"},
		{"max, then min", asking(""), fmt.Sprintf(limitRange, "max: {cpu: 3}, min: {cpu: 1, memory: 5Mi}"), "3 5Mi"},
		{"a limit first", "containers: [{resources: {limits: {cpu: 2}}}]", fmt.Sprintf(limitRange, "defaultRequest: {cpu: 1}"), "2 0"},
		{"anchors", "containers: [&c {resources: {requests: {cpu: 1}}}, *c, {<<: *c, name: x}, {<<: *c, resources: {}}]", "", "3 0"},
		{"a repeated key", asking("cpu: 1, memory: 1Gi") + ", " + asking("cpu: 2"), "", "2 0"},
	} {
		assert.Equal(t, []string{"default/a 1 " + c.want}, summary(read(t, deployment("a", 1, c.spec), c.other)), c.name)
	}
}

func TestHowManyPods(t *testing.T) {
	const template = "template: {spec: {containers: [{image: i}]}}"
	job := func(fields string) string {
		return "{apiVersion: batch/v1, kind: Job, metadata: {name: a}, spec: {" + template + ", " + fields + "}"
	}
	cronJob := func(fields string) string {
		return "{apiVersion: batch/v1, kind: CronJob, metadata: {name: a}, spec: {jobTemplate: {spec: {parallelism: 3, " + template + "}}, " + fields + "}}"
	}
	scaled := func(replicas int) string {
		return deployment("a", replicas, asking("")) + "\n---\n{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, " +
			"spec: {scaleTargetRef: {kind: Deployment, name: a}, minReplicas: 2, maxReplicas: 9}}"
	}
	for _, c := range []struct {
		text     string
		replicas plan.Replicas
		want     int
	}{
		{job("}"), "", 1},
		{job("parallelism: 5}"), "", 5},
		{job("parallelism: 5, completions: 2}"), "", 2},
		{job("completions: 7}"), "", 1},
		{job("suspend: true}"), "", 0},
		{job("}, status: {conditions: [{type: Complete, status: 'True'}]}"), "", 0},
		{cronJob(""), "", 3},
		{cronJob("suspend: yes"), "", 0},
		{scaled(1), "", 2},
		{scaled(5), "", 5},
		{scaled(50), "", 9},
		{scaled(5), plan.MinReplicas, 2},
		{scaled(5), plan.MaxReplicas, 9},
		{scaled(0), plan.MaxReplicas, 0},
	} {
		workloads, _, err := tryRead(c.replicas, c.text)
		require.NoError(t, err, c.text)
		pods := 0
		for _, w := range workloads {
			pods += w.Replicas
		}
		assert.Equal(t, c.want, pods, "%s %s", c.replicas, c.text)
	}
}

func TestRunningPodsAreCountedOnce(t *testing.T) {
	pod := func(name, kind, owner, phase string) string {
		return fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: %s, labels: {pod-template-hash: 5d}, ownerReferences: [{kind: %s, name: %s}]}, "+
			"spec: {nodeName: n-%[1]s, %[5]s}, status: {phase: %[4]s}}", name, kind, owner, phase, asking("cpu: 1"))
	}
	pods := []string{
		pod("w1", "ReplicaSet", "web-5d", "Running"), pod("w2", "ReplicaSet", "web-5d", "Pending"), pod("w3", "ReplicaSet", "web-5d", "Failed"),
		pod("d1", "DaemonSet", "logs", "Running"), pod("d2", "DaemonSet", "logs", "Running"), pod("j", "Job", "report-29000000", "Running"),
	}
	assert.Equal(t, []string{"default/web 2 1 0", "default/logs each 1 0", "default/report 1 1 0"}, summary(read(t, pods...)))

	replicaSet := strings.Replace(controller("ReplicaSet", "web-5d", 3, asking("cpu: 1")), "}", ", ownerReferences: [{kind: Deployment, name: web}]}", 1)
	owners := []string{deployment("web", 3, asking("cpu: 2")), daemonSet("logs", asking("cpu: 2"))}
	want := []string{"default/report 1 1 0", "default/web 3 2 0", "default/logs each 2 0"}
	assert.Equal(t, want, summary(read(t, slices.Concat(pods, owners)...)))
	assert.Equal(t, want, summary(read(t, slices.Concat(pods, []string{replicaSet}, owners)...)))
}

func TestEveryFormGivesTheSameWorkloads(t *testing.T) {
	text, err := os.ReadFile("../testdata/manifests/shop.yaml")
	require.NoError(t, err)
	var objects []string
	for document := range strings.SplitSeq(string(text), "---\n") {
		object, err := yaml.YAMLToJSON([]byte(document))
		require.NoError(t, err)
		objects = append(objects, string(object))
	}
	list := `{"apiVersion": "v1", "items": [` + strings.Join(objects, ",") + `], "kind": "List"}`
	listAsYAML, err := yaml.JSONToYAML([]byte(list))
	require.NoError(t, err)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(string(text), "\n", "\r\n"))
	require.NoError(t, err)
	for name, form := range map[string]string{
		"documents": string(text), "helm": "---\n# Source: a\n---\n" + string(text) + "---\n", "PowerShell": utf16,
		"a List": list, "a List in YAML": string(listAsYAML), "an array": "[" + strings.Join(objects, ",") + "]",
		"a stream": strings.Join(objects, "\n"), "JSON documents": strings.Join(objects, "\n---\n"),
	} {
		assert.Equal(t, []string{
			"shop/storefront 12 600m 896Mi", "shop/orders 8 1 3Gi", "shop/cache 3 500m 12Gi", "shop/mailer 6 200m 256Mi", "shop/reports 2 2 4Gi",
		}, summary(read(t, form)), name)
	}
}

func TestWhatIsNotCountedIsReported(t *testing.T) {
	patch := deployment("a", 9, "containers: [{name: c}]")
	workloads, findings, err := tryRead("", deployment("a", 2, asking("cpu: 1")), patch, deployment("b", 1, ""),
		strings.Replace(controller("CloneSet", "c", 1, asking("")), "apps/v1", "example.com/v1", 1), "{kind: Service, spec: {ports: 5}}")
	require.NoError(t, err)
	assert.Equal(t, []string{"default/a 2 1 0"}, summary(workloads))
	require.Len(t, findings, 3)
	for i, want := range []string{"default/a is also at in.yaml:1", "default/b has no containers", "CloneSet default/c are not counted"} {
		assert.Contains(t, findings[i].Message(), want)
		assert.Equal(t, 3+2*i, findings[i].Line)
	}

	_, findings, err = readFiles(slices.Values([]plan.File{{Name: "t.yaml", Content: strings.NewReader("kind: Pod\nspec: [\n"), Found: true}}), "")
	require.NoError(t, err)
	assert.Contains(t, messages(findings), "unreadable-file")
}

func TestBadInputNamesItsCauseAndNoSecret(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x]\n"
	for i := range 30 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i+1, i)
	}
	text := strings.NewReader
	for want, input := range map[string]io.Reader{
		`line 1: Deployment default/a: cpu "1e999999999": the exponent`: text(deployment("a", 1, asking("cpu: 1e999999999"))),
		`memory "1GB": not a quantity`:                                  text(deployment("a", 1, asking("memory: 1GB"))),
		"spec.template.spec.containers cannot be this string":           text(deployment("a", 1, "containers: hunter2")),
		"the number of pods is negative":                                text(deployment("a", -1, asking(""))),
		"`helm template`":                                               text("kind: Secret\ndata: {a: {{ hunter2 }}}"),
		"has no anchor":                                                 text("kind: Secret\nstringData: {a: *hunter2}"),
		"yaml: line 2":                                                  text("kind: Secret\nstringData: hunter2: x"),
		"cut short":                                                     text(`{"kind": "Secret", "data": {"a": "hunter2`),
		"counting each use of an alias":                                 text(bomb),
		"nested beyond":                                                 text("a: &a {<<: *a}"),
		"limit of 4 MiB":                                                testkit.Endless("# comment\n"),
		"one document is larger":                                        io.MultiReader(text(`{"kind": "`), testkit.Endless("x")),
	} {
		_, _, err := readFiles(slices.Values([]plan.File{{Name: "f", Content: input}}), "")
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func FuzzRead(f *testing.F) {
	text, err := os.ReadFile("../testdata/manifests/shop.yaml")
	require.NoError(f, err)
	f.Add(string(text))
	f.Add(`{"kind": "PodList", "items": [{"metadata": {"name": "a"}, "spec": {"containers": [{"ports": [{"hostPort": 1}]}]}}]}`)
	f.Add(deployment("a", 2, asking("cpu: 1"), avoiding("a", "matchLabelKeys: [app]"), "nodeSelector: {a: b}") + "\n---\n" +
		daemonSet("d", asking("memory: 1Gi"), requiring("{matchExpressions: [{key: a, operator: Exists}]}")))
	nodes := group(f, "", "m5.large")
	f.Fuzz(func(t *testing.T, text string) {
		if workloads, _, err := tryRead("", text); err == nil {
			for i := range workloads {
				workloads[i].Replicas = min(workloads[i].Replicas, 2)
			}
			if p, err := plan.Fleet(workloads, []plan.Group{nodes}, plan.Options{}); err == nil {
				require.LessOrEqual(t, p.LowerBoundUSDPerHour, p.USDPerHour)
			}
		}
	})
}

// runningPod writes a pod of the ReplicaSet web-HASH.
func runningPod(name, hashLabel, hash, requests string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: %s, labels: {%s: %s}, "+
		"ownerReferences: [{kind: ReplicaSet, name: web-%[3]s}]}, spec: {%s}}", name, hashLabel, hash, asking(requests))
}

const webScaler = "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: h}, " +
	"spec: {scaleTargetRef: {kind: Deployment, name: web}, maxReplicas: 9}}"

func TestAnAutoscalerMovesRunningPodsAsAWhole(t *testing.T) {
	const label = "pod-template-hash"
	for replicas, want := range map[plan.Replicas][]string{
		"":               {"default/web 1 1 0", "default/web 2 2 0"},
		plan.MaxReplicas: {"default/web 1 1 0", "default/web 8 2 0"},
		plan.MinReplicas: {"default/web 1 1 0"},
	} {
		workloads, findings, err := tryRead(replicas, webScaler,
			runningPod("a", label, "old", "cpu: 1"), runningPod("b", label, "new", "cpu: 2"), runningPod("c", label, "new", "cpu: 2"))
		require.NoError(t, err)
		assert.Equal(t, want, summary(workloads), replicas)
		assert.Empty(t, findings)
	}
}

func TestAnAutoscalerWithoutItsTargetIsReported(t *testing.T) {
	_, findings, err := tryRead(plan.MaxReplicas, webScaler, deployment("web, namespace: shop", 1, asking("")))
	require.NoError(t, err)
	assert.Contains(t, messages(findings), "default/h is not applied, because Deployment default/web is not in the input")
}

func TestAPodThatOutgrewItsTemplateIsReported(t *testing.T) {
	const label = "pod-template-hash"
	pods := []string{runningPod("a", label, "x", "cpu: 1100m"), runningPod("b", label, "x", "cpu: 1100m")}
	_, findings, err := tryRead("", append(pods, deployment("web", 2, asking("cpu: 1")))...)
	require.NoError(t, err)
	require.Len(t, findings, 1)
	assert.Contains(t, findings[0].Message(), "default/web is counted with cpu 1, but its pod a requests 1100m")

	_, findings, err = tryRead("", append(pods, deployment("web", 2, "containers: [{resources: {limits: {cpu: 1100m}}}]"))...)
	require.NoError(t, err)
	assert.Empty(t, findings)
}

func TestARolloutsPodsAreCountedOnce(t *testing.T) {
	rollout := strings.Replace(controller("Rollout", "web", 3, asking("cpu: 1")), "apps/v1", "argoproj.io/v1alpha1", 1)
	workloads := read(t, rollout, runningPod("a", "rollouts-pod-template-hash", "x", "cpu: 1"))
	assert.Equal(t, []string{"default/web 3 1 0"}, summary(workloads))
}

func TestAnOperatorsPodsAreReportedAtAnyDepth(t *testing.T) {
	for text, reported := range map[string]bool{
		"kind: Search, spec: {sets: [{podTemplate: {spec: {containers: [{name: a}]}}}]}": true,
		"kind: Queue, spec: {broker: {replicas: 3}}":                                     true,
		"kind: Batch, spec: {executor: {instances: 2, cores: 4}}":                        true,
		"kind: KafkaTopic, spec: {replicas: 3}":                                          false,
		"kind: Store, spec: {server: {resources: {requests: {cpu: 1}}}}":                 true,
		"kind: ClusterPolicy, spec: {rules: [{pattern: {containers: [{name: a}]}}]}":     false,
		"kind: Volume, spec: {resources: {requests: {storage: 1Gi}}}":                    false,
	} {
		_, findings, err := tryRead("", "{apiVersion: example.com/v1, "+text+"}")
		require.NoError(t, err)
		assert.Equal(t, reported, len(findings) == 1, text)
	}
}

func TestADaemonSetThatRunsOnFewNodesIsReported(t *testing.T) {
	pod := func(name, owner string) string {
		return strings.NewReplacer("ReplicaSet", "DaemonSet", "web-", "").Replace(runningPod(name, "a", owner, "cpu: 1"))
	}
	_, findings, err := tryRead("", pod("a", "logs"), pod("b", "logs"), pod("c", "driver"))
	require.NoError(t, err)
	require.Len(t, findings, 1)
	assert.Contains(t, findings[0].Message(), "default/driver runs on 1 of at least 2 nodes")
}
