package awsresource

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

type info = instanceinfo.InstanceInfo

// test says whether a type meets one attribute of InstanceRequirements, which may be absent.
type test func(attribute document.Node, i *info) bool

var attributes = map[string]test{
	"vCpuCount":           within(func(i *info) float64 { return float64(i.VCPUs) }),
	"memoryMiB":           within(func(i *info) float64 { return float64(i.MemoryMiB) }),
	"memoryGiBPerVCpu":    within(func(i *info) float64 { return float64(i.MemoryMiB) / 1024 / float64(i.VCPUs) }),
	"acceleratorCount":    within(func(i *info) float64 { return float64(i.GPUs + i.NeuronDevices + i.OtherAccelerators) }),
	"totalLocalStorageGB": within(func(i *info) float64 { return float64(i.InstanceStorageGB) }),

	"bareMetal":            optional("excluded", func(i *info) bool { return i.BareMetal }),
	"burstablePerformance": optional("excluded", func(i *info) bool { return i.Burstable }),
	"localStorage":         optional("included", func(i *info) bool { return i.InstanceStorageGB > 0 }),

	"allowedInstanceTypes":  func(n document.Node, i *info) bool { return len(n.Value().Children) == 0 || listed(n, i.InstanceType) },
	"excludedInstanceTypes": func(n document.Node, i *info) bool { return !listed(n, i.InstanceType) },
	"instanceGenerations": func(n document.Node, i *info) bool {
		return len(n.Value().Children) == 0 ||
			listed(n, map[bool]string{false: "current", true: "previous"}[i.PreviousGeneration])
	},
	"acceleratorTypes": func(n document.Node, i *info) bool {
		return len(n.Value().Children) == 0 || i.GPUs > 0 && listed(n, "gpu") || i.NeuronDevices > 0 && listed(n, "inference") ||
			i.OtherAccelerators > 0 && (listed(n, "fpga") || listed(n, "media"))
	},
	"cpuManufacturers": func(n document.Node, i *info) bool {
		return len(n.Value().Children) == 0 || listed(n, strings.ToLower(i.CPUManufacturer)) ||
			i.Architecture == instanceinfo.Arm && listed(n, graviton)
	},
}

const graviton = "amazon-web-services"

func within(fact func(*info) float64) test {
	return func(bounds document.Node, i *info) bool {
		least, _ := strconv.ParseFloat(Field(bounds, "min").Text(), 64)
		most, err := strconv.ParseFloat(Field(bounds, "max").Text(), 64)
		return fact(i) >= least && (err != nil || most < least || fact(i) <= most)
	}
}

func optional(byDefault string, has func(*info) bool) test {
	return func(n document.Node, i *info) bool {
		choice := n.Text()
		if choice == "" {
			choice = byDefault
		}
		return choice == "included" || has(i) == (choice == "required")
	}
}

func listed(patterns document.Node, name string) bool {
	return slices.ContainsFunc(patterns.Value().Children, func(pattern document.Value) bool {
		matches, _ := path.Match(pattern.Text, name) // a malformed pattern matches nothing
		return matches
	})
}

// selectTypes adds the types that EC2's attribute-based selection matches.
func selectTypes(l *model.Launch, requirements document.Node) {
	l.TypesAt, l.MaxTypes = requirements.Location(), 0
	if open, ok := requirements.FirstUnknown(); ok {
		l.Text(open) // reports it
		return
	}
	given, applied := map[string]document.Node{}, map[string]bool{}
	for name := range attributes {
		given[name], applied[spelling.Fold(name)] = Field(requirements, name), true
		if items := given[name].Items(); len(items) == 1 && items[0].Kind() == document.Map {
			given[name] = items[0]
		}
	}
	var skipped []string
	for _, f := range requirements.Fields() {
		if isSet := len(f.Value().Children) > 0 || !slices.Contains([]string{"", "0", "false"}, f.Text()); isSet && !applied[spelling.Fold(f.Key())] {
			skipped = append(skipped, spelling.Quote(f.Key()))
		}
	}
	if len(skipped) > 0 {
		l.Add(finding.RequirementNotApplied.At(l.TypesAt, "The requirements %.300s are not applied, so the group may launch fewer types than are listed", strings.Join(skipped, ", ")))
	}
	// The image decides the architecture. One that does not show it is taken to be for x86, unless only Graviton is asked for.
	architecture := instanceinfo.X86
	if makers := given["cpuManufacturers"]; l.Template.Image.Arm || len(makers.Items()) == 1 && listed(makers, graviton) {
		architecture = instanceinfo.Arm
	}
	l.Select(func(i info) bool {
		for name, meets := range attributes {
			if !i.Complete() || i.Architecture != architecture || !meets(given[name], &i) {
				return false
			}
		}
		return true
	})
	if len(l.Matched) == 0 {
		l.Stop(finding.NoInstanceTypes.At(l.TypesAt, "No known instance type meets all the requirements").As(finding.Warning).
			Advise("Loosen them"))
	}
}
