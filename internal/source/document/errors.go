package document

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/nodesize/nodesize/finding"
)

// SyntaxError is text that does not parse. It quotes none of it, since user data holds secrets.
type SyntaxError struct {
	At     finding.Location
	Format string
	// Line counts within the text, which may be packed into one line of the file. It is 0 if it is not known.
	Line   int
	Reason string
}

func (e *SyntaxError) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %s", e.Format, e.Reason)
	}
	return fmt.Sprintf("%s: line %d: %s", e.Format, e.Line, e.Reason)
}

// TemplateError is text that does not parse because it is still a template.
type TemplateError struct{ At finding.Location }

func (*TemplateError) Error() string { return "the text is a template that has not been rendered" }

// TooLargeError is a document that was passed over without being parsed.
type TooLargeError struct {
	At    finding.Location
	Limit LimitError
}

func (e *TooLargeError) Error() string { return fmt.Sprintf("line %d: %s", e.At.Line, e.Limit) }

func (e *TooLargeError) Unwrap() error { return e.Limit }

// Cause is the sign by which a file is known to lack some of its objects.
type Cause string

// The causes of an [IncompleteError].
const (
	CutJSON       Cause = "the JSON is cut short"
	CutBeforeKind Cause = "the YAML is cut short before the `kind: List` that follows its items"
	MorePages     Cause = "it is a page with a continue token; give the later pages after it"
	NoSeparator   Cause = "two objects have no `---` between them, so the first is lost"
)

// IncompleteError follows the documents that could be read of a file that was meant to give more.
type IncompleteError struct {
	At    finding.Location
	Cause Cause
}

func (e *IncompleteError) Error() string { return string(e.Cause) }

// MismatchError is a value of another type than its field. The other fields have been decoded.
type MismatchError struct {
	// Keys lead to the field, and name any embedded struct on the way. There are none if the document itself is wrong.
	Keys []string
	// Found is JSON's name for the type, such as "string".
	Found string
}

func (e *MismatchError) Error() string {
	return fmt.Sprintf("%s cannot be this %s", cmp.Or(strings.Join(e.Keys, "."), "an object"), e.Found)
}

// IsMismatch is true of a [*MismatchError].
func IsMismatch(err error) bool {
	_, is := errors.AsType[*MismatchError](err)
	return is
}

const brokenJSON = "a comma, a quote or a bracket is missing or out of place"

// syntaxError looks at the line where the parser gave up, and next to it, for a cause that is hard to see.
// The line counts within the piece that was parsed, which follows offset lines of the source.
func syntaxError(src Source, piece string, offset int, format string, line int, reason string) error {
	if lines := strings.SplitN(piece, "\n", line+1); line > 0 && line <= len(lines) && TemplatePlaceholder(lines[line-1]) != "" {
		return &TemplateError{src.At(offset + line)}
	}
	number := 0
	for text := range strings.Lines(piece) {
		if number++; max(number-line, line-number) > 1 || strings.HasPrefix(strings.TrimSpace(text), "#") {
			continue
		}
		switch {
		case TemplatePlaceholder(text) != "":
			return &TemplateError{src.At(offset + number)}
		case strings.Contains(text, "\u00a0"):
			line, reason = number, "it has a no-break space"
		case strings.ContainsAny(text, "“”‘’"):
			line, reason = number, "it has typographic quotes"
		case format == "yaml" && strings.HasPrefix(strings.TrimLeft(text, " "), "\t"):
			line, reason = number, "it is indented with a tab"
		default:
			continue
		}
		break
	}
	if line > 0 {
		line += offset
	}
	return &SyntaxError{At: src.At(line), Format: format, Line: line, Reason: reason}
}
