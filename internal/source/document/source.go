package document

import (
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/text"
)

// Source is a text and where it stands: a file, a MIME part, or a string inside a document.
type Source struct {
	Text, File string
	// Path is the field that holds the text, if any.
	Path string
	// Rest is what follows Text in a file above [MaxBytes], for a reader that streams. Otherwise it is nil.
	Rest io.Reader

	// line is the file's line on which the text starts. If packed, the text's own lines are not the file's.
	line   int
	packed bool
	// places, if set, holds where each line of a computed text was written.
	places []Place
	budget *budget
}

// NewSource returns a text that has no lines in its file, and limits of its own.
func NewSource(content string, at finding.Location) Source {
	return Source{Text: content, File: at.File, Path: at.Path, line: at.Line, packed: true, budget: newBudget()}
}

// Open reads a file, and unwraps it if it is within [MaxBytes].
func Open(name string, content io.Reader) (Source, error) {
	src := Source{File: name, line: 1, budget: newBudget()}
	start, err := io.ReadAll(io.LimitReader(content, MaxBytes+1))
	if err != nil {
		return src, err
	}
	if src.Text = string(start); len(src.Text) <= MaxBytes {
		src.budget.bytes -= len(src.Text)
		return src.Unwrap()
	}
	src.Rest = text.NewReader(io.MultiReader(strings.NewReader(src.Text), content))
	decoded, err := io.ReadAll(io.LimitReader(src.Rest, MaxBytes))
	src.Text = string(decoded)
	return src, err
}

// WithoutLines returns the source of a text that a tool made of the file.
func (s Source) WithoutLines() Source {
	s.line, s.packed = 0, true
	return s
}

// At returns the place of one of the text's lines, which count from 1.
func (s Source) At(line int) finding.Location {
	at := finding.Location{File: s.File, Path: s.Path, Line: s.line}
	if len(s.places) > 0 {
		place := s.places[max(1, min(line, len(s.places)))-1]
		at.File, at.Line = place.File, place.Line
	} else if !s.packed && line > 0 {
		at.Line += line - 1
	}
	return at
}

// Location returns where the text starts.
func (s Source) Location() finding.Location { return s.At(1) }

// Part returns content as a source that starts on a line of this one. With line 0 it has no lines of its own.
func (s Source) Part(content string, line int) Source {
	at := s.At(line)
	s.Text, s.File, s.line, s.packed = content, at.File, at.Line, s.packed || line == 0
	if line == 0 || line > len(s.places) {
		s.places = nil
	} else {
		s.places = s.places[line-1:]
	}
	return s
}

// FirstLine returns the first line that is neither blank nor a comment.
func (s Source) FirstLine() string {
	for line := range strings.Lines(s.Text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			return line
		}
	}
	return ""
}

var plainLineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Unwrap removes gzip and base64, in the combinations that nodeadm takes, and returns UTF-8 with plain line ends.
func (s Source) Unwrap() (Source, error) {
	for range maxWrappers + 1 {
		if strings.HasPrefix(s.Text, "\x1f\x8b") {
			inflated, err := s.inflate()
			if err != nil {
				return s, fmt.Errorf("gzip: %w", err)
			}
			s = s.Part(inflated, 0)
			continue
		}
		decoded, err := text.Decode(s.Text)
		if err != nil {
			return s, err
		}
		s.Text = plainLineEnds.Replace(decoded)
		unpacked, err := base64.StdEncoding.DecodeString(strings.TrimSpace(s.Text))
		if err != nil || len(unpacked) == 0 {
			return s, nil
		}
		s = s.Part(string(unpacked), 0)
	}
	return s, LimitError(fmt.Sprintf("wrapped in gzip or base64 beyond the limit of %d times", maxWrappers))
}

func (s Source) inflate() (string, error) {
	r, err := gzip.NewReader(strings.NewReader(s.Text))
	if err != nil {
		return "", err
	}
	inflated, err := io.ReadAll(io.LimitReader(r, int64(s.budget.bytes)+1))
	if s.budget.bytes -= len(inflated); s.budget.bytes < 0 {
		return "", ErrTooLarge
	}
	return string(inflated), err
}

// Mentions reports whether a text holds any of the words, which is far quicker to find out than whether a [Pattern] matches.
func Mentions(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}
