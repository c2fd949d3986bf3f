package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/app"
	"github.com/nodesize/nodesize/internal/quantity"
)

// FitRow is one object of `fit -o json`. Scripts depend on its keys.
type FitRow struct {
	InstanceType string              `json:"instanceType"`
	Group        string              `json:"group,omitempty"`
	Pods         int                 `json:"pods"`
	LimitedBy    corev1.ResourceName `json:"limitedBy,omitempty"`
	Idle         corev1.ResourceList `json:"idle"`
	// Waste is a share from 0 to 1.
	Waste float64 `json:"waste"`
	// The node's price and each pod's share of it are left out where unknown.
	USDPerHour    float64                   `json:"usdPerHour,omitempty"`
	USDPerPodHour float64                   `json:"usdPerPodHour,omitempty"`
	PriceSource   *instanceinfo.PriceSource `json:"priceSource,omitempty"`
}

// ScreenFits is how many fits the format [Table] shows, unless the user asks for a number.
const ScreenFits = 15

// WriteFits writes the answer of `fit`.
func WriteFits(w io.Writer, v View, ranking *app.Ranking) error {
	fits := fitList(ranking)
	fits.NoHeaders = v.NoHeaders
	if v.Order.Top == 0 {
		fits.rowsBeyond = ranking.CutOff
	}
	if err := fits.Write(w, v.Format); err != nil || !v.Format.ForPeople() || v.NoHeaders {
		return err
	}
	return writePriceSources(w, v.Format, ranking)
}

func fitList(ranking *app.Ranking) List[app.Fit] {
	type col = Column[app.Fit]
	instanceType := func(f *app.Fit) string { return f.InstanceType }
	pods := func(f *app.Fit) string { return strconv.Itoa(f.Pods) }
	limit := func(f *app.Fit) string { return string(f.LimitedBy) }
	idleCPU := func(f *app.Fit) string { return quantity.Millicores(f.Idle.CPUMilli) }
	idleGPUs := func(f *app.Fit) string { return countOrNone(f.Idle.GPUs) }
	return List[app.Fit]{
		Rows:   ranking.Fits,
		Record: func(f *app.Fit) any { return fitRow(f, ranking.GPUResource) },
		Table: []col{
			{Title: "GROUP", Optional: true, Elides: true, Cell: func(f *app.Fit) string { return f.Group.Label }},
			{Title: "TYPE", Cell: instanceType},
			{Title: "PODS", Cell: pods},
			{Title: "LIMITED-BY", Elides: true, Cell: limit},
			{Title: "IDLE-CPU", Spare: 2, Cell: idleCPU},
			{Title: "IDLE-MEM", Spare: 1, Cell: func(f *app.Fit) string { return quantity.Rounded(f.Idle.MemoryBytes) }},
			{Title: "IDLE-DISK", Spare: 4, Cell: func(f *app.Fit) string { return quantity.Rounded(f.Idle.EphemeralStorageBytes) }},
			{Title: "IDLE-GPUS", Spare: 3, Optional: true, Cell: idleGPUs},
			{Title: "WASTE", Cell: func(f *app.Fit) string { return fmt.Sprintf("%.1f%%", 100*waste(f)) }},
			{Title: "USD/HOUR", Cell: func(f *app.Fit) string { return cmp.Or(dollars(f.USDPerHour, 4), unknownCell) }},
			{Title: "USD/POD-HOUR", Cell: func(f *app.Fit) string {
				if f.Pods == 0 {
					return ""
				}
				return cmp.Or(dollars(f.USDPerPodHour(), 5), unknownCell)
			}},
		},
		CSV: []col{
			{Title: "instanceType", Cell: instanceType},
			{Title: "group", Cell: func(f *app.Fit) string { return f.Group.Name }},
			{Title: "pods", Cell: pods},
			{Title: "limitedBy", Cell: limit},
			{Title: "idle.cpu", Cell: idleCPU},
			{Title: "idle.memory", Cell: func(f *app.Fit) string { return exactBytes(f.Idle.MemoryBytes) }},
			{Title: "idle.ephemeral-storage", Cell: func(f *app.Fit) string { return exactBytes(f.Idle.EphemeralStorageBytes) }},
			{Title: "idle.gpus", Cell: idleGPUs},
			{Title: "waste", Cell: func(f *app.Fit) string { return fmt.Sprint(waste(f)) }},
			{Title: "usdPerHour", Cell: func(f *app.Fit) string { return dollars(f.USDPerHour, -1) }},
			{Title: "usdPerPodHour", Cell: func(f *app.Fit) string { return dollars(usdPerPodHour(f), -1) }},
			{Title: "priceSource", Cell: priceSource},
		},
	}
}

func writePriceSources(w io.Writer, format Format, ranking *app.Ranking) error {
	var sources []string
	for f := range ranking.Fits {
		if source := priceSource(&f); source != "" && !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
	}
	if sources == nil {
		return nil
	}
	line := "At " + Printable(strings.Join(sources, " and ")) + "."
	if format == Table {
		line = Wrap(line, ScreenColumns, "")
	}
	_, err := fmt.Fprintf(w, "\n%s\n", line)
	return err
}

func priceSource(f *app.Fit) string {
	if f.PriceSource == nil {
		return ""
	}
	return f.PriceSource.String()
}

// usdPerPodHour drops the last digits of a division, which are noise.
func usdPerPodHour(f *app.Fit) float64 { return math.Round(f.USDPerPodHour()*1e12) / 1e12 }

func exactBytes(bytes int64) string { return new(quantity.OfBytes(bytes)).String() }

func waste(f *app.Fit) float64 { return math.Round(f.Waste*1e4) / 1e4 }

func fitRow(f *app.Fit, gpus corev1.ResourceName) FitRow {
	idle := corev1.ResourceList{
		corev1.ResourceCPU:              quantity.OfMillicores(f.Idle.CPUMilli),
		corev1.ResourceMemory:           quantity.OfBytes(f.Idle.MemoryBytes),
		corev1.ResourceEphemeralStorage: quantity.OfBytes(f.Idle.EphemeralStorageBytes),
	}
	if f.Idle.GPUs > 0 {
		idle[gpus] = quantity.OfCount(f.Idle.GPUs)
	}
	return FitRow{
		InstanceType: f.InstanceType, Group: f.Group.Name, Pods: f.Pods, LimitedBy: f.LimitedBy, Idle: idle, Waste: waste(f),
		USDPerHour: f.USDPerHour, USDPerPodHour: usdPerPodHour(f), PriceSource: f.PriceSource,
	}
}
