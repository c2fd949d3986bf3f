package engine

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/spelling"
)

// ProjectFile is the name under which a repository says what its files cannot.
const ProjectFile = ".nodesize.yaml"

const (
	maxProjectBytes = 256 << 10
	maxListItems    = 1000
)

// project is a [ProjectFile]. docs/lint.md describes it.
type project struct {
	// folder is where its paths start.
	folder string
	// entries starts with the one for all files.
	entries []projectEntry
}

type projectEntry struct {
	// pattern holds the path's elements.
	pattern []string
	Rules
}

// Rules are what a project says of one file.
type Rules struct {
	Overrides Overrides
	// Types are for the groups that name none.
	Types  []string
	Ignore []string
	// Skip says that the file is not to be read when it is met in a folder.
	Skip bool
}

// readProject reads a [ProjectFile], whose types must be in the catalog.
func readProject(r io.Reader, catalog *instanceinfo.Catalog) (*project, error) {
	top, err := parseProject(r)
	if err != nil {
		return nil, err
	}
	if err := checkKeys(top, []string{"settings", "types", "ignore", "paths"}); err != nil {
		return nil, err
	}
	all, err := readRules(top, catalog)
	if err != nil {
		return nil, err
	}
	paths := top.Get("paths")
	switch {
	case paths.Present() && paths.Kind() != document.List:
		return nil, errorAt(paths, "paths must be a list")
	case len(paths.Items()) > maxListItems:
		return nil, errorAt(paths, "paths has more than the limit of %d items", maxListItems)
	}
	p := &project{entries: []projectEntry{{Rules: all}}}
	for _, n := range paths.Items() {
		entry, err := readEntry(n, catalog)
		if err != nil {
			return nil, err
		}
		p.entries = append(p.entries, entry)
	}
	return p, nil
}

func parseProject(r io.Reader) (top document.Node, err error) {
	src, err := document.Open(ProjectFile, r)
	if err != nil {
		return top, err
	}
	if len(src.Text) > maxProjectBytes {
		return top, fmt.Errorf("larger than the limit of %d KiB", maxProjectBytes>>10)
	}
	switch documents, err := document.Parse(src); {
	case err != nil || len(documents) == 0:
		return top, err
	case len(documents) > 1:
		return top, errors.New("holds more than one YAML document")
	case documents[0].Kind() != document.Map:
		return top, errors.New("must be a map with the keys settings, types, ignore and paths")
	default:
		return documents[0], nil
	}
}

func errorAt(n document.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %w", n.Location().Line, fmt.Errorf(format, args...))
}

// checkKeys refuses a key that is unknown or repeated.
func checkKeys(n document.Node, known []string) error {
	for _, field := range n.Fields() {
		key := spelling.Quote(field.Key())
		if earlier := field.ReplacedLine(); earlier > 0 {
			return errorAt(field, "key %s is already defined at line %d", key, earlier)
		}
		if slices.Contains(known, field.Key()) {
			continue
		}
		if meant := spelling.SlipFor(field.Key(), known); meant != "" {
			return errorAt(field, "unknown key %s; did you mean %s?", key, meant)
		}
		return errorAt(field, "unknown key %s; the keys are %s", key, strings.Join(known, ", "))
	}
	return nil
}

// readWords reads a list, which may be written as its only item.
func readWords(n document.Node) ([]string, error) {
	items := n.Items()
	if n.Present() && n.Kind() != document.List {
		items = []document.Node{n}
	}
	if len(items) > maxListItems {
		return nil, errorAt(n, "more than the limit of %d items", maxListItems)
	}
	var words []string
	for _, item := range items {
		if item.IsScalar() {
			words = append(words, item.Text())
		} else if item.Present() {
			return nil, errorAt(item, "must be a value, written as its flag takes it, or a list of such")
		}
	}
	return words, nil
}

func readEntry(n document.Node, catalog *instanceinfo.Catalog) (entry projectEntry, err error) {
	if err := checkKeys(n, []string{"path", "settings", "types", "ignore", "skip"}); err != nil {
		return entry, err
	}
	if entry.pattern, err = parsePattern(n.Get("path").Text()); err != nil {
		return entry, errorAt(n, "%w", err)
	}
	if entry.Rules, err = readRules(n, catalog); err != nil {
		return entry, err
	}
	skip := n.Get("skip")
	word := strings.ToLower(skip.Text())
	entry.Skip = slices.Contains([]string{"true", "yes", "y", "on"}, word)
	if skip.Present() && !entry.Skip && !slices.Contains([]string{"false", "no", "n", "off"}, word) {
		return entry, errorAt(skip, "skip must be true or false")
	}
	return entry, nil
}

func readRules(n document.Node, catalog *instanceinfo.Catalog) (rules Rules, err error) {
	if rules.Types, err = readWords(n.Get("types")); err != nil {
		return rules, err
	}
	if rules.Ignore, err = readWords(n.Get("ignore")); err != nil {
		return rules, err
	}
	if rules.Overrides, err = readOverrides(n.Get("settings")); err != nil {
		return rules, err
	}
	// The files decide the launcher, and so the dialect of an expression.
	if err := rules.Overrides.Validate(nodesize.Karpenter); err != nil && rules.Overrides.Validate("") != nil {
		return rules, err
	}
	return rules, CheckTypes(catalog, rules.Types)
}

func readOverrides(settings document.Node) (overrides Overrides, err error) {
	if settings.Present() && settings.Kind() != document.Map {
		return overrides, errorAt(settings, "settings must be a map")
	}
	var names []string
	for _, s := range Settings() {
		names = append(names, s.Name)
		n := settings.Get(s.Name)
		values, err := readWords(n)
		if err != nil {
			return overrides, err
		}
		if len(values) == 0 && n.Kind() != document.Absent {
			return overrides, errorAt(n, "%s has no value", s.Name)
		}
		for _, value := range values {
			if err := overrides.Set(s, value); err != nil {
				return overrides, errorAt(n, "%s %s: %w", s.Name, spelling.Quote(value), err)
			}
		}
	}
	return overrides, checkKeys(settings, names)
}

// everywhere returns the rules that hold for every file.
func (p *project) everywhere() Rules { return p.entries[0].Rules }

// rulesFor takes a file's path from the project's folder, with slashes. A later entry wins over an earlier one.
func (p *project) rulesFor(file string) Rules {
	rules, elements := p.everywhere(), strings.Split(file, "/")
	for _, entry := range p.entries[1:] {
		if !covers(entry.pattern, elements) {
			continue
		}
		rules.Overrides = entry.Overrides.over(rules.Overrides)
		rules.Ignore, rules.Skip = slices.Concat(rules.Ignore, entry.Ignore), rules.Skip || entry.Skip
		if len(entry.Types) > 0 {
			rules.Types = entry.Types
		}
	}
	return rules
}

// patterns returns each entry's path as far as its first **, in the syntax of path.Match.
func (p *project) patterns() []string {
	var patterns []string
	for _, entry := range p.entries[1:] {
		start := entry.pattern
		if run := slices.Index(start, "**"); run >= 0 {
			start = start[:run]
		}
		patterns = append(patterns, cmp.Or(strings.Join(start, "/"), "."))
	}
	return patterns
}

// ignored returns every id that any entry ignores.
func (p *project) ignored() []string {
	var ids []string
	for _, entry := range p.entries {
		ids = append(ids, entry.Ignore...)
	}
	return ids
}
