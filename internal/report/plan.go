package report

import (
	"io"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/app"
	"github.com/nodesize/nodesize/plan"
)

// PlanRecord is the object of `plan -o json`. Scripts depend on its keys.
type PlanRecord struct {
	// Incomplete says that some files were not read. Caveats has that and every other reason why the fleet may be too small.
	Incomplete           bool       `json:"incomplete,omitempty"`
	Caveats              []string   `json:"caveats,omitempty"`
	Today                *app.Today `json:"today,omitempty"`
	USDPerHour           float64    `json:"usdPerHour"`
	TightUSDPerHour      float64    `json:"tightUsdPerHour"`
	LowerBoundUSDPerHour float64    `json:"lowerBoundUsdPerHour"`
	ArmUSDPerHour        float64    `json:"armUsdPerHour,omitempty"`
	// PendingPods is absent for a tight fleet, which is not tried.
	PendingPods   *float64 `json:"pendingPods,omitempty"`
	PodsOnFargate int      `json:"podsOnFargate,omitempty"`
	// Prices says where the prices are from.
	Prices          []string          `json:"prices"`
	SubnetAddresses int               `json:"subnetAddresses,omitempty"`
	Spend           plan.Spend        `json:"spend"`
	Nodes           []PlanNodes       `json:"nodes"`
	SingleType      []PlanType        `json:"singleType"`
	Unplaced        []plan.Unplaced   `json:"unplaced"`
	Findings        []finding.Finding `json:"findings"`
}

// PlanType is some nodes of one type.
type PlanType struct {
	InstanceType string  `json:"instanceType"`
	Group        string  `json:"group,omitempty"`
	Count        int     `json:"count"`
	USDPerHour   float64 `json:"usdPerHour"`
}

// PlanNodes is equal nodes. The price and the pods are those of one.
type PlanNodes struct {
	PlanType
	Zone string         `json:"zone,omitempty"`
	Pods map[string]int `json:"pods"`
}

// WritePlan writes a fleet. The formats for a terminal leave out the findings, and [Table] tries to keep to that many lines.
func WritePlan(w io.Writer, format Format, f *app.Fleet, lines int) error {
	if format.ForPeople() {
		return writePlanPage(w, format, f, lines)
	}
	record := PlanRecord{
		Incomplete: f.Incomplete, Caveats: f.Caveats, Today: f.Today, PodsOnFargate: f.PodsOnFargate,
		USDPerHour: f.USDPerHour, TightUSDPerHour: f.TightUSDPerHour, LowerBoundUSDPerHour: f.LowerBoundUSDPerHour,
		ArmUSDPerHour: f.ArmUSDPerHour, Prices: priceSources(f.Prices), SubnetAddresses: f.SubnetAddresses, Spend: f.Spend,
		Nodes: []PlanNodes{}, SingleType: []PlanType{},
		Unplaced: append([]plan.Unplaced{}, f.Unplaced...), Findings: append([]finding.Finding{}, f.Findings...),
	}
	if f.Trials > 0 {
		record.PendingPods = &f.PendingPods
	}
	for _, n := range f.Nodes {
		info := &n.Node.Instance
		kind := PlanType{InstanceType: info.InstanceType, Group: f.Groups[n.Group].Name, Count: n.Count, USDPerHour: info.USDPerHour}
		record.Nodes = append(record.Nodes, PlanNodes{kind, n.Zone, n.Pods})
	}
	for _, s := range f.SingleType {
		record.SingleType = append(record.SingleType,
			PlanType{
				InstanceType: s.Node.Instance.InstanceType, Group: f.Groups[s.Group].Name,
				Count: s.Count, USDPerHour: s.USDPerHour,
			})
	}
	return WriteValue(w, format, record)
}
