package tfeval

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/nodesize/nodesize/internal/source/document"
)

// A marker stands in a text for an unknown part. It is one plain word in any syntax, so that the text can still be decoded.
const markerEdge = "zqxz"

var (
	marker     = document.Pattern(markerEdge + `\d{1,9}` + markerEdge)
	notInNames = document.Pattern(`\W+`)
)

func (e *Evaluation) markerOf(why *Unknown) string {
	if e.markers[*why] == "" {
		word := markerEdge + strconv.Itoa(len(e.markers)) + markerEdge
		e.markers[*why], e.marked[word] = word, why
	}
	return e.markers[*why]
}

// spell writes each unknown part of a text as a placeholder, such as ${var_size}, and notes it in Placeholders.
func (e *Evaluation) spell(s string) string {
	if !strings.Contains(s, markerEdge) {
		return s
	}
	return marker().ReplaceAllStringFunc(s, func(word string) string {
		why := e.marked[word]
		if why == nil {
			return word
		}
		const maxLength = 70
		name := strings.Trim(notInNames().ReplaceAllString(why.What, "_"), "_")
		placeholder := "${" + name[:min(len(name), maxLength)] + "}"
		e.Placeholders[placeholder] = *why
		return placeholder
	})
}

// withUnknowns notes the unknown parts of a text that may hold markers, as one does that was cut from another.
func (e *Evaluation) withUnknowns(v *Value) *Value {
	if v.kind != document.String || !strings.Contains(v.text, markerEdge) {
		return v
	}
	word, open := marker().FindString(v.text), *v
	if open.why = e.marked[word]; open.why != nil && word == v.text {
		return open.derived()
	}
	open.isFilled = open.why != nil && marker().ReplaceAllString(v.text, "") != ""
	return &open
}

// textBuilder joins values, and keeps the place of each line.
type textBuilder struct {
	*scope
	out   strings.Builder
	lines []document.Place
	// hasWords says that the last line is more than its indentation.
	hasWords bool
}

func (b *textBuilder) literal(s string) { b.add(text(s)) }

// add gives a line the place of its first word, unless a figure from elsewhere follows, which is what a finding will be about.
func (b *textBuilder) add(v *Value) {
	s := v.text
	switch {
	case v.isUnknown():
		s = b.markerOf(v.why)
	case !v.isScalar():
		s = b.markerOf(b.fail("a text cannot hold null, a list or a map").why)
	}
	if b.lines == nil {
		b.lines = []document.Place{{}}
	}
	if !b.spend(1 + len(s)/bytesPerStep + strings.Count(s, "\n")) {
		return
	}
	i := 0
	for line := range strings.Lines(s) {
		at, last := v.at, &b.lines[len(b.lines)-1]
		if i < len(v.lines) {
			at = v.lines[i]
		}
		if isFigure := line[0] >= '0' && line[0] <= '9'; !b.hasWords || last.File == "" || isFigure {
			*last = cmp.Or(at, *last)
		}
		b.hasWords = b.hasWords || strings.TrimSpace(line) != ""
		i++
		if strings.HasSuffix(line, "\n") {
			b.lines, b.hasWords = append(b.lines, document.Place{}), false
		}
	}
	b.out.WriteString(s)
}

func (b *textBuilder) value() *Value {
	v := text(b.out.String())
	v.lines, v.size = b.lines, v.size+len(b.lines)
	return b.withUnknowns(v)
}

func (s *scope) template(parts []hclsyntax.Expression) *Value {
	b := textBuilder{scope: s}
	for _, part := range parts {
		v := s.evaluate(part)
		if span := part.Range(); v.lines == nil && v.at == s.place(span) && span.End.Line > span.Start.Line {
			v = withLines(v, s.place(span))
		}
		b.add(v)
	}
	return b.value()
}

// withLines says that a text stands in a file as it is, from a place on.
func withLines(v *Value, at document.Place) *Value {
	if at.File == "" {
		return v
	}
	out := *v
	out.at, out.lines = at, make([]document.Place, 1+strings.Count(v.text, "\n"))
	for i := range out.lines {
		out.lines[i] = document.Place{File: at.File, Line: at.Line + i}
	}
	return &out
}

