// Package kubeletkey names the kubelet's settings that decide a node's size, or whether the kubelet starts.
// The readers, checks and remedies address settings by these names. A caller of the library sets fields instead.
package kubeletkey

import (
	"slices"
	"strings"
)

// Key names a setting as the configuration file does. An entry of a map is
// the map's key, a dot and the entry's name: "kubeReserved.memory".
type Key string

// The settings.
const (
	MaxPods                 Key = "maxPods"
	PodsPerCore             Key = "podsPerCore"
	KubeReserved            Key = "kubeReserved"
	SystemReserved          Key = "systemReserved"
	EvictionHard            Key = "evictionHard"
	EvictionSoft            Key = "evictionSoft"
	EvictionSoftGracePeriod Key = "evictionSoftGracePeriod"
	EvictionMinimumReclaim  Key = "evictionMinimumReclaim"
	ReservedSystemCPUs      Key = "reservedSystemCPUs"
	KubeReservedCgroup      Key = "kubeReservedCgroup"
	SystemReservedCgroup    Key = "systemReservedCgroup"
	CPUManagerPolicy        Key = "cpuManagerPolicy"
	MemoryManagerPolicy     Key = "memoryManagerPolicy"
	ReservedMemory          Key = "reservedMemory"
	EnforceNodeAllocatable  Key = "enforceNodeAllocatable"
)

type flag struct {
	key  Key
	name string
}

var flags = [...]flag{
	{MaxPods, "max-pods"},
	{PodsPerCore, "pods-per-core"},
	{KubeReserved, "kube-reserved"},
	{SystemReserved, "system-reserved"},
	{EvictionHard, "eviction-hard"},
	{EvictionSoft, "eviction-soft"},
	{EvictionSoftGracePeriod, "eviction-soft-grace-period"},
	{EvictionMinimumReclaim, "eviction-minimum-reclaim"},
	{ReservedSystemCPUs, "reserved-cpus"},
	{KubeReservedCgroup, "kube-reserved-cgroup"},
	{SystemReservedCgroup, "system-reserved-cgroup"},
	{CPUManagerPolicy, "cpu-manager-policy"},
	{MemoryManagerPolicy, "memory-manager-policy"},
	{ReservedMemory, "reserved-memory"},
	{EnforceNodeAllocatable, "enforce-node-allocatable"},
}

// All lists the settings.
func All() []Key {
	keys := make([]Key, len(flags))
	for i, f := range flags {
		keys[i] = f.key
	}
	return keys
}

// Flag returns the name of the setting's flag, without the dashes in front, or "" if k is no setting.
func (k Key) Flag() string {
	if i := slices.IndexFunc(flags[:], func(f flag) bool { return f.key == k }); i >= 0 {
		return flags[i].name
	}
	return ""
}

// Entry returns the key of one entry of a map.
func (k Key) Entry(name string) Key { return k + "." + Key(name) }

// Split returns the setting and, for an entry of a map, its name.
func (k Key) Split() (setting Key, entry string) {
	before, after, _ := strings.Cut(string(k), ".")
	return Key(before), after
}

// Entries returns the names that the kubelet accepts in the map k, or nil if k is no map.
func (k Key) Entries() []string {
	switch k {
	case KubeReserved, SystemReserved:
		return []string{"cpu", "memory", "ephemeral-storage", "pid"}
	case EvictionHard, EvictionSoft, EvictionSoftGracePeriod, EvictionMinimumReclaim:
		return []string{
			"memory.available", "allocatableMemory.available", "pid.available",
			"nodefs.available", "nodefs.inodesFree", "imagefs.available", "imagefs.inodesFree",
			"containerfs.available", "containerfs.inodesFree",
		}
	default:
		return nil
	}
}

// IsList reports whether the setting is a list in a file. As text, it is in its flag's syntax.
func (k Key) IsList() bool { return k == ReservedMemory || k == EnforceNodeAllocatable }
