package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/nodesize/nodesize/internal/app"
	"github.com/nodesize/nodesize/internal/report"
)

func (p *program) sizeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "size [TYPE or GLOB]... [FILE or FOLDER]...",
		Short: "Predict nodes: max pods, reservations and allocatable",
		Long: "Predict nodes: max pods, reservations and allocatable.\n\n" +
			"Type arguments supply the types where a file names none, and otherwise filter its types. A flag wins over a file.",
		Example: "  nodesize size m5.large --explain\n" +
			"  nodesize size 'm7*' --os bottlerocket --max-pods 110 --cni-prefix-delegation-enabled\n" +
			"  nodesize size cluster.yaml -o json",
		ValidArgsFunction: p.completeArguments,
	}
	flags, output := addRequestFlags(cmd), addFormatFlag(cmd, report.ForLists(report.Markdown))
	explain := cmd.Flags().Bool("explain", false, "show the arithmetic, and which setting won")
	var order app.Order
	addOrderFlags(cmd, &order, "by name, or by what is allocatable, most first", app.NodeKeys())
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		paceCollector()
		if *explain && !output.IsText() && !output.HoldsValues() {
			return fmt.Errorf("--explain has no %s form; use table, json or yaml", *output)
		}
		request, sizing, err := p.loadTyped(flags, args)
		if err != nil {
			return err
		}
		order.WithinFamilies = output.ForPeople()
		nodes, summary, err := sizing.Nodes(order)
		if err != nil {
			return err
		}
		if *explain && output.IsText() {
			err = report.WriteExplanations(p.stdout, nodes)
		} else {
			err = report.Nodes(nodes, *explain).Write(p.stdout, *output)
		}
		if err == nil && output.ForPeople() && !*explain && len(summary.Totals) > 0 {
			fmt.Fprintln(p.stdout)
			err = report.Totals(summary.Totals).Write(p.stdout, *output)
		}
		if err != nil {
			return err
		}
		if output.HoldsValues() && order.Top == 0 {
			p.writeBeside(summary.Unattached)
		} else {
			p.writeBeside(summary.Findings)
		}
		sizing.NoteUnsized()
		return verdict(request.Policy, summary.Tally)
	}
	return cmd
}
