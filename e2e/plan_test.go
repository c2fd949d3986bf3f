//go:build e2e

package e2e

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

// advisedHeadroom is what `nodesize plan` tells users of the default scheduler, in percent.
const advisedHeadroom = 15

func shopManifests(t *testing.T) string {
	t.Helper()
	var documents []string
	for _, name := range []string{"platform", "shop"} {
		text, err := os.ReadFile("../testdata/manifests/" + name + ".yaml")
		require.NoError(t, err)
		documents = append(documents, string(text))
	}
	return strings.Join(documents, "---\n")
}

// tableManifests makes a Deployment of each row of one of the plan's test tables.
func tableManifests(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("../plan/testdata/" + name + ".csv")
	require.NoError(t, err)
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	require.NoError(t, err)
	var documents []string
	for i, row := range rows[1:] {
		documents = append(documents, fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: w%03d, namespace: %s}, spec: {replicas: %s,
 template: {spec: {containers: [{name: c, image: none, resources: {requests: {cpu: %sm, memory: %sMi}}}]}}}}
`, i, name, row[3], row[0], row[1]))
	}
	return strings.Join(documents, "---\n")
}

// trial is a plan's nodes in the cluster. No controller manager runs, so it makes the controllers' pods itself.
type trial struct {
	*testing.T
	name string
	// pins lists, by workload, the node that the plan gives each pod.
	pins  map[string][]string
	nodes []string
	sets  []string
	// The pods are by workload, in the manifests' order.
	pods       []corev1.Pod
	daemons    []corev1.Pod
	namespaces map[string]bool
}

func newTrial(t *testing.T, name, manifests string, headroom int) *trial {
	t.Helper()
	r := &trial{T: t, name: name, pins: map[string][]string{}, namespaces: map[string]bool{}}
	fleet := decode[struct {
		Nodes []struct {
			InstanceType string
			Count        int
			Pods         map[string]int
		}
	}](t, run(t, manifests, fmt.Sprintf("nodesize plan -w - -o json --headroom %d%%", headroom)))

	counts := map[string]int{}
	setOf := func(instanceType string) string { return name + "-" + strings.ReplaceAll(instanceType, ".", "-") }
	for _, n := range fleet.Nodes {
		for range n.Count {
			node := fmt.Sprintf("%s-%d", setOf(n.InstanceType), counts[n.InstanceType])
			counts[n.InstanceType]++
			r.nodes = append(r.nodes, node)
			for workload, pods := range n.Pods {
				r.pins[workload] = append(r.pins[workload], slices.Repeat([]string{node}, pods)...)
			}
		}
	}
	t.Cleanup(r.clear)
	for instanceType, count := range counts {
		r.sets = append(r.sets, setOf(instanceType))
		launch(t, setOf(instanceType), fmt.Sprintf("%s --nodes %d", instanceType, count))
	}
	r.read(manifests)
	return r
}

func (r *trial) clear() {
	for namespace := range r.namespaces {
		run(r.T, "", "kubectl delete --raw /api/v1/namespaces/"+namespace+"/pods?gracePeriodSeconds=0")
	}
	for _, set := range r.sets {
		run(r.T, "", "kubectl delete nodes -l nodesize/hollow="+set)
	}
}

type podSource struct {
	Replicas, Parallelism, MinReplicas int
	Template                           corev1.PodTemplateSpec
	JobTemplate                        *struct{ Spec podSource }
}

// read applies the LimitRanges, and leaves their defaults and all others to the API server.
func (r *trial) read(manifests string) {
	const defaultDaemon = `{kind: DaemonSet, metadata: {name: %s, namespace: platform}, spec: {template: {spec:
 {hostNetwork: true, containers: [{name: c, image: none, resources: {requests: {cpu: %s}}}]}}}}`
	documents := append(strings.Split(manifests, "---\n"),
		fmt.Sprintf(defaultDaemon, "aws-node", "50m"), fmt.Sprintf(defaultDaemon, "kube-proxy", "100m"))
	type object struct {
		Kind     string
		Metadata metav1.ObjectMeta
		Spec     podSource
	}
	objects, autoscaled := make([]object, len(documents)), map[string]int{}
	for i, document := range documents {
		o := &objects[i]
		require.NoError(r, yaml.Unmarshal([]byte(document), o))
		if !r.namespaces[o.Metadata.Namespace] {
			r.namespaces[o.Metadata.Namespace] = true
			run(r.T, "apiVersion: v1\nkind: Namespace\nmetadata: {name: "+o.Metadata.Namespace+"}", "kubectl apply -f -")
		}
		if autoscaled[o.Metadata.Name] += o.Spec.MinReplicas; o.Kind == "LimitRange" {
			run(r.T, document, "kubectl apply -f -")
		}
	}
	for _, o := range objects {
		if o.Spec.JobTemplate != nil {
			o.Spec = o.Spec.JobTemplate.Spec
		}
		pod := corev1.Pod{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}, ObjectMeta: o.Spec.Template.ObjectMeta, Spec: o.Spec.Template.Spec}
		pod.Namespace, pod.GenerateName = o.Metadata.Namespace, o.Metadata.Name+"-"
		pod.Spec.Tolerations = []corev1.Toleration{{Key: "kwok.x-k8s.io/node", Operator: corev1.TolerationOpExists}}
		if o.Kind == "DaemonSet" {
			for _, node := range r.nodes {
				r.daemons = append(r.daemons, pinned(pod, node))
			}
		} else if len(pod.Spec.Containers) > 0 {
			r.pods = append(r.pods, slices.Repeat([]corev1.Pod{pod}, cmp.Or(o.Spec.Replicas, o.Spec.Parallelism, autoscaled[o.Metadata.Name]))...)
		}
	}
}

// pinned still goes through the scheduler, which spec.nodeName would not.
func pinned(pod corev1.Pod, node string) corev1.Pod {
	pod.Spec.NodeSelector = map[string]string{corev1.LabelHostname: node}
	return pod
}

// pending makes the DaemonSets' pods and then the others, and returns the scheduler's reasons for those that it cannot place.
func (r *trial) pending() (reasons []string) {
	require.Empty(r, r.submit(r.daemons, 0))
	return r.submit(r.pods, len(r.daemons))
}

func (r *trial) submit(pods []corev1.Pod, earlier int) (reasons []string) {
	list := corev1.PodList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "List"}, Items: slices.Clone(pods)}
	for i := range list.Items {
		pod := &list.Items[i]
		pod.Name, pod.Labels = fmt.Sprint(pod.GenerateName, i), maps.Collect(maps.All(pod.Labels))
		pod.Labels["trial"] = r.name
	}
	encoded, err := json.Marshal(list)
	require.NoError(r, err)
	run(r.T, string(encoded), "kubectl create --validate=false -f -")
	for deadline, placed := time.Now().Add(3*time.Minute), 0; placed+len(reasons) < earlier+len(pods); time.Sleep(time.Second) {
		require.True(r, time.Now().Before(deadline), "the scheduler did not decide on every pod")
		placed, reasons = 0, nil
		for _, pod := range decode[corev1.PodList](r.T, run(r.T, "", "kubectl get --raw /api/v1/pods?labelSelector=trial%3D"+r.name)).Items {
			if pod.Spec.NodeName != "" {
				placed++
			} else if c := pod.Status.Conditions; len(c) > 0 && c[0].Reason == corev1.PodReasonUnschedulable {
				reasons = append(reasons, pod.Name+": "+c[0].Message)
			}
		}
	}
	return reasons
}

// unpin lets every pod go to any of the trial's nodes.
func (r *trial) unpin() {
	ours := &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
		MatchExpressions: []corev1.NodeSelectorRequirement{{Key: "nodesize/hollow", Operator: corev1.NodeSelectorOpIn, Values: r.sets}},
	}}}}
	for i := range r.pods {
		spec := &r.pods[i].Spec
		spec.Affinity = cmp.Or(spec.Affinity.DeepCopy(), &corev1.Affinity{})
		spec.Affinity.NodeAffinity = ours
	}
}

func TestEveryPodIsPlacedWhereThePlanPutsIt(t *testing.T) {
	for name, manifests := range map[string]string{"shop": shopManifests(t), "services": tableManifests(t, "services")} {
		t.Run(name, func(t *testing.T) {
			r := newTrial(t, "pinned-"+name, manifests, 0)
			for i, pod := range r.pods {
				workload := pod.Namespace + "/" + strings.TrimSuffix(pod.GenerateName, "-")
				require.NotEmpty(t, r.pins[workload], "the plan lacks a pod of %s", workload)
				r.pods[i], r.pins[workload] = pinned(pod, r.pins[workload][0]), r.pins[workload][1:]
			}
			assert.Empty(t, slices.Concat(slices.Collect(maps.Values(r.pins))...), "the plan has pods that the manifests lack")
			assert.Empty(t, r.pending())
		})
	}
}

func TestTheDefaultSchedulerPlacesEveryPodAtTheAdvisedHeadroom(t *testing.T) {
	manifests := tableManifests(t, "services")
	assert.Contains(t, run(t, manifests, "nodesize plan -w -"), fmt.Sprintf("--headroom %d%%", advisedHeadroom))
	r := newTrial(t, "spread", manifests, advisedHeadroom)
	r.unpin()
	assert.Empty(t, r.pending())
}

// TestMeasureHeadroom gives the table of docs/planner.md. The scheduler breaks ties at random, so runs differ a little.
func TestMeasureHeadroom(t *testing.T) {
	if os.Getenv("NODESIZE_MEASURE_HEADROOM") == "" {
		t.Skip("set NODESIZE_MEASURE_HEADROOM=1; it takes many minutes")
	}
	inputs := map[string]string{"shop": shopManifests(t), "services": tableManifests(t, "services"), "batch": tableManifests(t, "batch")}
	for _, name := range []string{"shop", "services", "batch"} {
		for _, order := range []string{"written", "shuffled"} {
			for headroom, left := 0, 1; headroom <= advisedHeadroom || left > 0 && headroom <= 50; headroom += 5 {
				t.Run(fmt.Sprintf("%s-%s-%d", name, order, headroom), func(t *testing.T) {
					left = 0 // a failed run ends the series
					r := newTrial(t, fmt.Sprintf("%s-%s-%d", name, order, headroom), inputs[name], headroom)
					if r.unpin(); order == "shuffled" {
						rand.New(rand.NewPCG(1, 2)).Shuffle(len(r.pods), func(a, b int) { r.pods[a], r.pods[b] = r.pods[b], r.pods[a] })
					}
					left = len(r.pending())
					t.Logf("%d of %d pods are Pending on %d nodes", left, len(r.pods), len(r.nodes))
				})
			}
		}
	}
}
