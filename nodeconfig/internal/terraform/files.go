package terraform

import (
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/nodesize/nodesize/internal/source"
	"github.com/nodesize/nodesize/nodeconfig/internal/tfeval"
)

// noFiles is the surroundings of a file that is in no tree.
type noFiles struct{}

var errNoTree = errors.New("it is not among the files that were given")

func (noFiles) Open(string) (fs.File, error)          { return nil, errNoTree }
func (noFiles) ReadDir(string) ([]fs.DirEntry, error) { return nil, errNoTree }
func (noFiles) Absolute(name string) string           { return filepath.Join("/", name) }

// anywhere opens a file that the caller has named.
type anywhere struct{ *source.Tree }

func (a anywhere) Open(name string) (fs.File, error) {
	if _, err := a.Stat(name); err != nil {
		return nil, err
	}
	return a.FS.Open(a.Path(name))
}

func filesOf(file source.File) tfeval.Files {
	if source.TreeOf(file) == nil {
		return noFiles{}
	}
	return source.RepositoryOf(file)
}
