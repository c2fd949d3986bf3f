package nodeshape

import (
	"fmt"
	"maps"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/reserved"
)

// comparison holds one node against one expectation.
type comparison struct {
	node          *corev1.Node
	expected      *prediction
	minMillionths uint64
	findings      []nodesize.Finding
}

func (c *comparison) run() []nodesize.Finding {
	for _, f := range c.expected.findings {
		c.findings = append(c.findings, about(c.node, f))
	}
	short := map[corev1.ResourceName]bool{}
	for _, name := range slices.Sorted(maps.Keys(c.expected.Capacity)) {
		short[name] = !c.compare("capacity", name, amount(c.expected.Capacity, name), c.node.Status.Capacity)
	}
	for _, name := range slices.Sorted(maps.Keys(c.expected.Allocatable)) {
		want := amount(c.expected.Allocatable, name)
		if name == corev1.ResourceMemory {
			want -= c.hugepagesBytes()
		}
		// A short capacity explains a short allocatable, and one finding is enough.
		if !short[name] {
			c.compare("allocatable", name, want, c.node.Status.Allocatable)
		}
	}

	admits := amount(c.node.Status.Capacity, corev1.ResourcePods)
	if reservedFor, ok := c.podsReservedFor(); ok && reservedFor < admits {
		needed := reserved.EKSMemory(int(min(admits, math.MaxInt32)))
		c.report(nodesize.FindingReservedMemoryLags, nodesize.Warning, "status.allocatable.memory",
			"The node's memory is reserved for %d pods, but the node admits %d. Set kubeReserved.memory to %s.", reservedFor, admits, needed)
	}
	return c.findings
}

// compare reports whether a resource passes.
func (c *comparison) compare(list string, name corev1.ResourceName, want int64, actual corev1.ResourceList) bool {
	_, present := actual[name]
	found := amount(actual, name)
	if want <= 0 || present && c.passes(found, want) {
		return true
	}
	path := fmt.Sprintf("status.%s.%s", list, name)
	if !present {
		c.report(nodesize.FindingResourceMissing, nodesize.Error, path, "The %s has no %s: expected %s, found none (0%%). %s", list, name, show(name, want), c.cause(list, name))
		return false
	}

	id, severity, advice := nodesize.FindingResourceBelowExpected, nodesize.Error, c.cause(list, name)
	if decidedBySettings := name == corev1.ResourcePods || list == "allocatable" && reservable(name); decidedBySettings && !c.expected.settingsKnown {
		id, severity = nodesize.FindingUnusualSetting, nodesize.Warning
		advice += " If that is deliberate, give the node's settings."
	}
	// Rounded down, so that what fails never reads as the threshold itself.
	percent := math.Floor(1000*float64(found)/float64(want)) / 10
	c.report(id, severity, path, "The %s of %s is %s, which is %g%% of the expected %s. %s", list, name, show(name, found), percent, show(name, want), advice)
	return false
}

// passes compares in 128 bits, so that exactly the threshold passes at any size.
func (c *comparison) passes(found, want int64) bool {
	foundHigh, foundLow := bits.Mul64(uint64(found), 1_000_000)
	wantHigh, wantLow := bits.Mul64(uint64(want), c.minMillionths)
	return foundHigh > wantHigh || foundHigh == wantHigh && foundLow >= wantLow
}

func reservable(name corev1.ResourceName) bool {
	return name == corev1.ResourceCPU || name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage
}

// cause says what a gap means, as far as the arithmetic shows it.
func (c *comparison) cause(list string, name corev1.ResourceName) string {
	status := &c.node.Status
	switch {
	case name == corev1.ResourcePods:
		return "Look at maxPods and podsPerCore, and at the smallest type of a managed group."
	case strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix):
		return "Look at the kernel's hugepage settings."
	case !reservable(name):
		return "Look at the driver, and at the plugin or controller that advertises it."
	case list == "capacity" && name == corev1.ResourceEphemeralStorage:
		return "Look at the volume's size, and at which disk holds pod storage."
	case list == "capacity":
		return "Look at the instance's CPU options and kernel arguments, or replace it."
	}
	if pods, ok := c.podsReservedFor(); ok && name == corev1.ResourceMemory {
		return fmt.Sprintf("Its memory is reserved for %d pods, and the node admits %d.", pods, amount(status.Capacity, corev1.ResourcePods))
	}
	withheld := amount(status.Capacity, name) - amount(status.Allocatable, name)
	if name == corev1.ResourceMemory {
		withheld -= c.hugepagesBytes()
	}
	return fmt.Sprintf("Reservations and eviction thresholds withhold %s.", show(name, withheld))
}

// podsReservedFor solves 11 × pods + 255 MiB for the memory that the node withholds.
func (c *comparison) podsReservedFor() (int64, bool) {
	status := &c.node.Status
	bytes := amount(status.Capacity, corev1.ResourceMemory) - amount(status.Allocatable, corev1.ResourceMemory) -
		c.hugepagesBytes() - c.expected.besideKubeReserved
	base := int64(reserved.EKSMemory(0)) << 20
	perPod := int64(reserved.EKSMemory(1))<<20 - base
	return (bytes - base) / perPod, c.expected.besideKubeReserved > 0 && bytes > base && (bytes-base)%perPod == 0
}

func (c *comparison) hugepagesBytes() int64 {
	var total int64
	for name := range c.node.Status.Capacity {
		if strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix) {
			total = min(total+amount(c.node.Status.Capacity, name), quantity.MaxWhole)
		}
	}
	return total
}

func (c *comparison) report(id nodesize.FindingID, severity nodesize.Severity, path, format string, operands ...any) {
	c.findings = append(c.findings, about(c.node, nodesize.Finding{
		ID: id, Severity: severity, Location: nodesize.Location{Path: path}, Message: fmt.Sprintf(format, operands...),
	}))
}

// amount returns millicores of CPU and whole units of anything else, from 0 to 2^60.
func amount(list corev1.ResourceList, name corev1.ResourceName) int64 {
	q, scale, most := list[name], resource.Scale(0), float64(quantity.MaxWhole)
	if name == corev1.ResourceCPU {
		scale, most = resource.Milli, quantity.MaxCPUs
	}
	switch approximate := q.AsApproximateFloat64(); {
	case approximate > most:
		return quantity.MaxWhole
	case approximate > 0:
		return q.ScaledValue(scale)
	}
	return 0
}

func show(name corev1.ResourceName, n int64) string {
	switch {
	case name == corev1.ResourceCPU:
		return quantity.Millicores(n)
	case reservable(name) || strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix):
		return quantity.Rounded(n)
	}
	return strconv.FormatInt(n, 10)
}
