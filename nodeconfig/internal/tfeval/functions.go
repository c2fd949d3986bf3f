package tfeval

import (
	"path"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/nodesize/nodesize/internal/source/document"
)

// builtin is a function that keeps places, or that works on what is partly unknown.
type builtin struct {
	// takes has a letter for each argument, and the last repeats: k is a known scalar, t a text that may have unknown parts,
	// l a list, m a map, and ? anything. With any other unknown argument the function is not called.
	takes string
	least int
	call  func(s *scope, args []*Value) *Value
}

func builtins() map[string]builtin {
	same := builtin{"?", 1, func(_ *scope, a []*Value) *Value { return a[0] }}
	to := func(t cty.Type) builtin {
		return builtin{"?", 1, func(s *scope, a []*Value) *Value { return s.convert(a[0], t, nil) }}
	}
	edit := func(takes string, f func(string) string) builtin {
		return builtin{takes, 1, func(s *scope, a []*Value) *Value { return s.edited(a[0], f(a[0].text)) }}
	}
	test := func(f func(a, b string) bool) builtin {
		return builtin{"k", 2, func(_ *scope, a []*Value) *Value { return boolean(f(a[0].text, a[1].text)) }}
	}
	ofItems := func(takes string, f func([]*Value) []*Value) builtin {
		return builtin{takes, 1, func(_ *scope, a []*Value) *Value { return list(f(a[0].items)...) }}
	}
	return map[string]builtin{
		"sensitive": same, "nonsensitive": same,
		"tostring": to(cty.String), "tonumber": to(cty.Number), "tobool": to(cty.Bool),
		"tolist": to(cty.List(cty.DynamicPseudoType)),
		"toset":  to(cty.Set(cty.DynamicPseudoType)),
		"tomap":  to(cty.Map(cty.DynamicPseudoType)),

		"trimspace": edit("t", strings.TrimSpace),
		"chomp":     edit("t", func(s string) string { return strings.TrimRight(s, "\r\n") }),
		"basename":  edit("k", path.Base), "dirname": edit("k", path.Dir),
		"startswith": test(strings.HasPrefix), "endswith": test(strings.HasSuffix), "strcontains": test(strings.Contains),
		"format": {"t?", 1, (*scope).format}, "formatlist": {"t?", 1, (*scope).formatList},
		"replace": {"tk?", 3, (*scope).replace}, "indent": {"kt", 2, (*scope).indent},
		"join": {"kl", 2, func(s *scope, a []*Value) *Value { return s.join(a[0].text, concat(s, a[1:]).items) }},

		"values": ofItems("m", slices.Clone), "distinct": ofItems("l", distinct),
		"reverse": ofItems("l", func(items []*Value) []*Value {
			items = slices.Clone(items)
			slices.Reverse(items)
			return items
		}),
		"length": {"?", 1, length}, "keys": {"m", 1, keys}, "merge": {"?", 0, merge}, "zipmap": {"l", 2, zipmap},
		"lookup": {"?", 2, func(s *scope, a []*Value) *Value { return s.index(a[0], a[1], append(a, nil)[2]) }},
		"concat": {"l", 0, concat}, "flatten": {"l", 1, flatten}, "compact": {"l", 1, compact},
		"element": {"lk", 2, element}, "slice": {"lk", 3, slice}, "one": {"l", 1, one}, "index": {"l?", 2, indexOf},
		"contains": {"l?", 2, contains}, "coalesce": {"?", 1, coalesce}, "coalescelist": {"?", 1, coalesceList},
		"alltrue": {"l", 1, quantifier("false")}, "anytrue": {"l", 1, quantifier("true")}, "sum": {"l", 1, sum},
		"setunion":        {"l", 1, func(s *scope, a []*Value) *Value { return setOf(concat(s, a).items) }},
		"setsubtract":     {"l", 2, filterSet("false")},
		"setintersection": {"l", 1, filterSet("true")}, "setproduct": {"l", 2, product},

		"base64encode": {"?", 1, base64Encode}, "base64gzip": {"?", 1, base64Gzip}, "base64decode": {"?", 1, base64Decode},
		"jsonencode": {"?", 1, jsonEncode}, "yamlencode": {"?", 1, yamlEncode},
		"jsondecode": {"t", 1, decode}, "yamldecode": {"t", 1, decode},
		"provider__kubernetes__manifest_decode":       {"t", 1, decode},
		"provider__kubernetes__manifest_decode_multi": {"t", 1, decodeEach},
		"cidrsubnet": {"k", 3, cidrSubnet}, "cidrsubnets": {"k", 1, cidrSubnets}, "cidrhost": {"k", 2, cidrHost},

		"file": {"k", 1, readFile}, "fileexists": {"k", 1, fileExists}, "fileset": {"k", 2, fileSet},
		"filebase64":     {"k", 1, func(s *scope, a []*Value) *Value { return base64Encode(s, []*Value{readFile(s, a)}) }},
		"abspath":        {"k", 1, func(s *scope, a []*Value) *Value { return text(s.Files.Absolute(s.fileName(a[0].text))) }},
		"templatefile":   {"k?", 2, func(s *scope, a []*Value) *Value { return render(s, []*Value{readFile(s, a), a[1]}) }},
		"templatestring": {"?", 2, render},
	}
}

func (s *scope) apply(name string, args []*Value) *Value {
	f, isBuiltin := s.builtins[name]
	switch _, inLibrary := library[name]; {
	case !isBuiltin && inLibrary:
		return s.callLibrary(name, args)
	case !isBuiltin:
		return unknown(name+"()", givePlan)
	case len(args) < f.least:
		return s.fail(name + " lacks an argument")
	case name != "lookup" && name != "length" && name != "element" && !s.spend(list(args...).size):
		return s.exhausted()
	}
	if i := slices.IndexFunc(args, (*Value).hasOutline); i >= 0 && slices.Contains(outlineKeepers, name) {
		return s.applyToOutlines(name, args, args[i])
	}
	for i, arg := range args {
		switch letter := f.takes[min(i, len(f.takes)-1)]; {
		case letter == '?':
		case arg.isUnknown() || letter == 'k' && arg.why != nil:
			open := arg.derived()
			if name == "jsondecode" {
				open.from = arg.from
			}
			return open
		case letter == 'l' && arg.kind != document.List, letter == 'm' && arg.kind != document.Map, (letter == 'k' || letter == 't') && !arg.isScalar():
			return s.fail("an argument of " + name + " has the wrong type")
		}
	}
	return f.call(s, args)
}
