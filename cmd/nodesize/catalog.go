package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/catalogfile"
	"github.com/nodesize/nodesize/internal/engine"
	"github.com/nodesize/nodesize/internal/report"
	"github.com/nodesize/nodesize/nodeshape"
)

func (p *program) catalogCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "catalog",
		Short: "Show, refresh and calibrate the catalog of types and prices",
	}
	cmd.AddCommand(p.showCommand(), p.refreshCommand(), p.calibrateCommand())
	return cmd
}

func (p *program) showCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show [TYPE or GLOB]...",
		Short: "Print the catalog's types and prices, with their sources and dates",
		Long: `Print the catalog's types and prices, with their sources and dates. -o jsonl is a catalog file.

Columns:
  ENIS, IPS-PER-ENI   the network interfaces of the default card, and the IPv4 addresses of each
  MAKER, HOST         the CPU's maker; the hypervisor, or metal
  STORE-GB            the instance store
  EFA                 how many EFA interfaces it can have
  BRANCH-ENIS         how many pods can have security groups of their own
  EBS-LIMIT           how many EBS volumes it can attach
  MEASURED            the memory that a real node reported
  PRICE-FROM          the source of the price, where there are several`,
		Example:           "  nodesize catalog show 'm7g.*'\n  nodesize catalog show --vcpus 8 --memory 32 -o csv",
		ValidArgsFunction: p.completeTypes,
	}
	p.addListFlags(cmd, report.ForLists("jsonl"))
	var filter engine.TypeFilter
	addFilterFlags(cmd, &filter)
	cmd.RunE = func(_ *cobra.Command, patterns []string) error {
		if len(patterns) == 0 {
			patterns = []string{"*"}
		}
		var infos []instanceinfo.InstanceInfo
		for _, pattern := range patterns {
			matches, err := p.catalog.Glob(pattern)
			if err != nil {
				return err
			}
			infos = append(infos, matches...)
		}
		infos = slices.DeleteFunc(distinct(infos), func(info instanceinfo.InstanceInfo) bool { return !filter.Keeps(&info) })
		if len(infos) == 0 {
			return engine.ErrNoTypePasses
		}
		if p.format == "jsonl" {
			file, err := catalogfile.Excerpt(p.catalog, infos)
			if err == nil {
				_, err = p.stdout.Write(file.Bytes())
			}
			return err
		}
		list := report.Catalog(p.catalog, infos)
		list.NoHeaders = p.noHeaders
		if err := list.Write(p.stdout, p.format); err != nil {
			return err
		}
		from := p.catalog.Provenance()
		p.note("%d of %d types, as of %s. Sources: %s.", len(infos), p.catalog.Len(), from.Date, strings.Join(from.Sources, "; "))
		for _, source := range p.catalog.PriceSources(infos...) {
			p.note("US dollars an hour: %s.", source)
		}
		return nil
	}
	return cmd
}

// distinct keeps the first of each name.
func distinct(infos []instanceinfo.InstanceInfo) []instanceinfo.InstanceInfo {
	seen := map[string]bool{}
	return slices.DeleteFunc(infos, func(info instanceinfo.InstanceInfo) bool {
		repeated := seen[info.InstanceType]
		seen[info.InstanceType] = true
		return repeated
	})
}

func (p *program) calibrateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "calibrate [NODES.json]",
		Short:   "Write a catalog of the least memory that real nodes of each type report",
		Example: "  kubectl get nodes -o json | nodesize catalog calibrate --out measured.jsonl\n  nodesize size m5.large --catalog measured.jsonl",
		Args:    cobra.MaximumNArgs(1),
	}
	out := p.addCatalogOutput(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		nodes, err := p.readNodes(args)
		if err != nil {
			return err
		}
		measured, findings := nodeshape.Calibrate(nodes, p.catalog)
		verdict := p.conclude(engine.Policy{}, findings)
		if len(measured) == 0 {
			return fmt.Errorf("none of the %d nodes is a Linux node with a known instance type and a memory capacity", len(nodes))
		}
		from := instanceinfo.Provenance{Sources: []string{"memory capacity of real nodes"}, Date: today()}
		return cmp.Or(out.write(from, measured, nil), verdict)
	}
	return cmd
}

func today() string { return time.Now().UTC().Format(time.DateOnly) }
