package script

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/nodesize/nodesize/internal/source/document"
)

func (sh *shell) call(c *syntax.CallExpr, in stream) stream {
	words, outer := sh.fields(c.Args), variables{}
	for _, a := range c.Assigns {
		if a.Name == nil {
			continue
		}
		outer[a.Name.Value] = sh.variables[a.Name.Value]
		sh.assign(a)
		if len(words) > 0 {
			sh.export(a.Name.Value)
		}
	}
	for len(words) > 0 && words[0] == unset(directiveName) {
		words = words[1:]
	}
	if len(words) == 0 {
		return stream{}
	}
	defer sh.restore(outer)
	if n := len(words); n > 1 && sh.path(words[n-2]) == bootstrapPath && mayHoldOptions(c.Args[len(c.Args)-1], words[n-1]) {
		words = append(words, computed)
	}
	return sh.execute(words, in)
}

var (
	// onlyReads matches the commands that change nothing, whatever their arguments mention.
	onlyReads = document.Pattern(`^(\[|test|true|false|grep|egrep|logger|systemd-cat|ls|stat|head|tail|cut|tr|wc|which|type|diff|df|du` +
		`|chmod|chown|chgrp|chcon|restorecon|mkdir|touch|\w+sum|sync|dos2unix|shellcheck|yamllint|max-pods-calculator\.sh)$`)
	wrapper = document.Pattern(`^(sudo|env|exec|nohup|command|nice|timeout|stdbuf)$`)
	shells  = document.Pattern(`^(ba|da|z)?sh$`)
)

// execute follows one command, and returns what it prints.
func (sh *shell) execute(words []string, in stream) stream {
	sh.depth++
	defer func() { sh.depth-- }()
	if len(words) == 0 || !sh.spend(len(words)+len(in.text)) {
		return stream{}
	}
	name, arguments := path.Base(words[0]), words[1:]
	if f, ok := sh.functions[words[0]]; ok {
		return sh.callFunction(f, arguments, in)
	}
	if sh.builtIn(words[0], arguments, in) {
		return stream{}
	}
	if out, ok := sh.fileCommand(name, arguments, in); ok {
		return out
	}
	switch file := sh.program(words[0]); {
	case wrapper().MatchString(name):
		return sh.unwrap(name, arguments, in)
	case shells().MatchString(name):
		sh.startShell(arguments, in)
	case onlyReads().MatchString(name):
	case sh.path(words[0]) == bootstrapPath:
		sh.callBootstrap(arguments)
	case name == "nodeadm":
		sh.nodeadm(arguments)
	case name == "setup-local-disks":
		sh.localDisks(arguments)
	case name == "sysctl":
		sh.sysctl(arguments)
	case name == "systemctl" || name == "service" || name == "reboot":
		sh.service(words)
	case file != nil:
		sh.process(arguments).runFile(file)
	default:
		sh.otherCommand(words, in)
	}
	return stream{text: hide(in.text)}
}

func isOption(word string) bool { return strings.HasPrefix(word, "-") && word != "-" }

func operands(arguments []string) []string {
	return slices.DeleteFunc(slices.Clone(arguments), isOption)
}
