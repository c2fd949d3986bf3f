package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/nodeconfig"
)

// sizing is the groups that files and flags describe, sized.
type sizing struct {
	groups []nodeconfig.Sized
	// findings holds every finding once.
	findings []nodesize.Finding
	// untyped counts the groups that name no type when none was given either.
	untyped int
	// filteredOut says that the type arguments left none of the files' types.
	filteredOut bool
}

func (a *app) sizeGroups(settings *settingsFlags, patterns []string) (*sizing, error) {
	config, err := a.load(settings)
	if err != nil {
		return nil, err
	}
	for i := range config.Groups {
		settings.apply(&config.Groups[i].Settings)
	}
	groups, err := config.Size(patterns...)
	if err != nil {
		return nil, err
	}
	s := &sizing{groups: groups, findings: config.Findings}
	nodes, sizable := 0, 0
	for i, g := range groups {
		s.findings = append(s.findings, g.Findings...)
		nodes += len(g.Nodes)
		if g.AnyType && len(patterns) == 0 {
			s.untyped++
		}
		if !g.AnyType && !config.Groups[i].SizedElsewhere {
			sizable++
		}
	}
	s.filteredOut = nodes == 0 && sizable > 0 && len(patterns) > 0 && new(policy).verdict(s.findings) == nil
	return s, nil
}

// requireTypes is for commands that have nothing to print without a type.
func (s *sizing) requireTypes() error {
	switch {
	case s.untyped > 0 && s.untyped == len(s.groups):
		return errors.New("no instance type: give one such as m5.large, a glob such as 'm7*', or a file that names some")
	case s.filteredOut:
		return errors.New("none of the files' instance types matches the type arguments")
	}
	return nil
}

func (a *app) noteUntyped(s *sizing) {
	if s.filteredOut {
		a.note("No instance type of the files matches the type arguments, so they got only the checks that need none.")
	}
	if s.untyped > 0 {
		a.note("No instance type was given for %d of %d configurations, so they got only the checks that need none. Add a type or a glob to size them.", s.untyped, len(s.groups))
	}
}

func (a *app) sizeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "size [TYPE or GLOB]... [-f FILE]...",
		Short: "Predict nodes: max pods, reservations and allocatable",
		Long: "Predict nodes: max pods, reservations and allocatable.\n\n" +
			"Type arguments supply the types where a file names none, and otherwise filter its types. A flag wins over a file.",
		Example: "  nodesize size m5.large --explain\n  nodesize size 'm7*' --os bottlerocket --max-pods 110 --cni-prefix-delegation-enabled\n" +
			"  nodesize size -f cluster.yaml -o json",
		ValidArgsFunction: a.completeTypes,
	}
	settings, output, p := addSettingsFlags(cmd), addFormatFlag(cmd), addPolicyFlags(cmd)
	explain := cmd.Flags().Bool("explain", false, "show the arithmetic, and which setting won")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if *explain && *output == formatCSV {
			return errors.New("--explain has no CSV form; use table, json or yaml")
		}
		s, err := a.sizeGroups(settings, args)
		if err == nil {
			err = s.requireTypes()
		}
		if err != nil {
			return err
		}
		rows, rest := s.rows(p, *explain)
		if *output == formatTable {
			sortWithinFamilies(rows)
		}
		if *explain && *output == formatTable {
			err = writeExplanations(a.stdout, rows)
		} else {
			err = nodeReport(rows).write(a.stdout, *output)
		}
		if err != nil {
			return err
		}
		if *output == formatTable || *output == formatCSV {
			rest = s.findings
		}
		if *output == formatTable && !*explain {
			if err := writeTotals(a.stdout, s.groups); err != nil {
				return err
			}
		}
		writeFolded(a.stderr, p.filter(rest))
		a.noteUntyped(s)
		return p.verdict(s.findings)
	}
	return cmd
}

func (a *app) lintCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "lint -f FILE... [TYPE or GLOB]...",
		Short:             "Print only the findings, for CI",
		Example:           "  nodesize lint -f cluster.yaml --strict\n  nodesize lint -f nodeconfig.yaml 'm7i.*'",
		ValidArgsFunction: a.completeTypes,
	}
	settings, output, p := addSettingsFlags(cmd), addFormatFlag(cmd), addPolicyFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if len(settings.files)+len(args) == 0 {
			return errors.New("nothing to lint: give a file with -f")
		}
		s, err := a.sizeGroups(settings, args)
		if err != nil {
			return err
		}
		findings := p.filter(s.findings)
		if err := a.writeFindings(*output, findings); err != nil {
			return err
		}
		if a.noteUntyped(s); len(findings) == 0 && *output == formatTable {
			a.note("No findings.")
		}
		return p.verdict(findings)
	}
	return cmd
}
