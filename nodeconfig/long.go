package nodeconfig

import (
	"cmp"
	"io"
	"strings"

	"github.com/nodesize/nodesize/internal/source"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/unread"
)

const (
	maxLongBytes = 200 << 20
	errTooLong   = document.LimitError("larger than the limit of 200 MiB")
)

// readLong streams a file that is too large to hold, and parses only the documents that may be about nodes.
func (f *fileReading) readLong() error {
	if strings.ContainsRune(f.src.Text, 0) || unread.IsProse(f.file.Name) {
		return document.ErrTooLarge
	}
	content := &io.LimitedReader{R: io.MultiReader(strings.NewReader(f.src.Text), f.src.Rest), N: maxLongBytes}
	var first error
	for d, err := range document.Read(f.file.Name, content, document.Options{Matters: f.look, Rendered: source.IsRendered(f.file)}) {
		if err == nil && d.Role != document.ListEnd {
			var root document.Node
			if root, err = d.Tree(); err == nil {
				err = f.readRoot(root)
			}
		}
		// A fault matters only if the file shows nodes, which the rest of it may yet do.
		if first = cmp.Or(first, err); first != nil && f.mentionsNodes || max(len(f.Groups), len(f.Templates)) > maxGroups {
			return first
		}
	}
	if content.N == 0 {
		f.mentionsNodes = f.mentionsNodes || unread.IsData(f.file.Name) // the rest may
		return errTooLong
	}
	return first
}

// look notes what a piece of a long file shows, and says whether it is worth parsing.
func (f *fileReading) look(piece []byte) bool {
	text := string(piece)
	f.notice(text)
	return f.mentionsNodes || mayBeAboutNodes(text)
}
