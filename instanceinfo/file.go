package instanceinfo

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
)

const (
	formatVersion = 1
	maxFileBytes  = 32 << 20
	maxTypes      = 20_000
)

// header is the optional first line of a catalog file.
type header struct {
	FormatVersion int `json:"formatVersion"`
	Provenance
}

// Read reads a catalog file on its own, with nothing beneath it. See [Catalog.Overlay].
func Read(r io.Reader) (*Catalog, error) { return new(Catalog).Overlay(r) }

// Overlay returns the catalog with a file of JSON lines laid over it, key by
// key: an absent key inherits, an explicit 0 overrides, and an unknown key is
// ignored. The file may hold 32 MiB and 20,000 types.
//
// Beside an error it returns an empty catalog, since nil would be the embedded one.
func (c *Catalog) Overlay(r io.Reader) (*Catalog, error) {
	text, err := readLimited(r)
	if err != nil {
		return new(Catalog), err
	}
	o := overlay{base: c.orEmbedded(), added: map[string]*entry{}, lineOf: map[string]int{}}
	number := 0
	for line := range bytes.Lines(bytes.TrimPrefix(text, []byte("\uFEFF"))) {
		number++
		if line = bytes.TrimSpace(line); len(line) == 0 {
			continue
		}
		if err := o.add(line, number); err != nil {
			return new(Catalog), fmt.Errorf("line %d: %w", number, err)
		}
	}
	return o.base.extend(o.added, o.header.Provenance), nil
}

func readLimited(r io.Reader) ([]byte, error) {
	if r == nil {
		return nil, errors.New("no catalog to read")
	}
	text, err := io.ReadAll(io.LimitReader(r, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("the catalog is larger than the limit of %d MiB", maxFileBytes>>20)
	}
	if bytes.Count(bytes.ToLower(text), []byte(`"instancetype"`)) > maxTypes {
		return nil, fmt.Errorf("the catalog has more than the limit of %d types", maxTypes)
	}
	return text, nil
}

type overlay struct {
	base   *Catalog
	header header
	added  map[string]*entry
	lineOf map[string]int
}

func (o *overlay) add(line []byte, number int) error {
	var kind struct {
		InstanceType  string       `json:"instanceType"`
		FormatVersion *int         `json:"formatVersion"`
		USDPerHour    *float64     `json:"usdPerHour"`
		Prices        *PriceSource `json:"prices"`
		BranchENIs    *int         `json:"branchENIs"`
		Regions       []string     `json:"regions"`
	}
	if err := decodeLine(line, &kind); err != nil {
		return err
	}
	if kind.FormatVersion != nil && kind.InstanceType == "" {
		switch {
		case len(o.added) > 0 || o.header.FormatVersion != 0:
			return errors.New("only the first line may give formatVersion")
		case *kind.FormatVersion != formatVersion:
			return fmt.Errorf("formatVersion %d is not supported: this release reads version %d", *kind.FormatVersion, formatVersion)
		}
		return decodeLine(line, &o.header)
	}

	name := normalize(kind.InstanceType)
	if earlier, ok := o.lineOf[name]; ok {
		return fmt.Errorf("%s is also on line %d; keep one of the two", name, earlier)
	}
	below := cmp.Or(o.base.entries[name], new(entry))
	e := &entry{info: *below.load(), prices: below.prices, regions: slices.Concat(below.regions, kind.Regions)}
	if err := decodeLine(line, &e.info); err != nil {
		return err
	}
	e.info.InstanceType = name
	if kind.BranchENIs != nil {
		e.info.NoTrunk = *kind.BranchENIs == 0
	} else if e.info.NoTrunk {
		e.info.BranchENIs = 0
	}
	e.info.followChange(&below.info)
	if err := e.info.ValidateWithoutENIs(); err != nil {
		return err
	}
	if kind.USDPerHour != nil {
		e.prices = cmp.Or(kind.Prices, &o.header.Prices)
		// An edited copy of the catalog beneath still has its first line, which no longer vouches for this price.
		if below.info.USDPerHour != e.info.USDPerHour && *e.prices == orOwn(below.prices) {
			e.prices = nil
		}
	}
	o.added[name], o.lineOf[name] = e, number
	return nil
}

func decodeLine[T any](line []byte, into *T) error {
	err := json.Unmarshal(line, into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return fmt.Errorf("%s must be of type %s, not %.40s", wrong.Field, wrong.Type.Kind(), wrong.Value)
	}
	if err != nil {
		return fmt.Errorf("expected one JSON object on each line, in UTF-8: %w", err)
	}
	return nil
}

// Write writes a catalog file: a first line with the format version and the
// provenance, then the types sorted by name. Zero fields are left out, so that
// they inherit when the file is used as an overlay.
func Write(w io.Writer, from Provenance, infos []InstanceInfo) error {
	if w == nil {
		return errors.New("nowhere to write the catalog")
	}
	byName := func(a, b InstanceInfo) int { return cmp.Compare(normalize(a.InstanceType), normalize(b.InstanceType)) }
	infos = slices.SortedFunc(slices.Values(infos), byName)
	for i, info := range infos {
		if !validName(normalize(info.InstanceType)) || i > 0 && byName(infos[i-1], info) == 0 {
			return fmt.Errorf("the name %q is invalid or repeated, so the catalog would not open", info.InstanceType)
		}
	}
	buffered := bufio.NewWriter(w)
	encoder := json.NewEncoder(buffered)
	if err := encoder.Encode(header{formatVersion, from}); err != nil {
		return err
	}
	for _, info := range infos {
		if err := encoder.Encode(info); err != nil {
			return err
		}
	}
	return buffered.Flush()
}
