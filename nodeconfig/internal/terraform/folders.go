package terraform

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
	"github.com/nodesize/nodesize/nodeconfig/internal/tfeval"
)

// SourceReader reads Terraform's source. It parses only the folders whose text may lead to nodes.
func SourceReader() model.FolderReader {
	return &sourceReader{
		folders: map[string]*folder{}, variableFiles: map[string]*variableFile{}, outcomes: map[string]*settlement{},
		declared: map[string]bool{}, said: map[finding.Finding]bool{}, assigned: map[string]*assignments{},
		placeholders: model.Placeholders{
			Advice:    map[model.Placeholder]string{},
			Otherwise: "Give what the text is made from with --var or --var-file, or give a plan",
		},
	}
}

type sourceReader struct {
	run model.Run
	// folders holds those with source, and variableFiles the .tfvars files, by name.
	folders       map[string]*folder
	variableFiles map[string]*variableFile
	// byHome holds the .tfvars files by the closest folder with source at or above them, or under "".
	byHome    map[string][]*variableFile
	baseNames map[string]bool
	outside   map[outsideKey][]*variableFile
	// named holds the files that were asked for.
	named []source.File

	outcomes     map[string]*settlement
	placeholders model.Placeholders
	// declared says of each --var whether a root with nodes has it.
	declared map[string]bool
	readings []rootReading
	assigned map[string]*assignments
	// said holds the findings of no group, without their paths.
	said map[finding.Finding]bool
}

// folder is one module's source, as far as it shows without being parsed.
type folder struct {
	name string
	// first is a file from which the folder's repository is found.
	first source.File
	files []string
	// held are the texts of files that are in no tree, and so cannot be opened again.
	held []document.Source

	// makesAnything is false of a folder that only declares variables for others.
	makesAnything, mayHaveNodes, mayCallRemote bool
	mayCall                                    []string

	// isOutside says that none of its files is in the run, and isWidened that one which was named stands for it.
	isOutside, isWidened bool
	isSearched, isCalled bool
	// config and err are kept for a module that is called.
	config *tfeval.Config
	err    error
}

var (
	nodeDeclarations = document.Pattern(`(resource\s+"?|[{,]\s*")(aws(cc)?_eks_(cluster|addon|node)|aws_autoscaling_group|aws_launch_|spotinst_ocean_aws)` +
		`|(?i:(source"?\s*[=:]|module\s).*(eks|karpenter|ocean-aws))|(node|worker)_groups`)
	moduleSource = document.Pattern(`\bsource"?\s*[=:]\s*"([^"\n]+)"`)
)

func (f *folder) scan(text string) {
	f.makesAnything = f.makesAnything || document.Mentions(text, `resource "`, `module "`, `data "`, `"resource"`, `"module"`)
	f.mayHaveNodes = f.mayHaveNodes ||
		document.Mentions(text, "kubectl_manifest", "kubernetes_manifest", "arpenter", "eksctl", "aws-vpc-cni", "cilium", "tigera-operator", windowsSwitch) ||
		document.Mentions(text, cniSign.words...) || document.Mentions(text, nodeSign.words...) &&
		document.Mentions(text, "aws_instance", "aws_cloudformation_stack") ||
		document.Mentions(text, "eks", "EKS", "aws_autoscaling_group", "aws_launch_", "spotinst", "r_groups", "node_groups") && nodeDeclarations().MatchString(text)
	if !strings.Contains(text, "module") {
		return
	}
	for _, match := range moduleSource().FindAllStringSubmatch(text, -1) {
		if (tfeval.Call{Source: match[1]}).IsLocal() {
			f.mayCall = append(f.mayCall, filepath.Join(f.name, match[1]))
		} else {
			f.mayCallRemote = true
		}
	}
}

func isVariableFile(name string) bool {
	return strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".tfvars")
}

// Take implements [model.FolderReader].
func (s *sourceReader) Take(file source.File, src document.Source) bool {
	file.Content = nil
	hasTree := source.TreeOf(file) != nil
	switch name := filepath.Dir(file.Name); {
	case isVariableFile(file.Name):
		s.variableFiles[file.Name] = &variableFile{File: file}
		if !hasTree {
			s.variableFiles[file.Name].parse(src, nil)
		}
	case tfeval.IsSource(file.Name):
		f := cmp.Or(s.folders[name], &folder{name: name, first: file})
		s.folders[name], f.files = f, append(f.files, file.Name)
		s.noteAssignments(src)
		f.scan(src.Text)
		if !hasTree {
			f.held = append(f.held, src)
		}
	default:
		return false
	}
	if !file.Found && hasTree {
		s.named = append(s.named, file)
	}
	return true
}

