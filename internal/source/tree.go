// Package source is the one way in for users' files. A [Tree] lists and opens them, package document parses them,
// and [Visit] records one fate for each, from which every summary follows.
package source

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
)

// Stdin is the name that asks for standard input, and StdinLabel what findings call it.
const (
	Stdin      = "-"
	StdinLabel = "<stdin>"
)

// Label returns what findings call a file.
func Label(name string) string {
	if name == Stdin {
		return StdinLabel
	}
	return name
}

// Tree is a file system in which names are taken as users write them: from a working folder, or from the top.
type Tree struct {
	FS fs.FS
	// WorkingFolder is the path in FS at which relative names start. The default is the top.
	WorkingFolder string
	// Stdin, if set, is the content of the name "-". It can be opened once.
	Stdin io.Reader

	stdinTaken bool
}

// Path returns the path in FS of a name.
func (t *Tree) Path(name string) string {
	if filepath.IsAbs(name) {
		return path.Join(".", filepath.ToSlash(name))
	}
	return path.Join(".", t.WorkingFolder, filepath.ToSlash(name))
}

// Open opens a file, or standard input.
func (t *Tree) Open(name string) (io.ReadCloser, error) {
	switch {
	case name != Stdin:
		file, err := t.FS.Open(t.Path(name))
		return file, withoutPath(err)
	case t.Stdin == nil:
		return nil, errors.New("there is no standard input")
	case t.stdinTaken:
		return nil, errors.New("standard input can be read only once")
	}
	t.stdinTaken = true
	return io.NopCloser(t.Stdin), nil
}

// Stat follows links.
func (t *Tree) Stat(name string) (fs.FileInfo, error) {
	info, err := fs.Stat(t.FS, t.Path(name))
	return info, withoutPath(err)
}

// IsFolder is false of a name that cannot be looked at.
func (t *Tree) IsFolder(name string) bool {
	info, err := t.Stat(name)
	return name != Stdin && err == nil && info.IsDir()
}

// IsFile is true of a regular file, and of a link to one.
func (t *Tree) IsFile(name string) bool {
	info, err := t.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// Parent returns the folder above one, unless that is the top.
func (t *Tree) Parent(folder string) (parent string, exists bool) {
	parent = filepath.Join(folder, "..")
	return parent, t.Path(parent) != t.Path(folder) && path.Base(t.Path(parent)) != ".."
}

// Nearest returns the name of the file called base in a folder, or else in the closest folder above that has one.
func (t *Tree) Nearest(folder, base string) (name string, found bool) {
	for exists := true; exists; folder, exists = t.Parent(folder) {
		if name = filepath.Join(folder, base); t.IsFile(name) {
			return name, true
		}
	}
	return "", false
}

// AbsoluteWorkingFolder is the name from the top of the folder ".".
func (t *Tree) AbsoluteWorkingFolder() string {
	if filepath.IsAbs(t.WorkingFolder) { // it starts with a drive
		return t.WorkingFolder
	}
	return path.Join("/", t.WorkingFolder)
}

// Within returns a name's path from a folder, with slashes, and whether it is in or beneath that folder.
func (t *Tree) Within(folder, name string) (relative string, within bool) {
	folder, name = t.Path(folder), t.Path(name)
	switch folder {
	case ".":
		return name, fs.ValidPath(name)
	case name:
		return ".", true
	}
	return strings.CutPrefix(name, folder+"/")
}

// withoutPath drops the path in FS, since the caller names the file as the user wrote it.
func withoutPath(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return errNotFound{}
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		return inner.Err
	}
	return err
}

type errNotFound struct{}

func (errNotFound) Error() string { return "no such file or folder" }

func (errNotFound) Unwrap() error { return fs.ErrNotExist }
