package tfeval

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/nodesize/nodesize/internal/source/document"
)

// instance is one of those that count or for_each makes of a block.
type instance struct {
	// Name is the block's. Key is as an address has it between brackets, or "".
	Name, Key string
	// At is the closest place that the user wrote.
	At document.Place
	// Undecided is the unknown count or for_each, here or in a module around, for which this one instance stands.
	Undecided *Undecided

	evaluation *Evaluation
	parent     *Module
	block      *hclsyntax.Block
	names      *binding
	arguments  map[string]*Value
}

// Undecided is a count or a for_each that is not known.
type Undecided struct {
	Unknown
	IsCount bool
}

// around prefers an outer for_each, from which an inner unknown most likely follows.
func (u *Undecided) around(inner *Undecided) *Undecided {
	if u != nil && !u.IsCount {
		return u
	}
	return cmp.Or(inner, u)
}

func (i *instance) scope() *scope { return i.evaluation.newScope(i.parent, i.names) }

// Argument returns an argument, or a list of the nested blocks of that name, or null.
func (i *instance) Argument(name string) *Value {
	return remember(&i.arguments, name, func() *Value { return i.scope().argument(i.block.Body, name) })
}

// Arguments returns a map of them all.
func (i *instance) Arguments() *Value { return i.scope().body(i.block.Body) }

// DependsOn returns the addresses that depends_on names.
func (i *instance) DependsOn() []string {
	var addresses []string
	if a := i.block.Body.Attributes["depends_on"]; a != nil {
		for _, reference := range a.Expr.Variables() {
			addresses = append(addresses, dotted(reference))
		}
	}
	return addresses
}

// dotted writes a reference without its keys.
func dotted(reference hcl.Traversal) string {
	var names []string
	for _, step := range reference {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			names = append(names, step.Name)
		case hcl.TraverseAttr:
			names = append(names, step.Name)
		}
	}
	return strings.Join(names, ".")
}

// addressIn returns "" for an expression that is not a plain reference.
func addressIn(expression hcl.Expression) string {
	reference, _ := hcl.AbsTraversalForExpr(expression)
	return dotted(reference)
}

// expansion is a block's instances, and what a reference to the block gives.
type expansion[T any] struct {
	instances []T
	value     *Value
}

func expand[T any](m *Module, known *map[*hclsyntax.Block]*expansion[T], b *hclsyntax.Block, create func(instance) (T, *Value)) *expansion[T] {
	if x := (*known)[b]; x != nil {
		return x
	}
	if *known == nil {
		*known = map[*hclsyntax.Block]*expansion[T]{}
	}
	s, name := m.inner(), b.Labels[len(b.Labels)-1]
	x := &expansion[T]{value: unknown(name, "It depends on itself")}
	(*known)[b] = x
	add := func(key string, at document.Place, undecided *Undecided, word string, value map[string]*Value) *Value {
		if !s.spend(stepsPerInstance) {
			return s.exhausted()
		}
		made, v := create(instance{
			Name: name, Key: key, At: cmp.Or(s.place(b.TypeRange), at, m.At), Undecided: m.Undecided.around(undecided),
			evaluation: m.evaluation, parent: m, block: b, names: &binding{name: word, value: object(value)},
		})
		x.instances = append(x.instances, made)
		return v
	}
	addEach := func(each *Value, undecided *Undecided) *Value {
		entries := map[string]*Value{}
		for i, item := range each.items {
			key := each.keyAt(i)
			if each.kind == document.List { // a set, or else Terraform refuses it
				key = item
			}
			spelt, open := strconv.Quote(s.spell(key.text)), s.withUnknowns(key)
			if open.isUnknown() && len(each.items) == 1 {
				spelt = ""
			}
			entries[key.text] = add(spelt, item.at, undecided, "each", map[string]*Value{"key": open, "value": item})
		}
		return object(entries)
	}
	count, each := s.argument(b.Body, "count"), s.argument(b.Body, "for_each")
	n, err := strconv.Atoi(count.text)
	switch {
	case count.IsNull() && each.IsNull():
		x.value = add("", document.Place{}, nil, "", nil)
	case each.isCollection() && firstUnknownKey(each) == nil:
		x.value = addEach(each, nil)
	case each.hasOutline() && each.outline.kind == document.Map:
		x.value = each.outlined(addEach(each.outline, &Undecided{*each.why, false}))
	case err == nil && s.spend(min(max(n, 0), maxSteps)):
		var items []*Value
		for i := 0; i < n && s.err == nil; i++ {
			items = append(items, add(strconv.Itoa(i), document.Place{}, nil, "count", map[string]*Value{"index": number(i)}))
		}
		x.value = list(items...)
	case count.IsNull():
		open := firstUnknown(each)
		if open == nil {
			open = s.fail("for_each takes a map or a set")
		}
		open = open.derived()
		made := add("", document.Place{}, &Undecided{*open.why, false}, "each", map[string]*Value{"key": open, "value": open})
		x.value = open.outlined(object(map[string]*Value{s.markerOf(open.why): made}))
	default:
		// Whatever refers to the first instance is there only if that is.
		open := cmp.Or(firstUnknown(count), s.fail("count takes a whole number")).derived()
		first := add("0", document.Place{}, &Undecided{*open.why, true}, "count", map[string]*Value{"index": number(0)})
		x.value = open.derived()
		x.value.from = first.from
	}
	return x
}

