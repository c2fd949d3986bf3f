package nodesize

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/maxpods"
	"github.com/nodesize/nodesize/reserved"
)

// Findings returns what a user should know about this node, after what [Sizer.Findings] says of its settings.
func (n Node) Findings() []Finding {
	if n.sizer == nil {
		return nil
	}
	r := nodeReview{Node: &n, findings: n.sizer.Findings()}
	r.reviewInstance()
	if r.reviewExpressions() {
		r.reviewStart()
		r.reviewPodOrigin()
		r.reviewAddresses()
		r.reviewReservedMemory()
	}
	return r.findings
}

type nodeReview struct {
	*Node
	findings []Finding
}

func (r *nodeReview) add(f Finding) {
	f.InstanceType = r.Instance.InstanceType
	r.findings = append(r.findings, f)
}

// addWithRemedy ends the message with the setting that mends it.
func (r *nodeReview) addWithRemedy(f Finding, lead string, key kubelet.Key, value string) {
	f.Remedy = r.remedy(key, value)
	f.Message += " " + lead + " " + f.Remedy
	r.add(f)
}

func (r *nodeReview) reviewInstance() {
	info, s := &r.Instance, r.sizer
	if !info.Complete() {
		r.add(newFinding(FindingIncompleteInstanceData, Warning, Location{},
			"Only the network limits of %s are known, so its CPU, memory, disk and devices are unknown%s. Add them with a catalog file (nodesize catalog refresh)",
			info.InstanceType, because(r.trace.podsAssumed && s.pods.author == byGroup, ", and its max pods is the lower of the possible answers")))
	}
	if why := s.os.whyNoImage(*info); why != "" {
		r.add(newFinding(FindingAMIMismatch, Error, Location{}, "%s cannot run on %s: %s. Choose another OS or type", s.os.title, info.InstanceType, why))
	}
	if d := &r.Devices; info.GPUs > d.NVIDIAGPUs+d.AMDGPUs+d.Gaudi {
		r.add(newFinding(FindingIncompleteInstanceData, Warning, Location{},
			"The GPUs of %s are left out, because their maker is not NVIDIA, AMD or Habana. Give gpuManufacturer in the catalog", info.InstanceType))
	}
	if advertised := info.MemoryMiB << 20; advertised > 0 && s.settings.MemoryCapacityBytes > advertised {
		r.add(newFinding(FindingUnusualSetting, Info, Location{}, "The given memory capacity of %s is more than the %s that %s has",
			quantity.Rounded(s.settings.MemoryCapacityBytes), quantity.Rounded(advertised), info.InstanceType))
	}
	if s.hugepagesBytes > 0 && r.Basis.Memory != Unknown && r.Allocatable.MemoryBytes <= 0 && !r.offersNothing() {
		r.add(newFinding(FindingUnusualSetting, Warning, Location{}, "%s of hugepages leave pods no ordinary memory on %s, whose capacity is %s. Set fewer aside",
			quantity.Rounded(s.hugepagesBytes), info.InstanceType, quantity.Rounded(r.Capacity.MemoryBytes)))
	}
	if info.GPUManufacturer != "" && info.GPUs == 0 {
		r.add(newFinding(FindingSharedGPU, Info, Location{},
			"%s has a share of a GPU, which EC2 counts as 0, so none is predicted. With the right driver the node may advertise one", info.InstanceType))
	}
}

// reviewExpressions reports whether the node has figures to review.
func (r *nodeReview) reviewExpressions() bool {
	t, nodeadm := &r.trace, &r.sizer.stack.nodeadm
	if t.fallback != nil && compileError(nodeadm.maxPods) == nil {
		r.add(fallbackFinding(nodeadm.location, t.fallback))
	}
	if t.rejection == nil {
		return true
	}
	// The settings' own findings cover an expression that does not compile, and incomplete-instance-data a missing fact.
	f := rejectionFinding(t.rejection)
	covered := errors.Is(t.rejection, maxpods.ErrIncomplete)
	for _, known := range r.findings {
		covered = covered || known == f
	}
	if !covered {
		r.add(f)
	}
	return false
}

