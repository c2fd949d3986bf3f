package report

import (
	"fmt"
	"io"
	"iter"
	"net/netip"
	"slices"
	"strconv"

	"github.com/nodesize/nodesize/internal/app"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/nodeconfig"
)

// AddressRow is one object of `addresses -o json`. Scripts depend on its keys.
type AddressRow struct {
	InstanceType       string `json:"instanceType"`
	Group              string `json:"group,omitempty"`
	File               string `json:"file,omitempty"`
	Pods               int    `json:"pods"`
	ENIs               int    `json:"enis"`
	Prefixes           int    `json:"prefixes,omitempty"`
	SubnetAddresses    int    `json:"subnetAddresses"`
	PodsWithoutAddress int    `json:"podsWithoutAddress"`
	Unverified         bool   `json:"unverified,omitempty"`

	GroupTotals []app.AddressTotal `json:"groupTotals,omitempty"`
	Subnets     []SubnetRow        `json:"subnets,omitempty"`
}

// SubnetRow is what all the groups of a subnet take from it.
type SubnetRow struct {
	ID        string               `json:"id,omitempty"`
	Zone      string               `json:"zone,omitempty"`
	CIDR      netip.Prefix         `json:"cidr"`
	Assumed   bool                 `json:"assumed,omitempty"`
	Usable    int64                `json:"usable"`
	Available *int                 `json:"available,omitempty"`
	Min       nodeconfig.Addresses `json:"min"`
	Desired   nodeconfig.Addresses `json:"desired"`
	Max       nodeconfig.Addresses `json:"max"`
}

func addressRow(p *app.Pool) any {
	row := AddressRow{
		InstanceType: p.InstanceType, Group: p.Group.Name, File: p.Group.File, Pods: p.Pods, ENIs: p.ENIs, Prefixes: p.Prefixes,
		SubnetAddresses: p.SubnetAddresses, PodsWithoutAddress: p.PodsWithoutAddress, Unverified: p.Unverified,
		GroupTotals: p.Group.Totals,
	}
	for _, s := range p.Group.Subnets {
		row.Subnets = append(row.Subnets, SubnetRow{
			ID: s.ID, Zone: s.Zone, CIDR: s.CIDR, Assumed: s.Assumed != "", Usable: s.Usable,
			Available: s.Available, Min: s.Min, Desired: s.Desired, Max: s.Max,
		})
	}
	return row
}

// WritePools writes the answer of `addresses`: its nodes, and for people its groups and subnets.
func WritePools(w io.Writer, v View, pools iter.Seq[app.Pool], summary *app.AddressSummary) error {
	type pool = app.Pool
	return overview[pool]{
		List:         poolList(pools),
		group:        func(p *pool) (int, string) { return p.Group.Index, p.Group.Label },
		instanceType: func(p *pool) string { return p.InstanceType },
		figures: []figure[pool]{
			{title: "PODS", text: whole, value: func(p *pool) int64 { return int64(p.Pods) }},
			{title: "ENIS", text: whole, value: func(p *pool) int64 { return int64(p.ENIs) }},
			{title: "PREFIXES", text: countOrNone[int64], value: func(p *pool) int64 { return int64(p.Prefixes) }},
			{
				title: "ADDRESSES", least: "fewest addresses", most: "most addresses", text: whole,
				value: func(p *pool) int64 { return int64(p.SubnetAddresses) },
			},
			{
				title: "PODS-WITHOUT", most: "most pods without an address", text: countOrNone[int64],
				value: func(p *pool) int64 { return int64(p.PodsWithoutAddress) },
			},
		},
	}.write(w, v, func() []list { return []list{groupAddresses(summary.Groups), subnetAddresses(summary.Subnets)} })
}

