package report

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/app"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/maxpods"
)

// NodeRow is one object of `size -o json`. Scripts depend on its keys.
type NodeRow struct {
	nodesize.Record
	GroupTotals []TotalRow `json:"groupTotals,omitempty"`
}

func nodeRow(n *app.Node, explain bool) *NodeRow {
	row := &NodeRow{n.Record(), totalRows(n.Totals)}
	// The group's findings are the node's own, less those ignored, and with their places.
	row.Group, row.File, row.Findings = n.Group, n.File, append([]finding.Finding{}, n.Findings...)
	if explain {
		row.Explanation = n.Explain()
	}
	return row
}

// WriteNodes writes the answer of `size`. With explain, each JSON object has its arithmetic.
func WriteNodes(w io.Writer, v View, nodes iter.Seq[app.Node], summary *app.SizeSummary, explain bool) error {
	return overview[app.Node]{
		List: List[app.Node]{
			Rows: nodes, Table: nodeColumns(), CSV: nodeCSV(),
			Record: func(n *app.Node) any { return nodeRow(n, explain) },
		},
		group:        func(n *app.Node) (int, string) { return n.GroupIndex, n.GroupLabel },
		instanceType: func(n *app.Node) string { return n.Instance.InstanceType },
		problem:      problemOf,
		figures:      nodeFigures(),
	}.write(w, v, func() []list { return []list{totals(summary.Totals)} })
}

func problemOf(n *app.Node) string {
	switch err := n.Err(); {
	case err == nil:
		return ""
	case errors.Is(err, maxpods.ErrIncomplete):
		return "size unknown"
	}
	return "cannot boot"
}

func nodeFigures() []figure[app.Node] {
	type node = app.Node
	return []figure[node]{
		{title: "VCPU", spare: 1, text: whole, value: func(n *node) int64 { return int64(n.Instance.VCPUs) }},
		{title: "PODS", least: "fewest pods", most: "most pods", text: whole, value: func(n *node) int64 { return int64(n.MaxPods) }},
		{title: "ALLOC-CPU", text: exactCPU, value: func(n *node) int64 { return n.Allocatable.CPUMilli }},
		{title: "ALLOC-MEM", least: "least memory for pods", text: quantity.Rounded, value: func(n *node) int64 { return n.Allocatable.MemoryBytes }},
		{title: "FLOOR-MEM", spare: 3, text: quantity.Rounded, value: func(n *node) int64 { return n.AllocatableFloor.MemoryBytes }},
		{title: "ALLOC-DISK", spare: 2, text: quantity.Rounded, value: func(n *node) int64 { return n.Allocatable.EphemeralStorageBytes }},
		{
			least: "smallest share of memory for pods", text: func(percent int64) string { return whole(percent) + "%" },
			value: func(n *node) int64 { return 100 * (n.Allocatable.MemoryBytes >> 20) / max(n.Instance.MemoryMiB, 1) },
		},
	}
}

func whole(n int64) string { return strconv.FormatInt(n, 10) }

const unknownCell = "?"

// ifKnown hides a figure that has no basis.
func ifKnown(basis nodesize.Basis, figure string) string {
	if basis == nodesize.Unknown {
		return unknownCell
	}
	return figure
}

// reservedCell shows a reservation exactly. None is 0 only where the resource is known.
func reservedCell(basis nodesize.Basis, amount int64, format func(int64) string) string {
	if amount == 0 {
		return ifKnown(basis, "0")
	}
	return format(amount)
}

func exactCPU(milli int64) string { return new(quantity.OfMillicores(milli)).String() }

