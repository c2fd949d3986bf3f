package render

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/internal/source/document"
)

var valueInUse = document.Pattern(`\.Values\.(\w+)`)

// valuesByContent returns the files, of any name and folder, that set only keys of the chart,
// and one that its templates of the subject use.
func (e *expansion) valuesByContent(c *chart) []string {
	used, known := map[string]bool{}, e.topKeys(filepath.Join(c.folder, "values.yaml"))
	for _, name := range c.showing {
		src, _ := e.open(name) // helm says why it cannot be read
		for _, match := range valueInUse().FindAllStringSubmatch(src.Text, -1) {
			used[match[1]] = true
		}
	}
	if e.looseValues == nil {
		e.looseValues = e.listLooseValues()
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(e.looseValues)), func(name string) bool {
		keys := e.looseValues[name]
		return !slices.ContainsFunc(keys, func(key string) bool { return used[key] }) ||
			slices.ContainsFunc(keys, func(key string) bool { return !used[key] && !slices.Contains(known, key) }) ||
			slices.Contains(c.files, name) || slices.Contains(c.otherValues, name)
	})
}

// listLooseValues leaves out the values that a chart reads unasked.
func (e *expansion) listLooseValues() map[string][]string {
	all := map[string][]string{}
	for _, entry := range e.listing.Entries {
		folder, base := filepath.Split(entry.Name)
		isYAML := strings.HasSuffix(base, ".yaml") || strings.HasSuffix(base, ".yml")
		isOwn := (base == "values.yaml" || base == chartFile) && e.tree.IsFile(filepath.Join(folder, chartFile))
		if isYAML && !isOwn && !strings.HasPrefix(base, ".") && e.ctx.Err() == nil {
			all[entry.Name] = e.topKeys(entry.Name)
		}
	}
	return all
}

// topKeys returns the keys at the left margin, or none for a Kubernetes object. It spares parsing every file of a repository.
func (e *expansion) topKeys(name string) (keys []string) {
	const maxKeys = 500
	src, _ := e.open(name) // its reader says why it cannot be read
	for line := range strings.Lines(src.Text) {
		switch key, _, isKey := strings.Cut(line, ":"); {
		case key == "apiVersion" || len(keys) == maxKeys:
			return nil
		case isKey && !strings.ContainsAny(key, " #"):
			keys = append(keys, strings.Clone(key))
		}
	}
	return keys
}
