//go:build unix

package main

import (
	"fmt"
	"io"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	// usualRequirements are those of Karpenter's guide, which match hundreds of types.
	usualRequirements = `{key: karpenter.k8s.aws/instance-category, operator: In, values: [c, m, r]},
        {key: karpenter.k8s.aws/instance-generation, operator: Gt, values: ["5"]},
        {key: kubernetes.io/arch, operator: In, values: [amd64]}`
	twoFamilies = `{key: karpenter.k8s.aws/instance-family, operator: In, values: [m7g, c7g]}`
)

// repository has 10,000 files, ten to a folder. One folder in every so many holds a class and nine pools.
func repository(every int, requirements string) map[string]string {
	deployment := "apiVersion: apps/v1\nkind: Deployment\nspec:\n  containers:\n" +
		strings.Repeat("    - {name: app, image: shop/app:1.2, resources: {requests: {cpu: 100m, memory: 1Gi}}}\n", 40)
	others := [][2]string{
		{"yaml", deployment},
		{"yml", deployment},
		{"go", strings.Repeat("// code\n", 500)},
		{"json", "[" + strings.Repeat(`{"name": "panel"},`, 200) + "{}]"},
		{"sh", "#!/bin/bash\n" + strings.Repeat("echo step\n", 100)},
	}
	files := map[string]string{}
	for i := range 10_000 {
		extension, content := "yaml", poolOf(i, requirements)
		if i/10%every != 0 {
			extension, content = others[i%len(others)][0], others[i%len(others)][1]
		} else if i%10 == 0 {
			content = defaultClass
		}
		files[fmt.Sprintf("folder-%d/file-%d.%s", i/10, i, extension)] = content
	}
	return files
}

// faultyPools has the most groups that are read, each with every type. Every so many have a class with settings
// of its own, which give most types two warnings and a search for remedies.
func faultyPools(perClass int) map[string]string {
	files := map[string]string{}
	for i := range 10_000 {
		folder := fmt.Sprintf("folder-%d/", i/perClass)
		files[fmt.Sprintf("%spool-%d.yaml", folder, i)] = poolOf(i, "")
		files[folder+"class.yaml"] = fmt.Sprintf("%s  kubelet: {maxPods: %d, kubeReserved: {memory: %dMi}}\n", defaultClass, 100+i%150, 300+i)
	}
	return files
}

// nodeList has healthy nodes with 25 labels each.
func nodeList(count int) map[string]string {
	var labels, list strings.Builder
	for i := range 23 {
		fmt.Fprintf(&labels, `"example.com/label-%d": "some-value", `, i)
	}
	for i := range count {
		fmt.Fprintf(&list, `{"kind": "Node", "metadata": {"name": "node-%d", "labels": {%s
			"kubernetes.io/hostname": "node-%[1]d", "node.kubernetes.io/instance-type": "m5.large"}},
			"status": {"capacity": {"cpu": "2", "memory": "7816192Ki", "pods": "29"},
			"allocatable": {"cpu": "1930m", "memory": "7126016Ki", "pods": "29"},
			"conditions": [{"type": "Ready", "status": "True"}], "nodeInfo": {"osImage": "Amazon Linux 2023"}}}`, i, &labels)
	}
	return map[string]string{"nodes.json": list.String()}
}

// peakWriter discards output, and notes the most memory that the runtime holds while it is written.
type peakWriter struct{ peak uint64 }

func (w *peakWriter) Write(p []byte) (int, error) {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	w.peak = max(w.peak, samples[0].Value.Uint64()-samples[1].Value.Uint64())
	return len(p), nil
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func BenchmarkLargeInputs(b *testing.B) {
	for _, c := range []struct {
		name, command string
		files         func() map[string]string
	}{
		{"10-pools-explained", "size . -o yaml --explain", func() map[string]string { return unrestrictedPools(10) }},
		{"999-pools-lint", "lint .", func() map[string]string { return unrestrictedPools(999) }},
		{"999-pools-size", "size .", func() map[string]string { return unrestrictedPools(999) }},
		{"repository-mixed", "lint .", func() map[string]string { return repository(50, usualRequirements) }},
		{"repository-of-pools", "lint .", func() map[string]string { return repository(1, twoFamilies) }},
		{"repository-of-wide-pools", "lint .", func() map[string]string { return repository(1, usualRequirements) }},
		{"10000-faulty-pools", "lint .", func() map[string]string { return faultyPools(10) }},
		{"100000-nodes", "check nodes.json", func() map[string]string { return nodeList(100_000) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			inFolderOf(b, c.files())
			debug.FreeOSMemory()
			var out peakWriter
			start := cpuTime(b)
			for b.Loop() {
				const failedToRun = 2
				require.Less(b, run(b.Context(), strings.Fields(c.command), io.MultiReader(), &out, &out), failedToRun)
			}
			b.ReportMetric((cpuTime(b)-start).Seconds()/float64(b.N), "cpu-s/op")
			b.ReportMetric(float64(out.peak>>20), "peak-MiB")
		})
	}
}
