package tfeval

import (
	"cmp"
	"slices"

	"github.com/nodesize/nodesize/internal/source/document"
)

// Export returns a value as a document's. Base64 is left off, and an unknown part of a text is spelt as a placeholder.
func (e *Evaluation) Export(v *Value) document.Value {
	if !e.spend(1 + v.size) {
		return document.Value{Kind: document.Null}
	}
	return e.export(v)
}

func (e *Evaluation) noteObject(v *Value) {
	if v.kind == document.Map && !v.isDecoded && !isJSON(v.at.File) {
		e.Objects[v.at] = true
	}
}

func (e *Evaluation) export(v *Value) document.Value {
	if v.plain != nil {
		return e.export(v.plain.placed(v.at))
	}
	e.noteObject(v)
	out := document.Value{Kind: v.kind, Text: e.spell(v.text)}
	if v.at.File != "" || v.lines != nil {
		out.Origin = &document.Origin{At: v.at, Lines: slices.Clone(v.lines)}
		// What a module wrote around the user's text stands where that does.
		at := v.at
		for _, line := range slices.Backward(v.lines) {
			at = cmp.Or(line, at)
		}
		for i, line := range v.lines {
			at = cmp.Or(line, at)
			out.Origin.Lines[i] = at
		}
		out.Origin.At = cmp.Or(v.at, at)
		if at.File == "" {
			out.Origin = nil
		}
	}
	if v.isUnknown() {
		out.Text, out.RevealedBy = v.why.What, v.why.Advice
	}
	for i, item := range v.items {
		child := e.export(item)
		if v.kind == document.Map {
			child.Key = e.spell(v.keys[i])
		}
		if child.Kind != document.Null || v.kind == document.List {
			out.Children = append(out.Children, child)
		}
	}
	return out
}
