package script

import (
	"strings"

	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

// What is not known stays in a value as a hole, spelt as a template's are.
// The dot keeps it from being a variable, should the value be parsed again.
const (
	computed = "${.}"
	// anyWords is a hole that is known to be able to hold a setting, even where it stands in a label.
	anyWords = computed + " " + computed
)

// directiveName is the variable that stands for a template's if, else or for.
const directiveName = "___"

func unset(name string) string { return "${" + name + ".}" }

func hasHole(text string) bool { return strings.ContainsAny(text, "$`") }

// hide returns a hole for a text that may or may not be there.
func hide(text string) string {
	if mention(text) != "" || strings.Contains(text, anyWords) {
		return anyWords
	}
	return computed
}

var (
	namedHole      = document.Pattern(`\$\{([A-Za-z]\w{0,79})\.?\}`)
	templateHole   = document.Pattern(`[$%]\{[^{}\n]*\}|\{\{[^{}\n]*\}\}|\{%[^\n]*?%\}|<%[^\n]*?%>`)
	directive      = document.Pattern(`(%\{~?|\{%-?|\{\{-?)\s*(if|else|elif|for|range|end(if|for)?)\b`)
	shellParameter = document.Pattern(`^(\$\{[#!]?(\w+|[@*#?$!-])(\[[^\]]*\])?(\}|:[^:]|[-+=?#%/^,@])|%\{\w+\})`)
)

// holeName returns the variable or parameter that a text waits for.
func holeName(text string) model.Placeholder {
	if match := namedHole().FindStringSubmatch(text); match != nil {
		return model.Placeholder("${" + match[1] + "}")
	}
	return ""
}

// withPlainHoles respells the holes that a shell would not parse, such as ${a.b}, as a variable that is never set.
func withPlainHoles(text string) string {
	return templateHole().ReplaceAllStringFunc(text, func(hole string) string {
		if directive().MatchString(hole) {
			return "${" + directiveName + "}"
		}
		if shellParameter().MatchString(hole) {
			return hole
		}
		return "${__}"
	})
}
