package document

import (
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

// syntaxError looks at the line where the parser gave up, and next to it, for a cause that is hard to see.
func syntaxError(src Source, format string, line int, reason string) error {
	if lines := strings.SplitN(src.Text, "\n", line+1); line > 0 && line <= len(lines) && TemplatePlaceholder(lines[line-1]) != "" {
		return &TemplateError{src.At(line)}
	}
	number := 0
	for text := range strings.Lines(src.Text) {
		if number++; max(number-line, line-number) > 1 || strings.HasPrefix(strings.TrimSpace(text), "#") {
			continue
		}
		switch {
		case TemplatePlaceholder(text) != "":
			return &TemplateError{src.At(number)}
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
	return &SyntaxError{src.At(line), format, line, reason}
}
