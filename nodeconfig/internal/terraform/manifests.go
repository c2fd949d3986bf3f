package terraform

import (
	"cmp"
	"slices"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

var (
	nodeKinds = document.Pattern(`^(NodePool|EC2NodeClass|NodeClass|Provisioner|AWSNodeTemplate)$`)
	// nodeWords are those by which an address suggests one of the kinds.
	nodeWords = document.Pattern(`(?i)karpenter|node_?-?(pool|class)|provisioner`)
)

// className is the name of a node class, among the manifests of one module, or with none, of all.
type className struct {
	module *module
	kind   model.TemplateKind
	name   string
}

// readManifests reads Karpenter's and Auto Mode's objects.
func (t *translation) readManifests() {
	pools, classes := map[*model.Group]*resource{}, map[className][]*model.LaunchTemplate{}
	usesKarpenter := slices.ContainsFunc(t.managed(manifestType, kubectlType, helmType), func(r *resource) bool { return r.mentions("karpenter") })
	for _, r := range t.managed(manifestType, kubectlType) {
		groups, templates := len(t.Groups), len(t.Templates)
		for _, object := range t.objectsOf(r, usesKarpenter) {
			if !nodeKinds().MatchString(object.Get("kind").Text()) {
				continue
			}
			r.isTranslated = true
			if _, err := t.ReadDocument(object); err != nil {
				t.Unreadable(object.Embedded(), err)
			}
		}
		for _, g := range t.Groups[groups:] {
			pools[g] = r
			r.noteUndecided(g)
		}
		for _, class := range t.Templates[templates:] {
			t.spellInHCL(class, r)
			for _, name := range []className{{r.module, class.Kind, class.Name}, {nil, class.Kind, class.Name}} {
				classes[name] = append(classes[name], class)
			}
		}
	}
	// Each of several clusters may have a pool and a class of the same name.
	uses := map[string]int{}
	for g := range pools {
		uses[g.Name]++
	}
	for g, r := range pools {
		if g.Name == "" || uses[g.Name] > 1 {
			g.Name, g.NameOnNodes = r.shortName(), g.Name
		}
		if ref := g.TemplateRef; ref != nil {
			g.Template = cmp.Or(g.Template, only(classes[className{r.module, ref.Kind, ref.Name}]), only(classes[className{nil, ref.Kind, ref.Name}]))
		}
		if c := t.clusterOf(r, "", nil); c != nil {
			g.Cluster = c.Cluster
		}
	}
}

// objectsOf parses only the manifests that may be about nodes.
func (t *translation) objectsOf(r *resource, usesKarpenter bool) []document.Node {
	if r.mentions("apiVersion") && !r.mentions("karpenter.") && !r.mentions("eks.amazonaws.com") {
		return nil
	}
	n := r.get("yaml_body")
	if r.kind == manifestType {
		if n = r.get("manifest"); n.Get("type").Present() && n.Get("value").Present() { // as a state file wraps it
			n = n.With(n.Get("value").Value())
		}
	}
	switch {
	case n.Kind() == document.Unknown:
		f := finding.NotSized.At(n.Location(), "This manifest %s, so if it is a NodePool or a node class, it is not sized", r.notKnown(n)).
			Advise("%s", n.Value().RevealedBy)
		if (!usesKarpenter || t.isSource) && !nodeWords().MatchString(r.address) {
			f = f.As(finding.Info)
		}
		t.Add(f)
	case n.Kind() == document.Map:
		return []document.Node{n}
	case document.Mentions(n.Text(), "NodePool", "NodeClass", "karpenter.sh/v1alpha5", "AWSNodeTemplate") &&
		!document.Mentions(n.Text(), "CustomResourceDefinition"):
		src, err := n.Embedded().Unwrap()
		var objects []document.Node
		if err == nil {
			objects, err = document.Parse(src)
		}
		if err != nil {
			t.Unreadable(src, err)
		}
		return objects
	}
	return nil
}