func poolList(pools iter.Seq[app.Pool]) List[app.Pool] {
	instanceType := func(p *app.Pool) string { return p.InstanceType }
	pods := func(p *app.Pool) string { return strconv.Itoa(p.Pods) }
	enis := func(p *app.Pool) string { return strconv.Itoa(p.ENIs) }
	addresses := func(p *app.Pool) string { return strconv.Itoa(p.SubnetAddresses) }
	return List[app.Pool]{
		Rows: pools, Record: addressRow,
		Table: []Column[app.Pool]{
			{Title: "GROUP", Optional: true, Elides: true, Cell: func(p *app.Pool) string { return p.Group.Label }},
			{Title: "TYPE", Cell: instanceType},
			{Title: "PODS", Cell: pods},
			{Title: "ENIS", Cell: enis},
			{Title: "PREFIXES", Optional: true, Cell: func(p *app.Pool) string { return countOrNone(p.Prefixes) }},
			{Title: "ADDRESSES", Cell: addresses},
			{Title: "PODS-WITHOUT", Optional: true, Cell: func(p *app.Pool) string { return countOrNone(p.PodsWithoutAddress) }},
		},
		CSV: []Column[app.Pool]{
			{Title: "instanceType", Cell: instanceType},
			{Title: "group", Cell: func(p *app.Pool) string { return p.Group.Name }},
			{Title: "pods", Cell: pods},
			{Title: "enis", Cell: enis},
			{Title: "prefixes", Cell: func(p *app.Pool) string { return strconv.Itoa(p.Prefixes) }},
			{Title: "subnetAddresses", Cell: addresses},
			{Title: "podsWithoutAddress", Cell: func(p *app.Pool) string { return strconv.Itoa(p.PodsWithoutAddress) }},
		},
	}
}

func fromEmpty(a nodeconfig.Addresses) string {
	if a.Empty == a.WithPods {
		return strconv.FormatInt(a.Empty, 10)
	}
	return fmt.Sprintf("%d to %d", a.Empty, a.WithPods)
}

func groupAddresses(groups []app.GroupAddresses) List[app.GroupAddresses] {
	type group = app.GroupAddresses
	columns := []Column[group]{
		{Title: "GROUP", Elides: true, Cell: func(g *group) string { return g.Label }},
		{Title: "NODES", Cell: func(g *group) string {
			return fmt.Sprintf("%d/%d/%d", g.Totals[0].Nodes, g.Totals[1].Nodes, g.Totals[2].Nodes)
		}},
	}
	for i, title := range []string{"AT-MIN", "AT-DESIRED", "AT-MAX"} {
		columns = append(columns, Column[group]{
			Title: title, Cell: func(g *group) string { return fromEmpty(g.Totals[i].Addresses) },
		})
	}
	return List[group]{Rows: slices.Values(groups), Table: columns}
}

func subnetAddresses(subnets []app.Subnet) List[app.Subnet] {
	return List[app.Subnet]{Rows: slices.Values(subnets), Table: []Column[app.Subnet]{
		{Title: "SUBNET", Cell: func(s *app.Subnet) string { return s.CIDR.String() }},
		{Title: "ID", Optional: true, Spare: 2, Cell: func(s *app.Subnet) string { return s.ID }},
		{Title: "ZONE", Optional: true, Cell: func(s *app.Subnet) string { return s.Zone }},
		{Title: "USABLE", Cell: func(s *app.Subnet) string { return strconv.FormatInt(s.Usable, 10) }},
		{Title: "FREE", Optional: true, Cell: func(s *app.Subnet) string {
			if s.Available == nil {
				return ""
			}
			return strconv.Itoa(*s.Available)
		}},
		{Title: "AT-MIN", Spare: 3, Cell: func(s *app.Subnet) string { return fromEmpty(s.Min) }},
		{Title: "AT-DESIRED", Cell: func(s *app.Subnet) string { return fromEmpty(s.Desired) }},
		{Title: "AT-MAX", Cell: func(s *app.Subnet) string { return fromEmpty(s.Max) }},
		{Title: "GROUPS", Elides: true, Spare: 1, Cell: func(s *app.Subnet) string { return spelling.First(s.GroupLabels, 4) }},
	}}
}
