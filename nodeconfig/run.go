package nodeconfig

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

const maxGroups = 10_000

var errTooManyGroups = fmt.Errorf("more than the limit of %d groups, or as many classes and templates", maxGroups)

// run is one reading of many files. It is the [model.Run] of its readers of folders.
type run struct {
	options       *Options
	ctx           context.Context
	folderReaders []model.FolderReader
	policy        *policy

	outcomes []Outcome
	// position holds the index in outcomes of each file.
	position map[string]int
	// parts holds what each reading gave, and byFile the one that a file gave alone.
	parts                       []*model.Contents
	byFile                      map[string]*model.Contents
	groups, templates, findings int
	// own is for the findings of the run itself.
	own model.Scope

	// named holds the files that were asked for, each with its fault if it shows no sign of nodes and does not parse.
	named map[string]error
}

// gather reads all files, and returns what they hold.
func (r *run) gather(files iter.Seq[File]) (all *model.Contents, err error) {
	if r.outcomes, err = source.Visit(files, r.read); err != nil {
		return nil, err
	}
	for i, o := range r.outcomes {
		r.position[o.File] = i
	}
	for _, reader := range r.folderReaders {
		if err := reader.Read(r); err != nil {
			return nil, err
		}
	}
	if err := r.checkNamed(); err != nil {
		return nil, err
	}
	all = &model.Contents{Scope: model.Scope{Findings: append(source.Findings(r.outcomes), r.own.Findings...)}}
	for _, part := range r.parts {
		all.Append(part)
	}
	all.SpreadOverEnvironments(model.WorkingFolder(r.options.WorkingFolder))
	if len(all.Groups) > maxGroups {
		return nil, errTooManyGroups
	}
	return all, nil
}

func newRun(o *Options) *run {
	return &run{
		options: o, ctx: context.Background(), folderReaders: folderReaders(), policy: newPolicy(),
		position: map[string]int{}, byFile: map[string]*model.Contents{}, named: map[string]error{},
	}
}

func (r *run) read(file File) (Outcome, error) {
	r.ctx = source.ContextOf(file)
	f := r.newFileReading(file)
	outcome, err := f.read()
	if !file.Found {
		r.named[file.Name] = f.passedOver
	}
	if err != nil || outcome.Fate == source.Unrelated {
		return outcome, err
	}
	contents := f.Contents // a copy, which lets go of the text
	r.byFile[file.Name] = &contents
	return outcome, r.keep(&contents)
}

func (r *run) keep(part *model.Contents) error {
	r.parts = append(r.parts, part)
	r.groups += len(part.Groups)
	r.templates += len(part.Templates)
	if r.findings += part.CountFindings(); r.findings > model.MaxTotalFindings {
		return model.ErrTooManyFindings
	}
	if max(r.groups, r.templates) > maxGroups {
		return errTooManyGroups
	}
	return nil
}

// checkNamed reports the files that were asked for in vain. If no file is about nodes, that is an error.
func (r *run) checkNamed() error {
	var unrelated []string
	var fault error
	metNodes := false
	for _, o := range r.outcomes {
		passedOver, isNamed := r.named[o.File]
		if isNamed && o.Fate == source.Unrelated {
			unrelated = append(unrelated, o.File)
		}
		if passedOver != nil && fault == nil {
			fault = fmt.Errorf("%s: %w", o.File, passedOver)
		}
		metNodes = metNodes || o.Fate != source.Unrelated && passedOver == nil
	}
	if !metNodes {
		return cmp.Or(fault, fmt.Errorf("%s: %w", cmp.Or(spelling.FirstFew(unrelated), "the input"), ErrNothingToRead))
	}
	if len(unrelated) > 0 {
		r.own.Add(finding.NotSized.At(finding.Location{File: unrelated[0]}, "Nothing in %s is about nodes", spelling.FirstFew(unrelated)).As(finding.Info))
	}
	return nil
}

// isTaken offers a file to the readers of folders.
func (r *run) isTaken(file File, src document.Source) bool {
	return !r.options.Before &&
		slices.ContainsFunc(r.folderReaders, func(reader model.FolderReader) bool { return reader.Take(file, src) })
}

func (r *run) Context() context.Context { return r.ctx }

func (r *run) Inputs(file string) Inputs {
	if r.options.Inputs == nil {
		return Inputs{}
	}
	return r.options.Inputs(file)
}

func (r *run) Fate(file string) source.Fate {
	if i, met := r.position[file]; met {
		return r.outcomes[i].Fate
	}
	return ""
}

func (r *run) Settle(file string, outcome Outcome) {
	i, met := r.position[file]
	if !met {
		return
	}
	r.outcomes[i] = source.Replace(r.outcomes[i], outcome)
	if _, isNamed := r.named[file]; isNamed {
		r.named[file] = nil
	}
	if part := r.byFile[file]; part != nil {
		r.groups -= len(part.Groups)
		r.templates -= len(part.Templates)
		*part = model.Contents{}
	}
}

func (r *run) Cite(src document.Source) { r.policy.ignores.read(src, &r.own) }

func (r *run) Explain(file string, placeholders *model.Placeholders) {
	r.policy.files[file] = &filePolicy{placeholders: placeholders}
}

func (r *run) Translate(fill func(*model.Reading) error) error {
	f := r.newFileReading(File{})
	if err := fill(&f.Reading); err != nil {
		return err
	}
	return r.keep(&f.Contents)
}
