package engine

import (
	"errors"
	"iter"
	"slices"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source"
	"github.com/nodesize/nodesize/nodeconfig"
)

// Sizing is a request whose files have been read. Its groups are sized each time that they are asked for.
type Sizing struct {
	Request Request
	Config  *nodeconfig.Config
	// Labels has each group's [Group.Label].
	Labels []string
	// LastResort are the types of a group for which nobody names any.
	LastResort []string
}

// Group is a sized group.
type Group struct {
	nodeconfig.Sized
	// Label tells the group from the others, for people. It is empty for a lone group with no name.
	Label string
	// Index is its place among the groups of [Sizing.Config].
	Index int
}

// Load reads the request's files and checks its types.
func Load(r Request) (*Sizing, error) {
	s, err := LoadSide(r, false)
	if errors.Is(err, nodeconfig.ErrNothingToRead) && len(r.listing.Folders) > 0 {
		err = nil // each folder gets a finding
	}
	if err != nil {
		return nil, err
	}
	s.Config.Findings = append(s.Config.Findings, s.uncheckedFolders()...)
	return s, nil
}

// LoadSide is [Load] for a side of a comparison. With before, it takes a Terraform plan as things stand before it is applied.
// It returns an empty Sizing along with [nodeconfig.ErrNothingToRead].
func LoadSide(r Request, before bool) (*Sizing, error) {
	if err := CheckTypes(r.Catalog, r.Types); err != nil {
		return nil, err
	}
	config, err := r.read(before)
	if err != nil {
		config = &nodeconfig.Config{Catalog: r.Catalog}
	}
	s := &Sizing{Request: r, Config: config, Labels: labelsOf(config.Groups)}
	if r.Filter != (TypeFilter{}) {
		s.LastResort = []string{"*"}
	}
	return s, err
}

// labelsOf adds the file to a name that does not say which group is meant.
func labelsOf(groups []nodeconfig.Group) []string {
	firstFile, inSeveralFiles := map[string]string{}, map[string]bool{}
	for _, g := range groups {
		if _, seen := firstFile[g.Name]; !seen {
			firstFile[g.Name] = g.Location.File
		}
		inSeveralFiles[g.Name] = inSeveralFiles[g.Name] || firstFile[g.Name] != g.Location.File
		inSeveralFiles[""] = inSeveralFiles[""] || g.Location.File != groups[0].Location.File
	}
	labels := make([]string, len(groups))
	for i, g := range groups {
		switch {
		case !inSeveralFiles[g.Name]:
			labels[i] = g.Name
		case g.Name == "":
			labels[i] = g.Location.File
		default:
			labels[i] = g.Name + " (" + g.Location.File + ")"
		}
	}
	return labels
}

// Size returns a group with all its findings, before the policy.
func (s *Sizing) Size(i int) Group {
	sized, _ := s.only(i).Size(s.TypesFor(i)...) // they have been checked
	g := Group{Sized: sized[0], Label: s.Labels[i], Index: i}
	g.Findings = withoutNothingChecked(g.Findings)
	if filter := s.Request.Filter; filter != (TypeFilter{}) {
		g.LeaveOut(func(n *nodesize.Node) bool { return !filter.Keeps(&n.Instance) })
	}
	return g
}

// check returns a group's findings that count.
func (s *Sizing) check(i int) nodeconfig.Checked {
	all, _ := s.only(i).Check(s.TypesFor(i)...) // they have been checked
	g, policy := all[0], s.Request.Policy.forGroupIn(s.Config.Groups[i].Location.File)
	g.Findings = slices.DeleteFunc(withoutNothingChecked(g.Findings), policy.ignores)
	return g
}

func (s *Sizing) only(i int) *nodeconfig.Config {
	one := *s.Config
	one.Groups = s.Config.Groups[i : i+1]
	return &one
}

// One group cannot tell that nothing was checked. The commands say so once for all groups.
func withoutNothingChecked(findings []finding.Finding) []finding.Finding {
	return slices.DeleteFunc(findings, func(f finding.Finding) bool { return f.ID == finding.NothingChecked })
}

// TypesFor returns the names and globs that a group is sized with.
func (s *Sizing) TypesFor(i int) []string {
	g := &s.Config.Groups[i]
	switch {
	case s.LeavesTypesOpen(i):
		return s.LastResort
	case len(s.Request.Types) > 0 || !g.AnyType:
		return s.Request.Types
	}
	return s.Request.rules[g.Location.File].Types
}

// LeavesTypesOpen is true of a group for which neither its file, its project nor the request names a type.
func (s *Sizing) LeavesTypesOpen(i int) bool {
	g := &s.Config.Groups[i]
	return g.AnyType && len(s.Request.Types)+len(s.Request.rules[g.Location.File].Types) == 0
}

// IsUntyped is true of a group that has no type to be sized with.
func (s *Sizing) IsUntyped(i int) bool { return s.Config.Groups[i].AnyType && len(s.TypesFor(i)) == 0 }

// CountFiles returns how many files had a fate.
func (s *Sizing) CountFiles(fate source.Fate) int { return source.Count(s.Config.Outcomes, fate) }

// CountGroups returns how many groups there are, sized or not.
func (s *Sizing) CountGroups() int { return len(s.Config.Groups) }

// Groups sizes one group after another. Their findings are those that the policy lets count.
func (s *Sizing) Groups() iter.Seq[Group] {
	return func(yield func(Group) bool) {
		for i := range s.Config.Groups {
			if !yield(s.Group(i)) {
				return
			}
		}
	}
}

// Group returns one of [Sizing.Groups].
func (s *Sizing) Group(i int) Group {
	g := s.Size(i)
	g.Findings = s.Request.Policy.forGroupIn(g.File).Filter(g.Findings)
	return g
}

// FileFindings returns those that count and concern no one group.
func (s *Sizing) FileFindings() []finding.Finding { return s.Request.Policy.Filter(s.Config.Findings) }

// Findings gives the files' findings, then each group's, then the subnets'. The summary is whole once they have all been taken.
func (s *Sizing) Findings() (iter.Seq[[]finding.Finding], *Summary) {
	summary := &Summary{}
	return func(yield func([]finding.Finding) bool) {
		give := func(findings []finding.Finding) bool {
			summary.Add(findings)
			return yield(findings)
		}
		if !give(s.FileFindings()) {
			return
		}
		for i := range s.Config.Groups {
			g := s.check(i)
			summary.Sized += min(1, g.Nodes)
			if !give(g.Findings) {
				return
			}
		}
		give(append(s.SubnetFindings(), s.uncheckedGroups(summary.Sized)...))
	}, summary
}

// SubnetFindings returns those that count.
func (s *Sizing) SubnetFindings() []finding.Finding {
	return s.Request.Policy.Filter(s.Config.CheckSubnets())
}
