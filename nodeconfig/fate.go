package nodeconfig

import (
	"errors"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
	"github.com/nodesize/nodesize/nodeconfig/internal/unread"
)

var unrelated = source.Outcome{Fate: source.Unrelated}

// success is the fate of a file in which the readers found no fault. They may have taken none of it, or only some.
func (f *fileReading) success() source.Outcome {
	switch {
	case f.inOtherForm != nil:
		return *f.inOtherForm
	case f.nestedAt != nil && !f.onlyQuotes():
		return unread.Nested(f.file, *f.nestedAt)
	case f.claimed:
		return source.Outcome{Fate: source.Read}
	case !f.Found && strings.TrimSpace(f.src.Text) == "":
		f.passedOver = ErrNothingToRead
		return source.NotReadBecause(finding.NotRead.At(finding.Location{}, "This is empty, as when the command that renders it fails"))
	}
	return unrelated
}

// failure is the fate of a file that could not be read, and an error if it was asked for and is meant to be about nodes.
func (f *fileReading) failure(err error) (source.Outcome, error) {
	template, isTemplate := errors.AsType[*document.TemplateError](err)
	switch {
	case f.inOtherForm != nil && !f.Before:
		return *f.inOtherForm, nil
	case errors.Is(err, model.ErrUnrelated):
		f.passedOver = err
		return unrelated, nil
	case !f.isMeantForAReader(err):
		return f.passOver(err, isTemplate)
	}
	if outcome, found := unread.InChart(f.file); found {
		return outcome, nil
	}
	switch {
	case isTemplate:
		return source.NotReadBecause(model.StillATemplate(template.At, "This line")), nil
	case !f.Found:
		return source.Outcome{}, err
	}
	return broken(err, "The file is about nodes, but cannot be read: %v"), nil
}

// passOver is for a file that does not parse and shows no sign of nodes.
func (f *fileReading) passOver(err error, isTemplate bool) (source.Outcome, error) {
	f.passedOver = err
	switch {
	case f.Found || isTemplate || f.onlyQuotes():
		return unrelated, nil
	case f.file.Name == source.StdinLabel || f.claimed && unread.IsData(f.file.Name):
		return source.Outcome{}, err
	}
	return broken(err, "The file was named, but is in no format that is read: %v"), nil
}

func broken(err error, format string) source.Outcome {
	var at finding.Location
	if syntax, ok := errors.AsType[*document.SyntaxError](err); ok {
		at = syntax.At
	}
	return source.NotReadBecause(finding.UnreadableFile.At(at, format, err))
}

func (f *fileReading) onlyQuotes() bool {
	return unread.IsProse(f.file.Name) || unread.IsCode(f.file.Name)
}

// sentence is how prose starts, and no format that is read.
var sentence = document.Pattern(`^[A-Z][a-z']*,? ([\w'(),.-]+ ){3}`)

func (f *fileReading) isMeantForAReader(err error) bool {
	_, isLimit := errors.AsType[document.LimitError](err)
	switch {
	case f.onlyQuotes():
		return false
	case unread.IsData(f.file.Name):
		// What is too large to decompress may be anything.
		return f.mentionsNodes || isLimit && strings.HasPrefix(f.src.Text, "\x1f\x8b")
	}
	return f.mentionsNodes && !sentence().MatchString(f.src.FirstLine())
}
