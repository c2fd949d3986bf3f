package engine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source"
	"github.com/nodesize/nodesize/nodeconfig"
)

// uncheckedFolders reports each named folder that gave no group. One that only serves the groups
// of other files, as a folder of classes does, was of use.
func (s *Sizing) uncheckedFolders() []finding.Finding {
	listing := s.Request.listing
	if listing == nil {
		return nil
	}
	var findings []finding.Finding
	for _, folder := range listing.Folders {
		wasRead := slices.ContainsFunc(s.Config.Outcomes, func(o nodeconfig.Outcome) bool {
			_, within := listing.Tree.Within(folder, o.File)
			return within && o.Fate == source.Read
		})
		hasGroup := slices.ContainsFunc(s.Config.Groups, func(g nodeconfig.Group) bool {
			_, within := listing.Tree.Within(folder, g.Location.File)
			return within || wasRead
		})
		if hasGroup {
			continue
		}
		f := finding.NothingChecked.At(finding.Location{File: folder}, "This folder gave no node group, so nothing in it was checked").
			Advise("Give the folder that defines the nodes, or what it renders to")
		if listing.Ignored > 0 {
			f = f.AlsoAdvise("What git ignores is read only if you name it")
		}
		findings = append(findings, f)
	}
	return findings
}

// uncheckedGroups reports a run that sized no node for want of a type.
func (s *Sizing) uncheckedGroups(sized int) []finding.Finding {
	if sized > 0 {
		return nil
	}
	var f finding.Finding
	switch untyped := s.untypedGroups(); {
	case len(untyped) > 0:
		f = finding.NothingChecked.At(s.Config.Groups[untyped[0]].Location, "No group names an instance type, so no node was sized").
			Advise("Give a type or a glob, as an argument or under types in %s", ProjectFile)
	case s.filteredOut():
		f = finding.NothingChecked.At(s.Config.Groups[0].Location, "No group has any of the given types, so no node was sized").
			Advise("Give types that the groups use, or none")
	default:
		return nil
	}
	return s.Request.Policy.Filter([]finding.Finding{f})
}

func (s *Sizing) untypedGroups() (indexes []int) {
	for i := range s.Config.Groups {
		if s.IsUntyped(i) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// filteredOut reports whether it is the type arguments, and no error, that left no node.
func (s *Sizing) filteredOut() bool {
	sizable := slices.ContainsFunc(s.Config.Groups, func(g nodeconfig.Group) bool { return !g.AnyType && !g.SizedElsewhere })
	return sizable && len(s.Request.Types) > 0 && s.hasNoNodeOrError()
}

func (s *Sizing) hasNoNodeOrError() bool {
	if Count(s.Config.Findings).Errors > 0 {
		return false
	}
	for i := range s.Config.Groups {
		if g := s.Size(i); len(g.Nodes) > 0 || Count(g.Findings).Errors > 0 {
			return false
		}
	}
	return true
}

// RequireTypes is for commands that have nothing to print without a type.
func (s *Sizing) RequireTypes() error {
	switch untyped := len(s.untypedGroups()); {
	case s.Request.Files != nil && s.Config.Files == 0:
		return fmt.Errorf("no file is about nodes: there is %w", nodeconfig.ErrNothingToRead)
	case untyped > 0 && untyped == len(s.Config.Groups):
		return errors.New("no instance type: give one such as m5.large, a glob such as 'm7*', or a file that names some")
	case s.Request.Filter != (TypeFilter{}) && s.hasNoNodeOrError():
		return ErrNoTypePasses
	case s.filteredOut():
		return errors.New("none of the files' instance types matches the type arguments")
	}
	return nil
}

// NoteUnsized says how many groups got no node for want of a type, and which overrides had no effect.
func (s *Sizing) NoteUnsized() {
	s.NoteIdle()
	if untyped, all := len(s.untypedGroups()), len(s.Config.Groups); untyped > 0 && untyped < all {
		s.Request.Notef("No instance type was given for %d of %d configurations, so they got only the checks that need none. "+
			"Add a type or a glob to size them.", untyped, all)
	}
}
