// Package measure names the three resources that the kubelet divides, for the code that treats them alike.
package measure

import (
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/kubelet"
)

// Measure is one resource, with its eviction signal if it has one.
type Measure struct {
	Resource, Signal string
	Of               func(kubelet.Resources) int64
	Format           func(int64) string
}

// The three resources.
var (
	CPU    = Measure{"cpu", "", func(r kubelet.Resources) int64 { return r.CPUMilli }, quantity.Millicores}
	Memory = Measure{"memory", "memory.available", func(r kubelet.Resources) int64 { return r.MemoryBytes }, quantity.Rounded}
	Disk   = Measure{
		"ephemeral-storage", "nodefs.available", func(r kubelet.Resources) int64 { return r.EphemeralStorageBytes }, quantity.Rounded,
	}
)
