package document

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// ParseTOML is [Parse] for TOML, which has one document.
func ParseTOML(src Source) (Node, error) {
	if len(src.Text) > maxTOMLBytes {
		return Node{}, LimitError(fmt.Sprintf("TOML larger than the limit of %d KiB", maxTOMLBytes>>10))
	}
	var table map[string]any
	text := src.Text
	if err := toml.Unmarshal([]byte(text), &table); err != nil {
		text, table = barePlaceholder().ReplaceAllString(text, `$1 "$2"`), nil
		if toml.Unmarshal([]byte(text), &table) != nil {
			return Node{}, tomlError(src, err)
		}
	}
	value, err := src.budget.fromTOML(table, tomlLines(text), 0)
	return Root(value, src), err
}

// barePlaceholder is a value that a template fills in without quotes. As a string it matters only if it is read.
var barePlaceholder = Pattern(`(?m)^([\w \t"'./-]+=)[ \t[]*(\$\{[\w.]+\})[ \t\]]*$`)

// tomlError leaves out the parser's own words, which quote the text.
func tomlError(src Source, err error) error {
	line, reason := 0, "not a [table] or a key = value; strings need quotes"
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = located.Position()
	}
	if strings.Contains(err.Error(), "already") {
		reason = "a key or a table is defined twice"
	}
	return syntaxError(src, src.Text, 0, "toml", line, reason)
}

// keyLines holds the line on which each key first stands, which the decoder does not give.
type keyLines struct {
	line  int
	below map[string]*keyLines
}

func tomlLines(content string) *keyLines {
	var p unstable.Parser
	root := &keyLines{line: 1}
	table, line, counted := root, 1, 0
	for p.Reset([]byte(content)); p.NextExpression(); {
		expression, at := p.Expression(), root
		if expression.Kind == unstable.KeyValue {
			at = table
		}
		for keys := expression.Key(); keys.Next(); {
			offset := int(keys.Node().Raw.Offset)
			line, counted = line+strings.Count(content[counted:offset], "\n"), offset
			at = at.child(string(keys.Node().Data), line)
		}
		if expression.Kind != unstable.KeyValue {
			table = at
		}
	}
	return root
}

func (k *keyLines) child(key string, line int) *keyLines {
	if k.below == nil {
		k.below = map[string]*keyLines{}
	}
	if k.below[key] == nil {
		k.below[key] = &keyLines{line: line}
	}
	return k.below[key]
}

func (b *budget) fromTOML(decoded any, lines *keyLines, depth int) (Value, error) {
	value := Value{Line: lines.line}
	err := b.spend(0, depth)
	add := func(key string, child any, lines *keyLines) {
		if err == nil {
			var converted Value
			converted, err = b.fromTOML(child, lines, depth+1)
			converted.Key = key
			value.Children = append(value.Children, converted)
		}
	}
	switch decoded := decoded.(type) {
	case map[string]any:
		value.Kind = Map
		for _, key := range slices.Sorted(maps.Keys(decoded)) {
			add(key, decoded[key], lines.child(key, lines.line))
		}
	case []any:
		value.Kind = List
		for _, item := range decoded {
			add("", item, lines)
		}
	case string:
		value.Kind, value.Text, value.quoted = String, decoded, true
	case bool:
		value.Kind, value.Text = Bool, fmt.Sprint(decoded)
	default:
		value.Kind, value.Text = Number, fmt.Sprint(decoded)
	}
	return value, err
}
