package tfeval

import (
	"cmp"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/nodesize/nodesize/internal/source/document"
)

// loop evaluates a for expression. If its source, a condition or a key is not known, it gives an outline.
func (s *scope) loop(x *hclsyntax.ForExpr) *Value {
	source := s.evaluate(x.CollExpr)
	if !source.isUnknown() && !source.isCollection() {
		return s.fail("for takes a list or a map")
	}
	l := &looping{scope: s.newScope(s.module, s.names), ForExpr: x, groups: map[string][]*Value{}}
	if source.isUnknown() {
		l.open = source.derived()
		source = cmp.Or(source.outline, list(l.open))
	}
	hasOpenIndexes := l.open != nil && source.kind == document.List
	for i, item := range source.items {
		key := s.withUnknowns(source.keyAt(i))
		if hasOpenIndexes {
			key = l.open
		}
		l.add(key, item)
	}
	result := l.result()
	switch {
	case l.open == nil:
		*s.failures += *l.failures
		return result
	case *l.failures > 0, x.Group: // the item that fails may not exist
		return l.open.derived()
	}
	return l.open.outlined(result)
}

// looping is a for expression under way.
type looping struct {
	*scope
	*hclsyntax.ForExpr
	items  []*Value
	groups map[string][]*Value
	// open is the first unknown that decides which items there are.
	open *Value
}

func (l *looping) add(key, item *Value) {
	inner := l.with(l.KeyVar, key).with(l.ValVar, item)
	if l.CondExpr != nil {
		if keep := inner.truth(inner.evaluate(l.CondExpr)); keep.isUnknown() {
			l.open = cmp.Or(l.open, keep)
		} else if keep.isFalse() {
			return
		}
	}
	if l.KeyExpr == nil {
		l.items = append(l.items, inner.evaluate(l.ValExpr))
		return
	}
	made := inner.key(l.KeyExpr)
	name := made.text
	if made.isUnknown() {
		l.open, name = cmp.Or(l.open, made), l.markerOf(made.why)
	}
	l.groups[name] = append(l.groups[name], inner.evaluate(l.ValExpr))
}

func (l *looping) result() *Value {
	if l.KeyExpr == nil {
		return list(l.items...)
	}
	entries := map[string]*Value{}
	for key, values := range l.groups {
		entries[key] = values[0]
		if l.Group {
			entries[key] = list(values...)
		} else if len(values) > 1 {
			return l.fail("for makes a key twice")
		}
	}
	return object(entries)
}
