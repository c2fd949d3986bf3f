package nodeshape

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/nodelabels"
	"github.com/nodesize/nodesize/internal/platform"
)

// gap is a resource of which a node has too little.
type gap struct {
	list        field
	name        corev1.ResourceName
	want, found int64
}

// decidedByKubelet is true of what the kubelet's settings decide, and not the machine.
func (g gap) decidedByKubelet() bool {
	return g.name == corev1.ResourcePods || g.list == allocatable && reservable(g.name)
}

// weigh lowers a gap's error to a warning where the expectation rests on an assumption.
func (c *comparison) weigh(g gap, f finding.Finding) finding.Finding {
	e := c.expected
	warn := func(why string) finding.Finding { return f.As(finding.Warning).AlsoAdvise("%s", why) }
	const deliberate = "If that is deliberate, give the node's settings"
	switch missing := f.ID == finding.ResourceMissing; {
	case e.given, missing && g.decidedByKubelet():
		return f
	case g.decidedByKubelet() && !e.settingsKnown:
		f.ID = finding.UnusualSetting
		return warn(deliberate)
	case g.mayBeLaunchOption() && !e.settingsKnown, g.followsFromSettings() && e.incomplete:
		return warn(deliberate)
	case e.unverified[g.name] && (g.decidedByKubelet() || !g.isMachine()):
		return warn("The expected figure follows from a rule that is not verified")
	case g.found >= g.want-e.spread[g.name]:
		return warn("The expected figure is an estimate, and healthy nodes can be this far below it")
	case isGPU(g.name) && nodelabels.GPUPluginIsOff(c.node):
		return warn("The node's labels turn the device plugin off")
	case c.starting && g.list == capacity && g.found == 0 && !reservable(g.name) && !isHugepages(g.name):
		return warn("The node has only just become Ready, so it may still come")
	}
	return f
}

func (g gap) isMachine() bool { return g.name == corev1.ResourceCPU || g.name == corev1.ResourceMemory }

// mayBeLaunchOption is true of whole CPUs, which CpuOptions switch off, and of addresses that only the VPC CNI advertises.
func (g gap) mayBeLaunchOption() bool {
	return g.name == corev1.ResourceCPU && g.found > 0 && g.found%1000 == 0 || g.name == platform.WindowsAddress
}

// followsFromSettings is true of what is expected only because a setting says so.
func (g gap) followsFromSettings() bool {
	return g.name == corev1.ResourceEphemeralStorage || isHugepages(g.name) || g.name == platform.EFA || g.name == platform.PodENI
}

// advice says what a gap means, as far as the arithmetic shows it.
func (c *comparison) advice(g gap) string {
	status := &c.node.Status
	switch {
	case g.name == corev1.ResourcePods:
		return "Look at maxPods and podsPerCore, and at the smallest type of a managed group"
	case isHugepages(g.name):
		return "Look at the kernel's hugepage settings"
	case !reservable(g.name):
		return "Look at the driver, and at the plugin or controller that advertises it"
	case g.list == capacity && g.name == corev1.ResourceEphemeralStorage:
		return "Look at the volume's size, and at which disk holds pod storage"
	case g.list == capacity:
		return "Look at the instance's CPU options and kernel arguments, or replace it"
	}
	if pods, ok := c.podsReservedFor(); ok && g.name == corev1.ResourceMemory {
		return fmt.Sprintf("Its memory is reserved for %d pods, and the node admits %d", pods, amount(status.Capacity, corev1.ResourcePods))
	}
	withheld := amount(status.Capacity, g.name) - g.found
	if g.name == corev1.ResourceMemory {
		withheld -= c.hugepagesBytes()
	}
	return "Reservations and eviction thresholds withhold " + show(g.name, withheld)
}
