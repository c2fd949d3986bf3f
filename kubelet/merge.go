package kubelet

import (
	"maps"
	"slices"

	"github.com/nodesize/nodesize/internal/kubeletkey"
)

// Kind is the way in which a layer reaches the kubelet. Later kinds beat earlier ones.
type Kind int

const (
	// BaseFile is the file of --config, or a part of it. If it has any
	// evictionHard, the default signals are off, unless it asks to merge them.
	BaseFile Kind = iota
	// DropIn is a file under --config-dir. Its maps merge key by key.
	DropIn
	// Flags are arguments. A map among them replaces the files' whole map.
	Flags
)

// Layer is one source of settings.
type Layer struct {
	Kind   Kind
	Config Config
	// Deferred lists settings and entries that the layer sets to values not yet known, such as
	// those that differ by machine. They win and lose as others do, and beat the layer's own Config.
	Deferred []Key
}

// entries returns the names that the layer sets in a map, or nil if it does not set the map.
func (l *Layer) entries(f field) map[string]string {
	entries := maps.Clone(*f.entries)
	for _, key := range l.Deferred {
		if setting, entry := key.Split(); setting == f.key {
			if entries == nil {
				entries = map[string]string{}
			}
			entries[entry] = ""
		}
	}
	return entries
}

// Platform is the operating system that the kubelet runs on.
type Platform int

// The platforms differ in their default eviction thresholds, and in that Windows starts with any reservation.
const (
	Linux Platform = iota
	Windows
)

// DefaultMaxPods is the kubelet's own limit. It also stands in for a maxPods of 0 in a file, but not in a flag.
const DefaultMaxPods = 110

// Defaults is the [Assignment.Layer] of the kubelet's built-in values.
const Defaults = -1

// Assignment is what one layer did to one key.
type Assignment struct {
	// Layer is an index into the layers that were merged, or Defaults.
	Layer int
	Text  string
	// Removed means that the layer deleted the key, or replaced its map without it.
	Removed bool
	// Deferred means that the key is one of the layer's Deferred, and so has no Text.
	Deferred bool
}

// Merged is the outcome of layering.
type Merged struct {
	// Config holds the values that won, the kubelet's defaults included, but for those that are deferred.
	Config Config
	// History holds every assignment to each key, weakest first. The last one won.
	History map[Key][]Assignment
}

// Merge layers settings as the kubelet does: by kind, and within a kind in the order given.
func Merge(platform Platform, layers ...Layer) Merged {
	m := merger{history: map[Key][]Assignment{}, live: map[Key]map[Key]bool{}, replaced: map[Key]bool{}}
	m.assign(Defaults, Layer{Config: defaults(platform)})

	mergeDefaults := slices.ContainsFunc(layers, func(l Layer) bool {
		return l.Kind == BaseFile && l.Config.MergeDefaultEvictionSettings
	})
	for i, layer := range layers {
		if layer.Kind == BaseFile {
			m.replaceMaps(i, &layer, func(k Key) bool { return k == kubeletkey.EvictionHard && !mergeDefaults })
			m.assign(i, layer)
		}
	}
	for i, layer := range layers {
		if layer.Kind == DropIn {
			for _, key := range layer.Config.Null {
				m.remove(i, key, nil)
			}
			m.assign(i, layer)
		}
	}
	if history := m.history[kubeletkey.MaxPods]; history[len(history)-1].Removed || history[len(history)-1].Text == "0" {
		m.assign(Defaults, Layer{Config: Config{MaxPods: new(int32(DefaultMaxPods))}})
	}
	clear(m.replaced)
	for i, layer := range layers {
		if layer.Kind == Flags {
			m.replaceMaps(i, &layer, func(Key) bool { return true })
			m.assign(i, layer)
		}
	}
	return m.outcome()
}

func defaults(platform Platform) Config {
	c := Config{MaxPods: new(int32(DefaultMaxPods)), EvictionHard: map[string]string{
		"memory.available": "500Mi", "nodefs.available": "10%", "imagefs.available": "15%",
	}}
	if platform != Windows {
		maps.Copy(c.EvictionHard, map[string]string{
			"memory.available": "100Mi", "nodefs.inodesFree": "5%", "imagefs.inodesFree": "5%",
		})
	}
	return c
}

type merger struct {
	history map[Key][]Assignment
	// live holds, for each setting, its keys that now have a value.
	live     map[Key]map[Key]bool
	replaced map[Key]bool
}

func (m *merger) assign(index int, layer Layer) {
	record := func(key Key, a Assignment) {
		setting, _ := key.Split()
		if m.live[setting] == nil {
			m.live[setting] = map[Key]bool{}
		}
		m.live[setting][key] = true
		m.history[key] = append(m.history[key], a)
	}
	for _, v := range layer.Config.Values() {
		if !slices.Contains(layer.Deferred, v.Key) {
			record(v.Key, Assignment{Layer: index, Text: v.Text})
		}
	}
	for _, key := range layer.Deferred {
		record(key, Assignment{Layer: index, Deferred: true})
	}
}

// replaceMaps empties each chosen map for the first layer of a kind that sets it; later ones add to it.
func (m *merger) replaceMaps(index int, layer *Layer, chosen func(Key) bool) {
	for _, f := range layer.Config.fields() {
		if f.entries == nil || !chosen(f.key) || m.replaced[f.key] {
			continue
		}
		if entries := layer.entries(f); entries != nil {
			m.replaced[f.key] = true
			m.remove(index, f.key, entries)
		}
	}
}

// remove deletes one key, or all entries of a map but those that are about to be set.
func (m *merger) remove(layer int, target Key, keep map[string]string) {
	setting, _ := target.Split()
	candidates := []Key{target}
	if target == setting {
		candidates = slices.Collect(maps.Keys(m.live[setting]))
	}
	for _, key := range candidates {
		_, entry := key.Split()
		if _, kept := keep[entry]; !kept && m.live[setting][key] {
			delete(m.live[setting], key)
			m.history[key] = append(m.history[key], Assignment{Layer: layer, Removed: true})
		}
	}
}

func (m *merger) outcome() Merged {
	merged := Merged{Config: Config{merged: true}, History: m.history}
	for key, history := range m.history {
		if winner := history[len(history)-1]; !winner.Removed && !winner.Deferred {
			_ = merged.Config.Set(key, winner.Text) // Set takes whatever Values gave
		}
	}
	return merged
}
