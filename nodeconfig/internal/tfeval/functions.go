package tfeval

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"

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
		"tolist": to(cty.List(cty.DynamicPseudoType)), "toset": to(cty.Set(cty.DynamicPseudoType)), "tomap": to(cty.Map(cty.DynamicPseudoType)),

		"trimspace": edit("t", strings.TrimSpace), "chomp": edit("t", func(s string) string { return strings.TrimRight(s, "\r\n") }),
		"basename": edit("k", path.Base), "dirname": edit("k", path.Dir),
		"startswith": test(strings.HasPrefix), "endswith": test(strings.HasSuffix), "strcontains": test(strings.Contains),
		"format": {"t?", 1, (*scope).format}, "formatlist": {"t?", 1, (*scope).formatList},
		"replace": {"tk?", 3, (*scope).replace}, "indent": {"kt", 2, (*scope).indent},
		"join": {"kl", 2, func(s *scope, a []*Value) *Value { return s.join(a[0].text, concat(s, a[1:]).items) }},

		"values": ofItems("m", slices.Clone), "distinct": ofItems("l", distinct),
		"reverse": ofItems("l", func(items []*Value) []*Value { items = slices.Clone(items); slices.Reverse(items); return items }),
		"length":  {"?", 1, length}, "keys": {"m", 1, keys}, "merge": {"?", 0, merge}, "zipmap": {"l", 2, zipmap},
		"lookup": {"?", 2, func(s *scope, a []*Value) *Value { return s.index(a[0], a[1], append(a, nil)[2]) }},
		"concat": {"l", 0, concat}, "flatten": {"l", 1, flatten}, "compact": {"l", 1, compact},
		"element": {"lk", 2, element}, "slice": {"lk", 3, slice}, "one": {"l", 1, one}, "index": {"l?", 2, indexOf},
		"contains": {"l?", 2, contains}, "coalesce": {"?", 1, coalesce}, "coalescelist": {"?", 1, coalesceList},
		"alltrue": {"l", 1, quantifier("false")}, "anytrue": {"l", 1, quantifier("true")}, "sum": {"l", 1, sum},
		"setunion":    {"l", 1, func(s *scope, a []*Value) *Value { return setOf(concat(s, a).items) }},
		"setsubtract": {"l", 2, filterSet("false")}, "setintersection": {"l", 1, filterSet("true")}, "setproduct": {"l", 2, product},

		"base64encode": {"?", 1, base64Encode}, "base64gzip": {"?", 1, base64Gzip}, "base64decode": {"?", 1, base64Decode},
		"jsonencode": {"?", 1, jsonEncode}, "yamlencode": {"?", 1, yamlEncode}, "jsondecode": {"t", 1, decode}, "yamldecode": {"t", 1, decode},
		"provider__kubernetes__manifest_decode": {"t", 1, decode}, "provider__kubernetes__manifest_decode_multi": {"t", 1, decodeEach},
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

func length(s *scope, args []*Value) *Value {
	if v := args[0]; v.isSet && s.spend(v.size) && len(v.items) > 1 && firstUnknown(v) != nil { // two may be the same
		return firstUnknown(v).derived()
	} else if v.isCollection() {
		return number(len(args[0].items))
	}
	return s.callLibrary("strlen", args)
}

func keys(s *scope, args []*Value) *Value {
	names := make([]*Value, len(args[0].keys))
	for i := range names {
		names[i] = s.reopened(args[0].keyAt(i))
	}
	return list(names...)
}

func merge(s *scope, args []*Value) *Value {
	entries := map[string]*Value{}
	for _, arg := range args {
		if arg.isUnknown() {
			return arg.derived()
		} else if arg.kind != document.Map && !arg.IsNull() {
			return s.fail("merge takes maps")
		}
		for i, key := range arg.keys {
			entries[key] = arg.items[i]
		}
	}
	return object(entries)
}

func zipmap(s *scope, args []*Value) *Value {
	if len(args[0].items) != len(args[1].items) {
		return s.fail("the lists of zipmap differ in length")
	}
	entries := map[string]*Value{}
	for i, key := range args[0].items {
		if key.isUnknown() {
			return key.derived()
		}
		entries[key.text] = args[1].items[i]
	}
	return object(entries)
}

func concat(_ *scope, args []*Value) *Value {
	var items []*Value
	for _, arg := range args {
		items = append(items, arg.items...)
	}
	return list(items...)
}