func nodeColumns() []Column[app.Node] {
	type node = app.Node
	return []Column[node]{
		{Title: "GROUP", Optional: true, Elides: true, Cell: func(n *node) string { return n.GroupLabel }},
		{Title: "TYPE", Cell: func(n *node) string { return n.Instance.InstanceType }},
		{Title: "VCPU", Spare: 2, Cell: func(n *node) string { return cmp.Or(countOrNone(n.Instance.VCPUs), unknownCell) }},
		{Title: "MEMORY", Spare: 3, Cell: func(n *node) string {
			if mib := n.Instance.MemoryMiB; mib > 0 {
				return fmt.Sprintf("%.5gGi", float64(mib)/1024)
			}
			return unknownCell
		}},
		{Title: "PODS", Cell: func(n *node) string { return ifKnown(n.Basis.Pods, strconv.Itoa(n.MaxPods)) }},
		{Title: "RSV-CPU", Spare: 6, Cell: func(n *node) string {
			return reservedCell(n.Basis.CPU, n.KubeReserved.CPUMilli, exactCPU)
		}},
		{Title: "RSV-MEM", Spare: 4, Cell: func(n *node) string {
			return reservedCell(n.Basis.Memory, n.KubeReserved.MemoryBytes, exactBytes)
		}},
		{Title: "RSV-DISK", Spare: 7, Cell: func(n *node) string {
			return reservedCell(n.Basis.EphemeralStorage, n.KubeReserved.EphemeralStorageBytes, exactBytes)
		}},
		{Title: "ALLOC-CPU", Cell: func(n *node) string { return ifKnown(n.Basis.CPU, exactCPU(n.Allocatable.CPUMilli)) }},
		{Title: "ALLOC-MEM", Cell: func(n *node) string {
			return ifKnown(n.Basis.Memory, quantity.Rounded(n.Allocatable.MemoryBytes))
		}},
		{Title: "FLOOR-MEM", Spare: 1, Cell: func(n *node) string {
			return ifKnown(n.Basis.Memory, quantity.Rounded(n.AllocatableFloor.MemoryBytes))
		}},
		{Title: "ALLOC-DISK", Cell: func(n *node) string {
			return ifKnown(n.Basis.EphemeralStorage, quantity.Rounded(n.Allocatable.EphemeralStorageBytes))
		}},
		{Title: "MEM-BASIS", Spare: 5, Cell: func(n *node) string { return string(n.Basis.Memory) }},
		{Title: "DEVICES", Optional: true, Spare: 1, Cell: extendedResources},
		{Title: "PROBLEM", Optional: true, Cell: problemOf},
	}
}

func nodeCSV() []Column[app.Node] {
	type node = app.Node
	columns := []Column[node]{
		{Title: "instanceType", Cell: func(n *node) string { return n.Instance.InstanceType }},
		{Title: "group", Cell: func(n *node) string { return n.Group }},
		{Title: "maxPods", Cell: func(n *node) string {
			if n.Basis.Pods == nodesize.Unknown {
				return ""
			}
			return strconv.Itoa(n.MaxPods)
		}},
	}
	amounts := func(key string, of func(*node) corev1.ResourceList) {
		for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage} {
			cell := func(n *node) string { return csvQuantity(of(n), name) }
			columns = append(columns, Column[node]{Title: key + "." + string(name), Cell: cell})
		}
	}
	amounts("kubeReserved", func(n *node) corev1.ResourceList { return nodesize.ResourceList(n.KubeReserved) })
	amounts("systemReserved", func(n *node) corev1.ResourceList { return nodesize.ResourceList(n.SystemReserved) })
	amounts("capacity", (*node).CapacityList)
	amounts("allocatable", (*node).AllocatableList)
	amounts("allocatableFloor", (*node).AllocatableFloorList)
	return append(columns,
		Column[node]{Title: "basis.memory", Cell: func(n *node) string { return string(n.Basis.Memory) }},
		Column[node]{Title: "devices", Cell: extendedResources},
		Column[node]{Title: "findings", Cell: func(n *node) string {
			var ids []string
			for _, f := range n.Findings {
				ids = append(ids, string(f.ID))
			}
			return strings.Join(ids, " ")
		}},
		Column[node]{Title: "maxVolumes", Cell: func(n *node) string { return volumesCell(n.MaxVolumes(1)) }},
		Column[node]{Title: "maxVolumesFloor", Cell: func(n *node) string { return volumesCell(n.MaxVolumesFloor()) }})
}

func volumesCell(volumes int, known bool) string {
	if !known {
		return ""
	}
	return strconv.Itoa(volumes)
}

func extendedResources(n *app.Node) string {
	var pairs []string
	for name, q := range n.AllocatableList() {
		if strings.Contains(string(name), "/") || strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix) {
			pairs = append(pairs, string(name)+"="+q.String())
		}
	}
	slices.Sort(pairs)
	return strings.Join(pairs, " ")
}
