package main

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/nodesize/nodesize/internal/source"
)

// disk is this machine's files, from the top. Unlike os.DirFS it spans Windows' drives, and takes names that are not UTF-8.
type disk struct{ progress *progress }

func (d disk) Open(name string) (fs.File, error) {
	d.progress.files.Add(1)
	return os.Open(onDisk(name))
}

func (disk) Stat(name string) (fs.FileInfo, error)      { return os.Stat(onDisk(name)) }
func (disk) Lstat(name string) (fs.FileInfo, error)     { return os.Lstat(onDisk(name)) }
func (disk) ReadLink(name string) (string, error)       { return os.Readlink(onDisk(name)) }
func (disk) ReadDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(onDisk(name)) }

func onDisk(name string) string {
	switch {
	case runtime.GOOS != "windows":
		return "/" + name
	case name == filepath.VolumeName(name):
		return name + "/"
	case filepath.VolumeName(name) == "": // a network share
		return "//" + name
	}
	return name
}

// newTree starts at the real working directory, since that is where ".." leads from.
func newTree(stdin io.Reader, progress *progress) (*source.Tree, error) {
	folder, err := os.Getwd()
	if err == nil {
		folder, err = filepath.EvalSymlinks(folder)
	}
	tree := &source.Tree{FS: disk{progress}, Stdin: stdin}
	tree.WorkingFolder = tree.Path(folder)
	return tree, err
}
