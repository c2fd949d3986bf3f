package terraform

import (
	"path"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
	"github.com/nodesize/nodesize/nodeconfig/internal/vpccni"
)

// chartFile matches a chart's name, with the version and the extension that an archive adds.
var chartFile = document.Pattern(`^(aws-vpc-cni|cilium|tigera-operator)(-v?\d.*)?$`)

// chartOf returns the name of a release's chart if that is a CNI's, or "".
func chartOf(r *resource) string {
	if match := chartFile().FindStringSubmatch(path.Base(r.text("chart"))); match != nil && r.kind == helmType {
		return match[1]
	}
	return ""
}

// readCharts reads the releases of CNIs. Cilium comes last, since it takes over from the VPC CNI.
func (t *translation) readCharts() {
	releases := t.managed(helmType)
	slices.SortStableFunc(releases, func(a, b *resource) int { return strings.Compare(chartOf(a), chartOf(b)) })
	for _, r := range releases {
		network := &model.Cluster{At: r.at(), Partial: true}
		switch chartOf(r) {
		case "aws-vpc-cni":
			vpccni.ReadChart(network, chartValues(r, &network.Scope))
			vpccni.TakeChartVersion(network, r.text("version"))
			if network.Unsized {
				network.CNI.State = model.Unknown
			}
		case "cilium":
			readCilium(network, chartValues(r, &network.Scope))
		case "tigera-operator":
			network.Add(assumesVPCCNI(r.at(), "Calico"))
		}
		if network.CNI.State == model.Unset {
			t.Include(network.Scope)
		} else {
			t.attachNetwork(network, t.clusterOf(r, "", nil))
		}
	}
}

func readCilium(network *model.Cluster, values document.Node) {
	if network.Unsized {
		return
	}
	vpccni.ReadCilium(network, values)
	if network.CNI.State == model.Unset && values.Get("cni", "chainingMode").Text() != "aws-cni" {
		network.Add(assumesVPCCNI(network.At, "Cilium"))
	}
}

func assumesVPCCNI(at finding.Location, other string) finding.Finding {
	return finding.NotSized.At(at,
		"The release does not show whether %s gives pods their addresses, and the figures assume that the VPC CNI does", other).
		Advise("If it does not, give --cni")
}

// chartValues merges a release's values and then its set blocks, as Helm does.
func chartValues(r *resource, s *model.Scope) document.Node {
	merged := document.Value{Kind: document.Map}
	for _, item := range s.List(r.get("values")) {
		if !item.IsScalar() {
			s.Text(item) // reports it
			continue
		}
		documents, err := document.Parse(item.Embedded())
		if err != nil {
			s.Unreadable(item.Embedded(), err)
		}
		for _, d := range documents {
			merge(&merged, s.Map(d).Value())
		}
	}
	for _, item := range slices.Concat(s.List(r.get("set")), s.List(r.get("set_sensitive"))) {
		// No key that is read has a dot in it, or lies deeper than this.
		const maxDepth = 5
		value := item.Get("value").Value()
		for _, key := range slices.Backward(strings.SplitN(s.Text(item.Get("name")).Value, ".", maxDepth)) {
			value.Key = key
			value = document.Value{Kind: document.Map, Children: []document.Value{value}}
		}
		merge(&merged, value)
	}
	return r.get("values").With(merged)
}

func merge(into *document.Value, from document.Value) {
	for _, child := range from.Children {
		switch i := slices.IndexFunc(into.Children, func(v document.Value) bool { return v.Key == child.Key }); {
		case i < 0:
			into.Children = append(into.Children, child)
		case child.Kind == document.Map && into.Children[i].Kind == document.Map:
			merge(&into.Children[i], child)
		default:
			into.Children[i] = child
		}
	}
}

// chartInput returns a release's chart, its values and the names that it sets, as one text.
func (r *resource) chartInput() string {
	parts := []string{r.text("chart")}
	for _, item := range slices.Concat(r.get("values").Items(), r.get("set").Items(), r.get("set_sensitive").Items()) {
		parts = append(parts, item.Text(), item.Get("name").Text())
	}
	return strings.Join(parts, "\n")
}
