package plan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/plan/internal/manifest"
	"github.com/nodesize/nodesize/plan/internal/trial"
)

const (
	// resourceAddresses is the addresses of the CNI's pool, which the scheduler does not know of.
	resourceAddresses corev1.ResourceName = "pod addresses"
	// resourceVolumes is the EBS volumes that a node attaches.
	resourceVolumes corev1.ResourceName = "EBS volumes"
)

// amounts holds millicores of CPU, and whole units of anything else.
type amounts map[corev1.ResourceName]int64

func amountsOf(list corev1.ResourceList) amounts {
	a := make(amounts, len(list)+2)
	for name, q := range list {
		a[name] = q.Value()
		if name == corev1.ResourceCPU {
			a[name] = min(a[name], quantity.MaxCPUs) * 1000
			if q.CmpInt64(quantity.MaxCPUs) < 0 {
				a[name] = q.MilliValue()
			}
		}
	}
	return a
}

// shape is one pod as the scheduler sees it, with the workloads that are made of it.
type shape struct {
	workloads []workload
	namespace string
	labels    map[string]string
	// spec is the template's own, without the defaults that ports and requests have.
	spec     *corev1.PodSpec
	ports    []hostPort
	requests amounts
	// size is the requests in the order of planner.resources.
	size []int64
	// rule is the one in force: the required one, or the preferred one, which may be nil.
	rule, requiredRule, preferredRule *rule
	preferences                       preferences
	// fullPools counts the heaviest weights whose pools had no node left for it.
	fullPools       int
	hasLighterPools bool
	// Two pods share no node if one has a mark that the other shuns.
	marks, shuns []int
	// labelMarks are those of its marks that stand for a label which its node is assumed to get.
	labelMarks []int
	// beyondNode is nil unless its zone matters, or a spread counts it.
	beyondNode *trial.Topology
	// assumed says that the cluster is only taken to run it.
	assumed bool
}

func (s *shape) replicas() (count int) {
	for _, w := range s.workloads {
		count += w.Replicas
	}
	return count
}

// workload is one of those that were given, and its place among them.
type workload struct {
	*Workload
	position int
}

func (w *Workload) fullName() string { return cmp.Or(w.Namespace, "default") + "/" + w.Name }

