package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/internal/app"
	"github.com/nodesize/nodesize/internal/engine"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/internal/report"
)

func (p *program) fitCommand() *cobra.Command {
	var workload nodesize.Workload
	var daemons []string
	cmd := &cobra.Command{
		Use:   "fit --cpu QUANTITY --memory QUANTITY [TYPE or GLOB]...",
		Short: "Rank types by the cost of each pod of one size",
		Long: `Rank types by the cost of each pod of one size. With no type, it ranks those that plan offers.

Columns:
  PODS                                      how many fit on the smallest node to be expected
  LIMITED-BY                                what runs out first
  IDLE-CPU, IDLE-MEM, IDLE-DISK, IDLE-GPUS  what the pods and DaemonSets leave
  WASTE                                     the mean idle share of CPU, memory and accelerators
  USD/HOUR, USD/POD-HOUR                    the node's price, and that divided by its pods`,
		Example: "  nodesize fit --cpu 500m --memory 1Gi --vcpus-max 16\n" +
			"  nodesize fit --cpu 500m --memory 2Gi 'm7*' --daemons cpu=200m,memory=300Mi,pods=3",
		ValidArgsFunction: p.completeTypes,
	}
	flags := cmd.Flags()
	flags.Var(amountFlag(&workload.Pod.CPUMilli, engine.ParseCPU), "cpu", "each pod's CPU request")
	flags.Var(amountFlag(&workload.Pod.MemoryBytes, engine.ParseWhole), "memory", "each pod's memory request")
	flags.Var(amountFlag(&workload.Pod.EphemeralStorageBytes, engine.ParseWhole), "storage", "each pod's ephemeral-storage request")
	flags.Int64Var(&workload.Pod.GPUs, "gpus", 0, "each pod's GPUs")
	flags.StringVar((*string)(&workload.GPUResource), "gpu-resource", platform.NVIDIAGPU, "the `resource` that --gpus counts")
	flags.StringArrayVar(&daemons, "daemons", nil,
		"what DaemonSets take of each node, as `pairs`: cpu, memory, ephemeral-storage, gpus, pods")
	cmd.MarkFlagsOneRequired("cpu", "memory", "storage", "gpus")
	order := app.Order{Sort: app.FitKeys()[0]}
	addOrderFlags(cmd, &order, "least cost per pod, least waste, or most pods first", app.FitKeys())
	p.addListFlags(cmd, report.ForLists())
	requestFlags := addRequestFlags(cmd)
	addFilterFlags(cmd, &requestFlags.filter)

	cmd.RunE = func(_ *cobra.Command, args []string) error {
		paceCollector()
		for _, text := range daemons {
			if err := app.AddDaemons(&workload, text); err != nil {
				return fmt.Errorf("--daemons %w", err)
			}
		}
		p.noteNoEffect(cmd, "gpu-resource", workload.Pod.GPUs+workload.Daemons.GPUs == 0, "on the count without --gpus")
		request, err := p.request(requestFlags, args)
		if err != nil {
			return err
		}
		shown := order
		if shown.Top == 0 && p.format == report.Table {
			shown.Top = report.ScreenFits
		}
		ranking, err := app.Rank(request, workload, shown)
		if err != nil {
			return err
		}
		if err := report.WriteFits(p.stdout, p.view(order, nil), ranking); err != nil {
			return err
		}
		p.writeBeside(ranking.Findings)
		return verdict(request.Policy, ranking.Tally)
	}
	return cmd
}
