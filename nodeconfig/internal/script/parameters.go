package script

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func subscript(p *syntax.ParamExp) string {
	if word, ok := p.Index.(*syntax.Word); ok {
		return word.Lit()
	}
	return ""
}

// lookUp returns a parameter's items, and whether it is known to be set.
func (sh *shell) lookUp(p *syntax.ParamExp) (items []string, isSet bool) {
	name := p.Param.Value
	v := sh.variables[name]
	switch number, err := strconv.Atoi(name); {
	case name == "@" || name == "*":
		items = sh.arguments
	case err == nil && number > 0 && number <= len(sh.arguments):
		items = sh.arguments[number-1 : number]
	case v == nil:
		return []string{unset(name)}, false
	default:
		v.used, items = true, v.values
		if p.Index == nil && !strings.Contains(v.text(), anyWords) {
			items = items[:min(len(items), 1)]
		}
	}
	text := strings.Join(items, " ")
	isWhole := p.Index == nil || subscript(p) == "@" || subscript(p) == "*"
	if !sh.spend(len(text)+len(items)) || !isWhole || p.Excl || p.Length || p.Slice != nil || p.Repl != nil {
		return []string{hide(text)}, true
	}
	return items, true
}

func (sh *shell) parameter(p *syntax.ParamExp) string {
	if p.Param == nil {
		return computed
	}
	items, isSet := sh.lookUp(p)
	separator := " "
	if p.Param.Value == "*" || subscript(p) == "*" {
		separator = sh.separators()[:min(len(sh.separators()), 1)]
	}
	value := strings.Join(items, separator)
	if p.Exp == nil {
		return value
	}
	switch op, other := p.Exp.Op, sh.text(p.Exp.Word); {
	case op == syntax.ErrorUnset || op == syntax.ErrorUnsetOrNull:
		return value
	case op == syntax.DefaultUnsetOrNull && isSet && value == "":
		return other
	case op == syntax.DefaultUnsetOrNull && isSet:
		return value
	case op == syntax.AlternateUnsetOrNull && isSet && value == "":
		return ""
	case op == syntax.AlternateUnsetOrNull &&
		(isSet && !hasPlaceholder(value) || strings.HasPrefix(other, "--") && Mention(other) == ""):
		return other
	case op == syntax.AssignUnsetOrNull || op == syntax.AssignUnset:
		sh.set(p.Param.Value, hide(value+other))
		return hide(value + other)
	default:
		return hide(value + other)
	}
}
