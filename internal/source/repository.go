package source

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// ErrOutside is the error for a name that leads out of a [Repository].
var ErrOutside = errors.New("it is outside the repository")

// Repository is the part of a tree that a user's file may make a reader open.
type Repository struct {
	tree   *Tree
	folder string
}

// RepositoryOf returns the closest folder around a file that has a .git. Without one it is the working folder
// if that holds the file, or else the folder that was named, or else the file's own. The file must have a tree.
func RepositoryOf(f File) Repository {
	t, own := f.tree, filepath.Dir(f.Name)
	for folder, exists := own, true; exists; folder, exists = t.Parent(folder) {
		if _, err := t.Stat(filepath.Join(folder, ".git")); err == nil {
			return Repository{t, folder}
		}
	}
	if _, within := t.Within(".", own); within && !filepath.IsAbs(own) {
		return Repository{t, "."}
	}
	return Repository{t, cmp.Or(f.under, own)}
}

// RepositoryAround is [RepositoryOf] for a name in the tree.
func (t *Tree) RepositoryAround(name string) Repository {
	return RepositoryOf(File{Name: name, tree: t})
}

// Holds is false of a name that leads out of the repository.
func (r Repository) Holds(name string) bool {
	_, err := r.resolve(name)
	return !errors.Is(err, ErrOutside)
}

// Open opens a regular file.
func (r Repository) Open(name string) (fs.File, error) {
	resolved, err := r.resolve(name)
	if err != nil {
		return nil, err
	}
	if info, err := fs.Stat(r.tree.FS, resolved); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	file, err := r.tree.FS.Open(resolved)
	return file, withoutPath(err)
}

// ReadDir lists a folder, by name.
func (r Repository) ReadDir(name string) ([]fs.DirEntry, error) {
	resolved, err := r.resolve(name)
	if err != nil {
		return nil, err
	}
	entries, err := fs.ReadDir(r.tree.FS, resolved)
	return entries, withoutPath(err)
}

// Absolute returns a name from the top of the tree.
func (r Repository) Absolute(name string) string { return path.Join("/", r.tree.Path(name)) }

// resolve returns a path in the file system that passes through no link. Git's own folder, which may hold tokens, is outside.
func (r Repository) resolve(name string) (string, error) {
	const maxLinks = 40
	top, full := r.tree.Path(r.folder), r.tree.Path(name)
	for range maxLinks {
		relative, within := (&Tree{}).Within(top, full)
		steps := strings.Split(relative, "/")
		if !within || slices.ContainsFunc(steps, func(step string) bool { return strings.EqualFold(step, ".git") }) {
			return "", ErrOutside
		}
		next, err := r.followFirstLink(top, steps)
		if next == "" {
			return full, withoutPath(err)
		}
		full = next
	}
	return "", errors.New("its links lead in a circle")
}

// followFirstLink returns "" for a path that has none.
func (r Repository) followFirstLink(folder string, steps []string) (string, error) {
	for i, step := range steps {
		name := path.Join(folder, step)
		info, err := fs.Lstat(r.tree.FS, name)
		if err != nil {
			return "", err
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			folder = name
			continue
		}
		target, err := fs.ReadLink(r.tree.FS, name)
		if err != nil {
			return "", err
		}
		if filepath.IsAbs(target) {
			folder = "."
		}
		return path.Join(folder, filepath.ToSlash(target), path.Join(steps[i+1:]...)), nil
	}
	return "", nil
}
