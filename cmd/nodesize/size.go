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
		Long: `Predict nodes: max pods, reservations and allocatable.

Types that you give supply those that a file lacks, and otherwise filter its own. A flag wins over
a file. Where the rows do not fit a screen, each group gets its ranges and the types that stand out.

Columns:
  VCPU, MEMORY                      what EC2 advertises
  PODS                              max pods
  RSV-CPU, RSV-MEM, RSV-DISK        the kubelet's kubeReserved
  ALLOC-CPU, ALLOC-MEM, ALLOC-DISK  allocatable, which is what pods can request
  FLOOR-MEM                         allocatable memory on the smallest node to be expected
  MEM-BASIS                         whether the type's memory was measured, or is an estimate
  DEVICES                           GPUs, hugepages and other extended resources
  PROBLEM                           why the row's figures are not those of a working node
  AT, NODES                         a group's min, desired or max size, for its totals`,
		Example: "  nodesize size m5.large --explain\n" +
			"  nodesize size 'm7*' --os bottlerocket --max-pods 110 --cni-prefix-delegation-enabled\n" +
			"  nodesize size --vcpus 4 --memory-min 16 --cpu-architecture arm64\n" +
			"  nodesize size cluster.yaml -o json",
		ValidArgsFunction: p.completeArguments,
	}
	p.addListFlags(cmd, report.ForLists(report.Markdown))
	explain := cmd.Flags().Bool("explain", false, "show the arithmetic, and which setting won")
	var order app.Order
	addOrderFlags(cmd, &order, "by name, or by what is allocatable, most first", app.NodeKeys())
	flags := addRequestFlags(cmd)
	addFilterFlags(cmd, &flags.filter)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		paceCollector()
		if *explain && !p.format.IsText() && !p.format.HoldsValues() {
			return fmt.Errorf("--explain has no %s form; use table, json or yaml", p.format)
		}
		request, sizing, err := p.loadTyped(flags, args)
		if err != nil {
			return err
		}
		order.WithinFamilies = p.format.ForPeople()
		nodes, summary, err := app.Nodes(sizing, order)
		if err != nil {
			return err
		}
		sizing.NoteUnsized()
		if *explain && p.format.IsText() {
			err = report.WriteExplanations(p.stdout, nodes)
		} else {
			view := p.view(order, func() int { return p.roomAbove(summary.Findings) })
			err = report.WriteNodes(p.stdout, view, nodes, summary, *explain)
		}
		if err != nil {
			return err
		}
		if p.format.HoldsValues() && order.Top == 0 {
			p.writeBeside(summary.Unattached)
		} else {
			p.writeBeside(summary.Findings)
		}
		return verdict(request.Policy, summary.Tally)
	}
	return cmd
}
