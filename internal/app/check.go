package app

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/engine"
	"github.com/nodesize/nodesize/nodegroup"
	"github.com/nodesize/nodesize/nodeshape"
)

// Check holds real nodes against what the request predicts. It reads them only once the files have been read.
// The report's findings are those that the policy lets count, and start with the files' own.
func Check(r engine.Request, readNodes func() ([]corev1.Node, error), minPercent float64) (nodeshape.Report, error) {
	config, err := r.Read()
	if err != nil {
		return nodeshape.Report{}, err
	}
	options := nodeshape.Options{Catalog: r.Catalog, Adjust: r.Overrides.Apply, MinPercent: minPercent, Now: time.Now()}
	findings := config.Findings
	if r.Files != nil {
		options.Groups = []nodegroup.Group{}
		for _, g := range config.Groups {
			findings, g.Name = append(findings, g.Findings...), cmp.Or(g.NameOnNodes, g.Name)
			if slices.ContainsFunc(g.Findings, changesPrediction) {
				options.PartlyKnownGroups = append(options.PartlyKnownGroups, g.Group)
			} else {
				options.Groups = append(options.Groups, g.Group)
			}
		}
	}
	findings = slices.DeleteFunc(findings, func(f finding.Finding) bool { return !changesPrediction(f) })

	nodes, err := readNodes()
	if err != nil {
		return nodeshape.Report{}, err
	}
	report, err := nodeshape.Check(nodes, options)
	report.Findings = r.Policy.Filter(append(findings, report.Findings...))
	return report, err
}

// changesPrediction is true of the findings about a file after which less, or something else, is expected of its nodes.
func changesPrediction(f finding.Finding) bool {
	return slices.Contains([]finding.ID{
		finding.NotSized, finding.UnresolvedValue, finding.UnknownKey,
		finding.InvalidSetting, finding.KubeletRefuses, finding.ScriptMayOverride,
		finding.UnreadableFile,
	}, f.ID)
}
