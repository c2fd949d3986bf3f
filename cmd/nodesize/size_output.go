package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/nodeconfig"
	"github.com/nodesize/nodesize/nodegroup"
)

// nodeRow is one object of `size -o json`. Scripts depend on its keys.
type nodeRow struct {
	InstanceType      string              `json:"instanceType"`
	Group             string              `json:"group,omitempty"`
	File              string              `json:"file,omitempty"`
	OS                nodesize.OS         `json:"os"`
	Launcher          nodesize.Launcher   `json:"launcher"`
	MaxPods           *int                `json:"maxPods,omitempty"`
	KubeReserved      corev1.ResourceList `json:"kubeReserved"`
	SystemReserved    corev1.ResourceList `json:"systemReserved"`
	EvictionThreshold corev1.ResourceList `json:"evictionThreshold"`
	Capacity          corev1.ResourceList `json:"capacity"`
	Allocatable       corev1.ResourceList `json:"allocatable"`
	AllocatableFloor  corev1.ResourceList `json:"allocatableFloor"`
	Basis             nodesize.Bases      `json:"basis"`
	Labels            map[string]string   `json:"labels"`
	GroupTotals       []totalRow          `json:"groupTotals,omitempty"`
	Findings          []nodesize.Finding  `json:"findings"`
	Explanation       []nodesize.Step     `json:"explanation,omitempty"`

	node *nodesize.Node
}

// rows returns a row for each node, and the findings that are in no row.
func (s *sizing) rows(p *policy, explain bool) (rows []nodeRow, rest []nodesize.Finding) {
	shown := map[nodesize.Finding]bool{}
	for _, g := range s.groups {
		byType := map[string][]nodesize.Finding{}
		for _, f := range g.Findings {
			if f.ID == nodesize.FindingUnknownInstanceType {
				continue // it has no node
			}
			byType[f.InstanceType] = append(byType[f.InstanceType], f)
		}
		for i := range g.Nodes {
			n := &g.Nodes[i]
			row := nodeRow{
				InstanceType: n.Instance.InstanceType, Group: g.Name, File: g.File, OS: n.OS(), Launcher: n.Launcher(),
				KubeReserved: nodesize.ResourceList(n.KubeReserved), SystemReserved: nodesize.ResourceList(n.SystemReserved),
				EvictionThreshold: nodesize.ResourceList(n.EvictionThreshold),
				Capacity:          n.CapacityList(), Allocatable: n.AllocatableList(), AllocatableFloor: n.AllocatableFloorList(),
				Basis: n.Basis, Labels: n.Labels(), GroupTotals: totalRows(g), node: n,
				Findings: p.filter(slices.Concat(byType[""], byType[n.Instance.InstanceType])),
			}
			if n.Basis.Pods != nodesize.Unknown {
				row.MaxPods = &n.MaxPods
			}
			if explain {
				row.Explanation = n.Explain()
			}
			for _, f := range row.Findings {
				shown[f] = true
			}
			rows = append(rows, row)
		}
	}
	return rows, slices.DeleteFunc(slices.Clone(s.findings), func(f nodesize.Finding) bool { return shown[f] })
}

// sortWithinFamilies puts neighbouring rows of one family in order of size, which their names do not give.
func sortWithinFamilies(rows []nodeRow) {
	for len(rows) > 0 {
		first := rows[0]
		end := slices.IndexFunc(rows, func(r nodeRow) bool {
			return r.Group != first.Group || r.File != first.File || r.node.Instance.Family() != first.node.Instance.Family()
		})
		if end < 0 {
			end = len(rows)
		}
		slices.SortStableFunc(rows[:end], func(a, b nodeRow) int {
			x, y := &a.node.Instance, &b.node.Instance
			return cmp.Or(cmp.Compare(x.VCPUs, y.VCPUs), cmp.Compare(x.MemoryMiB, y.MemoryMiB))
		})
		rows = rows[end:]
	}
}

const unknownCell = "?"

