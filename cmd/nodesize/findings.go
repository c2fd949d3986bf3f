package main

import (
	"iter"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/app"
	"github.com/nodesize/nodesize/internal/report"
)

func verdict(policy app.Policy, tally app.Tally) error {
	if policy.Fails(tally) {
		return errFindings
	}
	return nil
}

// conclude prints findings beside a command's results, and gives its verdict.
func (p *program) conclude(policy app.Policy, findings []finding.Finding) error {
	findings = policy.Filter(findings)
	p.writeBeside(app.Fold(findings))
	return verdict(policy, app.Count(findings))
}

// writeBeside prints findings on standard error.
func (p *program) writeBeside(findings []app.Folded) {
	for _, f := range findings {
		_ = report.WriteFinding(p.stderr, f, p.colourErrors) // there is nowhere else to say that this failed
	}
}

// writeFindings prints findings as a command's results.
func (p *program) writeFindings(f report.Format, batches iter.Seq[[]finding.Finding]) error {
	return report.Findings{Batches: batches, Colour: p.colourResults, Version: moduleVersion()}.Write(p.stdout, f)
}
