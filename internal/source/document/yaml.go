package document

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Parse returns the documents of a text in JSON or YAML, without those that are empty.
// The error is a [*SyntaxError], a [*TemplateError] or a [LimitError].
func Parse(src Source) ([]Node, error) {
	// Parsing two million values takes longer than a refusal should, so count their separators first.
	if strings.Count(src.Text, ",")+strings.Count(src.Text, "\n")+strings.Count(src.Text, "- ") > 2*maxValues {
		return nil, LimitError(fmt.Sprintf("above the limit of %d lines, commas and list items", 2*maxValues))
	}
	parse := parseYAML
	if isJSON(src.Text) {
		parse = parseJSON
	}
	values, err := parse(src)
	var documents []Node
	for _, value := range values {
		if root := Root(value, src); root.Present() {
			documents = append(documents, root)
		}
	}
	return documents, err
}

func parseYAML(src Source) ([]Value, error) {
	var values []Value
	for decoder := yaml.NewDecoder(strings.NewReader(src.Text)); ; {
		var tree yaml.Node
		if err := decoder.Decode(&tree); errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil {
			return nil, yamlError(src, err)
		}
		for _, content := range tree.Content {
			value, err := src.budget.fromYAML(content, 0)
			if err != nil {
				return nil, err
			}
			values = append(values, value)
		}
	}
}

func yamlError(src Source, err error) error {
	var line int
	reason := strings.TrimPrefix(err.Error(), "yaml: ")
	if _, err := fmt.Sscanf(reason, "line %d:", &line); err == nil { // the parser gives the line in no other way
		_, reason, _ = strings.Cut(reason, ": ")
	}
	if strings.Contains(reason, "anchor '") { // its name may be a password that starts with *
		reason = "an alias has no anchor; quote a value that starts with *"
	}
	return syntaxError(src, "yaml", line, reason)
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
	var own entries
	var bases []Value
	for pair := range slices.Chunk(n.Content, 2) {
		key := dealias(pair[0])
		value, err := b.fromYAML(pair[1], depth+1)
		value.Key, value.Line = key.Value, pair[0].Line
		switch merges := key.ShortTag() == "!!merge"; {
		case err != nil:
		case merges && value.Kind == List:
			bases = append(bases, value.Children...)
		case merges:
			bases = append(bases, value)
		default:
			err = own.set(value)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, base := range bases {
		for _, value := range base.Children {
			if _, overridden := own.index[value.Key]; overridden || base.Kind != Map {
				continue
			}
			if err := own.set(value); err != nil {
				return nil, err
			}
		}
	}
	return own.values, nil
}
