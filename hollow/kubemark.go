package hollow

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/nodelabels"
	"github.com/nodesize/nodesize/internal/spelling"
)

// Remote runs the nodes as kubemark's hollow kubelets, one container each, in the pods of a Deployment.
type Remote struct {
	// ImageRepository and ImageTag are required. The image must have /kubemark and /bin/sh.
	ImageRepository, ImageTag string
	// KubeconfigSecret names a Secret in the set's namespace whose key "kubeconfig"
	// leads to the cluster that the nodes join. It defaults to "kubeconfig".
	KubeconfigSecret string
	// Replicas defaults to 5. The set has Nodes × Replicas nodes.
	Replicas int
	// MaxOpenFiles is the limit that each kubelet is started with. It defaults to 1,000,000.
	// A stock kubemark then lowers its own to 1,024.
	MaxOpenFiles int
}

const (
	// maxContainers keeps the Deployment within what `kubectl apply` can record.
	maxContainers = 100
	firstPort     = 20_000
)

func (r Remote) withDefaults() *Remote {
	r.KubeconfigSecret = cmp.Or(r.KubeconfigSecret, "kubeconfig")
	r.Replicas = cmp.Or(r.Replicas, 5)
	r.MaxOpenFiles = cmp.Or(r.MaxOpenFiles, 1_000_000)
	return &r
}

func (r *Remote) validate(s *Spec) []error {
	var problems []error
	require := func(ok bool, format string, operands ...any) {
		if !ok {
			problems = append(problems, fmt.Errorf(format, operands...))
		}
	}
	repository := regexp.MustCompile(`^([A-Za-z0-9][A-Za-z0-9.-]*(:\d+)?/)?[a-z0-9]([a-z0-9._/-]{0,250}[a-z0-9])?$`)
	tag := regexp.MustCompile(`^\w[\w.-]{0,127}$`)
	if r.ImageRepository == "" || r.ImageTag == "" {
		problems = append(problems, errors.New("remote mode needs the kubemark image's repository and tag"))
	} else {
		require(repository.MatchString(r.ImageRepository),
			"the image repository %s is not of the form registry.example/kubemark", spelling.Quote(r.ImageRepository))
		require(tag.MatchString(r.ImageTag), "the image tag %s is not of the form v1.34.3", spelling.Quote(r.ImageTag))
	}
	require(len(validation.IsDNS1123Subdomain(r.KubeconfigSecret)) == 0,
		"%s is not a valid name for the kubeconfig's Secret", spelling.Quote(r.KubeconfigSecret))
	require(s.Nodes <= maxContainers, "%d nodes in each replica are above the limit of %d; use more replicas", s.Nodes, maxContainers)
	require(r.Replicas >= 1 && r.Replicas <= maxNodes/s.Nodes,
		"%d replicas of %d nodes: the count must be 1 to the limit of %d in all", r.Replicas, s.Nodes, maxNodes)
	require(r.MaxOpenFiles >= 1 && r.MaxOpenFiles <= 1<<30, "the open-file limit %d must be 1 to 2^30", r.MaxOpenFiles)
	// Deleting the set deletes its namespace.
	require(s.Name != "default" && !strings.HasPrefix(s.Name, "kube-"),
		"the name %s would take over one of the cluster's own namespaces", s.Name)
	return problems
}

func (s *Spec) addKubemark(set *Set) {
	own := func() map[string]string { return map[string]string{nodelabels.Hollow: s.Name} }
	pod := corev1.PodSpec{
		AutomountServiceAccountToken: new(false),
		Volumes: []corev1.Volume{{
			Name:         "kubeconfig",
			VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: s.Remote.KubeconfigSecret}},
		}},
		Affinity: &corev1.Affinity{NodeAffinity: s.hosts()},
	}
	set.Findings = s.reviewLabels()
	for i := range s.Nodes {
		pod.Containers = append(pod.Containers, s.kubelet(i))
		set.NodeNames = append(set.NodeNames, fmt.Sprintf("%s-*-%d", s.Name, i))
	}
	set.Objects = append(set.Objects,
		&corev1.Namespace{
			TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"},
			ObjectMeta: metav1.ObjectMeta{Name: s.Name, Labels: own()},
		},
		&appsv1.Deployment{
			TypeMeta:   metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"},
			ObjectMeta: metav1.ObjectMeta{Name: s.Name, Namespace: s.Name, Labels: own()},
			Spec: appsv1.DeploymentSpec{
				Replicas: new(int32(s.Remote.Replicas)),
				Selector: &metav1.LabelSelector{MatchLabels: own()},
				Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: own()}, Spec: pod},
			},
		})
}

