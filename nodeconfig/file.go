package nodeconfig

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
	"github.com/nodesize/nodesize/nodeconfig/internal/unread"
)

// fileReading is one file on its way through the readers.
type fileReading struct {
	model.Reading
	run  *run
	file File
	src  document.Source

	claimed, mentionsNodes bool
	// inOtherForm is set if the text has nodes in a form that no reader takes.
	inOtherForm *source.Outcome
	// nestedAt is the first place where a document that no reader took defines nodes.
	nestedAt *finding.Location
	// passedOver is why a file that shows no sign of nodes does not parse.
	passedOver error
}

func (r *run) newFileReading(file File) *fileReading {
	f, o := &fileReading{run: r, file: file}, r.options
	f.Found, f.Parameters, f.Before, f.ReadDocument = file.Found, o.Parameters, o.Before, f.readDocument
	return f
}

// read fills the file's Contents. The error is for a file that was asked for and cannot be read.
func (f *fileReading) read() (source.Outcome, error) {
	var err error
	f.src, err = document.Open(f.file.Name, f.file.Content)
	if source.IsRendered(f.file) {
		f.src = f.src.WithoutLines()
	}
	f.notice(f.src.Text)
	if err != nil {
		return f.failure(err)
	}
	if f.run.isTaken(f.file, f.src) {
		f.run.Cite(f.src)
		return *cmp.Or(f.inOtherForm, &unrelated), nil
	}
	if f.inOtherForm != nil && unread.IsCode(f.file.Name) && !f.Before {
		return *f.inOtherForm, nil
	}
	if !f.Found || f.src.Rest != nil || f.mentionsNodes || mayBeAboutNodes(f.src.Text) {
		err = f.readText()
	}
	outcome := f.success()
	if err != nil {
		f.Contents = model.Contents{}
		outcome, err = f.failure(err)
	}
	if outcome.Fate != source.Unrelated {
		f.run.Cite(f.src)
		f.run.policy.learn(f.file, &f.Reading)
	}
	return outcome, err
}

// notice keeps what the text shows without being parsed.
func (f *fileReading) notice(text string) {
	f.mentionsNodes = f.mentionsNodes || slices.ContainsFunc(readers, func(r model.Reader) bool { return r.Mentions(text) })
	if f.inOtherForm == nil {
		f.inOtherForm = unread.In(f.file, text)
	}
}

// mayBeAboutNodes only saves time. It must be true of all that a reader takes without a sure mention.
func mayBeAboutNodes(text string) bool {
	return document.Mentions(text, unread.Words...) ||
		slices.ContainsFunc(readers, func(r model.Reader) bool { return document.Mentions(text, r.Words...) })
}

var errNoPlan = errors.New("not a Terraform plan, so there is no before and after; give two files or folders")

func (f *fileReading) readText() error {
	for _, r := range readers {
		switch {
		case r.Claims == nil || f.src.Rest != nil && !r.Streams || !r.Claims(f.src):
		case f.Before && !r.Streams:
			return errNoPlan
		default:
			f.claimed = true
			return r.ReadText(&f.Reading, f.src)
		}
	}
	switch {
	case f.Before:
		return errNoPlan
	case f.src.Rest != nil:
		return f.readLong()
	}
	documents, err := document.Parse(f.src)
	if _, isTemplate := errors.AsType[*document.TemplateError](err); isTemplate || slices.ContainsFunc(documents, hasUnknown) {
		if filled, ok := document.ParseTemplate(f.src); ok {
			documents, err = filled, nil
		}
	}
	for i := 0; i < len(documents) && err == nil; i++ {
		err = f.readRoot(documents[i])
	}
	return err
}

func hasUnknown(d document.Node) bool {
	_, found := d.FirstUnknown()
	return found
}

func (f *fileReading) readRoot(d document.Node) error {
	if open, isTemplate := d.FirstUnknown(); isTemplate && f.Found {
		return &document.TemplateError{At: open.Location()}
	}
	_, err := f.readDocument(d)
	return err
}

// readDocument offers a document to the readers, and then each of its items if it is a list.
func (f *fileReading) readDocument(d document.Node) (claimed bool, err error) {
	for _, r := range readers {
		if r.ReadDocument == nil {
			continue
		}
		taken, err := r.ReadDocument(&f.Reading, d)
		claimed, f.claimed = claimed || taken, f.claimed || taken || err != nil
		if taken && !r.Shares || err != nil {
			return claimed, err
		}
	}
	items := d.Items()
	if strings.HasSuffix(d.Get("kind").Text(), "List") {
		items = d.Get("items").Items()
	}
	for _, item := range items {
		itemClaimed, err := f.readDocument(item)
		claimed = claimed || itemClaimed
		if err != nil {
			return claimed, err
		}
	}
	if len(items) == 0 && f.nestedAt == nil {
		if at, found := unread.NestedAt(d); found {
			f.nestedAt = &at
		}
	}
	return claimed, nil
}
