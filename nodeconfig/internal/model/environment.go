package model

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// One source may be read several times, each with the inputs of an environment. What belongs to one environment
// links to nothing in another. What belongs to none, as a plain file's pool does, links to all.

// InEnvironment returns a name as it is shown. Either part may be "".
func InEnvironment(environment, name string) string { return strings.Trim(environment+"/"+name, "/") }

// Rename keeps the name that the group's nodes have.
func (g *Group) Rename(name string) {
	if !g.Counted && name != g.Name {
		g.NameOnNodes = cmp.Or(g.NameOnNodes, g.Name)
	}
	g.Name = name
}

func (g *Group) moveTo(environment string) {
	g.Environment = environment
	if environment != "" {
		g.Rename(InEnvironment(environment, g.Name))
	}
}

// SetEnvironment puts all the contents into an environment, and names the groups with it.
func (c *Contents) SetEnvironment(environment string) {
	for _, g := range c.Groups {
		g.moveTo(environment)
	}
	for _, t := range c.Templates {
		t.Environment = environment
	}
	for _, cluster := range c.Clusters {
		cluster.Environment = environment
	}
}

func (index byNearness[T]) addIn(environment, name, file string, thing T) {
	index.add(name, file, thing)
	index.add(name+"\x01"+environment, file, thing)
}

// findIn returns the nearest of an environment's own and of those in none. At the same distance, its own come first.
func (index byNearness[T]) findIn(environment, name, file string) []T {
	if environment == "" {
		return index.find(name, file)
	}
	for _, place := range index.workingFolder.placesAround(file) {
		if known := cmp.Or(index.nearest[namedPlace{name + "\x01" + environment, place}], index.nearest[namedPlace{name + "\x01", place}]); known != nil {
			return known.things
		}
	}
	return nil
}

// SpreadOverEnvironments repeats each pool that is in no environment for each that has its class.
// If folders around the pool are called like some of those, it is in them alone.
func (c *Contents) SpreadOverEnvironments(from WorkingFolder) {
	classes := newByNearness[string](from)
	for _, t := range c.Templates {
		if t.Launcher != "" {
			classes.add(templateKey(t.Kind, t.Name, ""), t.At.File, t.Environment)
		}
	}
	var groups []*Group
	for _, g := range c.Groups {
		var environments []string
		if ref := g.TemplateRef; g.Environment == "" && g.Template == nil && ref != nil {
			environments = slices.Compact(slices.Sorted(slices.Values(classes.find(templateKey(ref.Kind, ref.Name, ""), ref.At.File))))
		}
		if len(environments) == 0 {
			groups = append(groups, g)
			continue
		}
		folder := "/" + filepath.ToSlash(filepath.Dir(g.At.File)) + "/"
		isElsewhere := func(environment string) bool { return !strings.Contains(folder, "/"+environment+"/") }
		if own := slices.DeleteFunc(slices.Clone(environments), isElsewhere); len(own) > 0 {
			environments = own
		}
		for _, environment := range environments {
			groups = append(groups, new(*g))
			groups[len(groups)-1].moveTo(environment)
		}
	}
	c.Groups = groups
}
