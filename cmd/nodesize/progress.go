package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nodesize/nodesize/internal/report"
)

const (
	// progressDelay keeps quick commands quiet.
	progressDelay    = 2 * time.Second
	progressInterval = 250 * time.Millisecond
	eraseLine        = "\r\x1b[K"
)

// progress keeps one line on a terminal that says how far a command has come. The zero value shows nothing.
type progress struct {
	files, groups atomic.Int64

	mu sync.Mutex
	// terminal is nil unless progress is being shown.
	terminal io.Writer
	isDrawn  bool
}

// start shows the line from a short while on, until stop.
func (p *progress) start(terminal io.Writer) {
	p.terminal = terminal
	began := time.Now()
	go func() {
		time.Sleep(progressDelay)
		for p.draw(time.Since(began)) {
			time.Sleep(progressInterval)
		}
	}()
}

func (p *progress) draw(elapsed time.Duration) (goesOn bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.terminal == nil {
		return false
	}
	line := fmt.Sprintf("Working for %d s", elapsed/time.Second)
	if files := int(p.files.Load()); files > 0 {
		line += ", " + report.Plural(files, "file") + " opened"
	}
	if groups := int(p.groups.Load()); groups > 0 {
		line += ", " + report.Plural(groups, "group") + " sized"
	}
	fmt.Fprint(p.terminal, eraseLine+line)
	p.isDrawn = true
	return true
}

// erase needs the lock.
func (p *progress) erase() {
	if p.isDrawn {
		fmt.Fprint(p.terminal, eraseLine)
	}
	p.isDrawn = false
}

func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	p.terminal = nil
}

// aroundMessages returns a writer of whole lines that does not mix them with the line of progress.
func (p *progress) aroundMessages(stderr io.Writer) io.Writer {
	return writerFunc(func(text []byte) (int, error) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.erase()
		return stderr.Write(text)
	})
}

// untilResults returns a writer that ends the progress, unless it leads to a file:
// results may reach the terminal through a pager.
func (p *progress) untilResults(stdout io.Writer) io.Writer {
	if file, isFile := stdout.(*os.File); isFile {
		if stat, err := file.Stat(); err == nil && stat.Mode().IsRegular() {
			return stdout
		}
	}
	return writerFunc(func(text []byte) (int, error) {
		p.stop()
		return stdout.Write(text)
	})
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }
