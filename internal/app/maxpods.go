package app

import (
	"errors"
	"slices"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/expr"
	"github.com/nodesize/nodesize/internal/engine"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/maxpods"
)

// Calculation is what `max-pods` is asked.
type Calculation struct {
	InstanceType string
	// Uncapped leaves out the ceiling of 110 or 250.
	Uncapped bool
	// Expression, if not nil, is evaluated in place of the formula.
	Expression *string
	Dialect    expr.Dialect
}

// CalculatorSettings returns the settings that [MaxPods] reads: those of max-pods-calculator.sh, and a few that it lacked.
func CalculatorSettings() []engine.Setting {
	return slices.DeleteFunc(engine.Settings(), func(s engine.Setting) bool {
		return !slices.Contains([]string{
			"cni-prefix-delegation-enabled", "cni-custom-networking-enabled", "cni-max-eni", "cni-version",
			"cni-ipv6", "cni-pod-eni", "reserved-enis", "os",
		}, s.Name)
	})
}

// MaxPods returns the number of max-pods-calculator.sh, or an expression's.
func MaxPods(r engine.Request, c Calculation) (int, error) {
	info, err := r.Catalog.Lookup(c.InstanceType)
	if err != nil {
		return 0, err
	}
	var s nodesize.Settings
	r.Overrides.Apply(&s)
	windows := platform.OSOf(s.OS).AdvertisesAddresses
	if c.Expression == nil {
		options := maxpods.Options{CNI: s.CNI, ReservedENIs: s.ReservedENIs, Windows: windows, Ceiling: !c.Uncapped}
		result, err := maxpods.Compute(info, options)
		if errors.Is(err, maxpods.ErrNoENILeft) {
			r.Notef("No ENI is left for pods, so only those on the host's network can run.")
			err = nil
		}
		return result.Pods, err
	}

	compiled, err := expr.Compile(c.Dialect, *c.Expression)
	if err != nil {
		return 0, err
	}
	if s.CNI != (maxpods.CNI{Version: s.CNI.Version}) || c.Dialect == expr.Nodeadm && (windows || s.ReservedENIs != 0) {
		r.Notef("Some settings have no effect: a %s expression does not see them.", c.Dialect)
	}
	// The expression gets the max_pods that its owner would give it.
	if c.Dialect == expr.Nodeadm {
		return compiled.MaxPods(info, maxpods.Standard(info))
	}
	sizer, err := nodesize.New(nodesize.Settings{OS: s.OS, ReservedENIs: s.ReservedENIs, Estimate: nodesize.EstimateKarpenter})
	if err != nil {
		return 0, err
	}
	stock, err := sizer.Size(info)
	if err != nil {
		return 0, err
	}
	return compiled.MaxPods(info, stock.MaxPods)
}
