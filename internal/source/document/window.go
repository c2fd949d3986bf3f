package document

import (
	"bytes"
	"errors"
	"io"
)

// window looks ahead in a reader as far as it is asked to. Unlike a bufio.Reader's, the bytes that it gives stay valid.
type window struct {
	// input is nil once it has ended.
	input  io.Reader
	unread []byte
	// line is that of the first unread byte, and taken counts the bytes before it.
	line, taken int
	err         error
	stopped     bool
}

// peek returns the next n bytes, or all that are left.
func (w *window) peek(n int) []byte {
	for len(w.unread) < n && w.input != nil {
		have := len(w.unread)
		if have == cap(w.unread) {
			room := max(4096, 2*have, min(w.taken, batchBytes))
			w.unread = append(make([]byte, 0, have+room), w.unread...)
		}
		count, err := w.input.Read(w.unread[have:cap(w.unread)])
		w.unread = w.unread[:have+count]
		if err != nil {
			w.input = nil
		}
		if !errors.Is(err, io.EOF) {
			w.err = err
		}
	}
	return w.unread[:min(n, len(w.unread))]
}

func (w *window) take(n int) []byte {
	n = min(n, len(w.unread))
	taken := w.unread[:n:n]
	w.unread, w.taken, w.line = w.unread[n:], w.taken+n, w.line+bytes.Count(taken, []byte("\n"))
	return taken
}

// takeLine returns a line with its end, or a piece of one that is longer than any document.
func (w *window) takeLine() []byte {
	for n := 256; ; n *= 2 {
		ahead := w.peek(n)
		if end := bytes.IndexByte(ahead, '\n'); end >= 0 {
			return w.take(end + 1)
		}
		if len(ahead) < n || n > MaxBytes {
			return w.take(n)
		}
	}
}

// stop makes the input seem to end here.
func (w *window) stop() { w.input, w.unread, w.stopped = nil, nil, true }
