package main

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"os"
	"sync"

	"golang.org/x/term"

	"github.com/nodesize/nodesize/internal/report"
)

// terminalColumns is 0 of a stream that is no terminal.
func terminalColumns(stream any) int {
	file, isFile := stream.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) {
		return 0
	}
	columns, _, _ := term.GetSize(int(file.Fd())) // one that has no size gets the default
	return cmp.Or(max(columns, 0), report.ScreenColumns)
}

// takesEscapes is true of a terminal that can show colour and redraw a line.
func takesEscapes(stream any) bool {
	name := os.Getenv("TERM")
	return name != "" && name != "dumb" && terminalColumns(stream) > 0
}

// output is standard output or standard error.
type output struct {
	io.Writer
	// columns is 0 unless it is a terminal.
	columns int
	colour  bool
	lines   int
}

// newOutput writes to w, which leads to the stream.
func newOutput(w, stream io.Writer) *output {
	return &output{Writer: w, columns: terminalColumns(stream), colour: takesEscapes(stream) && os.Getenv("NO_COLOR") == ""}
}

func (o *output) Write(p []byte) (int, error) {
	o.lines += bytes.Count(p, []byte("\n"))
	return o.Writer.Write(p)
}

// columnsOf says where to wrap. Nothing is wrapped with -o wide, or for a file or a pipe beside a format for scripts.
func (p *program) columnsOf(o *output) int {
	switch p.format {
	case report.Table:
		return cmp.Or(o.columns, report.ScreenColumns)
	case report.Wide:
		return 0
	default:
		return o.columns
	}
}

// linesLeft is what remains of the screen, which both streams share.
func (p *program) linesLeft() int { return report.ScreenLines - p.stdout.lines - p.stderr.lines }

// keyboard is standard input where that is a terminal.
type keyboard struct {
	io.Reader
	prompt func()
}

func (p *program) newKeyboard(stdin io.Reader) keyboard {
	return keyboard{stdin, sync.OnceFunc(func() {
		p.progress.stop()
		p.note("Reading standard input from the terminal. Paste the text and press Ctrl-D, or pipe it in.")
	})}
}

func (k keyboard) Read(buffer []byte) (int, error) {
	k.prompt()
	return k.Reader.Read(buffer)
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
