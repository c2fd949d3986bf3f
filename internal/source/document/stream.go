package document

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/nodesize/nodesize/internal/text"
)

// Options let [Read] do less. The zero value reads everything.
type Options struct {
	// Matters, if set, is shown the text of a document, or of a long one piece by piece.
	// What it is false of may be passed over, and is no error if it is broken or too large.
	Matters func(text []byte) bool
	// Unused names keys, below the top, whose bulky values may be left out.
	Unused []string
	// Rendered says that the content's lines are not the file's.
	Rendered bool
}

// Read returns the documents of a file in YAML or JSON, without those that are empty, and holds only a few in memory.
// Of a List or an array it gives each item, and then the list's end.
//
// An error is a [*SyntaxError], a [*TemplateError], a [*TooLargeError], an [*IncompleteError] or the reader's own.
// It comes without a document. If the caller goes on, so does reading, at the next document.
func Read(name string, content io.Reader, options Options) iter.Seq2[*Document, error] {
	return func(yield func(*Document, error) bool) {
		s := stream{Options: options, src: Source{File: name, line: 1}, yield: yield, splitsLists: true}
		s.input = text.NewReader(content)
		if options.Rendered {
			s.src = s.src.WithoutLines()
		}
		s.read()
	}
}

// Parse returns the documents of a text, whole, with one set of limits for them all.
// The error is one of [Read]'s, or a [LimitError].
func Parse(src Source) ([]Node, error) {
	var documents []Node
	var err error
	if separators(src.Text) > maxSeparators {
		return nil, errSeparators
	}
	s := stream{src: src, window: window{unread: []byte(src.Text)}}
	s.yield = func(d *Document, failure error) bool {
		var root Node
		if err = failure; err == nil {
			root, err = d.tree(src)
		}
		documents = append(documents, root)
		return err == nil
	}
	s.read()
	if err == nil {
		return documents, nil
	}
	if src.places != nil && substitution().MatchString(src.Text) { // a computed text has a placeholder for each unknown part
		if filled, ok := ParseTemplate(src); ok {
			return filled, nil
		}
	}
	return nil, err
}

// stream cuts its input into pieces that are small enough to parse.
type stream struct {
	Options
	window
	src         Source
	splitsLists bool
	yield       func(*Document, error) bool

	// oversized says that the present document is being passed over, and refused that the caller has been told.
	oversized, refused bool
	// pages are the Lists that await a further page, one for each kind.
	pages []*Document
	// expanded is the size of the trees so far, which aliases make larger than the input.
	expanded int
}

// toolNotice matches what helm, kubectl and kustomize print above their output, which 2>&1 puts into the file.
var toolNotice = Pattern(`^((WARNING|Warning|warning): |[IWE]\d{4} \d\d:\d\d|(\d{4}/\d\d/\d\d [\d:]+ )|\w+\.go:\d+: |` +
	`(time=\S+ )?level=\w+ |Pulled: \S+\s*$|Digest: sha256:)`)

func (s *stream) read() {
	s.line = 1
	for afterJSON := false; s.skipPreamble(); {
		s.oversized, s.refused = false, false
		if afterJSON = s.startsJSON(afterJSON); afterJSON {
			s.readJSON()
		} else {
			s.readYAML()
		}
	}
	if s.err != nil {
		s.emit(nil, s.err)
	}
	for _, page := range s.pages {
		s.incomplete(page.line, MorePages)
	}
}

// skipPreamble moves to the first line of a document's content, and reports whether there is one.
func (s *stream) skipPreamble() bool {
	const enough = 4096
	for skipped := 0; len(s.peek(1)) > 0; {
		start, _, _ := bytes.Cut(s.peek(enough), []byte("\n"))
		content := bytes.TrimSpace(start)
		isBlank := len(content) == 0 && len(start) < enough || bytes.HasPrefix(content, []byte("#"))
		isMarker := string(content) == "---" || string(content) == "..."
		hasLoneCR := bytes.ContainsRune(content, '\r') // which ends a line too
		if hasLoneCR || skipped > MaxBytes || !isBlank && !isMarker && !toolNotice().Match(start) {
			return true
		}
		skipped += len(s.takeLine())
	}
	return false
}

func (s *stream) emit(d *Document, err error) {
	if !s.stopped && !s.yield(d, err) {
		s.stop()
	}
}

func (s *stream) matters(text []byte) bool { return s.Matters == nil || s.Matters(text) }

// passOver takes a piece of a document that is too large. The caller hears of it at once, since it may never end.
func (s *stream) passOver(piece []byte, line int) {
	s.oversized = true
	if !s.refused && s.matters(piece) {
		s.refused = true
		s.emit(nil, &TooLargeError{s.src.At(line), errLongDocument})
	}
}

func (s *stream) incomplete(line int, cause Cause) {
	if s.err == nil {
		s.emit(nil, &IncompleteError{s.src.At(line), cause})
	}
}

// list is a List or an array whose items are being given.
type list struct {
	// path leads to the items.
	path, kind string
	count      int
}

// place makes a document the list's next item. A nil list leaves it alone.
func (l *list) place(d *Document) *Document {
	if l != nil {
		d.Role, d.ListKind, d.path = Item, l.kind, fmt.Sprintf("%s[%d]", l.path, l.count)
		l.count++
	}
	return d
}

// listFields are those of a List that say whether it is whole.
type listFields struct {
	APIVersion, Kind Scalar
	Metadata         struct{ Continue Scalar }
}

// endList gives what is left of a list without its items, and judges by it whether they were all there.
func (s *stream) endList(end *Document, bracketed bool) {
	var fields listFields
	if err := end.Decode(&fields); err != nil && !IsMismatch(err) {
		s.emit(nil, err)
		return
	}
	end.Role, end.ListKind = ListEnd, string(fields.Kind)
	s.emit(end, nil)
	// Nearly any start of a YAML file is valid, but kubectl prints the kind after the items.
	isCut := slices.Contains([]string{"", "L", "Li", "Lis"}, end.ListKind)
	if !bracketed && fields.APIVersion != "" && isCut {
		s.incomplete(end.line, CutBeforeKind)
	}
	s.pages = slices.DeleteFunc(s.pages, func(page *Document) bool { return page.ListKind == end.ListKind })
	if fields.Metadata.Continue != "" && len(s.pages) < maxKeys {
		s.pages = append(s.pages, &Document{ListKind: end.ListKind, line: end.line})
	}
}
