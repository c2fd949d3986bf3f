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
	"github.com/nodesize/nodesize/internal/text"
)

func main() {
	os.Exit(run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// errFindings ends a command whose findings, already printed, call for exit status 1.
var errFindings = errors.New("there are findings")

// app is what all commands share.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	stdinTaken     bool

	catalogFiles []string
	catalog      *instanceinfo.Catalog
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	buffered := bufio.NewWriter(stdout)
	a := &app{stdin: stdin, stdout: buffered, stderr: afterFlush{buffered, stderr}}
	root := a.rootCommand()
	root.SetArgs(args)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	err := root.ExecuteContext(ctx)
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
		fmt.Fprintf(stderr, "nodesize: %.*s\n", maxLineLength, printable(line))
	}
	return 2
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

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:               "nodesize",
		Short:             "Say what a Kubernetes node on EC2 will offer, and why, before it boots",
		Version:           version(),
		SilenceUsage:      true,
		SilenceErrors:     true,
		PersistentPreRunE: func(*cobra.Command, []string) error { return a.loadCatalog() },
	}
	root.PersistentFlags().StringArrayVar(&a.catalogFiles, "catalog", nil, "catalog `file` to lay over the embedded instance data; may be repeated")
	root.AddCommand(a.sizeCommand(), a.maxPodsCommand(), a.lintCommand(), a.fitCommand(), a.checkCommand(), a.hollowCommand(), a.catalogCommand())
	return root
}

func version() string {
	module := "(devel)"
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		module = build.Main.Version
	}
	embedded := instanceinfo.Embedded()
	return fmt.Sprintf("%s, with data of %s for %d instance types", module, embedded.Provenance().Date, embedded.Len())
}

func (a *app) loadCatalog() error {
	for _, name := range a.catalogFiles {
		err := a.withInput(name, func(r io.Reader) (err error) {
			lines := bufio.NewReader(text.NewReader(r))
			if _, err := lines.Peek(1); errors.Is(err, io.EOF) {
				a.note("The catalog %s is empty, so it changes nothing.", name)
			}
			a.catalog, err = a.catalog.Overlay(lines)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// open opens a file, or standard input for "-".
func (a *app) open(name string) (io.ReadCloser, error) {
	if name != "-" {
		return os.Open(name)
	}
	if a.stdinTaken {
		return nil, errors.New("standard input can be read only once")
	}
	a.stdinTaken = true
	return io.NopCloser(a.stdin), nil
}

func (a *app) withInput(name string, read func(io.Reader) error) error {
	r, err := a.open(name)
	if err != nil {
		return err
	}
	defer r.Close()
	if err := read(r); err != nil {
		return fmt.Errorf("%s: %w", inputName(name), err)
	}
	return nil
}

func inputName(name string) string {
	if name == "-" {
		return "<stdin>"
	}
	return name
}

func (a *app) note(format string, operands ...any) {
	fmt.Fprintln(a.stderr, printable(fmt.Sprintf(format, operands...)))
}

func (a *app) completeTypes(_ *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
	if err := a.loadCatalog(); err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	var names []string
	for info := range a.catalog.All() {
		if strings.HasPrefix(info.InstanceType, strings.ToLower(prefix)) {
			names = append(names, info.InstanceType)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
