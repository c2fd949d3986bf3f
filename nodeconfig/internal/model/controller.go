package model

import (
	"slices"

	"github.com/nodesize/nodesize/finding"
)

// Controller is the settings of Karpenter's controller that change its nodes, or what it expects of them.
type Controller struct {
	At             finding.Location
	ReservedENIs   Value[int]
	MemoryOverhead Value[float64]
}

func indexControllers(all []Controller, from WorkingFolder) byNearness[Controller] {
	index := newByNearness[Controller](from)
	for _, c := range all {
		index.add("", c.At.File, c)
	}
	return index
}

// applyController takes the nearest, since a pool does not say which controller serves it.
func (l *Launch) applyController(index byNearness[Controller]) {
	found := index.find("", l.At.File)
	if len(found) == 0 || !l.launcher().HasKubeletSpec {
		return
	}
	const advice = "Give reserved-enis and memory-overhead in .nodesize.yaml"
	c := found[0]
	differs := func(other Controller) bool {
		return other.ReservedENIs.Value != c.ReservedENIs.Value || other.MemoryOverhead.Value != c.MemoryOverhead.Value
	}
	switch i := slices.IndexFunc(found, differs); {
	case i >= 0:
		l.Add(finding.NotSized.At(l.At, "Karpenter's settings at %s and %s differ, and the figures assume its defaults",
			inFile(c.At), inFile(found[i].At)).Advise(advice))
		return
	case c.ReservedENIs.State == Unknown, c.MemoryOverhead.State == Unknown:
		l.Add(finding.NotSized.At(c.At, "A setting of Karpenter's is not a number here, and the figures assume its default").
			Advise(advice))
	}
	l.Settings.ReservedENIs = c.ReservedENIs.Value
	if c.MemoryOverhead.State == Set {
		l.Settings.MemoryOverhead = &c.MemoryOverhead.Value
	}
	if c.ReservedENIs.Value > 0 {
		l.Add(finding.NotVerified.At(l.At, "Not verified: that Karpenter's settings at %s are this pool's", inFile(c.At)))
	}
}
