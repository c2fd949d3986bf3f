package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"path/filepath"
	"slices"
)

// maxEntries is how many files and folders one listing looks at.
const maxEntries = 200_000

// foreignFolders hold other people's files. They are read only when named.
var foreignFolders = []string{".git", "node_modules", "vendor", ".terraform", ".terragrunt-cache"}

// errLinkedFolder is the content of a link that would lead out of what was asked for.
var errLinkedFolder = errors.New("it links to a folder outside those that were given; name that folder too, or skip the link")

// Listing is the files under some names. None has been opened.
type Listing struct {
	Tree    *Tree
	Entries []Entry
	// Folders are those that were named.
	Folders []string
	// Ignored counts the files and folders that were left out because git ignores them.
	Ignored int
}

// Entry is a file of a listing, or a folder that could not be entered.
type Entry struct {
	Name string
	// Found says that it was met in a folder, and not named.
	Found bool
	// Rendered, unless nil, is read in place of the file's own content.
	Rendered []byte
	// Settled, if set, is the file's outcome, so that no reader sees it.
	Settled *Outcome

	// under is the folder that was named, if the file was found.
	under string
	err   error
}

// List returns the files under some names, which may be files, folders or [Stdin].
// A file is listed once, however often it is reached: a class would otherwise tie with itself.
func (t *Tree) List(ctx context.Context, names []string) (*Listing, error) {
	return t.list(ctx, names, false)
}

// ListUnignored is [Tree.List] without what git ignores, unless that is named.
func (t *Tree) ListUnignored(ctx context.Context, names []string) (*Listing, error) {
	return t.list(ctx, names, true)
}

func (t *Tree) list(ctx context.Context, names []string, followsGit bool) (*Listing, error) {
	l := lister{Listing: Listing{Tree: t}, position: map[string]int{}}
	l.Folders = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !t.IsFolder(name) })
	for _, name := range names {
		info, err := t.Stat(name)
		switch {
		case name == Stdin || err == nil && !info.IsDir():
			l.add(Entry{Name: name})
			continue
		case err == nil:
			var in *ignores
			l.under, l.followsGit = name, followsGit
			if followsGit {
				in = ignoresAbove(t.FS, t.Path(name))
			}
			err = l.addFolder(ctx, name, in)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return &l.Listing, nil
}

type lister struct {
	Listing
	met        int
	under      string
	followsGit bool
	// position holds the index in Entries of each path.
	position map[string]int
}

func (l *lister) add(e Entry) {
	key := l.Tree.Path(e.Name)
	if i, listed := l.position[key]; listed && e.Name != Stdin {
		l.Entries[i].Found = l.Entries[i].Found && e.Found
		return
	}
	if e.Found {
		e.under = l.under
	}
	l.position[key] = len(l.Entries)
	l.Entries = append(l.Entries, e)
}

func (l *lister) addFolder(ctx context.Context, folder string, in *ignores) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	entries, err := fs.ReadDir(l.Tree.FS, l.Tree.Path(folder))
	if err != nil {
		return withoutPath(err)
	}
	if l.met += len(entries); l.met > maxEntries {
		return fmt.Errorf("more than the limit of %d files and folders in all; name the folders that matter", maxEntries)
	}
	if l.followsGit && folder != l.under && slices.ContainsFunc(entries, isGitFile) {
		in = in.enter(l.Tree.FS, l.Tree.Path(folder))
	}
	for _, entry := range entries {
		name := filepath.Join(folder, entry.Name())
		switch {
		case slices.Contains(foreignFolders, entry.Name()):
		case in.has(l.Tree.Path(name), entry.IsDir()):
			l.Ignored++
		case entry.IsDir():
			if err := l.addFolder(ctx, name, in); errors.Is(err, fs.ErrPermission) {
				l.add(Entry{Name: name, Found: true, err: err})
			} else if err != nil {
				return err
			}
		case entry.Type().IsRegular():
			l.add(Entry{Name: name, Found: true})
		case entry.Type()&fs.ModeSymlink != 0:
			l.addLink(name)
		}
	}
	return nil
}

func isGitFile(entry fs.DirEntry) bool { return entry.Name() == ".git" || entry.Name() == ".gitignore" }

// addLink follows no link to a folder, which could lead in a circle or over the whole disk.
// It leaves out links to nothing, to devices and pipes, and to the kernel's files, which have no size.
func (l *lister) addLink(name string) {
	switch info, err := l.Tree.Stat(name); {
	case err != nil:
	case info.Mode().IsRegular() && info.Size() > 0:
		l.add(Entry{Name: name, Found: true})
	case info.IsDir() && !l.leadsToListedFolder(name):
		l.add(Entry{Name: name, Found: true, err: errLinkedFolder})
	}
}

func (l *lister) leadsToListedFolder(link string) bool {
	target, err := fs.ReadLink(l.Tree.FS, l.Tree.Path(link))
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(link), target)
	}
	return err == nil && slices.ContainsFunc(l.Folders, func(folder string) bool {
		_, within := l.Tree.Within(folder, target)
		return within || l.Tree.Path(folder) == l.Tree.Path(link)
	})
}

// Files keeps one file open at a time. Once the context is done, each gives its error in place of content.
func (l *Listing) Files(ctx context.Context) iter.Seq[File] {
	return func(yield func(File) bool) {
		for _, e := range l.Entries {
			content := &lazyFile{open: func() (io.ReadCloser, error) {
				if err := errors.Join(ctx.Err(), e.err); err != nil {
					return nil, err
				}
				if e.Rendered != nil {
					return io.NopCloser(bytes.NewReader(e.Rendered)), nil
				}
				return l.Tree.Open(e.Name)
			}}
			more := yield(File{
				Name: Label(e.Name), Content: content, Found: e.Found && ctx.Err() == nil,
				tree: l.Tree, under: e.under, ctx: ctx, rendered: e.Rendered != nil, settled: e.Settled,
			})
			content.close()
			if !more {
				return
			}
		}
	}
}
