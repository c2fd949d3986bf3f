// Package warmpool computes the ENIs and the IPv4 subnet addresses that a node
// holds: those of its pods, and those that its CNI keeps ready for more.
//
// The figures are for a node whose pods came one at a time and stayed. After
// pods have left, or when many arrive together, a node can hold more.
package warmpool

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/maxpods"
)

const addressesPerPrefix = 16

// Kind is a kind of CNI. Its values are those of nodesize.CNIKind.
type Kind string

// The kinds whose pools are known. The empty Kind is the VPC CNI.
const (
	VPC       Kind = "vpc"
	CiliumENI Kind = "cilium-eni"
	Overlay   Kind = "overlay"
)

// Targets says how much the CNI keeps ready. The zero value is its defaults.
type Targets struct {
	// WarmENIs is WARM_ENI_TARGET. Nil means 1.
	WarmENIs *int
	// WarmPrefixes is WARM_PREFIX_TARGET. Nil means 1, as the add-on and the chart set it, and none on Windows.
	WarmPrefixes *int
	// WarmIPs is WARM_IP_TARGET and MinimumIPs is MINIMUM_IP_TARGET. Either overrides both of the above.
	// For Cilium they are pre-allocate and min-allocate. Zero means unset.
	WarmIPs, MinimumIPs int
}

// Options describes a node's network. The zero value is the VPC CNI with its defaults.
type Options struct {
	Kind Kind
	// CNI gives the modes. Cilium has only PrefixDelegation.
	CNI     maxpods.CNI
	Targets Targets
	// MaxPods is the node's pod capacity, at which the VPC CNI stops growing its pool. Zero means no stop.
	MaxPods int
	// ReservedENIs counts the interfaces that take a place on the default network card and hold no address, as EFA-only ones do.
	ReservedENIs int
	// Windows takes addresses from the primary ENI alone.
	Windows bool
}

// Result is what one node holds.
type Result struct {
	// ENIs counts all that are attached: the PoolENIs, a trunk, and under custom networking the primary one.
	ENIs, PoolENIs int
	// PoolAddresses are in use by pods or ready for them. With prefix delegation they are 16 for each of the Prefixes.
	PoolAddresses, Prefixes int
	// SubnetAddresses is PoolAddresses and each ENI's own. Under custom networking one is in the node's
	// subnet and the rest in the pods'. Each pod with its own security groups takes one more.
	SubnetAddresses int
	// PodsWithoutAddress is how many of the pods the pool never serves.
	PodsWithoutAddress int
	// FailsToStart means that custom networking leaves the CNI no ENI, so that it does not run.
	FailsToStart bool
	// Unverified means that the rule was read in the CNI's source and not seen in a run: Cilium's, Windows's and IPv6's.
	Unverified bool
}

// Validate reports a target that is negative or absurdly high.
func (t Targets) Validate() error {
	return cmp.Or(
		checkCount("WarmENIs", orDefault(t.WarmENIs, 0)), checkCount("WarmPrefixes", orDefault(t.WarmPrefixes, 0)),
		checkCount("WarmIPs", t.WarmIPs), checkCount("MinimumIPs", t.MinimumIPs),
	)
}

// Compute returns what a node holds once it has the given number of pods that want an address
// from the pool, which those on the host's network and those with their own security groups do not.
//
// Where the pool varies, Compute gives the high side. It varies with a warm target of 0,
// which adds and releases a spare endlessly, and with two or more warm prefixes.
func Compute(info instanceinfo.InstanceInfo, o Options, pods int) (Result, error) {
	if err := cmp.Or(o.Targets.Validate(), checkCount("MaxPods", o.MaxPods), checkCount("pods", pods)); err != nil {
		return Result{}, err
	}
	switch o.Kind {
	case "", VPC:
	case CiliumENI:
		o.CNI, o.Windows = maxpods.CNI{PrefixDelegation: o.CNI.PrefixDelegation}, false
	case Overlay:
		return Result{ENIs: 1, SubnetAddresses: 1}, nil
	default:
		return Result{}, fmt.Errorf("the addresses of the CNI %s are not known", spelling.Quote(string(o.Kind)))
	}
	limits, err := maxpods.Compute(info, maxpods.Options{CNI: o.CNI, ReservedENIs: o.ReservedENIs, Windows: o.Windows})
	if err != nil && !errors.Is(err, maxpods.ErrNoENILeft) {
		return Result{}, err
	}
	n := newNode(&info, &o, limits.Prefixes)

	switch {
	case o.CNI.IPv6: // pods take theirs from a /80 on the primary ENI
		return Result{ENIs: 1 + n.otherENIs, PoolENIs: 1, SubnetAddresses: 1 + n.otherENIs, Unverified: true}, nil
	case n.enis < 1:
		return Result{ENIs: 1, SubnetAddresses: 1, PodsWithoutAddress: pods, FailsToStart: o.CNI.CustomNetworking}, nil
	case o.Kind == CiliumENI:
		const ownAddresses = 2 // its router's and its health endpoint's
		r := n.holding(n.ciliumSlots(o.Targets, pods+ownAddresses), pods+ownAddresses)
		r.PodsWithoutAddress, r.Unverified = min(r.PodsWithoutAddress, pods), true
		return r, nil
	case o.Windows:
		r := n.holding(n.windowsSlots(o.Targets, pods), pods)
		r.Unverified = true
		return r, nil
	}
	return n.holding(n.vpcSlots(o.Targets, pods, cmp.Or(o.MaxPods, maxCount)), pods), nil
}

// maxCount is far above any real figure, and low enough that no sum overflows.
const maxCount = math.MaxInt32 / 8

func checkCount(name string, n int) error {
	if n < 0 || n > maxCount {
		return fmt.Errorf("%s is %d; it must be 0 to %d", name, n, maxCount)
	}
	return nil
}

func orDefault(n *int, fallback int) int {
	if n == nil {
		return fallback
	}
	return *n
}
