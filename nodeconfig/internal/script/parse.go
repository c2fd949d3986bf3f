package script

import (
	"cmp"
	"errors"
	"io"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
)

var (
	bootCall      = document.Pattern(`^\s*(sudo )?(/etc/eks/bootstrap\.sh|(\S*/)?nodeadm init)`)
	documentStart = document.Pattern(`(?:^|[^<])<<-?\s*["'\\]?(\w+)`)
)

// bootedOS tells from the lines of a script that does not parse what it boots. A call in a here-document is only text.
func bootedOS(text string) nodesize.OS {
	var delimiter string
	for line := range strings.Lines(text) {
		switch call := bootCall().FindString(line); {
		case delimiter != "":
			if strings.TrimSpace(line) == delimiter {
				delimiter = ""
			}
		case strings.HasSuffix(call, bootstrapPath):
			return nodesize.AL2
		case call != "":
			return nodesize.AL2023
		default:
			if match := documentStart().FindStringSubmatch(line); match != nil {
				delimiter = match[1]
			}
		}
	}
	return ""
}

// run follows a text in this shell.
func (sh *shell) run(src document.Source) {
	outer, line := sh.src, sh.line
	defer func() { sh.src, sh.line = outer, line }()
	sh.src, sh.line = src, 1
	if len(src.Text) > maxBytes {
		sh.giveUp()
	}
	if !sh.spend(len(src.Text)) {
		return
	}
	sh.reportDirective(src)
	file, err := parse(src.Text)
	if err == nil {
		sh.statements(file.Stmts)
		return
	}
	if errors.Is(err, errTooDeep) {
		sh.giveUp()
		return
	}
	if mistake, ok := errors.AsType[syntax.ParseError](err); ok {
		sh.line = int(mistake.Pos.Line())
	}
	sh.u.OS = cmp.Or(sh.u.OS, bootedOS(src.Text))
	sh.report(finding.ScriptMayOverride.At(sh.at(), "The script does not parse as Bash, so the figures leave out what it does").
		Advise("Check its quotes and here-documents, or render it if it is a template"))
}

func (sh *shell) reportDirective(src document.Source) {
	if at := directive().FindStringIndex(src.Text); at != nil {
		line := 1 + strings.Count(src.Text[:at[0]], "\n")
		sh.report(finding.ScriptMayOverride.At(src.At(line),
			"The script has a template's condition or loop, and the figures take every branch").
			Advise("Render the template first"))
	}
}

// continuedComment is one that ends with a backslash. In bash it ends the command, but the parser reads on.
var continuedComment = document.Pattern(`(?m)(^[ \t]*#.*|[ \t]#[^'"\n]*)\\$`)

func parse(text string) (*syntax.File, error) {
	text = strings.ReplaceAll(text, "$${", "${") // as a Terraform template spells the shell's own variables
	text = continuedComment().ReplaceAllString(text, "$1")
	return syntax.NewParser().Parse(shallowReader{strings.NewReader(withPlainPlaceholders(text))}, "")
}

var errTooDeep = errors.New("nested too deeply")

// shallowReader stops the parser, which has no limit of its own, once it has recursed far beyond maxDepth.
// A count of brackets would miss if, while and !, and be misled by quotes.
type shallowReader struct{ io.Reader }

func (r shallowReader) Read(p []byte) (int, error) {
	const maxFrames = 50 * maxDepth
	if runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, errTooDeep
	}
	return r.Reader.Read(p)
}
