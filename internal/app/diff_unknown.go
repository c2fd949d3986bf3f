package app

import (
	"cmp"
	"maps"
	"slices"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/nodeconfig"
)

// leavesOpen is true of a finding which says that something in its file may decide a size, and was not applied.
func leavesOpen(f finding.Finding) bool {
	switch f.ID {
	case finding.NotSized, finding.UnresolvedValue, finding.ScriptMayOverride:
		return f.Severity >= finding.Warning
	default:
		return f.ID == finding.RequirementNotApplied
	}
}

// changed reports whether the file at a path from the roots differs, or is on one side only.
func (c *Comparison) changed(path string) bool {
	before, was := c.before.outcomes[path]
	after, is := c.after.outcomes[path]
	return was != is || was && !source.SameContent(before, after)
}

// changeBehind returns a file if it has changed, or else one that has and that it is evaluated with, or "".
func (c *Comparison) changeBehind(s side, file string) string {
	if file == "" || c.changed(s.pathOf(file)) {
		return file
	}
	if uses := s.outcomes[s.pathOf(file)].Uses; uses != nil {
		for _, o := range s.Config.Outcomes {
			if uses(o.File) && c.changed(s.pathOf(o.File)) {
				return o.File
			}
		}
	}
	return ""
}

// unseenChange returns a finding if a file has changed that holds what is not known of a group.
func (c *Comparison) unseenChange(s side, group int) (f finding.Finding, found bool) {
	g := &s.Config.Groups[group]
	var places []finding.Location
	for _, said := range g.Findings {
		if leavesOpen(said) {
			places = append(places, said.Location)
		}
	}
	if s.cannotSize(group) {
		places = append(places, g.Location)
		for _, layer := range g.Settings.Layers {
			places = append(places, layer.Location)
		}
	}
	for _, at := range places {
		if file := c.changeBehind(s, at.File); file != "" {
			f = finding.NotSized.At(at,
				"%s has changed, and not all that it says of this group could be sized, so the rest is not known", s.nameOf(file))
			f.Group = g.Name
			return f.Advise("To learn why, run nodesize lint on it"), true
		}
	}
	return f, false
}

// unreadChanges gives one change for each folder and reason, where a file has changed that was not read or that feeds one.
// It leaves out a file that the other side could read, since its groups then speak for it.
func (c *Comparison) unreadChanges(pairs []groupPair) []GroupChange {
	type likeness struct{ folder, summary string }
	var changes []GroupChange
	seen, named := map[likeness]bool{}, map[string]bool{}
	for _, pair := range pairs {
		switch {
		case pair.before == absent && c.before.isUnread(c.after.fileOf(pair.after)):
			named[c.after.fileOf(pair.after)] = true
		case pair.after == absent && c.after.isUnread(c.before.fileOf(pair.before)):
			named[c.before.fileOf(pair.before)] = true
		}
	}
	for _, s := range []side{c.after, c.before} {
		changed := slices.DeleteFunc(slices.Sorted(maps.Keys(s.outcomes)), func(path string) bool { return !c.changed(path) })
		for _, o := range s.notWhollyRead() {
			var files []string
			_, stays := c.after.outcomes[s.pathOf(o.File)]
			key := likeness{s.pathOf(o.Folder), o.Reason.Summary}
			for _, path := range changed {
				other := s.outcomes[path]
				isAlike := other.Folder == o.Folder && other.Reason.Summary == o.Reason.Summary
				feeds := o.Uses != nil && !seen[key] && other.Fate != source.NotRead && o.Uses(other.File)
				if !named[path] && (other.File == o.File || isAlike || feeds) {
					files, named[path] = append(files, s.nameOf(other.File)), true
				}
			}
			seen[key] = true
			if files == nil {
				continue
			}
			f := finding.NotRead.At(o.Reason.Location, "What the change to %s does to the nodes is not known", spelling.FirstFew(files))
			f.Summary, f.Advice = f.Summary+" "+o.Reason.Summary, o.Reason.Advice
			changes = append(changes, GroupChange{
				Label: s.nameOf(o.File), File: o.File,
				UnknownBefore: !stays || c.before.isUnread(s.pathOf(o.File)),
				UnknownAfter:  stays,
				Appear:        s.Request.Policy.Filter([]finding.Finding{f}),
			})
		}
	}
	return changes
}

// notWhollyRead returns the files that were not read, and those of which a part that concerns no one group was not.
func (s side) notWhollyRead() []nodeconfig.Outcome {
	outcomes := slices.DeleteFunc(slices.Clone(s.Config.Outcomes), func(o nodeconfig.Outcome) bool { return o.Fate != source.NotRead })
	for _, f := range s.Config.Findings {
		if o := s.outcomes[s.pathOf(f.File)]; o.Fate == source.Read && leavesOpen(f) {
			o.Reason = f
			outcomes = append(outcomes, o)
		}
	}
	return outcomes
}

// nameOf returns a file's path from the root, or its name if it is the root.
func (s side) nameOf(file string) string {
	if path := s.pathOf(file); path != "." {
		return cmp.Or(path, file)
	}
	return file
}
