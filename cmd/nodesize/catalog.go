package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/app"
	"github.com/nodesize/nodesize/internal/catalogfile"
	"github.com/nodesize/nodesize/internal/report"
	"github.com/nodesize/nodesize/nodeshape"
)

func (p *program) catalogCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "catalog",
		Short: "Show, refresh and calibrate instance data",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(p.showCommand(), p.refreshCommand(), p.calibrateCommand())
	return cmd
}

func (p *program) showCommand() *cobra.Command {
	output := report.Table
	cmd := &cobra.Command{
		Use:               "show [TYPE or GLOB]...",
		Short:             "Print instance data and prices, with their sources and dates",
		ValidArgsFunction: p.completeTypes,
	}
	addChoice(cmd, &output, "output", "o", "the output format; jsonl is a catalog file", "table", "wide", "json", "yaml", "csv", "jsonl")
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
		infos = distinct(infos)
		if output == "jsonl" {
			file, err := catalogfile.Excerpt(p.catalog, infos)
			if err == nil {
				_, err = p.stdout.Write(file.Bytes())
			}
			return err
		}
		if err := report.Catalog(p.catalog, infos).Write(p.stdout, output); err != nil {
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
		Short:   "Write a catalog of the smallest memory capacity that real nodes of each type report",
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
		verdict := p.conclude(app.Policy{}, findings)
		if len(measured) == 0 {
			return fmt.Errorf("none of the %d nodes is a Linux node with a known instance type and a memory capacity", len(nodes))
		}
		from := instanceinfo.Provenance{Sources: []string{"memory capacity of real nodes"}, Date: today()}
		return cmp.Or(out.write(from, measured, nil), verdict)
	}
	return cmd
}

func today() string { return time.Now().UTC().Format(time.DateOnly) }
