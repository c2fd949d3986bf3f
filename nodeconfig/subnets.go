package nodeconfig

import (
	"net/netip"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
	"github.com/nodesize/nodesize/nodeconfig/internal/subnets"
)

// Subnet is what the groups that share a subnet take from it.
type Subnet struct {
	// ID and Zone are empty if no file gives them.
	ID, Zone string
	CIDR     netip.Prefix
	// Assumed, for a subnet that no file lists, is a sentence on where it comes from.
	Assumed string
	// Usable is its addresses less the five that AWS keeps.
	Usable int64
	// Available, unless nil, is how many were free when it was described.
	Available *int
	// Groups holds indexes of [Config.Groups].
	Groups            []int
	Min, Desired, Max Addresses
}

// Addresses is how many a set of nodes takes with no pods, and with their pods.
type Addresses struct {
	Empty    int64 `json:"empty"`
	WithPods int64 `json:"withPods"`
}

// CheckSubnets returns a subnet-too-small finding for each set of groups that outgrows the subnets which it shares.
// A group counts only if its sizes, its CNI's settings and all its subnets are known. docs/addresses.md has the rules.
func (c *Config) CheckSubnets() []finding.Finding {
	return c.judge(c.sharingSubnets(nodesize.FullNode), subnets.Check)
}

// Launched is Count nodes of the group with that index in [Config.Groups], each of which holds the Pool.
type Launched struct {
	Group, Count int
	Pool         nodesize.Pool
}

// CheckFleet is [Config.CheckSubnets] for these nodes in place of the groups' sizes, and so for pools too.
func (c *Config) CheckFleet(fleet []Launched) []finding.Finding {
	var counted []subnets.Group
	for _, nodes := range fleet {
		if c == nil || nodes.Group < 0 || nodes.Group >= len(c.Groups) || len(c.Groups[nodes.Group].subnets) == 0 {
			continue
		}
		g := &c.Groups[nodes.Group]
		one := subnets.Group{Group: &g.Group, Index: nodes.Group, At: g.Location, Subnets: g.subnets}
		one.Hold(nodes.Count, nodes.Pool)
		counted = append(counted, one)
	}
	return c.judge(subnets.Sharing(counted), subnets.CheckFleet)
}

func (c *Config) judge(sets [][]subnets.Group, check func([]subnets.Group) (finding.Finding, *model.Subnet)) []finding.Finding {
	var findings []finding.Finding
	for _, groups := range sets {
		if f, short := check(groups); short != nil {
			findings = append(findings, c.Groups[groups[0].Index].ignores.drop([]finding.Finding{f}, short.At)...)
		}
	}
	return findings
}

// Subnets returns those that [Config.CheckSubnets] judges, with that many pods on each node.
// The count may be [nodesize.FullNode].
func (c *Config) Subnets(pods int) []Subnet {
	var all []Subnet
	for _, groups := range c.sharingSubnets(pods) {
		users := map[*model.Subnet][]int{}
		for _, g := range groups {
			for _, s := range g.Subnets {
				users[s] = append(users[s], g.Index)
			}
		}
		least := takenAt(groups, subnets.Min)
		desired := takenAt(groups, subnets.Desired)
		most := takenAt(groups, subnets.Max)
		for _, s := range subnets.Of(groups) {
			subnet := Subnet{
				ID: s.ID, Zone: s.Zone, CIDR: s.CIDR, Assumed: s.Assumed, Usable: subnets.Capacity(s).Addresses,
				Groups: users[s], Min: least(s), Desired: desired(s), Max: most(s),
			}
			if s.Available.Known() {
				subnet.Available = new(s.Available.Value)
			}
			all = append(all, subnet)
		}
	}
	return all
}

func takenAt(groups []subnets.Group, size subnets.Size) func(*model.Subnet) Addresses {
	empty := subnets.Taken(groups, subnets.State{Size: size})
	full := subnets.Taken(groups, subnets.State{Size: size, Full: true})
	return func(s *model.Subnet) Addresses { return Addresses{empty[s].Addresses, full[s].Addresses} }
}

func (c *Config) sharingSubnets(pods int) [][]subnets.Group {
	if c == nil {
		return nil
	}
	var counted []subnets.Group
	for i := range c.Groups {
		g := &c.Groups[i]
		if len(g.subnets) == 0 || g.SizedElsewhere || g.MinSize == nil || g.DesiredSize == nil || g.MaxSize == nil {
			continue
		}
		if one := (subnets.Group{Group: &g.Group, Index: i, At: g.Location, Subnets: g.subnets, Catalog: c.Catalog}); one.Measure(pods) {
			counted = append(counted, one)
		}
	}
	return subnets.Sharing(counted)
}
