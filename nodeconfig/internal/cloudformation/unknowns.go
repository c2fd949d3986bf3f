package cloudformation

import (
	"strconv"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/awsresource"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

const processedTemplate = "Give the output of aws cloudformation get-template with --template-stage Processed instead"

// unknownValue is a value that the template leaves open. An Unknown value has its placeholder as its Tag.
type unknownValue struct {
	what, advice string
	// resource and attribute are those that a Ref or a GetAtt names.
	resource, attribute string
	// mayBeAbsent is true of a choice between a value and AWS::NoValue.
	mayBeAbsent bool
}

var (
	notInNames       = document.Pattern(`\W+`)
	dynamicReference = document.Pattern(`\{\{resolve:(?:[^{}]|\$\{\w*\})*\}\}`)
)

// unknown spells a placeholder for the value so that YAML, TOML's strings and the shell all take it for one word.
func (e *evaluator) unknown(name string, h unknownValue) value {
	const maxNameLength = 200
	name = notInNames().ReplaceAllString(name[:min(len(name), maxNameLength)], "_")
	spelling := "${" + name + "}"
	if earlier, taken := e.unknowns[spelling]; taken && earlier != h {
		spelling = "${" + name + "_" + strconv.Itoa(len(e.unknowns)) + "}"
	}
	e.unknowns[spelling] = h
	return value{Kind: document.Unknown, Text: h.what, RevealedBy: h.advice, Tag: spelling}
}

// derived is a value that is unknown because another is, and is not that value itself.
func (e *evaluator) derived(from value) value {
	return e.unknown("from_"+strings.Trim(from.Tag, "${}"), unknownValue{what: from.Text, advice: from.RevealedBy})
}

// broken is a value that CloudFormation cannot work out either, as far as is known here.
func (e *evaluator) broken(what string) value {
	return e.unknown("unevaluated", unknownValue{what: what, advice: "Check the template, or write the value itself"})
}

// withoutDynamicReferences makes an unknown of each {{resolve:...}}.
func (e *evaluator) withoutDynamicReferences(v value) value {
	if !strings.Contains(v.Text, "{{resolve:") {
		return v
	}
	const advice = "Pass it as a parameter, and give --parameter NAME=VALUE"
	if dynamicReference().FindString(v.Text) == v.Text && strings.HasPrefix(v.Text, "{{resolve:ssm:/aws/service/") {
		return e.unknown("resolve", unknownValue{what: v.Text, advice: advice}) // its path shows an image's OS
	}
	open := e.unknown("resolve", unknownValue{what: "A dynamic reference", advice: advice})
	if v.Text = dynamicReference().ReplaceAllLiteralString(v.Text, open.Tag); v.Text == open.Tag {
		return open
	}
	return v
}

var placeholderPattern = document.Pattern(`\$\{\w*\}`)

// firstUnknown returns the value itself if it is Unknown, or else the first unknown in its text.
func (e *evaluator) firstUnknown(v value) (value, bool) {
	if v.Kind == document.Unknown {
		return v, true
	}
	for _, spelling := range placeholderPattern().FindAllString(v.Text, -1) {
		if h, ok := e.unknowns[spelling]; ok {
			return value{Kind: document.Unknown, Text: h.what, RevealedBy: h.advice, Tag: spelling}, true
		}
	}
	return value{}, false
}

// assuming reports a resource whose condition is open.
func (r resource) assuming(assumption string) finding.Finding {
	condition := r.declared.Get("Condition")
	r.openCondition.Line = condition.Value().Line
	return awsresource.Assuming(condition.With(r.openCondition), assumption)
}

// remember notes the placeholders of a text that stands on a line, for a finding that does not say which one it met.
func (e *evaluator) remember(text string, line int) {
	for _, spelling := range placeholderPattern().FindAllString(text, -1) {
		e.placeholdersOn[line] = append(e.placeholdersOn[line], model.Placeholder(spelling))
	}
}

// leftInTexts says how to fill in here what CloudFormation itself would.
func (e *evaluator) leftInTexts() *model.Placeholders {
	left := &model.Placeholders{
		Advice: map[model.Placeholder]string{}, OnLine: e.placeholdersOn,
		Otherwise: "CloudFormation fills in a placeholder only within Fn::Sub",
	}
	for spelling, h := range e.unknowns {
		left.Advice[model.Placeholder(spelling)] = h.advice
	}
	return left
}
