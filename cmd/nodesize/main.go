// Command nodesize says what a Kubernetes node on EC2 will offer, before it boots. docs/cli.md is its manual.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/report"
	"github.com/nodesize/nodesize/internal/source"
	"github.com/nodesize/nodesize/internal/text"
)

func main() {
	cobra.EnableCommandSorting = false
	os.Exit(run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// errFindings ends a command whose findings, already printed, call for exit status 1.
var errFindings = errors.New("there are findings")

// program is what all commands share.
type program struct {
	ctx            context.Context
	tree           *source.Tree
	stdout, stderr *output
	progress       *progress
	// isInteractive says that standard input is a terminal.
	isInteractive bool

	// format is that of -o, or "" for a command that has none.
	format    report.Format
	noHeaders bool

	noted map[string]bool

	catalogFiles []string
	catalog      *instanceinfo.Catalog
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	p := &program{ctx: ctx, progress: &progress{}, isInteractive: terminalColumns(stdin) > 0, noted: map[string]bool{}}
	buffered := bufio.NewWriter(p.progress.untilResults(stdout))
	p.stdout, p.stderr = newOutput(buffered, stdout), newOutput(afterFlush{buffered, p.progress.aroundMessages(stderr)}, stderr)
	if p.isInteractive {
		stdin = p.newKeyboard(stdin)
	}
	var err error
	if p.tree, err = newTree(stdin, p.progress); err != nil {
		fmt.Fprintf(stderr, "nodesize: %v\n", err)
		return 2
	}
	if takesEscapes(stderr) {
		p.progress.start(stderr)
	}
	root := p.rootCommand()
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		p.registerCompletions(root)
	}
	root.SetArgs(args)
	root.SetOut(p.stdout)
	root.SetErr(p.stderr)
	err = root.ExecuteContext(ctx)
	p.progress.stop()
	if flushErr := buffered.Flush(); flushErr != nil {
		err = flushErr
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errFindings):
		return 1
	}
	const maxLines, maxLineLength = 20, 600
	lines := strings.Split(strings.TrimSpace(err.Error()), "\n")
	for _, line := range lines[:min(len(lines), maxLines)] {
		fmt.Fprintf(stderr, "nodesize: %.*s\n", maxLineLength, report.Printable(line))
	}
	return 2
}

func (p *program) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "nodesize COMMAND",
		Short: "Say what a Kubernetes node on EC2 will offer, and why, before it boots",
		Example: "  nodesize size m5.large --explain\n" +
			"  nodesize lint .\n" +
			"  nodesize fit --cpu 500m --memory 1Gi\n" +
			"  nodesize plan -w k8s/",
		Version:           version(),
		SilenceUsage:      true,
		SilenceErrors:     true,
		PersistentPreRunE: p.prepare,
	}
	root.PersistentFlags().StringArrayVar(&p.catalogFiles, "catalog", nil,
		"a catalog `file` to lay over the embedded catalog; may be repeated")
	addCommandGroup(root, "Size a node", p.sizeCommand(), p.maxPodsCommand(), p.addressesCommand())
	addCommandGroup(root, "Check and write node files", p.lintCommand(), p.diffCommand(), p.configCommand())
	addCommandGroup(root, "Choose types", p.fitCommand(), p.planCommand(), p.catalogCommand())
	addCommandGroup(root, "Work with a cluster", p.checkCommand(), p.hollowCommand())
	root.AddCommand(versionCommand())
	setUpHelp(root)
	return root
}

// prepare runs before every command.
func (p *program) prepare(cmd *cobra.Command, _ []string) error {
	if flag := cmd.Flags().Lookup("output"); flag != nil {
		p.format = report.Format(flag.Value.String())
	}
	if p.noHeaders && p.format == report.Table { // without titles, columns must not come and go with the width
		p.format = report.Wide
	}
	p.noteNoEffect(cmd, "no-headers", p.format != report.Wide && p.format != report.CSV, "on "+string(p.format))
	return p.loadCatalog()
}

func (p *program) loadCatalog() error {
	for _, name := range p.catalogFiles {
		err := p.withInput(name, func(r io.Reader) (err error) {
			lines := bufio.NewReader(text.NewReader(r))
			if _, err := lines.Peek(1); errors.Is(err, io.EOF) {
				p.note("The catalog %s is empty, so it changes nothing.", name)
			}
			p.catalog, err = p.catalog.Overlay(lines)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// withInput reads a file, or standard input for "-".
func (p *program) withInput(name string, read func(io.Reader) error) error {
	r, err := p.tree.Open(name)
	if err == nil {
		defer r.Close()
		err = read(r)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", source.Label(name), err)
	}
	return nil
}

func (p *program) note(format string, operands ...any) {
	fmt.Fprintln(p.stderr, p.wrapped(fmt.Sprintf(format, operands...)))
}

func (p *program) wrapped(note string) string {
	return report.Wrap(report.Printable(note), p.columnsOf(p.stderr), "  ")
}

func (p *program) noteOnce(remark string) {
	if !p.noted[remark] {
		p.note("%s", remark)
	}
	p.noted[remark] = true
}
