package subnets

import (
	"cmp"
	"slices"

	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

const (
	addressesPerPrefix = 16
	// AWS keeps a subnet's first four addresses and its last, which spoils the /28 at either end.
	reservedAddresses, spoiledPrefixes = 5, 2
)

// Capacity returns what an empty subnet holds.
func Capacity(s *model.Subnet) Amount { return capacityOf(s.CIDR.Bits()) }

func capacityOf(bits int) Amount {
	size := int64(1) << (32 - bits)
	return Amount{size - reservedAddresses, max(0, size/addressesPerPrefix-spoiledPrefixes)}
}

// free is what a subnet had left when it was described. Its prefixes are the most that there can have been.
func free(s *model.Subnet) Amount {
	whole := Capacity(s)
	if !s.Available.Known() {
		return whole
	}
	left := min(whole.Addresses, int64(max(0, s.Available.Value)))
	return Amount{left, min(whole.Prefixes, left/addressesPerPrefix)}
}

// Size is one of a group's sizes.
type Size int

// The sizes. Growth is the nodes that a group adds between its desired size and its maximum.
const (
	Min Size = iota
	Desired
	Max
	growth
)

// State is all groups at one size, with nodes that are empty or full.
type State struct {
	Size Size
	Full bool
}

func (g *Group) at(state State) (nodes int64, each Amount) {
	counts := [...]int{Min: *g.MinSize, Desired: *g.DesiredSize, Max: *g.MaxSize, growth: *g.MaxSize - *g.DesiredSize}
	each = g.empty
	if state.Full {
		each = g.full
	}
	return int64(max(0, counts[state.Size])), each
}

// placement is what nodes take from each subnet, which may be more than it has.
type placement struct {
	taken    map[*model.Subnet]Amount
	capacity func(*model.Subnet) Amount
}

// Taken returns what the groups take from each of their subnets.
func Taken(groups []Group, state State) map[*model.Subnet]Amount {
	return place(groups, state, Capacity).taken
}

func place(groups []Group, state State, capacity func(*model.Subnet) Amount) placement {
	p := placement{map[*model.Subnet]Amount{}, capacity}
	// Those with the least choice and the largest nodes go first, so that the others' odd nodes can avoid them.
	for _, g := range slices.SortedStableFunc(slices.Values(groups), func(a, b Group) int {
		return cmp.Or(cmp.Compare(len(a.Subnets), len(b.Subnets)), cmp.Compare(b.full.Addresses, a.full.Addresses))
	}) {
		nodes, each := g.at(state)
		p.spread(g.Subnets, nodes, each)
	}
	return p
}

// spread keeps zones level, as an autoscaling group does. Where that leaves a choice, it takes the subnet with most room.
func (p placement) spread(subnets []*model.Subnet, nodes int64, each Amount) {
	zones := byZone(p.roomiestFirst(subnets, each))
	for i, zone := range zones {
		share := nodes / int64(len(zones))
		if int64(i) < nodes%int64(len(zones)) {
			share++
		}
		if share == 0 {
			return
		}
		for _, s := range zone {
			fitting := min(share, max(0, s.room))
			p.add(s.Subnet, fitting, each)
			share -= fitting
		}
		p.add(zone[0].Subnet, share, each)
	}
}

// choice is a subnet, and how many more of a group's nodes it holds.
type choice struct {
	*model.Subnet
	room int64
}

func (p placement) roomiestFirst(subnets []*model.Subnet, each Amount) []choice {
	choices := make([]choice, len(subnets))
	for i, s := range subnets {
		choices[i] = choice{s, p.room(s, each)}
	}
	slices.SortStableFunc(choices, func(a, b choice) int { return cmp.Compare(b.room, a.room) })
	return choices
}

// byZone keeps the order. A subnet whose zone is not known is taken to have one to itself.
func byZone(subnets []choice) (zones [][]choice) {
	position := map[string]int{}
	for _, s := range subnets {
		if _, seen := position[s.Zone]; !seen || s.Zone == "" {
			position[s.Zone], zones = len(zones), append(zones, nil)
		}
		zones[position[s.Zone]] = append(zones[position[s.Zone]], s)
	}
	return zones
}

// room is how many more nodes a subnet holds. It is negative once it is short by a node or more.
func (p placement) room(s *model.Subnet, each Amount) int64 {
	capacity, taken := p.capacity(s), p.taken[s]
	nodes := (capacity.Addresses - taken.Addresses) / max(1, each.Addresses)
	if each.Prefixes > 0 {
		nodes = min(nodes, (capacity.Prefixes-taken.Prefixes)/each.Prefixes)
	}
	return nodes
}

func (p placement) add(s *model.Subnet, nodes int64, each Amount) {
	taken := p.taken[s]
	p.taken[s] = Amount{taken.Addresses + nodes*each.Addresses, taken.Prefixes + nodes*each.Prefixes}
}

func (p placement) lacksPrefixes(s *model.Subnet) bool {
	return p.taken[s].Prefixes > p.capacity(s).Prefixes
}

func (p placement) isShort(s *model.Subnet) bool {
	return p.lacksPrefixes(s) || p.taken[s].Addresses > p.capacity(s).Addresses
}

func (p placement) fits() bool {
	for s := range p.taken {
		if p.isShort(s) {
			return false
		}
	}
	return true
}
