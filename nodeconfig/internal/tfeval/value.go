// Package tfeval evaluates Terraform's source without providers, state or the network. It knows nothing of nodes.
//
// It walks HCL's syntax tree itself, because cty's values cannot say where they were written or why they are
// unknown, and one unknown part makes a whole text unknown there. A local, a variable, an output and a resource's
// argument are each evaluated when first asked for.
package tfeval

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/nodesize/nodesize/internal/source/document"
)

// Unknown says why a value is not known.
type Unknown struct {
	// What names it, as var.size does, and Advice says how to make it known.
	What, Advice string
}

// Value is the result of an expression. It is never changed once it has been returned.
type Value struct {
	kind document.Kind
	text string
	// keys are those of a map, in order, and items its values or a list's.
	keys  []string
	items []*Value
	isSet bool
	// A collection that is written in brackets equals none that a type has made a list, a set or a map.
	isWritten, isTyped bool
	// openKey is a key that has an unknown part, and so may be any other.
	openKey string

	// at is empty for what somebody else's module wrote. lines has the place of each line of a text.
	at    document.Place
	lines []document.Place
	// why is set in an unknown value, and in a text that has a marker for an unknown part.
	why *Unknown
	// outline may be set in an unknown collection.
	outline *Value
	// from is the resource of which the value is an attribute.
	from *Resource
	// plain is the text of which the value is the base64.
	plain *Value
	// missing answers for the keys that the value lacks, as it must for a resource or a module.
	missing func(key string) *Value
	// isFilled says that an unknown value is neither null nor empty.
	isFilled    bool
	isWorkspace bool
	// isDecoded says that a map was written as YAML or JSON.
	isDecoded bool

	// size and depth are those of all that is beneath, which may share its parts.
	size, depth int
}

func null() *Value { return &Value{kind: document.Null} }

func text(s string) *Value {
	return &Value{kind: document.String, text: s, size: len(s) / bytesPerStep}
}

func number(n int) *Value { return &Value{kind: document.Number, text: strconv.Itoa(n)} }

func boolean(b bool) *Value { return &Value{kind: document.Bool, text: strconv.FormatBool(b)} }

func unknown(what, advice string) *Value {
	return &Value{kind: document.Unknown, why: &Unknown{what, advice}}
}

// derived is unknown because v is, or has an unknown part, and is not v itself.
func (v *Value) derived() *Value { return &Value{kind: document.Unknown, why: v.why, at: v.at} }

func list(items ...*Value) *Value {
	v := &Value{kind: document.List, items: items}
	for _, item := range items {
		v.size, v.depth = min(v.size+1+item.size, maxSteps), max(v.depth, item.depth+1)
	}
	return v
}

func object(entries map[string]*Value) *Value {
	keys := slices.Sorted(maps.Keys(entries))
	items := make([]*Value, len(keys))
	for i, key := range keys {
		items[i] = entries[key]
	}
	v := list(items...)
	v.kind, v.keys = document.Map, keys
	for _, key := range keys {
		v.size += len(key) / bytesPerStep
		if strings.Contains(key, markerEdge) {
			v.openKey = key
		}
	}
	return v
}

// lazy is an object whose attributes are known only one by one.
func lazy(what string, attribute func(name string) *Value) *Value {
	v := unknown(what, "Refer to one of its attributes")
	v.missing, v.isFilled = attribute, true
	return v
}

// placed returns the value with a place, unless it has one.
func (v *Value) placed(at document.Place) *Value {
	if v.at.File != "" || at.File == "" {
		return v
	}
	moved := *v
	moved.at = at
	return &moved
}

// IsNull is true of null, and of an argument that is not given.
func (v *Value) IsNull() bool { return v.kind == document.Null }

func (v *Value) isUnknown() bool { return v.kind == document.Unknown }

// isTrue and isFalse also take the texts that Terraform converts. An unknown value is neither.
func (v *Value) isTrue() bool { return v.text == "true" }

