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
	CPU = Measure{
		Resource: "cpu", Signal: "",
		Of:     func(r kubelet.Resources) int64 { return r.CPUMilli },
		Format: quantity.Millicores,
	}
	Memory = Measure{
		Resource: "memory", Signal: "memory.available",
		Of:     func(r kubelet.Resources) int64 { return r.MemoryBytes },
		Format: quantity.Rounded,
	}
	Disk = Measure{
		Resource: "ephemeral-storage", Signal: "nodefs.available",
		Of:     func(r kubelet.Resources) int64 { return r.EphemeralStorageBytes },
		Format: quantity.Rounded,
	}
)
