package model

import "github.com/nodesize/nodesize/internal/source/document"

// ChartValues returns the places where a document may hold the values of the named charts: a values file,
// also that of a chart which wraps them, Flux's HelmRelease and Argo CD's Application.
func ChartValues(d document.Node, charts ...string) []document.Node {
	places := []document.Node{d}
	switch spec := d.Get("spec"); d.Get("kind").Text() {
	case "":
	case "HelmRelease":
		places = []document.Node{spec.Get("values")}
	case "Application":
		places = nil
		for _, source := range append(spec.Get("sources").Items(), spec.Get("source")) {
			// What does not parse may be any chart's, and so is passed over.
			embedded, _ := document.Parse(source.Get("helm", "values").Embedded())
			places = append(append(places, source.Get("helm", "valuesObject")), embedded...)
		}
	default:
		return nil
	}
	for _, values := range places {
		for _, chart := range charts {
			places = append(places, values.Get(chart))
		}
	}
	return places
}
