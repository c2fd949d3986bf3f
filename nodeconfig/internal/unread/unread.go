// Package unread recognises nodes in the forms that no reader takes, and says how to check them.
package unread

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source"
	"github.com/nodesize/nodesize/internal/source/document"
)

// form is one way of defining nodes that has to be rendered first.
type form struct {
	// name completes "Nodes are defined here in".
	name, advice string
	// extensions are those of the form's own files. Any of them may feed the file that has the nodes.
	extensions []string
	// project, if the form has one, is the file that marks the folder whose files are rendered together.
	project string
	// signs must all be true of the text.
	signs []sign
	// isMimickedByTests says that a test's fixtures have the signs too, and do not count.
	isMimickedByTests bool
}

func (f *form) owns(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(f.extensions, func(extension string) bool { return strings.HasSuffix(name, extension) })
}

func (f *form) outcome(file source.File, at finding.Location) source.Outcome {
	outcome := source.NotReadBecause(finding.NotRead.At(at, "Nodes are defined here in %s, which is not read", f.name).
		Advise("%s", f.advice))
	outcome.Uses = f.owns
	if f.project == "" {
		return outcome
	}
	folder, _ := source.FolderWith(file, f.project)
	outcome.Folder = cmp.Or(folder, filepath.Dir(file.Name))
	outcome.Uses = func(name string) bool {
		relative, err := filepath.Rel(outcome.Folder, name)
		isValues := f == &chart && strings.Contains(filepath.Base(name), "values")
		return isValues || err == nil && filepath.IsLocal(relative) && !IsProse(name)
	}
	return outcome
}

// In returns the outcome of a file whose text has nodes in a language, or for a tool, that no reader takes. Otherwise it is nil.
func In(file source.File, text string) *source.Outcome {
	forms := tools
	switch {
	case IsProse(file.Name):
		return nil
	case IsCode(file.Name):
		forms = languages
	}
	for i := range forms {
		f := &forms[i]
		if f.isMimickedByTests && isTest(file.Name) {
			continue
		}
		if (f.extensions == nil || f.owns(file.Name)) && allOf(f.signs...)(text) {
			outcome := f.outcome(file, finding.Location{})
			uses, imported := outcome.Uses, importsOf(text)
			outcome.Uses = func(name string) bool { return uses(name) || imported[filepath.Base(name)] }
			return &outcome
		}
	}
	return nil
}

var dataFile = document.Pattern(`[\w.-]+\.(ya?ml|json)["']`)

// importsOf returns the names of the files of data that a program's text quotes, without their folders.
func importsOf(text string) map[string]bool {
	names := map[string]bool{}
	for line := range strings.Lines(text) {
		if document.Mentions(line, ".yaml", ".yml", ".json") {
			for _, quoted := range dataFile().FindAllString(line, 10) {
				names[strings.Clone(quoted[:len(quoted)-1])] = true
			}
		}
	}
	return names
}

// InChart is for a file about nodes that could not be read as it stands.
func InChart(file source.File) (source.Outcome, bool) {
	if _, found := source.FolderWith(file, chart.project); !found || source.IsRendered(file) {
		return source.Outcome{}, false
	}
	return chart.outcome(file, finding.Location{}), true
}

// Nested is for the place that [NestedAt] found.
func Nested(file source.File, at finding.Location) source.Outcome {
	if outcome, found := InChart(file); found {
		return outcome
	}
	return nested.outcome(file, at)
}
