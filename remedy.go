package nodesize

import (
	"slices"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/syntax"
)

// ailment is a kind of finding that a setting can mend.
type ailment int

// A remedy must agree with those of the ailments before it.
const (
	lacksAddresses ailment = iota
	lacksMemory
	losesPods
	ailments
)

func (n *Node) has(a ailment) bool {
	switch {
	case n.trace.rejection != nil:
		return false
	case a == lacksAddresses:
		addresses, err := n.Addresses()
		return err == nil && n.exceeds(addresses)
	case a == lacksMemory:
		return n.memoryLags()
	}
	return len(n.lostPods()) > 0
}

// addWithRemedy adds a finding with the advice that serves the node's whole group.
func (r *nodeReview) addWithRemedy(f Finding, a ailment) {
	if r.onTrial {
		r.add(f)
		return
	}
	if r.audience == nil {
		r.audience = r.sizer.audienceOf([]instanceinfo.InstanceInfo{r.Instance})
	}
	advice := r.audience.Advice(func() []syntax.Advice { return r.sizer.searchRemedies(r.audience.Groups()) })[a]
	f.Remedy, f.RemedyAt = advice.Remedy, Location(advice.At)
	r.add(f.Advise("%s", advice.Text))
}

func (s *Sizer) audienceOf(types []instanceinfo.InstanceInfo) *syntax.Audience {
	if source := s.given.Source; source != nil && source.Audience != nil {
		return source.Audience
	}
	groups := [][]instanceinfo.InstanceInfo{slices.Clone(types)}
	return &syntax.Audience{Groups: func() [][]instanceinfo.InstanceInfo { return groups }}
}

// search looks for remedies by sizing the same groups again with each candidate.
type search struct {
	*Sizer
	groups [][]instanceinfo.InstanceInfo
	// nodes are those of all groups as they are now, and troubles their warnings and errors, once those are needed.
	nodes    []Node
	troubles map[int][]finding.ID
	slots    []syntax.Slot
	// advised holds the edits that have been advised so far, and mended what they mend.
	advised []edit
	mended  []ailment
}

func (s *Sizer) searchRemedies(groups [][]instanceinfo.InstanceInfo) []syntax.Advice {
	r := search{Sizer: s, groups: groups, nodes: s.sizeAll(groups), troubles: map[int][]finding.ID{}, slots: s.slots()}
	advice := make([]syntax.Advice, ailments)
	for a := range ailments {
		if slices.ContainsFunc(r.nodes, func(n Node) bool { return n.has(a) }) {
			advice[a] = r.advise(a)
		}
	}
	return advice
}

// sizeAll leaves out a group that has invalid data, which is reported where it is sized itself.
func (s *Sizer) sizeAll(groups [][]instanceinfo.InstanceInfo) []Node {
	if len(groups) == 1 {
		nodes, _ := s.sizeGroup(groups[0])
		return nodes
	}
	all := make([]Node, 0, len(groups))
	for _, types := range groups {
		nodes, _ := s.sizeGroup(types)
		all = append(all, nodes...)
	}
	return all
}

func (r *search) advise(a ailment) syntax.Advice {
	var unsuited string
	candidates := r.candidates(a)
	for _, edits := range candidates {
		works, blocker := r.try(edits, a)
		if works && r.agrees(edits, a) {
			advice := r.describe(edits, a)
			r.advised, r.mended = append(r.advised, edits...), append(r.mended, a)
			return advice
		}
		if unsuited == "" {
			unsuited = blocker
		}
	}
	return syntax.Advice{Text: r.withoutRemedy(a, len(candidates) > 0, unsuited)}
}

// agrees reports whether a user can apply the edits together with those already advised.
func (r *search) agrees(edits []edit, a ailment) bool {
	if len(r.advised) == 0 {
		return true
	}
	for _, e := range edits {
		if slices.ContainsFunc(r.advised, e.contradicts) {
			return false
		}
	}
	works, _ := r.try(slices.Concat(r.advised, edits), append(slices.Clip(r.mended), a)...)
	return works
}

// try reports whether the edits mend the ailments on every node, and bring
// no warning or error. If they fail because they do not suit a type, it names that.
func (r *search) try(edits []edit, mend ...ailment) (works bool, unsuited string) {
	sizer, err := New(r.given.edited(edits))
	if err != nil {
		return false, ""
	}
	after := sizer.sizeAll(r.groups)
	if len(after) != len(r.nodes) {
		return false, ""
	}
	for i := range after {
		if slices.ContainsFunc(mend, after[i].has) {
			return false, ""
		}
		if slices.ContainsFunc(mend, func(a ailment) bool { return !suits(a, &r.nodes[i], &after[i]) }) {
			return false, after[i].Instance.InstanceType
		}
	}
	for i := range after {
		if r.isWorse(i, &after[i]) {
			return false, ""
		}
	}
	return true, ""
}

func (r *search) isWorse(i int, after *Node) bool {
	// Both are one kind of finding, but only this way round does Karpenter launch nodes in a loop.
	if after.admitsFewerThanExpected() && !r.nodes[i].admitsFewerThanExpected() {
		return true
	}
	now := after.troubles()
	// How little a type leaves for pods is said only once its kubelet starts.
	if before := &r.nodes[i]; before.trace.refusal != nil && after.withheld().MemoryBytes < before.withheld().MemoryBytes {
		now = slices.DeleteFunc(now, func(id finding.ID) bool { return id == finding.UnusualSetting })
	}
	if _, known := r.troubles[i]; !known && len(now) > 0 {
		r.troubles[i] = r.nodes[i].troubles()
	}
	for _, id := range r.troubles[i] {
		if j := slices.Index(now, id); j >= 0 {
			now = slices.Delete(now, j, j+1)
		}
	}
	return len(now) > 0
}

func (n *Node) troubles() []finding.ID {
	var ids []finding.ID
	for _, f := range n.review(true) {
		if f.Severity >= Warning {
			ids = append(ids, f.ID)
		}
	}
	return ids
}

// tolerance is how far one value for all may be from a type's own. Further off, it does that type more harm than good.
const tolerance = 4

func suits(a ailment, before, after *Node) bool {
	if a == lacksAddresses {
		fair := before.MaxPods
		if addresses, err := before.Addresses(); err == nil {
			fair = min(fair, addresses.Addressable)
		}
		return after.MaxPods <= before.MaxPods && tolerance*after.MaxPods >= fair
	}
	reserved := after.KubeReserved.MemoryBytes
	more := reserved - before.KubeReserved.MemoryBytes
	if more <= 0 || before.Basis.Memory == Unknown {
		return true
	}
	// A kubelet that will not start offers nothing, which says nothing of what the type can spare.
	hasRoom := more < before.AllocatableFloor.MemoryBytes || before.trace.refusal != nil
	return hasRoom && !after.reservesMost(memoryMeasure) &&
		reserved <= tolerance*max(before.neededMemory(), after.neededMemory())
}
