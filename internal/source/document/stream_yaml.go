package document

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// yamlCutter cuts a long list into batches of items, because the YAML library can only build
// the tree of a whole document, which takes up to a hundred times the text's size.
type yamlCutter struct {
	*stream
	batch []byte
	// start is the document's first line, and firstLine the batch's.
	start, firstLine int
	// itemIndent is that of the list's dashes, or one of the constants below.
	itemIndent int
	// unusedIndent is that of the key whose value is being left out, or -1.
	unusedIndent int

	// open is the list that the batch continues, or nil, and rest is what it has had beside its items.
	open    *list
	rest    *yaml.Node
	anchors anchors
}

const (
	outsideList     = -1
	beforeFirstItem = -2
)

// readYAML reads up to the next document marker.
func (s *stream) readYAML() {
	c := yamlCutter{stream: s, start: s.line, firstLine: s.line, itemIndent: beforeFirstItem, unusedIndent: -1}
	for onlyDirectives := true; len(s.peek(1)) > 0 && (onlyDirectives || !isMarker(s.peek(4))); {
		number := s.line
		line := s.takeLine()
		onlyDirectives = onlyDirectives && line[0] == '%'
		c.addLine(line, number)
	}
	c.flush(true)
}

func isMarker(start []byte) bool {
	hasMark := bytes.HasPrefix(start, []byte("---")) || bytes.HasPrefix(start, []byte("..."))
	return hasMark && len(bytes.TrimSpace(start)) == 3
}

func (c *yamlCutter) addLine(line []byte, number int) {
	content := bytes.TrimSpace(line)
	indent := len(line) - len(bytes.TrimLeft(line, " "))
	isItem := bytes.HasPrefix(content, []byte("- ")) || string(content) == "-"
	switch {
	case len(content) == 0 || content[0] == '#':
	case c.unusedIndent >= 0 && (indent > c.unusedIndent || indent == c.unusedIndent && isItem):
		line = []byte("\n")
	case isItem && (c.itemIndent == beforeFirstItem || c.itemIndent == indent):
		if c.itemIndent == indent && len(c.batch) > batchBytes && c.splitsLists && !c.oversized {
			c.flush(false)
			c.firstLine = number
		}
		c.itemIndent, c.unusedIndent = indent, -1
	case indent == 0 && itemsKey().Match(content):
		c.itemIndent, c.unusedIndent = beforeFirstItem, -1
	case indent == 0 || c.itemIndent == beforeFirstItem:
		c.itemIndent, c.unusedIndent = outsideList, -1
	case c.isUnused(content):
		c.unusedIndent = indent
	default:
		c.unusedIndent = -1
	}
	if c.batch = append(c.batch, line...); len(c.batch) > MaxBytes {
		c.passOver(c.batch, c.firstLine)
		c.batch = c.batch[:0]
	}
}

var itemsKey = Pattern(`^items:\s*(#.*)?$`)

func (c *yamlCutter) isUnused(content []byte) bool {
	key, isKey := bytes.CutSuffix(content, []byte(":"))
	return isKey && slices.ContainsFunc(c.Unused, func(unused string) bool { return unused == string(key) })
}

// flush parses the batch, and gives what it holds.
func (c *yamlCutter) flush(isLast bool) {
	batch := c.batch
	c.batch = c.batch[:0]
	switch {
	case c.stopped || c.err != nil:
	case c.oversized:
		c.passOver(batch, c.firstLine)
	case isLast && c.open == nil && !c.matters(batch):
	default:
		err := c.parse(string(batch), isLast)
		if c.oversized = err != nil; c.oversized { // the rest of the document is passed over, too
			if c.refused = c.open != nil && c.open.kind != "" || c.matters(batch); c.refused {
				c.emit(nil, err)
			}
		}
	}
}

func (c *yamlCutter) parse(batch string, isLast bool) error {
	if separators(batch)+strings.Count(batch, "[")+strings.Count(batch, "{") > maxSeparators {
		return &TooLargeError{c.src.At(c.firstLine), errSeparators}
	}
	standIns, lead := c.anchors.standIns(batch), ""
	if c.open != nil && c.open.path != "" {
		lead = "items:\n"
	} else if c.firstLine > 1 {
		lead = "\n" // the library's errors leave out the number of a first line
	}
	offset := c.firstLine - 1 - strings.Count(standIns+lead, "\n")
	text := standIns + lead + batch
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; standIns = "" {
		var tree yaml.Node
		if err := decoder.Decode(&tree); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return yamlError(c.src, text, offset, err)
		}
		root := tree.Content[0]
		if standIns != "" {
			c.anchors.restore(root)
			continue
		}
		moveLines(root, offset)
		if !isLast && !c.anchors.keep(root, false) {
			return &TooLargeError{c.src.At(c.start), errAnchors}
		}
		c.giveBatch(root, isLast)
	}
}

