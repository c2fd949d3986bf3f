package script

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// stream is what a command reads or prints. Its line, unless 0, is where a here-document's text starts.
type stream struct {
	text string
	line int
	// fromKubeletConfig says that the command reads that file while it prints.
	fromKubeletConfig bool
}

func unknownStream() stream { return stream{text: computed} }

func (sh *shell) statements(list []*syntax.Stmt) stream {
	if len(list) == 1 {
		return sh.statement(list[0], stream{text: sh.stdin})
	}
	var out strings.Builder
	hadLeft := sh.mayHaveLeft
	for _, s := range list {
		text := sh.statement(s, stream{text: sh.stdin}).text
		if text != "" && sh.mayHaveLeft && !hadLeft {
			text = hide(text) + "\n"
		}
		if sh.spend(len(text)) {
			out.WriteString(text)
		}
	}
	return stream{text: out.String()}
}

func (sh *shell) statement(s *syntax.Stmt, in stream) stream {
	sh.depth++
	defer func() { sh.depth-- }()
	if sh.exited || sh.returned || !sh.spend(workPerStep) {
		return stream{}
	}
	sh.line = int(s.Pos().Line())
	for _, r := range s.Redirs {
		in = sh.input(r, in)
	}
	out := sh.command(s.Cmd, in)
	sh.line = int(s.Pos().Line())
	for _, r := range s.Redirs {
		appends := r.Op == syntax.AppOut || r.Op == syntax.AppAll
		writes := appends || r.Op == syntax.RdrOut || r.Op == syntax.RdrAll || r.Op == syntax.RdrClob
		if writes && (r.N == nil || r.N.Value == "1") {
			name := sh.path(sh.text(r.Word))
			if out.fromKubeletConfig && name == kubeletConfigPath {
				sh.mayOverride("The redirection empties the kubelet's file before jq reads it")
			}
			sh.write(name, out, appends)
			out = stream{}
		}
	}
	return out
}

func (sh *shell) input(r *syntax.Redirect, in stream) stream {
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		return sh.hereDocument(r)
	case syntax.WordHdoc:
		return stream{text: sh.text(r.Word) + "\n"}
	case syntax.RdrIn:
		return stream{text: sh.contents(sh.text(r.Word))}
	default:
		return in
	}
}

func (sh *shell) command(command syntax.Command, in stream) stream {
	if c, ok := command.(*syntax.CallExpr); ok {
		return sh.call(c, in)
	}
	outer := sh.stdin
	defer func() { sh.stdin = outer }()
	if sh.spend(len(in.text)) {
		sh.stdin = hide(in.text)
	}
	switch c := command.(type) {
	case nil:
		return stream{}
	case *syntax.DeclClause:
		sh.declare(c)
		return stream{}
	case *syntax.FuncDecl:
		if c.Name != nil {
			sh.functions[c.Name.Value] = function{c.Body, sh.src}
		}
		return stream{}
	case *syntax.Block:
		return sh.statements(c.Stmts)
	case *syntax.Subshell:
		return sh.subshell().statements(c.Stmts)
	case *syntax.BinaryCmd:
		return sh.binary(c, in)
	case *syntax.TimeClause:
		if c.Stmt != nil {
			return sh.statement(c.Stmt, in)
		}
	case *syntax.IfClause:
		return sh.ifClause(c)
	case *syntax.CaseClause:
		return sh.caseClause(c)
	case *syntax.WhileClause:
		sh.statements(c.Cond)
		return sh.maybe(c.Do...)
	case *syntax.ForClause:
		return sh.forClause(c)
	default:
		sh.skip(c)
	}
	return unknownStream()
}

// skip passes over tests and arithmetic, and forgets the variables that arithmetic may change.
func (sh *shell) skip(node syntax.Node) {
	_, isTest := node.(*syntax.TestClause)
	syntax.Walk(node, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.CmdSubst:
			sh.subshell().maybe(n.Stmts...)
			return false
		case *syntax.Stmt:
			sh.maybe(n)
			return false
		case *syntax.ParamExp:
			return false
		case *syntax.Lit:
			if name, _, _ := strings.Cut(n.Value, "="); !isTest && sh.variables[name] != nil {
				sh.set(name, computed)
			}
		}
		return true
	})
}

func (sh *shell) binary(c *syntax.BinaryCmd, in stream) stream {
	if c.Op == syntax.Pipe || c.Op == syntax.PipeAll {
		return sh.subshell().statement(c.Y, sh.subshell().statement(c.X, in))
	}
	out := sh.statement(c.X, in)
	if c.Op == syntax.AndStmt && isAction(c.X) {
		return stream{text: out.text + sh.statement(c.Y, in).text}
	}
	return stream{text: out.text + sh.maybe(c.Y).text}
}

// leave follows exit and return. Failure is not a way in which a node boots, so it makes nothing after it uncertain.
func (sh *shell) leave(name string, arguments []string) {
	fails := name == "exit" && len(arguments) > 0 && arguments[0] != "0"
	sh.mayHaveLeft = sh.mayHaveLeft || sh.uncertain && !fails
	sh.exited, sh.returned = name == "exit", name == "return"
}

// within follows a function or a sourced file, which a return ends.
func (sh *shell) within(follow func()) {
	hadLeft, uncertain, atReturn := sh.mayHaveLeft, sh.uncertain, sh.atReturn
	sh.atReturn = nil
	follow()
	sh.variables = sh.merge(sh.variables, sh.atReturn)
	sh.returned = false
	sh.mayHaveLeft, sh.uncertain, sh.atReturn = hadLeft, uncertain, atReturn
}

func (sh *shell) callFunction(f function, arguments []string, in stream) (out stream) {
	src, outerArguments, shadowed := sh.src, sh.arguments, sh.shadowed
	sh.src, sh.arguments, sh.shadowed = f.src, arguments, variables{}
	sh.within(func() { out = sh.statement(f.body, in) })
	sh.restore(sh.shadowed)
	sh.src, sh.arguments, sh.shadowed = src, outerArguments, shadowed
	out.line, out.fromKubeletConfig = 0, false
	return out
}
