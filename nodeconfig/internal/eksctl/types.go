package eksctl

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

const maxNamedTypes, maxSelectedTypes = 20, 40

// readTypes reads the four ways in which a group gets its instance types.
func (g *group) readTypes() {
	n := g.node
	single := g.Text(n.Get("instanceType"))
	selector := g.Map(n, "instanceSelector")
	list := n.Get("instanceTypes")
	if !g.managed {
		list = g.Descend(n, "instancesDistribution", "instanceTypes")
	}
	named, selects := g.List(list), slices.ContainsFunc(selector.Fields(), narrows)
	isSingle := single.State == model.Set && (g.managed || single.Value != "mixed")
	if isSingle && (len(named) > 0 || selects) {
		g.Add(finding.InvalidSetting.At(single.At, "eksctl refuses instanceType together with a list of types or an instanceSelector").
			Advise("Remove one"))
	}

	g.TypesAt, g.DefaultType, g.MaxTypes = single.At, "m5.large", maxNamedTypes
	switch distribution := n.Get("instancesDistribution"); {
	case len(named) > 0:
		g.TypesAt = list.Location()
		for _, item := range named {
			if name := g.Text(item); name.State == model.Set {
				g.Types = append(g.Types, name)
			}
		}
		if selects {
			g.selector = g.readSelector(selector)
		}
	case isSingle:
		g.Types = []model.Value[string]{single}
	case selects:
		g.TypesAt, g.MaxTypes, g.selector = selector.Location(), maxSelectedTypes, g.readSelector(selector)
	case distribution.Present() && !g.managed && !g.Unsized:
		g.Stop(finding.InvalidSetting.At(distribution.Location(),
			"instancesDistribution needs instanceTypes, or an instanceSelector beside it"))
	}
}

// narrows is false of a selector's field that eksctl takes for absent. A count of devices of 0 is not.
func narrows(field document.Node) bool {
	return isGiven(field) || field.Text() == "0" && (field.Key() == "gpus" || field.Key() == "neuron_devices")
}

// selector is an instanceSelector. Its numbers must match exactly.
type selector struct {
	vcpus         int
	memoryMiB     int64
	gpus, neurons model.Value[int]
	allow, deny   *regexp.Regexp
	architecture  instanceinfo.Architecture
}

func (g *group) readSelector(n document.Node) *selector {
	s := &selector{
		vcpus: g.Integer(n.Get("vCPUs")).Value, memoryMiB: g.memoryMiB(g.Text(n.Get("memory"))),
		gpus: g.Integer(n.Get("gpus")), neurons: g.Integer(n.Get("neuron_devices")),
		allow: g.pattern(g.Text(n.Get("allow"))), deny: g.pattern(g.Text(n.Get("deny"))),
		architecture: instanceinfo.Architecture(cmp.Or(g.Text(n.Get("cpuArchitecture")).Value, "amd64")),
	}
	if s.architecture == "amd64" {
		s.architecture = instanceinfo.X86
	}
	return s
}

func (s *selector) apply(l *model.Launch) {
	if l.Unsized {
		return
	}
	if len(l.Types) > 0 {
		s.checkList(l)
		return
	}
	l.Select(s.matches)
	if len(l.Matched) == 0 {
		l.Stop(finding.NoInstanceTypes.At(l.TypesAt,
			"No %.20s instance type matches the instanceSelector, whose numbers must match exactly", s.architecture).
			Advise("Loosen it"))
	}
}

// checkList only warns, since the selector is resolved here from the catalog and not by eksctl's own library.
func (s *selector) checkList(l *model.Launch) {
	for _, name := range l.Types {
		if info, err := l.Catalog.Lookup(name.Value); err == nil && info.Complete() && !s.matches(info) {
			l.Add(finding.InvalidSetting.At(name.At,
				"eksctl refuses a list that is not what the instanceSelector matches, and %s does not match", info.InstanceType).
				As(finding.Warning).Advise("Remove the list or the selector"))
			return
		}
	}
}

func (s *selector) matches(info instanceinfo.InstanceInfo) bool {
	equals := func(want model.Value[int], have int) bool { return !want.Known() || want.Value == have }
	wantsNoGPU := s.gpus.Known() && s.gpus.Value == 0
	hasAccelerator := info.GPUManufacturer != "" || info.NeuronDevices > 0 && !s.neurons.Known()
	return info.Architecture == s.architecture && (!wantsNoGPU || !hasAccelerator) &&
		(s.vcpus == 0 || s.vcpus == info.VCPUs) && (s.memoryMiB == 0 || s.memoryMiB == info.MemoryMiB) &&
		equals(s.gpus, info.GPUs) && equals(s.neurons, info.NeuronDevices) &&
		(s.allow == nil || s.allow.MatchString(info.InstanceType)) && (s.deny == nil || !s.deny.MatchString(info.InstanceType))
}

var memorySyntax = document.Pattern(`^(\d{1,9}(?:\.\d+)?) ?(?:([mgt])i?b?)?$`)

// memoryMiB reads a size as eksctl does: units are binary however they are spelt, and GiB if left out.
func (g *group) memoryMiB(text model.Value[string]) int64 {
	match := memorySyntax().FindStringSubmatch(strings.ToLower(text.Value))
	if match == nil {
		if text.State == model.Set {
			g.Stop(finding.InvalidSetting.At(text.At, "The memory %s is not a size such as 4 or 4GiB", spelling.Quote(text.Value)))
		}
		return 0
	}
	amount, _ := strconv.ParseFloat(match[1], 64) // the pattern admits only numbers
	return int64(amount * map[string]float64{"m": 1, "g": 1 << 10, "": 1 << 10, "t": 1 << 20}[match[2]])
}

func (g *group) pattern(text model.Value[string]) *regexp.Regexp {
	const maxLength = 1024
	if text.State != model.Set {
		return nil
	}
	if len(text.Value) <= maxLength {
		if pattern, err := regexp.Compile(text.Value); err == nil {
			return pattern
		}
	}
	g.Stop(finding.InvalidSetting.At(text.At, "%s is not a regular expression of up to %d bytes", spelling.Quote(text.Value), maxLength))
	return nil
}
