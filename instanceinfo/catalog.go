package instanceinfo

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/internal/spelling"
)

// Catalog is an immutable set of instance types, safe for concurrent use.
// The zero Catalog is empty, and a nil *Catalog is the embedded one.
type Catalog struct {
	names      []string
	entries    map[string]*entry
	provenance Provenance
}

// Provenance says where a catalog's data came from, and when.
type Provenance struct {
	Sources []string `json:"sources,omitempty"`
	// Date is the day on which the data was taken, as YYYY-MM-DD.
	Date string `json:"date,omitempty"`
	// Prices says where the prices are from. In a catalog of several sources of
	// prices it is zero, and [Catalog.PriceSources] tells them apart.
	Prices PriceSource `json:"prices,omitzero"`
}

// UnknownTypeError is returned for a name or a pattern that matches no type.
type UnknownTypeError struct {
	Name string
	// Suggestions holds up to three known names, nearest first.
	Suggestions []string
}

func (e *UnknownTypeError) Error() string {
	if isPattern(e.Name) {
		return "no instance type matches " + spelling.Quote(e.Name)
	}
	message := "unknown instance type " + spelling.Quote(e.Name)
	if len(e.Suggestions) > 0 {
		message += " (nearest: " + strings.Join(e.Suggestions, ", ") + ")"
	}
	return message
}

func (c *Catalog) orEmbedded() *Catalog {
	if c == nil {
		return embedded()
	}
	return c
}

// Lookup finds a type, ignoring case and surrounding space. Its error is an [*UnknownTypeError].
func (c *Catalog) Lookup(name string) (InstanceInfo, error) {
	info, err := c.orEmbedded().lookup(name)
	return *info, err
}

// lookup returns a pointer, because copying the value costs as much as finding it.
func (c *Catalog) lookup(name string) (*InstanceInfo, error) {
	if e := c.find(name); e != nil {
		return e.load(), nil
	}
	const maxEdits, maxSuggestions = 3, 3
	nearest := spelling.Nearest(normalize(name), c.names, maxEdits)
	return new(InstanceInfo), &UnknownTypeError{name, nearest[:min(len(nearest), maxSuggestions)]}
}

func (c *Catalog) find(name string) *entry {
	if e, ok := c.entries[name]; ok {
		return e
	}
	return c.entries[normalize(name)]
}

// Glob returns the types that match a [path.Match] pattern such as "m7*.large",
// sorted by name. A plain name matches itself. If nothing matches, the error is an [*UnknownTypeError].
func (c *Catalog) Glob(pattern string) ([]InstanceInfo, error) {
	if !isPattern(pattern) {
		info, err := c.Lookup(pattern)
		if err != nil {
			return nil, err
		}
		return []InstanceInfo{info}, nil
	}
	c = c.orEmbedded()
	normalized := normalize(pattern)
	var matches []InstanceInfo
	for _, name := range c.names {
		matched, err := path.Match(normalized, name)
		if err != nil {
			return nil, fmt.Errorf("pattern %s: %w", spelling.Quote(pattern), err)
		}
		if matched {
			matches = append(matches, *c.entries[name].load())
		}
	}
	if len(matches) == 0 {
		return nil, &UnknownTypeError{Name: pattern}
	}
	return matches, nil
}

func isPattern(s string) bool { return strings.ContainsAny(s, "*?[") }

// All yields every type, sorted by name.
func (c *Catalog) All() iter.Seq[InstanceInfo] {
	c = c.orEmbedded()
	return func(yield func(InstanceInfo) bool) {
		for _, name := range c.names {
			if !yield(*c.entries[name].load()) {
				return
			}
		}
	}
}

// Len returns the number of types.
func (c *Catalog) Len() int { return len(c.orEmbedded().names) }

// Provenance returns the sources of the catalog and of all its overlays, and the latest of their dates.
func (c *Catalog) Provenance() Provenance {
	p := c.orEmbedded().provenance
	p.Sources = slices.Clone(p.Sources)
	return p
}

// With returns a catalog that also holds infos, each in place of any type of the same name.
// Beside an error it returns an empty catalog.
func (c *Catalog) With(infos ...InstanceInfo) (*Catalog, error) {
	c = c.orEmbedded()
	added := make(map[string]*entry, len(infos))
	for _, info := range infos {
		info.InstanceType = normalize(info.InstanceType)
		if err := info.ValidateWithoutENIs(); err != nil {
			return new(Catalog), err
		}
		info.noteMemory()
		below := cmp.Or(c.entries[info.InstanceType], new(entry))
		added[info.InstanceType] = &entry{info: info, prices: c.sourceOfPrice(&info), regions: below.regions}
	}
	return c.extend(added, Provenance{}), nil
}

func (c *Catalog) extend(added map[string]*entry, from Provenance) *Catalog {
	entries := make(map[string]*entry, len(c.entries)+len(added))
	maps.Copy(entries, c.entries)
	maps.Copy(entries, added)
	return &Catalog{
		names:   slices.Sorted(maps.Keys(entries)),
		entries: entries,
		provenance: Provenance{
			Sources: slices.Concat(c.provenance.Sources, from.Sources),
			Date:    max(c.provenance.Date, from.Date),
			Prices:  c.commonSource(added),
		},
	}
}
