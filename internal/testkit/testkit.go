// Package testkit holds what the tests of several packages share.
package testkit

import (
	"flag"
	"io"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/nodesize/nodesize/instanceinfo"
)

// Type looks a type up in the embedded catalog.
func Type(t testing.TB, name string) instanceinfo.InstanceInfo {
	t.Helper()
	info, err := instanceinfo.Lookup(name)
	require.NoError(t, err)
	return info
}

// Check runs a property 1,000 times from a fixed seed, unless -rapid.seed gives another.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		for name, value := range map[string]string{"rapid.seed": "20260802", "rapid.checks": "1000", "rapid.nofailfile": "true"} {
			require.NoError(t, flag.Set(name, value))
		}
	}
	rapid.Check(t, property)
}

// InstanceInfos draws valid types, from far smaller to far larger than any real one.
func InstanceInfos() *rapid.Generator[instanceinfo.InstanceInfo] {
	return rapid.Custom(func(t *rapid.T) instanceinfo.InstanceInfo {
		info := instanceinfo.InstanceInfo{
			InstanceType:              rapid.StringMatching(`[a-z][1-9][a-z]?\.[0-9]?large`).Draw(t, "name"),
			DefaultMaxENIs:            rapid.IntRange(1, 4096).Draw(t, "enis"),
			IPv4AddressesPerInterface: rapid.IntRange(1, 4096).Draw(t, "addresses"),
			VCPUs:                     rapid.IntRange(0, 1<<16).Draw(t, "vcpus"),
			MemoryMiB:                 rapid.Int64Range(0, 1<<30).Draw(t, "memory"),
			Architecture:              rapid.SampledFrom([]instanceinfo.Architecture{"", instanceinfo.X86, instanceinfo.Arm}).Draw(t, "architecture"),
			CPUManufacturer:           rapid.OneOf(rapid.SampledFrom([]string{"Intel", "AMD", "AWS"}), rapid.String()).Draw(t, "maker"),
			Hypervisor:                rapid.SampledFrom([]instanceinfo.Hypervisor{"", instanceinfo.Nitro, instanceinfo.Xen}).Draw(t, "hypervisor"),
			InstanceStorageGB:         rapid.Int64Range(0, 1e8).Draw(t, "storage"),
			BranchENIs:                rapid.IntRange(0, 200).Draw(t, "branches"),
		}
		if rapid.Bool().Draw(t, "measured") {
			info.MeasuredMemoryKiB = rapid.Int64Range(0, info.MemoryMiB<<10).Draw(t, "measurement")
		}
		return info
	})
}

// Endless repeats text for ever, for tests of size limits.
func Endless(text string) io.Reader { return &endless{text: text} }

type endless struct {
	text   string
	offset int
}

func (e *endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = e.text[e.offset]
		if e.offset++; e.offset == len(e.text) {
			e.offset = 0
		}
	}
	return len(p), nil
}
