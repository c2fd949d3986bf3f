package check

import (
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/layers"
)

var checkExpressionFallsBack = Check{
	ID: "expression-falls-back", Severity: finding.Error,
	Title:      "nodeadm ignores the expression",
	Help:       "maxPodsExpression fails, so the node boots with the ENI limit.",
	OnSettings: nodeadmCannotCompile,
	OnType:     nodeadmCannotEvaluate,
}

func nodeadmCannotCompile(s *Settings, report Report) {
	if v := s.Nodeadm; v != nil && v.CompileError() != nil {
		report(fallback(v, v.CompileError()))
	}
}

func nodeadmCannotEvaluate(n *Node, report Report) {
	if n.Fallback != nil && n.Nodeadm.CompileError() == nil {
		report(fallback(n.Nodeadm, n.Fallback))
	}
}

func fallback(v *layers.Value, err error) finding.Finding {
	return finding.ExpressionFallsBack.At(v.Location, "nodeadm will only log this and use the ENI limit: %v", err).
		Advise("Correct the expression, or remove it")
}
