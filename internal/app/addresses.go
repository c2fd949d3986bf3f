package app

import (
	"iter"
	"slices"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/engine"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/nodeconfig"
	"github.com/nodesize/nodesize/nodegroup"
)

// Pool is what one type of one group holds.
type Pool struct {
	nodesize.Pool
	InstanceType string
	Group        *GroupAddresses
}

// GroupAddresses is what a whole group holds, with each node as the type that holds most.
type GroupAddresses struct {
	GroupName
	Index int
	File  string
	// Totals is empty if the group has no sizes.
	Totals []AddressTotal
	// Subnets is empty if they are not known.
	Subnets []*nodeconfig.Subnet
}

// AddressTotal is what a group holds at one of its sizes.
type AddressTotal struct {
	At    string `json:"at"`
	Nodes int    `json:"nodes"`
	nodeconfig.Addresses
}

// Subnet is a subnet with the labels of its groups.
type Subnet struct {
	nodeconfig.Subnet
	GroupLabels []string
}

// AddressSummary is what `addresses` prints beside its rows.
type AddressSummary struct {
	engine.Summary
	// Groups holds those that have totals.
	Groups  []GroupAddresses
	Subnets []Subnet
	// Remarks say what the figures leave out or assume, each thing once.
	Remarks []string
}

func (s *AddressSummary) remark(text string) {
	const most = 20
	if len(s.Remarks) < most && !slices.Contains(s.Remarks, text) {
		s.Remarks = append(s.Remarks, text)
	}
}

// Pools gives what each node holds with that many pods, or with [nodesize.FullNode].
// The summary is whole once they have all been taken.
func Pools(s *engine.Sizing, pods int, withinFamilies bool) (iter.Seq[Pool], *AddressSummary) {
	summary, subnetsOf := &AddressSummary{}, map[int][]*nodeconfig.Subnet{}
	summary.Add(s.FileFindings())
	for _, found := range s.Config.Subnets(pods) {
		subnet := Subnet{Subnet: found}
		for _, i := range found.Groups {
			subnet.GroupLabels = append(subnet.GroupLabels, s.Labels[i])
			subnetsOf[i] = append(subnetsOf[i], &found)
		}
		summary.Subnets = append(summary.Subnets, subnet)
		if found.Assumed != "" {
			summary.remark(found.Assumed + ".")
		}
	}
	return func(yield func(Pool) bool) {
		for i := range s.Config.Groups {
			g := s.Group(i)
			if withinFamilies {
				sortWithinFamilies(g.Nodes)
			}
			summary.Add(slices.DeleteFunc(g.Findings, isNotAboutAddresses))
			whole := &GroupAddresses{GroupName: GroupName{g.Name, g.Label}, Index: i, File: g.File, Subnets: subnetsOf[i]}
			for _, pool := range summary.poolsOf(&g, whole, pods) {
				summary.remarkOn(&pool, &s.Config.Groups[i].Settings)
				if !yield(pool) {
					return
				}
			}
		}
		summary.Add(s.SubnetFindings())
	}, summary
}

// poolsOf also gives the whole group its totals.
func (s *AddressSummary) poolsOf(g *engine.Group, whole *GroupAddresses, pods int) (pools []Pool) {
	var most nodeconfig.Addresses
	for i := range g.Nodes {
		n := &g.Nodes[i]
		pool, err := n.Pool(pods)
		if err != nil {
			s.remark("Some nodes are left out: " + err.Error() + ".")
			continue
		}
		if pods > n.MaxPods {
			s.remark("Some nodes admit fewer pods than --pods gives. --max-pods changes that.")
		}
		empty, _ := n.Pool(0)
		most.Empty = max(most.Empty, int64(empty.SubnetAddresses))
		most.WithPods = max(most.WithPods, int64(pool.SubnetAddresses))
		pools = append(pools, Pool{pool, n.Instance.InstanceType, whole})
	}
	if g.Totals != nil && len(pools) > 0 {
		whole.Totals = addressTotals(g.Totals, most)
		s.Groups = append(s.Groups, *whole)
	}
	return pools
}

func addressTotals(sizes *nodegroup.Totals, each nodeconfig.Addresses) []AddressTotal {
	total := func(at string, nodes int) AddressTotal {
		count := int64(max(0, nodes))
		return AddressTotal{at, nodes, nodeconfig.Addresses{Empty: count * each.Empty, WithPods: count * each.WithPods}}
	}
	return []AddressTotal{total("min", sizes.Min.Nodes), total("desired", sizes.Desired.Nodes), total("max", sizes.Max.Nodes)}
}

func (s *AddressSummary) remarkOn(pool *Pool, settings *nodesize.Settings) {
	if pool.Unverified {
		s.remark("The addresses of Cilium, Windows and IPv6 follow their source code, and are not verified on a node.")
	}
	if settings.CNI.CustomNetworking && platform.CNIOf(settings.CNIKind).HasVPCModes {
		s.remark("With custom networking, one address of each node is in its own subnet. The rest are in the ENIConfigs' subnets, which are not checked.")
	}
	if pool.Group.Totals != nil && pool.Group.Subnets == nil {
		s.remark("Some groups are not counted in any subnet. The output of `aws ec2 describe-subnets` gives the blocks of those that they name by id.")
	}
}

// isNotAboutAddresses is true of a remark on one type that has nothing to do with its addresses.
func isNotAboutAddresses(f finding.Finding) bool {
	return f.InstanceType != "" && f.Severity != finding.Error && !slices.Contains([]finding.ID{
		finding.PodsExceedAddresses, finding.PrefixUnsupported,
		finding.GroupLimitedByType, finding.UnknownInstanceType,
	}, f.ID)
}
