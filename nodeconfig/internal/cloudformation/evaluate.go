package cloudformation

import (
	"slices"
	"strings"

	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

type value = document.Value

// The limits of one template's evaluation. CloudFormation takes 1 MB, and a parameter can be used any number of times.
const (
	maxSteps     = 1_000_000
	maxTextBytes = 16 << 20
	maxDepth     = 200

	errTooComplex = document.LimitError("its functions go beyond the limit of 1,000,000 steps, 16 MiB of text or 200 levels")
)

// evaluator works out a template's functions. What it cannot work out is Unknown, and matters only if it is read.
type evaluator struct {
	parameters, mappings, conditions, resources map[string]document.Node
	overrides                                   map[string]string

	decided           map[string]value
	missingConditions []string
	// unknowns holds what each spelling stands for, and placeholdersOn the spellings that were put into a line of the file.
	unknowns       map[string]unknownValue
	placeholdersOn map[int][]model.Placeholder

	// naming is set within a field that may be printed, where a NoEcho parameter must stay an unknown.
	naming                  bool
	steps, textBytes, depth int
	err                     error
}

func newEvaluator(template document.Node, overrides map[string]string) *evaluator {
	section := func(name string) map[string]document.Node {
		entries := map[string]document.Node{}
		for _, f := range template.Get(name).Fields() {
			entries[f.Key()] = f
		}
		return entries
	}
	return &evaluator{
		parameters: section("Parameters"), mappings: section("Mappings"),
		conditions: section("Conditions"), resources: section("Resources"), overrides: overrides,
		decided: map[string]value{}, unknowns: map[string]unknownValue{}, placeholdersOn: map[int][]model.Placeholder{},
	}
}

// spend is false once a limit is passed.
func (e *evaluator) spend(steps, textBytes int) bool {
	e.steps, e.textBytes = e.steps+steps, e.textBytes+textBytes
	if e.steps > maxSteps || e.textBytes > maxTextBytes || e.depth > maxDepth {
		e.err = errTooComplex
	}
	return e.err == nil
}

// printedFields are those whose values may reach the output although they are no sizing settings.
var printedFields = []string{
	"Name", "name", "ClusterName", "NodegroupName", "AutoScalingGroupName", "LaunchTemplateName", "LaunchConfigurationName",
	"Id", "LaunchTemplateId", "Subnets", "VPCZoneIdentifier", "Tags", "Labels", "Taints",
}

// evaluate keeps the key and the line of the place where a function stands. AWS::NoValue is Absent.
func (e *evaluator) evaluate(v value) value {
	defer func(naming bool) { e.depth, e.naming = e.depth-1, naming }(e.naming)
	e.depth, e.naming = e.depth+1, e.naming || slices.Contains(printedFields, v.Key)

	result := v
	name, argument := function(v)
	switch {
	case !e.spend(1, len(v.Text)):
		result = value{Kind: document.Unknown}
	case name != "":
		if result = e.call(name, argument); result.Tag == encodedTag || name == "Join" || name == "Sub" {
			e.remember(result.Text, v.Line)
		}
	case v.Kind == document.String:
		result = e.withoutDynamicReferences(v)
	case slices.ContainsFunc(v.Children, isMacro):
		result = e.unknown("macro", unknownValue{what: "What a macro makes", advice: processedTemplate})
	case len(v.Children) > 0:
		result.Children = make([]value, 0, len(v.Children))
		for _, child := range v.Children {
			if child = e.evaluate(child); child.Kind != document.Absent {
				result.Children = append(result.Children, child)
			}
		}
	}
	result.Key, result.Line = v.Key, v.Line
	for i, child := range result.Children {
		if child.Line == 0 { // made by the function
			result.Children[i].Line = v.Line
		}
	}
	return result
}

func isMacro(entry value) bool {
	return entry.Key == "Fn::Transform" || strings.HasPrefix(entry.Key, "Fn::ForEach::")
}

// function returns the name, without Fn::, and the argument of a call in either of its spellings.
func function(v value) (name string, argument value) {
	if name, ok := strings.CutPrefix(v.Tag, "!"); ok && name != "" {
		v.Tag = ""
		return name, v
	}
	if v.Kind != document.Map || len(v.Children) != 1 {
		return "", v
	}
	only := v.Children[0]
	if name, ok := strings.CutPrefix(only.Key, "Fn::"); ok || name == "Ref" || name == "Condition" && only.Kind == document.String {
		return name, only
	}
	return "", v
}

func (e *evaluator) call(name string, argument value) value {
	items := argument.Children
	takes := func(counts ...int) bool { return argument.Kind == document.List && slices.Contains(counts, len(items)) }
	switch {
	case name == "Ref":
		return e.ref(e.text(e.evaluate(argument)))
	case name == "GetAtt" && takes(2):
		return e.attribute(e.text(e.evaluate(items[0])), e.text(e.evaluate(items[1])))
	case name == "GetAtt":
		resource, attribute, _ := strings.Cut(e.text(e.evaluate(argument)), ".")
		return e.attribute(resource, attribute)
	case name == "Sub" && argument.Kind == document.String:
		return e.sub(argument, value{})
	case name == "Sub" && takes(1):
		return e.sub(items[0], value{})
	case name == "Sub" && takes(2):
		return e.sub(items[0], items[1])
	case name == "Base64":
		return e.base64(e.evaluate(argument))
	case name == "If" && takes(3):
		return e.choose(e.condition(items[0].Text), items[1], items[2])
	case name == "Condition":
		return e.condition(argument.Text)
	case name == "FindInMap" && takes(3, 4):
		return e.findInMap(items)
	case name == "ToJsonString": // its readers take the object as well as its text
		return e.evaluate(argument)
	case name == "ImportValue":
		e.naming = true
		export := "import_" + e.text(e.evaluate(argument))
		return e.unknown(export, unknownValue{
			what: "Another stack's export", advice: "Pass it as a parameter, and give --parameter NAME=VALUE",
		})
	case name == "Transform" || strings.HasPrefix(name, "ForEach::"):
		return e.unknown("macro", unknownValue{what: "What a macro makes", advice: processedTemplate})
	}
	return e.apply(name, e.evaluate(argument))
}

// apply works out the functions that need all their operands.
func (e *evaluator) apply(name string, argument value) value {
	operands := argument.Children
	if argument.Kind != document.List {
		operands = nil
	}
	switch count := len(operands); {
	case name == "Join" && count == 2:
		return e.join(operands[0], operands[1])
	case name == "Split" && count == 2:
		return e.split(operands[0], operands[1])
	case name == "Select" && count == 2:
		return e.selectItem(operands[0], operands[1])
	case name == "Cidr" && count == 3:
		return e.cidr(operands)
	case name == "Equals" && count == 2:
		return e.equals(operands[0], operands[1])
	case name == "Not" && count == 1:
		return not(operands[0])
	case name == "And" && count > 0:
		return logic(operands, false)
	case name == "Or" && count > 0:
		return logic(operands, true)
	case name == "Length" && argument.Kind == document.List:
		return number(count)
	case argument.Kind == document.Unknown:
		return e.derived(argument)
	}
	return e.broken("This use of Fn::" + name)
}
