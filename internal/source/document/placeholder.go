package document

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
)

// Pattern compiles a regular expression on its first use, so that importing costs nothing.
func Pattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	templateSyntax = Pattern(`[$%]\{[^}\n]*\}|\{\{[^}\n]*\}\}|\{%[^\n]*%\}|<%[^\n]*%>|\b__[A-Z][A-Z0-9_]*__\b`)
	shellSyntax    = Pattern(`\$[A-Za-z_]\w*|\$\([^)\n]*\)|^<+[\w -]+>+$|\b\w+_PLACEHOLDER\b`)
)

// TemplatePlaceholder finds what Terraform, CloudFormation, Helm, Jinja and ERB leave behind,
// and words such as __NAME__, or returns "".
func TemplatePlaceholder(text string) string {
	if !strings.ContainsAny(text, "{<") && !strings.Contains(text, "__") {
		return ""
	}
	return templateSyntax().FindString(text)
}

// Placeholder also finds what envsubst and documentation leave behind.
func Placeholder(text string) string {
	if !strings.ContainsAny(text, "{<$") && !strings.Contains(text, "__") && !strings.Contains(text, "_PLACEHOLDER") {
		return ""
	}
	return cmp.Or(TemplatePlaceholder(text), shellSyntax().FindString(text))
}

// Placeholder returns what stands for the node's value, or "" if that is given.
func (n Node) Placeholder() string {
	if n.value.Kind == Unknown {
		return cmp.Or(n.value.Text, "A value")
	}
	return Placeholder(n.Text())
}

// FirstUnknown returns the first Unknown value at or beneath the node.
func (n Node) FirstUnknown() (Node, bool) {
	if !n.value.hasUnknown() {
		return Node{}, false
	}
	for _, child := range n.Children() {
		if found, ok := child.FirstUnknown(); ok {
			return found, true
		}
	}
	return n, true
}

func (v *Value) hasUnknown() bool {
	for i := range v.Children {
		if v.Children[i].hasUnknown() {
			return true
		}
	}
	return v.Kind == Unknown
}
