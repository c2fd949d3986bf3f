//go:build e2e

package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/nodesize/nodesize/internal/testkit"
)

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
	shipped := map[string]string{"services": "../plan/testdata/services.csv", "batch": "../plan/testdata/batch.csv"}
	var documents []string
	for i, row := range testkit.ReferenceTable(t, "plans/"+name+".csv", shipped[name]) {
		documents = append(documents, fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: w%03d, namespace: %s}, spec: {replicas: %s,
 template: {spec: {containers: [{name: c, image: none, resources: {requests: {cpu: %sm, memory: %sMi}}}]}}}}
`, i, name, row["count"], row["cpu_milli"], row["memory_mib"]))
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

func newTrial(t *testing.T, name, manifests, flags string) *trial {
	t.Helper()
	const daemon = `---
{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: %s, namespace: platform}, spec: {template: {spec:
 {hostNetwork: true, containers: [{name: c, image: none, resources: {requests: {cpu: %s}}}]}}}}
`
	manifests += fmt.Sprintf(daemon, "aws-node", "50m") + fmt.Sprintf(daemon, "kube-proxy", "100m")
	r := &trial{T: t, name: name, pins: map[string][]string{}, namespaces: map[string]bool{}}
	fleet := decode[struct {
		Nodes []struct {
			InstanceType, Zone string
			Count              int
			Pods               map[string]int
		}
	}](t, run(t, manifests, "nodesize plan -w - -o json --no-default-daemons "+flags))

	type kind struct{ instanceType, zone string }
	counts := map[kind]int{}
	setOf := func(k kind) string { return name + "-" + strings.ReplaceAll(k.instanceType, ".", "-") + k.zone }
	for _, n := range fleet.Nodes {
		for range n.Count {
			k := kind{n.InstanceType, n.Zone}
			node := fmt.Sprintf("%s-%d", setOf(k), counts[k])
			counts[k]++
			r.nodes = append(r.nodes, node)
			for workload, pods := range n.Pods {
				r.pins[workload] = append(r.pins[workload], slices.Repeat([]string{node}, pods)...)
			}
		}
	}
	t.Cleanup(r.clear)
	for k, count := range counts {
		r.sets = append(r.sets, setOf(k))
		launch(t, setOf(k), fmt.Sprintf("%s --nodes %d --zones %s", k.instanceType, count, cmp.Or(k.zone, "a,b,c")))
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
	documents := strings.Split(manifests, "---\n")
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
		pod.Labels["trial"], pod.Labels["workload"] = r.name, workloadOf(pod)+"-"+r.name
	}
	encoded, err := json.Marshal(list)
	require.NoError(r, err)
	run(r.T, string(encoded), "kubectl create --validate=false -f -")
	// A pod that a spread held back is tried again, so the Pending ones must stay so for a while.
	settling := 0
	if slices.ContainsFunc(pods, func(p corev1.Pod) bool { return len(p.Spec.TopologySpreadConstraints) > 0 }) {
		settling = 12
	}
	undecided := func(placed int) bool {
		if placed+len(reasons) == earlier+len(pods) {
			settling--
			return len(reasons) > 0 && settling >= 0
		}
		return true
	}
	for deadline, placed := time.Now().Add(3*time.Minute), 0; undecided(placed); time.Sleep(time.Second) {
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
			r := newTrial(t, "pinned-"+name, manifests, "--headroom=0")
			for i, pod := range r.pods {
				workload := pod.Namespace + "/" + workloadOf(&pod)
				require.NotEmpty(t, r.pins[workload], "the plan lacks a pod of %s", workload)
				r.pods[i], r.pins[workload] = pinned(pod, r.pins[workload][0]), r.pins[workload][1:]
			}
			assert.Empty(t, slices.Concat(slices.Collect(maps.Values(r.pins))...), "the plan has pods that the manifests lack")
			assert.Empty(t, r.pending())
		})
	}
}

// spreadByDefault gives each workload a Service. The scheduler then spreads its pods, as it does those of a ReplicaSet.
func (r *trial) spreadByDefault() {
	services := map[string]bool{}
	for _, pod := range r.pods {
		services[fmt.Sprintf("{apiVersion: v1, kind: Service, metadata: {name: %[1]s, namespace: %[2]s}, "+
			"spec: {clusterIP: None, selector: {workload: %[1]s, trial: %[3]s}}}\n", workloadOf(&pod)+"-"+r.name, pod.Namespace, r.name)] = true
	}
	run(r.T, "# services\n"+strings.Join(slices.Collect(maps.Keys(services)), "---\n"), "kubectl create --validate=false -f -")
}

func workloadOf(pod *corev1.Pod) string { return strings.TrimSuffix(pod.GenerateName, "-") }

// zonedManifests has pods that a fleet in fewer zones, or in other ones, would leave Pending.
func zonedManifests() string {
	const deployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: %[1]s, namespace: zoned}, spec: {replicas: %[2]d, template: {
 metadata: {labels: {app: %[1]s}}, spec: {%[3]s, containers: [{name: c, image: none, resources: {requests: {cpu: 700m, memory: 1Gi}}}]}}}}
`
	return strings.Join([]string{
		fmt.Sprintf(deployment, "db", 3, "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "+
			"[{topologyKey: topology.kubernetes.io/zone, labelSelector: {matchLabels: {app: db}}}]}}"),
		fmt.Sprintf(deployment, "web", 14, "topologySpreadConstraints: "+
			"[{topologyKey: topology.kubernetes.io/zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}]"),
	}, "---\n")
}

func TestTheDefaultSchedulerFillsTheDefaultFleet(t *testing.T) {
	for name, manifests := range map[string]string{"shop": shopManifests(t), "zoned": zonedManifests(), "batch": tableManifests(t, "batch")} {
		t.Run(name, func(t *testing.T) {
			r := newTrial(t, "filled-"+name, manifests, "")
			r.unpin()
			r.spreadByDefault()
			// The scheduler breaks ties at random, so one run may be worse than the mean.
			assert.LessOrEqual(t, len(r.pending()), len(r.pods)/50)
		})
	}
}

// TestMeasurePending gives the table of docs/planner.md. Every second order is without the default spread.
func TestMeasurePending(t *testing.T) {
	orders, _ := strconv.Atoi(os.Getenv("NODESIZE_MEASURE_ORDERS"))
	if orders == 0 {
		t.Skip("set NODESIZE_MEASURE_ORDERS to the number of shuffled orders; each takes minutes")
	}
	for _, name := range []string{"services", "batch", "boutique"} {
		t.Run(name, func(t *testing.T) {
			manifests := tableManifests(t, name)
			left := func(order int, flags string) (pods int) {
				t.Run(fmt.Sprint(order, flags), func(t *testing.T) {
					r := newTrial(t, fmt.Sprintf("%s-%d-%d", name, order, len(flags)), manifests, flags)
					if r.unpin(); order%2 == 0 {
						r.spreadByDefault()
					}
					if order > 0 {
						rand.New(rand.NewPCG(1, uint64(order))).Shuffle(len(r.pods), func(a, b int) { r.pods[a], r.pods[b] = r.pods[b], r.pods[a] })
					}
					pods = len(r.pending())
				})
				return pods
			}
			tight, written, shuffled := left(1, "--headroom=0"), left(0, ""), []int{}
			for order := range orders {
				shuffled = append(shuffled, left(1+order, ""))
			}
			t.Logf("Pending pods of %s: %d if tight and shuffled; by default %d as written, and shuffled %v", name, tight, written, shuffled)
		})
	}
}
