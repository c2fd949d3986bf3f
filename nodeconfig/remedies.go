package nodeconfig

import (
	"encoding/json"
	"slices"
	"sync"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/remedy"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

// sharers are the groups that use one class or launch template, so that a remedy there must serve them all.
type sharers struct {
	types [][]string

	mu sync.Mutex
	// scopes lets the groups whose settings are the same search for remedies once.
	scopes map[scopeKey]*remedy.Scope
}

// sharersOf has an entry for each template that several groups use.
func sharersOf(launches []*model.Launch) map[*model.LaunchTemplate]*sharers {
	types := map[*model.LaunchTemplate][][]string{}
	for _, l := range launches {
		types[l.Shared] = append(types[l.Shared], l.Valid.InstanceTypes)
	}
	all := map[*model.LaunchTemplate]*sharers{}
	for template, groups := range types {
		if len(groups) > 1 {
			all[template] = &sharers{types: groups, scopes: map[scopeKey]*remedy.Scope{}}
		}
	}
	return all
}

type scopeKey struct {
	catalog  *instanceinfo.Catalog
	settings string
}

// remedyScope says where the group's remedies go, and whom they must serve.
func (g *Group) remedyScope(catalog *instanceinfo.Catalog) *remedy.Scope {
	scope := &remedy.Scope{FromFiles: g.fromFiles, Slots: g.slots}
	switch {
	case g.typesAreAlternatives():
		scope.Groups = lookUp(catalog, true, slices.Collect(slices.Chunk(g.InstanceTypes, 1)))
	case g.sharers != nil && !g.AnyType && slices.Equal(g.InstanceTypes, g.typesAsRead):
		scope.Groups = lookUp(catalog, g.typesLowerEachOther(), g.sharers.types)
		return g.sharers.share(scope, catalog, g.Settings)
	}
	return scope
}

func (s *sharers) share(fresh *remedy.Scope, catalog *instanceinfo.Catalog, settings nodesize.Settings) *remedy.Scope {
	text, err := json.Marshal(settings) // Only a caller's Schedule fails, and then nothing is shared.
	if err != nil {
		return fresh
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	key := scopeKey{catalog, string(text)}
	if s.scopes[key] == nil {
		s.scopes[key] = fresh
	}
	return s.scopes[key]
}

// lookUp gives the types of the groups, all as one unless they must be kept apart.
func lookUp(catalog *instanceinfo.Catalog, apart bool, groups [][]string) func() [][]instanceinfo.InstanceInfo {
	return func() [][]instanceinfo.InstanceInfo {
		var all [][]instanceinfo.InstanceInfo
		seen := map[string]bool{}
		for i, names := range groups {
			if i == 0 || apart {
				all, seen = append(all, nil), map[string]bool{}
			}
			for _, name := range names {
				if seen[name] {
					continue
				}
				seen[name] = true
				if info, err := catalog.Lookup(name); err == nil {
					all[len(all)-1] = append(all[len(all)-1], info)
				}
			}
		}
		return all
	}
}
