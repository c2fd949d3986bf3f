package main

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nodesize/nodesize/internal/app"
	"github.com/nodesize/nodesize/internal/engine"
	"github.com/nodesize/nodesize/internal/report"
)

// parsed is a flag whose text goes to a function.
type parsed struct {
	typeName string
	set      func(text string) error
}

func (p parsed) String() string { return "" }

func (p parsed) Type() string { return p.typeName }

func (p parsed) Set(text string) error { return p.set(text) }

// amountFlag takes a Kubernetes quantity.
func amountFlag(value *int64, parse func(string) (int64, error)) parsed {
	return parsed{"quantity", func(text string) (err error) {
		*value, err = parse(text)
		return err
	}}
}

// choice is a flag with a fixed set of values.
type choice[T ~string] struct {
	value *T
	names []string
}

func (c choice[T]) String() string { return string(*c.value) }

func (c choice[T]) Type() string { return "name" }

func (c choice[T]) Set(text string) error {
	chosen, err := engine.Choose(text, c.names)
	*c.value = T(chosen)
	return err
}

// addChoice adds a flag with a fixed set of values.
func addChoice[T ~string](cmd *cobra.Command, value *T, name, shorthand, usage string, choices ...T) {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	cmd.Flags().VarP(choice[T]{value, names}, name, shorthand, withChoices(usage, names))
	completeWith(cmd, name, names)
}

func withChoices(usage string, names []string) string {
	return usage + " [" + strings.Join(names, ", ") + "]"
}

// addOrderFlags adds --sort and --top.
func addOrderFlags(cmd *cobra.Command, order *app.Order, usage string, keys []string) {
	addChoice(cmd, &order.Sort, "sort", "", usage, keys...)
	cmd.Flags().Var(parsed{"int", func(text string) (err error) {
		if order.Top, err = strconv.Atoi(text); err != nil || order.Top < 1 {
			return errors.New("must be a whole number of 1 or more")
		}
		return nil
	}}, "top", "print only the first `N` rows")
}

// noteNoEffect says so if a flag was given although it is idle.
func (p *program) noteNoEffect(cmd *cobra.Command, flag string, idle bool, why string) {
	if idle && cmd.Flags().Changed(flag) {
		p.note("--%s has no effect %s.", flag, why)
	}
}

// addFormatFlag adds -o. The first format is the default.
func addFormatFlag(cmd *cobra.Command, formats []report.Format) *report.Format {
	format := formats[0]
	addChoice(cmd, &format, "output", "o", "the format of the results", formats...)
	return &format
}

// addListFlags adds -o and --no-headers, which end in the program's format and view.
func (p *program) addListFlags(cmd *cobra.Command, formats []report.Format) {
	addFormatFlag(cmd, formats)
	cmd.Flags().BoolVar(&p.noHeaders, "no-headers", false, "print every row and column, without titles or totals")
}

func (p *program) view(order app.Order, room func() int) report.View {
	return report.View{Format: p.format, NoHeaders: p.noHeaders, Order: order, Room: room}
}
