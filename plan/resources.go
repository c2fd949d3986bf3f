package plan

import (
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize/internal/platform"
)

// measure chooses the resources that can run out, and gives every shape and candidate its amounts of them.
func (p *planner) measure() {
	requested := map[corev1.ResourceName]bool{}
	for _, s := range p.shapes {
		for name, amount := range s.requests {
			requested[name] = requested[name] || amount > 0
		}
	}
	scarce := map[corev1.ResourceName]bool{corev1.ResourcePods: true}
	for _, c := range p.candidates {
		for name := range c.offered {
			sameAsSlots := name == resourceAddresses && p.free(c, name) >= p.free(c, corev1.ResourcePods)
			if requested[name] && !sameAsSlots {
				scarce[name] = true
			}
		}
	}
	p.resources = slices.Sorted(maps.Keys(scarce))
	for _, s := range p.shapes {
		for _, name := range p.resources {
			s.size = append(s.size, s.requests[name])
		}
	}
	for _, c := range p.candidates {
		for _, name := range p.resources {
			c.room = append(c.room, p.free(c, name))
		}
		for _, name := range slices.Sorted(maps.Keys(c.taken)) {
			if p.free(c, name) < 0 {
				c.overdrawn = append(c.overdrawn, name)
			}
		}
		c.usual = isUsual(c, requested)
	}
}

// free is what a node has of a resource for pods, after the headroom and the DaemonSets.
func (p *planner) free(c *candidate, name corev1.ResourceName) int64 {
	offered := c.offered[name]
	switch name {
	case corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage, corev1.ResourcePods:
		offered -= int64(math.Ceil(float64(float64(offered)*p.Headroom) - 1e-6))
	default:
	}
	return offered - c.taken[name]
}

// accelerators are the resources that make a type dearer than its CPU and memory.
var accelerators = []corev1.ResourceName{
	platform.NVIDIAGPU, platform.SharedNVIDIAGPU, platform.AMDGPU, platform.Gaudi,
	platform.NeuronDevice, platform.NeuronCore,
}

func isUsual(c *candidate, requested map[corev1.ResourceName]bool) bool {
	info := &c.node.Instance
	asked := slices.ContainsFunc(accelerators, func(name corev1.ResourceName) bool {
		return requested[name] && c.offered[name] > 0
	})
	return platform.IsDefaultType(info) && (asked || !platform.IsAccelerated(info))
}
