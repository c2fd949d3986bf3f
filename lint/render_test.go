package lint_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/lint"
)

// rendering stands in for helm and kustomize, and keeps what it is asked.
type rendering struct {
	output   string
	err      error
	requests []lint.RenderRequest
}

func (r *rendering) options() lint.Options {
	return lint.Options{Renderer: func(_ context.Context, request lint.RenderRequest) ([]byte, error) {
		r.requests = append(r.requests, request)
		return []byte(r.output), r.err
	}}
}

func chart() files {
	return files{
		"good.yaml":                  sound,
		"nodes/Chart.yaml":           "name: nodes",
		"nodes/values.yaml":          "nodeGroups: {api: {type: m5.large}}",
		"nodes/templates/nodes.yaml": "{{- if .Values.on }}\n" + cluster + "{{- end }}",
		"app/Chart.yaml":             "name: app",
		"app/templates/app.yaml":     "kind: Deployment\nspec: {{ .Values.spec }}",
	}
}

func TestOnlyAChartAboutNodesIsRenderedAndFindingsNameItsTemplate(t *testing.T) {
	helm := rendering{output: "---\n# Source: any-name/templates/nodes.yaml\n" + refused}
	result, err := lint.Run(t.Context(), chart().fs(), helm.options())
	require.NoError(t, err)
	assert.Equal(t, []lint.RenderRequest{{Tool: "helm", Folder: "nodes"}}, helm.requests)
	assert.ErrorContains(t, result.Err(), "nodes/templates/nodes.yaml nodeGroups[0]")
	assert.Zero(t, result.FilesNotRead)
}

func TestAChartThatGivesNoNodesIsNotRead(t *testing.T) {
	for want, options := range map[string]lint.Options{
		"no renderer":          {},
		"a dependency is gone": (&rendering{err: errors.New("a dependency is gone")}).options(),
		"renders nothing":      (&rendering{output: "---\n# Source: nodes/templates/nodes.yaml\n"}).options(),
	} {
		assert.Len(t, problems(t, chart().fs(), options), 1, want)
		result, err := lint.Run(t.Context(), chart().fs(), options)
		require.NoError(t, err)
		assert.ErrorContains(t, result.Err(), want)
	}
}

func TestValuesThatAreNotChosenAreReported(t *testing.T) {
	all, helm := chart(), rendering{output: "---\n# Source: nodes/templates/nodes.yaml\n" + sound}
	all["nodes/values-prod.yaml"] = "pods: 110"
	assert.Equal(t, []string{"nodes/values-prod.yaml not-read"}, problems(t, all.fs(), helm.options()))

	all["nodes/.nodesize.yaml"] = "paths: [{path: values-prod.yaml, skip: true}]"
	assert.Empty(t, problems(t, all.fs(), helm.options()))

	all["nodes/.nodesize.yaml"] = "settings: {values: values-prod.yaml}"
	assert.Empty(t, problems(t, all.fs(), helm.options()))
	assert.Equal(t, []string{"nodes/values-prod.yaml"}, helm.requests[2].Values)
}

func TestValuesAreKnownByTheirKeysWhereverTheyLie(t *testing.T) {
	all, helm := chart(), rendering{output: "---\n# Source: nodes/templates/nodes.yaml\n" + sound}
	all["envs/prod.yaml"], all["envs/other.yaml"], all["app/values.yaml"] = "on: true\nnodeGroups: {}", "on: push\njobs: {}", "on: true"
	assert.Equal(t, []string{"envs/prod.yaml not-read"}, problems(t, all.fs(), helm.options()))
}

func TestAChartIsRenderedIfOnlyItsChosenValuesOrItsKindsShowNodes(t *testing.T) {
	for template, values := range map[string]string{"{{ toYaml .Values }}": pool, "apiVersion: {{ .Values.api }}\nkind: NodePool": "api: x"} {
		helm := rendering{output: "---\n# Source: c/templates/a.yaml\n" + refused}
		options := helm.options()
		options.Settings = []lint.Setting{{Name: "values", Value: "prod.yaml"}}
		fsys := files{"c/Chart.yaml": "name: c", "c/templates/a.yaml": template, "prod.yaml": values}.fs()
		assert.Equal(t, []string{"c/templates/a.yaml kubelet-refuses"}, problems(t, fsys, options), template)
	}
}

func TestAPatchOfTheCNIIsBuilt(t *testing.T) {
	const cni = "apiVersion: apps/v1\nkind: DaemonSet\nmetadata:\n  name: aws-node\n"
	kustomize := rendering{output: cni}
	problems(t, files{
		"good.yaml": sound, "cni/cni.yaml": cni,
		"cni/kustomization.yaml": "resources: [cni.yaml]\npatches: [{target: {kind: DaemonSet}, patch: x}]",
	}.fs(), kustomize.options())
	assert.Equal(t, []lint.RenderRequest{{Tool: "kustomize", Folder: "cni"}}, kustomize.requests)
}

func overlays(production string) files {
	return files{
		"base/kustomization.yaml": "resources: [nodes.yaml]", "base/nodes.yaml": refused,
		"prod/kustomization.yaml": production,
	}
}

