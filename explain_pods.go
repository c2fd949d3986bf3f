package nodesize

import (
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/internal/layers"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/maxpods"
)

func (e *explanation) explainPods() {
	s, t, info := e.sizer, &e.trace, &e.Instance
	e.resource = corev1.ResourcePods
	if s.os.SizesItself {
		e.step("ENI limit", strconv.Itoa(maxpods.Standard(*info)), "%d ENIs × (%d − 1) addresses + 2 host-network pods",
			info.DefaultMaxENIs, info.IPv4AddressesPerInterface)
	}
	e.explainAddresses()
	if v := s.stack.Nodeadm; v != nil {
		e.step("expression", strconv.Itoa(t.imagePods), "%s%s",
			v.Written(), because(t.fallback != nil, " fails, so nodeadm uses the ENI limit"))
	}
	e.explainLauncherPods()
	if e.Basis.Pods == Unknown {
		e.step("maxPods", "unknown", "its expression is rejected")
		return
	}
	reason := "set by " + s.stack.Describe(s.pods.Origin)
	if s.pods.Rule == layers.PodsExpression {
		reason = fmt.Sprintf("%s with max_pods = %d, %s", s.pods.Written(), t.launcherPods, reason)
	}
	e.step("maxPods", strconv.Itoa(t.configuredPods), "%s", reason).Beats = e.losers(kubeletkey.MaxPods)
	switch {
	case s.kubelet.PodsPerCore > 0 && e.cpus() == 0:
		e.step("capacity", strconv.Itoa(e.MaxPods), "at most: podsPerCore may lower it, but the vCPUs are unknown")
	case s.kubelet.PodsPerCore > 0:
		e.step("capacity", strconv.Itoa(e.MaxPods), "the lesser of maxPods and podsPerCore %d × %d vCPUs", s.kubelet.PodsPerCore, e.cpus())
	case e.MaxPods != t.configuredPods:
		e.step("capacity", strconv.Itoa(e.MaxPods), "the kubelet reads 0 in a file as its default")
	}
}

func (e *explanation) explainLauncherPods() {
	s, t, info := e.sizer, &e.trace, &e.Instance
	switch s.stack.PodRule {
	case platform.LeftToImage:
	case platform.LowestOfGroup:
		e.step("group's value", strconv.Itoa(t.launcherPods), "the lesser of %d addressable and the ceiling of %d%s",
			t.uncappedPods, maxpods.Ceiling(info.VCPUs), because(t.limitingType != "", ", lowered to that of "+t.limitingType))
	case platform.PerType:
		if setAside := s.setAsideENIs(); setAside > 0 && !s.os.AdvertisesAddresses {
			e.step(s.launcher.Title+"'s value", strconv.Itoa(karpenterENIPods(info, setAside)),
				"the ENI limit with %d of %d ENIs set aside", setAside, info.DefaultMaxENIs)
		}
	case platform.AllCards:
		e.step(s.launcher.Title+"'s value", strconv.Itoa(t.launcherPods), "%d%s", kubelet.DefaultMaxPods,
			because(t.uncappedPods > 0, ", or if it is lower the ENI limit of all network cards, whatever the CNI's mode"))
	case platform.AddressesOnly:
		e.step(s.launcher.Title+"'s value", strconv.Itoa(t.launcherPods),
			"the lesser of %d addresses and %d; it runs no host-network pods", t.uncappedPods, kubelet.DefaultMaxPods)
	}
}

func (e *explanation) explainAddresses() {
	a, err := e.Addresses()
	switch {
	case err != nil:
	case e.sizer.settings.CNI.IPv6:
		e.step("addressable", "no limit", "the node takes an IPv6 /80")
	case !e.sizer.cni.UsesENIs:
		e.step("addressable", strconv.Itoa(a.Addressable), "%d addresses of the node's block + %d host-network pods; the OS does not look at this",
			a.Addresses, a.Addressable-a.Addresses)
	case a.Addressable != maxpods.Standard(e.Instance):
		cni := e.sizer.cni
		e.step("addressable", strconv.Itoa(a.Addressable), "%d ENIs for pods × %d%s%s + %d host-network pods; the OS does not look at this",
			a.ENIs, e.Instance.IPv4AddressesPerInterface-1, because(a.Prefixes, " prefixes × 16"),
			because(cni.OwnAddresses > 0, fmt.Sprintf(" − %d for %s", cni.OwnAddresses, cni.Title)), a.Addressable-a.Addresses)
	}
}
