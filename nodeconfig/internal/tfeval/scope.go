package tfeval

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/nodesize/nodesize/internal/source/document"
)

// scope is where an expression is evaluated.
type scope struct {
	*Evaluation
	// module is nil in a template's file and in a file of variables.
	module *Module
	names  *binding
	// failures counts the errors that try and can would catch. One in a local or a variable is not among them.
	failures *int
}

// binding is a name such as each, or the item of a splat.
type binding struct {
	name  string
	item  *hclsyntax.AnonSymbolExpr
	value *Value
	outer *binding
}

func (e *Evaluation) newScope(m *Module, names *binding) *scope {
	return &scope{Evaluation: e, module: m, names: names, failures: new(int)}
}

func (s *scope) with(name string, v *Value) *scope {
	return &scope{
		Evaluation: s.Evaluation, module: s.module,
		names: &binding{name: name, value: v, outer: s.names}, failures: s.failures,
	}
}

// fail is an expression that Terraform refuses, as far as is known here. The reason quotes no value.
func (s *scope) fail(reason string) *Value {
	*s.failures++
	return unknown("This value", "Its expression fails: "+reason+". Mend it, or choose the inputs with --var-file or --workspace")
}

// attempt evaluates an expression whose failure is not that of the one around it.
func (s *scope) attempt(expression hclsyntax.Expression) (v *Value, succeeded bool) {
	inner := s.newScope(s.module, s.names)
	v = inner.evaluate(expression)
	return v, *inner.failures == 0
}

func (s *scope) place(span hcl.Range) document.Place {
	if s.module != nil && s.module.IsForeign || isForeign(span.Filename) {
		return document.Place{}
	}
	return document.Place{File: span.Filename, Line: span.Start.Line}
}
