package warmpool

import (
	"cmp"

	"github.com/nodesize/nodesize/instanceinfo"
)

// node is the room that a pool has. A slot is a place on an ENI for one address, or for one prefix.
type node struct {
	// enis can carry pods. otherENIs are attached and do not.
	enis, otherENIs               int
	slotsPerENI, addressesPerSlot int
}

func newNode(info *instanceinfo.InstanceInfo, o *Options, prefixes bool) node {
	n := node{enis: 1, slotsPerENI: info.IPv4AddressesPerInterface - 1, addressesPerSlot: 1}
	if prefixes {
		n.addressesPerSlot = addressesPerPrefix
	}
	if o.Windows {
		return n
	}
	limit := min(info.DefaultMaxENIs, cmp.Or(o.CNI.MaxENI, maxCount))
	if o.CNI.CustomNetworking {
		n.otherENIs++
	}
	// With room for one ENI alone, the CNI asks for no trunk.
	switch {
	case !o.CNI.PodENI || limit <= 1:
	case info.Trunk() != instanceinfo.Unsupported:
		n.otherENIs++
	case o.CNI.Version.KeepsIdleTrunk(): // the place stays empty, and so takes no address
		limit--
	}
	n.enis = limit - n.otherENIs - o.ReservedENIs
	return n
}

// holding returns the node with as many of the wanted slots as its ENIs have.
func (n node) holding(slots, pods int) Result {
	slots = min(slots, n.enis*n.slotsPerENI)
	r := Result{PoolENIs: max(1, n.enisFor(slots)), PoolAddresses: slots * n.addressesPerSlot}
	if n.hasPrefixes() {
		r.Prefixes = slots
	}
	r.ENIs = r.PoolENIs + n.otherENIs
	r.SubnetAddresses = r.PoolAddresses + r.ENIs
	r.PodsWithoutAddress = max(0, pods-r.PoolAddresses)
	return r
}

// vpcSlots follows ipamd in aws/amazon-vpc-cni-k8s, which takes no further step once the pool has maxPods addresses.
func (n node) vpcSlots(t Targets, pods, maxPods int) int {
	stop := n.slotsFor(maxPods)
	if t.WarmIPs > 0 || t.MinimumIPs > 0 {
		wanted := t.MinimumIPs
		if t.WarmIPs > 0 { // without it, the pool never grows past the minimum
			wanted = max(wanted, pods+t.WarmIPs)
		}
		// The first target is met by whole ENIs, which can overshoot the stop.
		atStart := min(n.slotsFor(max(t.WarmIPs, t.MinimumIPs)), n.enisFor(stop)*n.slotsPerENI)
		return min(n.slotsFor(wanted), max(stop, atStart))
	}
	if !n.hasPrefixes() {
		enis := pods/max(1, n.slotsPerENI) + 1
		if warm := orDefault(t.WarmENIs, 1); warm > 0 {
			enis = n.enisFor(pods) + warm
		}
		return min(enis, n.enisFor(stop), n.enis) * n.slotsPerENI
	}
	warm := orDefault(t.WarmPrefixes, 1)
	if warm == 0 {
		return min(pods/addressesPerPrefix+1, stop)
	}
	// A pod lands in any prefix, so at worst all the warm ones are spoiled and replaced.
	spoiled := warm - 1
	return min(n.slotsFor(pods)+warm, stop) + spoiled
}

// ciliumSlots follows Cilium's operator.
func (n node) ciliumSlots(t Targets, used int) int {
	const preAllocate = 8
	return n.slotsFor(max(used+cmp.Or(t.WarmIPs, preAllocate), t.MinimumIPs))
}

// windowsSlots follows the pool of aws/amazon-vpc-resource-controller-k8s, which has defaults of its own.
func (n node) windowsSlots(t Targets, pods int) int {
	const minimum, warmAlone, warmInPrefixes = 3, 3, 1
	warm := warmAlone
	if n.hasPrefixes() {
		if prefixes := orDefault(t.WarmPrefixes, 0); prefixes > 0 && t.WarmIPs == 0 && t.MinimumIPs == 0 {
			return n.slotsFor(pods) + prefixes
		}
		warm = warmInPrefixes
	}
	return n.slotsFor(max(pods+cmp.Or(t.WarmIPs, warm), cmp.Or(t.MinimumIPs, minimum)))
}

func (n node) hasPrefixes() bool          { return n.addressesPerSlot > 1 }
func (n node) slotsFor(addresses int) int { return divideUp(addresses, n.addressesPerSlot) }
func (n node) enisFor(slots int) int      { return divideUp(slots, max(1, n.slotsPerENI)) }

func divideUp(a, b int) int { return (a + b - 1) / b }
