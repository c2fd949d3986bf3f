package model

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/platform"
)

// Catalog is the instance types that selectors choose from.
type Catalog struct {
	*instanceinfo.Catalog
	// selections holds the latest list of each length.
	selections map[int][]string
	candidates map[platformChoice][]Candidate
	admitted   map[candidateTest][]bool
}

type candidateTest struct {
	platformChoice
	name string
}

type platformChoice struct {
	os       nodesize.OS
	launcher nodesize.Launcher
}

// Candidate is a type as a pool's requirements see it.
type Candidate struct {
	Info     instanceinfo.InstanceInfo
	Labels   labels.Set
	HasImage bool
}

// Candidates labels every type once for each OS and launcher, however many pools there are.
func (c *Catalog) Candidates(os nodesize.OS, launcher nodesize.Launcher) []Candidate {
	choice := platformChoice{os, launcher}
	if c.candidates == nil {
		c.candidates = map[platformChoice][]Candidate{}
	}
	if known, ok := c.candidates[choice]; ok {
		return known
	}
	sizer, err := nodesize.New(nodesize.Settings{OS: os, Launcher: launcher})
	if err != nil { // sizing reports it
		return nil
	}
	for info := range c.All() {
		if n, err := sizer.Size(info); err == nil {
			hasImage := n.Err() == nil ||
				!slices.ContainsFunc(n.Findings(), func(f finding.Finding) bool { return f.ID == finding.AMIMismatch })
			set := n.Labels()
			// To a requirement, bare metal has this label, with no value.
			if info.BareMetal {
				set[platform.LauncherNamed(launcher).LabelPrefix+"instance-hypervisor"] = ""
			}
			c.candidates[choice] = append(c.candidates[choice], Candidate{info, set, hasImage})
		}
	}
	return c.candidates[choice]
}

// Admitted puts each of the [Catalog.Candidates] to a test. It remembers the answers by the test's name,
// since a repository's pools mostly repeat a few requirements.
func (c *Catalog) Admitted(os nodesize.OS, launcher nodesize.Launcher, name string, admits func(*Candidate) bool) []bool {
	const maxRemembered = 1000
	test := candidateTest{platformChoice{os, launcher}, name}
	if known, ok := c.admitted[test]; ok {
		return known
	}
	if c.admitted == nil || len(c.admitted) == maxRemembered {
		c.admitted = map[candidateTest][]bool{}
	}
	candidates := c.Candidates(os, launcher)
	answers := make([]bool, len(candidates))
	for i := range candidates {
		answers[i] = admits(&candidates[i])
	}
	c.admitted[test] = answers
	return answers
}

// Select adds the types that a selector matches.
func (l *Launch) Select(matches func(instanceinfo.InstanceInfo) bool) {
	l.Types, l.Selected = nil, true
	earlier := l.Matched
	for info := range l.Catalog.All() {
		if matches(info) && !slices.Contains(earlier, info.InstanceType) {
			l.Matched = append(l.Matched, info.InstanceType)
		}
	}
}

// share lets groups that select the same types hold one list. Ten thousand wide pools would otherwise take 230 MB.
func (c *Catalog) share(names []string) []string {
	if c.selections == nil {
		c.selections = map[int][]string{}
	}
	if !slices.Equal(c.selections[len(names)], names) {
		c.selections[len(names)] = slices.Clip(names)
	}
	return c.selections[len(names)]
}
