package nodeconfig

import (
	"maps"
	"slices"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

// policy is what each file, and the way in which it was met, says about its findings.
type policy struct {
	ignores ignores
	files   map[string]*filePolicy
	// declared holds the parameters of all templates.
	declared map[string]bool
}

type filePolicy struct {
	found, placeholderReported bool
	// placeholders is nil unless the file's own tool fills them in.
	placeholders *model.Placeholders
}

func newPolicy() *policy {
	return &policy{ignores{}, map[string]*filePolicy{}, map[string]bool{}}
}

// learn keeps what a reader says of its file's parameters and findings.
func (p *policy) learn(file File, r *model.Reading) {
	p.files[file.Name] = &filePolicy{found: file.Found, placeholders: r.Placeholders}
	for _, name := range r.Declared {
		p.declared[name] = true
	}
}

// checkParameters reports each given parameter that no template has.
func (p *policy) checkParameters(given map[string]string, s *model.Scope) {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if p.declared[name] {
			continue
		}
		f := finding.SettingIgnored.At(finding.Location{}, "No CloudFormation template has the parameter %s", spelling.Quote(name))
		if meant := spelling.SlipFor(name, slices.Sorted(maps.Keys(p.declared))); meant != "" {
			f = f.Suggest(meant)
		}
		s.Add(f)
	}
}

// apply returns what remains of the findings of reading a group, or those of no group.
// Of the placeholders in a file that was found it leaves one warning, since a repository's templates are rendered before use.
func (p *policy) apply(findings []finding.Finding, group finding.Location) []finding.Finding {
	var kept []finding.Finding
	for _, f := range findings {
		switch file := p.files[f.File]; {
		case file != nil && file.placeholders != nil:
			kept = append(kept, file.placeholders.Explain(f))
		case file == nil || !file.found || f.ID != finding.UnresolvedValue:
			kept = append(kept, f)
		case !file.placeholderReported:
			file.placeholderReported = true
			kept = append(kept, f.As(finding.Warning))
		}
	}
	return p.ignores.drop(kept, group)
}
