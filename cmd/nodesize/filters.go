package main

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/engine"
)

// addFilterFlags adds the filters of ec2-instance-selector, under their names there.
// A command that has a flag of such a name keeps its own, as fit keeps --memory.
func addFilterFlags(cmd *cobra.Command, filter *engine.TypeFilter) {
	add := func(name string, value parsed, usage string) {
		if cmd.Flags().Lookup(name) == nil {
			cmd.Flags().Var(value, name, usage)
			setTopic(cmd, "Filter", name)
		}
	}
	architectures := []string{"x86_64", "amd64", "arm64"}
	add("cpu-architecture", parsed{"name", func(text string) error {
		name, err := engine.Choose(text, architectures)
		filter.Architecture = instanceinfo.X86
		if name == "arm64" {
			filter.Architecture = instanceinfo.Arm
		}
		return err
	}}, "only types of this architecture: x86_64 (or amd64), or arm64")
	completeWith(cmd, "cpu-architecture", architectures)

	addBounds := func(name, unit, noun string, bounds *engine.Bounds, parse func(string) (int64, error)) {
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
	addBounds("vcpus", "int", "this many vCPUs", &filter.VCPUs, parseVCPUs)
	addBounds("memory", "GiB", "this much memory", &filter.MemoryMiB, parseMemoryMiB)
}

func parseVCPUs(text string) (int64, error) {
	count, err := strconv.ParseInt(text, 10, 32)
	if err != nil || count < 1 {
		return 0, errors.New("must be a whole number of 1 or more")
	}
	return count, nil
}

var memoryAmount = regexp.MustCompile(`^(\d{1,9}(?:\.\d+)?) ?(?:([mgt])i?b?)?$`)

// parseMemoryMiB reads an amount as ec2-instance-selector does:
// a bare number is GiB, and every unit is binary, since that is how EC2 counts a type's memory.
func parseMemoryMiB(text string) (int64, error) {
	if match := memoryAmount.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text))); match != nil {
		number, _ := strconv.ParseFloat(match[1], 64) // the pattern has checked it
		unit := map[string]float64{"m": 1, "g": 1 << 10, "": 1 << 10, "t": 1 << 20}[match[2]]
		if mib := int64(math.Round(number * unit)); mib > 0 {
			return mib, nil
		}
	}
	return 0, errors.New("must be an amount such as 16, 16Gi or 512Mi; a bare number is GiB")
}
