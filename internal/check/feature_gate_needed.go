package check

import "github.com/nodesize/nodesize/finding"

var checkFeatureGateNeeded = Check{
	ID: "feature-gate-needed", Severity: finding.Info,
	Title: "A feature gate is needed",
	Help:  "Karpenter takes expressions, static pools and overlays only with feature gates that are off by default.",
	OnSettings: func(s *Settings, report Report) {
		if expressions := s.karpenterExpressions(); len(expressions) > 0 && s.Launcher.HasKubeletSpec {
			report(finding.FeatureGateNeeded.At(expressions[0].Location,
				"Karpenter takes expressions only with the feature gate NodeClassCEL=true, which is off by default"))
		}
	},
}