func (s *scope) join(separator string, items []*Value) *Value {
	b := textBuilder{scope: s}
	for i, item := range items {
		if i > 0 {
			b.literal(separator)
		}
		b.add(item)
	}
	return b.value()
}

var verb = document.Pattern(`%([-+# 0]*\d{0,3}(?:\.\d{0,3})?)(?:\[(\d{1,3})\])?(.|$)`)

// format gives the library one verb at a time, so that an unknown operand hides only itself.
func (s *scope) format(args []*Value) *Value {
	pattern, b := args[0], textBuilder{scope: s}
	done, line, next := 0, 0, 1
	copyUpTo := func(end int) {
		piece := text(pattern.text[done:end]).placed(pattern.at)
		piece.lines = pattern.lines[min(line, len(pattern.lines)):]
		line += strings.Count(piece.text, "\n")
		b.add(piece)
	}
	for _, span := range verb().FindAllStringSubmatchIndex(pattern.text, -1) {
		copyUpTo(span[0])
		done = span[1]
		flags, letter := pattern.text[span[2]:span[3]], pattern.text[span[6]:span[7]]
		if span[4] >= 0 {
			next, _ = strconv.Atoi(pattern.text[span[4]:span[5]])
		}
		switch {
		case letter == "%":
			b.literal("%")
			continue
		case next < 1 || next >= len(args):
			return s.fail("format lacks an operand")
		case args[next].isUnknown() && letter == "q":
			b.literal(`"` + s.markerOf(args[next].why) + `"`)
		case args[next].isUnknown(), args[next].isScalar() && flags == "" && letter == "s":
			b.add(args[next])
		default:
			b.add(s.callLibrary("format", []*Value{text("%" + flags + letter), args[next]}).placed(args[next].at))
		}
		next++
	}
	copyUpTo(len(pattern.text))
	return b.value()
}

func (s *scope) formatList(args []*Value) *Value {
	count := 1
	for _, arg := range args[1:] {
		if arg.isUnknown() { // it may be a list
			return arg.derived()
		}
		if arg.kind == document.List {
			count = len(arg.items)
		}
	}
	var results []*Value
	for i := 0; i < count && s.spend(len(args)+args[0].size); i++ {
		row := slices.Clone(args)
		for j, arg := range row {
			if arg.kind == document.List && len(arg.items) != count {
				return s.fail("the lists of formatlist differ in length")
			}
			if arg.kind == document.List {
				row[j] = arg.items[i]
			}
		}
		results = append(results, s.format(row))
	}
	return list(results...)
}

// edited returns a text that was made from another, with its lines if it can keep them.
func (s *scope) edited(from *Value, result string) *Value {
	v := text(result)
	v.at, v.size = from.at, v.size+len(from.lines)
	if start := strings.Index(from.text, result); start >= 0 {
		v.lines = from.lines[min(strings.Count(from.text[:start], "\n"), len(from.lines)):]
	} else if strings.Count(from.text, "\n") == strings.Count(result, "\n") {
		v.lines = from.lines
	}
	return s.withUnknowns(v)
}

func (s *scope) replace(args []*Value) *Value {
	whole, old, replacement := args[0], args[1].text, args[2].text
	if args[2].isUnknown() {
		replacement = s.markerOf(args[2].why)
	}
	switch isPattern := len(old) > 1 && old[0] == '/' && old[len(old)-1] == '/'; {
	case args[1].why != nil:
		return args[1].derived()
	case isPattern && s.spend((len(whole.text)+1)*(len(replacement)+len(old))/bytesPerStep):
		return s.callLibrary("regexreplace", []*Value{whole, text(old[1 : len(old)-1]), args[2]})
	case !s.spend(strings.Count(whole.text, old) * len(replacement) / bytesPerStep):
		return s.exhausted()
	}
	return s.edited(whole, strings.ReplaceAll(whole.text, old, replacement))
}

func (s *scope) indent(args []*Value) *Value {
	const widest = 1000
	width, err := strconv.Atoi(args[0].text)
	if err != nil || width < 0 || width > widest {
		return s.fail("indent takes a small whole number")
	}
	return s.replace([]*Value{args[1], text("\n"), text("\n" + strings.Repeat(" ", width))})
}
