package app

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
	request Request
	config  *nodeconfig.Config
	labels  []string
	// lastResort are the types of a group for which nobody names any.
	lastResort []string
}

// Group is a sized group.
type Group struct {
	nodeconfig.Sized
	// Label tells the group from the others, for people. It is empty for a lone group with no name.
	Label string

	index int
}

// Summary is what remains of groups that have gone by.
type Summary struct {
	// Findings are those that the policy lets count.
	Findings []Folded
	Tally    Tally
	// Sized counts the groups that have nodes.
	Sized int
}

// maxKept bounds a summary's memory. Findings that are printed as they come are not limited.
const maxKept = 50_000

func (s *Summary) add(findings []finding.Finding) {
	for _, f := range Fold(findings) {
		s.Tally.add(f.Severity)
		switch {
		case len(s.Findings) < maxKept:
			s.Findings = append(s.Findings, f)
		case len(s.Findings) == maxKept:
			rest := finding.LimitExceeded.At(f.Location, "There are more than %d findings, and the rest are left out", maxKept)
			s.Findings = append(s.Findings, Folded{Finding: rest.As(f.Severity).Advise("Mend these first")})
		default:
			s.Findings[maxKept].Severity = max(s.Findings[maxKept].Severity, f.Severity)
		}
	}
}

// Add counts findings one by one, or as they are once folded.
func (t *Tally) Add(findings []finding.Finding, folded bool) {
	if !folded {
		for i := range findings {
			t.add(findings[i].Severity)
		}
		return
	}
	for _, f := range Fold(findings) {
		t.add(f.Severity)
	}
}

// Load reads the request's files and checks its types.
func Load(r Request) (*Sizing, error) {
	s, err := load(r, false)
	if errors.Is(err, nodeconfig.ErrNothingToRead) && len(r.listing.Folders) > 0 {
		err = nil // each folder gets a finding
	}
	if err != nil {
		return nil, err
	}
	s.config.Findings = append(s.config.Findings, s.uncheckedFolders()...)
	return s, nil
}

// load returns an empty Sizing along with [nodeconfig.ErrNothingToRead].
func load(r Request, before bool) (*Sizing, error) {
	if err := checkTypes(r.Catalog, r.Types); err != nil {
		return nil, err
	}
	config, err := r.read(before)
	if err != nil {
		config = &nodeconfig.Config{Catalog: r.Catalog}
	}
	s := &Sizing{request: r, config: config, labels: labelsOf(config.Groups)}
	if r.Filter != (TypeFilter{}) {
		s.lastResort = []string{"*"}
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

// size returns a group with all its findings, before the policy.
func (s *Sizing) size(i int) Group {
	sized, _ := s.only(i).Size(s.typesFor(i)...) // they have been checked
	g := Group{sized[0], s.labels[i], i}
	g.Findings = withoutNothingChecked(g.Findings)
	if filter := s.request.Filter; filter != (TypeFilter{}) {
		g.leaveOut(func(n *nodesize.Node) bool { return !filter.Keeps(&n.Instance) })
	}
	return g
}

// check returns a group's findings that count.
func (s *Sizing) check(i int) nodeconfig.Checked {
	all, _ := s.only(i).Check(s.typesFor(i)...) // they have been checked
	g, policy := all[0], s.request.Policy.forGroupIn(s.config.Groups[i].Location.File)
	g.Findings = slices.DeleteFunc(withoutNothingChecked(g.Findings), policy.ignores)
	return g
}

func (s *Sizing) only(i int) *nodeconfig.Config {
	one := *s.config
	one.Groups = s.config.Groups[i : i+1]
	return &one
}

// One group cannot tell that nothing was checked. The commands say so once for all groups.
func withoutNothingChecked(findings []finding.Finding) []finding.Finding {
	return slices.DeleteFunc(findings, func(f finding.Finding) bool { return f.ID == finding.NothingChecked })
}

func (s *Sizing) typesFor(i int) []string {
	g := &s.config.Groups[i]
	switch {
	case s.leavesTypesOpen(i):
		return s.lastResort
	case len(s.request.Types) > 0 || !g.AnyType:
		return s.request.Types
	}
	return s.request.rules[g.Location.File].Types
}

// leavesTypesOpen is true of a group for which neither its file, its project nor the request names a type.
func (s *Sizing) leavesTypesOpen(i int) bool {
	g := &s.config.Groups[i]
	return g.AnyType && len(s.request.Types)+len(s.request.rules[g.Location.File].Types) == 0
}

func (s *Sizing) untyped(i int) bool { return s.config.Groups[i].AnyType && len(s.typesFor(i)) == 0 }

// CountFiles returns how many files had a fate.
func (s *Sizing) CountFiles(fate source.Fate) int { return source.Count(s.config.Outcomes, fate) }

// CountGroups returns how many groups there are, sized or not.
func (s *Sizing) CountGroups() int { return len(s.config.Groups) }

// Groups sizes one group after another. Their findings are those that the policy lets count.
func (s *Sizing) Groups() iter.Seq[Group] {
	return func(yield func(Group) bool) {
		for i := range s.config.Groups {
			if !yield(s.group(i)) {
				return
			}
		}
	}
}

func (s *Sizing) group(i int) Group {
	g := s.size(i)
	g.Findings = s.request.Policy.forGroupIn(g.File).Filter(g.Findings)
	return g
}

// FileFindings returns those that count and concern no one group.
func (s *Sizing) FileFindings() []finding.Finding { return s.request.Policy.Filter(s.config.Findings) }

// Findings gives the files' findings, then each group's, then the subnets'. The summary is whole once they have all been taken.
func (s *Sizing) Findings() (iter.Seq[[]finding.Finding], *Summary) {
	summary := &Summary{}
	return func(yield func([]finding.Finding) bool) {
		give := func(findings []finding.Finding) bool {
			summary.add(findings)
			return yield(findings)
		}
		if !give(s.FileFindings()) {
			return
		}
		for i := range s.config.Groups {
			g := s.check(i)
			summary.Sized += min(1, g.Nodes)
			if !give(g.Findings) {
				return
			}
		}
		give(append(s.subnetFindings(), s.uncheckedGroups(summary.Sized)...))
	}, summary
}

// offeredNodes leaves out the types that the region lacks, unless that is all of them: the record may be out of date.
func (g *Group) offeredNodes() []nodesize.Node {
	nodes := g.Nodes
	for _, f := range g.Findings {
		if f.ID == finding.TypeNotOffered {
			nodes = slices.DeleteFunc(slices.Clone(nodes), func(n nodesize.Node) bool { return n.Instance.InstanceType == f.InstanceType })
		}
	}
	if len(nodes) == 0 {
		return g.Nodes
	}
	return nodes
}
