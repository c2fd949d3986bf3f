package tfeval

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/nodesize/nodesize/internal/source/document"
)

func (s *scope) evaluate(expression hclsyntax.Expression) *Value {
	s.depth++
	defer func() { s.depth-- }()
	if s.depth > maxDepth {
		s.stop(errDepth)
	}
	if !s.spend(1) {
		return s.exhausted()
	}
	v := s.dispatch(expression)
	if v.depth > maxNesting || v.size > maxSize {
		s.stop(errSize)
		return s.exhausted()
	}
	return v.placed(s.place(expression.StartRange()))
}

func (s *scope) dispatch(expression hclsyntax.Expression) *Value {
	switch x := expression.(type) {
	case *hclsyntax.LiteralValueExpr:
		return s.fromCty(x.Val)
	case *hclsyntax.ParenthesesExpr:
		return s.evaluate(x.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return s.evaluate(x.Wrapped)
	case *hclsyntax.TemplateExpr:
		return s.template(x.Parts)
	case *hclsyntax.TemplateJoinExpr:
		return s.apply("join", []*Value{text(""), s.evaluate(x.Tuple)})
	case *hclsyntax.ScopeTraversalExpr:
		return s.traverse(s.named(x.Traversal.RootName(), nil), x.Traversal[1:])
	case *hclsyntax.AnonSymbolExpr:
		return s.named("", x)
	case *hclsyntax.RelativeTraversalExpr:
		return s.traverse(s.evaluate(x.Source), x.Traversal)
	case *hclsyntax.IndexExpr:
		return s.index(s.evaluate(x.Collection), s.evaluate(x.Key), nil)
	case *hclsyntax.SplatExpr:
		return s.splat(x)
	case *hclsyntax.TupleConsExpr:
		return written(list(s.evaluateAll(x.Exprs)...))
	case *hclsyntax.ObjectConsExpr:
		return s.object(x)
	case *hclsyntax.ObjectConsKeyExpr:
		if name := hcl.ExprAsKeyword(x.Wrapped); name != "" && !x.ForceNonLiteral {
			return text(name)
		}
		return s.evaluate(x.Wrapped)
	case *hclsyntax.ConditionalExpr:
		return s.conditional(x)
	case *hclsyntax.ForExpr:
		return s.loop(x)
	case *hclsyntax.UnaryOpExpr:
		return s.callFunction(x.Op.Impl, []*Value{s.evaluate(x.Val)})
	case *hclsyntax.BinaryOpExpr:
		return s.binary(x)
	case *hclsyntax.FunctionCallExpr:
		return s.call(x)
	}
	return unknown("A kind of expression that is not evaluated", givePlan)
}

func (s *scope) evaluateAll(expressions []hclsyntax.Expression) []*Value {
	values := make([]*Value, len(expressions))
	for i, expression := range expressions {
		values[i] = s.evaluate(expression)
	}
	return values
}

func (s *scope) named(name string, item *hclsyntax.AnonSymbolExpr) *Value {
	for b := s.names; b != nil; b = b.outer {
		if b.name == name && b.item == item {
			return b.value
		}
	}
	if s.module == nil {
		return s.fail("the template is not given " + name)
	}
	return s.module.named(name)
}

func (s *scope) traverse(v *Value, steps hcl.Traversal) *Value {
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			v = s.index(v, text(step.Name), nil)
		case hcl.TraverseIndex:
			v = s.index(v, s.fromCty(step.Key), nil)
		}
	}
	return v
}

// index returns an item, or else the fallback, without which a missing one is a failure.
func (s *scope) index(from, key, fallback *Value) *Value {
	var found *Value
	switch {
	case fallback == nil && s.trying == 0 && from.outlinedItem(key) != nil:
		return from.outlinedItem(key)
	case from.isUnknown() && from.missing == nil:
		part := from.derived()
		part.from = from.from
		return part
	case key.why != nil && (key.isUnknown() || !slices.Contains(from.keys, key.text)):
		return key.derived()
	case from.isSet || from.IsNull():
		return s.fail("null and a set have no keys")
	case from.kind == document.List:
		if i, err := strconv.Atoi(key.text); err == nil && i >= 0 && i < len(from.items) {
			found = from.items[i]
		}
	case key.isScalar():
		found = from.entry(key.text)
	}
	if found == nil && from.openKey != "" {
		return s.withUnknowns(text(marker().FindString(from.openKey)))
	}
	if key.isWorkspace && from.kind == document.Map {
		s.noteWorkspaces(from.keys...)
		s.LacksWorkspace = s.LacksWorkspace || found == nil && fallback == nil && s.trying == 0
	}
	if found = cmp.Or(found, fallback); found == nil {
		return s.fail("a key or an index is missing")
	}
	return found
}

