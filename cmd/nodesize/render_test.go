package main

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// withTool leaves one program on the path, which is a shell script.
func withTool(t *testing.T, name, script string) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("there is no shell")
	}
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte("#!/bin/sh\n"+script), 0o700))
	t.Setenv("PATH", folder)
}

func inChart(t *testing.T) {
	t.Helper()
	inFolderOf(t, map[string]string{
		"old/Chart.yaml": "name: nodes", "old/templates/a.yaml": clusterOf("{{ .Values.group }}"), "old/my.yaml": "30",
		"new/Chart.yaml": "name: nodes", "new/templates/a.yaml": clusterOf("{{ .Values.group }}"), "new/my.yaml": "20",
	})
}

func TestHelmRunsOfflineWithEachSidesValues(t *testing.T) {
	inChart(t)
	withTool(t, "helm", `[ "$HELM_NO_PLUGINS $GIT_ALLOW_PROTOCOL $6" = "1 none --values" ] || exit 1
read -r pods <"$7"
echo '---
# Source: nodes/templates/a.yaml
`+clusterOf(plainGroup+", maxPodsPerNode: '$pods'")+"'")
	assert.Contains(t, cli("diff old new --values new/my.yaml").stdout, "maxPods: 30 → 20")
	assert.Contains(t, cli("lint new --values typo.yaml").stderr, "typo.yaml: no such file")
}

func TestAFailedRenderSaysWhyAndQuotesNothing(t *testing.T) {
	inChart(t)
	for script, want := range map[string]string{
		"echo 'Error: bad patch: `canary`' >&2; exit 1": "helm failed: bad patch.",
		"exit 3": "exit status 3",
		"line=x; for i in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18; do line=$line$line; done; while echo $line; do :; done": "limit of 64 MiB",
	} {
		withTool(t, "helm", script)
		o := cli("lint new --strict -o wide")
		assert.Equal(t, 1, o.status)
		assert.Contains(t, o.stdout, want)
		assert.NotContains(t, o.stdout, "canary")
	}
	withTool(t, "other", "")
	assert.Contains(t, cli("lint new -o wide").stdout, "helm is not on the path")
}

func TestKubectlStandsInForKustomizeAndAPlanCountsWhatItBuilds(t *testing.T) {
	const deployment = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, " +
		"spec: {replicas: 7, template: {spec: {containers: [{resources: {requests: {cpu: 100m, memory: 64Mi}}}]}}}}"
	inFolderOf(t, map[string]string{"kustomization.yaml": "resources: [web.yaml]\nreplicas: [{name: web, count: 7}]", "web.yaml": "kind: Deployment"})
	withTool(t, "kubectl", `[ "$1" = kustomize ] && echo '`+deployment+"'")
	o := cli("plan -w . m5.large --strict -o json")
	assert.Zero(t, o.status, o.stderr)
	assert.Contains(t, o.stdout, `"default/web": 7`)
}
