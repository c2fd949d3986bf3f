package instanceinfo

import (
	_ "embed"
	"encoding/json"
	"strings"
	"sync"
)

// embeddedText is written by tools/gendata. Its lines are decoded without error
// checks, because a test reads the same text with the strict reader.
//
//go:embed dataset.jsonl
var embeddedText string

// Embedded returns the catalog that is built into the library.
func Embedded() *Catalog { return embedded() }

// Lookup finds a type in the embedded catalog. See [Catalog.Lookup].
func Lookup(name string) (InstanceInfo, error) {
	info, err := embedded().lookup(name)
	return *info, err
}

// embedded indexes the lines by name and leaves each undecoded until it is
// wanted, so that a program that sizes one type pays for one.
var embedded = sync.OnceValue(func() *Catalog {
	first, lines, _ := strings.Cut(embeddedText, "\n")
	count := strings.Count(lines, "\n")
	c := &Catalog{names: make([]string, 0, count), entries: make(map[string]*entry, count)}
	_ = json.Unmarshal([]byte(first), &c.provenance)
	prices := c.provenance.Prices
	for line := range strings.Lines(lines) {
		name, _, _ := strings.Cut(strings.TrimPrefix(line, `{"instanceType":"`), `"`)
		c.names = append(c.names, name)
		c.entries[name] = &entry{line: line, prices: &prices}
	}
	return c
})

// entry is a type that is either given or still a line of the embedded catalog.
type entry struct {
	once sync.Once
	line string
	info InstanceInfo
	// prices is nil if the price is the caller's own.
	prices *PriceSource
	// regions are those in which a catalog file says that the type is offered.
	regions []string
}

func (e *entry) load() *InstanceInfo {
	if e.line != "" {
		e.once.Do(e.decode)
	}
	return &e.info
}

func (e *entry) decode() {
	var fitted struct {
		InstanceInfo
		KiB      int64 `json:"estimatedMemoryKiB"`
		FloorKiB int64 `json:"estimatedMemoryFloorKiB"`
	}
	_ = json.Unmarshal([]byte(e.line), &fitted)
	e.info = fitted.InstanceInfo
	if fitted.MeasuredMemoryKiB > 0 {
		e.info.noteMeasurement()
	} else {
		e.info.noteEstimate(fitted.KiB, fitted.FloorKiB)
	}
}
