package nodeconfig

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/spelling"
)

// readTypes reads the four ways in which an eksctl group gets its instance types.
func (g *eksctlGroup) readTypes() {
	n := g.node
	single, selector, list := n.get("instanceType"), g.mapping(n.get("instanceSelector")), n.get("instanceTypes")
	if !g.group.Managed {
		list = g.descend(n, "instancesDistribution", "instanceTypes")
	}
	named, selects := g.list(list), len(selector.fields()) > 0
	name := g.text(single)
	if name == "mixed" && !g.group.Managed {
		name = ""
	}
	if name != "" && (len(named) > 0 || selects) {
		g.invalid(single, "eksctl refuses instanceType together with a list of types or an instanceSelector. Remove one")
	}

	switch {
	case len(named) > 0:
		g.typesNode = list
	case name != "":
		g.typesNode, named = single, []node{single}
	case selects:
		g.typesNode, g.group.selected = selector, true
		g.selectTypes(selector)
	default:
		g.typesNode = single
		if distribution := n.get("instancesDistribution"); distribution.present() && !g.group.Managed && !g.unsized {
			g.unsized = true
			g.invalid(distribution, "instancesDistribution needs instanceTypes, or an instanceSelector beside it")
		}
	}
	for _, item := range named {
		if name := g.text(item); name != "" {
			g.group.InstanceTypes, g.group.typesAt = append(g.group.InstanceTypes, name), append(g.group.typesAt, item.location())
		}
	}
}

// selectTypes resolves an instanceSelector from the catalog. As in eksctl, the architecture defaults to x86_64.
func (g *eksctlGroup) selectTypes(selector node) {
	vcpus := g.integer(selector.get("vCPUs"), nodesize.FindingInvalidSetting)
	gpus := g.integer(selector.get("gpus"), nodesize.FindingInvalidSetting)
	neurons := g.integer(selector.get("neuron_devices"), nodesize.FindingInvalidSetting)
	memoryMiB := g.selectorMemory(selector.get("memory"))
	allow, deny := g.pattern(selector.get("allow")), g.pattern(selector.get("deny"))
	architecture := instanceinfo.Architecture(cmp.Or(g.text(selector.get("cpuArchitecture")), "amd64"))
	if architecture == "amd64" {
		architecture = instanceinfo.X86
	}
	if g.unsized {
		return
	}

	equals := func(want *int, have int) bool { return want == nil || *want == have }
	for info := range g.reader.config.Catalog.All() {
		if info.Architecture == architecture && (vcpus == nil || *vcpus == 0 || *vcpus == info.VCPUs) &&
			(memoryMiB == 0 || memoryMiB == info.MemoryMiB) && equals(gpus, info.GPUs) && equals(neurons, info.NeuronDevices) &&
			(allow == nil || allow.MatchString(info.InstanceType)) && (deny == nil || !deny.MatchString(info.InstanceType)) {
			g.group.InstanceTypes = append(g.group.InstanceTypes, info.InstanceType)
		}
	}
	if len(g.group.InstanceTypes) == 0 {
		g.unsized = true
		g.report(nodesize.FindingNoInstanceTypes, nodesize.Error, selector.location(),
			"No %.20s instance type matches the instanceSelector, whose numbers must match exactly. Loosen it", architecture)
	}
}

var selectorMemorySyntax = lazyRegexp(`^(\d{1,9}(?:\.\d+)?) ?(?:([mgt])i?b?)?$`)

// selectorMemory reads a size as eksctl does: units are binary however they are spelt, and GiB if left out.
func (g *eksctlGroup) selectorMemory(n node) int64 {
	text := g.text(n)
	match := selectorMemorySyntax().FindStringSubmatch(strings.ToLower(text))
	if match == nil {
		if text != "" {
			g.unsized = true
			g.invalid(n, "The memory %s is not a size such as 4 or 4GiB", spelling.Quote(text))
		}
		return 0
	}
	amount, _ := strconv.ParseFloat(match[1], 64) // the pattern admits only numbers
	return int64(amount * map[string]float64{"m": 1, "g": 1 << 10, "": 1 << 10, "t": 1 << 20}[match[2]])
}

func (g *eksctlGroup) pattern(n node) *regexp.Regexp {
	const maxLength = 1024
	text := g.text(n)
	if text == "" {
		return nil
	}
	if len(text) <= maxLength {
		if pattern, err := regexp.Compile(text); err == nil {
			return pattern
		}
	}
	g.unsized = true
	g.invalid(n, "%s is not a regular expression of up to %d bytes", spelling.Quote(text), maxLength)
	return nil
}
