package subnets

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

// test is a state that the subnets should hold.
type test struct {
	State
	severity finding.Severity
	when     string
}

// tests has the gravest first. The nodes that run are already missing from a subnet's
// free addresses, so only the growth is held against those.
var tests = []test{
	{State{Desired, true}, finding.Warning, "With full nodes at the desired size"},
	{State{Max, false}, finding.Warning, "With empty nodes at the maximum size"},
	{State{growth, false}, finding.Warning, "To grow from the desired size to the maximum with empty nodes"},
	{State{Max, true}, finding.Info, "With full nodes at the maximum size"},
	{State{growth, true}, finding.Info, "To grow from the desired size to the maximum with full nodes"},
}

func (t test) place(groups []Group) placement {
	if t.Size == growth {
		return place(groups, t.State, free)
	}
	return place(groups, t.State, Capacity)
}

// firstFailure returns nil if the groups fit.
func firstFailure(groups []Group) *test {
	if i := slices.IndexFunc(tests, func(t test) bool { return !t.place(groups).fits() }); i >= 0 {
		return &tests[i]
	}
	return nil
}

// Check judges one set of groups that share subnets. It returns a finding at the group
// that takes most from those that are short, and the first of them, which is nil if all fit.
func Check(groups []Group) (finding.Finding, *model.Subnet) {
	failed := firstFailure(groups)
	if failed == nil {
		return finding.Finding{}, nil
	}
	f, short := failed.report(groups)
	return f.Advise("%s", advice(groups, failed.severity)), short
}

// CheckFleet is [Check] for groups that [Group.Hold] a plan's nodes.
func CheckFleet(groups []Group) (finding.Finding, *model.Subnet) {
	planned := test{State{Desired, true}, finding.Warning, "For the planned nodes and their pods"}
	if planned.place(groups).fits() {
		return finding.Finding{}, nil
	}
	f, short := planned.report(groups)
	return f.Advise("Add subnets, or keep fewer addresses ready with the CNI's WARM_IP_TARGET"), short
}

func (t test) report(groups []Group) (finding.Finding, *model.Subnet) {
	p := t.place(groups)
	short := slices.DeleteFunc(Of(groups), func(s *model.Subnet) bool { return !p.isShort(s) })
	unit, count := "addresses", func(a Amount) int64 { return a.Addresses }
	if slices.ContainsFunc(short, p.lacksPrefixes) {
		short = slices.DeleteFunc(short, func(s *model.Subnet) bool { return !p.lacksPrefixes(s) })
		unit, count = "/28 prefixes", func(a Amount) int64 { return a.Prefixes }
	}
	var needed, held int64
	for _, s := range short {
		needed, held = needed+count(p.taken[s]), held+count(p.capacity(s))
	}
	takers := takersOf(short, groups, t.State)
	supply := fmt.Sprintf("%s %d", agree(len(short), "holds", "hold"), held)
	if t.Size == growth {
		supply = fmt.Sprintf("%s at most %d free", agree(len(short), "has", "have"), held)
	}
	f := finding.SubnetTooSmall.At(takers[0].At, "%s, %s %s %d %s from %s, which %s",
		t.when, list(takers, func(g Group) string { return g.Name }), agree(len(takers), "needs", "need"),
		needed, unit, list(short, nameOf), supply).As(t.severity)
	if assumed := short[0].Assumed; assumed != "" {
		f.Summary += " " + assumed + "."
	}
	f.Group = takers[0].Name
	return f, short[0]
}

// takersOf returns the groups that have nodes and one of the subnets, the hungriest first.
func takersOf(subnets []*model.Subnet, groups []Group, state State) []Group {
	among := map[*model.Subnet]bool{}
	for _, s := range subnets {
		among[s] = true
	}
	total := func(g Group) int64 {
		nodes, each := g.at(state)
		return nodes * each.Addresses
	}
	takers := slices.DeleteFunc(slices.Clone(groups), func(g Group) bool {
		return total(g) == 0 || !slices.ContainsFunc(g.Subnets, func(s *model.Subnet) bool { return among[s] })
	})
	slices.SortStableFunc(takers, func(a, b Group) int { return cmp.Compare(total(b), total(a)) })
	listed := map[int]bool{}
	return slices.DeleteFunc(takers, func(g Group) bool { // a plan has a group once for each kind of its nodes
		again := listed[g.Index]
		listed[g.Index] = true
		return again
	})
}

func nameOf(s *model.Subnet) string {
	if s.ID == "" {
		return s.CIDR.String()
	}
	return fmt.Sprintf("%.64s (%s)", s.ID, s.CIDR)
}

// list names the first few.
func list[T any](things []T, name func(T) string) string {
	const most = 3
	var names []string
	for _, thing := range things[:min(len(things), most)] {
		names = append(names, fmt.Sprintf("%.90s", cmp.Or(name(thing), "a group without a name")))
	}
	if len(things) > most {
		names = append(names, fmt.Sprintf("%d more", len(things)-most))
	}
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}

func agree(count int, one, several string) string {
	if count == 1 {
		return one
	}
	return several
}
