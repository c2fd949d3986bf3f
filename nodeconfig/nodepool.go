package nodeconfig

import (
	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/internal/spelling"
)

func nodePoolKeys() keys {
	return keys{"spec": {"template": {"spec": {
		"nodeClassRef": leaves("name", "kind", "group"),
		"requirements": leaves("key", "operator", "values"),
	}}}}
}

// pairPoolsWithClasses makes a group of each pool, and of each class that no pool uses.
func (r *reader) pairPoolsWithClasses() {
	for _, pool := range r.pools {
		r.readPool(pool)
	}
	for i := range r.classes {
		if c := &r.classes[i]; !c.used {
			g := Group{Location: c.location, AnyType: true}
			g.Name, g.Settings = c.name, c.settings
			r.add(g, &c.scope)
		}
	}
}

func (r *reader) readPool(document node) {
	var s scope
	s.checkKeys(document, nodePoolKeys())
	spec := s.mapping(s.descend(document, "spec", "template", "spec"))
	g := Group{Location: spec.location()}
	g.Name, g.Settings.Launcher = document.get("metadata", "name").scalar(), nodesize.Karpenter

	ref := spec.get("nodeClassRef")
	switch class := r.classOf(ref); {
	case ref.get("kind").scalar() == "NodeClass":
		s.unsized = true
		s.report(nodesize.FindingNotSized, nodesize.Warning, ref.location(), autoMode)
	case class == nil:
		s.unsized = true
		s.report(nodesize.FindingNotSized, nodesize.Warning, ref.location(),
			"The EC2NodeClass %s decides the size, and is in none of the files. Add its file", spelling.Quote(ref.get("name").scalar()))
	default:
		class.used = true
		g.Settings, g.Findings, s.unsized = class.settings, class.findings, s.unsized || class.unsized
	}
	r.selectPoolTypes(&g, &s, spec.get("requirements"))
	r.add(g, &s)
}

// classOf prefers a class in the pool's own file, since each cluster's is often called "default".
func (r *reader) classOf(ref node) *nodeClass {
	var found *nodeClass
	for i := range r.classes {
		c := &r.classes[i]
		if c.name == ref.get("name").scalar() && (found == nil || found.location.File != ref.src.file || c.location.File == ref.src.file) {
			found = c
		}
	}
	return found
}
