package document

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

func yamlError(src Source, text string, offset int, err error) error {
	var line int
	reason := strings.TrimPrefix(err.Error(), "yaml: ")
	if _, err := fmt.Sscanf(reason, "line %d:", &line); err == nil { // the parser gives the line in no other way
		_, reason, _ = strings.Cut(reason, ": ")
	}
	if strings.Contains(reason, "anchor '") { // its name may be a password that starts with *
		reason = "an alias has no anchor; quote a value that starts with *"
	}
	return syntaxError(src, text, offset, "yaml", line, reason)
}

func dealias(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

var scalarKinds = map[string]Kind{"!!null": Null, "!!int": Number, "!!float": Number, "!!bool": Bool}

func (b *budget) fromYAML(n *yaml.Node, depth int) (Value, error) {
	value := Value{Line: n.Line}
	n = dealias(n)
	if err := b.spend(len(n.Value), depth); err != nil {
		return value, err
	}
	if !strings.HasPrefix(n.Tag, "!!") {
		value.Tag = n.Tag
	}
	var err error
	switch {
	case n.Kind == yaml.SequenceNode:
		value.Kind, value.Children = List, make([]Value, len(n.Content))
		for i := 0; i < len(n.Content) && err == nil; i++ {
			value.Children[i], err = b.fromYAML(n.Content[i], depth+1)
		}
	case n.Kind == yaml.MappingNode && len(n.Content) > 0 && n.Content[0].Kind == yaml.MappingNode:
		// To YAML, {{ x }} is a mapping whose key is a mapping.
		value.Kind, value.Text = Unknown, "{{ ... }}"
	case n.Kind == yaml.MappingNode:
		value.Kind = Map
		value.Children, err = b.yamlEntries(n, depth)
	default:
		value.Kind, value.Text, value.quoted = cmp.Or(scalarKinds[n.ShortTag()], String), n.Value, n.Style != 0
		if n.Style&yaml.LiteralStyle != 0 {
			value.textLine = n.Line + 1
		}
	}
	return value, err
}

// yamlEntries returns a mapping's own entries, and then those of its merge keys.
func (b *budget) yamlEntries(n *yaml.Node, depth int) ([]Value, error) {
	own := entries{values: make([]Value, 0, len(n.Content)/2), limit: b.keys}
	var bases []Value
	for pair := range slices.Chunk(n.Content, 2) {
		key := dealias(pair[0])
		value, err := b.fromYAML(pair[1], depth+1)
		value.Key, value.Line = key.Value, pair[0].Line
		b.textBytes -= len(key.Value)
		switch merges := key.ShortTag() == "!!merge"; {
		case err != nil:
		case merges && value.Kind == List:
			bases = append(bases, value.Children...)
		case merges && value.Kind == Map:
			bases = append(bases, value)
		case merges: // a placeholder for further keys
			value.Key = value.Text
			fallthrough
		default:
			err = own.set(value)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, base := range bases {
		for _, value := range base.Children {
			if own.find(value.Key) >= 0 || base.Kind != Map {
				continue
			}
			if err := own.set(value); err != nil {
				return nil, err
			}
		}
	}
	return own.values, nil
}
