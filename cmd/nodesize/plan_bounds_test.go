//go:build unix

package main

import (
	"fmt"
	"io"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func numbered(count int, text func(i int) string) string {
	var all strings.Builder
	for i := range count {
		all.WriteString(text(i) + "\n---\n")
	}
	return all.String()
}

// controllers have ten pods each and a label of their own. Together they have so many sizes and so many selectors.
func controllers(kind string, count, sizes, selectors int) string {
	return numbered(count, func(i int) string {
		return fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {name: w%d}, spec: {replicas: 10, template: {
  metadata: {labels: {app: w%[2]d}}, spec: {tolerations: [{key: t%d, operator: Exists}],
  containers: [{image: i, resources: {requests: {cpu: %dm, memory: %dMi}}}]}}}}`,
			kind, i, i%sizes%selectors, 10+i%sizes%200, 10+i%sizes/200)
	})
}

// differentPools have a class each, so that no two have the same settings.
func differentPools(count int, requirements string) string {
	return numbered(count, func(i int) string {
		return fmt.Sprintf(`{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: c%d},
  spec: {amiSelectorTerms: [{alias: al2023@latest}], kubelet: {maxPods: %d}}}
---
{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: p%[1]d}, spec: {template: {spec: {
  nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: c%[1]d}, requirements: [%[3]s]}}}}`, i, 100+i%150, requirements)
	})
}

func BenchmarkPlanBounds(b *testing.B) {
	few := func() string { return controllers("Deployment", 1, 1, 1) }
	for _, c := range []struct {
		name         string
		pools        int
		requirements string
		manifests    func() string
		status       int
	}{
		{"90-wide-pools", 90, usualRequirements, few, 0},
		{"3000-pools-refused", 3000, "", few, 2},
		{"unrelated-14-MB", 1, "", func() string { return "data:\n" + strings.Repeat("- {a: 1, b: 2}\n", 950_000) + "---\n" + few() }, 0},
		{"100000-deployments", 1, "", func() string { return controllers("Deployment", 100_000, 50, 1) }, 0},
		// Templates, sizes, pods, types, selectors and DaemonSets are all near their limits at once.
		{"every-limit-most-templates", 13, "", func() string {
			return controllers("Deployment", 100_000, 4000, 975) + controllers("DaemonSet", 60, 1, 1)
		}, 0},
		{"every-limit-most-types", 70, "", func() string {
			return controllers("Deployment", 19_000, 2000, 195) + controllers("DaemonSet", 48, 1, 1)
		}, 0},
	} {
		b.Run(c.name, func(b *testing.B) {
			inFolderOf(b, map[string]string{"pods/all.yaml": c.manifests(), "pools.yaml": differentPools(c.pools, c.requirements)})
			debug.FreeOSMemory()
			start, peak := cpuTime(b), watchMemory()
			for b.Loop() {
				status := run(b.Context(), strings.Fields("plan -w pods -f pools.yaml"), io.MultiReader(), io.Discard, io.Discard)
				require.Equal(b, c.status, status)
			}
			b.ReportMetric((cpuTime(b)-start).Seconds()/float64(b.N), "cpu-s/op")
			b.ReportMetric(float64(peak()>>20), "peak-MiB")
		})
	}
}

// watchMemory samples what the runtime holds, until its result is called for the most. A plan prints only after its peak.
func watchMemory() func() uint64 {
	stop, most := make(chan struct{}), make(chan uint64)
	go func() {
		var w peakWriter
		for ticks := time.Tick(5 * time.Millisecond); ; {
			select {
			case <-ticks:
				_, _ = w.Write(nil)
			case <-stop:
				most <- w.peak
				return
			}
		}
	}()
	return func() uint64 {
		close(stop)
		return <-most
	}
}