func (r *nodeReview) reviewStart() {
	t := &r.trace
	tooSmall, isCapacity := errors.AsType[*kubelet.CapacityError](t.refusal)
	refusal, isSetting := errors.AsType[*kubelet.RefusalError](t.refusal)
	switch {
	case isCapacity:
		key := kubelet.KubeReserved.Entry(tooSmall.Resource)
		at, remedy := r.sizer.locationOf(key), "lower "+string(key)+", "+string(kubelet.SystemReserved.Entry(tooSmall.Resource))+" or the threshold"
		if o := r.sizer.stack.winner(key); tooSmall.Resource == "memory" && o != nil && o.author == byImage {
			at, remedy = r.memoryPodsLocation(), fmt.Sprintf("reserve for fewer than %d pods", t.memoryPods)
		}
		r.add(newFinding(FindingKubeletRefuses, Error, at, "The kubelet will not start on %s. For %v. Choose a larger type or volume, or %s",
			r.Instance.InstanceType, tooSmall, remedy))
	case isSetting:
		r.add(newFinding(FindingKubeletRefuses, Error, r.sizer.locationOf(refusal.Key), "The kubelet will not start on %s with %v", r.Instance.InstanceType, refusal))
	case t.floorRefusal != nil:
		r.add(newFinding(FindingKubeletMayRefuse, Warning, Location{},
			"The kubelet will not start on a %s with the lowest capacity to be expected. For %v. Choose a larger type, or reserve less",
			r.Instance.InstanceType, t.floorRefusal))
	}
}

func (r *nodeReview) memoryPodsLocation() Location {
	if r.sizer.os.memoryFollowsMaxPods {
		return r.sizer.pods.location
	}
	return r.sizer.stack.nodeadm.location
}

func (r *nodeReview) reviewPodOrigin() {
	s, t := r.sizer, &r.trace
	winner := s.stack.name(s.pods)
	if e := s.stack.nodeadm.maxPods; e != nil && t.fallback == nil && t.imagePods != t.configuredPods {
		r.add(newFinding(FindingSettingOverridden, Warning, s.stack.nodeadm.location,
			"maxPodsExpression %s gives %d, but loses to maxPods %d from %s. It still decides reserved memory. Make the two agree, or remove the expression",
			textOf(e), t.imagePods, t.configuredPods, winner))
	}
	if s.pods.author == byKarpenter {
		for _, lost := range s.stack.merged.History[kubelet.MaxPods] {
			if o := s.stack.originOf(lost); o.author == byUser && !lost.Removed && lost.Text != strconv.Itoa(t.configuredPods) {
				r.addWithRemedy(newFinding(FindingSettingOverridden, Warning, o.location,
					"maxPods %s in the user data loses to the %d that Karpenter writes after it", lost.Text, t.configuredPods),
					"Set it in the EC2NodeClass:", kubelet.MaxPods, lost.Text)
			}
		}
	}
	if r.LimitedBy() != "" {
		r.add(newFinding(FindingGroupLimitedByType, Warning, Location{},
			"%s lowers the whole managed node group to %d pods; %s alone would admit %d. Move %s, and any type as small, to another group",
			t.limitingType, t.groupPods, r.Instance.InstanceType, t.ownGroupPods, t.limitingType))
	}
	// The settings' own findings cover a literal 0 in a file.
	if literal := s.pods.author >= byUser && s.pods.maxPods == nil; t.configuredPods == 0 && (!literal || s.pods.kind == kubelet.Flags) {
		outcome := "the node admits no pod"
		if s.pods.kind != kubelet.Flags {
			outcome = fmt.Sprintf("the kubelet reads that as %d", kubelet.DefaultMaxPods)
		}
		r.add(newFinding(FindingZeroPods, Warning, s.pods.location, "maxPods from %s is 0 on %s, and %s. Leave the type out, or set a limit above 0",
			winner, r.Instance.InstanceType, outcome))
	}
	if rule := r.unverifiedGroupRule(); rule != "" {
		r.add(notVerified(rule))
	}
}

