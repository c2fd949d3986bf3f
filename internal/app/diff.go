package app

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/engine"
	"github.com/nodesize/nodesize/nodeconfig"
	"github.com/nodesize/nodesize/nodegroup"
)

// Side is one of the two states that `diff` compares.
type Side struct {
	engine.Request
	// Root is the file or folder that was named. Groups are paired by their files' paths from it.
	Root string
	// BeforePlan reads a Terraform plan as things stand before it is applied.
	BeforePlan bool
}

// Comparison is two states whose files have been read.
type Comparison struct {
	before, after side
}

// GroupChange is what a change does to one group. One with no nodes and no name holds the files' own findings.
type GroupChange struct {
	// Label is [engine.Group.Label].
	Name, Label string
	// File is set if the change is to a file that was not read, and so to no known group.
	File           string
	Added, Removed bool
	// UnknownBefore and UnknownAfter say that a side cannot be sized. It then has no nodes, although none come or go.
	UnknownBefore, UnknownAfter bool
	// Unseen says that a file has changed which holds something of the group that was not applied.
	Unseen bool
	// Settings are the sizing settings that differ, and so the causes.
	Settings []SettingChange
	// Nodes holds those that change, and Unchanged counts the others.
	Nodes     []NodeChange
	Unchanged int
	// TotalsBefore and TotalsAfter are nil where the group has none.
	TotalsBefore, TotalsAfter *nodegroup.Totals
	// CostBefore and CostAfter are nil where that is not known.
	CostBefore, CostAfter *Cost
	// PurchaseChanged says that its sizes, limits or capacity type differ, and Spot that a side may launch spot.
	PurchaseChanged, Spot bool
	Appear, Go            []finding.Finding
}

// NodeChange is one type of a group. It is nil on the side that lacks it, or that is not known.
type NodeChange struct{ Before, After *Node }

// Either returns the node after the change, or else the one before.
func (c NodeChange) Either() *Node {
	if c.After != nil {
		return c.After
	}
	return c.Before
}

// Compare reads both sides. One may have nothing about nodes, as before a first plan.
func Compare(before, after Side) (*Comparison, error) {
	var sides []side
	for _, s := range []Side{before, after} {
		sizing, err := engine.LoadSide(s.Request, s.BeforePlan)
		if err != nil && !errors.Is(err, nodeconfig.ErrNothingToRead) {
			return nil, err
		}
		sides = append(sides, newSide(sizing, s.Root))
	}
	if sides[0].Config.Files+sides[1].Config.Files == 0 {
		return nil, fmt.Errorf("neither side is about nodes: there is %w", nodeconfig.ErrNothingToRead)
	}
	for _, s := range sides {
		if s.Config.Files == 0 && !before.BeforePlan {
			s.Request.Notef("Nothing in %s is about nodes.", s.root)
		}
	}
	return &Comparison{sides[0], sides[1]}, nil
}

// NoteUnsized is [engine.Sizing.NoteUnsized] of the state after the change.
func (c *Comparison) NoteUnsized() { c.after.NoteUnsized() }

// DiffSummary is what remains of changes that have gone by.
type DiffSummary struct {
	// Summary is of the findings that appear.
	engine.Summary
	// Groups counts those of either side, and Changed those that differ.
	Groups, Changed int
	// Unread counts the changes to files that were not read.
	Unread int
}

// Changes gives the groups that differ. The summary is whole once they have all been taken.
func (c *Comparison) Changes() (iter.Seq[GroupChange], *DiffSummary) {
	pairs := c.pairGroups()
	summary := &DiffSummary{Groups: len(pairs)}
	return func(yield func(GroupChange) bool) {
		becameUnknown := false
		for _, pair := range pairs {
			change := c.compareGroups(pair)
			becameUnknown = becameUnknown || change.UnknownAfter && !change.UnknownBefore
			if change.isEmpty() {
				continue
			}
			summary.Changed++
			summary.Add(change.Appear)
			if !yield(change) {
				return
			}
		}
		for _, change := range c.unreadChanges(pairs) {
			summary.Unread++
			summary.Add(change.Appear)
			if !yield(change) {
				return
			}
		}
		var files GroupChange
		ofNoGroup := func(s side) []finding.Finding { return append(s.FileFindings(), s.SubnetFindings()...) }
		files.Appear, files.Go = compareFindings(ofNoGroup(c.before), ofNoGroup(c.after), true)
		if becameUnknown { // a group that is not sized is left out of its subnets' sums
			files.Go = slices.DeleteFunc(files.Go, func(f finding.Finding) bool { return f.ID == finding.SubnetTooSmall })
		}
		summary.Add(files.Appear)
		if len(files.Appear)+len(files.Go) > 0 {
			yield(files)
		}
	}, summary
}

func (c *Comparison) compareGroups(pair groupPair) GroupChange {
	change := c.classify(pair)
	var before, after engine.Group
	if pair.before != absent {
		before = c.before.Group(pair.before)
		change.Name, change.Label, change.TotalsBefore = before.Name, titleOf(&before), before.Totals
		change.CostBefore = c.before.costOf(&before)
		change.Spot = usesSpot(&c.before.Config.Groups[pair.before])
	} else if change.Added {
		change.CostBefore = &Cost{}
	}
	if pair.after != absent {
		after = c.after.Group(pair.after)
		change.Name, change.Label, change.TotalsAfter = after.Name, titleOf(&after), after.Totals
		change.CostAfter = c.after.costOf(&after)
		change.Spot = change.Spot || usesSpot(&c.after.Config.Groups[pair.after])
	} else if change.Removed {
		change.CostAfter = &Cost{}
	}
	if pair.before != absent && pair.after != absent {
		old, current := &c.before.Config.Groups[pair.before], &c.after.Config.Groups[pair.after]
		change.Settings = compareSettings(old, current, change.UnknownBefore, change.UnknownAfter)
		change.PurchaseChanged = !samePurchase(old, current)
	}
	change.Nodes, change.Unchanged = compareNodeLists(&before, &after)
	// Where one type replaces another, a finding that both have stays.
	byType := len(before.Nodes) != 1 || len(after.Nodes) != 1
	change.Appear, change.Go = compareFindings(before.Findings, after.Findings, byType)
	if change.UnknownAfter { // they may all still hold
		change.Go = nil
	}
	if pair.before == absent || pair.after == absent || change.UnknownBefore != change.UnknownAfter {
		return change
	}
	if f, found := c.unseenChange(c.after, pair.after); found && !slices.ContainsFunc(change.Appear, leavesOpen) {
		change.Unseen = true
		change.Appear = append(change.Appear, c.after.Request.Policy.Filter([]finding.Finding{f})...)
	}
	return change
}

func (c *GroupChange) isEmpty() bool {
	isKnown := !c.UnknownBefore && !c.UnknownAfter
	return len(c.Nodes)+len(c.Appear)+len(c.Go) == 0 && (isKnown || len(c.Settings) == 0) &&
		!c.Added && !c.Removed && !c.Unseen && !c.PurchaseChanged && c.UnknownBefore == c.UnknownAfter
}

func titleOf(g *engine.Group) string {
	if g.Label == "" {
		return g.File
	}
	return g.Label
}
