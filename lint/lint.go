// Package lint checks the files that define nodes, as `nodesize lint` does. docs/lint.md says what is read.
package lint

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/engine"
	"github.com/nodesize/nodesize/internal/render"
	"github.com/nodesize/nodesize/internal/source"
)

// Options are the command's arguments and flags. The zero value checks every file.
type Options struct {
	// Paths are the files and folders to check. The default is the working folder.
	Paths []string
	// NoFiles checks one group, which Types and Settings describe, in place of any files.
	NoFiles bool
	// Types are names or globs. They supply the types where a file names none, and otherwise filter its types.
	Types []string
	// Settings win over the files, and a later one over an earlier.
	Settings []Setting
	// Ignore drops the findings of these kinds.
	Ignore []finding.ID
	// Parameters overrides the defaults of CloudFormation's parameters.
	Parameters map[string]string
	// Config, unless nil, is the file to take in place of the nearest .nodesize.yaml, or "" for none.
	Config *string
	// Catalog defaults to the embedded one.
	Catalog *instanceinfo.Catalog

	// WorkingFolder is the path in the file system at which relative names start. The default is its top.
	WorkingFolder string
	// Stdin is the content of the path "-".
	Stdin io.Reader
	// Renderer, if set, renders charts and kustomizations. Without one they are reported as not read.
	Renderer func(context.Context, RenderRequest) ([]byte, error)
	// Note, if set, receives remarks that are not findings, such as which .nodesize.yaml is used.
	Note func(remark string)
	// Unfolded, if set, receives the findings as they come, a group at a time and with each type's own figures.
	// It is first called once all files have been read. An error from it ends the run.
	Unfolded func([]finding.Finding) error
}

// RenderRequest asks for what the Tool "helm" or "kustomize" prints for a Folder, with a chart's files of Values.
// Its names start at the working folder.
type RenderRequest = render.Request

// Setting is a settings flag of the command without its dashes, such as {"max-pods", "110"}.
type Setting struct{ Name, Value string }

// Finding is a [finding.Finding] that stands for its like on More other types, of which Others names the first few.
type Finding = engine.Folded

// Result is what a run found, and how much it saw.
type Result struct {
	// Findings are those that the command's table counts: one stands for its like on a group's other types.
	Findings []Finding
	// FilesRead and FilesNotRead count the files about nodes. Findings has the reasons of the second.
	FilesRead, FilesNotRead int
	// Groups counts all groups, and GroupsSized those that have a node.
	Groups, GroupsSized int
}

// Run checks files. What is wrong with them is a finding, and so is whatever was not read or not checked.
// The error is for bad options, and for a file that was named and cannot be read.
func Run(ctx context.Context, fsys fs.FS, options Options) (*Result, error) {
	request, err := options.request(ctx, fsys)
	if err != nil {
		return nil, err
	}
	sizing, err := engine.Load(request)
	if err != nil {
		return nil, err
	}
	batches, summary := sizing.Findings()
	for findings := range batches {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if options.Unfolded == nil {
			continue
		}
		if err := options.Unfolded(findings); err != nil {
			return nil, err
		}
	}
	sizing.NoteUnsized()
	return &Result{
		Findings:  summary.Findings,
		FilesRead: sizing.CountFiles(source.Read), FilesNotRead: sizing.CountFiles(source.NotRead),
		Groups: sizing.CountGroups(), GroupsSized: summary.Sized,
	}, nil
}

func (o *Options) request(ctx context.Context, fsys fs.FS) (engine.Request, error) {
	r := engine.Request{Catalog: o.Catalog, Types: o.Types, Parameters: o.Parameters}
	switch {
	case fsys == nil:
		return r, errors.New("no file system")
	case o.NoFiles && len(o.Paths) > 0:
		return r, errors.New("both Paths and NoFiles are set")
	case !o.NoFiles && len(o.Paths) == 0:
		o.Paths = []string{"."}
	}
	if o.Note != nil {
		r.Note = func(format string, operands ...any) { o.Note(fmt.Sprintf(format, operands...)) }
	}
	for _, id := range o.Ignore {
		r.Policy.Ignore = append(r.Policy.Ignore, string(id))
	}
	for _, s := range o.Settings {
		if err := r.Overrides.SetNamed(s.Name, s.Value); err != nil {
			return r, err
		}
	}
	tree := &source.Tree{FS: fsys, WorkingFolder: o.WorkingFolder, Stdin: o.Stdin}
	err := r.Open(ctx, engine.Input{Tree: tree, Paths: o.Paths, Project: o.Config, Renderer: o.Renderer})
	return r, err
}

// Err returns an error that lists every warning and error, which is when `nodesize lint --strict` fails. Otherwise it is nil.
func (r *Result) Err() error {
	if r == nil {
		return errors.New("nothing was checked")
	}
	var problems []error
	for _, f := range r.Findings {
		if f.Severity >= finding.Warning {
			problems = append(problems, fmt.Errorf("%s: %s", f.Where(), f.Finding))
		}
	}
	return errors.Join(problems...)
}
