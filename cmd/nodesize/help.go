package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/nodesize/nodesize/internal/report"
	"github.com/nodesize/nodesize/internal/spelling"
)

const topicKey = "topic"

// setTopic lists flags under a heading of their own in the command's help.
func setTopic(cmd *cobra.Command, topic string, flags ...string) {
	for _, name := range flags {
		_ = cmd.Flags().SetAnnotation(name, topicKey, []string{topic}) // the flag exists
	}
}

// addCommandGroup lists commands under a heading of their own in the help.
func addCommandGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

func setUpHelp(root *cobra.Command) {
	root.SetUsageFunc(writeUsage)
	root.SetFlagErrorFunc(suggestFlag)
	for _, cmd := range append([]*cobra.Command{root}, root.Commands()...) {
		if cmd.HasSubCommands() {
			cmd.Args, cmd.RunE = suggestCommand, func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		}
	}
}

func writeUsage(cmd *cobra.Command) error {
	usage := fmt.Sprintf("Usage:\n  %s\n", cmd.UseLine())
	if cmd.HasSubCommands() {
		usage += commandUsages(cmd)
	}
	if cmd.HasExample() {
		usage += fmt.Sprintf("\nExamples:\n%s\n", cmd.Example)
	}
	usage += flagUsages(cmd)
	if cmd.HasSubCommands() {
		usage += fmt.Sprintf("\n%s COMMAND --help explains a command's flags and columns.\n", cmd.CommandPath())
	}
	_, err := fmt.Fprint(cmd.OutOrStderr(), usage)
	return err
}

func commandUsages(parent *cobra.Command) (text string) {
	rest := &cobra.Group{Title: "Commands"}
	if len(parent.Groups()) > 0 {
		rest.Title = "Other commands"
	}
	for _, group := range append(slices.Clone(parent.Groups()), rest) {
		text += "\n" + group.Title + ":\n"
		for _, cmd := range parent.Commands() {
			if cmd.GroupID == group.ID && cmd.IsAvailableCommand() {
				text += fmt.Sprintf("  %-*s %s\n", cmd.NamePadding(), cmd.Name(), cmd.Short)
			}
		}
	}
	return text
}

// flagUsages starts with the flags that have no topic, which are the command's own.
func flagUsages(cmd *cobra.Command) (text string) {
	headings, sets := []string{"Flags"}, map[string]*pflag.FlagSet{"Flags": {}}
	add := func(f *pflag.Flag) {
		heading := "Flags"
		if topic := f.Annotations[topicKey]; topic != nil {
			heading = topic[0] + " flags"
		}
		if !slices.Contains(headings, heading) {
			headings, sets[heading] = append(headings, heading), &pflag.FlagSet{}
		}
		sets[heading].AddFlag(f)
	}
	cmd.LocalFlags().VisitAll(add)
	cmd.InheritedFlags().VisitAll(add)
	for _, heading := range headings {
		text += fmt.Sprintf("\n%s:\n%s", heading, sets[heading].FlagUsagesWrapped(report.ScreenColumns))
	}
	return text
}

func suggestCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, child := range cmd.Commands() {
		names = append(names, child.Name())
	}
	return fmt.Errorf("unknown command %s; %s", spelling.Quote(args[0]), suggestion(cmd, args[0], names))
}

func suggestFlag(cmd *cobra.Command, err error) error {
	unknown, isUnknown := errors.AsType[*pflag.NotExistError](err)
	if !isUnknown {
		return err
	}
	if args := cmd.Flags().Args(); cmd.HasSubCommands() && len(args) > 0 { // the flag is that of a mistyped command
		return suggestCommand(cmd, args)
	}
	// The letters after one dash may be a long name.
	typed, _, _ := strings.Cut(cmp.Or(unknown.GetSpecifiedShortnames(), unknown.GetSpecifiedName()), "=")
	var names []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
	return fmt.Errorf("%w; %s", err, suggestion(cmd, "--"+typed, names))
}

// suggestion offers the names that are spelt most nearly as was typed, or else those that hold it.
func suggestion(cmd *cobra.Command, typed string, names []string) string {
	const mostEdits, mostNames = 2, 3
	typed = strings.ToLower(typed)
	word := strings.TrimLeft(typed, "-")
	var meant []string
	for edits := 0; meant == nil && edits <= min(len(word)/3, mostEdits); edits++ {
		meant = spelling.Nearest(typed, names, edits)
	}
	if meant == nil && len(word) > 2 {
		meant = slices.DeleteFunc(names, func(name string) bool { return !strings.Contains(name, word) })
	}
	if len(meant) == 0 {
		return "see " + cmd.CommandPath() + " --help"
	}
	return "did you mean " + strings.Join(meant[:min(len(meant), mostNames)], " or ") + "?"
}
