// Package maxpods computes how many pods the Amazon VPC CNI can give addresses
// to on an instance type, in each of its modes.
package maxpods

import (
	"errors"
	"fmt"
	"math"

	"github.com/nodesize/nodesize/instanceinfo"
)

const (
	// DefaultHostNetworkPods stands for aws-node and kube-proxy, which need no address of their own.
	DefaultHostNetworkPods = 2

	addressesPerPrefix = 16
	smallCeiling       = 110
	largeCeiling       = 250
	smallVCPUs         = 30
)

var (
	// ErrIncomplete means that the answer rests on a fact that is not known of the type.
	ErrIncomplete = errors.New("the type's data is incomplete")
	// ErrIPv6Unsupported means that the CNI will not start in IPv6 mode on the type.
	ErrIPv6Unsupported = errors.New("IPv6 needs prefix delegation, which needs a Nitro or bare-metal type and a recent CNI")
	// ErrNoENILeft means that the options set every ENI aside, so that no pod gets an address.
	ErrNoENILeft = errors.New("no ENI is left for pods")
)

// Standard returns ENIs × (addresses − 1) + 2, the figure of eni-max-pods.txt and
// nodeadm. It is 0 for a value that lacks its network limits.
func Standard(info instanceinfo.InstanceInfo) int {
	if info.DefaultMaxENIs < 1 || info.IPv4AddressesPerInterface < 1 {
		return 0
	}
	return info.DefaultMaxENIs*(info.IPv4AddressesPerInterface-1) + DefaultHostNetworkPods
}

// Expression computes a pod count from a type and from the count that would
// otherwise apply. Package expr implements it with CEL.
type Expression interface {
	MaxPods(info instanceinfo.InstanceInfo, defaultPods int) (int, error)
}

// CNI is the configuration of the VPC CNI. The zero value is its default: secondary addresses on every ENI.
type CNI struct {
	// PrefixDelegation puts a /28 in each address slot. Xen types fall back to single addresses.
	PrefixDelegation bool
	// CustomNetworking keeps pods off the primary ENI.
	CustomNetworking bool
	// PodENI enables security groups for pods. On types that support it, one ENI becomes the trunk.
	PodENI bool
	// IPv6 implies prefix delegation, and excludes custom networking.
	IPv6 bool
	// MaxENI is the CNI's MAX_ENI. Zero means no limit.
	MaxENI int
	// HostNetworkPods is how many pods need no address. Nil means 2, and none on Windows.
	HostNetworkPods *int
	// Version matters only if it is too old for prefix delegation, or [CNIVersion.KeepsIdleTrunk].
	Version CNIVersion
}

// Options modifies the standard formula, which is what the zero value gives.
type Options struct {
	CNI
	// ReservedENIs is how many ENIs are set aside for something other than pods.
	ReservedENIs int
	// Windows uses the primary ENI alone, so that only PrefixDelegation and HostNetworkPods apply.
	Windows bool
	// Expression, if set, receives the formula's count and replaces it.
	Expression Expression
	// Ceiling finally caps the count, as managed node groups do: at 110, or on Linux at 250 above 30 vCPUs.
	Ceiling bool
}

// Result is a pod count and what it was made of.
type Result struct {
	Pods int
	// Addressable is Addresses plus the host-network pods: the count before any expression or ceiling.
	// With IPv6, where addresses are no limit, it is the figure of the IPv4 prefix formula, as AWS advises.
	Addressable int
	// Addresses is the number of pod addresses on ENIs ENIs.
	Addresses, ENIs int
	// BranchENIs is how many pods can have security groups. Pods leaves them out, since no other pod can use them.
	BranchENIs int
	// TrunkAssumed says that the type's branch ENIs are unknown. An ENI is set aside for
	// the trunk all the same, since nearly every Nitro type has one and fewer pods are safe.
	TrunkAssumed bool
	// Prefixes reports whether prefix delegation is in effect.
	Prefixes bool
}

