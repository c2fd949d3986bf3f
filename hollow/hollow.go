// Package hollow makes manifests of fake nodes with true shapes, for testing
// schedulers and autoscalers at no cost: Node objects for KWOK, or a Deployment
// of kubemark's hollow kubelets. The same [Spec] always gives the same manifests.
package hollow

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/nodelabels"
	"github.com/nodesize/nodesize/internal/platform"
)

const maxNodes = 10_000

// Spec describes a set of fake nodes. Free text that Kubernetes would refuse as
// a name or a label is made valid, with a hash that keeps different texts apart.
type Spec struct {
	// Node is the shape, from a [nodesize.Sizer] with any settings. Its Err must be nil.
	Node nodesize.Node
	// Nodes defaults to 2. In remote mode it counts the nodes of each replica, up to 100.
	// A set has at most 10,000 in all.
	Nodes int
	// Name gives the namespace, the node names and the label prefix. It defaults to "hollow-" and the instance type.
	Name string
	// GroupName defaults to Name and GroupType to the launcher. AMIType defaults to the OS.
	GroupName, GroupType, AMIType string
	// Zones are dealt out to the nodes in turn.
	Zones []string
	// Untainted lets any pod be scheduled on the nodes. Otherwise they have kwok.x-k8s.io/node=fake:NoSchedule.
	Untainted bool
	// Remote asks for kubemark in place of KWOK.
	Remote *Remote
}

// Set is the manifests of a spec.
type Set struct {
	// Objects are Nodes, or in remote mode a Namespace and a Deployment.
	Objects []runtime.Object
	// NodeNames is in the order of Objects. In remote mode the Deployment chooses a part of each
	// name, so each is a [path.Match] pattern that matches one node of every replica.
	NodeNames []string
	// Selector selects everything that the set makes, as in `kubectl delete nodes,namespaces -l`.
	Selector string
	// Findings say where the nodes will differ from the spec.
	Findings []finding.Finding
}

// withDefaults returns a copy with the defaults filled in and all free text made valid.
func (s Spec) withDefaults() Spec {
	s.Nodes = cmp.Or(s.Nodes, 2)
	s.Name = objectName(cmp.Or(strings.TrimSpace(s.Name), "hollow-"+s.Node.Instance.Family()+"-"+s.Node.Instance.Size()))
	s.GroupName = cmp.Or(labelValue(s.GroupName), s.Name)
	s.GroupType = cmp.Or(labelValue(s.GroupType), string(s.Node.Launcher()))
	s.AMIType = cmp.Or(labelValue(s.AMIType), string(s.Node.OS()))
	zones := s.Zones
	s.Zones = nil
	for _, zone := range zones {
		if zone = labelValue(zone); zone != "" {
			s.Zones = append(s.Zones, zone)
		}
	}
	if s.Remote != nil {
		s.Remote = s.Remote.withDefaults()
	}
	return s
}

func (s *Spec) validate() error {
	var problems []error
	if err := s.Node.Err(); err != nil {
		problems = append(problems, fmt.Errorf("the node would not join, or its size is not known: %w", err))
	}
	if s.Nodes < 1 || s.Nodes > maxNodes {
		problems = append(problems, fmt.Errorf("%d nodes: the count must be 1 to the limit of %d", s.Nodes, maxNodes))
	} else if s.Remote != nil {
		problems = append(problems, s.Remote.validate(s)...)
	}
	return errors.Join(problems...)
}

// Build returns the manifests of a spec, or every problem with it.
func Build(s Spec) (Set, error) {
	s = s.withDefaults()
	if err := s.validate(); err != nil {
		return Set{}, err
	}
	set := Set{Selector: nodelabels.Hollow + "=" + s.Name}
	if s.Remote != nil {
		s.addKubemark(&set)
		return set, nil
	}
	for i := range s.Nodes {
		node := s.kwokNode(i)
		set.Objects, set.NodeNames = append(set.Objects, node), append(set.NodeNames, node.Name)
	}
	return set, nil
}

// labels returns the labels of the node with the given index.
func (s *Spec) labels(index int) map[string]string {
	labels, prefix := s.Node.Labels(), s.Name+".nodesize/"
	maps.Copy(labels, map[string]string{
		nodelabels.Hollow:     s.Name,
		prefix + "group-name": s.GroupName,
		prefix + "group-type": s.GroupType,
		prefix + "ami-type":   s.AMIType,
	})
	// The launcher's own labels, by which package nodeshape and users' selectors know a group.
	maps.Copy(labels, nodelabels.OfGroup(s.Node.Launcher(), s.GroupName))
	if len(s.Zones) > 0 {
		labels[corev1.LabelTopologyZone] = s.Zones[index%len(s.Zones)]
	}
	return labels
}

const kwokKey = "kwok.x-k8s.io/node"

func (s *Spec) taints() []corev1.Taint {
	if s.Untainted {
		return nil
	}
	return []corev1.Taint{{Key: kwokKey, Value: "fake", Effect: corev1.TaintEffectNoSchedule}}
}

func (s *Spec) kwokNode(index int) *corev1.Node {
	name, labels := fmt.Sprintf("%s-%d", s.Name, index), s.labels(index)
	labels[corev1.LabelHostname] = name
	return &corev1.Node{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Node"},
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels, Annotations: map[string]string{kwokKey: "fake"}},
		Spec:       corev1.NodeSpec{Taints: s.taints()},
		Status: corev1.NodeStatus{
			Capacity:    s.Node.CapacityList(),
			Allocatable: s.Node.AllocatableList(),
			NodeInfo: corev1.NodeSystemInfo{
				OSImage:         platform.OSNamed(s.Node.OS()).OSImage,
				OperatingSystem: labels[corev1.LabelOSStable],
				Architecture:    labels[corev1.LabelArchStable],
			},
		},
	}
}
