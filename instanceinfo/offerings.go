package instanceinfo

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// offeringsText is written by tools/gendata. Its first line has a date and the regions. Each
// other has a type, and in hexadecimal a bit for each region that offered it, the first lowest.
//
//go:embed offerings.txt
var offeringsText string

type offerings struct {
	date    string
	regions []string
	bits    map[string]uint64
}

var embeddedOfferings = sync.OnceValue(func() *offerings {
	first, lines, _ := strings.Cut(offeringsText, "\n")
	titles := strings.Fields(first)
	o := &offerings{date: titles[0], regions: titles[1:], bits: make(map[string]uint64, strings.Count(lines, "\n"))}
	for line := range strings.Lines(lines) {
		name, bits, _ := strings.Cut(strings.TrimSpace(line), " ")
		o.bits[name], _ = strconv.ParseUint(bits, 16, 64)
	}
	return o
})

// Offered says whether a region offers a type, going by the embedded record and by the "regions" key of
// catalog files. It is the zero value, unknown, if the record lacks the region or the type.
func (c *Catalog) Offered(instanceType, region string) Support {
	instanceType, region = normalize(instanceType), normalize(region)
	if e := c.orEmbedded().entries[instanceType]; e != nil && slices.Contains(e.regions, region) {
		return Supported
	}
	o := embeddedOfferings()
	bits, recorded := o.bits[instanceType]
	switch position := slices.Index(o.regions, region); {
	case !recorded || position < 0:
		return 0
	case bits>>position&1 == 1:
		return Supported
	}
	return Unsupported
}

// Regions returns the regions whose types are recorded, sorted, and the day of the record as YYYY-MM-DD.
func Regions() (regions []string, date string) {
	o := embeddedOfferings()
	return slices.Clone(o.regions), o.date
}
