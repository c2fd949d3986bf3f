package remedy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/internal/syntax"
	"github.com/nodesize/nodesize/kubelet"
)

// describe words edits that work. Only a single one is a remedy to paste.
func (r *search) describe(edits []edit, p problem) advice {
	var steps []string
	for _, e := range edits {
		steps = append(steps, e.step(len(edits) == 1))
	}
	text := strings.Join(steps, "; and ")
	if slices.ContainsFunc(edits, r.isOverridden) {
		text = "drop the flag or setting that overrides the file, and " + text
	}
	if slices.ContainsFunc(edits, edit.needsFeatureGate) {
		text = "with the feature gate NodeClassCEL on, " + text
	}
	if p == lacksAddresses && r.prefixesSuffice() {
		text = "enable prefix delegation, or " + text
	}
	if p == lacksMemory && r.fewerPodsSuffice() {
		text = "unless you lower max pods, " + text
	}
	found := advice{text: spelling.Capitalized(text)}
	if len(edits) == 1 && !edits[0].removes {
		found.remedy, found.at = edits[0].fragment(), edits[0].slot.At
	}
	// A full stop after a setting would be pasted with it.
	if !syntax.IsOneLine(found.remedy) {
		found.text += "."
	}
	return found
}

// isOverridden is true of an edit to a file for a value that the caller gives on top of it.
func (r *search) isOverridden(e edit) bool {
	caller := &r.given.Kubelet
	return e.slot.At != finding.Location{} &&
		(e.setsPods() && caller.MaxPods != nil || e.reserved != nil && caller.KubeReserved["memory"] != "")
}

// fewerPodsSuffice reports whether the remedy for the addresses leaves enough memory reserved too.
func (r *search) fewerPodsSuffice() bool {
	if len(r.advised) == 0 {
		return false
	}
	works, _ := r.try(r.advised, lacksMemory)
	return works
}

func (r *search) prefixesSuffice() bool {
	settings := r.given
	settings.CNI.PrefixDelegation = true
	with := r.size(settings)
	if len(with) != len(r.nodes) {
		return false
	}
	for i, n := range r.nodes {
		if lacksAddresses.isOn(n.Node) && (with[i].AddressError != nil || with[i].Addresses.Addressable < n.MaxPods) {
			return false
		}
	}
	return true
}

// withoutRemedy says what to do where no candidate works. unsuited is a type that stood in the way, if one did.
func (r *search) withoutRemedy(p problem, hasSlot bool, unsuited string) string {
	several := slices.ContainsFunc(r.nodes, func(n node) bool {
		return n.Name() != r.nodes[0].Name()
	})
	var text string
	switch {
	case p == losesPods:
		return "Remove it. In the EC2NodeClass, that value would bring other faults"
	case r.Launcher.Sealed:
		return spelling.Capitalized(r.Launcher.Title) + " takes no kubelet settings, so choose another type"
	case p == lacksMemory && several && r.fewerPodsSuffice():
		return "Lower max pods to what the CNI can serve, which mends this too"
	case unsuited != "" && several:
		text = fmt.Sprintf("split the group by size: a value that serves the other types does not suit %s", unsuited)
		if p == lacksMemory {
			text = "lower maxPods, or " + text
		}
	case p == lacksMemory && unsuited != "":
		return "The type cannot spare that much. Lower maxPods, or choose a larger type"
	case p == lacksMemory && !hasSlot && r.OS.Usual != kubelet.Flags:
		return "Reserve that much in the group's user data, or lower maxPods"
	case p == lacksMemory && !hasSlot:
		return "This kind of group has no field for reservations. Lower maxPods, or move to AL2023 or Bottlerocket"
	case p == lacksMemory:
		return "Reserve that much, and adapt the settings that depend on it"
	case !hasSlot:
		text = "give the group a launch template whose user data lowers maxPods"
	default:
		text = "lower maxPods to that, and adapt the settings that depend on it"
	}
	if p == lacksAddresses && r.prefixesSuffice() {
		text = "enable prefix delegation, or " + text
	}
	return spelling.Capitalized(text)
}
