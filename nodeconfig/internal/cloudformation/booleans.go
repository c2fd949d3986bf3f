package cloudformation

import (
	"slices"

	"github.com/nodesize/nodesize/internal/source/document"
)

// olderBooleans holds the words that CloudFormation, which reads YAML 1.1, takes for booleans unless they are quoted.
var olderBooleans = map[string]string{
	"yes": "true", "Yes": "true", "YES": "true", "on": "true", "On": "true", "ON": "true",
	"no": "false", "No": "false", "NO": "false", "off": "false", "Off": "false", "OFF": "false",
}

// asYAML11 returns a copy of n's value in which those words are booleans.
func asYAML11(n document.Node) value {
	v := n.Value()
	if text, ok := olderBooleans[v.Text]; ok && v.Kind == document.String && !n.Quoted() {
		v.Kind, v.Text = document.Bool, text
	}
	v.Children = slices.Clone(v.Children)
	for i, child := range v.Children {
		v.Children[i] = asYAML11(n.With(child))
	}
	return v
}

// isKey reports whether a mapping's key, whose quotes are not known, may be a value.
func isKey(key string, v value) bool {
	return key == scalarText(v) || v.Kind == document.Bool && olderBooleans[key] == scalarText(v)
}
