package eksctl

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"net/netip"
	"slices"

	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

const defaultCIDR = "192.168.0.0/16"

// vpc is a cluster's subnets. Since they decide no node's size, what cannot be read is only unknown, and no finding.
type vpc struct {
	public, private []*model.Subnet
	// keys holds each subnet's key in vpc.subnets, by which a group may name it.
	keys map[*model.Subnet]string
}

func readVPC(config document.Node) *vpc {
	v, given := &vpc{keys: map[*model.Subnet]string{}}, config.Get("vpc")
	switch {
	case given.Get("subnets").Present():
		v.public, v.private = v.readSubnets(given.Get("subnets", "public")), v.readSubnets(given.Get("subnets", "private"))
	case given.Get("id").Present() || config.Get("outpost").Present():
	case !given.Present() || given.Kind() == document.Map:
		v.cut(config)
	}
	return v
}

func (v *vpc) readSubnets(byKey document.Node) (subnets []*model.Subnet) {
	if len(byKey.Value().Children) > model.MaxSubnets {
		return nil
	}
	for _, f := range byKey.Fields() {
		s := &model.Subnet{ID: f.Get("id").Text(), Zone: cmp.Or(f.Get("az").Text(), f.Key()), At: f.Location()}
		s.CIDR, _ = netip.ParsePrefix(f.Get("cidr").Text())
		subnets, v.keys[s] = append(subnets, s), f.Key()
	}
	return subnets
}

// cut divides vpc.cidr as eksctl does for a new cluster: into eighths, or with more than
// four zones sixteenths, of which each zone gets a public one and then a private one.
func (v *vpc) cut(config document.Node) {
	var s model.Scope
	cidr := s.Text(config.Get("vpc", "cidr")).Or(defaultCIDR)
	var zones []string
	for _, zone := range s.List(config.Get("availabilityZones")) {
		zones = append(zones, zone.Text())
	}
	if zones == nil { // eksctl picks some at random
		zones = make([]string, 3)
		if config.Get("metadata", "region").Text() == "us-east-1" {
			zones = zones[:2]
		}
	}
	all := len(zones) + len(s.List(config.Get("localZones")))
	whole, err := netip.ParsePrefix(cidr.Value)
	if s.Unsized || err != nil || !whole.Addr().Is4() || whole.Bits() < 16 || whole.Bits() > 24 || all > 8 {
		return
	}
	bits := whole.Bits() + 3
	if all > 4 {
		bits++
	}
	assumed := fmt.Sprintf("The subnets are taken to be those that eksctl cuts from %s for a new cluster in %d zones", whole, all)
	part := func(i int, zone string) *model.Subnet {
		first := whole.Masked().Addr().As4()
		binary.BigEndian.PutUint32(first[:], binary.BigEndian.Uint32(first[:])+uint32(i)<<(32-bits))
		return &model.Subnet{Zone: zone, At: cidr.At, CIDR: netip.PrefixFrom(netip.AddrFrom4(first), bits), Assumed: assumed}
	}
	for i, zone := range zones {
		v.public, v.private = append(v.public, part(i, zone)), append(v.private, part(all+i, zone))
	}
}

// link gives a group its subnets, among which one that is not known has no block.
func (v *vpc) link(g *model.Group, item document.Node) {
	var s model.Scope
	own := v.public
	if s.Bool(item.Get("privateNetworking")).Value {
		own = v.private
	}
	zones, names := s.List(item.Get("availabilityZones")), s.List(item.Get("subnets"))
	switch {
	case len(s.Findings) > 0 || item.Get("localZones").Present() || item.Get("outpostARN").Present():
		return
	case len(zones)+len(names) > model.MaxSubnets:
		return
	case len(zones)+len(names) == 0:
		g.Subnets = own
		return
	}
	for _, zone := range zones {
		g.Subnets = append(g.Subnets, inZone(own, zone.Text())...)
	}
	for _, name := range names {
		g.Subnets = append(g.Subnets, v.named(own, name.Text()))
	}
	if s.Bool(item.Get("efaEnabled")).Value { // eksctl keeps such a group to one of them
		g.Subnets = g.Subnets[:1]
	}
}

// inZone takes a zone that a group names to be among those that eksctl picked, since it could not be created otherwise.
func inZone(subnets []*model.Subnet, zone string) []*model.Subnet {
	found := slices.DeleteFunc(slices.Clone(subnets), func(s *model.Subnet) bool { return s.Zone != zone })
	if len(found) > 0 {
		return found
	}
	for _, s := range subnets {
		if s.Zone == "" {
			s.Zone = zone
			return []*model.Subnet{s}
		}
	}
	return []*model.Subnet{{}}
}

// named finds a subnet by its key or id. Any other name is an id that another file may describe.
func (v *vpc) named(own []*model.Subnet, name string) *model.Subnet {
	for _, s := range slices.Concat(own, v.public) {
		if name != "" && (v.keys[s] == name || s.ID == name) {
			return s
		}
	}
	return &model.Subnet{ID: name}
}
