package nodeconfig

import (
	"reflect"
	"slices"
	"sync"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/nodegroup"
)

// maxRecent bounds the memory: a sizing of every type takes about 3 MiB.
const maxRecent = 8

// recent holds the latest sizings, so that groups with equal settings and types are sized and checked once.
type recent struct {
	mu      sync.Mutex
	sizings []*sizing
}

// sizing is a group's nodes, with the findings that do not depend on its name or its files.
type sizing struct {
	catalog           *instanceinfo.Catalog
	anyType, selected bool
	types             []string
	// group is a copy with no name or types.
	group nodegroup.Group
	sized nodegroup.Sized
}

// size returns nodes and findings that must not be written into. A nil recent remembers nothing.
func (r *recent) size(g *Group, catalog *instanceinfo.Catalog) nodegroup.Sized {
	if r == nil {
		return g.size(catalog)
	}
	s := &sizing{catalog: catalog, anyType: g.AnyType, selected: g.selected, types: g.InstanceTypes, group: g.Group}
	s.group.Name, s.group.Cluster, s.group.InstanceTypes = "", "", nil
	s.group.Settings = g.Settings.Clone()
	s.group.MinSize = copyOf(g.MinSize)
	s.group.DesiredSize = copyOf(g.DesiredSize)
	s.group.MaxSize = copyOf(g.MaxSize)

	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.IndexFunc(r.sizings, s.hasInputOf); i >= 0 {
		s = r.sizings[i]
		r.sizings = slices.Delete(r.sizings, i, i+1)
	} else {
		s.types, s.sized = slices.Clone(s.types), g.size(catalog)
	}
	r.sizings = slices.Insert(r.sizings[:min(len(r.sizings), maxRecent-1)], 0, s)

	own := s.sized
	own.Totals = copyOf(own.Totals)
	return own
}

func (s *sizing) hasInputOf(other *sizing) bool {
	return s.catalog == other.catalog && s.anyType == other.anyType && s.selected == other.selected &&
		slices.Equal(s.types, other.types) && reflect.DeepEqual(&s.group, &other.group)
}

func copyOf[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}