func firstUnknownKey(v *Value) *Value {
	if i := slices.IndexFunc(v.items, (*Value).isUnknown); i >= 0 && v.kind == document.List {
		return v.items[i]
	}
	return nil
}

// Resource is one instance of a resource or a data source.
type Resource struct {
	instance
	Type   string
	IsData bool
}

// Ignores returns the arguments that ignore_changes names, in whole or in part.
func (r *Resource) Ignores() []string {
	var names []string
	for _, b := range r.block.Body.Blocks {
		if a := b.Body.Attributes["ignore_changes"]; a != nil && b.Type == "lifecycle" {
			for _, reference := range a.Expr.Variables() {
				names = append(names, reference.RootName())
			}
		}
	}
	return names
}

// ProviderArgument returns an argument of the resource's provider, which its module declares, is passed or inherits.
func (r *Resource) ProviderArgument(argument string) *Value {
	name, _, _ := strings.Cut(r.Type, "_")
	if chosen := r.block.Body.Attributes["provider"]; chosen != nil {
		name = addressIn(chosen.Expr)
	}
	for m := r.parent; m != nil; m = m.parent {
		if b := m.Config.blocks["provider "+name]; b != nil {
			return m.inner().argument(b.Body, argument)
		}
		if m.Call.Passes("providers") {
			pairs, _ := hcl.ExprMap(m.block.Body.Attributes["providers"].Expr)
			if i := slices.IndexFunc(pairs, func(pair hcl.KeyValuePair) bool { return addressIn(pair.Key) == name }); i >= 0 {
				name = addressIn(pairs[i].Value)
			}
		}
	}
	return null()
}

// Resources returns the module's own resources and data sources of the types that are wanted.
func (m *Module) Resources(isWanted func(kind string) bool) []*Resource {
	var all []*Resource
	for _, b := range m.Config.all("resource", "data") {
		if isWanted(b.Labels[0]) {
			all = append(all, m.instances(b).instances...)
		}
	}
	return all
}

func (m *Module) instances(b *hclsyntax.Block) *expansion[*Resource] {
	m.Config.unshelve(b)
	return expand(m, &m.resources, b, func(i instance) (*Resource, *Value) {
		r := &Resource{i, b.Labels[0], b.Type == "data"}
		v := lazy(r.Type+"."+r.Name, r.attribute)
		v.from = r
		return r, v
	})
}

// neverEmpty holds attributes that a provider always fills in.
var neverEmpty = []string{"id", "arn", "name", "image_id", "value", "endpoint", "rendered", "latest_version", "default_version"}

// attribute returns an argument that is set. Any other is the provider's to fill in.
func (r *Resource) attribute(name string) *Value {
	what := r.Type + "." + r.Name + "." + name
	if r.IsData {
		what = "data." + what
	}
	if same := r.lookedUp(); same != nil {
		return same.attribute(name)
	}
	open := func(string) *Value { return unknown(what, givePlan) }
	v := *cmp.Or(r.computed(name), r.Argument(name))
	switch {
	case v.IsNull():
		v = *open("")
		v.isFilled = slices.Contains(neverEmpty, name)
	case r.block.Body.Attributes[name] == nil && v.kind == document.List:
		v.items = slices.Clone(v.items)
		for i, item := range v.items {
			if nested := *item; item.kind == document.Map {
				nested.missing, v.items[i] = open, &nested
			}
		}
	}
	v.from = cmp.Or(v.from, r)
	return &v
}

// lookedUp returns the resource that a data source finds by its id or its name, if the source makes that itself.
func (r *Resource) lookedUp() *Resource {
	if !r.IsData {
		return nil
	}
	for _, name := range []string{"id", "name"} {
		if from := r.Argument(name).from; from != nil && from.Type == r.Type && !from.IsData {
			return from
		}
	}
	return nil
}
