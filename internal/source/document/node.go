// Package document turns users' bytes into one kind of tree with positions,
// whether they hold YAML, JSON or TOML, and keeps them within limits. [Read] streams a file of any length.
package document

import (
	"strconv"
	"strings"

	"github.com/nodesize/nodesize/finding"
)

// Kind is the type of a value.
type Kind uint8

// The zero Kind is that of a key that is not there.
const (
	Absent Kind = iota
	Null
	String
	Number
	Bool
	Map
	List
	// Unknown stands where a template or a plan leaves the value open.
	Unknown
)

// Value is a part of a document, with aliases and merge keys resolved.
type Value struct {
	Kind Kind
	// Key is the value's name in its parent, if that is a map.
	Key string
	// Text is a scalar as written, or what stands for an Unknown value.
	Text string
	// RevealedBy advises how to learn an Unknown value that is no mere placeholder, as in a plan.
	RevealedBy string
	// Tag is a local tag of YAML's, such as "!Ref".
	Tag string
	// Line counts within the source. It is 0 if it is not known.
	Line     int
	Children []Value
	// Origin is set where a tree was computed from several files. It holds for all beneath that has none.
	Origin *Origin

	// textLine is the line on which the text of a literal block starts.
	textLine int
	// replaces is the line of an earlier entry with the same key.
	replaces int
	quoted   bool
}

// Place is a line of a file.
type Place struct {
	File string
	Line int
}

// Origin says where a computed value was written, and where each line of its text was, if that is known.
type Origin struct {
	At    Place
	Lines []Place
}

// Node is a place in a document. It may be absent, and then its line is its parent's.
type Node struct {
	value Value
	src   *Source
	path  string
}

// Root returns the top of a tree, whose paths start with that of the source.
func Root(value Value, src Source) Node { return newNode(value, &src, src.Path) }

func newNode(value Value, src *Source, path string) Node {
	if o := value.Origin; o != nil {
		src = &Source{File: o.At.File, line: o.At.Line, packed: true, budget: src.budget}
	}
	return Node{value, src, path}
}

// Value returns the tree beneath the node.
func (n Node) Value() Value { return n.value }

// Kind returns the type of what stands here.
func (n Node) Kind() Kind { return n.value.Kind }

// Key returns the node's name in the map that holds it, or that holds its list.
func (n Node) Key() string { return n.value.Key }

// Present is false of a missing key and of null.
func (n Node) Present() bool { return n.value.Kind > Null }

// IsScalar is true of a string, a number and a boolean.
func (n Node) IsScalar() bool { return n.value.Kind >= String && n.value.Kind <= Bool }

// Quoted is false of YAML's bare strings, among which older parsers take yes and on for booleans.
func (n Node) Quoted() bool { return n.value.quoted }

// Text returns a scalar as written, or "" for anything else.
func (n Node) Text() string {
	if !n.IsScalar() {
		return ""
	}
	return n.value.Text
}

// Location returns the place for findings.
func (n Node) Location() finding.Location {
	if n.src == nil {
		return finding.Location{}
	}
	at := n.src.At(n.value.Line)
	at.Path = n.path
	return at
}

// ReplacedLine returns the line of an earlier entry with the same key, or 0.
func (n Node) ReplacedLine() int {
	if n.value.replaces == 0 {
		return 0
	}
	return max(n.src.At(n.value.replaces).Line, n.value.replaces)
}

// Get follows a path of keys. All that is beneath an Unknown value is Unknown.
func (n Node) Get(keys ...string) Node {
	for _, key := range keys {
		n = n.field(n.value.child(key))
	}
	return n
}

func (v *Value) child(key string) Value {
	if v.Kind == Unknown {
		return Value{Kind: Unknown, Key: key, Text: v.Text, RevealedBy: v.RevealedBy, Line: v.Line}
	}
	for i := range v.Children {
		if v.Kind == Map && v.Children[i].Key == key {
			return v.Children[i]
		}
	}
	return Value{Key: key, Line: v.Line}
}

func (n Node) field(value Value) Node {
	const maxKeyLength = 100
	path := value.Key
	if len(path) > maxKeyLength {
		path = strings.ToValidUTF8(path[:maxKeyLength], "") + "..."
	}
	return newNode(value, n.src, join(n.path, path))
}

func join(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}

// Without returns the node as if its key were not there.
func (n Node) Without() Node {
	n.value = Value{Key: n.value.Key, Line: n.value.Line}
	return n
}

// With returns the node with another value in its place.
func (n Node) With(value Value) Node {
	n.value = value
	return n
}

// Fields returns the entries of a map.
func (n Node) Fields() []Node {
	if n.value.Kind != Map {
		return nil
	}
	fields := make([]Node, len(n.value.Children))
	for i, child := range n.value.Children {
		fields[i] = n.field(child)
	}
	return fields
}

// Items returns the items of a list.
func (n Node) Items() []Node {
	if n.value.Kind != List {
		return nil
	}
	items := make([]Node, len(n.value.Children))
	for i, child := range n.value.Children {
		child.Key = n.value.Key
		items[i] = newNode(child, n.src, n.path+"["+strconv.Itoa(i)+"]")
	}
	return items
}

// Children returns the fields of a map, or the items of a list.
func (n Node) Children() []Node {
	if n.value.Kind == Map {
		return n.Fields()
	}
	return n.Items()
}

// Embedded returns a string's content as a source of its own. Only a literal block has lines of its own in the file.
func (n Node) Embedded() Source {
	at := n.Location()
	src := Source{Text: n.Text(), File: at.File, Path: at.Path, line: at.Line, packed: true}
	if n.src != nil {
		src.budget = n.src.budget
	}
	if n.value.Origin != nil {
		src.places = n.value.Origin.Lines
	} else if n.value.textLine > 0 {
		src = n.src.Part(src.Text, n.value.textLine)
		src.Path, src.Rest = at.Path, nil
	}
	return src
}
