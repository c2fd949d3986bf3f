package nodesize_test

import (
	"slices"
	"testing"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/instanceinfo"
)

// BenchmarkSize times one node, going round the whole catalog.
func BenchmarkSize(b *testing.B) {
	types := slices.Collect(instanceinfo.Embedded().All())
	for name, settings := range map[string]nodesize.Settings{
		"stock": {}, "managed": {Launcher: nodesize.Managed}, "karpenter": {Estimate: nodesize.EstimateKarpenter},
	} {
		b.Run(name, func(b *testing.B) {
			sizer, err := nodesize.New(settings)
			if err != nil {
				b.Fatal(err)
			}
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				if _, err := sizer.Size(types[i%len(types)]); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// BenchmarkKubernetes is our side of catalog-kubernetes in bench/run, for one node.
func BenchmarkKubernetes(b *testing.B) {
	types := slices.Collect(instanceinfo.Embedded().All())
	sizer, err := nodesize.New(nodesize.Settings{Estimate: nodesize.EstimateKarpenter})
	if err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		node, err := sizer.Size(types[i%len(types)])
		if err != nil {
			b.Fatal(err)
		}
		_, _, _ = node.CapacityList(), node.AllocatableList(), node.Labels()
	}
}
