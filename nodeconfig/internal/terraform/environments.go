package terraform

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/internal/source"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
	"github.com/nodesize/nodesize/nodeconfig/internal/tfeval"
)

// variableFile is a .tfvars file, which is parsed when a root may need it.
type variableFile struct {
	source.File
	isParsed bool
	src      document.Source
	values   tfeval.Variables
	err      error
}

func (v *variableFile) parse(src document.Source, err error) {
	v.isParsed, v.src, v.err = true, src, err
	if err == nil {
		v.values, v.err = tfeval.ParseVariables(src)
	}
	if v.err != nil {
		v.src.File, v.values = v.Name, tfeval.Unread(v.Name)
	}
}

func (v *variableFile) load(files tfeval.Files) *variableFile {
	if !v.isParsed {
		v.parse(tfeval.ReadText(files, v.Name))
	}
	return v
}

func (v *variableFile) stem() string {
	return strings.TrimSuffix(strings.TrimSuffix(filepath.Base(v.Name), ".json"), ".tfvars")
}

// isAutomatic is true of a name that Terraform reads unasked.
func (v *variableFile) isAutomatic() bool {
	return v.stem() == "terraform" || strings.HasSuffix(v.stem(), ".auto")
}

// sharedStems name files that hold what several environments have in common.
var sharedStems = []string{"common", "global", "globals", "shared", "base", "defaults", "secrets", "secret"}

// environment is one set of inputs for a root.
type environment struct {
	name  string
	files []*variableFile
}

func (s *sourceReader) indexVariableFiles() {
	s.byHome = map[string][]*variableFile{}
	s.baseNames = map[string]bool{}
	s.outside = map[outsideKey][]*variableFile{}
	for name, f := range s.folders {
		s.baseNames[filepath.Base(name)] = s.baseNames[filepath.Base(name)] || f.makesAnything
	}
	for _, name := range slices.Sorted(maps.Keys(s.variableFiles)) {
		home := ""
		for folder, below := filepath.Dir(name), name; folder != below && home == ""; folder, below = filepath.Dir(folder), folder {
			if f := s.folders[folder]; f != nil && f.makesAnything {
				home = folder
			}
		}
		s.byHome[home] = append(s.byHome[home], s.variableFiles[name])
	}
}

// folderNames returns the names of the folders that the file may be called after: its own name, and its folder's.
func (v *variableFile) folderNames() []string {
	return []string{v.stem(), filepath.Base(filepath.Dir(v.Name))}
}

// outsideKey finds the files that are in no root's folder: by a folder that they are named after, or else by a variable.
type outsideKey struct{ folder, variable string }

// filesOutsideRoots returns those that may be for a root. The index keeps the time linear where both are many.
func (s *sourceReader) filesOutsideRoots(files tfeval.Files, base string, config *tfeval.Config) []*variableFile {
	for _, v := range s.byHome[""] {
		for _, name := range v.folderNames() {
			s.outside[outsideKey{folder: name}] = append(s.outside[outsideKey{folder: name}], v)
		}
		if !slices.ContainsFunc(v.folderNames(), func(name string) bool { return s.baseNames[name] }) {
			for _, name := range v.load(files).values.Names() {
				s.outside[outsideKey{variable: name}] = append(s.outside[outsideKey{variable: name}], v)
			}
		}
	}
	delete(s.byHome, "")
	found := slices.Clone(s.outside[outsideKey{folder: base}])
	for name := range config.Variables() {
		found = append(found, s.outside[outsideKey{variable: name}]...)
	}
	slices.SortFunc(found, func(a, b *variableFile) int { return cmp.Compare(a.Name, b.Name) })
	return slices.Compact(found)
}

// fitting returns the files that Terraform reads unasked, and the others that are for the root.
// One in or beneath its folder must set a variable of the root's. One that is in no root's folder must be named after this root,
// or else after no other, and then the root must take most of what it sets, or use one of those without declaring it.
func (s *sourceReader) fitting(root *folder, config *tfeval.Config) (automatic, others []*variableFile) {
	files := filesOf(root.first)
	base := filepath.Base(files.Absolute(root.name))
	var first []*variableFile
	for i, v := range slices.Concat(s.byHome[root.name], s.filesOutsideRoots(files, base, config)) {
		isOwn, isNamed := i < len(s.byHome[root.name]), slices.Contains(v.folderNames(), base)
		names := v.load(files).values.Names()
		all := len(names)
		names = slices.DeleteFunc(names, func(name string) bool { return !config.Takes(name) })
		setsUndeclared := slices.ContainsFunc(names, func(name string) bool { return !config.Variables()[name] })
		switch {
		case filepath.Dir(v.Name) == root.name && v.stem() == "terraform":
			first = append(first, v)
		case filepath.Dir(v.Name) == root.name && v.isAutomatic():
			automatic = append(automatic, v)
		case strings.Contains(v.stem(), "backend"):
		case 2*len(names) > all, setsUndeclared, (isOwn || isNamed) && (len(names) > 0 || v.err != nil):
			others = append(others, v)
		}
	}
	return append(first, automatic...), others
}

