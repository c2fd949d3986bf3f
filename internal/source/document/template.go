package document

import (
	"slices"
	"strconv"
)

var (
	substitution = Pattern(`\{\{.*?\}\}|\$\{[^}\n]*\}`)
	comment      = Pattern(`(?m)^[ \t]*\{\{-? ?/\*.*\*/ ?-?\}\}[ \t]*$`)
	// control matches what decides which lines there are, and so cannot be taken for a value.
	control = Pattern(`\{\{-?\s*(if|else|end|range|with|define|block)\b|%\{|\{%`)
	mask    = Pattern(`__placeholder(\d+)__`)
)

// ParseTemplate is [Parse] for a template that only fills in values. Each stays in the tree as the text of its placeholder,
// so that it matters only if it is read. It reports false of any other text.
func ParseTemplate(src Source) ([]Node, bool) {
	if control().MatchString(src.Text) || mask().MatchString(src.Text) {
		return nil, false
	}
	var originals []string
	masked := src
	masked.Text = substitution().ReplaceAllStringFunc(comment().ReplaceAllString(src.Text, ""), func(original string) string {
		originals = append(originals, original)
		return "__placeholder" + strconv.Itoa(len(originals)-1) + "__"
	})
	documents, err := Parse(masked)
	if err != nil || slices.ContainsFunc(documents, Node.IsScalar) { // which would stand for a whole object
		return nil, false
	}
	for i := range documents {
		documents[i].value.unmask(originals)
	}
	return documents, true
}

func (v *Value) unmask(originals []string) {
	restore := func(text string) string {
		return mask().ReplaceAllStringFunc(text, func(masked string) string {
			if i, err := strconv.Atoi(mask().FindStringSubmatch(masked)[1]); err == nil && i < len(originals) {
				return originals[i]
			}
			return masked
		})
	}
	v.Key, v.Text = restore(v.Key), restore(v.Text)
	for i := range v.Children {
		v.Children[i].unmask(originals)
	}
}
