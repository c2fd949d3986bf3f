package nodesize

import (
	"errors"
	"fmt"
	"math"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/layers"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/maxpods"
)

// ErrNoAddressLimit is the error of [Node.Addresses] under a CNI that has no limit for a node, or none that is known.
var ErrNoAddressLimit = errors.New("this CNI's addresses do not depend on the instance type")

// countLauncherPods works out what the launcher would write if this were its only type.
func (n *Node) countLauncherPods() {
	t := &n.trace
	switch n.sizer.stack.PodRule {
	case platform.LeftToImage:
	case platform.LowestOfGroup:
		n.countGroupPods()
	case platform.PerType:
		t.ownLauncherPods = n.karpenterDefaultPods()
	case platform.AddressesOnly:
		t.uncappedPods = maxpods.Standard(n.Instance) - maxpods.DefaultHostNetworkPods
		t.ownLauncherPods = min(t.uncappedPods, kubelet.DefaultMaxPods)
	case platform.AllCards:
		t.ownLauncherPods = kubelet.DefaultMaxPods
		if all := n.Instance; n.sizer.cni.UsesENIs {
			all.DefaultMaxENIs *= max(all.NetworkCards, 1) // where cards differ, the limit is above 110 either way
			t.uncappedPods = maxpods.Standard(all)
			t.ownLauncherPods = min(t.uncappedPods, kubelet.DefaultMaxPods)
		}
	}
	t.launcherPods = t.ownLauncherPods
}

func (n *Node) countGroupPods() {
	s, t := n.sizer, &n.trace
	t.uncappedPods = maxpods.Standard(n.Instance)
	if s.groupReadsCNI() {
		t.uncappedPods, t.podsAssumed = n.groupPodsInCNIMode()
	}
	t.ownLauncherPods = min(t.uncappedPods, maxpods.Ceiling(n.Instance.VCPUs))
	t.podsAssumed = t.podsAssumed || n.Instance.VCPUs == 0 && t.ownLauncherPods < t.uncappedPods
}

// groupReadsCNI reports whether the VPC CNI has a mode that moves a managed group's value.
func (s *Sizer) groupReadsCNI() bool {
	cni := &s.settings.CNI
	return s.cni.HasVPCModes && (cni.PrefixDelegation || cni.CustomNetworking || cni.IPv6 || cni.PodENI || cni.MaxENI > 0)
}

func (n *Node) groupPodsInCNIMode() (pods int, assumed bool) {
	options := maxpods.Options{CNI: n.sizer.settings.CNI}
	options.HostNetworkPods = nil // EKS always allows for two
	// It is not taken to allow for the ENI that an older CNI keeps free on a type without a trunk.
	options.PodENI = options.PodENI && n.Instance.Trunk() != instanceinfo.Unsupported
	r, err := maxpods.Compute(n.Instance, options)
	if err != nil && !errors.Is(err, maxpods.ErrNoENILeft) {
		// The type has no prefixes, or may not have them. The findings say which.
		options.PrefixDelegation, options.IPv6 = false, false
		r, _ = maxpods.Compute(n.Instance, options)
	}
	return r.Pods, r.TrunkAssumed || errors.Is(err, maxpods.ErrIncomplete)
}

// countPods works out every layer's maxPods, and notes the one that wins.
func (n *Node) countPods() {
	s, t := n.sizer, &n.trace
	t.imagePods = maxpods.Standard(n.Instance)
	if v := s.stack.Nodeadm; v != nil {
		if pods, err := n.evaluatePods(v.Pods, t.imagePods, 1); err == nil {
			t.imagePods = pods
		} else {
			t.fallback = err
		}
	}
	t.specPods = t.launcherPods
	if v := s.stack.SpecPods; v != nil {
		t.specPods = n.karpenterSpecPods(v)
	}
	t.configuredPods = s.kubelet.MaxPods
	if s.pods.Rule != layers.Literal {
		t.configuredPods = int(n.resolve(s.pods))
	}

	n.Basis.Pods = Exact
	switch {
	case t.rejection != nil:
		n.Basis.Pods = Unknown
	case t.podsAssumed && s.pods.Rule == layers.LauncherPods,
		s.kubelet.PodsPerCore > 0 && n.cpus() == 0,
		s.launcher.Unverified != "",
		n.unverifiedGroupRule() != "":
		n.Basis.Pods = Estimated
	}
}

