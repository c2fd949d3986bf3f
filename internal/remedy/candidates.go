package remedy

import (
	"maps"
	"math"
	"slices"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/check"
	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/internal/layers"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/internal/syntax"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/reserved"
)

// usableSlots returns where settings can be written: what the files offer, or else the OS's and the launcher's usual way.
func (r *search) usableSlots(offered []syntax.Slot) []syntax.Slot {
	if r.Launcher.Sealed {
		return nil
	}
	slots := slices.Clone(offered)
	if r.Launcher.HasKubeletSpec && !slices.ContainsFunc(slots, isNodeClass) {
		slots = slices.Insert(slots, 0, syntax.Slot{Form: syntax.InNodeClass})
	}
	if !r.fromFiles {
		slots = append(slots, syntax.Slot{Form: syntax.Usual(r.OS)})
	}
	return slots
}

func isNodeClass(slot syntax.Slot) bool { return slot.Form == syntax.InNodeClass }

// takesExpressions is false of a pool's slot, whose API ended before Karpenter had them.
func (r *search) takesExpressions(slot *syntax.Slot) bool {
	return isNodeClass(*slot) && r.Launcher.HasKubeletSpec && !slot.InPool
}

// slotOf returns the slot that holds a value from a file, or nil.
func (r *search) slotOf(v *layers.Value) *syntax.Slot {
	at := v.Location
	if i := slices.IndexFunc(r.slots, func(s syntax.Slot) bool { return slices.Contains(s.Holds, at) }); i >= 0 {
		return &r.slots[i]
	}
	slot := &syntax.Slot{Form: syntax.Usual(r.OS), Holds: []finding.Location{at}}
	switch {
	case v.InSpec:
		slot.Form = syntax.InNodeClass
	case v.Kind == kubelet.Flags:
		slot.Form = syntax.InScriptFlags
	case r.fromFiles: // such as a script's own edit of the kubelet's file
		return nil
	}
	if r.fromFiles {
		slot.At = at
	}
	return slot
}

// slotsFor returns the slots in which a key may take effect. Where a file decides it already, that is the place.
func (r *search) slotsFor(key kubelet.Key) []*syntax.Slot {
	var slots []*syntax.Slot
	decided := false
	for _, v := range slices.Backward(r.History[key]) {
		if decided = v.Author == layers.ByFile; decided {
			if slot := r.slotOf(&v); slot != nil {
				slots = append(slots, slot)
			}
		}
		if v.Author != layers.ByCaller {
			break
		}
	}
	for i := range r.slots {
		slot := &r.slots[i]
		takes := slot.Form != syntax.InEksctlPods || key == kubeletkey.MaxPods
		if takes && (!decided || isNodeClass(*slot)) && !slices.Contains(slots, slot) {
			slots = append(slots, slot)
		}
	}
	return slots
}

// candidates lists sets of edits that may mend a problem, the simplest first.
func (r *search) candidates(p problem) [][]edit {
	var candidates [][]edit
	switch p {
	case lacksAddresses:
		candidates = r.podsCandidates()
	case lacksMemory:
		candidates = r.memoryCandidates()
	default:
		return r.lostPodsCandidates()
	}
	// What Karpenter does not see in the user data, it must be told as well.
	if class := slices.IndexFunc(r.slots, isNodeClass); class >= 0 && r.Launcher.HasKubeletSpec {
		for _, edits := range candidates {
			if told := edits[0]; !isNodeClass(*told.slot) && !told.removes {
				told.slot = &r.slots[class]
				candidates = append(candidates, append(slices.Clip(edits), told.forNodeClass()))
			}
		}
	}
	return candidates
}

func (r *search) podsCandidates() [][]edit {
	lowest, formula := r.podsForAll()
	var literals, expressions [][]edit
	for _, slot := range r.slotsFor(kubeletkey.MaxPods) {
		literals = append(literals, []edit{{slot: slot, pods: lowest}})
		if r.takesExpressions(slot) {
			expressions = append(expressions, []edit{edit{slot: slot, formula: formula}.forNodeClass()})
		} else if r.Launcher.HasKubeletSpec && r.Pods.Author == layers.ByFile { // Karpenter's own number then applies
			expressions = append(expressions, []edit{{slot: slot, removes: true}})
		}
	}
	slot := r.expressionSlot()
	if slot == nil {
		return append(literals, expressions...)
	}
	constant := edit{slot: slot, formula: &syntax.Formula{Cap: lowest}}
	computed := edit{slot: slot, formula: formula}
	switch {
	case r.Pods.Rule == layers.ImagePods && r.Nodeadm != nil && len(r.nodes) == 1:
		return [][]edit{{constant}}
	case r.Pods.Rule == layers.ImagePods && r.Nodeadm != nil:
		return [][]edit{{computed}, {constant}}
	case r.Nodeadm != nil: // which must agree with the number that beats it
		for _, edits := range literals {
			literals = append(literals, constant.beside(edits[0]))
		}
	}
	if r.Pods.IsUsers() && len(literals) > 0 {
		expressions = append(expressions, []edit{{slot: literals[0][0].slot, removes: true}, computed})
	} else {
		expressions = append(expressions, []edit{computed})
	}
	return append(literals, expressions...)
}

