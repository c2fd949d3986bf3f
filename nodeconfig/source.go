package nodeconfig

import (
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/internal/text"
)

// source is a text and where it stands: a file, a MIME part, or a string inside a document.
type source struct {
	text, file string
	// path is the field that holds the text, if any.
	path string
	// firstLine is the file's line on which the text starts, or 0 if its lines are not the file's.
	firstLine int
}

func (s source) location() nodesize.Location { return s.at(1) }

func (s source) at(line int) nodesize.Location {
	at := nodesize.Location{File: s.file, Path: s.path}
	if s.firstLine > 0 && line > 0 {
		at.Line = s.firstLine + line - 1
	}
	return at
}

func (s source) lineAt(offset int) int { return 1 + strings.Count(s.text[:offset], "\n") }

const (
	maxBytes     = 4 << 20
	maxValues    = 200_000
	maxDepth     = 100
	maxKeys      = 5000
	maxEncodings = 4
)

// budget is what one file may still use, with all that is packed or aliased inside it.
type budget struct {
	bytes, values, textBytes int
}

func newBudget() budget {
	return budget{bytes: maxBytes, values: maxValues, textBytes: 4 * maxBytes}
}

func (b *budget) read(r io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(r, int64(b.bytes)+1))
	if b.bytes -= len(content); b.bytes < 0 {
		return nil, fmt.Errorf("larger than the limit of %d MiB, counting what it decompresses to", maxBytes>>20)
	}
	return content, err
}

// unwrap removes gzip and base64, in the combinations that nodeadm takes, and returns UTF-8 with plain line ends.
func (b *budget) unwrap(src source) (source, error) {
	for range maxEncodings {
		if strings.HasPrefix(src.text, "\x1f\x8b") {
			inflated, err := b.inflate(src.text)
			if err != nil {
				return src, err
			}
			src.text, src.firstLine = string(inflated), 0
			continue
		}
		decoded, err := io.ReadAll(text.NewReader(strings.NewReader(src.text)))
		if err != nil {
			return src, err
		}
		src.text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(decoded))
		packed, err := base64.StdEncoding.DecodeString(strings.TrimSpace(src.text))
		if err != nil || len(packed) == 0 {
			return src, nil
		}
		src.text, src.firstLine = string(packed), 0
	}
	return src, fmt.Errorf("wrapped in gzip or base64 beyond the limit of %d times", maxEncodings-1)
}

func (b *budget) inflate(compressed string) ([]byte, error) {
	r, err := gzip.NewReader(strings.NewReader(compressed))
	if err != nil {
		return nil, fmt.Errorf("gzip: %w", err)
	}
	inflated, err := b.read(r)
	if err != nil {
		return nil, fmt.Errorf("gzip: %w", err)
	}
	return inflated, nil
}

type format int

const (
	formatYAML format = iota // and JSON
	formatMIME
	formatTOML
	formatScript
)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	scriptStart = lazyRegexp(`^(#!|#cloud-|<powershell>|<script>)`)
	mimeStart   = lazyRegexp(`(?i)^(mime-version|content-type):`)
	tomlStart   = lazyRegexp(`^(\[+\s*["']?[A-Za-z]|[\w."' -]+=)`)
)

func formatOf(content string) format {
	switch line := firstLine(content); {
	case scriptStart().MatchString(strings.TrimSpace(content)):
		return formatScript
	case mimeStart().MatchString(line):
		return formatMIME
	case tomlStart().MatchString(line):
		return formatTOML
	}
	return formatYAML
}

// firstLine returns the first line that is neither blank nor a comment.
func firstLine(content string) string {
	for line := range strings.Lines(content) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			return line
		}
	}
	return ""
}
