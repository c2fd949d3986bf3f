package manifest

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/internal/text"
)

// fileReading is one file on its way to a fate.
type fileReading struct {
	*Reader
	source.File
	// start is the first part of the file's text.
	start      string
	hasObjects bool
	// outcome holds the first reason for which some of the file was not read.
	outcome source.Outcome
}

// readFile reads one file. If it was only found in a folder, a fault in its form is its fate and not an error.
func (r *Reader) readFile(file source.File) (source.Outcome, error) {
	const startBytes = 32 << 10
	content := bufio.NewReaderSize(file.Content, startBytes)
	raw, _ := content.Peek(startBytes) // source.Visit keeps a failure to read
	f := fileReading{Reader: r, File: file}
	f.start, _ = text.Decode(string(raw))
	if !source.IsRendered(file) && f.needsRendering() {
		return f.outcome, nil
	}
	options := document.Options{Unused: []string{"managedFields"}, Rendered: source.IsRendered(file)}
	if file.Found {
		if strings.Contains(f.start, "\x00") || onlyQuotes(f.start) {
			return source.Outcome{Fate: source.Unrelated}, nil
		}
		options.Matters = mentionsObjects
	}
	for d, err := range document.Read(file.Name, content, options) {
		if err == nil {
			err = f.readDocument(d)
		}
		if err != nil && !f.excuse(err) {
			return source.Outcome{}, withTemplateAdvice(err)
		}
	}
	return f.fate(), nil
}

func (f *fileReading) fate() source.Outcome {
	switch {
	case f.outcome.Fate != "":
	case f.hasObjects:
		f.outcome.Fate = source.Read
	case !f.Found || toolError().MatchString(f.start) || f.isEmptyManifest():
		f.notRead(finding.NotRead.At(f.at(), "This holds no Kubernetes object, so it may be a render that failed").
			Advise("Check the command that wrote it"))
	default:
		f.outcome.Fate = source.Unrelated
	}
	return f.outcome
}

// isEmptyManifest is true of what the shell leaves where it has sent a failed command's output.
func (f *fileReading) isEmptyManifest() bool {
	return !source.IsRendered(f.File) && strings.TrimSpace(f.start) == "" &&
		slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(f.Name))
}

func (f *fileReading) at() finding.Location { return finding.Location{File: f.Name} }

func (f *fileReading) notRead(reason finding.Finding) {
	if f.outcome.Fate == "" {
		f.outcome = source.NotReadBecause(reason)
	} else if reason.Summary != f.outcome.Reason.Summary {
		f.report(reason)
	}
}

// needsRendering knows the files that their own tools find by name.
func (f *fileReading) needsRendering() bool {
	folder := spelling.ShellWord(filepath.Dir(f.Name))
	switch filepath.Base(f.Name) {
	case "Chart.yaml":
		f.notReadInChart(filepath.Dir(f.Name))
	case "kustomization.yaml", "kustomization.yml", "Kustomization":
		f.notRead(unbuiltKustomization(f.at()))
	case "helmfile.yaml", "helmfile.yaml.gotmpl":
		f.notRead(finding.NotRead.At(f.at(), "The pods of this helmfile's releases are not counted").
			Advise("Give the output of `helmfile template`, run in %s", folder))
	}
	return f.outcome.Fate != ""
}

func unbuiltKustomization(at finding.Location) finding.Finding {
	return finding.NotRead.At(at, "This kustomization has not been built, so the pods that it adds or changes are not counted").
		Advise("Give the output of `kustomize build %s`", spelling.ShellWord(filepath.Dir(at.File)))
}

func (f *fileReading) notReadInChart(chart string) {
	f.notRead(finding.NotRead.At(f.at(), "This chart has not been rendered, so the pods of its templates are not counted").
		Advise("Give the output of `helm template %s`", spelling.ShellWord(chart)))
	f.outcome.Folder = chart
}

