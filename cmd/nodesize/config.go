package main

import (
	"cmp"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nodesize/nodesize/internal/app"
)

func (p *program) configCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "config --format FORMAT [TYPE or GLOB]...",
		Short: "Write a node's recommended settings, or an autoscaler's tags",
		Example: "  nodesize config m7i.large m7i.4xlarge --format nodeconfig --cni-prefix-delegation-enabled\n" +
			"  nodesize config -f cluster.yaml --format autoscaler-tags",
		ValidArgsFunction: p.completeTypes,
	}
	var format string
	addChoice(cmd, &format, "format", "", "what to write", app.ConfigFormats()...)
	flags := addRequestFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if format == "" {
			return errors.New("give --format, which is one of " + strings.Join(app.ConfigFormats(), ", "))
		}
		request, err := p.requestOfArguments(flags, args)
		if err != nil {
			return err
		}
		text, findings, err := app.Configure(request, format)
		if err == nil {
			_, err = io.WriteString(p.stdout, text)
		}
		return cmp.Or(err, p.conclude(request.Policy, findings))
	}
	return cmd
}
