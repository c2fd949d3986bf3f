package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/expr"
	"github.com/nodesize/nodesize/expr/karpenter"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/kubelet"
)

// Overrides are the [Settings] that a user gave. Each wins over the files. The zero value changes nothing.
type Overrides struct {
	// Given holds what [Overrides.Set] was given, in order. The other fields follow from it.
	Given []GivenValue

	OS         nodesize.OS
	Launcher   nodesize.Launcher
	Expression *string

	region    string
	kubelet   kubelet.Config
	hugepages []nodesize.Hugepages
	changes   []func(*nodesize.Settings)
}

// GivenValue is one value of a setting, as it was typed.
type GivenValue struct {
	Setting
	Text string
}

// Set reads one value of a setting. Pairs add to those given before; any other value replaces its forerunner.
func (o *Overrides) Set(s Setting, text string) error {
	o.Given = append(o.Given, GivenValue{s, text})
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

// over returns the overrides laid over weaker ones.
func (o *Overrides) over(weaker Overrides) Overrides {
	if len(weaker.Given) == 0 {
		return *o
	}
	var both Overrides
	for _, v := range slices.Concat(weaker.Given, o.Given) {
		_ = both.Set(v.Setting, v.Text) // it was read before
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
	o.Expression = &text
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
	pairs, err := SplitPairs(text)
	for _, p := range pairs {
		page, pageErr := ParseWhole(strings.TrimPrefix(p.Name, "hugepages-"))
		total, totalErr := ParseWhole(p.Value)
		if bad := errors.Join(pageErr, totalErr); bad != nil {
			return fmt.Errorf("%s: %w", p, bad)
		}
		o.hugepages = append(o.hugepages, nodesize.Hugepages{PageBytes: page, TotalBytes: total})
	}
	return err
}

// Apply lays the overrides over settings from a file or from a node.
func (o *Overrides) Apply(s *nodesize.Settings) {
	s.OS, s.Launcher = cmp.Or(o.OS, s.OS), cmp.Or(o.Launcher, s.Launcher)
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
	if o.Expression != nil {
		s.Expressions.MaxPods = expr.Lenient(dialect, *o.Expression)
	}
}

func underKarpenter(s *nodesize.Settings) bool {
	return platform.LauncherOf(s.Launcher).HasKubeletSpec || s.Launcher == "" && s.Estimate == nodesize.EstimateKarpenter
}

// Validate refuses what is wrong under a launcher whatever else the files say.
func (o *Overrides) Validate(launcher nodesize.Launcher) error {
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
