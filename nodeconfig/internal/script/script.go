// Package script reads boot scripts, and never runs them. It follows literal
// values, and reports whatever else could change a node's size.
package script

import (
	"cmp"
	"strings"

	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

var (
	start       = document.Pattern(`^\s*(#!|#cloud-|#include|## *template: *jinja|<powershell>|<script>)`)
	cloudConfig = document.Pattern(`^\s*(## *template:.*\n)?#cloud-config\s`)
	otherFormat = document.Pattern(`^\s*(#include|#cloud-config-|#part-handler)`)
	interpreter = document.Pattern(`^\s*(#!.*\b(python|perl|ruby|node|pwsh)|<script>)`)
	// In YAML the tag is indented or quoted, and in MIME it follows a header.
	powerShellTag = document.Pattern(`(?im)^<powershell>`)
	mimeHeader    = document.Pattern(`(?im)^content-type:`)

	// sizingWords matches fixed words only, so that a message may quote the match.
	sizingWords = document.Pattern(`(?i)max[-_]?pods|pods[-_]?per[-_]?core|(kube|system)[-_]?reserved|eviction[-_]?(hard|soft)` +
		`|reserved[-_]?(system)?(cpus|memory)|(cpu|memory)[-_]?manager[-_]?policy|enforce[-_]?node[-_]?allocatable` +
		`|nr_hugepages|hugepages=|hugeadm|local[-_]disks|localStorage|smt/control|nosmt|chcpu|maxcpus=|nr_cpus=|nitro_enclaves/allocator` +
		`|/etc/eks/bootstrap\.sh|nodeadm init`)
	// kernelMemory matches the kernel's argument, and no variable of that name.
	kernelMemory = document.Pattern(`(grubby|GRUB_CMDLINE).*[\s"'=]mem=|\bmem=.*/etc/default/grub`)
	comment      = document.Pattern(`(?m)^\s*#.*|max-pods-calculator`)
)

// Is reports whether a text starts as a script does.
func Is(src document.Source) bool {
	hasTag := strings.HasPrefix(src.Text, "<") || strings.Contains(src.Text, "\n<") // far quicker than the pattern
	return start().MatchString(src.Text) || hasTag && powerShellTag().MatchString(src.Text) && !mimeHeader().MatchString(src.Text)
}

// Mentions is true of a text that may boot a node.
func Mentions(text string) bool {
	return strings.Contains(text, bootstrapPath) ||
		strings.Contains(text, windowsBootstrap) || strings.Contains(text, "nodeadm init")
}

// Mention returns the first word about sizing outside comments, or "".
func Mention(text string) string {
	text = comment().ReplaceAllString(text, "")
	if strings.Contains(text, "mem=") && kernelMemory().MatchString(text) {
		return "mem="
	}
	return sizingWords().FindString(text)
}

// Read adds what a script does to what the earlier parts of the user data did.
func Read(u *model.UserData, src document.Source) {
	switch {
	case strings.Contains(strings.ToLower(src.Text), "<powershell>") && !strings.HasPrefix(src.Text, "#!"):
		ReadPowerShell(u, src)
	case otherFormat().MatchString(src.Text):
		u.Add(model.MayOverride(src.Location(), "This part has cloud-init fetch or unpack further user data"))
	case interpreter().MatchString(src.Text):
		reportMention(u, src)
	case cloudConfig().MatchString(src.Text):
		sh := newShell(u, src)
		sh.readCloudConfig(src)
		sh.finish()
	case strings.HasPrefix(strings.TrimSpace(src.Text), "#cloud-boothook"):
		ReadBoothook(u, src)
	default:
		readShell(u, src, model.ShellScripts)
	}
}

// ReadBoothook is like [Read], for a script that cloud-init runs before all others.
func ReadBoothook(u *model.UserData, src document.Source) { readShell(u, src, model.Boothooks) }

func readShell(u *model.UserData, src document.Source, stage model.Stage) {
	sh := newShell(u, src)
	sh.enter(stage, src.Text)
	sh.run(src)
	sh.finish()
}

// reportMention is all that is done for a language that is not parsed.
func reportMention(u *model.UserData, src document.Source) {
	number := 0
	for line := range strings.Lines(src.Text) {
		number++
		if word := cmp.Or(Mention(line), placeholderLine(line)); word != "" {
			u.Add(model.MayOverride(src.At(number), "A script mentions %s", word))
			return
		}
	}
}

// placeholderLine names a line that may stand for any commands, or returns "".
func placeholderLine(line string) string {
	if line = strings.TrimSpace(line); line != "" && line == document.TemplatePlaceholder(line) {
		return "a template placeholder"
	}
	return ""
}
