package tfeval

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/nodesize/nodesize/internal/source/document"
)

// Files is all that an evaluation can reach.
type Files interface {
	Open(name string) (fs.File, error)
	ReadDir(name string) ([]fs.DirEntry, error)
	Absolute(name string) string
}

// ReadText returns the content of a file of source.
func ReadText(files interface{ Open(string) (fs.File, error) }, name string) (document.Source, error) {
	file, err := files.Open(name)
	if err != nil {
		return document.Source{}, err
	}
	defer file.Close()
	src, err := document.Open(name, file)
	if len(src.Text) > maxFileBytes {
		return document.Source{}, errFileSize
	}
	return src, err
}

// fileName starts at the root's folder, in which Terraform runs.
func (e *Evaluation) fileName(written string) string {
	if path.IsAbs(written) {
		if relative, err := filepath.Rel(e.Files.Absolute(e.root), written); err == nil {
			written = relative
		}
	}
	return filepath.Join(e.root, written)
}

// readFile takes a missing file for an unknown one, since a step before Terraform may write it.
func readFile(s *scope, args []*Value) *Value {
	name := s.fileName(args[0].text)
	if s.files[name] == nil {
		const stepsPerFile = 100
		src, err := ReadText(s.Files, name)
		if err != nil {
			s.spend(stepsPerFile)
			if errors.Is(err, fs.ErrNotExist) {
				*s.failures++
			}
			return unknown("file("+strconv.Quote(s.spell(args[0].text))+")", "It cannot be read: "+err.Error())
		}
		s.Read[name], s.files[name] = src, withLines(text(src.Text), s.newScope(nil, nil).place(hcl.Range{Filename: name, Start: hcl.InitialPos}))
		s.spend(stepsPerFile + s.files[name].size + len(s.files[name].lines))
	}
	return s.files[name]
}

func fileExists(s *scope, args []*Value) *Value {
	content := readFile(s.newScope(nil, nil), args)
	if _, err := ReadText(s.Files, s.fileName(args[0].text)); err == nil || errors.Is(err, fs.ErrNotExist) {
		return boolean(err == nil)
	}
	return content
}

var globs = strings.NewReplacer(`\*\*/`, `(.*/)?`, `\*\*`, `.*`, `\*`, `[^/]*`, `\?`, `[^/]`, `\{`, `(`, `\}`, `)`, `,`, `|`, `\[`, `[`, `\]`, `]`)

func fileSet(s *scope, args []*Value) *Value {
	glob := path.Clean(args[1].text)
	pattern, err := regexp.Compile("^(" + globs.Replace(regexp.QuoteMeta(glob)) + ")$")
	if err != nil {
		return s.fail("the pattern of fileset is not valid")
	}
	// Only what is beneath the pattern's fixed start can match.
	fixed := path.Dir(glob[:strings.IndexAny(glob+"*", "*?{[")] + "x")
	var names []*Value
	for folders := []string{fixed}; len(folders) > 0; folders = folders[1:] {
		entries, err := s.Files.ReadDir(s.fileName(path.Join(args[0].text, folders[0])))
		const stepsPerEntry = 20
		if err != nil && !errors.Is(err, fs.ErrNotExist) || !s.spend(stepsPerEntry*(1+len(entries))) {
			return unknown("fileset()", givePlan)
		}
		for _, entry := range entries {
			name := path.Join(folders[0], entry.Name())
			mayLead := strings.Contains(glob, "**") || strings.Count(name, "/") < strings.Count(glob, "/")
			if entry.IsDir() && mayLead && entry.Name() != ".git" {
				folders = append(folders, name)
			} else if !entry.IsDir() && pattern.MatchString(name) {
				names = append(names, text(name))
			}
		}
	}
	return setOf(names)
}

// render fills a template in.
func render(s *scope, args []*Value) *Value {
	source, variables := args[0], args[1]
	if source.why != nil {
		return source.derived()
	}
	if !s.spend(stepsPerParsedByte * len(source.text)) {
		return s.exhausted()
	}
	start := hcl.InitialPos
	if len(source.lines) > 0 {
		start.Line = max(1, source.lines[0].Line)
	}
	template, _, err := parseWith(source.text, source.at.File, start, hclsyntax.LexTemplate, hclsyntax.ParseTemplate)
	if errors.Is(err, errSyntax) {
		s.stop(err)
		return s.exhausted()
	}
	if err != nil {
		return s.fail("a template does not parse")
	}
	inner := &scope{Evaluation: s.Evaluation, failures: s.failures}
	for i, name := range variables.keys {
		inner = inner.with(name, variables.items[i])
	}
	if variables.isUnknown() {
		return variables.derived()
	}
	return inner.evaluate(template)
}

// computed returns an attribute that a provider works out from its arguments alone, or nil.
func (r *Resource) computed(name string) *Value {
	s := r.scope()
	switch r.Type + "." + name {
	case "template_file.rendered":
		return render(s, []*Value{r.Argument("template"), r.Argument("vars")})
	case "local_file.content":
		if r.IsData {
			return s.apply("file", []*Value{r.Argument("filename")})
		}
	case "aws_eks_cluster.id":
		return r.Argument("name")
	case "terraform_data.output":
		return r.Argument("input")
	case "kubectl_file_documents.documents", "kubectl_file_documents.manifests":
		return s.documents(name, r.Argument("content"))
	case "kubectl_path_documents.documents", "kubectl_path_documents.manifests":
		names := s.apply("fileset", []*Value{text("."), r.Argument("pattern")})
		if names.isUnknown() {
			return names
		}
		var texts []*Value
		for _, file := range names.items {
			texts = append(texts, render(s, []*Value{readFile(s, []*Value{file}), r.Argument("vars")}))
		}
		return s.documents(name, texts...)
	}
	return nil
}

var separator = document.Pattern(`(?m)^---[ \t]*\n`)

// documents splits texts of YAML. The provider's keys for manifests are not needed, and numbers stand for them.
func (s *scope) documents(attribute string, texts ...*Value) *Value {
	var all []*Value
	byNumber := map[string]*Value{}
	for _, whole := range texts {
		if whole.isUnknown() {
			return whole.derived()
		}
		line := 0
		for _, part := range separator().Split(whole.text, -1) {
			v := text(part).placed(whole.at)
			v.lines, line = whole.lines[min(line, len(whole.lines)):], line+1+strings.Count(part, "\n")
			if strings.TrimSpace(part) != "" {
				all, byNumber[number(len(all)).text] = append(all, s.withUnknowns(v)), s.withUnknowns(v)
			}
		}
	}
	if attribute == "manifests" {
		return object(byNumber)
	}
	return list(all...)
}
