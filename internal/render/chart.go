package render

import (
	"bytes"
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/spelling"
)

const chartFile = "Chart.yaml"

// chart is the files that helm would read.
type chart struct {
	folder string
	// values are those that the user chose, and otherValues those that helm does not read unasked.
	values, otherValues []string
	// files leaves out what only lies beside the chart. Those in showing define the subject.
	files, showing []string
}

// expandCharts leaves a chart that another holds to that one.
func (e *expansion) expandCharts(names []string) error {
	for _, name := range names {
		folder := filepath.Dir(name)
		_, isHeld := e.position[e.tree.Path(filepath.Join(folder, "..", "..", chartFile))]
		if isHeld && filepath.Base(filepath.Dir(folder)) == "charts" {
			continue
		}
		c := chart{folder: folder, values: e.Values(name)}
		if err := e.listChart(&c); err != nil {
			return err
		}
		if len(c.showing) > 0 {
			e.expandChart(&c)
		} else if e.Subject.isWidespread() {
			e.consume(name, false)
		}
	}
	return nil
}

var valuesFile = document.Pattern(`(^|/|[-._])values([-._/][^/]*)?\.ya?ml$`)

func (e *expansion) listChart(c *chart) error {
	all, err := e.tree.List(e.ctx, []string{c.folder})
	if err != nil {
		return err
	}
	for _, entry := range all.Entries {
		path, _ := e.tree.Within(c.folder, entry.Name)
		_, isAsked := e.position[e.tree.Path(entry.Name)] // and not skipped or ignored
		switch first, _, _ := strings.Cut(path, "/"); {
		case slices.Contains([]string{chartFile, "values.yaml", "templates", "charts"}, first):
			c.files = append(c.files, entry.Name)
		case isAsked && valuesFile().MatchString(path):
			c.otherValues = append(c.otherValues, entry.Name)
		}
	}
	for _, name := range slices.Concat(c.files, c.values) {
		if filepath.Base(name) != "NOTES.txt" && filepath.Ext(name) != ".md" && e.shows(name) {
			c.showing = append(c.showing, name)
		}
	}
	if len(c.showing) > 0 && !e.Subject.isWidespread() {
		c.otherValues = append(c.otherValues, e.valuesByContent(c)...)
	}
	return nil
}

func (e *expansion) expandChart(c *chart) {
	inputs := slices.Concat(c.files, c.values, c.otherValues)
	notRead := func(name string, f finding.Finding) { e.entry(name).Settled = new(e.notRead(c.folder, inputs, f)) }
	output, err := e.render(Request{Tool: Helm, Folder: c.folder, Values: c.values})
	if err != nil {
		failure := finding.NotRead.At(finding.Location{}, "This chart defines %s, and was not rendered: %v", e.Subject.name, err).
			Advise("Mend that, choose its values with --values, or give the output of: helm template %s", spelling.ShellWord(c.folder))
		for _, name := range inputs {
			e.consume(name, false)
		}
		for _, name := range c.showing {
			notRead(name, failure)
		}
		return
	}
	for _, name := range slices.Concat(c.files, c.values) {
		e.consume(name, slices.Contains(c.showing, name) || slices.Contains(c.values, name))
	}
	rendered, gaveSubject := byTemplate(output), false
	for _, template := range slices.Sorted(maps.Keys(rendered)) {
		entry := e.entry(filepath.Join(c.folder, template))
		entry.Rendered, entry.Settled = rendered[template], nil
		gaveSubject = gaveSubject || e.Subject.shows(string(entry.Rendered))
	}

	// A template that is switched off is usual, and worth a warning only if they all are.
	idle := finding.NotRead.At(finding.Location{}, "This template defines %s, but renders nothing with the chart's values", e.Subject.name).
		Advise("Choose other values with --values")
	if gaveSubject {
		idle = idle.As(finding.Info)
	}
	for _, name := range c.showing {
		path, _ := e.tree.Within(c.folder, name)
		isTemplate := strings.HasPrefix(path, "templates/") && !strings.HasPrefix(filepath.Base(path), "_")
		if rendered[path] == nil && (!gaveSubject || isTemplate && !e.Subject.isWidespread()) {
			notRead(name, idle)
		}
	}
	for _, name := range c.otherValues {
		if len(c.values) == 0 {
			notRead(name, finding.NotRead.At(finding.Location{},
				"These values were not applied to their chart, which defines %s", e.Subject.name).
				Advise("Choose them with --values, or choose values.yaml for the chart's own"))
		} else if !slices.ContainsFunc(c.values, func(chosen string) bool { return e.tree.Path(chosen) == e.tree.Path(name) }) {
			e.consume(name, false)
		}
	}
}

// byTemplate cuts helm's output at the comments with which it names each document's template,
// and keys it by the path in the chart.
func byTemplate(output []byte) map[string][]byte {
	const separator, comment = "---\n", "# Source: "
	rendered, template := map[string][]byte{}, chartFile
	for part := range bytes.SplitSeq(append([]byte("\n"), output...), []byte("\n"+separator+comment)) {
		if line, rest, _ := bytes.Cut(part, []byte("\n")); len(line) > 0 {
			_, path, _ := strings.Cut(filepath.ToSlash(string(line)), "/") // without the chart's name
			template, part = cmp.Or(filepath.ToSlash(filepath.Clean("/" + path))[1:], chartFile), rest
		}
		if hasContent().Match(part) {
			rendered[template] = append(append(append(rendered[template], separator...), part...), '\n')
		}
	}
	return rendered
}

var hasContent = document.Pattern(`(?m)^\s*[^#\s-]`)
