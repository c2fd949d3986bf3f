package check

import (
	"maps"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/internal/layers"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/kubelet"
)

var checkFlagDropsDefaults = Check{
	ID: "flag-drops-defaults", Severity: finding.Warning,
	Title:      "A partial map drops the other keys",
	Help:       "Here a map replaces the defaults whole, so the keys that it leaves out are off.",
	OnSettings: flagDropsDefaults,
}

func flagDropsDefaults(s *Settings, report Report) {
	wiped := map[kubelet.Key][]string{}
	wipedBy := map[kubelet.Key]*layers.Origin{}
	for _, key := range s.Keys() {
		if last := s.Last(key); last.Removed && last.IsUsers() && last.Kind != kubelet.DropIn {
			setting, entry := key.Split()
			wiped[setting], wipedBy[setting] = append(wiped[setting], entry), last.Origin
		}
	}
	for _, setting := range slices.Sorted(maps.Keys(wiped)) {
		by, zero := wipedBy[setting], "0"
		if setting == kubeletkey.EvictionHard {
			zero = "0%"
		}
		who := s.Describe(&layers.Origin{Author: by.Author, Kind: by.Kind, InSpec: by.InSpec})
		report(finding.FlagDropsDefaults.At(by.Location, "%s replaces the whole of %s, which leaves nothing for %.200s",
			spelling.Capitalized(who), setting, strings.Join(wiped[setting], ", ")).
			Advise("Give those keys too, or %s where that is intended", zero))
	}
}
