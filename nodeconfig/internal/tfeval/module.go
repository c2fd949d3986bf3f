package tfeval

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/nodesize/nodesize/internal/source/document"
)

// Module is one instance of a module.
type Module struct {
	instance
	Callee
	Call Call
	// IsForeign says that the user did not write the module.
	IsForeign bool

	path      string
	values    map[string]*Value
	resources map[*hclsyntax.Block]*expansion[*Resource]
	children  map[*hclsyntax.Block]*expansion[*Module]
}

func (m *Module) inner() *scope { return m.evaluation.newScope(m, nil) }

// Passes is true if the module's call of a name has an argument.
func (m *Module) Passes(call, argument string) bool {
	return m.Config != nil && Call{block: m.Config.blocks["module."+call]}.Passes(argument)
}

// named returns what the first word of a reference stands for.
func (m *Module) named(name string) *Value {
	e := m.evaluation
	switch name {
	case "var":
		return lazy(name, m.Variable)
	case "local":
		return lazy(name, func(local string) *Value {
			return remember(&m.values, "local."+local, func() *Value {
				if a := m.Config.locals[local]; a != nil {
					return m.inner().evaluate(a.Expr)
				}
				return undeclared("local." + local)
			})
		})
	case "path":
		folder, _ := filepath.Rel(e.root, m.Config.Folder)
		return object(map[string]*Value{
			"module": text(filepath.ToSlash(folder)), "root": text("."), "cwd": text(e.Files.Absolute(e.root)),
		})
	case "terraform", "tofu":
		workspace := text(cmp.Or(e.Workspace, "default"))
		workspace.isWorkspace = true
		return object(map[string]*Value{"workspace": workspace})
	case "data", "ephemeral":
		return lazy(name, func(kind string) *Value { return m.named(name + "." + kind) })
	}
	return lazy(name, func(label string) *Value {
		switch b := m.Config.blocks[name+"."+label]; {
		case b == nil || name == "output":
			return undeclared(name + "." + label)
		case name == "module":
			return m.calls(b).value
		default:
			return m.instances(b).value
		}
	})
}

func undeclared(what string) *Value {
	return unknown(what, "It is not declared in the folder's .tf files. Give a plan, from terraform show -json")
}

// remember evaluates a thing once. While it does, the thing is unknown, which ends a cycle.
func remember(values *map[string]*Value, name string, evaluate func() *Value) *Value {
	if *values == nil {
		*values = map[string]*Value{}
	}
	if (*values)[name] == nil {
		(*values)[name] = unknown(name, "It depends on itself")
		(*values)[name] = evaluate()
	}
	return (*values)[name]
}

// Variable returns the value of one of the module's variables. That of a sensitive one is unknown, and so is never printed.
func (m *Module) Variable(name string) *Value {
	return remember(&m.values, "var."+name, func() *Value {
		if m.Release != 0 {
			return m.standInVariable(name)
		}
		s := m.inner()
		declaration := cmp.Or(m.Config.blocks["var."+name], &hclsyntax.Block{Body: &hclsyntax.Body{}})
		body, at := declaration.Body, s.place(declaration.TypeRange)
		t, defaults := cty.DynamicPseudoType, (*typeexpr.Defaults)(nil)
		if a := body.Attributes["type"]; a != nil && s.spend((a.SrcRange.End.Byte-a.SrcRange.Start.Byte)/bytesPerStep) {
			t, defaults = typeOf(a.Expr)
		}
		v := m.given(name, body.Attributes["type"] != nil && !t.IsPrimitiveType())
		if body.Attributes["default"] != nil && (v == nil || v.IsNull() && s.argument(body, "nullable").isFalse()) {
			if v = s.argument(body, "default"); m.parent == nil && v.kind == document.Bool && v.isFalse() {
				m.evaluation.OffByDefault = append(m.evaluation.OffByDefault, name)
			} else if m.parent == nil && v.isCollection() && len(v.items) == 0 {
				m.evaluation.EmptyByDefault = append(m.evaluation.EmptyByDefault, name)
			}
		}
		switch {
		case v == nil:
			return unknown("var."+name, "Give it with --var or --var-file, or in .nodesize.yaml").placed(at)
		case s.isSecret(body) && !isBlank(v).isTrue():
			return unknown("var."+name, "It is sensitive, and so is not read. Keep what decides a size in a variable that is not").placed(at)
		}
		return s.convert(v, t, defaults).placed(at)
	})
}

