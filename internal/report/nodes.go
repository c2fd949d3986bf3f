package report

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/app"
	"github.com/nodesize/nodesize/internal/quantity"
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

// Nodes lists the answer of `size`. With explain, each JSON object has its arithmetic.
func Nodes(nodes iter.Seq[app.Node], explain bool) List[app.Node] {
	return List[app.Node]{
		Rows: nodes, Table: nodeColumns(), CSV: nodeCSV(),
		Record: func(n *app.Node) any { return nodeRow(n, explain) },
	}
}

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
		{Title: "GROUP", Optional: true, Cell: func(n *node) string { return n.GroupLabel }},
		{Title: "TYPE", Cell: func(n *node) string { return n.Instance.InstanceType }},
		{Title: "VCPU", Cell: func(n *node) string { return cmp.Or(CountOrNone(n.Instance.VCPUs), unknownCell) }},
		{Title: "MEMORY", Cell: func(n *node) string {
			if mib := n.Instance.MemoryMiB; mib > 0 {
				return fmt.Sprintf("%.5gGi", float64(mib)/1024)
			}
			return unknownCell
		}},
		{Title: "PODS", Cell: func(n *node) string { return ifKnown(n.Basis.Pods, strconv.Itoa(n.MaxPods)) }},
		{Title: "RSV-CPU", Cell: func(n *node) string {
			return reservedCell(n.Basis.CPU, n.KubeReserved.CPUMilli, exactCPU)
		}},
		{Title: "RSV-MEM", Cell: func(n *node) string {
			return reservedCell(n.Basis.Memory, n.KubeReserved.MemoryBytes, exactBytes)
		}},
		{Title: "RSV-DISK", Cell: func(n *node) string {
			return reservedCell(n.Basis.EphemeralStorage, n.KubeReserved.EphemeralStorageBytes, exactBytes)
		}},
		{Title: "ALLOC-CPU", Cell: func(n *node) string { return ifKnown(n.Basis.CPU, exactCPU(n.Allocatable.CPUMilli)) }},
		{Title: "ALLOC-MEM", Cell: func(n *node) string {
			return ifKnown(n.Basis.Memory, quantity.Rounded(n.Allocatable.MemoryBytes))
		}},
		{Title: "FLOOR-MEM", Cell: func(n *node) string {
			return ifKnown(n.Basis.Memory, quantity.Rounded(n.AllocatableFloor.MemoryBytes))
		}},
		{Title: "ALLOC-DISK", Cell: func(n *node) string {
			return ifKnown(n.Basis.EphemeralStorage, quantity.Rounded(n.Allocatable.EphemeralStorageBytes))
		}},
		{Title: "MEM-BASIS", Cell: func(n *node) string { return string(n.Basis.Memory) }},
		{Title: "DEVICES", Optional: true, Cell: extendedResources},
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