func (v *Value) isFalse() bool { return v.text == "false" }

func (v *Value) isScalar() bool { return v.kind >= document.String && v.kind <= document.Bool }

func (v *Value) isCollection() bool { return v.kind == document.Map || v.kind == document.List }

// Text returns a scalar that is wholly known, or "".
func (v *Value) Text() string {
	if v.why != nil {
		return ""
	}
	return v.text
}

// Items returns the values of a list or a map.
func (v *Value) Items() []*Value { return v.items }

// Keys returns those of a map.
func (v *Value) Keys() []string { return v.keys }

// From returns the resource of which the value is an attribute, or nil.
func (v *Value) From() *Resource { return v.from }

// entry returns nil for a key that the value does not have.
func (v *Value) entry(key string) *Value {
	i, found := slices.BinarySearch(v.keys, key)
	switch {
	case found && (v.missing == nil || !v.items[i].IsNull()):
		return v.items[i]
	case v.missing != nil:
		return v.missing(key)
	}
	return nil
}

// keyAt returns what a for expression or for_each takes for the key of an item.
func (v *Value) keyAt(i int) *Value {
	switch {
	case v.isSet:
		return v.items[i]
	case v.kind == document.List:
		return number(i)
	}
	return text(v.keys[i]).placed(v.items[i].at)
}

// Walk visits the value and all beneath it.
func (v *Value) Walk(visit func(*Value)) {
	visit(v)
	if v.plain != nil {
		v.plain.Walk(visit)
	}
	for _, item := range v.items {
		item.Walk(visit)
	}
}

// Files returns those in which the value itself was written.
func (v *Value) Files() []string {
	files := []string{v.at.File}
	for _, line := range v.lines {
		files = append(files, line.File)
	}
	return slices.Compact(files)
}

// firstUnknown returns nil for a value that is wholly known.
func firstUnknown(values ...*Value) *Value {
	for _, v := range values {
		if v.why != nil {
			return v
		}
		if found := firstUnknown(v.items...); found != nil {
			return found
		}
	}
	return nil
}

// equal returns a boolean, or an unknown value.
func equal(a, b *Value) *Value {
	isEmpty := func(v *Value) bool { return v.IsNull() || v.kind == document.String && v.text == "" }
	switch {
	case a.isFilled && isEmpty(b), b.isFilled && isEmpty(a):
		return boolean(false)
	case a.isUnknown() || b.isUnknown():
		return firstUnknown(a, b).derived()
	case a.kind != b.kind || len(a.items) != len(b.items) || !slices.Equal(a.keys, b.keys), a.isWritten && b.isTyped, a.isTyped && b.isWritten:
		return boolean(false)
	case a.why != nil || b.why != nil:
		return firstUnknown(a, b).derived()
	}
	result := boolean(a.text == b.text)
	for i := range a.items {
		if same := equal(a.items[i], b.items[i]); same.isFalse() {
			return same
		} else if same.isUnknown() {
			result = same
		}
	}
	return result
}

// distinct keeps the first of equal items, and all that are not known.
func distinct(items []*Value) []*Value {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(items), func(item *Value) bool {
		var key strings.Builder
		item.Walk(func(v *Value) { key.WriteString(strconv.Quote(v.text) + strings.Join(v.keys, "\x00")) })
		repeated := seen[key.String()] && firstUnknown(item) == nil
		seen[key.String()] = true
		return repeated
	})
}

func setOf(items []*Value) *Value {
	v := list(distinct(items)...)
	slices.SortStableFunc(v.items, func(a, b *Value) int {
		if a.kind == document.Number && b.kind == document.Number {
			return cmp.Or(cmp.Compare(len(a.text), len(b.text)), cmp.Compare(a.text, b.text))
		}
		return cmp.Compare(a.text, b.text)
	})
	v.isSet = true
	return v
}
