package nodeconfig

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/internal/spelling"
)

// node is a place in a parsed document. It may be absent, and then its line is its parent's.
type node struct {
	value *yaml.Node
	src   *source
	path  string
	line  int
}

func (n node) location() nodesize.Location {
	at := n.src.at(n.line)
	at.Path = n.path
	return at
}

// present is false of a missing key and of null.
func (n node) present() bool { return n.value != nil && !n.null() }

func (n node) null() bool { return n.is(yaml.ScalarNode) && n.value.ShortTag() == "!!null" }

func (n node) is(kind yaml.Kind) bool { return n.value != nil && n.value.Kind == kind }

// scalar returns the text as written, or "" for anything but a scalar.
func (n node) scalar() string {
	if !n.is(yaml.ScalarNode) || n.null() {
		return ""
	}
	return n.value.Value
}

func resolve(value *yaml.Node) *yaml.Node {
	if value.Kind == yaml.AliasNode {
		return value.Alias
	}
	return value
}

// field is one entry of a mapping.
type field struct {
	key string
	node
	// repeats is the line of an earlier entry with the same key, which this one replaces.
	repeats int
}

func (n node) childPath(key string) string {
	if len(key) > 100 {
		key = key[:100] + "..."
	}
	return strings.TrimPrefix(n.path+"."+key, ".")
}

// fields returns a mapping's entries, its own first and then those of its merge keys.
func (n node) fields() []field {
	if !n.is(yaml.MappingNode) {
		return nil
	}
	var fields []field
	var merged []*yaml.Node
	index := map[string]int{}
	for pair := range slices.Chunk(n.value.Content, 2) {
		key, value := resolve(pair[0]), resolve(pair[1])
		f := field{key: key.Value, node: node{value, n.src, n.childPath(key.Value), pair[0].Line}}
		switch i, repeated := index[f.key]; {
		case key.ShortTag() == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.ShortTag() == "!!merge":
			merged = append(merged, value)
		case repeated:
			f.repeats = fields[i].line
			fields[i] = f
		default:
			index[f.key], fields = len(fields), append(fields, f)
		}
	}
	for _, base := range merged {
		for _, f := range (node{resolve(base), n.src, n.path, n.line}).fields() {
			if _, overridden := index[f.key]; !overridden {
				index[f.key], fields = len(fields), append(fields, f)
			}
		}
	}
	return fields
}

// get follows a path of keys.
func (n node) get(keys ...string) node {
	for _, key := range keys {
		child := node{nil, n.src, n.childPath(key), n.line}
		for _, f := range n.fields() {
			if f.key == key {
				child = f.node
			}
		}
		n = child
	}
	return n
}

func (n node) items() []node {
	if !n.is(yaml.SequenceNode) {
		return nil
	}
	items := make([]node, len(n.value.Content))
	for i, item := range n.value.Content {
		items[i] = node{resolve(item), n.src, n.path + "[" + strconv.Itoa(i) + "]", item.Line}
	}
	return items
}

// embedded returns a string's content as a text of its own. Only a literal block keeps the file's lines.
func (n node) embedded() source {
	src := source{text: n.scalar(), file: n.src.file, path: n.path}
	if n.value != nil && n.value.Style&yaml.LiteralStyle != 0 {
		src.firstLine = n.src.at(n.value.Line + 1).Line
	}
	return src
}

var surrogateEscape = lazyRegexp(`\\u[dD][89a-fA-F][0-9a-fA-F]{2}`)

// parseYAML returns the documents that are not empty. A template that does not parse is a finding.
func (s *scope) parseYAML(src source, b *budget) ([]node, error) {
	// Parsing two million values takes longer than a refusal should, so count their separators first.
	if strings.Count(src.text, ",")+strings.Count(src.text, "\n")+strings.Count(src.text, "- ") > 2*maxValues {
		return nil, fmt.Errorf("above the limit of %d lines, commas and list items", 2*maxValues)
	}
	var documents []node
	// JSON writes an emoji as two escapes, which YAML refuses. No sizing value holds one.
	decoder := yaml.NewDecoder(strings.NewReader(surrogateEscape().ReplaceAllLiteralString(src.text, `\uFFFD`)))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			var line int
			_, _ = fmt.Sscanf(err.Error(), "yaml: line %d:", &line) // the parser gives the line in no other way
			return nil, s.syntaxError(src, line, err)
		}
		if err := b.spend(&document, 0); err != nil {
			return nil, err
		}
		for _, content := range document.Content {
			if root := (node{resolve(content), &src, src.path, content.Line}); root.present() {
				documents = append(documents, root)
			}
		}
	}
}

// spend counts a tree as if its aliases were expanded. An alias to its own ancestor runs into the depth limit.
func (b *budget) spend(value *yaml.Node, depth int) error {
	value = resolve(value)
	if value.Kind == yaml.MappingNode && len(value.Content) > 2*maxKeys {
		return fmt.Errorf("line %d: a map has more than the limit of %d keys", value.Line, maxKeys)
	}
	b.values, b.textBytes = b.values-1, b.textBytes-len(value.Value)
	switch {
	case depth > maxDepth:
		return errTooDeep
	case b.values < 0 || b.textBytes < 0:
		return fmt.Errorf("above the limit of %d values or %d MiB of text, counting each use of an alias", maxValues, 4*maxBytes>>20)
	}
	for _, child := range value.Content {
		if err := b.spend(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

var errTooDeep = fmt.Errorf("nested beyond the limit of %d levels", maxDepth)

// syntaxError blames a placeholder if one stands at the line where the parser gave up, or next to it.
// Otherwise it quotes the line, which shows a tab or a no-break space for what it is.
func (s *scope) syntaxError(src source, line int, err error) error {
	number, shown := 0, ""
	for text := range strings.Lines(src.text) {
		if number++; max(number-line, line-number) > 1 || strings.HasPrefix(strings.TrimSpace(text), "#") {
			continue
		}
		if found := templateSyntax().FindString(text); found != "" {
			s.unresolved(src.at(number), found)
			return nil
		}
		if number == max(line, 1) {
			shown = ", at or near " + spelling.Quote(strings.TrimSuffix(text, "\n"))
		}
	}
	if src.path != "" {
		return fmt.Errorf("in %s: %.200w%s", src.path, err, shown)
	}
	return fmt.Errorf("%.200w%s", err, shown)
}
