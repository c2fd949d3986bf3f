// Package nodelist reads what `kubectl get nodes` prints, as a stream.
package nodelist

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/spelling"
)

const maxNodes = 100_000

// ErrIncomplete is in the error of input that was cut short, or is a page with more to come.
var ErrIncomplete = errors.New("the list of nodes is incomplete")

// Read returns the nodes with all their labels, and of the rest only what package nodeshape looks at.
func Read(r io.Reader) ([]corev1.Node, error) { return new(collector).read(r) }

// ReadCompact is [Read] in a quarter of the memory. The nodes keep only the labels
// that package nodeshape looks at, and share the maps that are equal, so none may be changed.
func ReadCompact(r io.Reader) ([]corev1.Node, error) {
	return (&collector{shared: newSharedMaps()}).read(r)
}

func (c *collector) read(r io.Reader) ([]corev1.Node, error) {
	if r == nil {
		return nil, errors.New("nothing to read")
	}
	for d, err := range document.Read("", r, document.Options{Unused: []string{"images", "managedFields"}}) {
		if err == nil {
			err = c.add(d)
		}
		switch incomplete, is := errors.AsType[*document.IncompleteError](err); {
		case is && incomplete.Cause == document.MorePages && c.cutShort == nil:
			return c.nodes, fmt.Errorf("%w: %w", ErrIncomplete, err)
		case is:
			return nil, fmt.Errorf("%w: %w", ErrIncomplete, err)
		case err != nil:
			return nil, err
		}
	}
	switch {
	case c.cutShort != nil && (c.sawList || len(c.nodes) > 0):
		return nil, c.cutShort
	case len(c.nodes) == 0 && c.otherKind != "":
		return nil, fmt.Errorf("the input holds no Node, but a %s", spelling.Quote(c.otherKind))
	case len(c.nodes) == 0 && !c.sawList:
		return nil, errors.New("the input holds no Node and no List; give the output of `kubectl get nodes -o json`")
	}
	return c.nodes, nil
}

type collector struct {
	nodes []corev1.Node
	// shared is nil if each node has maps of its own.
	shared    *sharedMaps
	sawList   bool
	otherKind string
	// cutShort is the error if the input ends with the latest object.
	cutShort error
}

func (c *collector) add(d *document.Document) error {
	if d.Closed {
		c.cutShort = nil
	}
	if d.Role == document.ListEnd {
		c.sawList = true
		return nil
	}
	var o object
	if err := d.Decode(&o); err != nil {
		return fmt.Errorf("not the YAML or JSON of nodes, or cut short: from line %d: %w", d.Location().Line, err)
	}
	if !d.Closed {
		c.cutShort = checkLastObject(&o)
	}
	if o.isNode() {
		return c.addNode(&o)
	}
	if strings.HasSuffix(string(o.Kind), "List") { // with null for its items
		c.sawList = true
	} else if o.Kind != "" {
		c.otherKind = string(o.Kind)
	}
	return nil
}

func (c *collector) addNode(o *object) error {
	if len(c.nodes) == maxNodes {
		return fmt.Errorf("more than the limit of %d nodes", maxNodes)
	}
	node, err := o.node()
	if err != nil {
		return fmt.Errorf("node %s: %w", spelling.Quote(node.Name), err)
	}
	if c.shared != nil {
		c.shared.compact(&node, o.Status)
	}
	// Growing later would hold two copies of a long list at once.
	if len(c.nodes) == maxNodes/4 {
		c.nodes = slices.Grow(c.nodes, maxNodes-len(c.nodes))
	}
	c.nodes = append(c.nodes, node)
	return nil
}
