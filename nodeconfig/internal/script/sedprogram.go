package script

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/nodesize/nodesize/internal/source/document"
)

var (
	insertion = document.Pattern(`(?s)^(?:/((?:\\.|[^/\\])+)/|(\d+))\s*([ai])\s*(?:\\\n?)?(.*)$`)
	// basicSyntax matches what a basic regular expression spells otherwise than Go does.
	basicSyntax = document.Pattern(`\\.|[(){}+?|]|\$.`)
	backslashed = document.Pattern(`\\.|&`)
)

// parseSed returns what a single a, i or s command makes of a line, or nil for any other program.
func parseSed(program string, isExtended bool) func(number int, line string) string {
	if match := insertion().FindStringSubmatch(program); match != nil {
		address := compileSed(match[1], isExtended)
		text := unescape(strings.ReplaceAll(match[4], `\n`, "\n"), anyEscape)
		if address == nil {
			return nil
		}
		return func(number int, line string) string {
			switch {
			case match[2] != strconv.Itoa(number) && (match[2] != "" || !address.MatchString(line)):
				return line
			case match[3] == "a":
				return line + "\n" + text
			}
			return text + "\n" + line
		}
	}
	if len(program) < 2 || program[0] != 's' {
		return nil
	}
	const escapedDelimiter = "\x00"
	delimiter := program[1:2]
	parts := strings.Split(strings.ReplaceAll(program[2:], `\`+delimiter, escapedDelimiter), delimiter)
	if len(parts) != 3 || parts[2] != "" && parts[2] != "g" {
		return nil
	}
	pattern := compileSed(strings.ReplaceAll(parts[0], escapedDelimiter, delimiter), isExtended)
	if pattern == nil {
		return nil
	}
	return func(_ int, line string) string {
		return substitute(pattern, strings.ReplaceAll(parts[1], escapedDelimiter, delimiter), line)
	}
}

// substitute replaces the first match, which is the only one in the lines that matter.
func substitute(pattern *regexp.Regexp, replacement, line string) string {
	groups := pattern.FindStringSubmatch(line)
	if groups == nil {
		return line
	}
	at := pattern.FindStringIndex(line)
	return line[:at[0]] + backslashed().ReplaceAllStringFunc(replacement, func(token string) string {
		switch group, err := strconv.Atoi(token[1:]); {
		case token == "&":
			return groups[0]
		case token == `\n`:
			return "\n"
		case err == nil && group < len(groups):
			return groups[group]
		}
		return token[1:]
	}) + line[at[1]:]
}

func compileSed(pattern string, isExtended bool) *regexp.Regexp {
	const maxPatternLength = 500
	if len(pattern) > maxPatternLength {
		return nil
	}
	if !isExtended {
		pattern = basicSyntax().ReplaceAllStringFunc(pattern, func(token string) string {
			switch {
			case token[0] != '\\':
				return regexp.QuoteMeta(token)
			case strings.ContainsAny(token, "(){}+?|"):
				return token[1:]
			}
			return token
		})
	}
	compiled, _ := regexp.Compile(pattern) // nil says that it is not followed
	return compiled
}
