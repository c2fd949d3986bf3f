package script

import (
	"slices"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
)

var (
	inPlace  = document.Pattern(`^(-[Ernsz]*i|--in-place)`)
	extended = document.Pattern(`^(-i?[Er]i?|--regexp-extended)$`)
	// namesKey is true of an edit that shows which key or flag it is about.
	namesKey = document.Pattern(`[a-z]{3}[A-Z]+[a-z]|[a-z]{3}[A-Z]{3}|--[a-z]+-`)
	quiet    = document.Pattern(`^(-[Ersi]*[nz]|--quiet|--silent)`)
	// otherTopic matches the parts of bootstrap.sh that have no bearing on size.
	otherTopic = document.Pattern(`(?i)cgroup|runtime|docker|containerd|dns|pause|sandbox|proxy|xtrace`)
	// lostNewline is text for a or i that starts with \n, whose backslash sed takes for the command's own.
	lostNewline    = document.Pattern(`^(/(\\.|[^/\\])+/|\d+)\s*[ai]\s*\\n`)
	touchesKubelet = document.Pattern(`(?i)kubelet_(extra_)?args|reserve|source |\. /`)
)

func (sh *shell) sed(arguments []string, in stream) stream {
	var programs, files []string
	for i, word := range arguments {
		switch {
		case i > 0 && (arguments[i-1] == "-e" || arguments[i-1] == "--expression"):
			programs = append(programs, word)
		case !isOption(word):
			files = append(files, word)
		}
	}
	if len(programs) == 0 && len(files) > 0 {
		programs, files = files[:1], files[1:]
	}
	all := strings.Join(programs, "\n")
	if !slices.ContainsFunc(arguments, inPlace().MatchString) {
		return stream{text: hide(all + in.text)}
	}
	var names []string
	for _, pattern := range files {
		names = append(names, sh.expand(sh.path(pattern))...)
	}
	for _, name := range names {
		switch file, word := sh.Machine.Files[name], Mention(all+" "+name); {
		case name == bootstrapPath && slices.ContainsFunc(arguments, quiet().MatchString):
			sh.mayOverride("The script edits bootstrap.sh in a way that is not followed")
		case name == bootstrapPath:
			for _, program := range programs {
				sh.editBootstrap(program, slices.ContainsFunc(arguments, extended().MatchString))
			}
		case word != "":
			sh.mayOverride("A script mentions %s", word)
		case mountsPodStorage(name, all):
			sh.mayOverride(changesDiskMessage)
		case file != nil && hasPlaceholder(all) && bootsNode().MatchString(file.Text):
			sh.mayOverride("The script edits a file about the kubelet with a value that is computed")
		case file != nil:
			file.Uncertain, sh.wroteFiles = true, true
		case (kubeletFiles().MatchString(name) || mayBeKubelets(name)) &&
			(!namesKey().MatchString(all) || namesOptions().MatchString(all)):
			sh.mayOverride("The script edits a file that the kubelet starts from")
		}
	}
	return stream{}
}

// editBootstrap applies one command of sed to the lines of bootstrap.sh that are known.
func (sh *shell) editBootstrap(program string, isExtended bool) {
	if sh.u.OS == "" {
		sh.u.OS = nodesize.AL2
	}
	if lostNewline().MatchString(program) {
		sh.report(finding.ScriptMayOverride.At(sh.at(),
			`sed writes this \n as the letter n, so bootstrap.sh gets a line on which it may fail`).
			Advise(`Write \\n, or leave it out`))
		return
	}
	edit := parseSed(program, isExtended)
	if edit == nil {
		sh.mayOverride("The script edits bootstrap.sh in a way that is not followed")
		return
	}
	here := sh.src.Part("", sh.line)
	sections := slices.Clone(sh.Machine.Bootstrap)
	if sections == nil {
		sections = outline(here)
	}
	changed, number := 0, 0
	for i := range sections {
		var text strings.Builder
		for line := range strings.Lines(sections[i].Text) {
			number++
			if section(i) != opening {
				number = -1
			}
			if !sh.spend(len(line) * (1 + len(program)/workPerStep)) {
				return
			}
			edited := edit(number, strings.TrimSuffix(line, "\n")) + "\n"
			text.WriteString(edited)
			if edited != line {
				changed++
			}
		}
		sections[i].Source = here.Part(text.String(), 0)
	}
	switch {
	case changed == 1 && sh.kubeletRuns() && Mention(program) != "":
		sh.report(finding.SettingIgnored.At(sh.at(), "This edit has no effect: bootstrap.sh has already run").
			Advise("Move it before the call"))
	case changed == 1:
		if sh.Own != nil {
			sh.reportOrder()
		}
		sections[opening].Uncertain = sections[opening].Uncertain || sh.isUncertain()
		sh.Machine.Bootstrap, sh.wroteFiles = sections, true
	case changed > 1 || !otherTopic().MatchString(program) || Mention(program) != "" ||
		touchesKubelet().MatchString(program) || namesOptions().MatchString(program):
		sh.mayOverride("The script edits bootstrap.sh in a way that is not followed")
	}
}
