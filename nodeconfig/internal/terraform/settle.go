package terraform

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
	"github.com/nodesize/nodesize/nodeconfig/internal/tfeval"
)

// settlement is what becomes of a file that a root with nodes uses.
type settlement struct {
	// reason is set if not all in it was read.
	reason finding.Finding
	// together holds, for each of those roots, all the files that it uses.
	together []map[string]bool
}

func (s *sourceReader) settlementOf(file string) *settlement {
	if s.outcomes[file] == nil {
		s.outcomes[file] = &settlement{}
	}
	return s.outcomes[file]
}

// representative returns a file that is in the run, and stands for the root.
func (r *root) representative() string {
	if r.run.Fate(r.files[0]) == "" {
		return r.first.Name
	}
	return r.files[0]
}

func (r *root) record() {
	if !r.hasNodes {
		return
	}
	together := map[string]bool{r.representative(): true}
	for name, src := range r.used {
		together[name] = true
		isTaken := r.run.Fate(name) != "" && (tfeval.IsSource(name) || isVariableFile(name))
		if len(r.settlementOf(name).together) == 0 && !isTaken {
			r.run.Cite(src)
		}
	}
	for name := range together {
		r.settlementOf(name).together = append(r.settlementOf(name).together, together)
	}
}

func (s *sourceReader) settle() {
	var fallback []finding.Finding
	for _, name := range slices.Sorted(maps.Keys(s.outcomes)) {
		settled, outcome := s.outcomes[name], source.Outcome{Fate: source.Read}
		if settled.reason.ID != "" {
			outcome = source.NotReadBecause(settled.reason)
			if s.run.Fate(name) == "" {
				fallback = append(fallback, settled.reason)
			}
		}
		outcome.Uses = func(other string) bool {
			return slices.ContainsFunc(settled.together, func(files map[string]bool) bool { return files[other] })
		}
		s.run.Settle(name, outcome)
		s.run.Explain(name, &s.placeholders)
	}
	// These are in files that are not in the run.
	_ = s.run.Translate(func(r *model.Reading) error { r.Include(model.Scope{Findings: fallback}); return nil })
}

// rootReading is what one environment of a root gave.
type rootReading struct {
	root      string
	groups    []*model.Group
	templates []*model.LaunchTemplate
}

// nameByRoot tells apart what several roots make under one name. Groups are named with their roots.
// A class in a module that several roots call is in one place for them all, so each root is an environment for it.
func (s *sourceReader) nameByRoot() {
	type class struct{ environment, name, file string }
	groups, classes := map[string][]string{}, map[class][]string{}
	for _, r := range s.readings {
		for _, g := range r.groups {
			groups[g.Name] = append(groups[g.Name], r.root)
		}
		for _, t := range r.templates {
			key := class{t.Environment, t.Name, t.At.File}
			classes[key] = append(classes[key], r.root)
		}
	}
	for _, r := range s.readings {
		for _, g := range r.groups {
			g.Rename(model.InEnvironment(distinctPart(r.root, groups[g.Name]), g.Name))
		}
		for _, t := range r.templates {
			if t.Launcher != "" {
				t.Environment = model.InEnvironment(distinctPart(r.root, classes[class{t.Environment, t.Name, t.At.File}]), t.Environment)
			}
		}
	}
}

// distinctPart returns a folder's path without the start and the end that it shares with all its peers.
func distinctPart(folder string, peers []string) string {
	steps, start, end := strings.Split(filepath.ToSlash(folder), "/"), 0, 0
	// Of very many, the first few and the last stand for all, which keeps the work linear.
	const most = 100
	peers = slices.Concat(peers[:min(len(peers), most)], peers[len(peers)-1:])
	allHave := func(part string, has func(name, part string) bool) bool {
		return !slices.ContainsFunc(peers, func(peer string) bool { return !has("/"+filepath.ToSlash(peer)+"/", "/"+part+"/") })
	}
	for start < len(steps) && allHave(strings.Join(steps[:start+1], "/"), strings.HasPrefix) {
		start++
	}
	for start+end < len(steps) && allHave(strings.Join(steps[len(steps)-end-1:], "/"), strings.HasSuffix) {
		end++
	}
	if folder == "." {
		return ""
	}
	return strings.Join(steps[start:len(steps)-end], "/")
}
