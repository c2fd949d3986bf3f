package cloudformation

import (
	"encoding/base64"
	"encoding/binary"
	"net/netip"
	"strconv"
	"strings"

	"github.com/nodesize/nodesize/internal/source/document"
)

// encodedTag marks a text that stands for its own base64.
// It is encoded only within another text, so that user data keeps its lines.
const encodedTag = "base64"

func text(s string) value { return value{Kind: document.String, Text: s} }

func number(n int) value { return value{Kind: document.Number, Text: strconv.Itoa(n)} }

func isScalar(v value) bool { return v.Kind >= document.String && v.Kind <= document.Bool }

func scalarText(v value) string {
	if v.Kind == document.Bool {
		return strings.ToLower(v.Text)
	}
	return v.Text
}

// text returns a value as it stands within a text.
func (e *evaluator) text(v value) string {
	switch {
	case !e.spend(1, len(v.Text)):
		return ""
	case v.Kind == document.Unknown && v.Tag != "":
		return v.Tag
	case v.Kind >= document.Map:
		return e.broken("A list or an object within a text").Tag
	case v.Tag == encodedTag:
		return base64.StdEncoding.EncodeToString([]byte(v.Text))
	}
	return scalarText(v)
}

func (e *evaluator) base64(v value) value {
	if !isScalar(v) {
		return v
	}
	v.Text, v.Tag = e.text(v), encodedTag
	return v
}

// finished turns a text that is nothing but a placeholder into an Unknown value.
func (e *evaluator) finished(v value) value {
	if open, ok := e.firstUnknown(v); ok && open.Tag == v.Text {
		return open
	}
	return e.withoutDynamicReferences(v)
}

var variable = document.Pattern(`\$\{[^{}\n]*\}`)

func (e *evaluator) sub(format, variables value) value {
	if name, _ := function(format); name != "" {
		format = e.evaluate(format)
	}
	if !isScalar(format) {
		return format
	}
	var out strings.Builder
	done, line := 0, format.Line
	if strings.Contains(format.Text, "\n") { // a block starts beneath its function
		line++
	}
	for _, span := range variable().FindAllStringIndex(format.Text, -1) {
		before, name := format.Text[done:span[0]], format.Text[span[0]+2:span[1]-1]
		done, line = span[1], line+strings.Count(before, "\n")
		out.WriteString(before)
		if literal, ok := strings.CutPrefix(name, "!"); ok {
			out.WriteString("${" + literal + "}")
		} else {
			filled := e.text(e.variable(strings.TrimSpace(name), variables))
			e.remember(filled, line)
			out.WriteString(filled)
		}
	}
	out.WriteString(format.Text[done:])
	if strings.Count(out.String(), "\n") != strings.Count(format.Text, "\n") {
		format = text("") // the text's lines are no longer the file's
	}
	format.Text = out.String()
	return e.finished(format)
}

func (e *evaluator) variable(name string, variables value) value {
	e.spend(len(variables.Children), 0)
	if own := entry(variables, name); own.Kind != document.Absent {
		return e.evaluate(own)
	}
	if resource, attribute, ok := strings.Cut(name, "."); ok {
		return e.attribute(resource, attribute)
	}
	return e.ref(name)
}

func (e *evaluator) join(separator, list value) value {
	if list.Kind == document.Unknown {
		return e.derived(list)
	}
	if list.Kind != document.List {
		return e.broken("This use of Fn::Join")
	}
	var out strings.Builder
	for i, item := range list.Children {
		if i > 0 {
			out.WriteString(e.text(separator))
		}
		out.WriteString(e.text(item))
	}
	return e.finished(text(out.String()))
}

func (e *evaluator) split(separator, whole value) value {
	if open, ok := e.firstUnknown(whole); ok { // the unknown may hold separators
		return e.derived(open)
	}
	list := value{Kind: document.List}
	for item := range strings.SplitSeq(e.text(whole), e.text(separator)) {
		if !e.spend(1, 0) {
			break
		}
		list.Children = append(list.Children, text(item))
	}
	return list
}

func (e *evaluator) selectItem(index, list value) value {
	i, err := strconv.Atoi(index.Text)
	switch {
	case list.Kind == document.Unknown:
		return e.derived(list)
	case index.Kind == document.Unknown:
		return e.derived(index)
	case err != nil || list.Kind != document.List || i < 0 || i >= len(list.Children):
		return e.broken("An item that the list of Fn::Select lacks")
	}
	return list.Children[i]
}

// cidr divides an IPv4 block. Its operands are the block, the count and the bits of each part.
func (e *evaluator) cidr(operands []value) value {
	const addressBits, maxParts = 32, 256
	for _, operand := range operands {
		if open, ok := e.firstUnknown(operand); ok {
			return e.derived(open)
		}
	}
	block, _ := netip.ParsePrefix(operands[0].Text)
	count, _ := strconv.Atoi(operands[1].Text)
	bits, _ := strconv.Atoi(operands[2].Text)
	spare := addressBits - block.Bits() - bits
	if !block.Addr().Is4() || bits < 1 || spare < 0 || count < 1 ||
		count > min(maxParts, 1<<min(spare, 16)) || !e.spend(count, 0) {
		return e.broken("This use of Fn::Cidr")
	}
	list, start := value{Kind: document.List}, binary.BigEndian.Uint32(block.Masked().Addr().AsSlice())
	for i := range uint32(count) {
		address, _ := netip.AddrFromSlice(binary.BigEndian.AppendUint32(nil, start+i<<bits))
		list.Children = append(list.Children, text(netip.PrefixFrom(address, addressBits-bits).String()))
	}
	return list
}
