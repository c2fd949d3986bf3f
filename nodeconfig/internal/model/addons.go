package model

import (
	"cmp"
	"slices"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
)

// AddOn is one of EKS's add-ons.
type AddOn struct {
	Name     string
	Location finding.Location
	// Replicas is that of its Deployment, or nil for the default.
	Replicas *int
	// Resized says that its configuration sets requests or scales it, or cannot be read.
	Resized bool
}

// NewAddOn reads an add-on's name and its configuration values, which are JSON or YAML inside a string.
func NewAddOn(name, values document.Node) AddOn {
	a := AddOn{Name: cmp.Or(name.Text(), name.Placeholder()), Location: name.Location()}
	if values.IsScalar() && values.Text() != "" {
		documents, _ := document.Parse(values.Embedded()) // with an error there may be none
		if len(documents) == 0 {
			a.Resized = true
			return a
		}
		values = documents[0]
	}
	for _, count := range []document.Node{values.Get("replicaCount"), values.Get("replicas"), values.Get("controller", "replicaCount")} {
		if replicas, err := ParseNumber(count); err == nil && replicas >= 0 {
			a.Replicas = &replicas
		}
	}
	a.Resized = setsResources(values) || values.Get("autoScaling", "enabled").Text() == "true"
	return a
}

func setsResources(values document.Node) bool {
	return values.Get("resources", "requests").Present() || slices.ContainsFunc(values.Fields(), setsResources)
}

// FargateSelector is one of a Fargate profile's. Its texts may have the wildcards * and ?.
type FargateSelector struct {
	Namespace string
	Labels    map[string]string
}
