package cloudformation

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/spelling"
)

// pseudoParameters may be given like any other, since conditions and mappings often turn on the region.
var pseudoParameters = []string{"AWS::AccountId", "AWS::Partition", "AWS::Region", "AWS::StackId", "AWS::StackName", "AWS::URLSuffix"}

func (e *evaluator) ref(name string) value {
	_, isResource := e.resources[name]
	_, isParameter := e.parameters[name]
	switch {
	case name == "AWS::NoValue":
		return value{}
	case isParameter || slices.Contains(pseudoParameters, name):
		return e.parameter(name)
	case isResource:
		return e.attribute(name, "")
	}
	return e.unknown(name, unknownValue{
		what:   fmt.Sprintf("%.80s, which is no parameter or resource,", name),
		advice: "Declare it, or write ${!NAME} for a variable of the shell",
	})
}

func (e *evaluator) attribute(resource, attribute string) value {
	name := strings.TrimSuffix(resource+"."+attribute, ".")
	if block := e.resources[resource].Get("Properties", attribute); attribute == "CidrBlock" && block.Present() {
		return e.evaluate(block.Value())
	}
	return e.unknown(name, unknownValue{
		what: name, resource: resource, attribute: attribute,
		advice: "The stack decides it when it is deployed; size the AWS CLI's replies after that",
	})
}

func (e *evaluator) parameter(name string) value {
	declared := e.parameters[name]
	v, kind := declared.Get("Default").Value(), declared.Get("Type").Text()
	given, isGiven := e.overrides[name]
	if isGiven {
		v = text(given)
	}
	open := unknownValue{what: "The parameter " + name, advice: "Give --parameter " + spelling.ShellWord(name) + "=VALUE"}
	isSecret := strings.EqualFold(declared.Get("NoEcho").Text(), "true")
	// The default of an SSM parameter is its path. What a user gives in its place may be the value.
	isPath := strings.HasPrefix(kind, "AWS::SSM::Parameter::Value<") && (!isGiven || strings.HasPrefix(given, "/"))
	switch {
	case !e.spend(len(declared.Value().Children), len(v.Text)), !isScalar(v), isSecret && (e.naming || isPath):
		return e.unknown(name, open)
	case isPath:
		open.what = "The value at " + v.Text
		return e.unknown(name, open)
	case strings.Contains(kind, "List"):
		list := e.split(text(","), v)
		for i := range list.Children {
			list.Children[i].Text = strings.TrimSpace(list.Children[i].Text)
		}
		return list
	}
	return e.withoutDynamicReferences(v)
}

// findInMap needs no key under which every entry has the same value.
func (e *evaluator) findInMap(operands []value) value {
	name := e.evaluate(operands[0])
	if open, ok := e.firstUnknown(name); ok {
		return e.derived(open)
	}
	mapping := e.mappings[name.Text].Value()
	found, openCondition := []value{mapping}, value{}
	for _, operand := range operands[1:3] {
		key := e.evaluate(operand)
		open, isOpen := e.firstUnknown(key)
		if isOpen {
			openCondition = open
		}
		var next []value
		for _, level := range found {
			if slices.ContainsFunc(level.Children, isMacro) {
				return e.evaluate(level)
			}
			e.spend(len(level.Children), 0)
			next = append(next, slices.DeleteFunc(slices.Clone(level.Children), func(entry value) bool {
				return !isOpen && !isKey(entry.Key, key)
			})...)
		}
		found = next
	}
	if len(operands) > 3 && (len(found) == 0 || openCondition.Kind == document.Unknown) {
		found = append(found, operands[3].Children...) // DefaultValue
	}
	if len(found) == 0 {
		return e.broken(fmt.Sprintf("An entry that the mapping %.60s lacks", mapping.Key))
	}
	result := e.evaluate(found[0])
	for _, other := range found[1:] {
		result = e.either(openCondition, result, e.evaluate(other))
	}
	return result
}
