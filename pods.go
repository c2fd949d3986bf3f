package nodesize

import (
	"errors"
	"fmt"
	"math"

	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/maxpods"
)

// countGroupPods works out what a managed node group would set if this were its only type.
func (n *Node) countGroupPods() {
	options := maxpods.Options{CNI: n.sizer.settings.CNI}
	options.HostNetworkPods = nil // EKS always allows for two
	r, err := maxpods.Compute(n.Instance, options)
	if err != nil {
		// The type has no prefixes, or may not have them. The findings say which.
		options.PrefixDelegation, options.IPv6 = false, false
		r, _ = maxpods.Compute(n.Instance, options)
	}
	t := &n.trace
	t.ownGroupPods = min(r.Pods, maxpods.Ceiling(n.Instance.VCPUs))
	t.groupPods, t.uncappedGroupPods = t.ownGroupPods, r.Pods
	t.podsAssumed = errors.Is(err, maxpods.ErrIncomplete) || n.Instance.VCPUs == 0 && t.ownGroupPods < r.Pods
}

// countPods returns the kubelet's maxPods, and notes the count that drives reserved memory.
func (n *Node) countPods() int {
	s, t := n.sizer, &n.trace
	t.imagePods = maxpods.Standard(n.Instance)
	if e := s.stack.nodeadm.maxPods; e != nil {
		if pods, err := n.evaluatePods(e, t.imagePods, 1); err == nil {
			t.imagePods = pods
		} else {
			t.fallback = err
		}
	}
	if s.settings.Launcher == Karpenter && s.stack.launcherWrites() {
		n.countKarpenterPods()
	}

	t.configuredPods = n.podsFrom(s.pods, s.kubelet.MaxPods)
	switch {
	case s.os.memoryFollowsMaxPods && s.settings.Estimate == EstimateKarpenter:
		t.memoryPods = withPodsPerCore(t.configuredPods, s.kubelet.PodsPerCore, n.Instance.VCPUs)
	case s.os.memoryFollowsMaxPods:
		t.memoryPods = t.configuredPods
	case s.settings.Estimate == EstimateKarpenter && s.stack.nodeadm.maxPods == nil:
		t.memoryPods = karpenterENIPods(&n.Instance, s.settings.EFAOnlyENIs)
	default:
		t.memoryPods = t.imagePods
	}

	n.Basis.Pods = Exact
	switch {
	case t.rejection != nil:
		n.Basis.Pods = Unknown
		return 0
	case t.podsAssumed && s.pods.author == byGroup, s.kubelet.PodsPerCore > 0 && n.Instance.VCPUs == 0, n.unverifiedGroupRule() != "":
		n.Basis.Pods = Estimated
	}
	if t.configuredPods == 0 && s.pods.kind != kubelet.Flags && s.settings.Estimate != EstimateKarpenter {
		return kubelet.DefaultMaxPods
	}
	return t.configuredPods
}

// podsFrom returns the maxPods that a layer gives this node. literal is what the layer itself holds.
func (n *Node) podsFrom(o *origin, literal int) int {
	switch {
	case o.author == byImage:
		return n.trace.imagePods
	case o.author == byGroup:
		return n.trace.groupPods
	case o.author == byKarpenter:
		return n.trace.karpenterDefaultPods
	case o.maxPods != nil:
		return n.trace.karpenterPods
	}
	return literal
}

func (n *Node) countKarpenterPods() {
	s, t := n.sizer, &n.trace
	pods := kubelet.DefaultMaxPods
	if s.os.sizesItself {
		pods = karpenterENIPods(&n.Instance, s.settings.ReservedENIs+s.settings.EFAOnlyENIs)
	}
	t.karpenterDefaultPods = withPodsPerCore(pods, s.stack.launcherPodsPerCore, n.Instance.VCPUs)

	switch o := &s.stack.launcherPods; {
	case o.maxPods != nil:
		var err error
		if pods, err = n.evaluatePods(o.maxPods, t.karpenterDefaultPods, 0); err != nil {
			n.reject(kubelet.MaxPods, o, err)
		}
	case s.stack.launcherLiteral != nil:
		pods = int(*s.stack.launcherLiteral)
	}
	t.karpenterPods = withPodsPerCore(pods, s.stack.launcherPodsPerCore, n.Instance.VCPUs)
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

func withPodsPerCore(pods, podsPerCore, vcpus int) int {
	if podsPerCore > 0 && vcpus > 0 {
		return int(min(int64(pods), int64(podsPerCore)*int64(vcpus)))
	}
	return pods
}

// unverifiedGroupRule names what this node's max pods assumes of managed node groups, whose code is closed.
func (n *Node) unverifiedGroupRule() string {
	s, cni := n.sizer, &n.sizer.settings.CNI
	switch {
	case s.settings.Launcher != Managed || !s.os.sizesItself || s.settings.CustomImage:
		return ""
	case s.pods.author != byGroup:
		return "that your maxPods beats the managed node group's own; real nodes suggest so, but AWS's precedence list says otherwise"
	case s.stack.nodeadm.maxPods != nil:
		return "that the managed node group's max pods beats your maxPodsExpression"
	case cni.PrefixDelegation || cni.CustomNetworking || cni.IPv6 || cni.PodENI || cni.MaxENI > 0:
		return "that EKS reads the CNI's settings when it computes the managed node group's max pods"
	case n.Instance.VCPUs == 30:
		return "that the ceiling at exactly 30 vCPUs is 110; AWS's script says so, and its guide says 250"
	}
	return ""
}

// Addresses returns what the CNI can address on this node, which its max pods may exceed.
// The error is [maxpods.ErrIncomplete] or [maxpods.ErrIPv6Unsupported].
func (n Node) Addresses() (maxpods.Result, error) {
	if n.sizer == nil {
		return maxpods.Result{}, errNoSizer
	}
	return maxpods.Compute(n.Instance, n.sizer.addressOptions())
}

func (s *Sizer) addressOptions() maxpods.Options {
	return maxpods.Options{CNI: s.settings.CNI, ReservedENIs: s.settings.EFAOnlyENIs, Windows: s.settings.OS == Windows}
}