func (r *nodeReview) reviewAddresses() {
	s, name := r.sizer, r.Instance.InstanceType
	cause, remedy := "runs on Xen, which has no prefix delegation", "Choose a Nitro type"
	if r.Instance.Hypervisor != instanceinfo.Xen {
		cause, remedy = "has no prefix delegation with this version of the CNI", "Upgrade the CNI"
	}
	addresses, err := r.Addresses()
	switch {
	case errors.Is(err, maxpods.ErrIPv6Unsupported):
		r.add(newFinding(FindingIPv6Unsupported, Error, Location{}, "The CNI will not start with IPv6: %s %s. %s", name, cause, remedy))
	case err != nil && r.Instance.Complete():
		r.add(newFinding(FindingIncompleteInstanceData, Warning, Location{},
			"The hypervisor of %s is unknown, so no prefixes are counted and its addresses are not checked. Give hypervisor or bareMetal in the catalog", name))
	case err != nil || s.settings.CNI.IPv6:
	case s.settings.CNI.PrefixDelegation && !addresses.Prefixes:
		r.add(newFinding(FindingPrefixUnsupported, Warning, Location{},
			"%s %s, so the CNI falls back to %d single addresses. %s", name, cause, addresses.Addresses, remedy))
		fallthrough
	default:
		r.reviewPodsAgainst(addresses)
	}
}

func (r *nodeReview) reviewPodsAgainst(addresses maxpods.Result) {
	s := r.sizer
	// On Windows the scheduler counts addresses itself, so the stock 110 strands no pod.
	stockWindows := s.os.platform == kubelet.Windows && s.pods.author < byUser
	if r.MaxPods <= addresses.Addressable || stockWindows {
		return
	}
	at := s.pods.location
	if s.pods.author == byImage {
		at = s.stack.nodeadm.location
	}
	lead, withPrefixes := "Set", s.addressOptions()
	withPrefixes.PrefixDelegation = true
	if more, err := maxpods.Compute(r.Instance, withPrefixes); err == nil && more.Addressable >= r.MaxPods {
		lead = "Enable prefix delegation, or set"
	}
	r.addWithRemedy(newFinding(FindingPodsExceedAddresses, Warning, at,
		"%s admits %d pods, but the CNI can serve %d (%d addresses and %d host-network pods%s), so the rest get no address",
		r.Instance.InstanceType, r.MaxPods, addresses.Addressable, addresses.Addresses, addresses.Addressable-addresses.Addresses,
		because(addresses.BranchENIs > 0, fmt.Sprintf("; its %d branch ENIs serve only pods with security groups", addresses.BranchENIs))),
		lead, kubelet.MaxPods, strconv.Itoa(addresses.Addressable))
}

func (r *nodeReview) reviewReservedMemory() {
	s, key := r.sizer, kubelet.KubeReserved.Entry("memory")
	needed := reserved.EKSMemory(r.MaxPods)
	if !s.os.sizesItself || s.settings.Schedule != nil || r.KubeReserved.MemoryBytes >= int64(needed)<<20 {
		return
	}
	at, sizedFor := s.locationOf(key), ""
	if o := s.stack.winner(key); o != nil && o.author == byImage {
		at, sizedFor = s.pods.location, fmt.Sprintf(", which %s sizes for %d pods", s.os.title, r.trace.memoryPods)
	}
	f := newFinding(FindingReservedMemoryLags, Warning, at,
		"kubeReserved.memory is %s%s, but %s admits %d pods, which need 11 × %d + 255 = %s",
		quantity.Bytes(r.KubeReserved.MemoryBytes), sizedFor, r.Instance.InstanceType, r.MaxPods, r.MaxPods, needed)
	if r.Basis.Memory != Unknown && int64(needed)<<20-r.KubeReserved.MemoryBytes > r.AllocatableFloor.MemoryBytes {
		f.Message += " The type cannot spare that much. Lower maxPods, or choose a larger type."
		r.add(f)
		return
	}
	r.addWithRemedy(f, "Set", key, needed.String())
}
