package script

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/nodesize/nodesize/internal/source/document"
)

var actions = document.Pattern(`^(sudo )?(\S*/)?(mkdir|cd|jq|echo|printf|cp|mv|rm|chmod|chown|touch|sed|tee|yum|dnf|sleep|set|source|\.|sysctl` +
	`|bootstrap\.sh|setup-local-disks|systemctl (daemon-reload|enable|start|restart|stop)) `)

// isAction is true of a command that is run for its effect and not as a test, so that what follows && is reached.
func isAction(s *syntax.Stmt) bool {
	switch c := s.Cmd.(type) {
	case *syntax.BinaryCmd:
		return !s.Negated && c.Op != syntax.OrStmt && isAction(c.Y) && (c.Op != syntax.AndStmt || isAction(c.X))
	case *syntax.CallExpr:
		var start string
		for _, word := range c.Args[:min(len(c.Args), 3)] {
			start += word.Lit() + " "
		}
		return !s.Negated && (start == "cat " || actions().MatchString(start))
	case *syntax.DeclClause:
		return true
	}
	return false
}

func (sh *shell) ifClause(c *syntax.IfClause) stream {
	sh.statements(c.Cond)
	if !c.ThenPos.IsValid() { // an else
		return sh.statements(c.Then)
	}
	var otherwise []*syntax.Stmt
	if c.Else != nil {
		otherwise = []*syntax.Stmt{{Position: c.Else.Pos(), Cmd: c.Else}}
	}
	return sh.oneOf(c.Then, otherwise)
}

func (sh *shell) caseClause(c *syntax.CaseClause) stream {
	var branches [][]*syntax.Stmt
	hasDefault := false
	for _, item := range c.Items {
		branches = append(branches, item.Stmts)
		hasDefault = hasDefault || len(item.Patterns) > 0 && item.Patterns[0].Lit() == "*"
	}
	if !hasDefault {
		branches = append(branches, nil)
	}
	return sh.oneOf(branches...)
}

// literalNames matches a list without placeholders or patterns, and not one of numbers, which only counts tries.
var literalNames = document.Pattern(`^[^$*?[{]*[A-Za-z][^$*?[{]*$`)

// forClause follows the body for each of a few names, or else once with a placeholder.
// Any round may be cut short, so none is certain.
func (sh *shell) forClause(c *syntax.ForClause) (out stream) {
	const maxRounds = 4
	loop, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		sh.skip(c.Loop)
		return sh.maybe(c.Do...)
	}
	items := sh.fields(loop.Items)
	all, outer := strings.Join(items, " "), sh.rounds
	if Mention(all) != "" || podStorage().MatchString(all) && slices.ContainsFunc(c.Do, mayWrite) {
		sh.mayOverride("A loop goes over a sizing setting or the folder of pod storage")
	}
	if outer*len(items) > maxRounds || !literalNames().MatchString(all) {
		items = []string{hide(all)}
	}
	sh.rounds *= len(items)
	for _, item := range items {
		sh.set(loop.Name.Value, item)
		out.text += sh.maybe(c.Do...).text
	}
	sh.rounds = outer
	sh.set(loop.Name.Value, hide(all))
	return out
}

func mayWrite(s *syntax.Stmt) bool {
	c, ok := s.Cmd.(*syntax.CallExpr)
	return !ok || len(c.Args) == 0 || !onlyReads().MatchString(c.Args[0].Lit())
}

func (sh *shell) maybe(list ...*syntax.Stmt) stream { return sh.oneOf(list, nil) }

// oneOf follows each branch, and keeps of the variables what holds whichever is taken.
func (sh *shell) oneOf(branches ...[]*syntax.Stmt) stream {
	var merged variables
	var printed strings.Builder
	for _, list := range branches {
		if sh.gaveUp {
			break
		}
		branch := sh.subshell()
		branch.uncertain, branch.shadowed = true, sh.shadowed
		printed.WriteString(branch.statements(list).text)
		sh.mayHaveLeft = sh.mayHaveLeft || branch.mayHaveLeft
		maps.Copy(sh.functions, branch.functions)
		sh.atReturn = sh.merge(sh.atReturn, branch.atReturn)
		if branch.returned {
			sh.atReturn = sh.merge(sh.atReturn, branch.variables)
		} else if !branch.exited {
			merged = sh.merge(merged, branch.variables)
		}
	}
	if merged != nil {
		sh.variables = merged
	}
	if printed.Len() == 0 {
		return stream{}
	}
	return stream{text: hide(printed.String()) + "\n"}
}
