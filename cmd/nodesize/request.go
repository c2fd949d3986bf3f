package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nodesize/nodesize/internal/engine"
)

// requestFlags are the same on every command that sizes nodes.
type requestFlags struct {
	files      []string
	filter     engine.TypeFilter
	overrides  engine.Overrides
	policy     engine.Policy
	parameters map[string]string
	// project is nil unless --config is given.
	project *string
}

func addRequestFlags(cmd *cobra.Command) *requestFlags {
	r, flags := &requestFlags{}, cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVarP(&r.files, "file", "f", nil, "a `file` or folder that describes nodes; - is standard input; may be repeated")
	flags.Var(parsed{"string", func(name string) error {
		r.project = &name
		return nil
	}}, "config", "the `file` to take in place of the nearest "+engine.ProjectFile+"; empty for none")
	flags.Var(parsed{"string", r.setParameter}, "parameter", "a CloudFormation parameter, as `NAME=VALUE`; may be repeated")
	setTopic(cmd, string(engine.TopicFiles), "config", "parameter")
	for _, s := range engine.Settings() {
		addSettingFlag(cmd, &r.overrides, s)
	}
	flags.BoolVar(&r.policy.Strict, "strict", false, "exit with status 1 on a warning too")
	flags.StringSliceVar(&r.policy.Ignore, "ignore", nil, "drop the findings with this `id`; may be repeated")
	setTopic(cmd, "Findings", "strict", "ignore")
	return r
}

func (r *requestFlags) setParameter(text string) error {
	name, value, ok := strings.Cut(text, "=")
	if !ok || name == "" {
		return errors.New("write NAME=VALUE")
	}
	if r.parameters == nil {
		r.parameters = map[string]string{}
	}
	r.parameters[name] = value
	return nil
}

func addSettingFlag(cmd *cobra.Command, overrides *engine.Overrides, s engine.Setting) {
	value, usage := parsed{s.Type, func(text string) error { return overrides.Set(s, text) }}, s.Usage
	if s.Choices != nil {
		value.typeName, usage = "name", withChoices(usage, s.Choices)
	}
	if flag := cmd.Flags().VarPF(value, s.Name, "", usage); s.Type == "bool" {
		flag.NoOptDefVal = "true"
	}
	setTopic(cmd, string(s.Topic), s.Name)
	if s.Choices != nil {
		completeWith(cmd, s.Name, s.Choices)
	}
}

// request joins the flags with what all commands share.
func (p *program) request(flags *requestFlags, types []string) (engine.Request, error) {
	return p.requestOf(flags, engine.Input{Paths: flags.files}, types)
}

// requestOfArguments is for commands whose arguments may be files and folders as well as types.
func (p *program) requestOfArguments(flags *requestFlags, args []string) (engine.Request, error) {
	types, paths, err := p.sortArguments(args)
	if err != nil {
		return engine.Request{}, err
	}
	return p.requestOf(flags, engine.Input{Paths: slices.Concat(flags.files, paths)}, types)
}

// loadTyped is for commands that print a row for each type.
func (p *program) loadTyped(flags *requestFlags, args []string) (engine.Request, *engine.Sizing, error) {
	request, err := p.requestOfArguments(flags, args)
	if err != nil {
		return request, nil, err
	}
	sizing, err := engine.Load(request)
	if err == nil {
		err = sizing.RequireTypes()
	}
	return request, sizing, err
}

func (p *program) requestOf(flags *requestFlags, in engine.Input, types []string) (engine.Request, error) {
	r := engine.Request{
		Catalog: p.catalog, Types: types, Filter: flags.filter, Overrides: flags.overrides,
		Policy: flags.policy, Parameters: flags.parameters,
	}
	r.Note = func(format string, operands ...any) { p.noteOnce(fmt.Sprintf(format, operands...)) }
	in.Tree, in.Project, in.Renderer = p.tree, flags.project, runRenderer
	err := r.Open(p.ctx, in)
	return r, err
}
