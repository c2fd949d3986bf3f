package remedy

import (
	"cmp"
	"slices"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/check"
	"github.com/nodesize/nodesize/internal/measure"
	"github.com/nodesize/nodesize/internal/syntax"
)

// search looks for remedies by sizing the same groups again with each candidate.
type search struct {
	*check.Settings
	given     nodesize.Settings
	fromFiles bool
	slots     []syntax.Slot
	groups    [][]instanceinfo.InstanceInfo
	// nodes are those of all groups as they are now, and faults their warnings and errors, once those are needed.
	nodes  []node
	faults map[int][]finding.ID
	// advised holds the edits that have been advised so far, and mended what they mend.
	advised []edit
	mended  []problem
}

// node is a node's facts, and the node itself.
type node struct {
	*check.Node
	sized *nodesize.Node
}

func (s *Scope) search(nodes []nodesize.Node) {
	r := search{given: nodes[0].Settings(), fromFiles: s.FromFiles, faults: map[int][]finding.ID{}}
	if s.Groups != nil {
		r.groups = s.Groups()
	} else {
		r.groups = make([][]instanceinfo.InstanceInfo, 1)
		for i := range nodes {
			r.groups[0] = append(r.groups[0], nodes[i].Instance)
		}
	}
	if r.nodes = r.size(r.given); len(r.nodes) == 0 {
		return
	}
	r.Settings = r.nodes[0].Settings
	r.slots = r.usableSlots(s.Slots)
	for p := range problems {
		if r.firstWith(p) != nil {
			s.advice[p] = r.advise(p)
		}
	}
}

func (r *search) firstWith(p problem) *check.Node {
	for _, n := range r.nodes {
		if p.isOn(n.Node) {
			return n.Node
		}
	}
	return nil
}

// size gives no node for invalid settings.
// It leaves out a group that has invalid data, which is reported where it is sized itself.
func (r *search) size(settings nodesize.Settings) []node {
	sizer, err := nodesize.New(settings)
	if err != nil {
		return nil
	}
	var all []node
	for _, types := range r.groups {
		nodes, _ := sizer.SizeGroup(types)
		for i := range nodes {
			all = append(all, node{nodes[i].Facts(), &nodes[i]})
		}
	}
	return all
}

func (r *search) advise(p problem) advice {
	var unsuited string
	candidates := r.candidates(p)
	for _, edits := range candidates {
		works, blocker := r.try(edits, p)
		if works && r.agrees(edits, p) {
			found := r.describe(edits, p)
			r.advised, r.mended = append(r.advised, edits...), append(r.mended, p)
			return found
		}
		unsuited = cmp.Or(unsuited, blocker)
	}
	return advice{text: r.withoutRemedy(p, len(candidates) > 0, unsuited) + "."}
}

// agrees reports whether a user can apply the edits together with those already advised.
func (r *search) agrees(edits []edit, p problem) bool {
	if len(r.advised) == 0 {
		return true
	}
	for _, e := range edits {
		if slices.ContainsFunc(r.advised, e.contradicts) {
			return false
		}
	}
	works, _ := r.try(slices.Concat(r.advised, edits), append(slices.Clip(r.mended), p)...)
	return works
}

// try reports whether the edits mend the problems on every node, and bring
// no warning or error. If they fail because they do not suit a type, it names that.
func (r *search) try(edits []edit, mend ...problem) (works bool, unsuited string) {
	after := r.size(r.edited(edits))
	if len(after) != len(r.nodes) {
		return false, ""
	}
	for i, n := range after {
		if slices.ContainsFunc(mend, func(p problem) bool { return p.isOn(n.Node) }) {
			return false, ""
		}
		if slices.ContainsFunc(mend, func(p problem) bool { return !suits(p, r.nodes[i], n) }) {
			return false, n.Name()
		}
	}
	for i, n := range after {
		if r.isWorse(i, n) {
			return false, ""
		}
	}
	return true, ""
}

func (r *search) isWorse(i int, after node) bool {
	before := r.nodes[i]
	// Both are one kind of finding, but only this way round does Karpenter launch nodes in a loop.
	if after.admitsFewerThanExpected() && !before.admitsFewerThanExpected() {
		return true
	}
	now := after.faults()
	// How little a type leaves for pods is said only once its kubelet starts.
	if before.Refusal != nil && after.Withheld.MemoryBytes < before.Withheld.MemoryBytes {
		now = slices.DeleteFunc(now, func(id finding.ID) bool { return id == finding.UnusualSetting })
	}
	if _, known := r.faults[i]; !known && len(now) > 0 {
		r.faults[i] = before.faults()
	}
	for _, id := range r.faults[i] {
		if j := slices.Index(now, id); j >= 0 {
			now = slices.Delete(now, j, j+1)
		}
	}
	return len(now) > 0
}

func (n node) admitsFewerThanExpected() bool {
	return n.Expected != nil && n.MaxPods < n.Expected.MaxPods
}

func (n node) faults() []finding.ID {
	var ids []finding.ID
	for _, f := range n.sized.Findings() {
		if f.Severity >= finding.Warning {
			ids = append(ids, f.ID)
		}
	}
	return ids
}

// tolerance is how far one value for all may be from a type's own. Further off, it does that type more harm than good.
const tolerance = 4

func suits(p problem, before, after node) bool {
	if p == lacksAddresses {
		fair := before.MaxPods
		if before.AddressError == nil {
			fair = min(fair, before.Addresses.Addressable)
		}
		return after.MaxPods <= before.MaxPods && tolerance*after.MaxPods >= fair
	}
	reserved := after.KubeReserved.MemoryBytes
	more := reserved - before.KubeReserved.MemoryBytes
	if more <= 0 || before.sized.Basis.Memory == nodesize.Unknown {
		return true
	}
	// A kubelet that will not start offers nothing, which says nothing of what the type can spare.
	hasRoom := more < before.AllocatableFloor.MemoryBytes || before.Refusal != nil
	return hasRoom && !after.ReservesMost(measure.Memory) &&
		reserved <= tolerance*max(before.NeededMemoryBytes(), after.NeededMemoryBytes())
}
