package script

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/nodesize/nodesize/internal/source/document"
)

// fields expands words into a command's arguments.
func (sh *shell) fields(words []*syntax.Word) []string {
	var f fieldList
	for _, word := range words {
		for _, part := range word.Parts {
			sh.addPart(&f, part)
		}
		f.end()
	}
	return f.done
}

type fieldList struct {
	done    []string
	current strings.Builder
	started bool
}

func (f *fieldList) add(text string) {
	f.current.WriteString(text)
	f.started = true
}

func (f *fieldList) end() {
	if f.started {
		f.done = append(f.done, f.current.String())
	}
	f.current.Reset()
	f.started = false
}

// separators returns IFS.
func (sh *shell) separators() string {
	if v := sh.variables["IFS"]; v != nil && v.values != nil && !hasPlaceholder(v.text()) {
		return v.text()[:min(len(v.text()), maxSeparators)]
	}
	return " \t\n"
}

const maxSeparators = 16

func (sh *shell) addPart(f *fieldList, part syntax.WordPart) {
	switch p := part.(type) {
	case *syntax.Lit, *syntax.SglQuoted:
		f.add(sh.part(part, anyEscape))
	case *syntax.DblQuoted:
		if len(p.Parts) == 0 {
			f.add("")
		}
		for _, inner := range p.Parts {
			for i, item := range sh.quotedItems(inner) {
				if i > 0 {
					f.end()
				}
				f.add(item)
			}
		}
	default:
		separators := sh.separators()
		for _, r := range sh.part(part, anyEscape) {
			if strings.ContainsRune(separators, r) {
				f.end()
			} else {
				f.add(string(r))
			}
		}
	}
}

// quotedItems returns one item, but for "$@" and "${array[@]}".
func (sh *shell) quotedItems(part syntax.WordPart) []string {
	if p, ok := part.(*syntax.ParamExp); ok && p.Param != nil && p.Exp == nil && (p.Param.Value == "@" || subscript(p) == "@") {
		items, _ := sh.lookUp(p)
		return items
	}
	return []string{sh.part(part, quotedEscapes)}
}

// text expands a word without splitting it.
func (sh *shell) text(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return sh.join(word.Parts, anyEscape)
}

func (sh *shell) join(parts []syntax.WordPart, escapes string) string {
	var text strings.Builder
	for _, part := range parts {
		text.WriteString(sh.part(part, escapes))
		if text.Len() > maxBytes {
			sh.giveUp()
			return computed
		}
	}
	return text.String()
}

// The characters before which a backslash is removed.
const (
	anyEscape       = ""
	quotedEscapes   = "$`\\\"\n"
	documentEscapes = "$`\\\n"
)

var escape = document.Pattern(`(?s)\\.`)

func unescape(text, escapes string) string {
	return escape().ReplaceAllStringFunc(text, func(pair string) string {
		if escapes == anyEscape || strings.Contains(escapes, pair[1:]) {
			return strings.TrimPrefix(pair[1:], "\n")
		}
		return pair
	})
}

var controlCharacters = strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\\`, `\`)

func (sh *shell) part(part syntax.WordPart, escapes string) string {
	sh.depth++
	defer func() { sh.depth-- }()
	if !sh.spend(int(part.End().Offset()-part.Pos().Offset())%maxBytes + 1) {
		return computed
	}
	switch p := part.(type) {
	case *syntax.Lit:
		return unescape(p.Value, escapes)
	case *syntax.SglQuoted:
		if p.Dollar {
			return controlCharacters.Replace(p.Value)
		}
		return p.Value
	case *syntax.DblQuoted:
		return sh.join(p.Parts, quotedEscapes)
	case *syntax.ParamExp:
		return sh.parameter(p)
	case *syntax.CmdSubst:
		return strings.TrimRight(sh.subshell().statements(p.Stmts).text, "\n")
	case *syntax.ProcSubst:
		const pipe = "/dev/fd/63"
		sh.write(pipe, sh.subshell().statements(p.Stmts), false)
		return pipe
	case *syntax.ArithmExp:
		sh.skip(p)
	}
	return computed
}

var leadingTabs = document.Pattern(`(?m)^\t+`)

func (sh *shell) hereDocument(r *syntax.Redirect) stream {
	if r.Hdoc == nil {
		return stream{}
	}
	text := r.Hdoc.Lit()
	if delimiter := r.Word.Lit(); delimiter != "" && !strings.Contains(delimiter, `\`) {
		text = sh.join(r.Hdoc.Parts, documentEscapes)
	}
	sh.spend(len(text))
	if r.Op == syntax.DashHdoc {
		text = leadingTabs().ReplaceAllString(text, "")
	}
	return stream{text: text, line: int(r.Hdoc.Pos().Line())}
}
