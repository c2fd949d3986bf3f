// Package schema holds a reader's table: each field of a format that can change
// a node, and whether it is applied or reported. The table finds misspelt and
// misplaced keys, makes the reports, and is printed in the docs.
package schema

import (
	"strings"
	"sync"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
)

// Field is a row of a table.
type Field struct {
	// Path is keys with dots between them, and [] after a list. Several paths are separated by spaces.
	Path string
	// Effect says what the field does to the node, as a sentence without its full stop.
	Effect string
	// Reported, if set, means that the figures leave the effect out: a value that is not false,
	// 0 or empty is a finding of this severity.
	Reported finding.Severity
	// When, if set, is the only value that is Reported.
	When string
	// Keys names what a map holds, where those names have dots in them.
	Keys []string
}

// Report returns the finding for a field that is Reported.
func (f Field) Report(at finding.Location) finding.Finding {
	return finding.NotSized.At(at, "%s. The figures leave that out", f.Effect).As(f.Reported)
}

func (f Field) reports(n document.Node) bool {
	switch {
	case f.Reported == 0:
		return false
	case f.When != "":
		return n.Text() == f.When
	}
	isEmpty := n.Text() == "" && len(n.Value().Children) == 0 && n.Kind() != document.Unknown
	return !isEmpty && n.Text() != "false" && n.Text() != "0"
}

// Section is a group of fields that may stand in several places.
type Section struct {
	Title string
	// Under holds the paths beneath which the fields stand. None is the top of the document.
	Under  []string
	Fields []Field
	// Others holds paths that are valid and change no size, so that none is taken for a slip.
	Others string
	// Lenient says that the consumer passes over a key that it does not know, so that a slip beneath Under is no error.
	Lenient bool
}

// Beneath returns the section for other paths.
func (s Section) Beneath(paths ...string) Section {
	s.Under = paths
	return s
}

// Strictly returns the section for a consumer that refuses the keys that it does not know.
func (s Section) Strictly() Section {
	s.Lenient = false
	return s
}

// Table is the sections of one kind of document.
type Table struct {
	Title    string
	Sections []Section
	// Apart names the top-level lists whose items are checked one by one, with [Table.CheckItem].
	Apart []string
	// SkipsMiscased says that the consumer passes over a key in the wrong case, although it refuses other slips.
	SkipsMiscased bool
	// ReportsApart says that the reader makes the reports itself, as one must whose keys have several spellings.
	ReportsApart bool

	once sync.Once
	root *key
	// homes holds the first path at which each key is read, by its folded name.
	homes map[string]string
}

// key is a table's paths as a tree. A list has the keys of its items.
type key struct {
	names   []string
	below   map[string]*key
	field   *Field
	isOther bool
	lenient bool
}

func (k *key) child(name string, isOther bool) *key {
	if k.below == nil {
		k.below = map[string]*key{}
	}
	if k.below[name] == nil {
		k.below[name] = &key{isOther: true}
	}
	child := k.below[name]
	if child.isOther && !isOther {
		child.isOther, k.names = false, append(k.names, name)
	}
	return child
}

func (k *key) at(path string, isOther bool) *key {
	for name := range strings.SplitSeq(strings.ReplaceAll(path, "[]", ""), ".") {
		if name != "" {
			k = k.child(name, isOther)
		}
	}
	return k
}

func (t *Table) build() {
	t.root, t.homes = &key{}, map[string]string{}
	for _, section := range t.Sections {
		if len(section.Under) == 0 {
			section.Under = []string{""}
		}
		for _, under := range section.Under {
			t.root.at(under, false).add(section)
		}
	}
	t.index(t.root, "")
}

func (k *key) add(section Section) {
	k.lenient = k.lenient || section.Lenient
	for i, field := range section.Fields {
		for path := range strings.FieldsSeq(field.Path) {
			leaf := k.at(path, false)
			leaf.field = &section.Fields[i]
			for _, name := range field.Keys {
				leaf.child(name, false)
			}
		}
	}
	for path := range strings.FieldsSeq(section.Others) {
		k.at(path, true)
	}
}
