package plan_test

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/internal/source"
	"github.com/nodesize/nodesize/plan"
)

const web = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 40
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
      - image: web
        resources:
          requests: {cpu: 1, memory: 4Gi}
`

func webWith(oldAndNew ...string) string { return strings.NewReplacer(oldAndNew...).Replace(web) }

func TestACountThatMayBeTooLowIsReported(t *testing.T) {
	const meshed = "---\n{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {istio-injection: enabled}}}\n"
	const item = "- {kind: Pod, spec: {containers: [{image: i}]}}\n"
	for text, want := range map[string]string{
		"":                                "holds no Kubernetes object",
		"Error: chart not found\n":        "holds no Kubernetes object",
		web + "Error: parse error\n":      "a render that failed",
		"apiVersion: v1\nitems:\n" + item: "cut short",
		web + web:                         "no `---` between them",
		"items:\n- spec: {containers: [{image: i}]}":                     "no kind",
		"kind: List\nmetadata: {continue: x}\nitems:\n" + item:           "continue token",
		"{apiVersion: argoproj.io/v1alpha1, kind: Application}":          "argocd app manifests",
		"{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease}":     "helm get manifest",
		"{apiVersion: kustomize.config.k8s.io/v1beta1, kind: Component}": "kustomize build",
		webWith("replicas", "replica"):                                   "Did you mean replicas?",
		webWith("resources", "resouces"):                                 "Did you mean resources?",
		webWith("requests", "Requests"):                                  "Did you mean requests?",
		webWith("  requests", "requests"):                                "its indentation",
		webWith("4Gi", "4096"):                                           "less than a megabyte",
		webWith("4Gi", "4096m"):                                          "less than a megabyte",
		webWith("labels: {", "annotations: {dapr.io/enabled: 'true', "):  "Dapr injects a sidecar",
		web + meshed: "Istio injects a sidecar into the pods of Deployment default/web",

		web:                              "",
		"WARNING: a: b\n" + web:          "",
		"kind: List\nitems: []":          "",
		webWith("4Gi", "1288490188800m"): "",
		webWith("app: web", "sidecar.istio.io/inject: 'false'") + meshed:                     "",
		webWith("  containers:", "  hostNetwork: true\n      containers:") + meshed:          "",
		"{kind: Pod, spec: {containers: [{image: i}]}, status: {phase: Running}}\n" + meshed: "",
	} {
		_, findings, err := readFiles(slices.Values([]plan.File{{Name: "in.yaml", Content: strings.NewReader(text)}}), "")
		require.NoError(t, err, text)
		if want == "" {
			assert.Empty(t, findings, text)
		} else if assert.Len(t, findings, 1, text) {
			assert.Contains(t, findings[0].Message(), want, text)
		}
	}
}

func TestContentDecidesWhatAFolderHolds(t *testing.T) {
	template := webWith("40", "{{ .Values.count }}")
	for name, c := range map[string]struct {
		files     map[string]string
		workloads int
		want      string
	}{
		"any name": {files: map[string]string{"web.manifest": web}, workloads: 1},
		"unrelated": {files: map[string]string{
			"README.md":          "# Shop\n\nApply these:\n\n```yaml\n" + web + "---\n" + web + "---\n" + web + "```\n",
			"main_test.go":       "package main\n\nconst input = `\n" + web + "`\n",
			"up.sh":              "#!/bin/sh\nkubectl apply -f - <<EOF\n" + web + "EOF\n",
			"tool":               "\x7fELF\x00\n" + web,
			"tsconfig.json":      "{\n // strict\n \"a\": 1}",
			"values.schema.json": `{"type": "array", "items": {"type": "string"}}`,
			"cut.json":           `{"a": [1, `,
			"large.yaml":         "a:\n" + strings.Repeat("  - {b: c}\n", 500_000),
			".gitkeep":           "",
		}},
		"after a large document": {
			files: map[string]string{"all.yaml": "a:\n" + strings.Repeat("  - {b: c}\n", 500_000) + "---\n" + web}, workloads: 1,
		},
		"templates": {
			files: map[string]string{"a.in": webWith("40", "$COUNT"), "b.yaml": "{% if web %}\n" + web, "c.yaml.j2": web, "d": template},
			want:  "The same holds for 3 more",
		},
		"a chart": {
			files: map[string]string{"shop/Chart.yaml": "name: shop", "shop/templates/a.yaml": template, "shop/templates/b/b.yaml": template},
			want:  "`helm template shop`",
		},
		"a kustomization": {
			files: map[string]string{"prod/kustomization.yaml": "resources: [a.yaml]", "prod/a.yaml": web}, workloads: 1,
			want: "`kustomize build prod`",
		},
		"an empty render": {files: map[string]string{"out.yaml": "\n", ".gitkeep": "", "off.yaml": "# kind: Pod\n"}, want: "a render that failed"},
		"kubectl's error": {files: map[string]string{"pods.json": "Error from server (Forbidden): pods is forbidden\n"}, want: "a render that failed"},
		"a failed render": {files: map[string]string{"out": "Error: chart not found\n"}, want: "a render that failed"},
	} {
		folder := fstest.MapFS{}
		for name, text := range c.files {
			folder[name] = &fstest.MapFile{Data: []byte(text)}
		}
		listing, err := (&source.Tree{FS: folder}).List(t.Context(), []string{"."})
		require.NoError(t, err)
		workloads, findings, err := readFiles(listing.Files(t.Context()), "")
		require.NoError(t, err, name)
		assert.Len(t, workloads, c.workloads, name)
		if c.want == "" {
			assert.Empty(t, findings, name)
		} else if assert.Len(t, findings, 1, name) {
			assert.Contains(t, findings[0].Message(), c.want, name)
		}
	}
}
