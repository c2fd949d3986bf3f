package main

import (
	"github.com/spf13/cobra"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/app"
)

// addFilterFlags adds the filters of ec2-instance-selector, under their names there.
// A command that has a flag of such a name keeps its own, as fit keeps --memory.
func addFilterFlags(cmd *cobra.Command, filter *app.TypeFilter) {
	add := func(name string, value parsed, usage string) {
		if cmd.Flags().Lookup(name) == nil {
			cmd.Flags().Var(value, name, usage)
			setTopic(cmd, "Filter", name)
		}
	}
	architectures := []string{"x86_64", "amd64", "arm64"}
	add("cpu-architecture", parsed{"name", func(text string) error {
		name, err := app.Choose(text, architectures)
		if filter.Architecture = instanceinfo.X86; name == "arm64" {
			filter.Architecture = instanceinfo.Arm
		}
		return err
	}}, "only types of this architecture: x86_64 (or amd64), or arm64")
	completeWith(cmd, "cpu-architecture", architectures)

	addBounds := func(name, unit, noun string, bounds *app.Bounds, parse func(string) (int64, error)) {
		setting := func(ends ...*int64) parsed {
			return parsed{unit, func(text string) error {
				value, err := parse(text)
				for _, end := range ends {
					*end = value
				}
				return err
			}}
		}
		add(name, setting(&bounds.Min, &bounds.Max), "only types with exactly "+noun)
		add(name+"-min", setting(&bounds.Min), "only types with at least "+noun)
		add(name+"-max", setting(&bounds.Max), "only types with at most "+noun)
	}
	addBounds("vcpus", "int", "this many vCPUs", &filter.VCPUs, app.ParseVCPUs)
	addBounds("memory", "GiB", "this much memory", &filter.MemoryMiB, app.ParseMemoryMiB)
}
