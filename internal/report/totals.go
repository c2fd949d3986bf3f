package report

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/internal/app"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/nodegroup"
)

// TotalRow is what a whole group offers at one of its sizes.
type TotalRow struct {
	At          string              `json:"at"`
	Nodes       int                 `json:"nodes"`
	Pods        int64               `json:"pods"`
	Allocatable corev1.ResourceList `json:"allocatable"`

	group   string
	amounts nodesize.Resources
}

func totalRows(totals *nodegroup.Totals) []TotalRow {
	if totals == nil {
		return nil
	}
	row := func(at string, t nodegroup.Total) TotalRow {
		return TotalRow{
			At: at, Nodes: t.Nodes, Pods: t.Pods,
			Allocatable: nodesize.ResourceList(t.Allocatable), amounts: t.Allocatable,
		}
	}
	return []TotalRow{row("min", totals.Min), row("desired", totals.Desired), row("max", totals.Max)}
}

// totals lists what groups offer at each of their sizes, for people.
func totals(groups []app.GroupTotals) List[TotalRow] {
	var rows []TotalRow
	for _, g := range groups {
		for _, row := range totalRows(&g.Totals) {
			row.group = g.GroupLabel
			rows = append(rows, row)
		}
	}
	return List[TotalRow]{Rows: slices.Values(rows), Table: []Column[TotalRow]{
		{Title: "GROUP", Elides: true, Cell: func(r *TotalRow) string { return r.group }},
		{Title: "AT", Cell: func(r *TotalRow) string { return r.At }},
		{Title: "NODES", Cell: func(r *TotalRow) string { return strconv.Itoa(r.Nodes) }},
		{Title: "PODS", Cell: func(r *TotalRow) string { return strconv.FormatInt(r.Pods, 10) }},
		{Title: "ALLOC-CPU", Cell: func(r *TotalRow) string { return quantity.Millicores(r.amounts.CPUMilli) }},
		{Title: "ALLOC-MEM", Cell: func(r *TotalRow) string { return quantity.Rounded(r.amounts.MemoryBytes) }},
		{Title: "ALLOC-DISK", Cell: func(r *TotalRow) string { return quantity.Rounded(r.amounts.EphemeralStorageBytes) }},
	}}
}
