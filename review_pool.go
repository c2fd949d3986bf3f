package nodesize

import (
	"errors"

	"github.com/nodesize/nodesize/finding"
)

// reviewCNIStart is false if custom networking keeps the CNI from starting, which no pod limit mends.
func (r *nodeReview) reviewCNIStart() bool {
	if !errors.Is(r.cniError(), errNoENILeft) {
		return true
	}
	advice := "Choose a type with more ENIs"
	if limit := r.sizer.settings.CNI.MaxENI; limit > 0 && limit < r.Instance.DefaultMaxENIs {
		advice = "Raise MAX_ENI"
	}
	r.add(finding.PodsExceedAddresses.At(Location{},
		"The CNI will not start on %s: custom networking keeps pods off the primary ENI, and no other is left for them",
		r.Instance.InstanceType).As(Error).Advise("%s", advice))
	return false
}

// reviewPool reports a pool that its targets keep below what the ENIs could carry.
func (r *nodeReview) reviewPool() {
	targets := &r.sizer.settings.WarmTargets
	if targets.MinimumIPs == 0 || targets.WarmIPs > 0 {
		return
	}
	full, err := r.Pool(FullNode)
	room, _ := r.Addresses()
	if err != nil || full.Unverified || full.PodsWithoutAddress == 0 || full.PoolAddresses >= room.Addresses {
		return
	}
	r.add(finding.PodsExceedAddresses.At(Location{},
		"%s admits %d pods, but with MINIMUM_IP_TARGET %d and no WARM_IP_TARGET its address pool never grows past %d addresses, so %d get none",
		r.Instance.InstanceType, r.MaxPods, targets.MinimumIPs, full.PoolAddresses, full.PodsWithoutAddress).
		Advise("Set WARM_IP_TARGET too, to 1 or more"))
}