func flatten(s *scope, args []*Value) *Value {
	var items []*Value
	var open *Value
	for _, item := range args[0].items {
		part := list(item)
		if item.orOutline().kind == document.List {
			part = s.apply("flatten", []*Value{item})
		} else if item.isUnknown() && !item.isFilled { // it may be a list
			part = item.derived()
		}
		if part.hasOutline() {
			open = cmp.Or(open, part)
		} else if part.isUnknown() {
			return part
		}
		items = append(items, part.orOutline().items...)
	}
	if open != nil {
		return open.outlined(list(items...))
	}
	return list(items...)
}

// isBlank returns a boolean, or an unknown value.
func isBlank(v *Value) *Value {
	if v.why != nil {
		return equal(v, text(""))
	}
	return boolean(v.IsNull() || v.kind == document.String && v.text == "")
}

func compact(_ *scope, args []*Value) *Value {
	var items []*Value
	for _, item := range args[0].items {
		if blank := isBlank(item); blank.isUnknown() {
			return blank
		} else if blank.text == "false" {
			items = append(items, item)
		}
	}
	return list(items...)
}

func coalesce(s *scope, args []*Value) *Value {
	for _, arg := range args {
		if blank := isBlank(arg); blank.text == "false" || arg.isUnknown() {
			return arg
		} else if blank.isUnknown() {
			return blank
		}
	}
	return s.fail("all arguments of coalesce are empty")
}

func coalesceList(s *scope, args []*Value) *Value {
	if i := slices.IndexFunc(args, func(v *Value) bool { return v.isUnknown() || len(v.items) > 0 }); i >= 0 {
		return args[i]
	}
	return s.fail("all arguments of coalescelist are empty")
}

func element(s *scope, args []*Value) *Value {
	items := args[0].items
	i, err := strconv.Atoi(args[1].text)
	if err != nil || len(items) == 0 {
		return s.fail("element takes a list that has items, and a whole number")
	}
	return items[(i%len(items)+len(items))%len(items)]
}

func slice(s *scope, args []*Value) *Value {
	from, fromErr := strconv.Atoi(args[1].text)
	to, toErr := strconv.Atoi(args[2].text)
	if fromErr != nil || toErr != nil || from < 0 || from > to || to > len(args[0].items) {
		return s.fail("the bounds of slice are outside the list")
	}
	return list(args[0].items[from:to]...)
}

func one(s *scope, args []*Value) *Value {
	if len(args[0].items) > 1 {
		return s.fail("one is given several items")
	}
	return append(slices.Clone(args[0].items), null())[0]
}

func indexOf(s *scope, args []*Value) *Value {
	for i, item := range args[0].items {
		if same := s.compare(item, args[1]); same.isUnknown() {
			return same
		} else if same.text == "true" {
			return number(i)
		}
	}
	return s.fail("index does not find the item")
}

func contains(s *scope, args []*Value) *Value {
	var matches []*Value
	for _, item := range args[0].items {
		matches = append(matches, s.compare(item, args[1]))
	}
	return quantifier("true")(s, []*Value{list(matches...)})
}

// quantifier returns the decisive value if any item has it, and otherwise its opposite.
func quantifier(decisive string) func(*scope, []*Value) *Value {
	return func(_ *scope, args []*Value) *Value {
		if slices.ContainsFunc(args[0].items, func(v *Value) bool { return v.text == decisive }) {
			return boolean(decisive == "true")
		} else if open := firstUnknown(args...); open != nil {
			return open.derived()
		}
		return boolean(decisive != "true")
	}
}

func sum(s *scope, args []*Value) *Value {
	total := number(0)
	for _, item := range args[0].items {
		total = s.callFunction(stdlib.AddFunc, []*Value{total, item})
	}
	return total
}

// filterSet keeps the items of the first set that all others contain, or that none does.
func filterSet(wanted string) func(*scope, []*Value) *Value {
	return func(s *scope, args []*Value) *Value {
		if open := firstUnknown(args...); open != nil {
			return open.derived()
		}
		return setOf(slices.DeleteFunc(slices.Clone(args[0].items), func(item *Value) bool {
			return slices.ContainsFunc(args[1:], func(other *Value) bool {
				return s.err != nil || contains(s, []*Value{other, item}).text != wanted
			})
		}))
	}
}

func product(s *scope, args []*Value) *Value {
	rows := []*Value{list()}
	for _, arg := range args {
		if !s.spend(min(len(rows)*len(arg.items), maxSteps) * len(args) * 4) {
			return s.exhausted()
		}
		var longer []*Value
		for _, row := range rows {
			for _, item := range arg.items {
				longer = append(longer, list(append(slices.Clone(row.items), item)...))
			}
		}
		rows = longer
	}
	return list(rows...)
}
