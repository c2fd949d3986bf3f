package nodelist

import (
	"fmt"
	"strings"

	"github.com/nodesize/nodesize/internal/spelling"
)

// checkLastObject judges whether YAML was cut short within an object. Nearly any
// start of a YAML file is valid, so the signs are the fields that kubectl prints last.
func checkLastObject(o *object) error {
	const wholeKind = "Node"
	var missing string
	switch {
	case !o.isNode() && (strings.HasPrefix(wholeKind, string(o.Kind)) || o.Kind == "false"): // as YAML reads "No"
		missing = "kind"
	case !o.isNode():
		return nil
	case o.Status == nil:
		missing = "status"
	// A node that was written by hand may lack it, but none that the API server sent.
	case o.Metadata.ResourceVersion != "" && o.Status.NodeInfo.OSImage == nil:
		missing = "status.nodeInfo.osImage"
	default:
		return nil
	}
	last := "object"
	if o.Metadata.Name != "" {
		last = "node, " + spelling.Quote(string(o.Metadata.Name)) + ","
	}
	return fmt.Errorf("%w: the YAML seems cut short, since its last %s has no %s", ErrIncomplete, last, missing)
}
