package platform

import "cmp"

// CNI is the rules of one kind of pod network.
type CNI struct {
	Name, Title string
	// UsesENIs says that a pod's address comes from one of the node's ENIs, which therefore limit its pods.
	UsesENIs bool
	// HasVPCModes says that all the modes of Amazon's CNI apply, and not only prefixes.
	HasVPCModes bool
	// OwnAddresses is how many of the pods' addresses it takes for itself.
	OwnAddresses int
}

var networks = []CNI{
	{Name: "vpc", Title: "the VPC CNI", UsesENIs: true, HasVPCModes: true},
	// Cilium's router and its health endpoint take one address each.
	{Name: "cilium-eni", Title: "Cilium", UsesENIs: true, OwnAddresses: 2},
	{Name: "overlay", Title: "an overlay network"},
	{Name: "other", Title: "another CNI"},
}

func (c CNI) name() string { return c.Name }

// CNINamed returns the row of that name, or nil.
func CNINamed[Name ~string](name Name) *CNI { return named(networks, string(name)) }

// CNIOf returns the row of that name, or else the default's.
func CNIOf[Name ~string](name Name) *CNI { return cmp.Or(CNINamed(name), &networks[0]) }

// CNINames lists the kinds of CNI, the default first.
func CNINames() []string { return names(networks) }
