// Command nodesize says what a Kubernetes node on EC2 will offer, before it boots. docs/cli.md is its manual.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/report"
	"github.com/nodesize/nodesize/internal/source"
	"github.com/nodesize/nodesize/internal/text"
)

func main() {
	os.Exit(run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// errFindings ends a command whose findings, already printed, call for exit status 1.
var errFindings = errors.New("there are findings")

// program is what all commands share.
type program struct {
	ctx            context.Context
	tree           *source.Tree
	stdout, stderr io.Writer

	colourResults, colourErrors bool

	noted map[string]bool

	catalogFiles []string
	catalog      *instanceinfo.Catalog
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	buffered := bufio.NewWriter(stdout)
	tree, err := newTree(stdin)
	if err != nil {
		fmt.Fprintf(stderr, "nodesize: %v\n", err)
		return 2
	}
	p := &program{ctx: ctx, tree: tree, stdout: buffered, stderr: afterFlush{buffered, stderr}, noted: map[string]bool{}}
	p.colourResults, p.colourErrors = takesColour(stdout), takesColour(stderr)
	root := p.rootCommand()
	root.SetArgs(args)
	root.SetOut(p.stdout)
	root.SetErr(p.stderr)
	err = root.ExecuteContext(ctx)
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

// paceCollector is for commands that keep little of what they allocate. They run faster if garbage is collected
// seldom, and stay under 300 MiB if it is collected more often near that.
func paceCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(400)
		debug.SetMemoryLimit(240 << 20)
	}
}

// limitMemory is for a command that keeps much. Garbage is collected as usual, and more often near the limit.
func limitMemory(bytes int64) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(bytes)
	}
}

// takesColour is true of a terminal, unless the user has said otherwise.
func takesColour(w io.Writer) bool {
	file, isFile := w.(*os.File)
	if term := os.Getenv("TERM"); !isFile || term == "" || term == "dumb" || os.Getenv("NO_COLOR") != "" {
		return false
	}
	stat, err := file.Stat()
	return err == nil && stat.Mode()&os.ModeCharDevice != 0
}

// afterFlush keeps results and messages in order on a terminal.
type afterFlush struct {
	first *bufio.Writer
	io.Writer
}

func (w afterFlush) Write(p []byte) (int, error) {
	_ = w.first.Flush() // the error stays in the writer, and run reports it
	return w.Writer.Write(p)
}

func (p *program) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:               "nodesize",
		Short:             "Say what a Kubernetes node on EC2 will offer, and why, before it boots",
		Version:           version(),
		SilenceUsage:      true,
		SilenceErrors:     true,
		PersistentPreRunE: func(*cobra.Command, []string) error { return p.loadCatalog() },
	}
	root.PersistentFlags().StringArrayVar(&p.catalogFiles, "catalog", nil, "catalog `file` to lay over the embedded instance data; may be repeated")
	root.AddCommand(
		p.sizeCommand(),
		p.lintCommand(),
		p.diffCommand(),
		p.configCommand(),
		p.maxPodsCommand(),
		p.fitCommand(), p.planCommand(),
		p.addressesCommand(),
		p.checkCommand(),
		p.hollowCommand(),
		p.catalogCommand(),
		versionCommand(),
	)
	return root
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
	fmt.Fprintln(p.stderr, report.Printable(fmt.Sprintf(format, operands...)))
}

func (p *program) noteOnce(remark string) {
	if !p.noted[remark] {
		p.note("%s", remark)
	}
	p.noted[remark] = true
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
