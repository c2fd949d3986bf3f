package script

import (
	"cmp"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

const windowsBootstrap = "Start-EKSBootstrap"

var (
	blockComment = document.Pattern(`(?s)<#.*?#>`)
	windowsCall  = document.Pattern(`(?i)^\s*(<powershell>\s*)?(&|\.\s|\S*Start-EKSBootstrap\.ps1\s).*(-EKSClusterName|Start-EKSBootstrap|\s@\w)`)
	literalFlags = document.Pattern(`(?i)-KubeletExtraArgs[\s:]+(?:'([^']*)'|"([^"]*)"|(--[^\s'"<]+))(\s|$|<)`)
	// namedValue is a parameter with its value. What then remains of a call is the program and any further arguments.
	namedValue     = document.Pattern(`\s-\w+[\s:]+('[^']*'|"[^"]*"|[^\s-]\S*)`)
	moreArguments  = document.Pattern(`(?i)\s(@\w|\$\{|\{\{)|-KubeletExtraArgs`)
	subExpression  = document.Pattern(`\$\([^()]*\)`)
	windowsChanges = document.Pattern(`(?i)Resize-Partition|Invoke-Expression|\biex\b|KubeletExtraArgs|kubelet-config`)
)

// ReadPowerShell reads the literal flags in a call of the bootstrap script that is in no block, and reports the rest.
func ReadPowerShell(u *model.UserData, src document.Source) {
	u.OS = cmp.Or(u.OS, nodesize.Windows)
	text := blockComment().ReplaceAllStringFunc(src.Text, func(c string) string { return strings.Repeat("\n", strings.Count(c, "\n")) })
	var command strings.Builder
	number, first, depth := 0, 1, 0
	for line := range strings.Lines(text + "\n") {
		number++
		line, continues := strings.CutSuffix(strings.TrimSpace(line), "`")
		if !strings.HasPrefix(line, "#") {
			command.WriteString(line + " ")
		}
		if continues {
			continue
		}
		readWindowsCommand(u, command.String(), src.At(first), depth > 0)
		depth += strings.Count(command.String(), "{") - strings.Count(command.String(), "}")
		first = number + 1
		command.Reset()
	}
	u.JoinsNoCluster = u.Scripts.Own == nil && !strings.Contains(comment().ReplaceAllString(text, ""), windowsBootstrap)
}

func readWindowsCommand(u *model.UserData, command string, at finding.Location, inBlock bool) {
	if windowsCall().MatchString(command) && u.Scripts.Own == nil {
		run := &model.Bootstrap{At: at, OS: nodesize.Windows, Uncertain: inBlock}
		u.Scripts.Own = run
		if match := literalFlags().FindStringSubmatch(command); match != nil && !inBlock {
			run.Flags = readFlags(&run.Scope, subExpression().ReplaceAllLiteralString(match[1]+match[2]+match[3], computed), at)
			command = strings.Replace(command, match[0], " ", 1)
		}
		_, arguments, _ := strings.Cut(strings.TrimLeft(command, "&. "), " ")
		if moreArguments().MatchString(namedValue().ReplaceAllString(" "+arguments, "")) {
			u.Add(model.MayOverride(at, "The bootstrap script gets arguments that are computed or not rendered"))
			return
		}
	}
	if word := cmp.Or(Mention(command), windowsChanges().FindString(command), placeholderLine(command)); word != "" {
		u.Add(model.MayOverride(at, "A script mentions %s", word))
	}
}