func (p *planner) addWorkloads(workloads []Workload) error {
	type likeness struct {
		namespace string
		template  *corev1.PodTemplateSpec
	}
	known, rules, pods := map[likeness]*shape{}, map[string]*rule{}, map[bool]int{}
	sizes := map[string]amounts{}
	all := make([]workload, 0, len(workloads)+4)
	for i := range workloads {
		all = append(all, workload{&workloads[i], i})
	}
	// The search follows the order of its items, which must not be that of the files.
	slices.SortStableFunc(all, func(a, b workload) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	if !p.NoDefaultDaemons {
		for _, d := range defaultDaemons(workloads) {
			all = append(all, workload{&d, len(all)})
		}
	}
	for _, w := range all {
		if w.Template == nil || w.Replicas < 1 && !w.DaemonSet {
			return fmt.Errorf("%.300s: a workload needs a template, and 1 or more replicas", w.fullName())
		}
		like := likeness{cmp.Or(w.Namespace, "default"), w.Template}
		s := known[like]
		if s == nil || w.DaemonSet {
			var err error
			if s, err = p.newShape(like.namespace, w.Template, rules); err != nil {
				return fmt.Errorf("%.300s: %w", w.fullName(), err)
			}
			// Many templates differ only in their labels, so equal requests share one map.
			if key := fmt.Sprint(s.requests); sizes[key] == nil {
				sizes[key] = s.requests
			} else {
				s.requests = sizes[key]
			}
			s.assumed = w.Assumed
			if w.DaemonSet {
				p.daemons = append(p.daemons, s)
			} else {
				known[like], p.shapes = s, append(p.shapes, s)
			}
		}
		s.workloads = append(s.workloads, w)
		if !w.DaemonSet {
			pods[w.Assumed] += min(w.Replicas, maxPods+1)
		}
		if pods[w.Assumed] > maxPods { // add-ons must not take the user's own pods past the limit
			return fmt.Errorf("more than the limit of %d pods", maxPods)
		}
	}
	return nil
}

func (p *planner) newShape(namespace string, template *corev1.PodTemplateSpec, rules map[string]*rule) (*shape, error) {
	spec := template.Spec.DeepCopy()
	if err := checkAmounts(spec); err != nil {
		return nil, err
	}
	manifest.Default(spec)
	requests := resourcehelper.PodRequests(&corev1.Pod{Spec: *spec}, resourcehelper.PodResourcesOptions{})
	if err := checkList(requests); err != nil {
		return nil, err
	}
	s := &shape{
		namespace: namespace, labels: template.Labels, spec: &template.Spec,
		ports: hostPorts(spec), requests: amountsOf(requests),
	}
	s.requests[corev1.ResourcePods] = 1
	if !spec.HostNetwork && s.requests[platform.PodENI] == 0 {
		s.requests[resourceAddresses] = 1
	}
	for _, v := range spec.Volumes {
		if v.PersistentVolumeClaim != nil || v.Ephemeral != nil || v.AWSElasticBlockStore != nil {
			s.requests[resourceVolumes]++
		}
	}
	// EKS runs the admission plugin ExtendedResourceToleration, so a GPU's taint needs no toleration in the manifest.
	for _, name := range slices.Sorted(maps.Keys(requests)) {
		if isExtended(name) {
			spec.Tolerations = append(spec.Tolerations,
				corev1.Toleration{Key: string(name), Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule})
		}
	}
	var err error
	if s.rule, err = p.ruleOf(spec, rules); err == nil {
		s.preferredRule = p.preferredRule(spec, rules)
	}
	return s, err
}

// isExtended is true of a resource that a device plugin or a controller offers, and not the kubelet.
func isExtended(name corev1.ResourceName) bool {
	return strings.Contains(string(name), "/") && !strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix)
}

// checkAmounts comes before any sum, which on a quantity like 1e999999999 would take minutes.
func checkAmounts(spec *corev1.PodSpec) error {
	problems := []error{checkList(spec.Overhead)}
	if spec.Resources != nil {
		problems = append(problems, checkList(spec.Resources.Requests), checkList(spec.Resources.Limits))
	}
	for _, c := range slices.Concat(spec.Containers, spec.InitContainers) {
		problems = append(problems, checkList(c.Resources.Requests), checkList(c.Resources.Limits))
	}
	return cmp.Or(problems...)
}

func checkList(list corev1.ResourceList) error {
	for _, q := range list {
		if size := q.AsApproximateFloat64(); !(size >= 0 && size <= quantity.MaxWhole) {
			return errors.New("an amount is negative or above the limit of 1Ei")
		}
	}
	return nil
}

// awsNode is the DaemonSet of the VPC CNI.
const awsNode = "aws-node"

// defaultDaemons returns those of aws-node and kube-proxy that the workloads lack, as EKS installs them.
func defaultDaemons(workloads []Workload) []Workload {
	var daemons []Workload
	for _, d := range []struct{ name, cpu string }{{awsNode, "50m"}, {"kube-proxy", "100m"}} {
		if slices.ContainsFunc(workloads, func(w Workload) bool { return w.DaemonSet && w.Name == d.name }) {
			continue
		}
		requests := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(d.cpu)}
		daemons = append(daemons, Workload{Namespace: "kube-system", Name: d.name, DaemonSet: true, Assumed: true, Template: &corev1.PodTemplateSpec{
			Spec: corev1.PodSpec{
				HostNetwork:  true,
				NodeSelector: map[string]string{corev1.LabelOSStable: "linux"},
				Tolerations:  []corev1.Toleration{{Operator: corev1.TolerationOpExists}},
				Containers:   []corev1.Container{{Resources: corev1.ResourceRequirements{Requests: requests}}},
			},
		}})
	}
	return daemons
}

// likeness is the same for two shapes that the same things keep off a node.
func (s *shape) likeness() string { return fmt.Sprintf("%v %p %v", s.requests, s.rule, s.shuns) }
