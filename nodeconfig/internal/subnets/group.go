// Package subnets counts what node groups take from the subnets that they share, and says where that is too much.
package subnets

import (
	"cmp"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
	"github.com/nodesize/nodesize/nodegroup"
)

// Group is a node group that has all three sizes, and whose subnets are all known.
type Group struct {
	*nodegroup.Group
	// Index is the caller's own number for it.
	Index   int
	At      finding.Location
	Subnets []*model.Subnet
	Catalog *instanceinfo.Catalog

	// empty and full are what one node of the hungriest type takes from them.
	empty, full Amount
	// maxPods and stranded are the highest, among its types, of the pod capacity and of the pods without an address.
	maxPods, stranded int
}

// Amount is addresses, and how many whole /28 blocks some of them must be in.
type Amount struct{ Addresses, Prefixes int64 }

// Measure sizes the group, with that many pods on a full node, and keeps only a few numbers of its nodes.
// It is false if nothing is known of what they take.
func (g *Group) Measure(pods int) bool { return g.measure(g.Settings, pods) }

// Hold makes it a group of that many nodes, each of which holds the pool.
func (g *Group) Hold(count int, pool nodesize.Pool) {
	fixed := *g.Group
	fixed.MinSize, fixed.DesiredSize, fixed.MaxSize = &count, &count, &count
	g.Group, g.full = &fixed, taken(pool, &g.Settings)
}

func (g *Group) measure(settings nodesize.Settings, pods int) bool {
	var types []instanceinfo.InstanceInfo
	for _, name := range g.InstanceTypes {
		if info, err := g.Catalog.Lookup(name); err == nil {
			types = append(types, info)
		}
	}
	sizer, err := nodesize.New(settings)
	if err != nil {
		return false
	}
	nodes, _ := sizer.SizeGroup(types) // with an error there are none
	g.empty, g.full, g.maxPods, g.stranded = Amount{}, Amount{}, 0, 0
	for i := range nodes {
		empty, _ := nodes[i].Pool(0)
		full, err := nodes[i].Pool(pods)
		if err != nil {
			continue
		}
		g.empty, g.full = hungrier(g.empty, taken(empty, &settings)), hungrier(g.full, taken(full, &settings))
		g.maxPods, g.stranded = max(g.maxPods, nodes[i].MaxPods), max(g.stranded, full.PodsWithoutAddress)
	}
	return g.full.Addresses > 0
}

// taken is the part of a pool that is in the node's own subnet.
func taken(pool nodesize.Pool, s *nodesize.Settings) Amount {
	if s.CNI.CustomNetworking && isLinuxVPC(s) {
		return Amount{Addresses: 1}
	}
	return Amount{int64(pool.SubnetAddresses), int64(pool.Prefixes)}
}

func isLinuxVPC(s *nodesize.Settings) bool {
	return cmp.Or(s.CNIKind, nodesize.VPCCNI) == nodesize.VPCCNI && !platform.OSOf(s.OS).AdvertisesAddresses
}

func hungrier(a, b Amount) Amount {
	if b.Addresses > a.Addresses {
		return b
	}
	return a
}

// Sharing sorts groups into sets, such that no two sets have a subnet in common.
// A group that two files describe is kept once.
func Sharing(groups []Group) [][]Group {
	leaders := map[*model.Subnet]*model.Subnet{}
	leaderOf := func(s *model.Subnet) *model.Subnet {
		for leaders[s] != nil {
			leaders[s] = cmp.Or(leaders[leaders[s]], leaders[s])
			s = leaders[s]
		}
		return s
	}
	for _, g := range groups {
		for _, s := range g.Subnets {
			if a, b := leaderOf(g.Subnets[0]), leaderOf(s); a != b {
				leaders[b] = a
			}
		}
	}
	type identity struct {
		set           *model.Subnet
		cluster, name string
	}
	var sets [][]Group
	position, fileOf := map[*model.Subnet]int{}, map[identity]string{}
	for _, g := range groups {
		id := identity{leaderOf(g.Subnets[0]), g.Cluster, g.Name}
		if file, seen := fileOf[id]; seen && file != g.At.File {
			continue
		}
		if _, seen := position[id.set]; !seen {
			position[id.set], sets = len(sets), append(sets, nil)
		}
		fileOf[id], sets[position[id.set]] = g.At.File, append(sets[position[id.set]], g)
	}
	return sets
}

// Of lists the subnets of groups, each once.
func Of(groups []Group) []*model.Subnet {
	var all []*model.Subnet
	seen := map[*model.Subnet]bool{}
	for i := range groups {
		for _, s := range groups[i].Subnets {
			if !seen[s] {
				seen[s], all = true, append(all, s)
			}
		}
	}
	return all
}