func (f *fileReading) notReadAsTemplate(at finding.Location) {
	if chart, found := source.FolderWith(f.File, "Chart.yaml"); found {
		f.notReadInChart(chart)
		return
	}
	f.notRead(finding.NotRead.At(at, "This is a template, so its pods are not counted").
		Advise("Give what it renders, such as the output of `helm template` or `envsubst`"))
}

func withTemplateAdvice(err error) error {
	if template, is := errors.AsType[*document.TemplateError](err); is {
		return fmt.Errorf("line %d: %w; give the output of `helm template`, or of what renders it", template.At.Line, err)
	}
	return err
}

// excuse makes an error the reason for which the file was not read, if it need not end the run.
func (f *fileReading) excuse(err error) bool {
	incomplete, isIncomplete := errors.AsType[*document.IncompleteError](err)
	template, isTemplate := errors.AsType[*document.TemplateError](err)
	_, isSyntax := errors.AsType[*document.SyntaxError](err)
	_, isLimit := errors.AsType[document.LimitError](err)
	isBroken := isSyntax || isIncomplete && incomplete.Cause == document.CutJSON
	switch {
	case isIncomplete && !isBroken:
		f.notRead(finding.NotRead.At(incomplete.At, "The plan lacks some of this file's pods: %v", err))
	case !f.Found || !isBroken && !isTemplate && !isLimit:
		return false
	case isIncomplete && !f.hasObjects && !mentionsObjects([]byte(f.start)): // it is some other JSON
	case isTemplate:
		f.notReadAsTemplate(template.At)
	case isSyntax && templateAction().MatchString(f.start):
		f.notReadAsTemplate(f.at())
	default:
		f.notRead(finding.UnreadableFile.At(f.at(), "The plan lacks any pods of a document that cannot be read: %v", err))
	}
	return true
}

// isNamedAsTemplate is true of a file that is rendered before it is applied, even if it parses as it is.
func (f *fileReading) isNamedAsTemplate() bool {
	endings := []string{".tpl", ".tmpl", ".gotmpl", ".tftpl", ".template", ".j2", ".jinja", ".jinja2", ".erb"}
	return f.Found && !source.IsRendered(f.File) && slices.Contains(endings, strings.ToLower(filepath.Ext(f.Name)))
}

var (
	toolError      = document.Pattern(`^(Error: |error: .*: |Error from server|(The connection|Unable to connect) to the server)`)
	templateAction = document.Pattern(`(?m)^\s*(\{\{|\{%|%\{|<%)`)
	kindField      = document.Pattern(`kind["']?\s*:\s*["']?[A-Z{$]`)
	objectStart    = document.Pattern(`^(apiVersion|kind):`)
	// dataLine matches the lines that YAML, JSON and their templates have at the left margin.
	dataLine = document.Pattern(`^(\s|---\s|[#{}\[\]%]|<%|- |["']?[\w./-]+["']?:\s)`)
	// quoteOrCode matches what opens a quotation in prose or in a program, or ends a program's line.
	quoteOrCode = document.Pattern("`|~~~|\"\"\"|'''" + `|<<[-~]?\s*["']?\w|<pre|<code|^----|^\.\. code|(::|[{(;])\s*$`)
)

func mentionsObjects(content []byte) bool {
	has := func(word string) bool { return bytes.Contains(content, []byte(word)) }
	return (has("apiVersion") || has("spec")) && kindField().Match(content) || has("spec") && has("containers")
}

// onlyQuotes is true of prose and source code, in which a manifest is an example or a test's input.
func onlyQuotes(start string) bool {
	var isForeign, opensQuote bool
	for line := range strings.Lines(start) {
		if objectStart().MatchString(line) || isForeign && opensQuote {
			break
		}
		isForeign = isForeign || !dataLine().MatchString(line)
		opensQuote = opensQuote || line[0] != '#' && quoteOrCode().MatchString(line)
	}
	return isForeign && opensQuote
}
