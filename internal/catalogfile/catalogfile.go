// Package catalogfile updates a catalog file without losing what an
// instanceinfo.Catalog does not keep: explicit zeros and unknown keys.
package catalogfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/instanceinfo"
)

const (
	priceKey       = "usdPerHour"
	priceSourceKey = "prices"
	regionsKey     = "regions"
	measuredKey    = "measuredMemoryKiB"
	lowestKey      = "lowestMeasuredMemoryKiB"
)

// File is the lines of a catalog file.
type File struct {
	header object
	types  map[string]object
}

// New returns the file that [instanceinfo.Write] writes.
func New(from instanceinfo.Provenance, infos []instanceinfo.InstanceInfo) (*File, error) {
	var text bytes.Buffer
	if err := instanceinfo.Write(&text, from, infos); err != nil {
		return nil, err
	}
	return parse(text.Bytes())
}

// Excerpt returns a file of some of a catalog's types, in which each price keeps its source.
func Excerpt(catalog *instanceinfo.Catalog, infos []instanceinfo.InstanceInfo) (*File, error) {
	from := catalog.Provenance()
	from.Prices = instanceinfo.PriceSource{}
	if sources := catalog.PriceSources(infos...); len(sources) == 1 {
		from.Prices = sources[0]
	}
	f, err := New(from, infos)
	if err != nil {
		return nil, err
	}
	for _, info := range infos {
		if sources := catalog.PriceSources(info); len(sources) == 1 && sources[0] != from.Prices {
			source, _ := json.Marshal(sources[0]) // strings always encode
			f.types[info.InstanceType] = append(f.types[info.InstanceType], member{priceSourceKey, source})
		}
	}
	return f, nil
}

// Read reads a file that is a valid overlay on a catalog.
func Read(r io.Reader, beneath *instanceinfo.Catalog) (*File, error) {
	var text bytes.Buffer
	if _, err := beneath.Overlay(io.TeeReader(r, &text)); err != nil {
		return nil, err
	}
	return parse(bytes.TrimPrefix(text.Bytes(), []byte("\uFEFF")))
}

func parse(text []byte) (*File, error) {
	f := &File{types: map[string]object{}}
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if line = bytes.TrimSpace(line); len(line) == 0 {
			continue
		}
		o, err := parseObject(line)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		switch name := strings.ToLower(strings.TrimSpace(valueOf[string](o, "instanceType"))); {
		case name != "":
			f.types[name] = o
		case o.get("formatVersion") != nil:
			f.header = o
		default:
			return nil, fmt.Errorf("line %d: instanceType is missing", number)
		}
	}
	return f, nil
}

// SetRegions notes on each type's line the regions that offer it.
func (f *File) SetRegions(byType map[string][]string) {
	for name, regions := range byType {
		if line, ok := f.types[name]; ok {
			line.set(regionsKey, encode(regions))
			f.types[name] = line
		}
	}
}

// Len returns the number of types.
func (f *File) Len() int { return len(f.types) }

// Bytes returns the first line, if there is one, and then the types sorted by name.
func (f *File) Bytes() []byte {
	var text bytes.Buffer
	if f.header != nil {
		f.header.writeTo(&text)
	}
	for _, name := range slices.Sorted(maps.Keys(f.types)) {
		f.types[name].writeTo(&text)
	}
	return text.Bytes()
}

// Merge lays a newer file over this one, key by key, and returns how many values it replaced.
func (f *File) Merge(newer *File) (replaced int) {
	if source := newer.header.get(priceSourceKey); source != nil && !bytes.Equal(source, f.header.get(priceSourceKey)) {
		f.pinPriceSources()
	}
	f.mergeHeader(newer.header)
	for name, line := range newer.types {
		merged := f.types[name]
		replaced += merged.mergeType(line)
		f.types[name] = merged
	}
	return replaced
}

// pinPriceSources writes each price's source on its line, before the first line names another.
func (f *File) pinPriceSources() {
	source := f.header.get(priceSourceKey)
	if source == nil {
		source = json.RawMessage("{}")
	}
	for name, line := range f.types {
		if valueOf[float64](line, priceKey) > 0 && line.get(priceSourceKey) == nil {
			line.set(priceSourceKey, source)
			f.types[name] = line
		}
	}
}

func (f *File) mergeHeader(newer object) {
	sources := union(f.header, newer, "sources")
	date := max(valueOf[string](f.header, "date"), valueOf[string](newer, "date"))
	for _, m := range newer {
		switch {
		case m.is("sources"):
			m.value = sources
		case m.is("date"):
			m.value = encode(date)
		}
		f.header.set(m.key, m.value)
	}
}

// union returns the older list under a key, followed by what only the newer one has.
func union(older, newer object, key string) json.RawMessage {
	items := valueOf[[]string](older, key)
	for _, item := range valueOf[[]string](newer, key) {
		if !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	return encode(items)
}

func (o *object) mergeType(newer object) (replaced int) {
	if was, is := valueOf[int64](*o, "memoryMiB"), valueOf[int64](newer, "memoryMiB"); was > 0 && is > 0 && was != is {
		o.remove(measuredKey, lowestKey) // they were of another size
	}
	for _, m := range newer {
		if m.is(regionsKey) {
			o.set(m.key, union(*o, newer, regionsKey))
			continue
		}
		old := o.get(m.key)
		if old != nil && o.outranks(m) {
			continue
		}
		if old != nil && !bytes.Equal(old, m.value) {
			replaced++
		}
		if m.is(priceKey) {
			o.remove(priceSourceKey)
		}
		o.set(m.key, m.value)
	}
	return replaced
}

// outranks reports whether the line's own value of a key stays in spite of a newer one.
func (o object) outranks(newer member) bool {
	switch {
	case newer.is("instanceType"):
		return true
	case newer.is(lowestKey):
		lowest := valueOf[int64](o, lowestKey)
		return lowest > 0 && lowest < valueOf[int64](object{newer}, lowestKey)
	case newer.is(measuredKey, "encryptionInTransit"): // a measurement is the very aim, and false is EC2's own answer
		return false
	}
	// Only a person writes a zero, and means it to override.
	value := valueOf[any](o, newer.key)
	return value == 0.0 || value == "" || value == false
}
