package main

import (
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/nodesize/nodesize/internal/app"
	"github.com/nodesize/nodesize/internal/engine"
	"github.com/nodesize/nodesize/internal/report"
	"github.com/nodesize/nodesize/internal/source"
	"github.com/nodesize/nodesize/nodeconfig"
)

func (p *program) diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff (OLD NEW | PLAN.json) [TYPE or GLOB]...",
		Short: "Show what a change does to nodes",
		Long: `Show what a change does to nodes: between two files or folders, or across a Terraform plan.

Flags, and the files of -f, hold for both sides. A new finding has a + and one that goes has a -.
The exit status follows the new ones.

Columns, each as before → after:
  PODS                              max pods
  ALLOC-CPU, ALLOC-MEM, ALLOC-DISK  allocatable, which is what pods can request
  DEVICES                           GPUs, hugepages and other extended resources`,
		Example: "  git show main:cluster.yaml | nodesize diff - cluster.yaml\n" +
			"  terraform show -json plan | nodesize diff - -o markdown",
		ValidArgsFunction: p.completeArguments,
	}
	flags, output := addRequestFlags(cmd), addFormatFlag(cmd, report.ForPages())
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		paceCollector()
		comparison, err := p.compare(flags, args)
		if err != nil {
			return err
		}
		comparison.NoteUnsized()
		changes, summary := comparison.Changes()
		if err := report.WriteChanges(p.stdout, *output, changes, p.linesLeft()); err != nil {
			return err
		}
		if !output.ForPeople() {
			p.writeBeside(summary.Findings)
		}
		unread := ""
		if summary.Unread > 0 {
			unread = " Changes that were not read: " + strconv.Itoa(summary.Unread) + "."
		}
		p.note("Groups: %d of %d changed.%s New: %s.", summary.Changed, summary.Groups, unread, report.Counted(summary.Tally))
		return verdict(flags.policy, summary.Tally)
	}
	return cmd
}

func (p *program) compare(flags *requestFlags, args []string) (*app.Comparison, error) {
	types, paths, err := p.sortArguments(args)
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 || len(paths) > 2 || len(paths) == 1 && p.tree.IsFolder(paths[0]) {
		return nil, errors.New("give two files or folders, the old one first, or one Terraform plan")
	}
	old, current := paths[0], paths[len(paths)-1]
	before, after := app.Side{Root: source.Label(old)}, app.Side{Root: source.Label(current)}

	oldInput := engine.Input{Paths: append([]string{old}, flags.files...)}
	if !p.tree.IsFolder(old) && !p.tree.IsFolder(current) {
		// An old version is seldom where the file lives, and the same rules hold for both.
		oldInput.StandsFor = current
	}
	if before.Request, err = p.requestOf(p.onSide(flags, old, current), oldInput, types); err != nil {
		return nil, err
	}
	newInput := engine.Input{Paths: append([]string{current}, flags.files...)}
	if after.Request, err = p.requestOf(p.onSide(flags, current, old), newInput, types); err != nil {
		return nil, err
	}
	if before.BeforePlan = len(paths) == 1; !before.BeforePlan {
		return app.Compare(before, after)
	}
	if len(flags.files) > 0 {
		return nil, errors.New("-f goes with two files or folders, and not with a plan")
	}
	if old != source.Stdin && p.tree.IsFile(old) {
		return app.Compare(before, after)
	}
	return p.comparePipedPlan(old, before, after)
}

// onSide takes a file of variables or values that lies in the other side's folder from this side's, since it may be what changed.
func (p *program) onSide(flags *requestFlags, side, other string) *requestFlags {
	moved := *flags
	moved.overrides = flags.overrides.MoveFiles(func(name string) string {
		own, isOwn := p.tree.Within(side, name)
		path, isOthers := p.tree.Within(other, name)
		if here := filepath.Join(side, path); isOthers && (!isOwn || len(path) < len(own)) && p.tree.IsFile(here) {
			return here
		}
		return name
	})
	return &moved
}

// comparePipedPlan keeps what the first reading takes, which its limits bound, for the second.
func (p *program) comparePipedPlan(name string, before, after app.Side) (*app.Comparison, error) {
	pipe, err := p.tree.Open(name)
	if err != nil {
		return nil, err
	}
	defer pipe.Close()
	var taken bytes.Buffer
	before.Files = slices.Values([]nodeconfig.File{{Name: source.Label(name), Content: io.TeeReader(pipe, &taken)}})
	after.Files = slices.Values([]nodeconfig.File{{Name: source.Label(name), Content: io.MultiReader(&taken, pipe)}})
	return app.Compare(before, after)
}
