package report

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Printable spells out control characters, so that users' text cannot move the cursor or break a line.
func Printable(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) {
		return s
	}
	var out strings.Builder
	for _, r := range s {
		if strconv.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

// countOrNone prints nothing for zero.
func countOrNone[N int | int64](n N) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(int64(n), 10)
}

// Plural returns "1 file" or "2 files".
func Plural(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", count, noun)
}

// inBrackets returns nothing for no text.
func inBrackets(text string) string {
	if text == "" {
		return ""
	}
	return " (" + text + ")"
}

// elided cuts out the middle, since names tend to differ at their ends.
func elided(name string, width int) string {
	runes := []rune(name)
	if len(runes) <= width {
		return name
	}
	head := (width - 1) / 2
	return string(runes[:head]) + "…" + string(runes[len(runes)-(width-1-head):])
}

// words keeps a command in back quotes whole, so that it can be copied.
var words = regexp.MustCompile("(?:`[^`]*`|[^ ])+")

// Wrap breaks one line of text at spaces, into lines of at most width columns, or not at all for 0.
// All but the first start with indent. A word that is too long gets a line of its own.
func Wrap(text string, width int, indent string) string {
	if width == 0 || utf8.RuneCountInString(text) <= width {
		return text
	}
	var out strings.Builder
	column, end := 0, 0
	for _, at := range words.FindAllStringIndex(text, -1) {
		piece := text[end:at[1]]
		if end > 0 && column+utf8.RuneCountInString(piece) > width {
			out.WriteString("\n")
			column, piece = 0, indent+text[at[0]:at[1]]
		}
		out.WriteString(piece)
		column, end = column+utf8.RuneCountInString(piece), at[1]
	}
	return out.String()
}
