package nodeshape

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/internal/text"
)

const (
	maxNodes = 100_000
	// maxNodeBytes is well above what etcd stores for one object.
	maxNodeBytes = 4 << 20
)

var errNodeTooLarge = fmt.Errorf("one object is larger than the limit of %d MiB", maxNodeBytes>>20)

// ReadNodes reads what `kubectl get nodes -o json` or `-o yaml` prints: a Node,
// a List, or several documents, of up to 100,000 nodes. It streams, and keeps of
// each node only what [Check] and [Calibrate] look at.
func ReadNodes(r io.Reader) ([]corev1.Node, error) {
	if r == nil {
		return nil, errors.New("nothing to read")
	}
	input := bufio.NewReaderSize(text.NewReader(r), 64<<10)
	start, _ := input.Peek(4096) // a read error comes up again below
	var c collector
	var err error
	if start = bytes.TrimSpace(start); len(start) > 0 && (start[0] == '{' || start[0] == '[') {
		err = c.readJSON(input)
	} else {
		err = c.readYAML(input)
	}
	switch {
	case err != nil:
		return nil, err
	case len(c.nodes) == 0 && c.otherKind != "":
		return nil, fmt.Errorf("the input holds no Node, but a %s", spelling.Quote(c.otherKind))
	case len(c.nodes) == 0 && !c.sawList:
		return nil, errors.New("the input holds no Node and no List; give the output of `kubectl get nodes -o json`")
	}
	return c.nodes, nil
}

// object is the little of a Node or a List that is kept. Quantities stay text until their exponents are checked.
type object struct {
	Kind     string   `json:"kind" yaml:"kind"`
	Metadata metadata `json:"metadata" yaml:"metadata"`
	Status   status   `json:"status" yaml:"status"`
	Items    []object `json:"-" yaml:"items"`
}

type metadata struct {
	Name              string            `json:"name" yaml:"name"`
	Labels            map[string]string `json:"labels" yaml:"labels"`
	DeletionTimestamp string            `json:"deletionTimestamp" yaml:"deletionTimestamp"`
}

type status struct {
	Capacity    amounts `json:"capacity" yaml:"capacity"`
	Allocatable amounts `json:"allocatable" yaml:"allocatable"`
	Conditions  []struct {
		Type   corev1.NodeConditionType `json:"type" yaml:"type"`
		Status corev1.ConditionStatus   `json:"status" yaml:"status"`
	} `json:"conditions" yaml:"conditions"`
	NodeInfo struct {
		OSImage         string `json:"osImage" yaml:"osImage"`
		OperatingSystem string `json:"operatingSystem" yaml:"operatingSystem"`
	} `json:"nodeInfo" yaml:"nodeInfo"`
}

type amounts map[corev1.ResourceName]amountText

// amountText is a quantity, which JSON may hold as a string or as a number.
type amountText string

func (a *amountText) UnmarshalJSON(data []byte) error {
	*a = amountText(bytes.Trim(data, `"`))
	return nil
}

func (a amounts) parse() (corev1.ResourceList, error) {
	list := make(corev1.ResourceList, len(a))
	for name, written := range a {
		q, err := quantity.Parse(strings.TrimSpace(string(written)))
		if err != nil {
			return nil, fmt.Errorf("%.80s %s: %w", name, spelling.Quote(string(written)), err)
		}
		list[name] = q
	}
	return list, nil
}

type collector struct {
	nodes     []corev1.Node
	sawList   bool
	otherKind string
}

func (c *collector) add(o *object) error {
	switch {
	case strings.HasSuffix(o.Kind, "List") || o.Items != nil:
		c.sawList = true
		for i := range o.Items {
			if err := c.add(&o.Items[i]); err != nil {
				return err
			}
		}
	case strings.EqualFold(o.Kind, "Node") || o.Kind == "" && o.Metadata.Name != "": // the API server's own lists leave the kind out
		return c.addNode(o)
	case o.Kind != "":
		c.otherKind = o.Kind
	}
	return nil
}

func (c *collector) addNode(o *object) error {
	if len(c.nodes) == maxNodes {
		return fmt.Errorf("more than the limit of %d nodes", maxNodes)
	}
	node := corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: o.Metadata.Name, Labels: o.Metadata.Labels}}
	if o.Metadata.DeletionTimestamp != "" {
		node.DeletionTimestamp = &metav1.Time{}
		_ = node.DeletionTimestamp.UnmarshalQueryParameter(o.Metadata.DeletionTimestamp) // only its presence matters
	}
	node.Status.NodeInfo.OSImage, node.Status.NodeInfo.OperatingSystem = o.Status.NodeInfo.OSImage, o.Status.NodeInfo.OperatingSystem
	for _, condition := range o.Status.Conditions {
		if condition.Type == corev1.NodeReady {
			node.Status.Conditions = []corev1.NodeCondition{{Type: condition.Type, Status: condition.Status}}
		}
	}
	var err error
	if node.Status.Capacity, err = o.Status.Capacity.parse(); err != nil {
		return fmt.Errorf("node %s: status.capacity.%w", spelling.Quote(node.Name), err)
	}
	if node.Status.Allocatable, err = o.Status.Allocatable.parse(); err != nil {
		return fmt.Errorf("node %s: status.allocatable.%w", spelling.Quote(node.Name), err)
	}
	c.nodes = append(c.nodes, node)
	return nil
}
