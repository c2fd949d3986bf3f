package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/internal/app"
	"github.com/nodesize/nodesize/internal/engine"
	"github.com/nodesize/nodesize/internal/nodelist"
	"github.com/nodesize/nodesize/internal/report"
	"github.com/nodesize/nodesize/nodeshape"
)

func (p *program) checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "check [NODES.json]",
		Short:   "Find real nodes that came up smaller than predicted",
		Example: "  kubectl get nodes -o json | nodesize check\n  nodesize check nodes.yaml -f cluster.yaml --threshold 95",
		Args:    cobra.MaximumNArgs(1),
	}
	threshold := cmd.Flags().String("threshold", "90%", "the least `share` of an expected amount that passes: 90%, 90 or 0.9")
	addFormatFlag(cmd, report.ForFindings())
	flags := addRequestFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		percent, err := parsePercent(*threshold)
		if err != nil {
			return err
		}
		request, err := p.request(flags, nil)
		if err != nil {
			return err
		}
		checked, err := app.Check(request, func() ([]corev1.Node, error) { return p.readNodes(args) }, percent)
		if err != nil {
			return err
		}
		if err := p.writeFindings(report.OneBatch(checked.Findings)); err != nil {
			return err
		}
		p.note("%s", summary(checked))
		return verdict(request.Policy, engine.Count(checked.Findings))
	}
	return cmd
}

func (p *program) readNodes(args []string) (nodes []corev1.Node, err error) {
	paceCollector()
	name := "-"
	if len(args) > 0 {
		name = args[0]
	} else if p.isInteractive {
		return nil, errors.New("no nodes: pipe in `kubectl get nodes -o json`, or name a file that holds its output")
	}
	err = p.withInput(name, func(r io.Reader) (err error) {
		nodes, err = nodelist.ReadCompact(r)
		return err
	})
	return nodes, err
}

// parsePercent reads a bare number up to 1 as a share, since nobody means a threshold below 1%.
func parsePercent(text string) (float64, error) {
	number, hasSign := strings.CutSuffix(text, "%")
	percent, err := strconv.ParseFloat(number, 64)
	if !hasSign && percent <= 1 {
		percent *= 100
	}
	if err != nil || !(percent > 0 && percent <= 100) {
		return 0, fmt.Errorf("--threshold %.40q: must be above 0%% and at most 100%%", text)
	}
	return percent, nil
}

func summary(checked nodeshape.Report) string {
	skipped := 0
	var reasons []string
	for _, reason := range slices.Sorted(maps.Keys(checked.Skipped)) {
		skipped += checked.Skipped[reason]
		reasons = append(reasons, fmt.Sprintf("%d %s", checked.Skipped[reason], reason))
	}
	line := fmt.Sprintf("Nodes: %d checked, %d skipped", checked.Checked, skipped)
	if skipped > 0 {
		line += " (" + strings.Join(reasons, ", ") + ")"
	}
	return fmt.Sprintf("%s. Findings: %d.", line, len(checked.Findings))
}