// environmentsOf makes an environment of each file, over the shared files in and above its folder.
// Files whose names say nothing of an environment make one together, which is named after their folder.
func environmentsOf(files []*variableFile, base string) []environment {
	var shared []*variableFile
	var all []environment
	byFolder := map[string]int{}
	for _, v := range files {
		folder := filepath.Dir(v.Name)
		switch i, exists := byFolder[folder]; {
		case slices.Contains(sharedStems, v.stem()):
			shared = append(shared, v)
		case !v.isAutomatic() && !slices.Contains([]string{base, "variables", "vars", "main"}, v.stem()):
			all = append(all, environment{v.stem(), []*variableFile{v}})
		case exists:
			all[i].files = append(all[i].files, v)
		default:
			byFolder[folder] = len(all)
			all = append(all, environment{filepath.Base(folder), []*variableFile{v}})
		}
	}
	isAbove := func(v *variableFile, e environment) bool {
		relative, err := filepath.Rel(filepath.Dir(v.Name), e.files[0].Name)
		return err == nil && filepath.IsLocal(relative)
	}
	slices.SortStableFunc(shared, func(a, b *variableFile) int { return cmp.Compare(len(filepath.Dir(b.Name)), len(filepath.Dir(a.Name))) })
	for _, v := range shared {
		if !slices.ContainsFunc(all, func(e environment) bool { return isAbove(v, e) }) {
			all = append(all, environment{filepath.Base(filepath.Dir(v.Name)), []*variableFile{v}})
		}
	}
	folders := map[string][]string{}
	for _, e := range all {
		folders[e.name] = append(folders[e.name], filepath.Dir(e.files[0].Name))
	}
	for i, e := range all {
		all[i].name = model.InEnvironment(distinctPart(filepath.Dir(e.files[0].Name), folders[e.name]), strings.TrimPrefix(e.name, "."))
		for _, v := range shared {
			if isAbove(v, e) && v != e.files[0] {
				all[i].files = slices.Insert(slices.Clone(all[i].files), 0, v)
			}
		}
	}
	return all
}

// environments returns those of a root, or none if there are too many.
// With --var or --var-file there is one, and so there is if --workspace names one.
func (s *sourceReader) environments(root *folder, config *tfeval.Config, inputs model.Inputs) []environment {
	automatic, others := s.fitting(root, config)
	if len(others) > maxEnvironments && len(inputs.Variables) == 0 {
		return nil
	}
	all := environmentsOf(others[:min(len(others), maxEnvironments)], filepath.Base(filesOf(root.first).Absolute(root.name)))
	named := slices.IndexFunc(all, func(e environment) bool { return e.name == inputs.Workspace })
	if named >= 0 && inputs.Workspace != "" && !hasFile(inputs) {
		all = []environment{{files: all[named].files}}
	} else if len(all) == 0 || len(inputs.Variables) > 0 {
		all = []environment{{}}
	}
	for i := range all {
		all[i].files = slices.Concat(automatic, all[i].files)
	}
	return all
}

func hasFile(inputs model.Inputs) bool {
	return slices.ContainsFunc(inputs.Variables, func(v model.Variable) bool { return v.File != "" })
}

// flags returns what --var and --var-file give. The caller has named those files, so they may be outside the repository.
func (s *sourceReader) flags(root *folder, config *tfeval.Config, inputs model.Inputs) (all []tfeval.Variables, files []document.Source, err error) {
	for _, given := range inputs.Variables {
		if given.File == "" {
			s.declared[given.Name] = s.declared[given.Name] || config.Takes(given.Name)
			all = append(all, tfeval.Flag(given.Name, given.Value))
			continue
		}
		name := filepath.Clean(given.File)
		v := cmp.Or(s.variableFiles[name], &variableFile{File: source.File{Name: name}})
		if tree := source.TreeOf(root.first); !v.isParsed && tree != nil {
			v.parse(tfeval.ReadText(anywhere{tree}, name))
		}
		if v.load(noFiles{}).err != nil {
			return nil, nil, fmt.Errorf("%s: %w", name, v.err)
		}
		all, files = append(all, v.values), append(files, v.src)
	}
	return all, files, nil
}
