package check

import (
	"errors"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/layers"
	"github.com/nodesize/nodesize/maxpods"
)

var checkExpressionRejected = Check{
	ID: "expression-rejected", Severity: finding.Error,
	Title:      "Karpenter rejects the expression",
	Help:       "The EC2NodeClass is invalid, and launches no node.",
	OnSettings: karpenterCannotCompile,
	OnType:     karpenterCannotEvaluate,
}

// karpenterExpressions lists those in effect, for max pods and for reservations.
func (s *Settings) karpenterExpressions() []*layers.Value {
	var expressions []*layers.Value
	if v := s.SpecPods; v != nil && v.Rule == layers.PodsExpression {
		expressions = append(expressions, v)
	}
	for _, key := range s.Keys() {
		if v := s.Winner(key); v != nil && v.Rule == layers.ReservationExpression {
			expressions = append(expressions, v)
		}
	}
	return expressions
}

func karpenterCannotCompile(s *Settings, report Report) {
	for _, v := range s.karpenterExpressions() {
		if err := v.CompileError(); err != nil {
			report(rejection(v, err))
		}
	}
}

// karpenterCannotEvaluate leaves a missing fact to incomplete-instance-data.
func karpenterCannotEvaluate(n *Node, report Report) {
	if n.Rejected != nil && n.Rejected.CompileError() == nil && !errors.Is(n.Rejection, maxpods.ErrIncomplete) {
		report(rejection(n.Rejected, n.Rejection))
	}
}

func rejection(v *layers.Value, err error) finding.Finding {
	return finding.ExpressionRejected.At(v.Location, "No node is launched with %s: %v", v.Key, err).
		Advise("Correct the expression")
}
