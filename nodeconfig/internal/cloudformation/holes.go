package cloudformation

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/awsresource"
)

const processedTemplate = "Give the output of aws cloudformation get-template with --template-stage Processed instead"

// hole is a value that the template leaves open. An Unknown value has the hole's spelling as its Tag.
type hole struct {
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

// unknown spells a hole so that YAML, TOML's strings and the shell all take it for one word.
func (e *evaluator) unknown(name string, h hole) value {
	const maxNameLength = 200
	name = notInNames().ReplaceAllString(name[:min(len(name), maxNameLength)], "_")
	spelling := "${" + name + "}"
	if earlier, taken := e.holes[spelling]; taken && earlier != h {
		spelling = "${" + name + "_" + strconv.Itoa(len(e.holes)) + "}"
	}
	e.holes[spelling] = h
	return value{Kind: document.Unknown, Text: h.what, RevealedBy: h.advice, Tag: spelling}
}

// derived is a value that is unknown because another is, and is not that value itself.
func (e *evaluator) derived(from value) value {
	return e.unknown("from_"+strings.Trim(from.Tag, "${}"), hole{what: from.Text, advice: from.RevealedBy})
}

// broken is a value that CloudFormation cannot work out either, as far as is known here.
func (e *evaluator) broken(what string) value {
	return e.unknown("unevaluated", hole{what: what, advice: "Check the template, or write the value itself"})
}

// withoutDynamicReferences makes a hole of each {{resolve:...}}.
func (e *evaluator) withoutDynamicReferences(v value) value {
	if !strings.Contains(v.Text, "{{resolve:") {
		return v
	}
	const advice = "Pass it as a parameter, and give --parameter NAME=VALUE"
	if dynamicReference().FindString(v.Text) == v.Text && strings.HasPrefix(v.Text, "{{resolve:ssm:/aws/service/") {
		return e.unknown("resolve", hole{what: v.Text, advice: advice}) // its path shows an image's OS
	}
	open := e.unknown("resolve", hole{what: "A dynamic reference", advice: advice})
	if v.Text = dynamicReference().ReplaceAllLiteralString(v.Text, open.Tag); v.Text == open.Tag {
		return open
	}
	return v
}

var spelledHole = document.Pattern(`\$\{\w*\}`)

// firstHole returns the value itself if it is Unknown, or else the first hole in its text.
func (e *evaluator) firstHole(v value) (value, bool) {
	if v.Kind == document.Unknown {
		return v, true
	}
	for _, spelling := range spelledHole().FindAllString(v.Text, -1) {
		if h, ok := e.holes[spelling]; ok {
			return value{Kind: document.Unknown, Text: h.what, RevealedBy: h.advice, Tag: spelling}, true
		}
	}
	return value{}, false
}

// assuming reports a resource whose condition is open.
func (r resource) assuming(assumption string) finding.Finding {
	condition := r.declared.Get("Condition")
	r.doubt.Line = condition.Value().Line
	return awsresource.Assuming(condition.With(r.doubt), assumption)
}

// remember notes the holes of a text that stands on a line, for a finding that does not say which one it met.
func (e *evaluator) remember(text string, line int) {
	e.holesOn[line] = append(e.holesOn[line], spelledHole().FindAllString(text, -1)...)
}

// explain makes a warning of a placeholder, which CloudFormation itself would fill in, and says how to fill it here.
func (e *evaluator) explain(f finding.Finding) finding.Finding {
	spellings := spelledHole().FindAllString(f.Summary, -1)
	if len(spellings) == 0 && f.ID == finding.UnresolvedValue {
		spellings = e.holesOn[f.Line]
	}
	advice := map[string]bool{}
	for _, spelling := range spellings {
		if h, ok := e.holes[spelling]; ok {
			advice[h.advice] = true
		}
	}
	const mostAdvice = 5
	all := slices.Sorted(maps.Keys(advice))
	joined := strings.Join(all[:min(len(all), mostAdvice)], ". ")
	switch {
	case f.ID == finding.UnresolvedValue:
		return f.As(finding.Warning).Advise("%s", cmp.Or(joined, "CloudFormation fills in a placeholder only within Fn::Sub"))
	case f.ID == finding.ScriptMayOverride && joined != "":
		return f.Advise("%s. %s", strings.TrimSuffix(f.Advice, "."), joined)
	}
	return f
}
