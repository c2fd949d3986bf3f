package manifest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/spelling"
)

// object is the little of any kind that decides what is scheduled. The API's own types would parse
// quantities without a limit, and hold the values of environment variables.
type object struct {
	APIVersion, Kind string
	// Error is the message of a tool that failed after it had printed this object.
	Error    document.Scalar
	Metadata metadata
	Spec     spec
	Status   struct {
		Phase      corev1.PodPhase
		Conditions []struct{ Type, Status string }
	}
	// A RuntimeClass has no spec.
	Overhead   struct{ PodFixed amounts }
	Scheduling struct {
		NodeSelector document.Scalars
		Tolerations  []corev1.Toleration
	}
}

type metadata struct {
	Name, GenerateName, Namespace document.Scalar
	Labels, Annotations           document.Scalars
	UID, DeletionTimestamp        document.Scalar
	OwnerReferences               []struct{ Kind, Name string }
}

type spec struct {
	podSpec
	Template             *template
	JobTemplate          struct{ Spec *spec }
	VolumeClaimTemplates []claimObject

	Replicas, Parallelism, Completions *int32
	Suspend, ManualSelector            bool
	CompletionMode                     batchv1.CompletionMode

	ScaleTargetRef                   struct{ Kind, Name document.Scalar }
	MinReplicas, MaxReplicas         *int32
	MinReplicaCount, MaxReplicaCount *int32
	UpdatePolicy                     struct{ UpdateMode document.Scalar }

	Limits []struct {
		Type                              corev1.LimitType
		DefaultRequest, Default, Max, Min amounts
	}
}

type template struct {
	Metadata struct{ Labels, Annotations document.Scalars }
	Spec     podSpec
}

type podSpec struct {
	Containers, InitContainers []container
	Resources                  *resources
	Overhead                   amounts
	HostNetwork                bool
	OS                         *corev1.PodOS

	NodeSelector              document.Scalars
	Affinity                  *corev1.Affinity
	Tolerations               []corev1.Toleration
	TopologySpreadConstraints []corev1.TopologySpreadConstraint

	NodeName, SchedulerName, RuntimeClassName string
	ServiceAccountName                        document.Scalar
	ResourceClaims                            []struct{}
	Volumes                                   []volume
}

type container struct {
	Image         present
	Resources     resources
	Ports         []corev1.ContainerPort
	RestartPolicy *corev1.ContainerRestartPolicy
}

type resources struct{ Requests, Limits amounts }

// present keeps only whether a key was there.
type present bool

func (p *present) UnmarshalJSON([]byte) error {
	*p = true
	return nil
}

// amounts are quantities, which stay text until their exponents are checked. A nil one was written as null.
type amounts map[corev1.ResourceName]*document.Scalar

// parser converts one object. It keeps the first error, so that a whole spec converts in one expression.
type parser struct {
	*Reader
	owner id
	at    finding.Location
	err   error
}

const leastMemory = 1_000_000

func (p *parser) list(a amounts) corev1.ResourceList {
	list := make(corev1.ResourceList, len(a))
	for _, name := range slices.Sorted(maps.Keys(a)) {
		written := "0" // as the API server reads null
		if a[name] != nil {
			written = strings.TrimSpace(string(*a[name]))
		}
		var err error
		if list[name], err = quantity.Parse(written); err != nil && p.err == nil {
			p.err = fmt.Errorf("%.80s %s: %w", name, spelling.Quote(written), err)
		}
		if amount := list[name]; name == corev1.ResourceMemory && amount.Sign() > 0 && amount.CmpInt64(leastMemory) < 0 {
			p.report(finding.UnusualSetting.At(p.at, "%s has memory %s, which is less than a megabyte", p.owner, spelling.Quote(written)).
				Advise("A bare number is bytes, and m is thousandths of a byte: write Mi or Gi"))
		}
	}
	return p.shared.list(list)
}

func (p *parser) resources(r resources) corev1.ResourceRequirements {
	return corev1.ResourceRequirements{Requests: p.list(r.Requests), Limits: p.list(r.Limits)}
}

func (p *parser) containers(written []container) []corev1.Container {
	containers := slices.Grow([]corev1.Container(nil), len(written))
	for _, c := range written {
		containers = append(containers,
			corev1.Container{Resources: p.resources(c.Resources), Ports: c.Ports, RestartPolicy: c.RestartPolicy})
	}
	return containers
}

func (p *parser) podSpec(s *podSpec) corev1.PodSpec {
	spec := corev1.PodSpec{
		Containers: p.containers(s.Containers), InitContainers: p.containers(s.InitContainers),
		Overhead: p.list(s.Overhead), HostNetwork: s.HostNetwork, OS: s.OS,
		NodeSelector: s.NodeSelector.Plain(), Affinity: s.Affinity, Tolerations: s.Tolerations,
		TopologySpreadConstraints: s.TopologySpreadConstraints,
		NodeName:                  s.NodeName, SchedulerName: s.SchedulerName,
		ResourceClaims: make([]corev1.PodResourceClaim, len(s.ResourceClaims)), ServiceAccountName: string(s.ServiceAccountName),
	}
	if s.Resources != nil {
		spec.Resources = new(p.resources(*s.Resources))
	}
	if s.RuntimeClassName != "" {
		spec.RuntimeClassName = &s.RuntimeClassName
	}
	return spec
}