func (s *scope) isSecret(variable *hclsyntax.Body) bool {
	return s.argument(variable, "sensitive").isTrue() || s.argument(variable, "ephemeral").isTrue()
}

// typeOf takes a type that is not valid, such as the quoted ones of old releases, for any.
func typeOf(expression hclsyntax.Expression) (cty.Type, *typeexpr.Defaults) {
	// The library evaluates the defaults of optional attributes without limits, so they must not loop.
	loops := hclsyntax.VisitAll(expression, func(n hclsyntax.Node) hcl.Diagnostics {
		switch n := n.(type) {
		case *hclsyntax.ForExpr, *hclsyntax.BinaryOpExpr:
			return hcl.Diagnostics{{}}
		case *hclsyntax.LiteralValueExpr:
			if n.Val.Type() == cty.Number && newEvaluation().newScope(nil, nil).fromCty(n.Val).isUnknown() {
				return hcl.Diagnostics{{}}
			}
		}
		return nil
	})
	if len(loops) == 0 {
		if t, defaults, problems := typeexpr.TypeConstraintWithDefaults(expression); !problems.HasErrors() {
			return t, defaults
		}
	}
	return cty.DynamicPseudoType, nil
}

// given returns what the caller passes, or nil.
func (m *Module) given(name string, isComplex bool) *Value {
	if m.parent != nil {
		if !m.Call.Passes(name) {
			return nil
		}
		return m.Argument(name)
	}
	for _, variables := range slices.Backward(m.evaluation.Variables) {
		switch v := variables.values[name]; {
		case variables.unread != "":
			return unknown("var."+name, variables.unread+" may set it, and cannot be read. Give it with --var or --var-file")
		case v != nil && variables.isFlag && isComplex:
			parsed, _ := ParseVariables(document.Source{Text: "value = " + v.text})
			return cmp.Or(parsed.values["value"], m.inner().fail("the value of --var does not parse"))
		case v != nil:
			return v
		}
	}
	return nil
}

// standInVariable is null for an argument that is not given. The first map that has it wins, even with a null.
func (m *Module) standInVariable(name string) *Value {
	if name == "release" {
		return number(m.Release)
	}
	if m.Call.Passes(name) {
		return m.Argument(name)
	}
	for _, more := range m.Argument("arguments").items {
		if more.isUnknown() {
			return more.derived()
		}
		if v := more.entry(name); v != nil {
			return v
		}
	}
	return null()
}

func (m *Module) output(name string) *Value {
	return remember(&m.values, "output."+name, func() *Value {
		if m.Config == nil && !m.Call.IsLocal() {
			return unknown("module."+m.Name+"."+name, "Run terraform get first, or give a plan, from terraform show -json")
		}
		if m.Config == nil || m.Config.blocks["output."+name] == nil {
			return unknown("module."+m.Name+"."+name, givePlan)
		}
		return m.inner().argument(m.Config.blocks["output."+name].Body, "value")
	})
}

// Children returns the instances of the modules that this one calls.
func (m *Module) Children() []*Module {
	var all []*Module
	for _, b := range m.Config.all("module") {
		all = append(all, m.calls(b).instances...)
	}
	m.evaluation.spend(len(m.Config.blocks))
	return all
}

func (m *Module) calls(b *hclsyntax.Block) *expansion[*Module] {
	return expand(m, &m.children, b, func(i instance) (*Module, *Value) {
		child := &Module{instance: i, Call: newCall(b, m.inner()), path: strings.TrimPrefix(m.path+"."+i.Name, ".")}
		if strings.Count(child.path, ".") >= maxNesting {
			m.evaluation.stop(errModules)
		} else {
			child.Callee = m.evaluation.Resolve(m.Config, child.path, child.Call)
		}
		if m.Release != 0 {
			child.Release = m.Release
		}
		child.IsForeign = m.IsForeign || !child.Call.IsLocal()
		return child, lazy("module."+i.Name, child.output)
	})
}