// hosts keeps the pods off hollow nodes, where they would never run. It prefers
// the type's architecture, since a kubelet labels its node with its own.
func (s *Spec) hosts() *corev1.NodeAffinity {
	term := func(key string, operator corev1.NodeSelectorOperator, values ...string) corev1.NodeSelectorTerm {
		return corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{{Key: key, Operator: operator, Values: values}}}
	}
	affinity := &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
		NodeSelectorTerms: []corev1.NodeSelectorTerm{term(nodelabels.Hollow, corev1.NodeSelectorOpDoesNotExist)},
	}}
	if arch := s.Node.Instance.Architecture.Kubernetes(); arch != "" {
		affinity.PreferredDuringSchedulingIgnoredDuringExecution = []corev1.PreferredSchedulingTerm{
			{Weight: 100, Preference: term(corev1.LabelArchStable, corev1.NodeSelectorOpIn, arch)},
		}
	}
	return affinity
}

// reviewLabels reports the labels that a kubelet sets for itself, whatever it is told.
func (s *Spec) reviewLabels() (findings []finding.Finding) {
	wanted := s.Node.Labels()
	ignored := func(key, unless string) finding.Finding {
		f := finding.SettingIgnored.At(finding.Location{},
			"A kubemark kubelet sets %s to its own, so the nodes will not have %s%s", key, wanted[key], unless)
		f.InstanceType = s.Node.Instance.InstanceType
		return f.Advise("Use local mode if pods select by that label")
	}
	if wanted[corev1.LabelOSStable] != "linux" {
		findings = append(findings, ignored(corev1.LabelOSStable, ""))
	}
	if s.Node.Instance.Architecture == instanceinfo.Arm {
		findings = append(findings, ignored(corev1.LabelArchStable, " unless their pods run on Arm").As(finding.Info))
	}
	return findings
}

func (s *Spec) kubelet(index int) corev1.Container {
	port, readOnlyPort := firstPort+2*index, firstPort+2*index+1
	args := []string{
		"--morph=kubelet",
		fmt.Sprintf("--name=$(POD_NAME)-%d", index),
		"--kubeconfig=/kubeconfig/kubeconfig",
		"--kubelet-port=" + strconv.Itoa(port),
		"--kubelet-read-only-port=" + strconv.Itoa(readOnlyPort),
		"--node-labels=" + labels.Set(s.labels(index)).String(),
		"--max-pods=" + strconv.Itoa(s.Node.MaxPods),
		"--extended-resources=" + s.extendedResources(),
		"--use-host-image-service=false",
	}
	for _, taint := range s.taints() {
		args = append(args, "--register-with-taints="+taint.ToString())
	}
	return corev1.Container{
		Name:  "kubelet-" + strconv.Itoa(index),
		Image: s.Remote.ImageRepository + ":" + s.Remote.ImageTag,
		// kubemark has no flag for the limit. The arguments reach it as words, never as script.
		Command: []string{"/bin/sh", "-c", fmt.Sprintf(`ulimit -n %d && exec /kubemark "$@"`, s.Remote.MaxOpenFiles), "kubemark"},
		Args:    args,
		Env: []corev1.EnvVar{{
			Name: "POD_NAME", ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.name"}},
		}},
		Ports:        []corev1.ContainerPort{{ContainerPort: int32(port)}, {ContainerPort: int32(readOnlyPort)}},
		VolumeMounts: []corev1.VolumeMount{{Name: "kubeconfig", MountPath: "/kubeconfig", ReadOnly: true}},
		Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{
			corev1.ResourceCPU: resource.MustParse("40m"), corev1.ResourceMemory: resource.MustParse("100Mi"),
		}},
		// Raising the limit above the runtime's own needs this.
		SecurityContext: &corev1.SecurityContext{Capabilities: &corev1.Capabilities{Add: []corev1.Capability{"SYS_RESOURCE"}}},
	}
}

// extendedResources passes allocatable, since kubemark has no flags for reservations.
func (s *Spec) extendedResources() string {
	allocatable := s.Node.AllocatableList()
	delete(allocatable, corev1.ResourcePods)
	// The hollow kubelet takes hugepages off the memory that it is given.
	memory := allocatable[corev1.ResourceMemory]
	for name, pages := range allocatable {
		if strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix) {
			memory.Add(pages)
		}
	}
	allocatable[corev1.ResourceMemory] = memory
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(allocatable)) {
		pairs = append(pairs, string(name)+"="+new(allocatable[name]).String())
	}
	return strings.Join(pairs, ",")
}
