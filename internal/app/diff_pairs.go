package app

import (
	"maps"
	"slices"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/engine"
	"github.com/nodesize/nodesize/internal/source"
	"github.com/nodesize/nodesize/nodeconfig"
)

type side struct {
	*engine.Sizing
	root string
	// outcomes goes by each file's path from the root.
	outcomes map[string]nodeconfig.Outcome
}

func newSide(sizing *engine.Sizing, root string) side {
	s := side{sizing, root, map[string]nodeconfig.Outcome{}}
	for _, o := range s.Config.Outcomes {
		s.outcomes[s.pathOf(o.File)] = o
	}
	return s
}

// pathOf returns a file's path from the root. One that is not beneath it is given for both sides, and goes by its name.
func (s side) pathOf(file string) string {
	if path, within := s.Request.Tree().Within(s.root, file); within {
		return path
	}
	return file
}

// isUnread is true of a file about nodes whose groups cannot all be told.
func (s side) isUnread(path string) bool {
	return s.outcomes[path].Fate == source.NotRead ||
		slices.ContainsFunc(s.Config.Findings, func(f finding.Finding) bool { return leavesOpen(f) && s.pathOf(f.File) == path })
}

func (s side) fileOf(group int) string { return s.pathOf(s.Config.Groups[group].Location.File) }

// groupPair holds a group's index on each side.
type groupPair struct{ before, after int }

const absent = -1

// pairGroups follows a group that has moved to another file or cluster, but not one that is renamed: that replaces its nodes.
func (c *Comparison) pairGroups() []groupPair {
	type identity struct{ name, cluster, file string }
	pairs := make([]groupPair, len(c.after.Config.Groups))
	for i := range pairs {
		pairs[i] = groupPair{absent, i}
	}
	unpaired := map[int]bool{}
	for i := range c.before.Config.Groups {
		unpaired[i] = true
	}
	for _, loosen := range []func(identity) identity{
		func(id identity) identity { return id },
		func(id identity) identity { return identity{name: id.name, cluster: id.cluster} },
		func(id identity) identity { return identity{name: id.name} },
	} {
		identify := func(s side, i int) identity {
			g := &s.Config.Groups[i]
			return loosen(identity{g.Name, g.Cluster, s.fileOf(i)})
		}
		waiting := map[identity][]int{}
		for _, i := range slices.Sorted(maps.Keys(unpaired)) {
			id := identify(c.before, i)
			waiting[id] = append(waiting[id], i)
		}
		for i := range pairs {
			if id := identify(c.after, i); pairs[i].before == absent && len(waiting[id]) > 0 {
				pairs[i].before, waiting[id] = waiting[id][0], waiting[id][1:]
				delete(unpaired, pairs[i].before)
			}
		}
	}
	for _, i := range slices.Sorted(maps.Keys(unpaired)) {
		pairs = append(pairs, groupPair{i, absent})
	}
	return pairs
}

// classify does not take a group for added or removed if the other side's file could not be read.
func (c *Comparison) classify(pair groupPair) GroupChange {
	switch {
	case pair.before == absent:
		unknown := c.before.isUnread(c.after.fileOf(pair.after))
		return GroupChange{Added: !unknown, UnknownBefore: unknown}
	case pair.after == absent:
		unknown := c.after.isUnread(c.before.fileOf(pair.before))
		return GroupChange{Removed: !unknown, UnknownAfter: unknown}
	}
	return GroupChange{UnknownBefore: c.before.cannotSize(pair.before), UnknownAfter: c.after.cannotSize(pair.after)}
}

// cannotSize is true of a group that has no type, or whose settings are not all known or not valid.
func (s side) cannotSize(group int) bool {
	g := &s.Config.Groups[group]
	_, err := nodesize.New(g.Settings)
	return g.SizedElsewhere || err != nil || s.IsUntyped(group)
}