// admit sets the pod capacity from the kubelet's maxPods.
func (n *Node) admit(maxPods int) {
	if n.trace.rejection == nil {
		n.MaxPods = withPodsPerCore(maxPods, n.sizer.kubelet.PodsPerCore, n.cpus())
	}
}

// evaluatePods checks the range itself, since an Expression may be the caller's own code.
func (n *Node) evaluatePods(e maxpods.Expression, defaultPods, least int) (int, error) {
	pods, err := e.MaxPods(n.Instance, defaultPods)
	switch {
	case err != nil:
		return 0, err
	case pods < least || pods > math.MaxInt32:
		return 0, fmt.Errorf("the result %d is not a pod count from %d to %d", pods, least, math.MaxInt32)
	}
	return pods, nil
}

// withPodsPerCore leaves the count as it is if the CPUs are unknown.
func withPodsPerCore(pods, podsPerCore, cpus int) int {
	if cpus == 0 {
		return pods
	}
	return kubelet.PodCapacity(pods, podsPerCore, cpus)
}

// unverifiedGroupRule names what this node's max pods assumes of managed node groups, whose code is closed.
func (n *Node) unverifiedGroupRule() string {
	s := n.sizer
	switch {
	case s.stack.PodRule != platform.LowestOfGroup, s.pods.Rule != layers.LauncherPods && s.os.UserBeatsGroup:
		return ""
	case s.pods.Rule != layers.LauncherPods:
		return "that your maxPods beats the managed node group's own; real nodes suggest so, but AWS's precedence list says otherwise"
	case s.stack.Nodeadm != nil:
		return "that the managed node group's max pods beats your maxPodsExpression"
	case !s.cni.HasVPCModes:
		return "that a managed node group's max pods is still the ENI limit when the cluster has another CNI"
	case s.groupReadsCNI():
		return "that EKS reads the CNI's settings when it computes the managed node group's max pods"
	case maxpods.Ceiling(n.cpus()) != maxpods.Ceiling(n.Instance.VCPUs):
		return "that a managed node group's ceiling on pods follows the type's vCPUs, and not those that are online"
	case n.Instance.VCPUs == 30:
		return "that the ceiling at exactly 30 vCPUs is 110; AWS's script says so, and its guide says 250"
	}
	return ""
}

// Addresses returns what the CNI can address on this node, which its max pods may exceed.
// The error is [maxpods.ErrIncomplete], [maxpods.ErrIPv6Unsupported] or [ErrNoAddressLimit].
func (n Node) Addresses() (maxpods.Result, error) {
	if n.sizer == nil {
		return maxpods.Result{}, errNoSizer
	}
	return n.addressesWith(n.sizer.settings.CNI)
}

func (n *Node) addressesWith(modes maxpods.CNI) (maxpods.Result, error) {
	s := n.sizer
	if !s.cni.UsesENIs {
		return s.overlayAddresses()
	}
	r, err := maxpods.Compute(n.Instance, maxpods.Options{
		CNI: modes, ReservedENIs: s.settings.EFAOnlyENIs, Windows: s.os.AdvertisesAddresses,
	})
	if errors.Is(err, maxpods.ErrNoENILeft) {
		err = nil // zero addresses say it
	}
	own := min(s.cni.OwnAddresses, r.Addresses)
	r.Addresses, r.Addressable, r.Pods = r.Addresses-own, r.Addressable-own, r.Pods-own
	return r, err
}

// overlayAddresses is the node's block, which takes no ENI.
func (s *Sizer) overlayAddresses() (maxpods.Result, error) {
	addresses, onHostNetwork := s.settings.OverlayAddresses, maxpods.DefaultHostNetworkPods
	if addresses == 0 || s.settings.CNIKind != Overlay {
		return maxpods.Result{}, ErrNoAddressLimit
	}
	if given := s.settings.CNI.HostNetworkPods; given != nil {
		onHostNetwork = *given
	}
	pods := addresses + onHostNetwork
	return maxpods.Result{Pods: pods, Addressable: pods, Addresses: addresses}, nil
}
