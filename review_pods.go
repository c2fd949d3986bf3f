package nodesize

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/maxpods"
)

func (r *nodeReview) reviewPodOrigin() {
	s, t, name := r.sizer, &r.trace, r.Instance.InstanceType
	if v := s.stack.nodeadm; v != nil && t.fallback == nil && t.imagePods != t.configuredPods {
		r.add(finding.SettingOverridden.At(v.location,
			"maxPodsExpression %s gives %d, but loses to maxPods %d from %s. It still decides reserved memory",
			v.written(), t.imagePods, t.configuredPods, s.stack.name(s.pods.origin)).
			Advise("Make the two agree, or remove the expression"))
	}
	for _, lost := range r.lostPods() {
		r.addWithRemedy(finding.SettingOverridden.At(lost.location,
			"maxPods %s in the user data loses to the %d that %s writes after it", lost.text, t.configuredPods, s.launcher.Title),
			losesPods)
	}
	if r.LimitedBy() != "" {
		r.add(finding.GroupLimitedByType.At(Location{}, "%s lowers the whole managed node group to %d pods; %s alone would admit %d",
			t.limitingType, t.launcherPods, name, t.ownLauncherPods).
			Advise("Move %s, and any type as small, to another group", t.limitingType))
	}
	// The settings' own findings cover a literal 0 in a file.
	if t.configuredPods == 0 && (s.pods.rule != literal || s.pods.kind == kubelet.Flags) {
		outcome := "the node admits no pod"
		if s.pods.kind != kubelet.Flags {
			outcome = fmt.Sprintf("the kubelet reads that as %d", kubelet.DefaultMaxPods)
		}
		r.add(finding.ZeroPods.At(s.pods.location, "maxPods from %s is 0 on %s, and %s", s.stack.name(s.pods.origin), name, outcome).
			Advise("Leave the type out, or set a limit above 0"))
	}
	if rule := r.unverifiedGroupRule(); rule != "" {
		r.add(notVerified(rule))
	}
}

// lostPods returns the files' values of maxPods that the launcher's own replaces.
func (n *Node) lostPods() []value {
	if n.sizer.pods.rule != launcherPods {
		return nil
	}
	var lost []value
	for _, v := range n.sizer.stack.history[kubelet.MaxPods] {
		if v.author == byFile && !v.removed && v.text != strconv.Itoa(n.trace.configuredPods) {
			lost = append(lost, v)
		}
	}
	return lost
}

func (r *nodeReview) reviewAddresses() {
	cni, name := &r.sizer.settings.CNI, r.Instance.InstanceType
	cause, advice := "runs on Xen, which has no prefix delegation", "Choose a Nitro type"
	if r.Instance.Hypervisor != instanceinfo.Xen {
		cause, advice = "has no prefix delegation with this version of the CNI", "Upgrade the CNI"
	}
	addresses, err := r.Addresses()
	switch {
	case errors.Is(err, maxpods.ErrIPv6Unsupported):
		r.add(finding.IPv6Unsupported.At(Location{}, "The CNI will not start with IPv6: %s %s", name, cause).Advise("%s", advice))
	case errors.Is(err, maxpods.ErrIncomplete) && r.Instance.Complete():
		r.add(finding.IncompleteInstanceData.At(Location{},
			"The hypervisor of %s is unknown, so no prefixes are counted and its addresses are not checked", name).
			Advise("Give hypervisor or bareMetal in the catalog"))
	case err != nil || cni.IPv6:
	case cni.PrefixDelegation && !addresses.Prefixes:
		r.add(finding.PrefixUnsupported.At(Location{}, "%s %s, so the CNI falls back to %d single addresses",
			name, cause, addresses.Addresses).
			Advise("%s", advice))
		fallthrough
	default:
		r.reviewPodsAgainst(addresses)
	}
}

// exceeds reports whether the node admits pods that get no address.
func (n *Node) exceeds(addresses maxpods.Result) bool {
	s := n.sizer
	// Where addresses are a resource the scheduler counts them itself, so the stock 110 strands no pod.
	return n.MaxPods > addresses.Addressable && !s.settings.CNI.IPv6 && (!s.advertisesAddresses() || s.pods.isUsers())
}

func (r *nodeReview) reviewPodsAgainst(addresses maxpods.Result) {
	s := r.sizer
	if !r.exceeds(addresses) {
		return
	}
	at := s.pods.location
	if s.pods.rule == imagePods {
		at = s.stack.nodeadm.where()
	}
	var aside string
	switch {
	case addresses.BranchENIs > 0:
		aside = fmt.Sprintf("; its %d branch ENIs serve only pods with security groups", addresses.BranchENIs)
	case s.cni.OwnAddresses > 0:
		aside = fmt.Sprintf("; %s keeps %d more for itself", s.cni.Title, s.cni.OwnAddresses)
	}
	r.addWithRemedy(finding.PodsExceedAddresses.At(at,
		"%s admits %d pods, but the CNI can serve %d (%d addresses and %d host-network pods%s), so the rest get no address",
		r.Instance.InstanceType, r.MaxPods, addresses.Addressable, addresses.Addresses, addresses.Addressable-addresses.Addresses, aside),
		lacksAddresses)
}
