package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/natefinch/atomic"
	"github.com/spf13/cobra"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/nodeshape"
)

func (a *app) catalogCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "catalog",
		Short: "Show, refresh and calibrate instance data",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.showCommand(), a.refreshCommand(), a.calibrateCommand())
	return cmd
}

func (a *app) showCommand() *cobra.Command {
	output := formatTable
	cmd := &cobra.Command{
		Use:               "show [TYPE or GLOB]...",
		Short:             "Print instance data, with its sources and date",
		ValidArgsFunction: a.completeTypes,
	}
	addChoice(cmd, &output, "output", "o", "the output format; jsonl is a catalog file", "table", "json", "yaml", "csv", "jsonl")
	cmd.RunE = func(_ *cobra.Command, patterns []string) error {
		if len(patterns) == 0 {
			patterns = []string{"*"}
		}
		var infos []instanceinfo.InstanceInfo
		for _, pattern := range patterns {
			matches, err := a.catalog.Glob(pattern)
			if err != nil {
				return err
			}
			infos = append(infos, matches...)
		}
		infos = distinct(infos)
		from := a.catalog.Provenance()
		if output == "jsonl" {
			return instanceinfo.Write(a.stdout, from, infos)
		}
		if err := catalogReport(infos).write(a.stdout, output); err != nil {
			return err
		}
		a.note("%d of %d types, as of %s. Sources: %s.", len(infos), a.catalog.Len(), from.Date, strings.Join(from.Sources, "; "))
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

func catalogReport(infos []instanceinfo.InstanceInfo) report[instanceinfo.InstanceInfo] {
	type row = instanceinfo.InstanceInfo
	r := report[row]{rows: infos}
	add := func(title, key string, cell func(*row) string) {
		r.table, r.csv = append(r.table, column[row]{title, cell, true}), append(r.csv, column[row]{title: key, cell: cell})
	}
	add("TYPE", "instanceType", func(i *row) string { return i.InstanceType })
	add("ENIS", "defaultMaxENIs", func(i *row) string { return strconv.Itoa(i.DefaultMaxENIs) })
	add("IPS-PER-ENI", "ipv4AddressesPerInterface", func(i *row) string { return strconv.Itoa(i.IPv4AddressesPerInterface) })
	add("VCPUS", "vcpus", func(i *row) string { return countOrNone(i.VCPUs) })
	add("MEMORY-MIB", "memoryMiB", func(i *row) string { return countOrNone(i.MemoryMiB) })
	add("ARCH", "architecture", func(i *row) string { return string(i.Architecture) })
	add("MAKER", "cpuManufacturer", func(i *row) string { return i.CPUManufacturer })
	add("HOST", "host", func(i *row) string {
		if i.BareMetal {
			return "metal"
		}
		return string(i.Hypervisor)
	})
	add("STORE-GB", "instanceStorageGB", func(i *row) string { return countOrNone(i.InstanceStorageGB) })
	add("ACCELERATORS", "accelerators", func(i *row) string {
		return strings.TrimSpace(countOrNone(i.GPUs+i.NeuronDevices+i.OtherAccelerators) + " " + i.AcceleratorName)
	})
	add("EFA", "efaInterfaces", func(i *row) string { return countOrNone(i.EFAInterfaces) })
	add("BRANCH-ENIS", "branchENIs", func(i *row) string { return countOrNone(i.BranchENIs) })
	add("MEASURED", "measuredMemory", func(i *row) string {
		if i.MeasuredMemoryKiB == 0 {
			return ""
		}
		return quantity.Bytes(i.MeasuredMemoryKiB << 10)
	})
	return r
}

func (a *app) calibrateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "calibrate [NODES.json]",
		Short:   "Write a catalog of the smallest memory capacity that real nodes of each type report",
		Example: "  kubectl get nodes -o json | nodesize catalog calibrate --out measured.jsonl\n  nodesize size m5.large --catalog measured.jsonl",
		Args:    cobra.MaximumNArgs(1),
	}
	out := addOutFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		nodes, err := a.readNodes(args)
		if err != nil {
			return err
		}
		measured, findings := nodeshape.Calibrate(nodes, a.catalog)
		verdict := a.conclude(new(policy), findings)
		if len(measured) == 0 {
			return fmt.Errorf("none of the %d nodes is a Linux node with a known instance type and a memory capacity", len(nodes))
		}
		from := instanceinfo.Provenance{Sources: []string{"memory capacity of real nodes"}, Date: today()}
		return cmp.Or(a.writeCatalog(*out, from, measured), verdict)
	}
	return cmd
}

func today() string { return time.Now().UTC().Format(time.DateOnly) }

func addOutFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("out", "-", "the catalog `file` to replace, atomically; - is standard output")
}

func (a *app) writeCatalog(name string, from instanceinfo.Provenance, infos []instanceinfo.InstanceInfo) error {
	if name == "-" {
		return instanceinfo.Write(a.stdout, from, infos)
	}
	var content bytes.Buffer
	if err := instanceinfo.Write(&content, from, infos); err != nil {
		return err
	}
	// Replace what a link points at, and never a device.
	target, err := filepath.EvalSymlinks(name)
	isNew := err != nil
	if isNew {
		target = name
	} else if stat, err := os.Stat(target); err == nil && !stat.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", name)
	}
	if err := atomic.WriteFile(target, &content); err != nil {
		return fmt.Errorf("writing %s: %w", name, err)
	}
	a.note("Wrote %d types to %s.", len(infos), name)
	if isNew {
		return os.Chmod(target, 0o644) // it was made as a private temporary file
	}
	return nil
}
