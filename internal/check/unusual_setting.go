package check

import (
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/internal/layers"
	"github.com/nodesize/nodesize/internal/measure"
	"github.com/nodesize/nodesize/internal/quantity"
)

var checkUnusualSetting = Check{
	ID: "unusual-setting", Severity: finding.Warning,
	Title:      "A figure is probably not meant",
	Help:       "It lacks a unit, takes most of the node, or leaves nothing for pods. Info if it is only odd.",
	OnSettings: missingUnits,
	OnType:     capacityAboveTheTypes,
	OnNode:     littleLeftForPods,
}

// inBytes lists the entries of the kubelet's maps that are amounts of memory or storage.
var inBytes = []string{
	"memory", "ephemeral-storage", "memory.available", "allocatableMemory.available",
	"nodefs.available", "imagefs.available", "containerfs.available",
}

// missingUnits reports amounts of memory or storage so small that their unit must be missing or wrong.
func missingUnits(s *Settings, report Report) {
	for _, key := range s.Keys() {
		v := s.Winner(key)
		if setting, entry := key.Split(); v == nil || !slices.Contains(inBytes, entry) || setting == kubeletkey.EvictionSoftGracePeriod {
			continue
		}
		amount, err := quantity.Parse(v.Text)
		if err != nil || amount.IsZero() || amount.Value() >= 1e6 {
			continue
		}
		advice := "Give it a unit, such as Mi or Gi"
		if number, isMilli := strings.CutSuffix(v.Text, "m"); isMilli {
			advice = "Write " + number + "Mi, since m means thousandths"
		}
		report(finding.UnusualSetting.At(v.Location, "%s %s is only %g bytes", key, v.Text, float64(amount.MilliValue())/1000).
			Advise("%s", advice))
	}
}

func capacityAboveTheTypes(n *Node, report Report) {
	if advertised := n.Instance.MemoryMiB << 20; advertised > 0 && n.MemoryCapacityBytes > advertised {
		report(finding.UnusualSetting.At(nowhere, "The given memory capacity of %s is more than the %s that %s has",
			quantity.Rounded(n.MemoryCapacityBytes), quantity.Rounded(advertised), n.Name()).As(finding.Info))
	}
}

// ReservesMost reports whether reservations take more than half of a resource.
func (n *Node) ReservesMost(m measure.Measure) bool { return 2*m.Of(n.Reserved) > m.Of(n.Capacity) }

// littleLeftForPods reports a node that starts, but keeps most of itself from pods.
func littleLeftForPods(n *Node, report Report) {
	if n.Refusal != nil || n.FloorRefusal != nil {
		return
	}
	for _, m := range []measure.Measure{measure.Memory, measure.CPU, measure.Disk} {
		switch capacity, left := m.Of(n.Capacity), m.Of(n.Allocatable); {
		case capacity == 0:
		case left <= 0 && m.Resource == measure.Memory.Resource && n.HugepagesBytes > 0:
			report(finding.UnusualSetting.At(nowhere, "%s of hugepages leave pods no ordinary memory on %s, whose capacity is %s",
				m.Format(n.HugepagesBytes), n.Name(), m.Format(capacity)).
				Advise("Set fewer aside"))
		case left <= 0:
			report(finding.UnusualSetting.At(n.reservationLocation(m, (*layers.Origin).IsUsers),
				"No %s is left for pods on %s: it has %s, and withholds %s",
				m.Resource, n.Name(), m.Format(capacity), m.Format(m.Of(n.Withheld))).
				Advise("Choose a larger type or volume, or withhold less"))
		case n.ReservesMost(m):
			report(mostIsReserved(n, m))
		}
	}
}

func mostIsReserved(n *Node, m measure.Measure) finding.Finding {
	advice := "Choose a larger type, or reserve less"
	switch {
	case m.Resource == measure.Disk.Resource:
		advice = "Choose a larger volume, or reserve less"
	case m.Resource == measure.Memory.Resource && n.imageReservesMemory():
		advice = "Choose a larger type, or reserve for fewer pods"
	}
	reserved, capacity := m.Of(n.Reserved), m.Of(n.Capacity)
	return finding.UnusualSetting.At(n.reservationLocation(m, (*layers.Origin).IsUsers),
		"Reservations take %s of the %s of %s on %s (%.0f%%), which leaves pods %s",
		m.Format(reserved), m.Format(capacity), m.Resource, n.Name(),
		100*float64(reserved)/float64(capacity), m.Format(m.Of(n.Allocatable))).
		Advise("%s", advice)
}