func TestAnOverlayIsBuiltInPlaceOfItsBase(t *testing.T) {
	for _, overlay := range []string{
		"resources: [../base]\npatches: [{target: {kind: ClusterConfig}, patch: x}]",
		"resources: [../base]\npatches: [{target: {name: shop}, patch: x}]",
		"resources: [../base]\npatches: [{target: {kind: '.*Config'}, patch: x}]",
		"resources: [../base]\nreplacements: [{targets: [{select: {name: shop}}]}]",
		"bases: [../base]\nnamePrefix: prod-",
	} {
		kustomize := rendering{output: sound}
		assert.Empty(t, problems(t, overlays(overlay).fs(), kustomize.options()), overlay)
		assert.Equal(t, []lint.RenderRequest{{Tool: "kustomize", Folder: "prod"}}, kustomize.requests)
	}
}

func TestAKustomizationThatLeavesNodesAloneKeepsTheirLines(t *testing.T) {
	kustomize := rendering{}
	options := kustomize.options()
	options.Paths = []string{"prod"}
	result, err := lint.Run(t.Context(), overlays("resources: [../base]\npatches: [{target: {kind: Deployment}, patch: x}]").fs(), options)
	require.NoError(t, err)
	assert.Empty(t, kustomize.requests)
	assert.ErrorContains(t, result.Err(), "base/nodes.yaml:4")
	assert.NotContains(t, result.Err().Error(), "nothing-checked")
}

func TestKustomizeMayLeaveItsFolderButNotTheRepository(t *testing.T) {
	for overlay, want := range map[string]bool{
		"resources: [../base/nodes.yaml]": true,
		"resources: [../base]":            false,
		"resources: [../../beside.yaml]":  false,
		"resources: [../base/nodes.yaml]\nsecretGenerator: [{files: [key=../../beside.yaml]}]": false,
	} {
		kustomize := rendering{output: sound}
		options := kustomize.options()
		options.Paths = []string{"repository/prod"}
		tree := files{
			"beside.yaml": refused, "repository/.git/HEAD": "", "repository/prod/kustomization.yaml": overlay + "\nnamePrefix: prod-",
			"repository/base/kustomization.yaml": "resources: [nodes.yaml]", "repository/base/nodes.yaml": refused,
		}
		_, err := lint.Run(t.Context(), tree.fs(), options)
		require.NoError(t, err)
		assert.Equal(t, []lint.RenderRequest{{Tool: "kustomize", Folder: "repository/prod", Unrestricted: want}}, kustomize.requests, overlay)
	}
}

func TestAFileThatAnOverlayBorrowsIsStillRead(t *testing.T) {
	kustomize := rendering{output: sound}
	tree := files{"prod/nodes.yaml": refused, "staging/kustomization.yaml": "resources: [../prod/nodes.yaml]\nnamePrefix: staging-"}
	result, err := lint.Run(t.Context(), tree.fs(), kustomize.options())
	require.NoError(t, err)
	assert.Len(t, kustomize.requests, 1)
	assert.ErrorContains(t, result.Err(), "prod/nodes.yaml:4")
}

func TestAnOverlayThatDoesNotParseIsNotRead(t *testing.T) {
	kustomize := rendering{err: errors.New("invalid Kustomization")}
	assert.Contains(t, problems(t, overlays("resources:\n\t- ../base").fs(), kustomize.options()), "prod/kustomization.yaml not-read")
}

func TestARemoteBaseIsNeverFetched(t *testing.T) {
	kustomize := rendering{}
	fsys := overlays("resources: [../base, 'https://example.test/nodes']\npatches: [{target: {kind: ClusterConfig}, patch: x}]").fs()
	assert.Contains(t, problems(t, fsys, kustomize.options()), "prod/kustomization.yaml not-read")
	assert.Empty(t, kustomize.requests)
}

func TestOnlyAPlaceholderThatDecidesASizeStopsTheSizing(t *testing.T) {
	group := func(fields string) files {
		return files{"a.tpl": "{{/* nodes */}}\n" + cluster + "nodeGroups:\n- name: web\n  instanceType: m5.large\n  " + fields + "\n"}
	}
	for _, harmless := range []string{
		"iam: {instanceRoleARN: {{ .role }}}", `labels: {team: "{{ index .teams "a" }}-x"}`, "tags:\n    {{- toYaml .tags | nindent 4 }}", "ssh: {publicKey: ${KEY}}",
	} {
		result, err := lint.Run(t.Context(), group(harmless).fs(), lint.Options{})
		require.NoError(t, err)
		assert.NoError(t, result.Err(), harmless)
		assert.Equal(t, 1, result.GroupsSized, harmless)
	}
	for fields, want := range map[string]string{
		"maxPodsPerNode: {{ .pods }}":                       "{{ .pods }}",
		"<<: ${MORE}":                                       "${MORE}",
		"kubeletExtraConfig: {{ .kubelet }}":                "{{ .kubelet }}",
		"{{- if .big }}\n  maxPodsPerNode: 9\n  {{- end }}": "unresolved-value",
		"{{ include \"more\" . }}":                          "unresolved-value",
	} {
		result, err := lint.Run(t.Context(), group(fields).fs(), lint.Options{})
		require.NoError(t, err)
		assert.ErrorContains(t, result.Err(), want, fields)
		assert.Zero(t, result.GroupsSized, fields)
	}
}

func TestAPlaceholderForAWholeRequirementStopsTheSizing(t *testing.T) {
	const requirements = "requirements: [{key: node.kubernetes.io/instance-type, operator: In, values: [m5.large]}, '${MORE}'], nodeClassRef"
	result, err := lint.Run(t.Context(), files{"a.yaml": strings.Replace(pool, "nodeClassRef", requirements, 1)}.fs(), lint.Options{})
	require.NoError(t, err)
	assert.ErrorContains(t, result.Err(), "${MORE}")
}
