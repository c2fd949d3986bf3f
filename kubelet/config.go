// Package kubelet layers the kubelet's settings as the kubelet does, and turns
// a machine's capacity into allocatable. It knows nothing of AWS.
//
// [Merge] decides which value of each setting wins, [Parse] validates the
// outcome, and [Settings.Allocate] applies it to any number of machines.
package kubelet

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/internal/spelling"
)

// Key is a string that names a setting as the configuration file does, such as "maxPods".
// An entry of a map is the map's key, a dot and the entry's name: "kubeReserved.memory".
type Key = kubeletkey.Key

// Config is the part of a KubeletConfiguration that concerns sizing, under the
// same JSON names. A nil field is not set. The maps hold text, as the kubelet's
// do, so that a key or a value that it would refuse can be represented.
type Config struct {
	MaxPods                      *int32            `json:"maxPods,omitempty"`
	PodsPerCore                  *int32            `json:"podsPerCore,omitempty"`
	KubeReserved                 map[string]string `json:"kubeReserved,omitzero"`
	SystemReserved               map[string]string `json:"systemReserved,omitzero"`
	EvictionHard                 map[string]string `json:"evictionHard,omitzero"`
	EvictionSoft                 map[string]string `json:"evictionSoft,omitzero"`
	EvictionSoftGracePeriod      map[string]string `json:"evictionSoftGracePeriod,omitzero"`
	EvictionMinimumReclaim       map[string]string `json:"evictionMinimumReclaim,omitzero"`
	MergeDefaultEvictionSettings bool              `json:"mergeDefaultEvictionSettings,omitempty"`
	ReservedSystemCPUs           *string           `json:"reservedSystemCPUs,omitempty"`
	KubeReservedCgroup           *string           `json:"kubeReservedCgroup,omitempty"`
	SystemReservedCgroup         *string           `json:"systemReservedCgroup,omitempty"`
	CPUManagerPolicy             *string           `json:"cpuManagerPolicy,omitempty"`

	MemoryManagerPolicy    *string             `json:"memoryManagerPolicy,omitempty"`
	ReservedMemory         []MemoryReservation `json:"reservedMemory,omitzero"`
	EnforceNodeAllocatable []string            `json:"enforceNodeAllocatable,omitzero"`

	// Null lists the settings and entries that a drop-in sets to null, which deletes them.
	// Its JSON key is not the kubelet's.
	Null []Key `json:"null,omitempty"`

	// merged says that the kubelet's defaults have been applied, so that what is absent was removed.
	merged bool
}

// Clone returns a copy that shares nothing with c.
func (c Config) Clone() Config {
	for _, f := range c.fields() {
		switch {
		case f.number != nil && *f.number != nil:
			*f.number = new(**f.number)
		case f.text != nil && *f.text != nil:
			*f.text = new(**f.text)
		case f.entries != nil:
			*f.entries = maps.Clone(*f.entries)
		}
	}
	c.Null, c.EnforceNodeAllocatable = slices.Clone(c.Null), slices.Clone(c.EnforceNodeAllocatable)
	c.ReservedMemory = slices.Clone(c.ReservedMemory)
	for i := range c.ReservedMemory {
		c.ReservedMemory[i].Limits = maps.Clone(c.ReservedMemory[i].Limits)
	}
	return c
}

// field ties a key to one of the four kinds of field in a Config.
type field struct {
	key     Key
	number  **int32
	text    **string
	list    list
	entries *map[string]string
	// separator stands between an entry's name and its value in the flag.
	separator string
}

func (c *Config) fields() []field {
	return []field{
		{key: kubeletkey.MaxPods, number: &c.MaxPods},
		{key: kubeletkey.PodsPerCore, number: &c.PodsPerCore},
		{key: kubeletkey.KubeReserved, entries: &c.KubeReserved, separator: "="},
		{key: kubeletkey.SystemReserved, entries: &c.SystemReserved, separator: "="},
		{key: kubeletkey.EvictionHard, entries: &c.EvictionHard, separator: "<"},
		{key: kubeletkey.EvictionSoft, entries: &c.EvictionSoft, separator: "<"},
		{key: kubeletkey.EvictionSoftGracePeriod, entries: &c.EvictionSoftGracePeriod, separator: "="},
		{key: kubeletkey.EvictionMinimumReclaim, entries: &c.EvictionMinimumReclaim, separator: "="},
		{key: kubeletkey.ReservedSystemCPUs, text: &c.ReservedSystemCPUs},
		{key: kubeletkey.KubeReservedCgroup, text: &c.KubeReservedCgroup},
		{key: kubeletkey.SystemReservedCgroup, text: &c.SystemReservedCgroup},
		{key: kubeletkey.CPUManagerPolicy, text: &c.CPUManagerPolicy},
		{key: kubeletkey.MemoryManagerPolicy, text: &c.MemoryManagerPolicy},
		{key: kubeletkey.ReservedMemory, list: (*reservationList)(&c.ReservedMemory)},
		{key: kubeletkey.EnforceNodeAllocatable, list: (*wordList)(&c.EnforceNodeAllocatable)},
	}
}

// Value is one setting, or one entry of a map, as text.
type Value struct {
	Key  Key
	Text string
}

// Values lists what c sets, in a stable order.
func (c Config) Values() []Value {
	var values []Value
	for _, f := range c.fields() {
		values = append(values, f.values()...)
	}
	return values
}

func (f field) values() []Value {
	var values []Value
	switch {
	case f.number != nil && *f.number != nil:
		values = append(values, Value{f.key, strconv.Itoa(int(**f.number))})
	case f.text != nil && *f.text != nil:
		values = append(values, Value{f.key, **f.text})
	case f.list != nil:
		if text, ok := f.list.text(); ok {
			values = append(values, Value{f.key, text})
		}
	case f.entries != nil && len(*f.entries) > 0:
		for _, name := range slices.Sorted(maps.Keys(*f.entries)) {
			values = append(values, Value{f.key.Entry(name), (*f.entries)[name]})
		}
	}
	return values
}

// Set sets one setting, or one entry of a map, from text. Setting a map's own key to "" makes it present and empty.
func (c *Config) Set(key Key, text string) error {
	if c == nil {
		return refuse(key, text, "there is no Config to set it in")
	}
	setting, entry := key.Split()
	for _, f := range c.fields() {
		switch {
		case f.key == key && f.number != nil:
			// The kubelet's flags take Go's integer syntax, in which 010 is 8.
			n, err := strconv.ParseInt(text, 0, 32)
			if err != nil {
				return refuse(key, text, "not a whole number that fits 32 bits")
			}
			*f.number = new(int32(n))
		case f.key == key && f.text != nil:
			*f.text = &text
		case f.key == key && f.list != nil:
			f.list.reset()
			if err := f.list.add(text); err != nil {
				return refuse(key, text, err.Error())
			}
		case f.key == setting && f.entries != nil && (key != setting || text == ""):
			if *f.entries == nil {
				*f.entries = map[string]string{}
			}
			if key != setting {
				(*f.entries)[entry] = text
			}
		default:
			continue
		}
		return nil
	}
	return refuse(key, text, "not a sizing setting")
}

// RefusalError is a setting with which the kubelet will not start.
type RefusalError struct {
	Key    Key
	Value  string
	Reason string
}

func (e *RefusalError) Error() string {
	return fmt.Sprintf("%.80s %s: %s", e.Key, spelling.Quote(e.Value), e.Reason)
}

func refuse(key Key, value, reason string) error { return &RefusalError{key, value, reason} }
