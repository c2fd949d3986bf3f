package model

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/maxpods"
	"github.com/nodesize/nodesize/warmpool"
)

// Targets is [warmpool.Targets] in a form that compares with ==.
type Targets struct {
	WarmENIs, WarmPrefixes Count
	WarmIPs, MinimumIPs    int
	// Unknown says that one of them cannot be read, so that the others mean nothing.
	Unknown bool
}

// Count is a target whose default is not 0.
type Count struct {
	Value int
	Given bool
}

func (c Count) pointer() *int {
	if !c.Given {
		return nil
	}
	return &c.Value
}

func (t Targets) known() warmpool.Targets {
	if t.Unknown {
		return warmpool.Targets{}
	}
	return warmpool.Targets{
		WarmENIs: t.WarmENIs.pointer(), WarmPrefixes: t.WarmPrefixes.pointer(), WarmIPs: t.WarmIPs, MinimumIPs: t.MinimumIPs,
	}
}

// effective keeps what changes a figure. A version that changes none is as good as one that is not given.
func (c CNI) effective() CNI {
	const firstWithAllModes = 11
	v := c.Linux.Version
	if (v.Major > 1 || v.Minor >= firstWithAllModes) && (!c.Linux.PodENI || !v.KeepsIdleTrunk()) {
		c.Linux.Version = maxpods.CNIVersion{}
	}
	c.WindowsAddresses = Value[bool]{}
	return c
}

// IsDefault is true of settings that change no figure.
func (c CNI) IsDefault() bool { return c.effective() == CNI{} }

// modes is all but the targets, and so what decides max pods.
func (c CNI) modes() CNI {
	c.Targets, c.WindowsTargets = Targets{}, Targets{}
	return c.effective()
}

// Subnet is a subnet that nodes take their addresses from.
type Subnet struct {
	ID, Zone string
	At       finding.Location
	CIDR     netip.Prefix
	// Available is how many addresses were free when the subnet was described.
	Available Value[int]
	// Assumed, for a subnet that no file lists, is a sentence on where it comes from.
	Assumed string
	Tags    map[string]Value[string]
}

// SubnetTerm selects one subnet by its ID, or all that have its Tags. A tag's value may be * for any.
type SubnetTerm struct {
	ID   string
	Tags map[string]string
}

func (t SubnetTerm) selects(s *Subnet) bool {
	for key, value := range t.Tags {
		if tag, has := s.Tags[key]; !has || value != "*" && tag.Value != value {
			return false
		}
	}
	return true
}

// hasBlock is true of the sizes that EC2 allows.
func (s *Subnet) hasBlock() bool {
	return s.CIDR.Addr().Is4() && s.CIDR.Bits() >= 16 && s.CIDR.Bits() <= 28
}

// subnets gives all who name a subnet of AWS the same record of it.
type subnets struct {
	byID, byTag byNearness[*Subnet]
	best        map[subnetKey]*Subnet
}

// subnetKey has the block too, since examples and mocks use one id for different subnets.
type subnetKey struct {
	id   string
	cidr netip.Prefix
}

func indexSubnets(all []*Subnet, from WorkingFolder) subnets {
	index := subnets{newByNearness[*Subnet](from), newByNearness[*Subnet](from), map[subnetKey]*Subnet{}}
	for _, s := range all {
		for key := range s.Tags {
			index.byTag.add(key, s.At.File, s)
		}
		// Any other id is a name that holds only in its own file.
		if !strings.HasPrefix(s.ID, "subnet-") || !s.hasBlock() {
			continue
		}
		index.byID.add(s.ID, s.At.File, s)
		key := subnetKey{s.ID, s.CIDR}
		if earlier := index.best[key]; earlier == nil || !earlier.Available.Known() && s.Available.Known() {
			index.best[key] = s
		}
	}
	return index
}

// MaxSubnets is EC2's quota for a VPC. A group with more is taken to have none that are known.
const MaxSubnets = 200

// of returns all of a group's subnets, or nil if the block of any is not known.
func (index subnets) of(g *Group, terms []SubnetTerm) []*Subnet {
	if len(g.Subnets)+len(g.SubnetIDs)+len(terms) > MaxSubnets {
		return nil
	}
	named := slices.Clone(g.Subnets)
	for _, id := range g.SubnetIDs {
		named = append(named, &Subnet{ID: id})
	}
	for _, term := range terms {
		if named = append(named, index.selectedBy(term, g.At.File)...); len(named) > MaxSubnets {
			return nil
		}
	}
	var linked []*Subnet
	for _, s := range named {
		if !s.hasBlock() {
			found := index.byID.find(s.ID, g.At.File)
			if len(found) == 0 {
				return nil
			}
			s = found[0]
		}
		if s = cmp.Or(index.best[subnetKey{s.ID, s.CIDR}], s); !slices.Contains(linked, s) {
			linked = append(linked, s)
		}
	}
	return linked
}

// selectedBy returns a subnet without a block if the files show none that has the term's tags.
func (index subnets) selectedBy(term SubnetTerm, file string) []*Subnet {
	var found []*Subnet
	if len(term.Tags) > 0 {
		found = index.byTag.find(slices.Min(slices.Collect(maps.Keys(term.Tags))), file)
		found = slices.DeleteFunc(slices.Clone(found), func(s *Subnet) bool { return !term.selects(s) })
	}
	if len(found) == 0 {
		return []*Subnet{{ID: term.ID}}
	}
	return found
}
