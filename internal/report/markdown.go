package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"
)

func writeMarkdown(w io.Writer, l list) error { return writePages(w, l.rounded(), writeMarkdownTable) }

func writeMarkdownTable(w io.Writer, lines [][]string) error {
	for i, cells := range lines {
		row := "|"
		for _, cell := range cells {
			// A table is cut at its bars before code spans are read.
			row += " " + strings.ReplaceAll(markdownText(cell), "|", `\|`) + " |"
		}
		if i == 0 {
			row += "\n|" + strings.Repeat("---|", len(cells))
		}
		if _, err := fmt.Fprintln(w, row); err != nil {
			return err
		}
	}
	return nil
}

func writeMarkdownSection(w io.Writer, s section) error {
	var out strings.Builder
	fmt.Fprintf(&out, "### %s%s\n", markdownText(s.title), inBrackets(s.state))
	if s.causes != nil {
		out.WriteString("\n")
	}
	for _, c := range s.causes {
		fmt.Fprintf(&out, "- **%s**: %s%s\n", markdownText(c.name), markdownText(c.change), inBrackets(markdownText(c.where)))
	}
	if s.table != nil {
		out.WriteString("\n")
		_ = writeMarkdownTable(&out, s.table) // a Builder never fails
	}
	if s.remark != "" {
		fmt.Fprintf(&out, "\n%s\n", s.remark)
	}
	if len(s.appear)+len(s.gone) > 0 {
		out.WriteString("\n")
	}
	for _, f := range s.appear {
		fmt.Fprintf(&out, "- **New %s** `%s`: %s%s\n", f.Severity, f.ID, markdownText(f.Summary), also(f))
		for _, line := range remedyLines(f.Finding) {
			fmt.Fprintf(&out, "  <br>%s\n", markdownText(line))
		}
	}
	for _, f := range s.gone {
		fmt.Fprintf(&out, "- **Gone**: %s `%s`: %s%s\n", f.Severity, f.ID, markdownText(f.Summary), also(f))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

var (
	// plainText is what no Markdown reader takes for markup, in the middle of a line.
	plainText = regexp.MustCompile(`^([A-Za-z0-9 .,;'"%?=/()+→×−-]|: )*$`)
	// linked is the plain text that GitHub turns into a link.
	linked    = regexp.MustCompile(`(?i)www\.|gh-\d`)
	backticks = regexp.MustCompile("`+")
)

// markdownText returns text that reads as itself in the middle of a line. What could be markup goes in a code span,
// since backslashes do not stop GitHub from making links and mentions.
func markdownText(text string) string {
	text = Printable(text)
	if plainText.MatchString(text) && !linked.MatchString(text) {
		return text
	}
	fence := "`"
	for _, run := range backticks.FindAllString(text, -1) {
		fence = max(fence, run+"`")
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}