// widen lets a file that was named stand for its root, with the files of variables that are in or beneath that.
func (s *sourceReader) widen(file source.File) {
	tree, name := source.TreeOf(file), filepath.Dir(file.Name)
	f := s.look(name, file)
	for exists := true; len(f.files) == 0 && exists; f = s.look(name, file) {
		name, exists = tree.Parent(name)
		if _, err := filesOf(file).ReadDir(name); err != nil {
			return
		}
	}
	if f.isWidened || len(f.files) == 0 {
		return
	}
	f.isWidened = true
	s.scanFolder(f)
	listing, err := tree.List(s.run.Context(), []string{f.name})
	if err != nil {
		return
	}
	for each := range listing.Files(s.run.Context()) {
		if isVariableFile(each.Name) && s.variableFiles[each.Name] == nil {
			s.variableFiles[each.Name] = &variableFile{File: each}
			s.look(filepath.Dir(each.Name), file)
		}
	}
}

// look returns a folder, which need not have been among the files of the run.
func (s *sourceReader) look(name string, from source.File) *folder {
	if s.folders[name] == nil {
		s.folders[name] = &folder{name: name, first: from, isOutside: true}
		s.scanFolder(s.folders[name])
	}
	return s.folders[name]
}

func (s *sourceReader) scanFolder(f *folder) {
	files := filesOf(f.first)
	entries, _ := files.ReadDir(f.name) // loading it reports why
	for _, entry := range entries {
		if name := filepath.Join(f.name, entry.Name()); tfeval.IsSource(name) && !slices.Contains(f.files, name) {
			src, _ := tfeval.ReadText(files, name)
			f.scan(src.Text)
			f.files = append(f.files, name)
		}
	}
}

// leadsToNodes is true of a folder that may have nodes, itself or in a module that it may call.
func (s *sourceReader) leadsToNodes(f *folder) bool {
	if f.isSearched || f.mayHaveNodes {
		return f.mayHaveNodes
	}
	f.isSearched = true
	if f.mayCallRemote && !f.isOutside {
		for _, installed := range tfeval.InstalledIn(filesOf(f.first), f.name) {
			f.mayCall = append(f.mayCall, installed.Dir)
		}
	}
	f.mayHaveNodes = slices.ContainsFunc(f.mayCall, func(name string) bool { return s.leadsToNodes(s.look(name, f.first)) })
	return f.mayHaveNodes
}

// roots returns the folders that may lead to nodes, and that no other calls.
func (s *sourceReader) roots() []*folder {
	var candidates []*folder
	for _, name := range slices.Sorted(maps.Keys(s.folders)) {
		if f := s.folders[name]; (!f.isOutside || f.isWidened) && s.leadsToNodes(f) {
			candidates = append(candidates, f)
		}
	}
	// Of modules that call each other in a circle, the first remains and is reported.
	for _, f := range candidates {
		if !f.isCalled {
			s.markCalled(f, f)
		}
	}
	return slices.DeleteFunc(candidates, func(f *folder) bool { return f.isCalled })
}

func (s *sourceReader) markCalled(f, root *folder) {
	if !slices.ContainsFunc(f.mayCall, func(name string) bool { return s.leadsToNodes(s.look(name, f.first)) }) {
		return
	}
	called := f.mayCall // which must do for a folder that does not parse
	if config, err := f.load(); err == nil {
		called = nil
		for _, call := range config.Calls() {
			if call.IsLocal() {
				called = append(called, filepath.Join(f.name, call.Source))
			}
		}
	}
	for _, name := range called {
		if callee := s.look(name, f.first); callee != root && !callee.isCalled {
			callee.isCalled = true
			s.markCalled(callee, root)
		}
	}
}

func (f *folder) load() (*tfeval.Config, error) {
	switch {
	case f.config != nil || f.err != nil:
		return f.config, f.err
	case f.held != nil:
		return tfeval.Parse(f.name, f.held...)
	}
	return tfeval.Load(filesOf(f.first), f.name)
}
