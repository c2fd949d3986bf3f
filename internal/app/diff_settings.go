package app

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/nodeconfig"
)

// SettingChange is a sizing setting that differs. A side on which it is not set is "".
type SettingChange struct {
	Name, Before, After string
	// Location is where it is now set, if that is known.
	Location finding.Location
}

// settingValues holds a group's settings as text, in a fixed order.
type settingValues struct {
	names  []string
	values map[string]string
	places map[string]finding.Location
}

func newSettingValues() settingValues {
	return settingValues{values: map[string]string{}, places: map[string]finding.Location{}}
}

// compareSettings shows what it can of a group that is not known.
// Where only one side is, the other's settings may be mere defaults.
func compareSettings(before, after *nodeconfig.Group, unknownBefore, unknownAfter bool) []SettingChange {
	valuesOf := func(g *nodeconfig.Group) settingValues {
		v := newSettingValues()
		if unknownBefore || unknownAfter {
			v.addTypes(g)
		}
		if unknownBefore == unknownAfter {
			v.addSettings(g)
			v.addPurchase(g)
		}
		return v
	}
	old, current := valuesOf(before), valuesOf(after)
	names := current.names
	for _, name := range old.names {
		if _, kept := current.values[name]; !kept {
			names = append(names, name)
		}
	}
	var changes []SettingChange
	for _, name := range names {
		if old.values[name] != current.values[name] {
			changes = append(changes, SettingChange{
				Name: name, Before: old.values[name], After: current.values[name], Location: current.places[name],
			})
		}
	}
	return changes
}

// addTypes is for a group whose nodes do not show them.
func (v *settingValues) addTypes(g *nodeconfig.Group) {
	for _, r := range g.Requirements {
		v.add("requirement "+r.Key, fmt.Sprintf("%.400s", strings.TrimSpace(string(r.Operator)+" "+strings.Join(r.Values, ", "))))
	}
	if len(g.Requirements) == 0 && len(g.InstanceTypes) > 0 {
		v.add("types", fmt.Sprintf("%.400s", strings.Join(g.InstanceTypes, ", ")))
	}
}

// addSettings names a setting as its flag does, or as the kubelet does. It sees nothing of user data but these.
func (v *settingValues) addSettings(g *nodeconfig.Group) {
	s := &g.Settings
	v.add("os", string(cmp.Or(s.OS, nodesize.AL2023)))
	v.add("launcher", string(cmp.Or(s.Launcher, nodesize.SelfManaged)))
	v.add("custom image", strconv.FormatBool(s.CustomImage))
	v.addCount("cpus", s.CPUs)
	v.addBytes("volume-size", s.VolumeBytes)
	v.addBytes("volume that Karpenter counts", s.KarpenterVolumeBytes)
	v.addCount("extra volumes", s.ExtraVolumes)
	v.add("raid0", strconv.FormatBool(s.RAID0))
	v.addBytes("memory-capacity", s.MemoryCapacityBytes)
	v.addBytes("disk-capacity", s.DiskCapacityBytes)
	for _, h := range s.Hugepages {
		v.addBytes(string(h.ResourceName()), h.TotalBytes)
	}
	v.addCount("GPU time slices", s.GPUSharing.Slices)
	v.add("GPU slices keep their name", strconv.FormatBool(s.GPUSharing.KeepName))
	v.add("MIG", strconv.FormatBool(s.GPUSharing.MIG))
	v.addNetwork(s)
	v.add("estimate", string(cmp.Or(s.Estimate, nodesize.EstimateNode)))
	if s.MemoryOverhead != nil {
		v.add("memory-overhead", fmt.Sprint(*s.MemoryOverhead))
	}
	for _, layer := range s.Layers {
		v.addLayer(layer)
	}
	v.addLayer(nodesize.Layer{Kubelet: s.Kubelet, Expressions: s.Expressions})
}

func (v *settingValues) addNetwork(s *nodesize.Settings) {
	v.add("cni", string(cmp.Or(s.CNIKind, nodesize.VPCCNI)))
	v.add("cni-prefix-delegation-enabled", strconv.FormatBool(s.CNI.PrefixDelegation))
	v.add("cni-custom-networking-enabled", strconv.FormatBool(s.CNI.CustomNetworking))
	v.add("cni-pod-eni", strconv.FormatBool(s.CNI.PodENI))
	v.add("cni-ipv6", strconv.FormatBool(s.CNI.IPv6))
	v.addCount("overlay addresses", s.OverlayAddresses)
	v.addCount("cni-max-eni", s.CNI.MaxENI)
	if version := s.CNI.Version; version.Major+version.Minor > 0 {
		v.add("cni-version", fmt.Sprintf("%d.%d.%d", version.Major, version.Minor, version.Patch))
	}
	if count := s.WarmTargets.WarmENIs; count != nil {
		v.add("cni-warm-eni-target", strconv.Itoa(*count))
	}
	if count := s.WarmTargets.WarmPrefixes; count != nil {
		v.add("cni-warm-prefix-target", strconv.Itoa(*count))
	}
	v.addCount("cni-warm-ip-target", s.WarmTargets.WarmIPs)
	v.addCount("cni-minimum-ip-target", s.WarmTargets.MinimumIPs)
	v.addCount("reserved-enis", s.ReservedENIs)
	v.addCount("EFA-only ENIs", s.EFAOnlyENIs)
	if s.EFAInterfaces == nodesize.AllEFA {
		v.add("EFA interfaces", "all")
	} else {
		v.addCount("EFA interfaces", max(0, s.EFAInterfaces))
	}
}

func (v *settingValues) addLayer(l nodesize.Layer) {
	add := func(key kubelet.Key, text string) {
		text = fmt.Sprintf("%.120s", text)
		if l.Via == nodesize.ViaFlags {
			text += " as a flag"
		}
		v.add(string(key), text)
		v.places[string(key)] = l.Location
	}
	for _, value := range l.Kubelet.Values() {
		add(value.Key, value.Text)
	}
	if expression, ok := l.Expressions.MaxPods.(fmt.Stringer); ok {
		add(kubeletkey.MaxPods, expression.String())
	}
	addExpressions := func(key kubelet.Key, byResource map[string]nodesize.ReservationExpression, written map[string]string) {
		for _, resource := range slices.Sorted(maps.Keys(byResource)) {
			if expression, ok := byResource[resource].(fmt.Stringer); ok && written[resource] == "" {
				add(key.Entry(resource), expression.String())
			}
		}
	}
	addExpressions(kubeletkey.KubeReserved, l.Expressions.KubeReserved, l.Kubelet.KubeReserved)
	addExpressions(kubeletkey.SystemReserved, l.Expressions.SystemReserved, l.Kubelet.SystemReserved)
}

// add keeps every value of a setting that is given more than once, since any may be the one that wins.
func (v *settingValues) add(name, value string) {
	if earlier, given := v.values[name]; given {
		value = fmt.Sprintf("%.400s, then %s", earlier, value)
	} else {
		v.names = append(v.names, name)
	}
	v.values[name] = value
}

func (v *settingValues) addCount(name string, count int) {
	if count != 0 {
		v.add(name, strconv.Itoa(count))
	}
}

func (v *settingValues) addBytes(name string, bytes int64) {
	if bytes != 0 {
		v.add(name, quantity.Bytes(bytes))
	}
}
