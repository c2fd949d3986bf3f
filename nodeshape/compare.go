package nodeshape

import (
	"fmt"
	"maps"
	"math"
	"math/bits"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/reserved"
)

// comparison holds one node against one expectation.
type comparison struct {
	node          *corev1.Node
	expected      *prediction
	minMillionths uint64
	// starting says that the node is known to be too new for its device plugins to have run.
	starting bool
	findings []finding.Finding
}

// field is a list of resources in a node's status.
type field string

const (
	capacity    field = "capacity"
	allocatable field = "allocatable"
)

func (f field) at(name corev1.ResourceName) finding.Location {
	return finding.Location{Path: fmt.Sprintf("status.%s.%s", f, name)}
}

func (c *comparison) run() []finding.Finding {
	for _, f := range c.expected.findings {
		c.report(launchedAllTheSame(c.node, f))
	}
	short := map[corev1.ResourceName]bool{}
	for _, name := range slices.Sorted(maps.Keys(c.expected.Capacity)) {
		short[name] = !c.compare(capacity, name, amount(c.expected.Capacity, name), c.node.Status.Capacity)
	}
	for _, name := range slices.Sorted(maps.Keys(c.expected.Allocatable)) {
		want := amount(c.expected.Allocatable, name)
		if name == corev1.ResourceMemory {
			want -= c.hugepagesBytes()
		}
		// A short capacity explains a short allocatable, and one finding is enough.
		if !short[name] {
			c.compare(allocatable, name, want, c.node.Status.Allocatable)
		}
	}
	admits := amount(c.node.Status.Capacity, corev1.ResourcePods)
	c.reviewAddresses(admits)
	c.reviewReservedMemory(admits)
	return c.findings
}

// launchedAllTheSame lowers an unknown type to a warning where a provider vouches for the node.
func launchedAllTheSame(node *corev1.Node, f finding.Finding) finding.Finding {
	if f.ID == finding.UnknownInstanceType && node.Spec.ProviderID != "" {
		return f.As(finding.Warning)
	}
	return f
}

// compare reports whether a resource passes.
func (c *comparison) compare(list field, name corev1.ResourceName, want int64, actual corev1.ResourceList) bool {
	_, present := actual[name]
	g := gap{list: list, name: name, want: want, found: amount(actual, name)}
	if want <= 0 || present && c.passes(g.found, want) || c.passesUnderOtherNames(g, actual) {
		return true
	}
	f := finding.ResourceMissing.At(list.at(name),
		"The %s has no %s: expected %s, found none (0%%)", list, name, show(name, want))
	if present {
		// Rounded down, so that what fails never reads as the threshold itself.
		percent := math.Floor(1000*float64(g.found)/float64(want)) / 10
		f = finding.ResourceBelowExpected.At(list.at(name),
			"The %s of %s is %s, which is %g%% of the expected %s", list, name, show(name, g.found), percent, show(name, want))
	}
	c.report(c.weigh(g, f.Advise("%s", c.advice(g))))
	return false
}

func (c *comparison) passesUnderOtherNames(g gap, actual corev1.ResourceList) bool {
	if c.expected.given {
		return false
	}
	var offers []string
	total := g.found
	for _, other := range otherNames(g.name, actual) {
		total = min(total+amount(actual, other), quantity.MaxWhole)
		offers = append(offers, fmt.Sprintf("%d %.80s", amount(actual, other), other))
	}
	if !c.passes(total, g.want) {
		return false
	}
	if g.list == capacity && isGPU(g.name) {
		c.report(finding.SharedGPU.At(capacity.at(g.name),
			"The expected %d %s are offered as %.300s, so their number is not checked", g.want, g.name, strings.Join(offers, ", ")))
	}
	return true
}

// passes compares in 128 bits, so that exactly the threshold passes at any size.
func (c *comparison) passes(found, want int64) bool {
	foundHigh, foundLow := bits.Mul64(uint64(found), 1_000_000)
	wantHigh, wantLow := bits.Mul64(uint64(want), c.minMillionths)
	return foundHigh > wantHigh || foundHigh == wantHigh && foundLow >= wantLow
}

func (c *comparison) reviewAddresses(admits int64) {
	limit := c.expected.addresses
	if limit.pods == 0 || admits <= limit.pods {
		return
	}
	id, at := finding.PodsExceedAddresses, capacity.at(corev1.ResourcePods)
	if limit.assumed {
		f := id.At(at, "The node admits %d pods, but with its default settings the CNI can serve %d", admits, limit.pods)
		c.report(f.As(finding.Info).Advise("Give the CNI's settings if they are others"))
		return
	}
	f := id.At(at, "The node admits %d pods, but the CNI can serve %d, so the rest get no address", admits, limit.pods)
	c.report(f.Advise("Set maxPods to %d, or give the CNI more addresses for each node", limit.pods))
}

func (c *comparison) reviewReservedMemory(admits int64) {
	if reservedFor, ok := c.podsReservedFor(); ok && reservedFor < admits {
		f := finding.ReservedMemoryLags.At(allocatable.at(corev1.ResourceMemory),
			"The node's memory is reserved for %d pods, but the node admits %d", reservedFor, admits)
		c.report(f.Advise("Set kubeReserved.memory to %s", reserved.EKSMemory(int(min(admits, math.MaxInt32)))))
	}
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
		if isHugepages(name) {
			total = min(total+amount(c.node.Status.Capacity, name), quantity.MaxWhole)
		}
	}
	return total
}

func (c *comparison) report(f finding.Finding) { c.findings = append(c.findings, about(c.node, f)) }
