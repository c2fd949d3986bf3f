package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/internal/spelling"
)

// fitRow is one object of `fit -o json`. Scripts depend on its keys.
type fitRow struct {
	InstanceType string              `json:"instanceType"`
	Group        string              `json:"group,omitempty"`
	Pods         int                 `json:"pods"`
	LimitedBy    corev1.ResourceName `json:"limitedBy,omitempty"`
	Idle         corev1.ResourceList `json:"idle"`
	// Waste is a share from 0 to 1.
	Waste float64 `json:"waste"`

	fit nodesize.Fit
}

func (a *app) fitCommand() *cobra.Command {
	var workload nodesize.Workload
	var daemons []string
	cmd := &cobra.Command{
		Use:               "fit --cpu QUANTITY --memory QUANTITY [TYPE or GLOB]...",
		Short:             "Count the pods of one size that each type safely holds, least waste first",
		Example:           "  nodesize fit --cpu 500m --memory 2Gi 'm7*' --daemons cpu=200m,memory=300Mi,pods=3",
		ValidArgsFunction: a.completeTypes,
	}
	flags := cmd.Flags()
	flags.Var(cpuFlag(&workload.Pod.CPUMilli), "cpu", "each pod's CPU request")
	flags.Var(bytesFlag(&workload.Pod.MemoryBytes), "memory", "each pod's memory request")
	flags.Var(bytesFlag(&workload.Pod.EphemeralStorageBytes), "storage", "each pod's ephemeral-storage request")
	flags.Int64Var(&workload.Pod.GPUs, "gpus", 0, "each pod's GPUs")
	flags.StringVar((*string)(&workload.GPUResource), "gpu-resource", "nvidia.com/gpu", "the `resource` that --gpus counts")
	flags.StringArrayVar(&daemons, "daemons", nil, "what DaemonSets take of each node, as `pairs`: cpu, memory, ephemeral-storage, gpus, pods")
	cmd.MarkFlagsOneRequired("cpu", "memory", "storage", "gpus")
	settings, output, p := addSettingsFlags(cmd), addFormatFlag(cmd), addPolicyFlags(cmd)

	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if err := parseDaemons(daemons, &workload); err != nil {
			return err
		}
		patterns := args
		if len(args) == 0 {
			patterns = []string{"*"}
		}
		s, err := a.sizeGroups(settings, patterns)
		if err == nil {
			err = s.requireTypes()
		}
		if err != nil {
			return err
		}
		rows, findings, err := a.rank(s, workload, args)
		if err != nil {
			return err
		}
		if err := fitReport(rows).write(a.stdout, *output); err != nil {
			return err
		}
		return a.conclude(p, findings)
	}
	return cmd
}

// rank leaves out, with their findings, the unusable types that only a glob matched: a search is not at fault for them.
func (a *app) rank(s *sizing, workload nodesize.Workload, args []string) ([]fitRow, []nodesize.Finding, error) {
	var rows []fitRow
	leftOut := map[string]bool{}
	for _, g := range s.groups {
		nodes := slices.DeleteFunc(g.Nodes, func(n nodesize.Node) bool {
			name := n.Instance.InstanceType
			if n.Usable() || !g.AnyType || slices.ContainsFunc(args, func(arg string) bool { return strings.EqualFold(strings.TrimSpace(arg), name) }) {
				return false
			}
			leftOut[name] = true
			return true
		})
		fits, err := nodesize.Rank(nodes, workload)
		if err != nil {
			return nil, nil, err
		}
		for _, f := range fits {
			rows = append(rows, newFitRow(g.Name, f, workload.GPUResource))
		}
	}
	slices.SortStableFunc(rows, func(a, b fitRow) int { return cmp.Compare(a.fit.Waste, b.fit.Waste) })
	if len(rows) == 0 || len(leftOut) == 0 {
		return rows, s.findings, nil
	}
	a.note("Left out %d types that would not join or whose size is unknown; `nodesize size` says why.", len(leftOut))
	return rows, slices.DeleteFunc(s.findings, func(f nodesize.Finding) bool { return leftOut[f.InstanceType] }), nil
}

