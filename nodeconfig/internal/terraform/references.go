package terraform

import (
	"maps"
	"slices"
)

// scope is where an expression stands: in a module, and in one instance of a declaration.
type scope struct {
	module  *module
	key     string
	forEach *expression
}

func newScope(m *module, key string, d *declaration) scope {
	if d == nil {
		return scope{module: m, key: key}
	}
	return scope{m, key, d.ForEach}
}

func (r *resource) scope() scope { return newScope(r.module, r.key, r.config()) }

// callScope is that of the arguments with which the module is called.
func (m *module) callScope() scope { return newScope(m.parent, m.key, m.call) }

// follow returns the resources of one type that an expression refers to, through variables and outputs.
func (s scope) follow(e *expression, kind string) []*resource {
	// A plan writes pool[each.key] as two references.
	return s.followAll(e, kind, e.refersTo("each", "key") || e.refersTo("count", "index"))
}

func (s scope) followAll(e *expression, kind string, sameKey bool) []*resource {
	if e != nil && e.targets != nil {
		// Joined with itself, the list has each once.
		ofKind := slices.DeleteFunc(slices.Clone(e.targets), func(r *resource) bool { return r.kind != kind })
		return union([][]*resource{ofKind, ofKind})
	}
	var found [][]*resource
	for _, reference := range e.allReferences() {
		found = append(found, s.followOne(reference, kind, sameKey))
	}
	return union(found)
}

func (s scope) followOne(reference []step, kind string, sameKey bool) []*resource {
	first, second := reference[0].name, reference[1]
	switch {
	case first == "var":
		found := s.module.variable(second.name, kind)
		if i := slices.IndexFunc(found, func(r *resource) bool { return sameKey && r.key == s.key }); i >= 0 {
			return found[i : i+1]
		}
		return found
	case first == "each" && second.name == "value":
		return scope{module: s.module, key: s.key}.followAll(s.forEach, kind, true)
	case first == "module":
		output := ""
		if len(reference) > 2 {
			output = reference[2].name
		}
		var found [][]*resource
		for _, child := range s.module.children[second.name].pick(second.key, s.key, sameKey) {
			found = append(found, child.output(output, kind))
		}
		return union(found)
	case first == kind:
		return s.module.resources[kind+"."+second.name].pick(second.key, s.key, sameKey)
	case first == "data" && second.name == kind && len(reference) > 2:
		return s.module.resources["data."+kind+"."+reference[2].name].pick(reference[2].key, s.key, sameKey)
	}
	return nil
}

// pick returns the instance with the key that a reference gives, or with the referrer's own, or else all.
func (i *instances[T]) pick(given, own string, sameKey bool) []T {
	if i == nil {
		return nil
	}
	key := given
	if given == "" && sameKey {
		key = own
	}
	if instance, ok := i.byKey[key]; ok {
		return []T{instance}
	}
	if given != "" {
		return nil
	}
	return i.all
}

// query asks which resources of a type a variable or an output leads to.
type query struct {
	name, kind string
	isOutput   bool
}

func (m *module) remember(q query, find func() []*resource) []*resource {
	if _, asked := m.targets[q]; !asked {
		m.targets[q] = nil
		m.targets[q] = find()
	}
	return m.targets[q]
}

func (m *module) variable(name, kind string) []*resource {
	return m.remember(query{name: name, kind: kind}, func() []*resource {
		return m.callScope().follow(m.call.arguments()[name], kind)
	})
}

// output follows one output, or all for "": of module.m[each.key].id a plan keeps only module.m.
func (m *module) output(name, kind string) []*resource {
	return m.remember(query{name, kind, true}, func() []*resource {
		if m.config == nil {
			return nil
		}
		names := []string{name}
		if name == "" {
			names = slices.Sorted(maps.Keys(m.config.Outputs))
		}
		var found [][]*resource
		for _, name := range names {
			found = append(found, scope{module: m}.follow(m.config.Outputs[name].Expression, kind))
		}
		return union(found)
	})
}

// union does not copy a list that stands alone, which may be long and shared by many.
func union(lists [][]*resource) []*resource {
	lists = slices.DeleteFunc(lists, func(list []*resource) bool { return len(list) == 0 })
	if len(lists) == 1 {
		return lists[0]
	}
	seen := map[*resource]bool{}
	return slices.DeleteFunc(slices.Concat(lists...), func(r *resource) bool {
		repeated := seen[r]
		seen[r] = true
		return repeated
	})
}

// origin says where an argument's value comes from.
type origin int

const (
	// settled is known while planning. If the attribute is unknown all the same, the argument is null.
	settled origin = iota
	// hidden passes through a local, or is one entry of something that is pending.
	hidden
	// pending comes from a resource, and so may be known only after apply.
	pending
)

func (s scope) origin(e *expression) origin {
	from := settled
	for _, reference := range e.allReferences() {
		switch first, second := reference[0].name, reference[1].name; {
		case first == "var" && len(reference) > 2:
			from = max(from, min(hidden, s.module.originOf(second)))
		case first == "var":
			from = max(from, s.module.originOf(second))
		case first == "each" && second == "value":
			from = max(from, min(hidden, scope{module: s.module}.origin(s.forEach)))
		case first == "local":
			from = max(from, hidden)
		case !slices.Contains([]string{"each", "count", "path", "terraform", "tofu"}, first):
			return pending
		}
	}
	return from
}

func (m *module) originOf(variable string) origin {
	if _, asked := m.origins[variable]; !asked {
		m.origins[variable] = m.callScope().origin(m.call.arguments()[variable])
	}
	return m.origins[variable]
}
