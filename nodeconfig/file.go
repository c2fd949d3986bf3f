package nodeconfig

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

// extensions are those under which a file in a folder may be about nodes. Prose and source code only quote such files.
var extensions = []string{
	"", ".yaml", ".yml", ".json", ".toml", ".mime", ".txt", ".sh", ".bash", ".ps1", ".userdata", ".tfstate", ".template", ".cfn",
	".tpl", ".tmpl", ".tftpl", ".gotmpl", ".j2",
}

// readFile returns nil for a file that is not about nodes.
func (o Options) readFile(file File, p *policy) (*model.Contents, error) {
	if file.Content == nil {
		return nil, errors.New("no content")
	}
	if file.Found && !slices.Contains(extensions, strings.ToLower(filepath.Ext(file.Name))) {
		return nil, nil
	}
	src, err := document.Open(file.Name, file.Content)
	if file.Found && src.Text != "" && !slices.ContainsFunc(readers, func(r model.Reader) bool { return r.Mentions(src.Text) }) {
		return nil, nil
	}
	var f fileReading
	f.Found, f.Parameters, f.Before, f.ReadDocument = file.Found, o.Parameters, o.Before, f.readDocument
	if err == nil {
		p.ignores.read(src, &f.Scope)
		err = f.readText(src)
		p.learn(file, &f.Reading)
	}
	return f.outcome(src, err)
}

// fileReading is one file on its way through the readers.
type fileReading struct {
	model.Reading
	claimed bool
}

var errNoPlan = errors.New("not a Terraform plan, so there is no before and after; give two files or folders")

func (f *fileReading) readText(src document.Source) error {
	for _, r := range readers {
		switch {
		case r.Claims == nil || src.Rest != nil && !r.Streams || !r.Claims(src):
		case f.Found && !r.Mentions(src.Text):
			return nil
		case f.Before && !r.Streams:
			return errNoPlan
		default:
			f.claimed = true
			return r.ReadText(&f.Reading, src)
		}
	}
	switch {
	case f.Found && !slices.ContainsFunc(readers, func(r model.Reader) bool { return r.ReadDocument != nil && r.Mentions(src.Text) }):
		return nil
	case f.Before:
		return errNoPlan
	case src.Rest != nil:
		return document.ErrTooLarge
	}
	documents, err := document.Parse(src)
	for _, d := range documents {
		if open, isTemplate := d.FirstUnknown(); isTemplate && f.Found {
			return &document.TemplateError{At: open.Location()}
		}
		if err == nil {
			_, err = f.readDocument(d)
		}
	}
	return err
}

func (f *fileReading) readDocument(d document.Node) (claimed bool, err error) {
	if strings.HasSuffix(d.Get("kind").Text(), "List") {
		for _, item := range d.Get("items").Items() {
			itemClaimed, err := f.readDocument(item)
			if claimed = claimed || itemClaimed; err != nil {
				return claimed, err
			}
		}
		return claimed, nil
	}
	for _, r := range readers {
		if r.ReadDocument == nil {
			continue
		}
		if claimed, err = r.ReadDocument(&f.Reading, d); claimed || err != nil {
			f.claimed = true
			break
		}
	}
	return claimed, err
}

// outcome makes one finding of a template, and of a broken file that was only found.
func (f *fileReading) outcome(src document.Source, err error) (*model.Contents, error) {
	var instead model.Contents
	template, isTemplate := errors.AsType[*document.TemplateError](err)
	switch {
	case isTemplate:
		instead.Unresolved(template.At, "This line")
	case err != nil && !f.Found:
		return nil, err
	case errors.Is(err, model.ErrUnrelated):
		return nil, nil
	case err != nil:
		at := finding.Location{File: src.File}
		if syntax, ok := errors.AsType[*document.SyntaxError](err); ok {
			at = syntax.At
		}
		instead.Add(finding.UnreadableFile.At(at, "The file is about nodes, but cannot be read: %v", err))
	case !f.claimed:
		return nil, nil
	default:
		instead = f.Contents
	}
	return &instead, nil
}
