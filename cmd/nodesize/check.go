package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/nodegroup"
	"github.com/nodesize/nodesize/nodeshape"
)

func (a *app) checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "check [NODES.json]",
		Short:   "Find real nodes that came up smaller than predicted",
		Example: "  kubectl get nodes -o json | nodesize check\n  nodesize check nodes.yaml -f cluster.yaml --threshold 95",
		Args:    cobra.MaximumNArgs(1),
	}
	threshold := cmd.Flags().String("threshold", "90%", "the least `share` of an expected amount that passes: 90%, 90 or 0.9")
	settings, output, p := addSettingsFlags(cmd), addFormatFlag(cmd), addPolicyFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		percent, err := parsePercent(*threshold)
		if err != nil {
			return err
		}
		options, findings, err := a.checkOptions(settings)
		if err != nil {
			return err
		}
		nodes, err := a.readNodes(args)
		if err != nil {
			return err
		}
		options.MinPercent = percent
		report, err := nodeshape.Check(nodes, options)
		if err != nil {
			return err
		}
		findings = p.filter(append(findings, report.Findings...))
		if err := a.writeFindings(*output, findings); err != nil {
			return err
		}
		a.note("%s", summary(report, len(findings)))
		return p.verdict(findings)
	}
	return cmd
}

// blursExpectation are the findings about a file after which less, or something else, is expected of its nodes.
var blursExpectation = []nodesize.FindingID{
	nodesize.FindingNotSized, nodesize.FindingUnresolvedValue, nodesize.FindingUnknownKey,
	nodesize.FindingInvalidSetting, nodesize.FindingKubeletRefuses, nodesize.FindingScriptMayOverride,
}

func (a *app) checkOptions(settings *settingsFlags) (nodeshape.Options, []nodesize.Finding, error) {
	options := nodeshape.Options{Catalog: a.catalog, Adjust: settings.apply}
	config, err := a.load(settings)
	if err != nil || len(settings.files) == 0 {
		return options, nil, err
	}
	findings := config.Findings
	options.Groups = []nodegroup.Group{}
	for _, g := range config.Groups {
		options.Groups, findings = append(options.Groups, g.Group), append(findings, g.Findings...)
	}
	return options, slices.DeleteFunc(findings, func(f nodesize.Finding) bool { return !slices.Contains(blursExpectation, f.ID) }), nil
}

func (a *app) readNodes(args []string) (nodes []corev1.Node, err error) {
	name := "-"
	if len(args) > 0 {
		name = args[0]
	}
	err = a.withInput(name, func(r io.Reader) (err error) {
		nodes, err = nodeshape.ReadNodes(r)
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

func summary(report nodeshape.Report, findings int) string {
	skipped := 0
	var reasons []string
	for _, reason := range slices.Sorted(maps.Keys(report.Skipped)) {
		skipped += report.Skipped[reason]
		reasons = append(reasons, fmt.Sprintf("%d %s", report.Skipped[reason], reason))
	}
	line := fmt.Sprintf("Nodes: %d checked, %d skipped", report.Checked, skipped)
	if skipped > 0 {
		line += " (" + strings.Join(reasons, ", ") + ")"
	}
	return fmt.Sprintf("%s. Findings: %d.", line, findings)
}
