package cloudformation

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nodesize/nodesize/internal/spelling"

	"github.com/nodesize/nodesize/internal/source/document"
)

func boolean(b bool) value { return value{Kind: document.Bool, Text: strconv.FormatBool(b)} }

func is(v value, b bool) bool { return isScalar(v) && scalarText(v) == strconv.FormatBool(b) }

// condition returns a Bool or an Unknown value.
func (e *evaluator) condition(name string) value {
	if v, ok := e.decided[name]; ok {
		return v
	}
	if _, declared := e.conditions[name]; !declared {
		e.missingConditions = append(e.missingConditions, name)
	}
	// This stands while the condition is worked out, and so ends a cycle.
	e.decided[name] = e.broken(fmt.Sprintf("The condition %.60s, which is missing or depends on itself,", name))
	naming := e.naming
	e.naming = false
	if v := e.evaluate(e.conditions[name].Value()); is(v, true) || is(v, false) || v.Kind == document.Unknown {
		e.decided[name] = v
	}
	e.naming = naming
	return e.decided[name]
}

func (e *evaluator) equals(a, b value) value {
	for _, pair := range [][2]value{{a, b}, {b, a}} {
		open, ok := e.firstUnknown(pair[0])
		// Templates often ask whether a text is empty, which one with anything beside its unknowns is not.
		isNotEmpty := isScalar(pair[0]) && placeholderPattern().ReplaceAllString(pair[0].Text, "") != ""
		if ok && (!isNotEmpty || pair[1].Text != "") {
			return e.derived(open)
		}
	}
	return boolean(same(a, b))
}

func same(a, b value) bool {
	if isScalar(a) && isScalar(b) {
		return scalarText(a) == scalarText(b) && a.Tag == b.Tag
	}
	return a.Kind == b.Kind && a.Tag == b.Tag &&
		slices.EqualFunc(a.Children, b.Children, func(a, b value) bool { return a.Key == b.Key && same(a, b) })
}

func not(v value) value {
	if v.Kind == document.Unknown {
		return v
	}
	return boolean(!is(v, true))
}

// logic is Or if one true operand decides, and And if one false operand does.
func logic(operands []value, decisive bool) value {
	result := boolean(!decisive)
	for _, operand := range operands {
		if is(operand, decisive) {
			return operand
		}
		if operand.Kind == document.Unknown {
			result = operand
		}
	}
	return result
}

func (e *evaluator) choose(condition, then, otherwise value) value {
	switch {
	case is(condition, true):
		return e.evaluate(then)
	case is(condition, false):
		return e.evaluate(otherwise)
	}
	return e.either(condition, e.evaluate(then), e.evaluate(otherwise))
}

// either keeps what two values have in common, and is Unknown where an open condition chooses between them.
func (e *evaluator) either(openCondition, a, b value) value {
	merged := value{Kind: a.Kind}
	switch {
	case !e.spend(1+len(a.Children)*(1+len(b.Children)), 0):
		return openCondition
	case a.Kind == document.List && b.Kind == document.List && len(a.Children) == len(b.Children):
		for i := range a.Children {
			merged.Children = append(merged.Children, e.either(openCondition, a.Children[i], b.Children[i]))
		}
	case a.Kind == document.Map && b.Kind == document.Map:
		for _, child := range slices.Concat(a.Children, b.Children) {
			if entry(merged, child.Key).Kind == document.Absent {
				both := e.either(openCondition, entry(a, child.Key), entry(b, child.Key))
				both.Key = child.Key
				merged.Children = append(merged.Children, both)
			}
		}
	case same(a, b):
		return a
	default:
		mayBeAbsent := func(v value) bool {
			return isScalar(v) && v.Text == "" || v.Kind == document.Absent || e.unknowns[v.Tag].mayBeAbsent
		}
		h := unknownValue{what: openCondition.Text, advice: openCondition.RevealedBy, mayBeAbsent: mayBeAbsent(a) || mayBeAbsent(b)}
		merged = e.unknown("if_"+strings.TrimPrefix(strings.Trim(openCondition.Tag, "${}"), "from_"), h)
	}
	merged.Line = max(a.Line, b.Line)
	return merged
}

func entry(of value, key string) value {
	if i := slices.IndexFunc(of.Children, func(child value) bool { return child.Key == key }); i >= 0 {
		return of.Children[i]
	}
	return value{}
}

// checkConditions says nothing of a template with a transform, which may add conditions.
func (s *stack) checkConditions(template document.Node) {
	conditions := template.Get("Conditions")
	if len(s.missingConditions) > 0 && !template.Get("Transform").Present() &&
		!slices.ContainsFunc(conditions.Value().Children, isMacro) {
		s.Invalid(conditions, "CloudFormation refuses the template, which uses %s and has no such condition",
			spelling.FirstFew(s.missingConditions))
	}
}
