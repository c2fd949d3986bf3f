package schema

import (
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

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
var freeForm = []string{
	"labels", "annotations", "tags", "taints", "status", "node-labels", "node-taints", "featureGates", "managedFields",
}

// commonNames are keys of a table that are also valid, with other meanings, elsewhere in the same file.
var commonNames = []string{"version", "enabled", "metadata", "apiVersion", "template", "settings", "kubernetes", "strategy"}

func (t *Table) index(k *key, prefix string) {
	for _, name := range k.names {
		if _, ok := t.homes[spelling.Fold(name)]; !ok {
			t.homes[spelling.Fold(name)] = prefix + name
		}
		t.index(k.below[name], prefix+name+".")
	}
}

// Check reports a document's fields that the table does not apply, and its sizing keys that are misspelt or misplaced.
func (t *Table) Check(s *model.Scope, root document.Node) {
	t.once.Do(t.build)
	checker{table: t, Scope: s}.check(root, t.root)
}

// CheckLeniently is Check where the consumer passes over every key that it does not know.
func (t *Table) CheckLeniently(s *model.Scope, root document.Node) {
	t.once.Do(t.build)
	checker{table: t, Scope: s, lenient: true}.check(root, t.root)
}

// CheckItem is Check for one item of a list that stands apart.
func (t *Table) CheckItem(s *model.Scope, item document.Node) {
	t.once.Do(t.build)
	checker{table: t, Scope: s}.check(item, t.root.below[item.Key()])
}

type checker struct {
	table *Table
	*model.Scope
	lenient bool
}

// outside stands for the parts of a document that the table does not describe.
var outside = &key{}

func (c checker) check(n document.Node, k *key) {
	// The names in a map of resources or signals are not fields: they reach the kubelet, which refuses a wrong one.
	c.lenient = (c.lenient || k.lenient) && (k.field == nil || k.field.Keys == nil)
	for _, item := range n.Items() {
		c.check(item, k)
	}
	for _, f := range n.Fields() {
		known := k.below[f.Key()]
		switch {
		case slices.Contains(freeForm, f.Key()):
			for _, entry := range f.Fields() {
				// A label's value is a string, so this is a setting that slipped under the labels.
				if slices.Contains(neverElsewhere, entry.Key()) && entry.Kind() != document.String {
					c.reportStray(entry, outside)
				}
			}
		case known != nil && !known.isOther:
			c.report(f, known)
			if known.below != nil && (k != c.table.root || !slices.Contains(c.table.Apart, f.Key())) {
				c.check(f, known)
			}
		case known != nil:
			c.check(f, known)
		case len(k.names) > 0 && document.TemplatePlaceholder(f.Key()) != "":
			c.Unresolved(f.Location(), f.Key())
		case !c.reportStray(f, k):
			c.check(f, outside)
		}
	}
}

func (c checker) report(f document.Node, k *key) {
	if line := f.ReplacedLine(); line > 0 {
		c.Add(finding.SettingOverridden.At(f.Location(),
			"%s is given twice, and this one replaces the whole of the one on line %d", f.Key(), line).
			Advise("Merge them"))
	}
	if k.field != nil && k.field.reports(f) && !c.table.ReportsApart {
		c.Add(k.field.Report(f.Location()))
	}
}

func (c checker) reportStray(f document.Node, parent *key) bool {
	// Names such as "type" or "memory" mean other things in other places.
	const distinctive = 7
	name, isDescribed := f.Key(), len(parent.names) > 0
	meant, anywhere := spelling.SlipFor(name, parent.names), spelling.SlipFor(name, neverElsewhere)
	// Among keys that the table does not know, a near one may well be valid, as maxPort is.
	if !isDescribed && spelling.Fold(name) != spelling.Fold(anywhere) {
		anywhere = ""
	}
	home, hasHome := c.table.homes[spelling.Fold(name)]
	if anywhere != "" && !hasHome {
		home = c.table.homes[spelling.Fold(anywhere)]
	}
	stray := finding.UnknownKey.At(f.Location(), "%s is not a valid key here", spelling.Quote(name))
	if c.lenient || c.table.SkipsMiscased && strings.EqualFold(name, meant) {
		stray = finding.UnknownKey.At(f.Location(), "%s is not read here, so it has no effect", spelling.Quote(name)).As(finding.Warning)
	}
	if c.lenient && !c.table.SkipsMiscased && strings.EqualFold(name, meant) { // the kubelet folds case in a drop-in, and only there
		stray = finding.UnknownKey.At(f.Location(), "%s is in the wrong case, so the figures leave it out",
			spelling.Quote(name)).As(finding.Warning)
	}
	switch {
	case meant != "":
		c.Add(stray.Advise("Write %s", meant))
	case anywhere != "" && home == "":
		c.Add(stray.Advise("This kind of file has no %s", anywhere))
	case anywhere != "", hasHome && slices.Contains(onlyAtHome, name),
		hasHome && isDescribed && len(name) >= distinctive && !slices.Contains(commonNames, name):
		c.Add(stray.Advise("It belongs at %s", home))
	default:
		return false
	}
	return true
}