// Validate reports options that no type can satisfy.
func (o Options) Validate() error {
	switch {
	case o.MaxENI < 0:
		return fmt.Errorf("MaxENI is %d; it must not be negative", o.MaxENI)
	case o.ReservedENIs < 0 || o.ReservedENIs > math.MaxInt16:
		return fmt.Errorf("ReservedENIs is %d; it must be 0 to %d", o.ReservedENIs, math.MaxInt16)
	case o.HostNetworkPods != nil && (*o.HostNetworkPods < 0 || *o.HostNetworkPods > math.MaxInt16):
		return fmt.Errorf("HostNetworkPods is %d; it must be 0 to %d", *o.HostNetworkPods, math.MaxInt16)
	case o.IPv6 && o.CustomNetworking:
		return errors.New("the CNI rejects custom networking together with IPv6")
	case o.IPv6 && o.Windows:
		return errors.New("IPv6 is not supported on Windows nodes")
	}
	return nil
}

// Compute applies the options to a type. With no option that concerns them,
// it agrees with [Standard] and with AWS's max-pods-calculator.sh.
// Beside [ErrNoENILeft] it returns the script's figure, which counts only host-network pods.
func Compute(info instanceinfo.InstanceInfo, o Options) (Result, error) {
	if err := o.Validate(); err != nil {
		return Result{}, err
	}
	if err := info.Validate(); err != nil {
		return Result{}, err
	}
	r, err := addresses(&info, &o)
	if err != nil {
		return Result{}, fmt.Errorf("%s: %w", info.InstanceType, err)
	}
	r.Pods = r.Addressable
	if o.Expression != nil {
		if r.Pods, err = o.Expression.MaxPods(info, r.Pods); err != nil {
			return Result{}, fmt.Errorf("%s: %w", info.InstanceType, err)
		}
	}
	if o.Ceiling && r.Pods > smallCeiling {
		switch {
		case o.Windows:
			r.Pods = smallCeiling
		case info.VCPUs == 0:
			return Result{}, fmt.Errorf("%s: %w: the ceiling of %d or %d pods depends on its vCPUs",
				info.InstanceType, ErrIncomplete, smallCeiling, largeCeiling)
		default:
			r.Pods = min(r.Pods, Ceiling(info.VCPUs))
		}
	}
	if r.ENIs == 0 {
		return r, fmt.Errorf("%s: %w", info.InstanceType, ErrNoENILeft)
	}
	return r, nil
}

// Ceiling returns the most pods that EKS advises: 250 above 30 vCPUs, and otherwise 110.
func Ceiling(vcpus int) int {
	if vcpus > smallVCPUs {
		return largeCeiling
	}
	return smallCeiling
}

func addresses(info *instanceinfo.InstanceInfo, o *Options) (Result, error) {
	var r Result
	if o.PrefixDelegation || o.IPv6 {
		r.Prefixes = (info.BareMetal || info.Hypervisor == instanceinfo.Nitro) && o.Version.hasPrefixes(o.IPv6, info.BareMetal)
		switch {
		case info.Hypervisor == "" && !info.BareMetal:
			return r, fmt.Errorf("%w: prefix delegation depends on its hypervisor", ErrIncomplete)
		case !r.Prefixes && o.IPv6:
			return r, ErrIPv6Unsupported
		}
	}

	hostNetworkPods := 0
	r.ENIs = 1
	if !o.Windows {
		hostNetworkPods = DefaultHostNetworkPods
		r.ENIs = info.DefaultMaxENIs
		if o.MaxENI > 0 {
			r.ENIs = min(r.ENIs, o.MaxENI)
		}
		// With room for one ENI alone, the CNI asks for no trunk.
		if o.PodENI && (info.Trunk() != instanceinfo.Unsupported || o.Version.KeepsIdleTrunk()) && r.ENIs > 1 {
			r.ENIs--
			r.BranchENIs, r.TrunkAssumed = info.BranchENIs, info.Trunk() == 0
		}
		if o.CustomNetworking {
			r.ENIs--
		}
		r.ENIs = max(0, r.ENIs-o.ReservedENIs)
	}
	if o.HostNetworkPods != nil {
		hostNetworkPods = *o.HostNetworkPods
	}

	// The first address of each ENI is its own.
	r.Addresses = r.ENIs * (info.IPv4AddressesPerInterface - 1)
	if r.Prefixes {
		r.Addresses *= addressesPerPrefix
	}
	r.Addressable = r.Addresses + hostNetworkPods
	return r, nil
}
