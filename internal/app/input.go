package app

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"github.com/nodesize/nodesize/internal/source"
	"github.com/nodesize/nodesize/internal/spelling"
)

// Input says where a request's files are.
type Input struct {
	Tree *source.Tree
	// Paths are files, folders and [source.Stdin]. With none, the request's overrides describe one group.
	Paths []string
	// Project, unless nil, is the [ProjectFile] for all files, or "" for none. Otherwise each file takes the nearest.
	Project *string
	// StandsFor, if set, is the name by which the rules of the first path are found.
	StandsFor string
}

// Open lists the request's files, and reads what their projects say of them.
func (r *Request) Open(ctx context.Context, in Input) error {
	for _, remark := range UnknownIDs(r.Policy.Ignore) {
		r.note("--ignore: %s", remark)
	}
	listing, err := in.Tree.List(ctx, in.Paths)
	if err != nil {
		return err
	}
	if r.rules, err = r.rulesOf(listing, in); err != nil {
		return err
	}
	r.Policy.rules = r.rules
	listing.Entries = slices.DeleteFunc(listing.Entries, func(e source.Entry) bool {
		return e.Found && (r.rules[e.Name].Skip || filepath.Base(e.Name) == ProjectFile)
	})
	if len(in.Paths) > 0 {
		r.listing, r.Files = listing, listing.Files(ctx)
	}
	return nil
}

// rulesOf returns what projects say of each file, by its name in findings. The name "" stands for no file.
func (r *Request) rulesOf(listing *source.Listing, in Input) (map[string]Rules, error) {
	all := projects{Request: r, tree: in.Tree, nearestTo: map[string]*project{}}
	governing, rules := all.governing, map[string]Rules{}
	if in.Project != nil && *in.Project == "" {
		return nil, nil
	}
	if in.Project != nil {
		only, err := all.read(*in.Project)
		if err != nil {
			return nil, err
		}
		governing, rules[""] = func(string) (*project, error) { return only, nil }, only.Everywhere()
	}
	for i, e := range listing.Entries {
		name := e.Name
		if i == 0 {
			name = cmp.Or(in.StandsFor, name)
		}
		project, err := governing(filepath.Dir(name))
		if err != nil {
			return nil, err
		}
		if project == nil {
			continue
		}
		rules[source.Label(e.Name)] = project.Everywhere()
		if relative, within := in.Tree.Within(project.folder, name); within && name != source.Stdin {
			rules[source.Label(e.Name)] = project.RulesFor(relative)
		}
	}
	return rules, nil
}

// project is a [ProjectFile], and the folder from which its paths count.
type project struct {
	*Project
	folder string
}

// projects finds the nearest one above a folder. It reads each once.
type projects struct {
	*Request
	tree *source.Tree
	// nearestTo goes by a folder's path in the tree.
	nearestTo map[string]*project
}

// governing returns the nearest above a folder, or else the nearest above the working folder.
func (p projects) governing(folder string) (*project, error) {
	found, err := p.nearest(folder)
	if found != nil || err != nil {
		return found, err
	}
	return p.nearest(".")
}

func (p projects) nearest(folder string) (found *project, err error) {
	found, known := p.nearestTo[p.tree.Path(folder)]
	if known {
		return found, nil
	}
	if name := filepath.Join(folder, ProjectFile); p.tree.IsFile(name) {
		if found, err = p.read(name); err == nil {
			p.note("Using %s.", name)
		}
	} else if parent, hasParent := p.tree.Parent(folder); hasParent {
		found, err = p.nearest(parent)
	}
	if misnamed := filepath.Join(folder, ".nodesize.yml"); p.tree.IsFile(misnamed) {
		p.note("%s is not read. Rename it to %s.", misnamed, ProjectFile)
	}
	p.nearestTo[p.tree.Path(folder)] = found
	return found, err
}

func (p projects) read(name string) (*project, error) {
	content, err := p.tree.Open(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	defer content.Close()
	found := &project{folder: filepath.Dir(name)}
	if found.Project, err = ReadProject(content, p.Catalog); err != nil {
		return nil, fmt.Errorf("%s: %w", source.Label(name), err)
	}
	for _, remark := range UnknownIDs(found.Ignored()) {
		p.note("%s: %s", name, remark)
	}
	folder, err := fs.Sub(p.tree.FS, p.tree.Path(found.folder))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	for _, pattern := range found.Patterns() {
		if matches, _ := fs.Glob(folder, path.Clean(pattern)); len(matches) == 0 {
			p.note("%s: the path %s matches nothing in or under its folder.", name, spelling.Quote(pattern))
		}
	}
	return found, nil
}
