package tfeval

import (
	"slices"

	"github.com/nodesize/nodesize/internal/source/document"
)

// An outline is what is known of an unknown collection, such as one with a group for each of an account's subnets.
// Each item of the outline stands for any number of the collection's, or for none, and the collection has no others.

// outlined is unknown because v is, and has the items of the outline if that is, or has, a collection.
func (v *Value) outlined(outline *Value) *Value {
	out := v.derived()
	if outline = outline.orOutline(); outline.isCollection() {
		out.outline, out.size, out.depth = outline, outline.size, outline.depth
	}
	return out
}

func (v *Value) hasOutline() bool { return v.outline != nil }

func (v *Value) orOutline() *Value {
	if v.hasOutline() {
		return v.outline
	}
	return v
}

// outlinedItem returns what looking up a key gives if it does not fail, or nil if the outline does not show that.
func (v *Value) outlinedItem(key *Value) *Value {
	switch {
	case !v.hasOutline():
		return nil
	case len(v.outline.items) == 1 && (key.why != nil || v.outline.kind == document.List):
		return v.outline.items[0]
	}
	return v.outline.entry(key.text)
}

// outlineKeepers are the functions whose results hold only items of their arguments.
var outlineKeepers = []string{"concat", "distinct", "flatten", "merge", "values"}

// applyToOutlines is for one of the outlineKeepers. The result is unknown because open is.
func (s *scope) applyToOutlines(name string, args []*Value, open *Value) *Value {
	outlines, count := make([]*Value, len(args)), 0
	for i, arg := range args {
		outlines[i] = arg.orOutline()
		count += len(outlines[i].items)
	}
	result := s.newScope(s.module, s.names).apply(name, outlines)
	if name == "merge" && len(result.items) < count { // which of two entries wins is not known
		return open.derived()
	}
	return open.outlined(result)
}

// outlineOfChoice is for a condition that is not known, and keeps the branch that is not empty.
func outlineOfChoice(condition *Value, branches ...*Value) *Value {
	if i := slices.IndexFunc(branches, func(v *Value) bool { return v.isCollection() && len(v.items) == 0 }); i >= 0 {
		return condition.outlined(branches[1-i])
	}
	return condition
}
