package engine

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"iter"
	"path"
	"path/filepath"
	"slices"

	"github.com/nodesize/nodesize/internal/render"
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
	// Renderer, if set, renders charts and kustomizations.
	Renderer render.Renderer
}

// Open lists the request's files, and reads what their projects say of them.
func (r *Request) Open(ctx context.Context, in Input) error {
	for _, remark := range unknownIDs(r.Policy.Ignore) {
		r.Notef("--ignore: %s", remark)
	}
	if err := r.Overrides.checkFiles(in.Tree); err != nil {
		return err
	}
	listing, err := r.list(ctx, in, render.Nodes(), func(name string) bool { return r.rules[name].Skip })
	if err == nil && len(in.Paths) > 0 {
		r.listing, r.Files = listing, listing.Files(ctx)
	}
	return err
}

// OpenManifests returns the files of a plan's workloads. A project's skip is about nodes, and leaves none of them out.
func (r *Request) OpenManifests(ctx context.Context, in Input) (iter.Seq[source.File], error) {
	listing, err := r.list(ctx, in, render.Pods(), func(string) bool { return false })
	if err != nil {
		return nil, err
	}
	return listing.Files(ctx), nil
}

// list renders what has to be.
func (r *Request) list(ctx context.Context, in Input, subject render.Subject, skips func(name string) bool) (*source.Listing, error) {
	listing, err := in.Tree.ListUnignored(ctx, in.Paths)
	if err != nil {
		return nil, err
	}
	all := projects{Request: r, tree: in.Tree, nearestTo: map[string]*project{}}
	if err := all.learnRules(listing, in); err != nil {
		return nil, err
	}
	listing.Entries = slices.DeleteFunc(listing.Entries, func(e source.Entry) bool {
		return e.Found && (skips(e.Name) || filepath.Base(e.Name) == ProjectFile)
	})
	listed := len(listing.Entries)
	err = render.Expand(ctx, listing, render.Options{
		Subject: subject, Renderer: in.Renderer, Values: func(chart string) []string { return r.inputs(chart).Values },
	})
	if err == nil && len(listing.Entries) > listed {
		err = all.learnRules(listing, in)
	}
	return listing, err
}

// learnRules keeps what projects say of each file, by its name in findings. The name "" stands for no file.
func (p projects) learnRules(listing *source.Listing, in Input) error {
	if in.Project != nil && *in.Project == "" {
		return nil
	}
	if p.rules == nil {
		p.rules = map[string]Rules{}
		p.Policy.rules = p.rules
	}
	governing, rules := p.governing, p.rules
	if in.Project != nil {
		only, err := p.read(*in.Project)
		if err != nil {
			return err
		}
		governing, rules[""] = func(string) (*project, error) { return only, nil }, only.everywhere()
	}
	for i, e := range listing.Entries {
		name := e.Name
		if i == 0 {
			name = cmp.Or(in.StandsFor, name)
		}
		project, err := governing(filepath.Dir(name))
		if err != nil {
			return err
		}
		if project == nil {
			continue
		}
		rules[source.Label(e.Name)] = project.everywhere()
		if relative, within := in.Tree.Within(project.folder, name); within && name != source.Stdin {
			rules[source.Label(e.Name)] = project.rulesFor(relative)
		}
	}
	return nil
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
			p.Notef("Using %s.", name)
			err = found.checkWithin(p.tree.RepositoryAround(name), name)
		}
	} else if parent, hasParent := p.tree.Parent(folder); hasParent {
		found, err = p.nearest(parent)
	}
	if misnamed := filepath.Join(folder, ".nodesize.yml"); p.tree.IsFile(misnamed) {
		p.Notef("%s is not read. Rename it to %s.", misnamed, ProjectFile)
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
	found, err := readProject(content, p.Catalog)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source.Label(name), err)
	}
	found.folder = filepath.Dir(name)
	for i := range found.entries {
		overrides := &found.entries[i].Overrides
		*overrides = overrides.MoveFiles(func(file string) string {
			if filepath.IsAbs(file) {
				return file
			}
			return filepath.Join(found.folder, file)
		})
		if err := overrides.checkFiles(p.tree); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	for _, remark := range unknownIDs(found.ignored()) {
		p.Notef("%s: %s", name, remark)
	}
	folder, err := fs.Sub(p.tree.FS, p.tree.Path(found.folder))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	for _, pattern := range found.patterns() {
		if matches, _ := fs.Glob(folder, path.Clean(pattern)); len(matches) == 0 {
			p.Notef("%s: the path %s matches nothing in or under its folder.", name, spelling.Quote(pattern))
		}
	}
	return found, nil
}
