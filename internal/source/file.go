package source

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
)

// File is one input.
type File struct {
	// Name is for findings, and tells which files are near each other.
	Name    string
	Content io.Reader
	// Found says that the file was met in a folder, and not asked for.
	// If it is broken, that is then a finding and not an error.
	Found bool

	// tree is nil unless the file came from a [Listing].
	tree     *Tree
	under    string
	ctx      context.Context
	rendered bool
	settled  *Outcome
}

// ContextOf returns the context of a file's listing, for work that follows from it.
func ContextOf(f File) context.Context { return cmp.Or(f.ctx, context.Background()) }

// IsRendered is true of a file whose content is what a tool made of it, so that its lines are not the file's.
func IsRendered(f File) bool { return f.rendered }

// TreeOf returns the tree that a file is in, or nil for standard input and for a file that a caller opened.
func TreeOf(f File) *Tree {
	if f.Name == StdinLabel {
		return nil
	}
	return f.tree
}

// FolderWith returns the closest folder, at or above the file's own, that holds a file of this name.
func FolderWith(f File, base string) (folder string, found bool) {
	tree := TreeOf(f)
	if tree == nil {
		return "", false
	}
	name, found := tree.Nearest(filepath.Dir(f.Name), base)
	return filepath.Dir(name), found
}

// lazyFile opens its file when it is first read, so that a failure is that file's and not the listing's.
type lazyFile struct {
	open   func() (io.ReadCloser, error)
	opened io.ReadCloser
}

func (f *lazyFile) Read(buffer []byte) (int, error) {
	if f.opened == nil {
		opened, err := f.open()
		if err != nil {
			return 0, err
		}
		f.opened = opened
	}
	return f.opened.Read(buffer)
}

func (f *lazyFile) close() {
	if f.opened != nil {
		f.opened.Close()
	}
}
