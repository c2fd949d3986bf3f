package nodeconfig

import (
	"maps"
	"slices"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/kubelet"
)

// keys is the part of a format's schema that concerns sizing. A list has the keys of its items.
// A key whose value is nil is not looked into: it holds a plain value, or names of the user's own.
type keys map[string]keys

func leaves(names ...string) keys {
	k := keys{}
	for _, name := range names {
		k[name] = nil
	}
	return k
}

func (k keys) with(more keys) keys {
	merged := maps.Clone(k)
	maps.Copy(merged, more)
	return merged
}

// neverElsewhere are the keys that mean sizing wherever they stand, and so are misplaced wherever they are not read.
var neverElsewhere = []string{
	"maxPods", "maxPodsExpression", "maxPodsPerNode", "podsPerCore",
	"kubeReserved", "systemReserved", "evictionHard", "reservedSystemCPUs",
}

// onlyAtHome are misplaced at any depth of a kind of file that reads them somewhere.
var onlyAtHome = []string{
	"instanceType", "instanceTypes", "volumeSize", "minSize", "maxSize", "desiredCapacity", "amiFamily",
	"kubeletExtraConfig", "blockDeviceMappings", "instanceStorePolicy", "localStorage",
}

// freeForm are the keys under which users choose the names.
var freeForm = []string{"labels", "annotations", "tags", "taints", "status", "node-labels", "node-taints", "featureGates", "managedFields"}

// fold makes maxPods, max-pods and MAX_PODS the same.
func fold(key string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '_' {
			return -1
		}
		return r
	}, strings.ToLower(key))
}

// nearest returns the candidate that key is a slip for, or "". Short names get one edit: iam is no slip for ami.
func nearest(key string, candidates []string) string {
	const shortName = 5
	folded := fold(key)
	for edits := range 3 {
		for _, candidate := range candidates {
			if (edits < 2 || len(candidate) > shortName) && len(spelling.Nearest(folded, []string{fold(candidate)}, edits)) > 0 {
				return candidate
			}
		}
	}
	return ""
}

// keyCheck finds sizing keys that are misspelt or misplaced, and so ignored or refused.
type keyCheck struct {
	*scope
	// homes holds the first path at which each key of the schema is read.
	homes map[string]string
}

func (s *scope) checkKeys(root node, schema keys) {
	c := keyCheck{s, map[string]string{}}
	c.index(schema, "")
	c.check(root, schema)
}

func (c *keyCheck) index(schema keys, prefix string) {
	for _, key := range slices.Sorted(maps.Keys(schema)) {
		if _, ok := c.homes[fold(key)]; !ok {
			c.homes[fold(key)] = prefix + key
		}
		c.index(schema[key], prefix+key+".")
	}
}

func (c *keyCheck) check(n node, schema keys) {
	for _, item := range n.items() {
		c.check(item, schema)
	}
	fields := n.fields()
	if len(fields) == 0 {
		return
	}
	siblings := slices.Sorted(maps.Keys(schema))
	for _, f := range fields {
		below, known := schema[f.key]
		switch {
		case known && f.repeats > 0:
			c.report(nodesize.FindingSettingOverridden, nodesize.Warning, f.location(),
				"%s is given twice, and this one replaces the whole of the one on line %d. Merge them", f.key, max(f.src.at(f.repeats).Line, f.repeats))
			fallthrough
		case known:
			if below != nil {
				c.check(f.node, below)
			}
		case slices.Contains(freeForm, f.key):
			for _, entry := range f.fields() {
				// A label's value is a string, so this is a setting that slipped under the labels.
				if slices.Contains(neverElsewhere, entry.key) && entry.value.ShortTag() != "!!str" {
					c.reportStray(entry, nil)
				}
			}
		case len(siblings) > 0 && templateSyntax().MatchString(f.key):
			c.unresolved(f.location(), f.key)
		case c.reportStray(f, siblings):
		default:
			c.check(f.node, nil)
		}
	}
}

func (c *keyCheck) reportStray(f field, siblings []string) bool {
	// Names such as "type" or "memory" mean other things in other places.
	const distinctive = 7
	meant, anywhere := nearest(f.key, siblings), nearest(f.key, neverElsewhere)
	home, hasHome := c.homes[fold(f.key)]
	if anywhere != "" && !hasHome {
		home = c.homes[fold(anywhere)]
	}
	problem := ""
	switch {
	case meant != "":
		problem = "Did you mean " + meant + "?"
	case anywhere != "" && home == "":
		problem = "This kind of file has no " + anywhere + "."
	case anywhere != "", hasHome && slices.Contains(onlyAtHome, f.key),
		hasHome && len(siblings) > 0 && len(f.key) >= distinctive && !slices.Contains(commonNames, f.key):
		problem = "It belongs at " + home + "."
	default:
		return false
	}
	c.report(nodesize.FindingUnknownKey, nodesize.Error, f.location(), "%s is not read here. %s Until then it has no effect, or the file is refused",
		spelling.Quote(f.key), problem)
	return true
}

// commonNames are keys of a schema that are also valid, with other meanings, elsewhere in the same file.
var commonNames = []string{"version", "enabled", "metadata", "apiVersion", "template", "settings", "kubernetes", "strategy"}

// kubeletKeys is the schema of the kubelet's settings, under the names that a format gives them.
func kubeletKeys(names map[string]kubelet.Key) keys {
	schema := keys{}
	for name, key := range names {
		if schema[name] = nil; key.Entries() != nil {
			schema[name] = leaves(key.Entries()...)
		}
	}
	return schema
}
