package source

import (
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/git-pkgs/gitignore"
)

// maxIgnoreBytes bounds a file of patterns. A longer one is passed over, so that more is read and not less.
const maxIgnoreBytes = 1 << 20

// ignores is what git ignores in one folder. A nil one ignores nothing. It goes by paths in the file system.
type ignores struct {
	repository *gitRepository
	// files are those that hold for the folder, the outermost first.
	files   []patternFile
	matcher *gitignore.Matcher
}

type gitRepository struct {
	top string
	// tracked returns the sorted paths of the index, which no pattern ignores.
	tracked func() []string
}

type patternFile struct {
	// folder counts from the repository's top, which is "".
	folder   string
	patterns []byte
}

// ignoresAbove returns what holds for a folder that was named. If git ignores that folder, or all in it, nothing does.
func ignoresAbove(fsys fs.FS, folder string) (in *ignores) {
	var parents []string
	for parent := folder; parent != "." && fs.ValidPath(parent) && !isRepository(fsys, parent); {
		parent = path.Dir(parent)
		parents = append(parents, parent)
	}
	for _, parent := range slices.Backward(parents) {
		in = in.enter(fsys, parent)
	}
	in = in.enter(fsys, folder)
	const anyName = "\x00"
	if in != nil && folder != in.repository.top && in.matcher.MatchPath(in.relative(path.Join(folder, anyName)), false) {
		return nil
	}
	return in
}

func isRepository(fsys fs.FS, folder string) bool {
	_, err := fs.Stat(fsys, path.Join(folder, ".git"))
	return err == nil
}

// enter returns what holds in a folder of this one. A repository within another has only its own patterns.
func (in *ignores) enter(fsys fs.FS, folder string) *ignores {
	if isRepository(fsys, folder) {
		git := gitFolder(fsys, folder)
		tracked := func() []string { return indexPaths(readRegular(fsys, path.Join(git, "index"), maxIndexBytes)) }
		in = &ignores{repository: &gitRepository{folder, sync.OnceValue(tracked)}, matcher: gitignore.New("")}
		in = in.with(patternFile{"", readRegular(fsys, path.Join(git, "info/exclude"), maxIgnoreBytes)})
	}
	if in == nil {
		return nil
	}
	return in.with(patternFile{in.relative(folder), readRegular(fsys, path.Join(folder, ".gitignore"), maxIgnoreBytes)})
}

// with starts a new matcher, so that the patterns of one folder do not slow down its neighbours.
func (in *ignores) with(file patternFile) *ignores {
	if len(file.patterns) == 0 {
		return in
	}
	more := &ignores{in.repository, append(slices.Clip(in.files), file), gitignore.New("")}
	for _, f := range more.files {
		more.matcher.AddPatterns(f.patterns, f.folder)
	}
	return more
}

func (in *ignores) relative(name string) string {
	if name == in.repository.top {
		return ""
	}
	return strings.TrimPrefix(name, in.repository.top+"/")
}

// has is false of Terraform's files of variables: they are often ignored for their secrets, and still decide the nodes.
func (in *ignores) has(name string, isFolder bool) bool {
	if in == nil || strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".tfvars") {
		return false
	}
	if name = in.relative(name); !in.matcher.MatchPath(name, isFolder) {
		return false
	}
	tracked := in.repository.tracked()
	_, isTracked := slices.BinarySearch(tracked, name)
	next, _ := slices.BinarySearch(tracked, name+"/")
	return !isTracked && (next == len(tracked) || !strings.HasPrefix(tracked[next], name+"/"))
}

// gitFolder follows the file that stands for .git in a worktree or a submodule.
func gitFolder(fsys fs.FS, top string) string {
	git := path.Join(top, ".git")
	target, isPointer := strings.CutPrefix(strings.TrimSpace(string(readRegular(fsys, git, maxIgnoreBytes))), "gitdir: ")
	if !isPointer {
		return git
	}
	return (&Tree{WorkingFolder: top}).Path(target)
}

// readRegular returns nothing for a link, as git does for a .gitignore, and for a file that is too long or cannot be read.
func readRegular(fsys fs.FS, name string, limit int64) []byte {
	if info, err := fs.Lstat(fsys, name); err != nil || !info.Mode().IsRegular() || info.Size() > limit {
		return nil
	}
	file, err := fsys.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	content, _ := io.ReadAll(io.LimitReader(file, limit))
	return content
}
