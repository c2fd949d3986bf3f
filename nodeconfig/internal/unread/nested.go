package unread

import (
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
)

// Words holds those of which a document must have one for [NestedAt] to find anything in it.
var Words = []string{
	"odePool", "odepool", "ode_pool", "odeClass", "odeclass", "odeGroup", "odegroup", "ode_group",
	"rovisioners", "amiSelector", "ClusterConfig", "NodeConfig",
}

var (
	// groupsKey is a key under which charts take their pools and groups.
	groupsKey = document.Pattern(`(?i)(node_?(pool|group|class)(e?s)?|provisioners|amiSelectorTerms)$`)
	// ec2Word tells those on EC2 from another cloud's, and from a list of names.
	ec2Word = document.Pattern(`^(` + instanceType + `$|karpenter\.(k8s\.aws|sh)/|ami(Family|Selector\w*|Alias)$|(al2|al2023|bottlerocket)@` +
		`|[Ii]nstance_?(Famil|Categor|Generation))`)
	embeddedSpec = document.Pattern(`(?m)^\s*(spec|nodeGroups|managedNodeGroups):`)

	// describers are the kinds that hold the shape of an object, a test for one, or a reference to one.
	describers = []string{
		"CustomResourceDefinition", "CompositeResourceDefinition", "ClusterPolicy",
		"Policy", "Node", "NodeClaim", "Pod",
	}
)

// NestedAt returns the first place, in a document that no reader took, that defines nodes.
func NestedAt(d document.Node) (at finding.Location, found bool) {
	isSchema := d.Get("$schema").Present() || d.Get("openapi").Present() || d.Get("swagger").Present()
	if isSchema || slices.Contains(describers, d.Get("kind").Text()) {
		return at, false
	}
	n, found := find(d, definesNodes)
	return n.Location(), found
}

func definesNodes(n document.Node) bool {
	switch {
	case n.IsScalar():
		return ownObjects(n.Text()) && embeddedSpec().MatchString(n.Text()) || isValuesWithGroups(n)
	case n.Get("spec").Present() && ownObjects("apiVersion: "+n.Get("apiVersion").Text()+"\nkind: "+n.Get("kind").Text()):
		return true
	case n.Get("patch").Present(): // as Flux and Argo CD apply it to what they build
		return slices.Contains([]string{"NodePool", "EC2NodeClass", "NodeClass"}, n.Get("target", "kind").Text())
	}
	return holdsGroups(n)
}

// isValuesWithGroups looks into a chart's values that an Application or a ConfigMap holds as text.
func isValuesWithGroups(n document.Node) bool {
	if !strings.Contains(strings.ToLower(n.Key()), "values") || !document.Mentions(n.Text(), Words...) {
		return false
	}
	documents, _ := document.Parse(n.Embedded()) // what does not parse is not values
	return slices.ContainsFunc(documents, func(d document.Node) bool {
		_, found := find(d, holdsGroups)
		return found
	})
}

func holdsGroups(n document.Node) bool {
	if n.IsScalar() || !groupsKey().MatchString(n.Key()) {
		return false
	}
	_, onEC2 := find(n, func(n document.Node) bool {
		return ec2Word().MatchString(n.Key()) || ec2Word().MatchString(strings.TrimSpace(n.Text()))
	})
	return onEC2
}

func find(n document.Node, wanted func(document.Node) bool) (document.Node, bool) {
	if wanted(n) {
		return n, true
	}
	for _, child := range n.Children() {
		if found, ok := find(child, wanted); ok {
			return found, true
		}
	}
	return document.Node{}, false
}
