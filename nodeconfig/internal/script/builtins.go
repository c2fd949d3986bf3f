package script

import (
	"slices"
	"strings"

	"github.com/nodesize/nodesize/internal/source/document"
)

// builtIn follows the commands that change the shell itself.
func (sh *shell) builtIn(name string, arguments []string, in stream) bool {
	switch name {
	case "source", ".":
		if len(arguments) > 1 {
			outer := sh.arguments
			defer func() { sh.arguments = outer }()
			sh.arguments = arguments[1:]
		}
		if len(arguments) > 0 {
			sh.source(sh.path(arguments[0]))
		}
	case "eval":
		sh.runText(strings.Join(arguments, " "))
	case "exit", "return":
		sh.leave(name, arguments)
	case "cd":
		sh.set("PWD", sh.path(strings.Join(arguments, "")))
	case "shift":
		sh.arguments = sh.arguments[min(1, len(sh.arguments)):]
		if len(arguments) > 0 || sh.uncertain {
			sh.arguments = strings.Fields(anyWords)
		}
	case "set":
		sh.setOptions(arguments)
	case "unset":
		for _, target := range operands(arguments) {
			sh.variables[target] = &variable{at: sh.at()}
		}
	case "read", "mapfile", "readarray", "getopts":
		value := hide(in.text)
		for _, target := range operands(arguments) {
			sh.set(target, value)
		}
	default:
		return name == ":"
	}
	return true
}

var exportsAll = document.Pattern(`^(-[a-z]*a[a-z]*|allexport)$`)

func (sh *shell) setOptions(arguments []string) {
	switch {
	case len(arguments) == 0:
	case arguments[0] == "--":
		sh.arguments = arguments[1:]
	case strings.HasPrefix(arguments[0], "+") &&
		strings.Contains(strings.Join(arguments, ""), "a") && !slices.Contains(arguments, "xtrace"):
		delete(sh.variables, exportAll)
	case slices.ContainsFunc(arguments, exportsAll().MatchString):
		sh.set(exportAll)
	}
}