func nodeReport(rows []nodeRow) report[nodeRow] {
	type col = column[nodeRow]
	const cpu, memory, disk = corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage
	// forPeople rounds the amounts that are not whole MiB.
	forPeople := func(title string, name corev1.ResourceName, list func(*nodeRow) corev1.ResourceList, missing string) col {
		return col{title: title, cell: func(r *nodeRow) string {
			q, ok := list(r)[name]
			switch {
			case ok && name == cpu:
				return q.String()
			case ok && missing == unknownCell:
				return quantity.Rounded(q.Value())
			case ok:
				return q.String()
			case r.Capacity[name].Format == "":
				return unknownCell
			}
			return missing
		}}
	}
	reserved := func(r *nodeRow) corev1.ResourceList { return r.KubeReserved }
	capacity := func(r *nodeRow) corev1.ResourceList { return r.Capacity }
	allocatable := func(r *nodeRow) corev1.ResourceList { return r.Allocatable }
	floor := func(r *nodeRow) corev1.ResourceList { return r.AllocatableFloor }
	pods := func(missing string) func(*nodeRow) string {
		return func(r *nodeRow) string {
			if r.MaxPods == nil {
				return missing
			}
			return strconv.Itoa(*r.MaxPods)
		}
	}
	severalFiles := slices.ContainsFunc(rows, func(r nodeRow) bool { return r.File != rows[0].File })

	out := report[nodeRow]{rows: rows, table: []col{
		{title: "GROUP", optional: true, cell: func(r *nodeRow) string {
			if r.Group == "" && severalFiles {
				return r.File
			}
			return r.Group
		}},
		{title: "TYPE", cell: func(r *nodeRow) string { return r.InstanceType }},
		{title: "VCPU", cell: func(r *nodeRow) string { return cmp.Or(countOrNone(r.node.Instance.VCPUs), unknownCell) }},
		{title: "MEMORY", cell: func(r *nodeRow) string {
			if mib := r.node.Instance.MemoryMiB; mib > 0 {
				return fmt.Sprintf("%.5gGi", float64(mib)/1024)
			}
			return unknownCell
		}},
		{title: "PODS", cell: pods(unknownCell)},
		forPeople("RSV-CPU", cpu, reserved, "0"), forPeople("RSV-MEM", memory, reserved, "0"), forPeople("RSV-DISK", disk, reserved, "0"),
		forPeople("ALLOC-CPU", cpu, allocatable, unknownCell), forPeople("ALLOC-MEM", memory, allocatable, unknownCell),
		forPeople("SAFE-MEM", memory, floor, unknownCell), forPeople("ALLOC-DISK", disk, allocatable, unknownCell),
		{title: "MEM-BASIS", cell: func(r *nodeRow) string { return string(r.Basis.Memory) }},
		{title: "DEVICES", optional: true, cell: func(r *nodeRow) string { return extendedResources(r.Allocatable) }},
	}, csv: []col{
		{title: "instanceType", cell: func(r *nodeRow) string { return r.InstanceType }},
		{title: "group", cell: func(r *nodeRow) string { return r.Group }},
		{title: "maxPods", cell: pods("")},
	}}
	for _, list := range []struct {
		name string
		of   func(*nodeRow) corev1.ResourceList
	}{
		{"kubeReserved", reserved}, {"systemReserved", func(r *nodeRow) corev1.ResourceList { return r.SystemReserved }},
		{"capacity", capacity}, {"allocatable", allocatable}, {"allocatableFloor", floor},
	} {
		for _, name := range []corev1.ResourceName{cpu, memory, disk} {
			out.csv = append(out.csv, col{title: list.name + "." + string(name), cell: func(r *nodeRow) string { return csvQuantity(list.of(r), name) }})
		}
	}
	out.csv = append(out.csv,
		col{title: "basis.memory", cell: func(r *nodeRow) string { return string(r.Basis.Memory) }},
		col{title: "devices", cell: func(r *nodeRow) string { return extendedResources(r.Allocatable) }},
		col{title: "findings", cell: func(r *nodeRow) string {
			var ids []string
			for _, f := range r.Findings {
				ids = append(ids, string(f.ID))
			}
			return strings.Join(ids, " ")
		}})
	return out
}

// csvQuantity writes a negative amount without a suffix, so that a spreadsheet reads a number and not a formula.
func csvQuantity(list corev1.ResourceList, name corev1.ResourceName) string {
	switch q, ok := list[name]; {
	case !ok:
		return ""
	case q.Sign() < 0:
		return q.AsDec().String()
	default:
		return q.String()
	}
}

func extendedResources(list corev1.ResourceList) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(list)) {
		if q := list[name]; strings.Contains(string(name), "/") || strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix) {
			pairs = append(pairs, fmt.Sprintf("%s=%s", name, &q))
		}
	}
	return strings.Join(pairs, " ")
}

// totalRow is what a whole group offers at one of its sizes.
type totalRow struct {
	At          string              `json:"at"`
	Nodes       int                 `json:"nodes"`
	Pods        int64               `json:"pods"`
	Allocatable corev1.ResourceList `json:"allocatable"`

	group   string
	amounts nodesize.Resources
}

func totalRows(g nodeconfig.Sized) []totalRow {
	if g.Totals == nil || len(g.Nodes) == 0 {
		return nil
	}
	row := func(at string, t nodegroup.Total) totalRow {
		return totalRow{at, t.Nodes, t.Pods, nodesize.ResourceList(t.Allocatable), g.Name, t.Allocatable}
	}
	return []totalRow{row("min", g.Totals.Min), row("desired", g.Totals.Desired), row("max", g.Totals.Max)}
}

func writeTotals(w io.Writer, groups []nodeconfig.Sized) error {
	var rows []totalRow
	for _, g := range groups {
		rows = append(rows, totalRows(g)...)
	}
	if len(rows) > 0 {
		fmt.Fprintln(w)
	}
	return writeTable(w, rows, []column[totalRow]{
		{title: "GROUP", cell: func(r *totalRow) string { return r.group }},
		{title: "AT", cell: func(r *totalRow) string { return r.At }},
		{title: "NODES", cell: func(r *totalRow) string { return strconv.Itoa(r.Nodes) }},
		{title: "PODS", cell: func(r *totalRow) string { return strconv.FormatInt(r.Pods, 10) }},
		{title: "ALLOC-CPU", cell: func(r *totalRow) string { return quantity.Millicores(r.amounts.CPUMilli) }},
		{title: "ALLOC-MEM", cell: func(r *totalRow) string { return quantity.Rounded(r.amounts.MemoryBytes) }},
		{title: "ALLOC-DISK", cell: func(r *totalRow) string { return quantity.Rounded(r.amounts.EphemeralStorageBytes) }},
	})
}
