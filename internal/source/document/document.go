package document

import (
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/nodesize/nodesize/finding"
)

// Role is what a document is to its file.
type Role uint8

const (
	// Whole is a document that is no list, and is in none.
	Whole Role = iota
	// Item is an item of a List or of an array.
	Item
	// ListEnd follows the items, of which there may be none. It holds the List's other fields.
	ListEnd
)

// Document is one value of a file, which costs little until it is decoded or its tree is built.
type Document struct {
	Role Role
	// ListKind is the kind of the List, such as PodList. The items of a long List lack it if it comes after them.
	ListKind string
	// Closed says that the text shows where the document ends, so that it cannot have been cut short.
	Closed bool

	stream *stream
	line   int
	path   string
	// One of json and yaml is set.
	json []byte
	yaml *yaml.Node
}

// Location returns where the document starts.
func (d *Document) Location() finding.Location { return d.stream.src.At(d.line) }

// Tree returns the document with its places. It has limits of its own, which it shares with what is embedded in it.
// The error is a [*SyntaxError] or a [LimitError].
func (d *Document) Tree() (Node, error) { return d.treeWithin(newBudget()) }

func (d *Document) treeWithin(b *budget) (Node, error) {
	src, before := d.stream.src, b.values+b.textBytes
	src.Path, src.budget = d.path, b
	if d.stream.expanded > 4*MaxBytes+maxExpansion*d.stream.taken {
		return Node{}, errExpansion
	}
	root, err := d.tree(src)
	d.stream.expanded += before - b.values - b.textBytes
	return root, err
}

func (d *Document) tree(src Source) (Node, error) {
	if d.yaml != nil {
		value, err := src.budget.fromYAML(d.yaml, 0)
		return Root(value, src), err
	}
	if !json.Valid(d.json) {
		return Node{}, d.jsonError(json.Unmarshal(d.json, new(struct{})))
	}
	value, err := parseJSON(d.json, d.line, src.budget)
	return Root(value, src), err
}

// Decode fills a struct as encoding/json does, from YAML as kubectl reads it: of a repeated key the last holds,
// and yes and on are true. The error is one of [Document.Tree]'s, a [*TemplateError] or a [*MismatchError].
func (d *Document) Decode(into any) error {
	if d.json == nil {
		b := newBudget()
		b.keys = math.MaxInt // nothing searches this tree
		root, err := d.treeWithin(b)
		if err != nil {
			return err
		}
		if open, isTemplate := root.FirstUnknown(); isTemplate {
			return &TemplateError{open.Location()}
		}
		d.json = root.value.appendJSON(make([]byte, 0, 1024))
	}
	return d.jsonError(json.Unmarshal(d.json, into))
}

// jsonError leaves out the words of encoding/json, which quote the text.
func (d *Document) jsonError(err error) error {
	if broken, ok := errors.AsType[*json.SyntaxError](err); ok {
		before := string(d.json[:broken.Offset])
		return syntaxError(d.stream.src, string(d.json), d.line-1, "json", 1+strings.Count(before, "\n"), brokenJSON)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		var keys []string
		for name := range strings.FieldsFuncSeq(wrong.Field, func(r rune) bool { return r == '.' }) {
			keys = append(keys, strings.ToLower(name[:1])+name[1:])
		}
		found, _, _ := strings.Cut(wrong.Value, " ")
		return &MismatchError{keys, found}
	}
	return err
}

func (v *Value) appendJSON(out []byte) []byte {
	switch v.Kind {
	case Map, List:
		brackets := "[]"
		if v.Kind == Map {
			brackets = "{}"
		}
		out = append(out, brackets[0])
		for i := range v.Children {
			if i > 0 {
				out = append(out, ',')
			}
			if v.Kind == Map {
				out = append(appendJSONString(out, v.Children[i].Key), ':')
			}
			out = v.Children[i].appendJSON(out)
		}
		return append(out, brackets[1])
	case Null:
		return append(out, "null"...)
	case Number: // any other stays text, so that no quantity is rounded through a float
		if whole, err := strconv.ParseInt(strings.TrimSuffix(v.Text, ".0"), 0, 64); err == nil {
			return strconv.AppendInt(out, whole, 10)
		}
	default:
		is := func(word string) bool { return strings.EqualFold(v.Text, word) }
		if i := slices.IndexFunc([]string{"true", "false", "yes", "no", "on", "off"}, is); i >= 0 && !v.quoted {
			return strconv.AppendBool(out, i%2 == 0)
		}
	}
	return appendJSONString(out, v.Text)
}

func appendJSONString(out []byte, text string) []byte {
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' }) {
		quoted, _ := json.Marshal(text) // text always encodes
		return append(out, quoted...)
	}
	return append(append(append(out, '"'), text...), '"')
}

// Scalar is text for [Document.Decode] that may have been written as a number or a boolean.
type Scalar string

// UnmarshalJSON takes null, a map and a list for "".
func (s *Scalar) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '{', '[', 'n':
	case '"':
		if slices.Contains(data, '\\') {
			return json.Unmarshal(data, (*string)(s))
		}
		*s = Scalar(data[1 : len(data)-1])
	default:
		*s = Scalar(data)
	}
	return nil
}

// Scalars is a map such as an object's labels.
type Scalars map[string]Scalar

// Plain returns a copy of the map, which is never nil.
func (m Scalars) Plain() map[string]string {
	plain := make(map[string]string, len(m))
	for key, value := range m {
		plain[key] = string(value)
	}
	return plain
}
