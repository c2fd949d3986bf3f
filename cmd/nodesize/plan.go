package main

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nodesize/nodesize/internal/app"
	"github.com/nodesize/nodesize/internal/engine"
	"github.com/nodesize/nodesize/internal/report"
	"github.com/nodesize/nodesize/plan"
)

func (p *program) planCommand() *cobra.Command {
	var planRequest app.PlanRequest
	var manifests []string
	cmd := &cobra.Command{
		Use:   "plan -w MANIFESTS... [TYPE or GLOB]...",
		Short: "Find cheap nodes that run Kubernetes manifests",
		Long: `Find cheap nodes that run Kubernetes manifests, among the types given or the groups of -f.

Columns:
  NODES, USD/HOUR, USD/MONTH  how many nodes of the type, and the price of them all
  PODS, WORKLOADS             the pods on those nodes beside DaemonSets, and whose they are
  OVER-FLEET                  how much more a fleet of that one type costs`,
		Example: "  nodesize plan -w k8s/ --min-nodes 3\n" +
			"  helm template shop ./chart | nodesize plan -w - -f cluster.yaml --replicas max",
		ValidArgsFunction: p.completeTypes,
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&manifests, "workloads", "w", nil,
		"a `file` or folder of manifests; - is standard input; may be repeated")
	flags.Var(parsed{"share", func(text string) (err error) {
		planRequest.Headroom, err = parseShare(text)
		planRequest.Tight = true
		return err
	}}, "headroom", "pack tightly, with this much of each node free, such as 10% (default a fleet that the scheduler fills)")
	addChoice(cmd, &planRequest.Survive, "survive", "", "the pods still fit after this loss", plan.AnyNode, plan.AnyZone)
	flags.IntVar(&planRequest.Zones, "zones", 0, "how many zones there are (default the groups' own, or 3)")
	flags.IntVar(&planRequest.MinNodes, "min-nodes", 1, "the least number of nodes")
	flags.IntVar(&planRequest.MaxTypes, "max-types", 0, "the most instance types in the fleet (default any number)")
	addChoice(cmd, &planRequest.Replicas, "replicas", "",
		"which end of each autoscaler's range to plan for (default the manifest's own count)",
		plan.MinReplicas, plan.MaxReplicas)
	flags.BoolVar(&planRequest.NoDefaultDaemons, "no-default-daemons", false,
		"do not assume aws-node, kube-proxy, CoreDNS or the add-ons of -f")
	requestFlags, output := addRequestFlags(cmd), addFormatFlag(cmd, report.ForPages())

	cmd.RunE = func(_ *cobra.Command, args []string) error {
		limitMemory(400 << 20) // which keeps the process under 500 MiB
		// The shell turns -w *.yaml into one value and many arguments.
		types, paths, err := p.sortArguments(args)
		if err != nil {
			return err
		}
		if len(manifests)+len(paths) == 0 {
			return errors.New("no manifests: give a file or a folder with -w, or -w - for standard input")
		}
		request, err := p.request(requestFlags, types)
		if err != nil {
			return err
		}
		input := engine.Input{
			Tree: p.tree, Paths: slices.Concat(manifests, paths), Project: requestFlags.project, Renderer: runRenderer,
		}
		if planRequest.Manifests, err = request.OpenManifests(p.ctx, input); err != nil {
			return err
		}
		fleet, err := app.Plan(request, planRequest)
		if err != nil {
			return err
		}
		findings := engine.Fold(fleet.Findings)
		if err := report.WritePlan(p.stdout, *output, fleet, p.roomAbove(findings)); err != nil {
			return err
		}
		if output.IsText() {
			p.writeBeside(findings)
		}
		return verdict(request.Policy, engine.Count(fleet.Findings))
	}
	return cmd
}

// parseShare reads a share such as 10% or 0.1.
func parseShare(text string) (float64, error) {
	number, isPercent := strings.CutSuffix(strings.TrimSpace(text), "%")
	share, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if isPercent {
		share /= 100
	}
	if err != nil || !(share >= 0 && share < 1) {
		return 0, errors.New("must be a share from 0 to below 100%, such as 10% or 0.1")
	}
	return share, nil
}
