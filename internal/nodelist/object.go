package nodelist

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodesize/nodesize/internal/nodelabels"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/spelling"
)

// object is the little of a Node that is kept. Quantities stay text until their exponents are checked.
type object struct {
	Kind     document.Scalar
	Metadata metadata
	Spec     struct{ ProviderID document.Scalar }
	Status   *status
}

type metadata struct {
	Name, ResourceVersion document.Scalar
	Labels                document.Scalars
	Annotations           struct {
		Cluster document.Scalar `json:"cluster.x-k8s.io/cluster-name"`
	}
	CreationTimestamp, DeletionTimestamp document.Scalar
}

type status struct {
	Capacity, Allocatable document.Scalars
	Conditions            []struct{ Type, Status, LastHeartbeatTime, LastTransitionTime document.Scalar }
	NodeInfo              struct {
		OSImage         *document.Scalar
		OperatingSystem document.Scalar
	}
}

// isNode allows for the API server's own lists, whose items have no kind, and loses no node to a mistyped one.
func (o *object) isNode() bool {
	hasNodeStatus := o.Status != nil && o.Status.Capacity != nil && o.Status.NodeInfo.OSImage != nil
	return strings.EqualFold(string(o.Kind), "Node") || o.Kind == "" && o.Metadata.Name != "" || hasNodeStatus
}

func (o *object) node() (corev1.Node, error) {
	m := &o.Metadata
	node := corev1.Node{
		ObjectMeta: metav1.ObjectMeta{
			Name: string(m.Name), Labels: m.Labels.Plain(), CreationTimestamp: parseTime(m.CreationTimestamp),
		},
		Spec: corev1.NodeSpec{ProviderID: string(o.Spec.ProviderID)},
	}
	if m.DeletionTimestamp != "" {
		node.DeletionTimestamp = new(parseTime(m.DeletionTimestamp))
	}
	if m.Annotations.Cluster != "" {
		node.Annotations = map[string]string{nodelabels.ClusterAPIName: string(m.Annotations.Cluster)}
	}
	if o.Status == nil {
		return node, nil
	}
	return node, o.Status.copyTo(&node.Status)
}

func (s *status) copyTo(to *corev1.NodeStatus) (err error) {
	to.NodeInfo.OperatingSystem = string(s.NodeInfo.OperatingSystem)
	if s.NodeInfo.OSImage != nil {
		to.NodeInfo.OSImage = string(*s.NodeInfo.OSImage)
	}
	for _, c := range s.Conditions {
		if corev1.NodeConditionType(c.Type) == corev1.NodeReady {
			to.Conditions = []corev1.NodeCondition{{
				Type: corev1.NodeReady, Status: conditionStatus(c.Status),
				LastHeartbeatTime: parseTime(c.LastHeartbeatTime), LastTransitionTime: parseTime(c.LastTransitionTime),
			}}
		}
	}
	if to.Capacity, err = parseAmounts(s.Capacity); err != nil {
		return fmt.Errorf("status.capacity.%w", err)
	}
	if to.Allocatable, err = parseAmounts(s.Allocatable); err != nil {
		return fmt.Errorf("status.allocatable.%w", err)
	}
	return nil
}

// conditionStatus allows for True and False without quotes, which YAML takes for booleans.
func conditionStatus(written document.Scalar) corev1.ConditionStatus {
	switch written {
	case "true":
		return corev1.ConditionTrue
	case "false":
		return corev1.ConditionFalse
	}
	return corev1.ConditionStatus(written)
}

// parseTime takes a time that is not RFC 3339, such as a redacted one, as unknown.
func parseTime(t document.Scalar) (parsed metav1.Time) {
	_ = parsed.UnmarshalQueryParameter(string(t))
	return parsed
}

func parseAmounts(a document.Scalars) (corev1.ResourceList, error) {
	list := make(corev1.ResourceList, len(a))
	for name, written := range a {
		q, err := quantity.Parse(strings.TrimSpace(string(written)))
		if err != nil {
			return nil, fmt.Errorf("%.80s %s: %w", name, spelling.Quote(string(written)), err)
		}
		list[corev1.ResourceName(name)] = q
	}
	return list, nil
}
