package main

import (
	"iter"
	"slices"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/engine"
	"github.com/nodesize/nodesize/internal/report"
)

// findingsLines is how much of the screen a table gives up to the findings under it, if they need it.
const findingsLines = 10

func verdict(policy engine.Policy, tally engine.Tally) error {
	if policy.Fails(tally) {
		return errFindings
	}
	return nil
}

// conclude prints findings beside a command's results, and gives its verdict.
func (p *program) conclude(policy engine.Policy, findings []finding.Finding) error {
	findings = policy.Filter(findings)
	p.writeBeside(engine.Fold(findings))
	return verdict(policy, engine.Count(findings))
}

// layout keeps to that many lines in the default table, and is whole in any other format.
func (p *program) layout(o *output, lines int) report.Layout {
	layout := report.Layout{Columns: p.columnsOf(o), Colour: o.colour}
	if p.format == report.Table {
		layout.Lines = lines
	}
	return layout
}

// writeBeside prints findings on standard error, on the rest of the screen. After results that overran it, they get another.
func (p *program) writeBeside(findings []engine.Folded) {
	lines := p.linesLeft()
	if lines <= 0 {
		lines = report.ScreenLines
	}
	_ = p.layout(p.stderr, lines).Write(p.stderr, findings) // there is nowhere else to say that this failed
}

// roomAbove is how many lines results may take, if these findings are to follow. Info findings take only what is left over.
func (p *program) roomAbove(findings []engine.Folded) int {
	grave := slices.DeleteFunc(slices.Clone(findings), func(f engine.Folded) bool { return f.Severity == finding.Info })
	lines := p.layout(p.stderr, findingsLines).Height(grave)
	if len(grave) < len(findings) {
		lines++
	}
	return p.linesLeft() - lines
}

// writeFindings prints findings as a command's results, and leaves a line for its summary.
func (p *program) writeFindings(batches iter.Seq[[]finding.Finding]) error {
	layout := func() report.Layout { return p.layout(p.stdout, max(p.linesLeft()-1, findingsLines)) }
	return report.Findings{Batches: batches, Layout: layout, Version: moduleVersion()}.Write(p.stdout, p.format)
}
