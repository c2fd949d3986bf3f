package nodesize

import (
	"errors"
	"fmt"

	"github.com/nodesize/nodesize/maxpods"
	"github.com/nodesize/nodesize/warmpool"
)

// FullNode asks [Node.Pool] for as many pods as the node admits, less those on the host's network.
const FullNode = -1

// Pool is the ENIs and subnet addresses that a node holds for a number of pods.
type Pool struct {
	// Pods counts those that want an address from the CNI's pool.
	Pods int
	warmpool.Result
}

var errNoENILeft = errors.New("the CNI will not start: custom networking leaves it no ENI for pods")

// Pool returns what the node takes from its subnets once it has that many pods which
// want an address from the CNI's pool. The count may be [FullNode].
//
// There is an error where the pool is not known, as under [OtherCNI] and [AutoMode].
func (n Node) Pool(pods int) (Pool, error) {
	s := n.sizer
	switch {
	case s == nil:
		return Pool{}, errNoSizer
	case s.launcher.Sealed:
		return Pool{}, fmt.Errorf("the addresses that %s keeps ready are not known", s.launcher.Title)
	case n.Basis.Pods == Unknown:
		return Pool{}, errors.New("the node's max pods is not known")
	case pods == FullNode:
		pods = n.podsWantingAddresses()
	}
	held, err := warmpool.Compute(n.Instance, warmpool.Options{
		Kind: warmpool.Kind(s.settings.CNIKind), CNI: s.settings.CNI, Targets: s.settings.WarmTargets,
		MaxPods: n.MaxPods, ReservedENIs: s.settings.EFAOnlyENIs, Windows: s.os.AdvertisesAddresses,
	}, pods)
	if err != nil {
		return Pool{}, err
	}
	return Pool{pods, held}, nil
}

func (n *Node) podsWantingAddresses() int {
	addresses, err := n.Addresses()
	switch {
	case err != nil:
		return max(0, n.MaxPods-maxpods.DefaultHostNetworkPods)
	case n.sizer.advertisesAddresses(): // the scheduler sends no more
		return min(n.MaxPods, addresses.Addresses)
	}
	onHostNetwork := addresses.Addressable - addresses.Addresses
	return max(0, n.MaxPods-onHostNetwork)
}

// dropIneffectiveTargets removes and reports the warm targets that this CNI does not have.
func (s *Sizer) dropIneffectiveTargets() {
	given, kept := s.settings.WarmTargets, &s.settings.WarmTargets
	var reason string
	switch {
	case !s.cni.UsesENIs:
		*kept, reason = warmpool.Targets{}, "Warm targets have no effect with "+s.cni.Title
	case !s.cni.HasVPCModes:
		kept.WarmENIs, kept.WarmPrefixes = nil, nil
		reason = "The targets for warm ENIs and warm prefixes have no effect with " + s.cni.Title
	case s.os.AdvertisesAddresses:
		kept.WarmENIs = nil
		reason = "The target for warm ENIs has no effect on " + s.os.Title + ", which uses one ENI"
	}
	if *kept != given {
		s.ignore("%s", reason)
	}
}