func newFitRow(group string, f nodesize.Fit, gpus corev1.ResourceName) fitRow {
	idle := corev1.ResourceList{
		corev1.ResourceCPU:              quantity.OfMillicores(f.Idle.CPUMilli),
		corev1.ResourceMemory:           quantity.OfBytes(f.Idle.MemoryBytes),
		corev1.ResourceEphemeralStorage: quantity.OfBytes(f.Idle.EphemeralStorageBytes),
	}
	if f.Idle.GPUs > 0 {
		idle[gpus] = quantity.OfCount(f.Idle.GPUs)
	}
	return fitRow{f.Node.Instance.InstanceType, group, f.Pods, f.LimitedBy, idle, math.Round(f.Waste*1e4) / 1e4, f}
}

func parseDaemons(values []string, w *nodesize.Workload) error {
	pairs, err := splitPairs("daemons", values)
	if err != nil {
		return err
	}
	for _, p := range pairs {
		switch p.name {
		case "cpu":
			err = cpuFlag(&w.Daemons.CPUMilli).Set(p.value)
		case "memory":
			err = bytesFlag(&w.Daemons.MemoryBytes).Set(p.value)
		case "ephemeral-storage", "storage":
			err = bytesFlag(&w.Daemons.EphemeralStorageBytes).Set(p.value)
		case "gpus", string(w.GPUResource):
			err = bytesFlag(&w.Daemons.GPUs).Set(p.value)
		case "pods":
			if w.DaemonPods, err = strconv.Atoi(p.value); err != nil || w.DaemonPods < 0 {
				err = errors.New("not a whole number of 0 or more")
			}
		default:
			err = errors.New("the names are cpu, memory, ephemeral-storage, gpus and pods")
		}
		if err != nil {
			return fmt.Errorf("--daemons %s: %w", spelling.Quote(p.name+"="+p.value), err)
		}
	}
	return nil
}

func fitReport(rows []fitRow) report[fitRow] {
	type col = column[fitRow]
	instanceType := func(r *fitRow) string { return r.InstanceType }
	group := func(r *fitRow) string { return r.Group }
	pods := func(r *fitRow) string { return strconv.Itoa(r.Pods) }
	limit := func(r *fitRow) string { return string(r.LimitedBy) }
	idleCPU := func(r *fitRow) string { return quantity.Millicores(r.fit.Idle.CPUMilli) }
	idleGPUs := func(r *fitRow) string { return countOrNone(r.fit.Idle.GPUs) }
	return report[fitRow]{rows: rows, table: []col{
		{"GROUP", group, true}, {"TYPE", instanceType, false}, {"PODS", pods, false}, {"LIMITED-BY", limit, false}, {"IDLE-CPU", idleCPU, false},
		{"IDLE-MEM", func(r *fitRow) string { return quantity.Rounded(r.fit.Idle.MemoryBytes) }, false},
		{"IDLE-DISK", func(r *fitRow) string { return quantity.Rounded(r.fit.Idle.EphemeralStorageBytes) }, false},
		{"IDLE-GPUS", idleGPUs, true},
		{"WASTE", func(r *fitRow) string { return fmt.Sprintf("%.1f%%", 100*r.Waste) }, false},
	}, csv: []col{
		{title: "instanceType", cell: instanceType}, {title: "group", cell: group}, {title: "pods", cell: pods}, {title: "limitedBy", cell: limit},
		{title: "idle.cpu", cell: idleCPU},
		{title: "idle.memory", cell: func(r *fitRow) string { return csvQuantity(r.Idle, corev1.ResourceMemory) }},
		{title: "idle.ephemeral-storage", cell: func(r *fitRow) string { return csvQuantity(r.Idle, corev1.ResourceEphemeralStorage) }},
		{title: "idle.gpus", cell: idleGPUs},
		{title: "waste", cell: func(r *fitRow) string { return fmt.Sprint(r.Waste) }},
	}}
}
