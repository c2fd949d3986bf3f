package layers

import (
	"fmt"
	"maps"
	"slices"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/maxpods"
)

// Author is who wrote a layer of the kubelet's settings.
type Author int

// The authors, of which the last two are the user.
const (
	ByKubelet Author = iota
	ByImage
	ByLauncher
	BySchedule
	// ByFile is one of Settings.Layers, and ByCaller is Settings.Kubelet.
	ByFile
	ByCaller
)

// Origin is one layer of the kubelet's settings, and who wrote it where.
type Origin struct {
	Author   Author
	Kind     kubelet.Kind
	Location finding.Location
	// InSpec says that it is Karpenter's spec.kubelet.
	InSpec bool

	// Config may be the caller's own, so it is neither written into nor read after New.
	Config kubelet.Config
	// Formulas holds the values that differ by type.
	Formulas map[kubelet.Key]Formula
}

// IsUsers is true of a layer from a file or from the caller.
func (o *Origin) IsUsers() bool { return o.Author == ByFile || o.Author == ByCaller }

// values lists what the layer sets.
func (o *Origin) values() []Value {
	var values []Value
	for _, v := range o.Config.Values() {
		if _, computed := o.Formulas[v.Key]; !computed {
			values = append(values, Value{Origin: o, Key: v.Key, Text: v.Text})
		}
	}
	for _, key := range slices.Sorted(maps.Keys(o.Formulas)) {
		values = append(values, Value{Origin: o, Key: key, Formula: o.Formulas[key]})
	}
	return values
}

// set adds a value of another layer to this one.
func (o *Origin) set(v Value) {
	if v.Rule == Literal {
		_ = o.Config.Set(v.Key, v.Text) // Set takes whatever Values gave
	} else {
		o.Formulas[v.Key] = v.Formula
	}
}

// Value is what one layer did to one key.
type Value struct {
	*Origin
	Key kubelet.Key
	// Text is the value if the rule is literal.
	Text string
	Formula
	Removed bool
}

// Formula gives a value for each type. The root package works it out.
type Formula struct {
	Rule        Rule
	Resource    string
	Pods        maxpods.Expression
	Reservation interface {
		Reservation(info instanceinfo.InstanceInfo, maxPods int, resource string) (int64, error)
	}
}

// Rule is how a value is arrived at.
type Rule int

// The rules. Only a Literal is the same on every type.
const (
	Literal Rule = iota
	// ImagePods is the ENI limit, or the result of nodeadm's expression.
	ImagePods
	// LauncherPods follows the launcher's PodRule.
	LauncherPods
	PodsExpression
	ImageReservation
	ScheduleReservation
	ReservationExpression
)

// scheduled returns formulas for all that a schedule reserves.
func scheduled(by Rule) map[kubelet.Key]Formula {
	formulas := map[kubelet.Key]Formula{}
	for _, resource := range []string{"cpu", "memory", "ephemeral-storage"} {
		formulas[kubeletkey.KubeReserved.Entry(resource)] = Formula{Rule: by, Resource: resource}
	}
	return formulas
}

// Written returns a user's value as it was written.
func (v *Value) Written() string {
	switch {
	case v.Pods != nil:
		return textOf(v.Pods)
	case v.Reservation != nil:
		return textOf(v.Reservation)
	}
	return fmt.Sprintf("%.80s", v.Text)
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

// Describe names the origin within a sentence.
func (s *Stack) Describe(o *Origin) string {
	switch o.Author {
	case ByKubelet:
		return "the kubelet's default"
	case ByImage:
		return s.OS.Title
	case ByLauncher:
		return s.Launcher.Title
	case BySchedule:
		return "your schedule"
	case ByFile, ByCaller:
	}
	switch {
	case o.Kind == kubelet.Flags:
		return "your kubelet flag" + inParentheses(o.Location)
	case o.InSpec:
		return "your spec.kubelet" + inParentheses(o.Location)
	}
	return "your configuration" + inParentheses(o.Location)
}

func inParentheses(l finding.Location) string {
	if where := l.Where(); where != "" {
		return " (" + where + ")"
	}
	return ""
}

// CompileError returns the error of an expression that can never be evaluated, such as a lenient one of package expr.
func (f *Formula) CompileError() error {
	type checked interface{ Err() error }
	if e, ok := f.Pods.(checked); ok {
		return e.Err()
	}
	if e, ok := f.Reservation.(checked); ok {
		return e.Err()
	}
	return nil
}