func moveLines(n *yaml.Node, offset int) {
	n.Line += offset
	for _, child := range n.Content {
		moveLines(child, offset)
	}
}

func (c *yamlCutter) giveBatch(root *yaml.Node, isLast bool) {
	if c.open == nil && isLast {
		c.give(root, nil, false, 0)
	} else {
		items, rest := splitList(root)
		if c.open == nil {
			c.open, c.rest = newYAMLList(rest, ""), rest
		} else {
			c.rest.Content = append(c.rest.Content, rest.Content...)
		}
		for _, item := range items {
			c.give(item, c.open, false, 1)
		}
		if isLast {
			c.endList(&Document{Closed: isClosed(root), stream: c.stream, line: c.start, yaml: c.rest}, false)
		}
	}
	if kind := repeated(root, "kind"); c.splitsLists && kind != nil && repeated(root, "metadata") != nil {
		c.incomplete(kind.Line, NoSeparator)
	} else if items := repeated(root, "items"); c.splitsLists && items != nil {
		c.incomplete(items.Line, NoSeparator)
	}
}

// give hands on a value that has been parsed whole, or its items.
func (c *yamlCutter) give(n *yaml.Node, parent *list, bracketed bool, depth int) {
	bracketed = bracketed || n.Style&yaml.FlowStyle != 0
	d := parent.place(&Document{Closed: bracketed, stream: c.stream, line: n.Line, yaml: n})
	isList := field(n, "items").Kind == yaml.SequenceNode || parent == nil && n.Kind == yaml.SequenceNode
	switch {
	case n.ShortTag() == "!!null":
	case !c.splitsLists || depth > maxDepth:
		c.emit(d, nil)
	case isList || isCutBeforeItems(n):
		items, rest := splitList(n)
		own := newYAMLList(rest, d.path)
		for _, item := range items {
			c.give(item, own, bracketed, depth+1)
		}
		d.yaml, d.Closed = rest, bracketed || isClosed(n)
		c.endList(d, bracketed)
	default:
		c.emit(d, nil)
	}
}

func isCutBeforeItems(n *yaml.Node) bool { return field(n, "items").Tag == "!!null" }

func newYAMLList(rest *yaml.Node, path string) *list {
	if rest.Kind == yaml.SequenceNode {
		return &list{}
	}
	return &list{path: join(path, "items"), kind: field(rest, "kind").Value}
}

// splitList parts the items of a List or an array from the rest.
func splitList(n *yaml.Node) (items []*yaml.Node, rest *yaml.Node) {
	rest = &yaml.Node{Kind: n.Kind, Tag: n.Tag, Line: n.Line}
	if n.Kind != yaml.MappingNode {
		return n.Content, rest
	}
	for pair := range slices.Chunk(n.Content, 2) {
		if pair[0].Value != "items" {
			rest.Content = append(rest.Content, pair...)
		}
	}
	return field(n, "items").Content, rest
}

// isClosed is true of a List that has another key after its items.
func isClosed(n *yaml.Node) bool {
	return n.Kind == yaml.MappingNode && len(n.Content) > 0 && n.Content[len(n.Content)-2].Value != "items"
}

// field returns the last value of a key, or an empty node.
func field(n *yaml.Node, key string) *yaml.Node {
	for i := len(n.Content) - 2; i >= 0 && n.Kind == yaml.MappingNode; i -= 2 {
		if n.Content[i].Value == key {
			return n.Content[i+1]
		}
	}
	return &yaml.Node{}
}

// repeated returns the second use of a key, or nil.
func repeated(n *yaml.Node, key string) *yaml.Node {
	seen := false
	for i := 0; i < len(n.Content) && n.Kind == yaml.MappingNode; i += 2 {
		if n.Content[i].Value == key && seen {
			return n.Content[i]
		}
		seen = seen || n.Content[i].Value == key
	}
	return nil
}
