package main

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/spf13/cobra"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/engine"
	"github.com/nodesize/nodesize/internal/report"
	"github.com/nodesize/nodesize/lint"
)

func (p *program) lintCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lint FILE or FOLDER... [TYPE or GLOB]...",
		Short: "Find what is wrong in the files that define nodes",
		Long: `Find what is wrong in the files that define nodes. It exits with 1 on an error, or with --strict
on a warning too. In a repository it leaves out what git ignores, unless you name it.`,
		Example:           "  nodesize lint . --strict\n  nodesize lint nodeconfig.yaml 'm7i.*'\n  helm template . | nodesize lint - -o github",
		ValidArgsFunction: p.completeArguments,
	}
	addFormatFlag(cmd, report.ForFindings())
	flags := addRequestFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		paceCollector()
		if len(flags.files)+len(args) == 0 {
			return errors.New("nothing to lint: give a file or a folder, as in `nodesize lint .`")
		}
		options, err := p.lintOptions(flags, args)
		if err != nil {
			return err
		}
		result, printed, err := p.lint(cmd.Context(), options)
		switch {
		case err != nil:
			return err
		case !options.NoFiles:
			p.note("%s, %s.", coverage(result), report.Counted(printed))
		case len(result.Findings) == 0 && p.format.IsText():
			p.note("No findings.")
		}
		return verdict(flags.policy, printed)
	}
	return cmd
}

func (p *program) lintOptions(flags *requestFlags, args []string) (lint.Options, error) {
	types, paths, err := p.sortArguments(args)
	o := lint.Options{
		Paths: append(flags.files, paths...), Types: types,
		Parameters: flags.parameters, Config: flags.project, Catalog: p.catalog,
		WorkingFolder: p.tree.WorkingFolder, Stdin: p.tree.Stdin, Note: p.noteOnce, Renderer: runRenderer,
	}
	o.NoFiles = len(o.Paths) == 0
	for _, v := range flags.overrides.Given {
		o.Settings = append(o.Settings, lint.Setting{Name: v.Name, Value: v.Text})
	}
	for _, id := range flags.policy.Ignore {
		o.Ignore = append(o.Ignore, finding.ID(id))
	}
	return o, err
}

// lint prints the findings as they come, and counts those that it prints. It prints nothing if the files cannot be read.
func (p *program) lint(ctx context.Context, options lint.Options) (result *lint.Result, printed engine.Tally, err error) {
	next, stop := iter.Pull(func(yield func([]finding.Finding) bool) {
		options.Unfolded = func(findings []finding.Finding) error {
			p.progress.groups.Add(1)
			if !yield(findings) {
				return context.Canceled
			}
			return nil
		}
		result, err = lint.Run(ctx, p.tree.FS, options)
	})
	defer stop()
	batch, more := next()
	if !more {
		return nil, printed, err
	}
	if err := p.writeFindings(func(yield func([]finding.Finding) bool) {
		for ; more && yield(batch); batch, more = next() {
			if p.format.Folds() {
				for _, f := range engine.Fold(batch) {
					printed.Add(f.Severity, 1)
				}
				continue
			}
			for i := range batch {
				printed.Add(batch[i].Severity, 1)
			}
		}
	}); err != nil {
		return nil, printed, err
	}
	return result, printed, err
}

// coverage says how much was seen, and never leaves out what was not.
func coverage(r *lint.Result) string {
	files, groups := report.Plural(r.FilesRead, "file")+" read", report.Plural(r.GroupsSized, "group")+" sized"
	if r.FilesNotRead > 0 {
		files += fmt.Sprintf(" and %d not", r.FilesNotRead)
	}
	if unsized := r.Groups - r.GroupsSized; unsized > 0 {
		groups += fmt.Sprintf(" and %d not", unsized)
	}
	return files + ", " + groups
}
