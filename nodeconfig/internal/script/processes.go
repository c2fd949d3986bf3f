package script

import (
	"slices"
	"strings"

	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

var (
	wrappersOwn    = document.Pattern(`^(-.*|\d+[smh]?|root|\w+=(?s:.*))$`)
	keepsVariables = document.Pattern(`^(-[a-zA-Z]*E[a-zA-Z]*|--preserve-env(=.*KUBELET_EXTRA_ARGS.*)?)$`)
)

// unwrap follows the command behind sudo, env and their like.
func (sh *shell) unwrap(name string, arguments []string, in stream) stream {
	inner := sh.subshell()
	first := slices.IndexFunc(arguments, func(word string) bool { return !wrappersOwn().MatchString(word) })
	if first < 0 {
		first = len(arguments)
	}
	own, command := arguments[:first], arguments[first:]
	if name == "command" && (slices.Contains(own, "-v") || slices.Contains(own, "-V")) {
		return unknownStream()
	}
	if name == "sudo" && !slices.ContainsFunc(own, keepsVariables().MatchString) || name == "env" && slices.Contains(own, "-i") {
		inner.variables = variables{"PWD": {values: []string{sh.path(".")}}}
	}
	for _, word := range own {
		if variable, value, ok := strings.Cut(word, "="); ok {
			inner.set(variable, value)
			inner.export(variable)
		}
	}
	if name == "sudo" && (len(command) == 0 || slices.Equal(command, []string{"su"})) && Mention(in.text) != "" {
		command = []string{"bash"}
	}
	if name == "exec" && len(command) > 0 {
		defer sh.leave("exit", nil)
	}
	return inner.execute(command, in)
}

var (
	commandOption = document.Pattern(`^-[a-z]*c[a-z]*$`)
	shellOption   = document.Pattern(`^(pipefail|errexit|nounset|xtrace)$`)
)

func (sh *shell) startShell(arguments []string, in stream) {
	first := slices.IndexFunc(arguments, func(word string) bool { return !isOption(word) && !shellOption().MatchString(word) })
	switch {
	case first < 0 || arguments[first] == "-" || slices.Contains(arguments[:first], "-s"):
		sh.process(operands(arguments)).runText(in.text)
	case slices.ContainsFunc(arguments[:first], commandOption().MatchString):
		sh.process(arguments[min(first+2, len(arguments)):]).runText(arguments[first])
	default:
		name := sh.path(arguments[first])
		if sh.Machine.Files[name] == nil && name != bootstrapPath && !imagesScript().MatchString(name) {
			sh.mayOverride("The script runs another that is not in the user data")
		}
		sh.execute(append([]string{name}, arguments[first+1:]...), in)
	}
}

func (sh *shell) runText(text string) {
	switch strings.TrimSpace(text) {
	case installer:
	case downloaded:
		sh.mayOverride("The script runs code that it downloads")
	default:
		sh.run(sh.src.Part("", sh.line).Part(text, 0))
	}
}

func (sh *shell) source(name string) {
	switch file := sh.Machine.Files[name]; {
	case name == eksctlHelper:
		sh.set("NODE_LABELS", computed)
		sh.set("KUBELET_CONFIG", kubeletConfigPath)
		sh.set(extraArgsVariable, launchersFlags)
	case name == "/etc/profile":
		for _, script := range sh.filesIn(profileFolder) {
			sh.source(script)
		}
	case file != nil && file.Uncertain:
		branch := sh.subshell()
		branch.runFile(file)
		sh.variables = sh.merge(sh.variables, branch.variables)
	case file != nil:
		sh.within(func() { sh.runFile(file) })
	case !systemFiles().MatchString(name):
		sh.mayOverride("The script sources a file that is not in the user data")
	}
}

func (sh *shell) runFile(file *model.File) {
	file.Used, sh.wroteFiles = true, true
	sh.uncertain = sh.uncertain || file.Uncertain
	switch {
	case file.Text == downloaded || file.Text == installer:
		sh.runText(file.Text)
	case interpreter().MatchString(file.Text):
		reportMention(sh.u, file.Source)
		sh.handOver(file.Text)
	default:
		sh.run(file.Source)
	}
}