func (s *scope) splat(x *hclsyntax.SplatExpr) *Value {
	source := s.evaluate(x.Source)
	items := source.items
	switch {
	case source.isUnknown() && source.missing == nil:
		return source.derived()
	case source.kind != document.List && !source.IsNull():
		items = []*Value{source}
	}
	results := make([]*Value, len(items))
	for i, item := range items {
		inner := s.with("", item)
		inner.names.item = x.Item
		results[i] = inner.evaluate(x.Each)
	}
	return list(results...)
}

func (s *scope) object(x *hclsyntax.ObjectConsExpr) *Value {
	entries := map[string]*Value{}
	for _, item := range x.Items {
		key := s.key(item.KeyExpr)
		if key.isUnknown() {
			return key.derived()
		}
		entries[key.text] = s.evaluate(item.ValueExpr)
	}
	return written(object(entries))
}

func written(v *Value) *Value {
	v.isWritten = true
	return v
}

func (s *scope) key(expression hclsyntax.Expression) *Value {
	key := s.evaluate(expression)
	if !key.isScalar() && !key.isUnknown() {
		return s.fail("a key must be a text")
	}
	return key
}

// truth returns a boolean, or an unknown value.
func (s *scope) truth(v *Value) *Value {
	switch {
	case v.why != nil:
		return v.derived()
	case !v.isTrue() && !v.isFalse():
		return s.fail("a condition must be true or false")
	}
	return boolean(v.isTrue())
}

func (s *scope) conditional(x *hclsyntax.ConditionalExpr) *Value {
	condition := s.truth(s.evaluate(x.Condition))
	switch condition.text {
	case "true":
		return s.evaluate(x.TrueResult)
	case "false":
		return s.evaluate(x.FalseResult)
	}
	a, _ := s.attempt(x.TrueResult)
	b, _ := s.attempt(x.FalseResult)
	if s.spend(a.size) && equal(a, b).isTrue() {
		return a
	}
	return outlineOfChoice(condition, a, b)
}

func (s *scope) binary(x *hclsyntax.BinaryOpExpr) *Value {
	a := s.evaluate(x.LHS)
	if x.Op == hclsyntax.OpLogicalAnd || x.Op == hclsyntax.OpLogicalOr {
		decisive := strconv.FormatBool(x.Op == hclsyntax.OpLogicalOr)
		if a = s.truth(a); a.text == decisive {
			return a
		}
		if b := s.truth(s.evaluate(x.RHS)); b.text == decisive || !a.isUnknown() {
			return b
		}
		return a
	}
	b := s.evaluate(x.RHS)
	if x.Op != hclsyntax.OpEqual && x.Op != hclsyntax.OpNotEqual {
		return s.callFunction(x.Op.Impl, []*Value{a, b})
	}
	same := s.compare(a, b)
	if x.Op == hclsyntax.OpNotEqual && !same.isUnknown() {
		return boolean(same.isFalse())
	}
	return same
}

func (s *scope) compare(a, b *Value) *Value {
	if a.isWorkspace {
		s.noteWorkspaces(b.Text())
	} else if b.isWorkspace {
		s.noteWorkspaces(a.Text())
	}
	s.spend(1 + min(a.size, b.size))
	return equal(a, b)
}

func (s *scope) call(x *hclsyntax.FunctionCallExpr) *Value {
	if x.Name == "try" || x.Name == "can" {
		return s.try(x)
	}
	args := s.evaluateAll(x.Args)
	if x.ExpandFinal && len(args) > 0 {
		last := args[len(args)-1]
		if last.hasOutline() && slices.Contains(outlineKeepers, x.Name) {
			return s.applyToOutlines(x.Name, append(args[:len(args)-1], last.outline.items...), last)
		}
		if last.isUnknown() {
			return last.derived()
		}
		args = append(args[:len(args)-1], last.items...)
	}
	return s.apply(x.Name, args)
}

// try never takes a fallback for a value that is merely unknown.
func (s *scope) try(x *hclsyntax.FunctionCallExpr) *Value {
	s.trying++
	defer func() { s.trying-- }()
	for _, arg := range x.Args {
		v, succeeded := s.attempt(arg)
		switch {
		case x.Name == "can" && succeeded && v.isUnknown() && !v.isFilled:
			return v.derived()
		case x.Name == "can":
			return boolean(succeeded)
		case succeeded:
			return v
		}
	}
	return s.fail("no argument of try succeeds")
}
