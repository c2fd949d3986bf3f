//go:build e2e

// Package e2e holds predictions against a real API server and scheduler. Start it with ./run.
package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodesize/nodesize/finding"
)

func TestMain(m *testing.M) {
	// The tests make and delete nodes, so they must never meet a real cluster.
	server, _ := exec.Command("kubectl", "config", "view", "--minify", "-o", "jsonpath={.current-context} {.clusters[0].cluster.server}").Output()
	if !bytes.HasPrefix(server, []byte("e2e https://127.0.0.1:")) {
		fmt.Fprintln(os.Stderr, "start these tests with e2e/run")
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// try runs a command line whose words hold no spaces.
func try(t *testing.T, stdin, line string) (stdout, stderr string, status int) {
	t.Helper()
	words := strings.Fields(line)
	var out, errOut bytes.Buffer
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &out, &errOut
	require.NoError(t, cmd.Start())
	_ = cmd.Wait()
	return out.String(), errOut.String(), cmd.ProcessState.ExitCode()
}

func run(t *testing.T, stdin, line string) string {
	t.Helper()
	stdout, stderr, status := try(t, stdin, line)
	require.Zero(t, status, "%s\n%s%s", line, stdout, stderr)
	return stdout
}

func decode[T any](t *testing.T, text string) T {
	t.Helper()
	var value T
	require.NoError(t, json.Unmarshal([]byte(text), &value))
	return value
}

// launch applies a set of hollow nodes, waits until KWOK has made them Ready, and returns their selector.
func launch(t *testing.T, name, arguments string) string {
	t.Helper()
	selector := "nodesize/hollow=" + name
	run(t, run(t, "", "nodesize hollow --name "+name+" "+arguments), "kubectl apply -f -")
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(200 * time.Millisecond) {
		nodes := decode[corev1.NodeList](t, run(t, "", "kubectl get nodes -o json -l "+selector)).Items
		require.NotEmpty(t, nodes)
		if !slices.ContainsFunc(nodes, notReady) {
			return selector
		}
		require.True(t, time.Now().Before(deadline), "the nodes did not become Ready")
	}
}

func notReady(node corev1.Node) bool {
	return !slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
}

// schedule makes pods for a set's nodes, and returns how many are placed and why the others are not.
func schedule(t *testing.T, set string, count int, requests string) (placed int, reasons []string) {
	t.Helper()
	var pods strings.Builder
	for i := range count {
		fmt.Fprintf(&pods, `---
{apiVersion: v1, kind: Pod, metadata: {name: %[1]s-%[2]d, labels: {set: %[1]s}}, spec: {nodeSelector: {nodesize/hollow: %[1]s},
 tolerations: [{key: kwok.x-k8s.io/node, operator: Exists}], containers: [{name: c, image: none, resources: {requests: {%[3]s}}}]}}
`, set, i, requests)
	}
	run(t, "# pods\n"+pods.String(), "kubectl create -f -")
	for deadline := time.Now().Add(time.Minute); placed+len(reasons) < count; time.Sleep(300 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "the scheduler did not decide on every pod")
		placed, reasons = 0, nil
		for _, pod := range decode[corev1.PodList](t, run(t, "", "kubectl get pods -o json -l set="+set)).Items {
			if pod.Spec.NodeName != "" {
				placed++
			} else if c := pod.Status.Conditions; len(c) > 0 && c[0].Reason == corev1.PodReasonUnschedulable && pod.Status.Phase == corev1.PodPending {
				reasons = append(reasons, c[0].Message)
			}
		}
	}
	return placed, reasons
}

func TestTheSchedulerPlacesExactlyWhatAllocatableAllows(t *testing.T) {
	sized := decode[[]struct{ Allocatable corev1.ResourceList }](t, run(t, "", "nodesize size m5.large -o json"))
	// The requests divide allocatable exactly, so that one millicore or byte less would lose a pod.
	quarter := resource.NewQuantity(sized[0].Allocatable.Memory().Value()/4, resource.BinarySI).String()
	for _, c := range []struct {
		limit, cpu, memory, reason string
		fit                        int
	}{
		{"pods", "1m", "1Mi", "Too many pods", 29},
		{"cpu", "193m", "1Mi", "Insufficient cpu", 10},
		{"memory", "1m", quarter, "Insufficient memory", 4},
	} {
		t.Run(c.limit, func(t *testing.T) {
			launch(t, c.limit, "m5.large --nodes 1")
			placed, reasons := schedule(t, c.limit, c.fit+1, fmt.Sprintf("cpu: %s, memory: %q", c.cpu, c.memory))
			assert.Equal(t, c.fit, placed)
			require.Len(t, reasons, 1)
			assert.Contains(t, reasons[0], c.reason)

			promise := decode[[]struct {
				Pods      int
				LimitedBy string
			}](t, run(t, "", "nodesize fit m5.large -o json --cpu "+c.cpu+" --memory "+c.memory))[0]
			t.Logf("the scheduler placed %d pods, and fit promised %d", placed, promise.Pods)
			assert.LessOrEqual(t, promise.Pods, placed)
			assert.GreaterOrEqual(t, promise.Pods, placed-1)
			assert.Equal(t, c.limit, promise.LimitedBy)
		})
	}
}

func TestCheckPassesHollowNodesAndCatchesAShrunkenOne(t *testing.T) {
	launch(t, "gpu", "g5.4xlarge --launcher managed --zones a,b")
	launch(t, "pool", "m7g.large --launcher karpenter --os bottlerocket --group-name Pool!")
	launch(t, "win", "m5.large --os windows")
	for _, format := range []string{"json", "yaml"} {
		_, summary, status := try(t, run(t, "", "kubectl get nodes -o "+format), "nodesize check --strict")
		assert.Zero(t, status)
		assert.Contains(t, summary, " checked, 0 skipped. Findings: 0.")
	}

	selector := launch(t, "shrunken", "m5.large --nodes 1 --memory-capacity 6Gi")
	stdout, _, status := try(t, run(t, "", "kubectl get nodes -o json"), "nodesize check -o json")
	assert.Equal(t, 1, status)
	findings := decode[[]finding.Finding](t, stdout)
	require.Len(t, findings, 1)
	assert.Equal(t, []string{"shrunken-0", "resource-below-expected", "status.capacity.memory"}, []string{findings[0].Node, string(findings[0].ID), findings[0].Path})

	run(t, "", "kubectl delete nodes,namespaces -l "+selector)
	run(t, run(t, "", "kubectl get nodes -o json"), "nodesize check --strict")
}

func TestTheAPIServerAcceptsTheRemoteManifests(t *testing.T) {
	const remote = "nodesize hollow p5.48xlarge --mode remote --image-repository registry.example/kubemark --image-tag v1.34.3 --launcher karpenter "
	for _, arguments := range []string{"--name small -o json", "--name Largest/Possible --nodes 100 --zones eu-west-1a"} {
		assert.Contains(t, run(t, run(t, "", remote+arguments), "kubectl apply --validate=strict -f -"), "deployment.apps/")
	}
	assert.Equal(t, "5", run(t, "", "kubectl -n small get deployment small -o jsonpath={.spec.replicas}"))
}
