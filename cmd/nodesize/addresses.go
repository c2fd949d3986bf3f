package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/internal/app"
	"github.com/nodesize/nodesize/internal/report"
)

func (p *program) addressesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "addresses [TYPE or GLOB]... [FILE or FOLDER]...",
		Short: "Count the ENIs and subnet addresses that nodes hold",
		Long: `Count the ENIs and subnet addresses that nodes hold: their pods', and those that the CNI keeps
ready. For files it adds them up by group and by subnet.

Columns:
  PODS                        the pods on a node that need an address
  ENIS, PREFIXES, ADDRESSES   what one node holds of its subnets; a prefix is 16 addresses
  PODS-WITHOUT                the pods that get no address
  NODES                       a group's min/desired/max size
  AT-MIN, AT-DESIRED, AT-MAX  addresses at those sizes, from empty nodes to nodes with their pods
  USABLE, FREE                a subnet's addresses: all that AWS leaves, and those not in use`,
		Example:           "  nodesize addresses m5.large --pods 10\n  nodesize addresses cluster.yaml --cni-warm-ip-target 5",
		ValidArgsFunction: p.completeArguments,
	}
	pods := cmd.Flags().Int("pods", 0, "the pods on a node that are not on the host's network (default a full node's)")
	p.addListFlags(cmd, report.ForLists(report.Markdown))
	flags := addRequestFlags(cmd)
	addFilterFlags(cmd, &flags.filter)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		paceCollector()
		const mostPods = 1_000_000
		if !cmd.Flags().Changed("pods") {
			*pods = nodesize.FullNode
		} else if *pods < 0 || *pods > mostPods {
			return errors.New("--pods must be 0 to 1000000")
		}
		request, sizing, err := p.loadTyped(flags, args)
		if err != nil {
			return err
		}
		sizing.NoteUnsized()
		pools, summary := app.Pools(sizing, *pods, p.format.ForPeople())
		remarks := func() (text string) {
			for _, remark := range summary.Remarks {
				text += p.wrapped(remark) + "\n"
			}
			return text
		}
		view := p.view(app.Order{}, func() int { return p.roomAbove(summary.Findings) - strings.Count(remarks(), "\n") })
		if err := report.WritePools(p.stdout, view, pools, summary); err != nil {
			return err
		}
		fmt.Fprint(p.stderr, remarks())
		p.writeBeside(summary.Findings)
		return verdict(request.Policy, summary.Tally)
	}
	return cmd
}
