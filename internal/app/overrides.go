package app

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/expr/karpenter"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/kubeletkey"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/expr"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/kubelet"
)

// Overrides are the [Settings] that a user gave. Each wins over the files. The zero value changes nothing.
type Overrides struct {
	given []givenValue

	os         nodesize.OS
	launcher   nodesize.Launcher
	region     string
	kubelet    kubelet.Config
	expression *string
	hugepages  []nodesize.Hugepages
	changes    []func(*nodesize.Settings)
}

type givenValue struct {
	Setting
	text string
}

// Set reads one value of a setting. Pairs add to those given before; any other value replaces its forerunner.
func (o *Overrides) Set(s Setting, text string) error {
	o.given = append(o.given, givenValue{s, text})
	return s.set(o, text)
}

// SetNamed is [Overrides.Set] for a setting's name.
func (o *Overrides) SetNamed(name, text string) error {
	i := slices.IndexFunc(Settings(), func(s Setting) bool { return s.Name == name })
	if i < 0 {
		return fmt.Errorf("%s is not a setting", spelling.Quote(name))
	}
	if err := o.Set(Settings()[i], text); err != nil {
		return fmt.Errorf("%s %s: %w", name, spelling.Quote(text), err)
	}
	return nil
}

// Given yields the name and the text of each value, in order.
func (o *Overrides) Given() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for _, v := range o.given {
			if !yield(v.Name, v.text) {
				return
			}
		}
	}
}

// over returns the overrides laid over weaker ones.
func (o *Overrides) over(weaker Overrides) Overrides {
	if len(weaker.given) == 0 {
		return *o
	}
	var both Overrides
	for _, v := range slices.Concat(weaker.given, o.given) {
		_ = both.Set(v.Setting, v.text) // it was read before
	}
	if o.hugepages != nil {
		both.hugepages = o.hugepages
	}
	return both
}

func (o *Overrides) setRegion(text string) error {
	recorded, _ := instanceinfo.Regions()
	if o.region = strings.ToLower(strings.TrimSpace(text)); !slices.Contains(recorded, o.region) {
		return fmt.Errorf("there is no record of this region's types, only of %s", strings.Join(recorded, ", "))
	}
	return nil
}

func (o *Overrides) setExpression(text string) error {
	o.expression = &text
	return nil
}

func (o *Overrides) addThresholds(text string) error {
	parsed, err := kubelet.ParseFlags([]string{"--eviction-hard", text})
	problems := []error{err, o.kubelet.Set(kubeletkey.EvictionHard, "")}
	for _, v := range parsed.Values() {
		problems = append(problems, o.kubelet.Set(v.Key, v.Text))
	}
	return errors.Join(problems...)
}

func (o *Overrides) addHugepages(text string) error {
	if !strings.Contains(text, "=") {
		text = "2Mi=" + text
	}
	pairs, err := splitPairs(text)
	for _, p := range pairs {
		page, pageErr := ParseWhole(strings.TrimPrefix(p.name, "hugepages-"))
		total, totalErr := ParseWhole(p.value)
		if bad := errors.Join(pageErr, totalErr); bad != nil {
			return fmt.Errorf("%s: %w", p, bad)
		}
		o.hugepages = append(o.hugepages, nodesize.Hugepages{PageBytes: page, TotalBytes: total})
	}
	return err
}

// Apply lays the overrides over settings from a file or from a node.
func (o *Overrides) Apply(s *nodesize.Settings) {
	s.OS, s.Launcher = cmp.Or(o.os, s.OS), cmp.Or(o.launcher, s.Launcher)
	for _, change := range o.changes {
		change(s)
	}
	if o.hugepages != nil {
		s.Hugepages = o.hugepages
	}
	s.Kubelet = o.kubelet
	dialect := expr.Nodeadm
	if underKarpenter(s) {
		dialect = expr.Karpenter
		s.Expressions.KubeReserved = karpenter.Reservations(o.kubelet.KubeReserved)
		s.Expressions.SystemReserved = karpenter.Reservations(o.kubelet.SystemReserved)
	}
	if o.expression != nil {
		s.Expressions.MaxPods = expr.Lenient(dialect, *o.expression)
	}
}

func underKarpenter(s *nodesize.Settings) bool {
	return platform.LauncherOf(s.Launcher).HasKubeletSpec || s.Launcher == "" && s.Estimate == nodesize.EstimateKarpenter
}

// validate refuses what is wrong under a launcher whatever else the files say.
func (o *Overrides) validate(launcher nodesize.Launcher) error {
	s := nodesize.Settings{Launcher: launcher}
	o.Apply(&s)
	sizer, err := nodesize.New(s)
	for _, f := range sizer.Findings() {
		if f.ID == finding.ExpressionRejected {
			return errors.New(f.Message())
		}
	}
	return err
}
