package tfeval

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/nodesize/nodesize/internal/source/document"
)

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
		names[i] = s.withUnknowns(args[0].keyAt(i))
	}
	return list(names...)
}

func merge(s *scope, args []*Value) *Value {
	entries := map[string]*Value{}
	for _, arg := range args {
		if arg.isUnknown() {
			return arg.derived()
		}
		if arg.kind != document.Map && !arg.IsNull() {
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
		} else if blank.isFalse() {
			items = append(items, item)
		}
	}
	return list(items...)
}

func coalesce(s *scope, args []*Value) *Value {
	for _, arg := range args {
		if blank := isBlank(arg); blank.isFalse() || arg.isUnknown() {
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
		} else if same.isTrue() {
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
		}
		if open := firstUnknown(args...); open != nil {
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
