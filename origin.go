package nodesize

import (
	"fmt"
	"maps"
	"slices"

	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/maxpods"
)

// author is who wrote a layer of the kubelet's settings.
type author int

const (
	byKubelet author = iota
	byImage
	byLauncher
	bySchedule
	// byFile is one of Settings.Layers, and byCaller is Settings.Kubelet.
	byFile
	byCaller
)

// origin is one layer of the kubelet's settings, and who wrote it where.
type origin struct {
	author   author
	kind     kubelet.Kind
	location Location
	// inSpec says that it is Karpenter's spec.kubelet.
	inSpec bool

	// config may be the caller's own, so it is neither written into nor read after New.
	config kubelet.Config
	// formulas holds the values that differ by type.
	formulas map[kubelet.Key]formula
}

func (o *origin) isUsers() bool { return o.author == byFile || o.author == byCaller }

// values lists what the layer sets.
func (o *origin) values() []value {
	var values []value
	for _, v := range o.config.Values() {
		if _, computed := o.formulas[v.Key]; !computed {
			values = append(values, value{origin: o, key: v.Key, text: v.Text})
		}
	}
	for _, key := range slices.Sorted(maps.Keys(o.formulas)) {
		values = append(values, value{origin: o, key: key, formula: o.formulas[key]})
	}
	return values
}

// set adds a value of another layer to this one.
func (o *origin) set(v value) {
	if v.rule == literal {
		_ = o.config.Set(v.key, v.text) // Set takes whatever Values gave
	} else {
		o.formulas[v.key] = v.formula
	}
}

// value is what one layer did to one key.
type value struct {
	*origin
	key kubelet.Key
	// text is the value if the rule is literal.
	text string
	formula
	removed bool
}

// formula gives a value for each type. [Node.resolve] works it out.
type formula struct {
	rule        rule
	resource    string
	pods        maxpods.Expression
	reservation ReservationExpression
}

type rule int

const (
	literal rule = iota
	// imagePods is the ENI limit, or the result of nodeadm's expression.
	imagePods
	// launcherPods follows the launcher's PodRule.
	launcherPods
	podsExpression
	imageReservation
	scheduleReservation
	reservationExpression
)

// scheduled returns formulas for all that a schedule reserves.
func scheduled(by rule) map[kubelet.Key]formula {
	formulas := map[kubelet.Key]formula{}
	for _, resource := range []string{"cpu", "memory", "ephemeral-storage"} {
		formulas[kubelet.KubeReserved.Entry(resource)] = formula{rule: by, resource: resource}
	}
	return formulas
}

// written returns a user's value as it was written.
func (v *value) written() string {
	switch {
	case v.pods != nil:
		return textOf(v.pods)
	case v.reservation != nil:
		return textOf(v.reservation)
	}
	return fmt.Sprintf("%.80s", v.text)
}

// textOf quotes an expression's source, if it offers one.
func textOf[E any](expression E) string {
	if source, ok := any(expression).(fmt.Stringer); ok {
		return fmt.Sprintf("%.120q", source.String())
	}
	return "(computed)"
}

// readAs returns the expression as the program that gets its text will read it, whatever it was compiled for.
func readAs(dialect string, e maxpods.Expression) maxpods.Expression {
	type recompiler interface {
		Recompile(dialect string) maxpods.Expression
	}
	if source, ok := e.(recompiler); ok {
		if other := source.Recompile(dialect); other != nil {
			return other
		}
	}
	return e
}

// name describes the origin within a sentence.
func (s *stack) name(o *origin) string {
	switch o.author {
	case byKubelet:
		return "the kubelet's default"
	case byImage:
		return s.os.Title
	case byLauncher:
		return s.launcher.Title
	case bySchedule:
		return "your schedule"
	case byFile, byCaller:
	}
	switch {
	case o.kind == kubelet.Flags:
		return "your kubelet flag" + inParentheses(o.location)
	case o.inSpec:
		return "your spec.kubelet" + inParentheses(o.location)
	}
	return "your configuration" + inParentheses(o.location)
}
