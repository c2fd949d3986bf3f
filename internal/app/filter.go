package app

import (
	"cmp"
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
)

// TypeFilter chooses types by what EC2 says of them. The zero value keeps all.
type TypeFilter struct {
	Architecture     instanceinfo.Architecture
	VCPUs, MemoryMiB Bounds
}

// Bounds include their ends. An end of 0 is open.
type Bounds struct{ Min, Max int64 }

// hold is false of 0, which is an unknown figure, unless both ends are open.
func (b Bounds) hold(figure int64) bool {
	return b == Bounds{} || figure >= max(b.Min, 1) && figure <= cmp.Or(b.Max, math.MaxInt64)
}

// ErrNoTypePasses says that a [TypeFilter] left nothing.
var ErrNoTypePasses = errors.New("no instance type passes the filters of architecture, vCPUs and memory")

// Keeps reports whether a type passes.
func (f TypeFilter) Keeps(info *instanceinfo.InstanceInfo) bool {
	return (f.Architecture == "" || f.Architecture == info.Architecture) &&
		f.VCPUs.hold(int64(info.VCPUs)) && f.MemoryMiB.hold(info.MemoryMiB)
}

// ParseVCPUs reads an end of [TypeFilter.VCPUs].
func ParseVCPUs(text string) (int64, error) {
	count, err := strconv.ParseInt(text, 10, 32)
	if err != nil || count < 1 {
		return 0, errors.New("must be a whole number of 1 or more")
	}
	return count, nil
}

var memoryAmount = regexp.MustCompile(`^(\d{1,9}(?:\.\d+)?) ?(?:([mgt])i?b?)?$`)

// ParseMemoryMiB reads an end of [TypeFilter.MemoryMiB] as ec2-instance-selector does:
// a bare number is GiB, and every unit is binary, since that is how EC2 counts a type's memory.
func ParseMemoryMiB(text string) (int64, error) {
	if match := memoryAmount.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text))); match != nil {
		number, _ := strconv.ParseFloat(match[1], 64) // the pattern has checked it
		unit := map[string]float64{"m": 1, "g": 1 << 10, "": 1 << 10, "t": 1 << 20}[match[2]]
		if mib := int64(math.Round(number * unit)); mib > 0 {
			return mib, nil
		}
	}
	return 0, errors.New("must be an amount such as 16, 16Gi or 512Mi; a bare number is GiB")
}

// leaveOut drops some of a group's nodes with their findings, and returns their types.
func (g *Group) leaveOut(unwanted func(*nodesize.Node) bool) (types []string) {
	kept := g.Nodes[:0]
	for i := range g.Nodes {
		if n := &g.Nodes[i]; unwanted(n) {
			types = append(types, n.Instance.InstanceType)
		} else {
			kept = append(kept, *n)
		}
	}
	slices.Sort(types)
	g.Nodes, g.Findings = kept, slices.DeleteFunc(g.Findings, func(f finding.Finding) bool {
		_, isLeftOut := slices.BinarySearch(types, f.InstanceType)
		return isLeftOut
	})
	return types
}
