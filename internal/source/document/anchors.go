package document

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

var aliasPattern = Pattern(`\*[\w-]+`)

// anchors carries a list's anchored values from batch to batch. The YAML library cannot be given them,
// but remembers those of earlier documents. So a batch follows a document of stand-ins, which are then overwritten.
type anchors struct {
	byName map[string]*yaml.Node
	values int
}

// standIns returns a document that defines what a batch refers to, or "".
func (a *anchors) standIns(batch string) string {
	if len(a.byName) == 0 {
		return ""
	}
	var defined []string
	seen := map[string]bool{}
	for _, alias := range aliasPattern().FindAllString(batch, -1) {
		if name := alias[1:]; a.byName[name] != nil && !seen[name] {
			defined, seen[name] = append(defined, "&"+name+" ~"), true
		}
	}
	return "[" + strings.Join(defined, ", ") + "]\n---\n"
}

func (a *anchors) restore(standIns *yaml.Node) {
	for _, standIn := range standIns.Content {
		*standIn = *a.byName[standIn.Anchor]
	}
}

// keep notes the anchors under n, which may itself lie within one. It is false past the limit.
func (a *anchors) keep(n *yaml.Node, within bool) bool {
	if n.Anchor != "" {
		if a.byName == nil {
			a.byName = map[string]*yaml.Node{}
		}
		a.byName[n.Anchor], within = n, true
	}
	if within {
		a.values++
	}
	for _, child := range n.Content {
		a.keep(child, within)
	}
	return a.values <= maxAnchoredValues
}
