package karpenter

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/nodelabels"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

const maxRequirements = 100 // Karpenter's own limit

// requirement is one of a pool's requirements, or one of its labels, which is a requirement too.
type requirement struct {
	*labels.Requirement
	at        finding.Location
	values    []model.Value[string]
	minValues model.Value[int]
}

// admits takes an absent label of a type whose facts are unknown to match nothing.
func (r requirement) admits(c *model.Candidate) bool {
	return (c.Info.Complete() || c.Labels.Has(r.Key())) && r.Matches(c.Labels)
}

var olderLabels = map[string]string{
	corev1.LabelInstanceType:  corev1.LabelInstanceTypeStable,
	"beta.kubernetes.io/arch": corev1.LabelArchStable,
	"beta.kubernetes.io/os":   corev1.LabelOSStable,
}

var operators = map[string]selection.Operator{
	"In": selection.In, "NotIn": selection.NotIn, "Exists": selection.Exists, "DoesNotExist": selection.DoesNotExist,
	"Gt": selection.GreaterThan, "Lt": selection.LessThan, "Gte": selection.GreaterThan, "Lte": selection.LessThan,
}

func (p *pool) readRequirements(list, templateLabels document.Node) {
	p.TypesAt, p.OpenLabels = list.Location(), map[string][]string{}
	items := p.List(list)
	if len(items) > maxRequirements {
		p.Stop(finding.InvalidSetting.At(p.TypesAt, "A NodePool may have %d requirements at most", maxRequirements))
		return
	}
	for _, item := range items {
		key, operator, values := p.Text(p.Descend(item, "key")), item.Get("operator"), item.Get("values")
		p.Requirements = append(p.Requirements, corev1.NodeSelectorRequirement{
			Key: key.Value, Operator: corev1.NodeSelectorOperator(operator.Text()), Values: textsOf(values),
		})
		if p.mayDescribeType(key.Value) {
			p.require(key, p.Text(operator), p.List(values), p.Integer(item.Get("minValues")))
		}
		if only := values.Items(); operator.Text() == "In" && len(only) == 1 {
			p.readOnlyValue(key, only[0].Text())
		} else if !p.mayDescribeType(key.Value) && operator.Text() != "DoesNotExist" {
			p.OpenLabels[key.Value] = choices(operator, values)
		}
	}
	for _, label := range templateLabels.Fields() {
		if p.mayDescribeType(label.Key()) {
			p.require(model.Given(label.Key(), label.Location()), model.Given("In", label.Location()), []document.Node{label}, model.Value[int]{})
		}
	}
}

// choices returns the values that a requirement leaves, or nil if it does not list them.
func choices(operator, values document.Node) []string {
	if operator.Text() != "In" {
		return nil
	}
	return textsOf(values)
}

func textsOf(values document.Node) []string {
	var texts []string
	for _, value := range values.Items() {
		if value.Placeholder() != "" {
			return nil
		}
		texts = append(texts, value.Text())
	}
	return texts
}

// readOnlyValue reads a requirement that leaves one value, which every node then has as a label.
func (p *pool) readOnlyValue(key model.Value[string], value string) {
	if !p.mayDescribeType(key.Value) {
		p.Labels[key.Value] = value
	}
	if key.Value == nodelabels.PoolCapacityType && value == "reserved" {
		p.Add(finding.RequirementNotApplied.At(key.At,
			"The pool launches only the types of its capacity reservations, which may be fewer than are listed"))
	}
}

// mayDescribeType is false of the zone, the capacity type, the tenancy and a team's own labels, which any type can have.
func (p *pool) mayDescribeType(key string) bool {
	if name, isOwn := strings.CutPrefix(key, p.labelPrefix); isOwn && p.slipFor(key) == "" {
		return strings.HasPrefix(name, "instance-") && name != "instance-tenancy" ||
			name == "nitro-sandbox" || strings.HasPrefix(name, "capacity-reservation-")
	}
	return p.slipFor(key) != "" || olderLabels[key] != "" ||
		slices.Contains([]string{
			corev1.LabelInstanceTypeStable, corev1.LabelArchStable, corev1.LabelOSStable, corev1.LabelWindowsBuild,
		}, key)
}

// blank is a word that a script replaces, such as INSTANCE_TYPE.
var blank = document.Pattern(`^[A-Z]+(_[A-Z0-9]+)+$`)

func (p *pool) require(key, operator model.Value[string], values []document.Node, minValues model.Value[int]) {
	r := requirement{at: key.At, minValues: minValues}
	var texts []string
	for _, n := range values {
		value := p.Text(n)
		if blank().MatchString(value.Value) {
			p.Unresolved(value.At, value.Value)
		} else if lower := strings.ToLower(value.Value); lower != value.Value {
			p.Add(finding.SettingIgnored.At(value.At, "Karpenter's labels are in lower case, so %s matches nothing",
				spelling.Quote(value.Value)).
				Advise("Write %s", spelling.Quote(lower)))
		}
		r.values, texts = append(r.values, value), append(texts, value.Value)
	}
	selects, known := operators[operator.Value]
	// Label selectors have no Gte or Lte, but the values are whole numbers.
	if shift := map[string]int{"Gte": -1, "Lte": 1}[operator.Value]; shift != 0 && len(texts) == 1 {
		if bound, err := strconv.Atoi(texts[0]); err == nil && bound < math.MaxInt32 {
			texts[0] = strconv.Itoa(max(bound+shift, 0))
		}
	}
	if selects == selection.NotIn && len(texts) == 0 {
		return
	}
	if selects == selection.Exists || selects == selection.DoesNotExist { // Karpenter passes over their values
		texts = nil
	}
	var err error
	switch r.Requirement, err = labels.NewRequirement(cmp.Or(olderLabels[key.Value], key.Value), selects, texts); {
	case p.Unsized:
	case !known:
		p.Stop(finding.InvalidSetting.At(operator.At,
			"The operator %s is not In, NotIn, Exists, DoesNotExist, Gt, Lt, Gte or Lte", spelling.Quote(operator.Value)))
	case selects == selection.In && len(texts) > 0 && len(texts) < minValues.Value:
		p.Stop(finding.InvalidSetting.At(minValues.At, "A minValues of %d is refused, since only %d values are listed",
			minValues.Value, len(texts)))
	case err != nil:
		p.Stop(finding.InvalidSetting.At(key.At, "The requirement on %.80s is not valid: %.200s", key.Value, err))
	default:
		p.requirements = append(p.requirements, r)
	}
}

// listedFor returns the values that requirements with the operator In give for a label.
func (p *pool) listedFor(key string) []model.Value[string] {
	var values []model.Value[string]
	for _, r := range p.requirements {
		if r.Key() == key && r.Operator() == selection.In {
			values = append(values, r.values...)
		}
	}
	return values
}
