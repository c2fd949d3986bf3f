package terraform

import (
	"maps"
	"slices"
)

// collected holds resources by address.
type collected map[string]*resource

func (c collected) add(r *resource, deposed string) {
	if _, matters := attributes[r.kind]; (matters || signs[r.kind] != nil) && deposed == "" {
		c[r.address] = r
	}
}

func (c collected) addShown(m *shownModule) {
	for _, r := range m.Resources {
		c.add(&resource{address: r.Address, kind: r.Type, values: r.Values, dependencies: r.DependsOn}, r.Deposed)
	}
	for i := range m.Children {
		c.addShown(&m.Children[i])
	}
}

// addChanges lays the changes over the prior state, which alone holds the data sources, and what -target left out.
func (c collected) addChanges(changes []change, before bool) {
	for _, change := range changes {
		r := &resource{address: change.Address, kind: change.Type, values: change.Change.Before}
		if !before {
			r.earlier = r.values
			r.values = change.Change.After
			r.unknown = change.Change.Unknown
			r.actions = change.Change.Actions
		}
		if prior := c[r.address]; prior != nil {
			r.dependencies = prior.dependencies
		}
		c.add(r, change.Deposed)
	}
}

func newStack(f *file, name string, before bool) (*stack, error) {
	all := collected{}
	all.addShown(&f.PriorState.Values.Root)
	all.addChanges(f.Changes, before)
	if !before {
		all.addShown(&f.Values.Root)
	}
	for _, stored := range f.Resources {
		for _, i := range stored.Instances {
			all.add(&resource{
				address: stored.address(i.Key), kind: stored.Type, values: i.Attributes, dependencies: i.Dependencies,
			}, i.Deposed)
		}
	}
	s := &stack{file: name, root: newModule(), byType: map[string][]*resource{}}
	if !before { // the configuration is that of afterwards
		s.root.config, s.providerRegions = f.Configuration.Root, providerRegions(f)
	}
	for _, address := range slices.Sorted(maps.Keys(all)) {
		if r := all[address]; !isNull(r.values) || r.isCreated() || r.isDeferred() {
			if err := s.place(r); err != nil {
				return nil, err
			}
		}
	}
	return s, s.checkSize()
}