// podsForAll returns the highest number that every type can address, and a formula for what each can.
func (r *search) podsForAll() (int, *syntax.Formula) {
	lowest, formula := math.MaxInt32, &syntax.Formula{MaxENIs: r.Modes.MaxENI}
	if r.OS.AdvertisesAddresses {
		formula.MaxENIs = 1
	}
	for i := range r.nodes {
		if n := &r.nodes[i]; n.Rejected == nil {
			lowest, formula.Cap = min(lowest, n.MaxPods), max(formula.Cap, n.MaxPods)
			if n.AddressError == nil {
				lowest = min(lowest, n.Addresses.Addressable)
				formula.Allow(n.Instance, n.Addresses)
			}
		}
	}
	return lowest, formula
}

// expressionSlot returns where a maxPodsExpression would go, or nil.
func (r *search) expressionSlot() *syntax.Slot {
	if v := r.Nodeadm; v != nil && v.Author == layers.ByFile {
		return r.slotOf(v)
	}
	if i := slices.IndexFunc(r.slots, func(s syntax.Slot) bool { return s.Form.IsNodeConfig() }); i >= 0 {
		return &r.slots[i]
	}
	return nil
}

func (r *search) memoryCandidates() [][]edit {
	most := 0
	for i := range r.nodes {
		most = max(most, r.nodes[i].MaxPods)
	}
	var literals, expressions [][]edit
	for _, slot := range r.slotsFor(check.ReservedMemory) {
		e := edit{slot: slot, reserved: r.reservations(slot, most)}
		literals = append(literals, []edit{e})
		if r.takesExpressions(slot) {
			e.reserved, e.memoryFollowsPods = maps.Clone(e.reserved), true
			e.reserved["memory"] = syntax.MemoryOfPods
			expressions = append(expressions, []edit{e})
		}
	}
	return append(literals, expressions...)
}

// reservations returns the kubeReserved for so many pods. A flag replaces the
// whole map, so there it repeats the most that any type has of the other entries.
func (r *search) reservations(slot *syntax.Slot, pods int) map[string]string {
	entries := map[string]string{}
	if slot.Form.IsFlags() || slot.Form.IsLaunchers() && r.OS.Usual == kubelet.Flags {
		for _, resource := range kubeletkey.KubeReserved.Entries() {
			if v := r.Winner(kubeletkey.KubeReserved.Entry(resource)); v != nil && (!v.InSpec || slot.Form.IsFlags()) {
				entries[resource] = r.mostOf(v)
			}
		}
	}
	entries["memory"] = reserved.EKSMemory(pods).String()
	return entries
}

func (r *search) mostOf(v *layers.Value) string {
	if v.Rule == layers.Literal {
		return v.Text
	}
	most, text := int64(0), "0"
	for _, n := range r.nodes {
		written := n.sized.KubeletConfig().KubeReserved[v.Resource]
		if amount, err := quantity.Parse(written); err == nil && amount.MilliValue() > most {
			most, text = amount.MilliValue(), written
		}
	}
	return text
}

// lostPodsCandidates move the user data's maxPods to the class, with the memory for it if that is needed.
func (r *search) lostPodsCandidates() [][]edit {
	class := slices.IndexFunc(r.slots, isNodeClass)
	lost := r.firstWith(losesPods).LostPods()
	pods, err := quantity.Whole(lost[len(lost)-1].Text)
	if class < 0 || err != nil || pods < 1 {
		return nil
	}
	alone := edit{slot: &r.slots[class], pods: int(pods)}
	withMemory := alone
	withMemory.reserved = r.reservations(alone.slot, alone.pods)
	return [][]edit{{alone}, {withMemory}}
}
