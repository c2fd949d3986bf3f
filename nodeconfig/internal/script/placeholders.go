package script

import (
	"strings"

	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

// What is not known stays in a value as a placeholder, spelt as a template's are.
// The dot keeps it from being a variable, should the value be parsed again.
const (
	computed = "${.}"
	// anyWords is a placeholder that is known to be able to hold a setting, even where it stands in a label.
	anyWords = computed + " " + computed
)

// directiveName is the variable that stands for a template's if, else or for.
const directiveName = "___"

func unset(name string) string { return "${" + name + ".}" }

func hasPlaceholder(text string) bool { return strings.ContainsAny(text, "$`") }

// hide returns a placeholder for a text that may or may not be there.
func hide(text string) string {
	if Mention(text) != "" || strings.Contains(text, anyWords) {
		return anyWords
	}
	return computed
}

var (
	namedPlaceholder    = document.Pattern(`\$\{([A-Za-z]\w{0,79})\.?\}`)
	templatePlaceholder = document.Pattern(`[$%]\{[^{}\n]*\}|\{\{[^{}\n]*\}\}|\{%[^\n]*?%\}|<%[^\n]*?%>`)
	directive           = document.Pattern(`(%\{~?|\{%-?|\{\{-?)\s*(if|else|elif|for|range|end(if|for)?)\b`)
	shellParameter      = document.Pattern(`^(\$\{[#!]?(\w+|[@*#?$!-])(\[[^\]]*\])?(\}|:[^:]|[-+=?#%/^,@])|%\{\w+\})`)
)

// placeholderName returns the variable or parameter that a text waits for.
func placeholderName(text string) model.Placeholder {
	if match := namedPlaceholder().FindStringSubmatch(text); match != nil {
		return model.Placeholder("${" + match[1] + "}")
	}
	return ""
}

// withPlainPlaceholders respells the placeholders that a shell would not parse, such as ${a.b}, as a variable that is never set.
func withPlainPlaceholders(text string) string {
	return templatePlaceholder().ReplaceAllStringFunc(text, func(placeholder string) string {
		if directive().MatchString(placeholder) {
			return "${" + directiveName + "}"
		}
		if shellParameter().MatchString(placeholder) {
			return placeholder
		}
		return "${__}"
	})
}
