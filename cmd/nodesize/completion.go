package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const choicesKey = "choices"

func completeWith(cmd *cobra.Command, flag string, choices []string) {
	_ = cmd.Flags().SetAnnotation(flag, choicesKey, choices) // the flag exists
}

// registerCompletions is called only when a shell asks for some, since cobra keeps them, and so the whole program, for ever.
func (p *program) registerCompletions(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if choices := f.Annotations[choicesKey]; choices != nil {
			_ = cmd.RegisterFlagCompletionFunc(f.Name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
		}
	})
	_ = cmd.RegisterFlagCompletionFunc("instance-type", p.completeTypes) // it fails on the commands without that flag
	for _, child := range cmd.Commands() {
		p.registerCompletions(child)
	}
}

// completeArguments offers files too, which a shell does where no type matches.
func (p *program) completeArguments(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
	names, _ := p.completeTypes(cmd, args, prefix)
	return names, cobra.ShellCompDirectiveDefault
}

func (p *program) completeTypes(_ *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
	if err := p.loadCatalog(); err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	var names []string
	for info := range p.catalog.All() {
		if strings.HasPrefix(info.InstanceType, strings.ToLower(prefix)) {
			names = append(names, info.InstanceType)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
