package app

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/nodesize/nodesize/finding"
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
}

// Summary is what remains of groups that have gone by.
type Summary struct {
	// Findings are those that the policy lets count.
	Findings []Folded
	// Tally counts them as they are here, and Unfolded once for each type.
	Tally, Unfolded Tally
	// Sized counts the groups that have nodes.
	Sized int
}

func (s *Summary) add(findings []finding.Finding) {
	for _, f := range Fold(findings) {
		s.Findings = append(s.Findings, f)
		s.Tally.add(f.Severity)
	}
	for i := range findings {
		s.Unfolded.add(findings[i].Severity)
	}
}

// Load reads the request's files and checks its types.
func Load(r Request) (*Sizing, error) {
	return load(r, false)
}

func load(r Request, before bool) (*Sizing, error) {
	if err := checkTypes(r.Catalog, r.Types); err != nil {
		return nil, err
	}
	config, err := r.read(before)
	if r.Searched && errors.Is(err, nodeconfig.ErrNothingToRead) {
		config = &nodeconfig.Config{Catalog: r.Catalog}
	} else if err != nil {
		return nil, err
	}
	return &Sizing{request: r, config: config, labels: labelsOf(config.Groups)}, nil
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
	one := *s.config
	one.Groups = s.config.Groups[i : i+1]
	sized, _ := one.Size(s.typesFor(i)...) // they have been checked
	g := Group{sized[0], s.labels[i]}
	// One group cannot tell that nothing was checked. The commands say so once for all groups.
	g.Findings = slices.DeleteFunc(g.Findings, func(f finding.Finding) bool {
		return f.ID == finding.NothingChecked
	})
	return g
}

func (s *Sizing) typesFor(i int) []string {
	g := &s.config.Groups[i]
	switch ofProject := s.request.rules[g.Location.File].Types; {
	case len(s.request.Types) > 0 || !g.AnyType:
		return s.request.Types
	case len(ofProject) > 0:
		return ofProject
	}
	return s.lastResort
}

func (s *Sizing) untyped(i int) bool { return s.config.Groups[i].AnyType && len(s.typesFor(i)) == 0 }

// Files counts the files that were about nodes.
func (s *Sizing) Files() int { return s.config.Files }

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
		for g := range s.Groups() {
			summary.Sized += min(1, len(g.Nodes))
			if !give(g.Findings) {
				return
			}
		}
		give(s.subnetFindings())
	}, summary
}

func (s *Sizing) countUntyped() int {
	count := 0
	for i := range s.config.Groups {
		if s.untyped(i) {
			count++
		}
	}
	return count
}

// filteredOut reports whether it is the type arguments, and no error, that left no node.
func (s *Sizing) filteredOut() bool {
	sizable := slices.ContainsFunc(s.config.Groups, func(g nodeconfig.Group) bool { return !g.AnyType && !g.SizedElsewhere })
	if !sizable || len(s.request.Types) == 0 || Count(s.config.Findings).Errors > 0 {
		return false
	}
	for i := range s.config.Groups {
		if g := s.size(i); len(g.Nodes) > 0 || Count(g.Findings).Errors > 0 {
			return false
		}
	}
	return true
}

// RequireTypes is for commands that have nothing to print without a type.
func (s *Sizing) RequireTypes() error {
	switch untyped := s.countUntyped(); {
	case s.request.Files != nil && s.config.Files == 0:
		return fmt.Errorf("no file is about nodes: there is %w", nodeconfig.ErrNothingToRead)
	case untyped > 0 && untyped == len(s.config.Groups):
		return errors.New("no instance type: give one such as m5.large, a glob such as 'm7*', or a file that names some")
	case s.filteredOut():
		return errors.New("none of the files' instance types matches the type arguments")
	}
	return nil
}

// NoteUnsized says which groups got no node for want of a type, and which overrides had no effect.
func (s *Sizing) NoteUnsized() {
	s.noteIdle()
	if s.filteredOut() {
		s.request.note("No instance type of the files matches the type arguments, so they got only the checks that need none.")
	}
	if untyped := s.countUntyped(); untyped > 0 {
		s.request.note("No instance type was given for %d of %d configurations, so they got only the checks that need none. "+
			"Add a type or a glob to size them.", untyped, len(s.config.Groups))
	}
}
