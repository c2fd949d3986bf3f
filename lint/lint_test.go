package lint_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/lint"
)

const (
	cluster    = "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: shop, region: us-west-2, version: '1.34'}\n"
	sound      = cluster + "nodeGroups: [{name: web, instanceType: m5.large}]\n"
	refused    = cluster + "nodeGroups: [{name: api, instanceType: m5.large, kubeletExtraConfig: {kubeReserved: {memory: 100Gi}}}]\n"
	nodeConfig = "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {kubelet: {maxPodsExpression: max_pods - 9}}\n"
	pool       = "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {name: general}\nspec: {template: {spec: {nodeClassRef: {name: default}}}}\n"
	unrelated  = "apiVersion: v1\nkind: ConfigMap\n"
)

type files map[string]string

func (f files) fs() fs.FS {
	all := fstest.MapFS{}
	for name, content := range f {
		all[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return all
}

func indented(text string) string {
	return "    " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n    ") + "\n"
}

// problems lists the warnings and errors as "file id".
func problems(t *testing.T, fsys fs.FS, options lint.Options) (found []string) {
	t.Helper()
	result, err := lint.Run(t.Context(), fsys, options)
	require.NoError(t, err)
	for _, f := range result.Findings {
		if f.Severity >= finding.Warning {
			found = append(found, fmt.Sprintf("%s %s", f.File, f.ID))
		}
	}
	return found
}

func TestErrIsNilOnlyWhenNodesWereCheckedAndAreSound(t *testing.T) {
	for name, c := range map[string]struct {
		files files
		types []string
		want  string
	}{
		"a finding":           {files{"a": nodeConfig}, []string{"c7g.medium"}, "expression-falls-back"},
		"no file":             {nil, []string{"m5.large"}, "nothing-checked"},
		"no file about nodes": {files{"a": unrelated}, nil, "nothing-checked"},
		"no group":            {files{"a": cluster}, nil, "nothing-checked"},
		"no type":             {files{"a": nodeConfig}, nil, "nothing-checked"},
		"no such type in use": {files{"a": sound}, []string{"c5.large"}, "nothing-checked"},
		"a misspelt type":     {files{"a": nodeConfig}, []string{"m5.lage"}, "m5.large"},
		"an unseen class":     {files{"a": pool}, nil, "not-sized"},
		"a small subnet": {files{"a": cluster + "vpc: {cidr: 10.0.0.0/24}\n" +
			"managedNodeGroups: [{name: web, instanceType: m5.large, desiredCapacity: 20}]\n"}, nil, "subnet-too-small"},
	} {
		result, err := lint.Run(t.Context(), c.files.fs(), lint.Options{Types: c.types})
		assert.ErrorContains(t, cmp.Or(err, result.Err()), c.want, name)
	}
	result, err := lint.Run(t.Context(), files{"a": sound, "b": unrelated}.fs(), lint.Options{})
	require.NoError(t, err)
	assert.NoError(t, result.Err())
	assert.Equal(t, &lint.Result{FilesRead: 1, Groups: 1, GroupsSized: 1}, result)
}

func TestNodesInAFormThatIsNotReadAreReportedOnce(t *testing.T) {
	for want, form := range map[string]files{
		"terragrunt plan": {"terragrunt.hcl": "inputs = {\n  eks_managed_node_groups = {\n web = { instance_types = [\"m5.large\"] } }\n}"},
		"jsonnet FILE": {
			"a.jsonnet": "{ apiVersion: 'karpenter.sh/v1', kind: 'NodePool', spec: { weight: 1 + 1 } }",
			"b.jsonnet": "{ apiVersion: 'karpenter.sh/v1', kind: 'NodePool', spec: { weight: 2 } }",
		},
		"cue export":               {"pool.cue": "pool: {\n apiVersion: \"karpenter.sh/v1\"\n kind: \"NodePool\"\n}"},
		"a program that calls EKS": {"nodes.py": "boto3.client('eks').create_nodegroup(instanceTypes=['m5.large'])"},
		"a Pulumi program":         {"Pulumi.yaml": "name: x", "src/index.ts": "import * as eks from \"@pulumi/eks\";\nnew eks.ManagedNodeGroup(\"web\", {});"},
		"cdk synth":                {"app.py": "from aws_cdk import aws_eks as eks\ncluster.add_nodegroup_capacity(\"web\")"},
		"Cluster API":              {"a.yaml": "apiVersion: infrastructure.cluster.x-k8s.io/v1beta2\nkind: AWSMachinePool\nspec: {{ .spec }}\n  x: y"},
		"Crossplane":               {"a.yaml": "kind: Composition\nbase:\n  apiVersion: eks.aws.upbound.io/v1beta1\n  kind: NodeGroup"},
		"a script":                 {"up": "#!/bin/sh\neksctl create nodegroup --cluster shop --node-type m5.large\n"},
		"a Makefile":               {"Makefile": "up: keys\n\teksctl create nodegroup --cluster shop --node-type m5.large\n"},
		"a CI job":                 {"ci.yml": "steps:\n  - run: aws eks create-nodegroup --instance-types m5.large\n"},
		"ytt -f":                   {"a.yaml": "#@ load('@ytt:data', 'data')\n---\n" + cluster + "nodeGroups: #@ data.values.groups\n"},
		"OpenShift":                {"a.yaml": "apiVersion: machine.openshift.io/v1beta1\nkind: MachineSet\nspec: {value: {kind: AWSMachineProviderConfig}}"},
		"what it renders to":       {"flux.yaml": "kind: Kustomization\nspec: {patches: [{target: {kind: EC2NodeClass}, patch: x}]}"},
		"a chart's values":         {"argo.yaml": "kind: Application\nhelm:\n  values: |\n    nodePools:\n      general: {types: [m5.large]}\n"},
		"-f VALUES":                {"prod.yaml": "karpenter:\n  nodePools:\n    general: {types: [m5.large]}\n"},
		"another document":         {"release.yaml": unrelated + "---\nkind: Application\nspec:\n  values: |\n" + indented(pool)},
	} {
		all := maps.Clone(form)
		all["good.yaml"] = sound
		result, err := lint.Run(t.Context(), all.fs(), lint.Options{})
		require.NoError(t, err)
		require.Len(t, result.Findings, 1, want)
		assert.Equal(t, finding.NotRead, result.Findings[0].ID, want)
		assert.Contains(t, result.Findings[0].Message(), want)
	}
}

func TestAFileThatIsReadInPartIsNotCalledRead(t *testing.T) {
	result, err := lint.Run(t.Context(), files{"all.yaml": sound + "---\nkind: HelmRelease\nspec:\n  extra:\n" + indented(pool)}.fs(), lint.Options{})
	require.NoError(t, err)
	assert.Equal(t, []int{0, 1, 1}, []int{result.FilesRead, result.FilesNotRead, result.GroupsSized})
	assert.ErrorContains(t, result.Err(), "all.yaml:8 spec.extra: warning not-read")
}

func TestWhatOnlyMentionsNodesGivesNothing(t *testing.T) {
	assert.Empty(t, problems(t, files{
		"good.yaml":    sound,
		"README.md":    "# Nodes\n\n```yaml\n" + pool + "```\n\n    eksctl create nodegroup --node-type m5.large\n",
		"howto.txt":    "To add a pool, apply this file.\n\n" + pool,
		"pool_test.go": "package x\n\nconst pool = `" + pool + "`\n",
		"crd.yaml":     "kind: CustomResourceDefinition\nspec: {group: karpenter.sh, names: {kind: NodePool}, nodePools: {example: m5.large}}",
		"rbac.yaml":    "kind: ClusterRole\nrules: [{apiGroups: [karpenter.sh], resources: [nodepools]}]",
		"app.yaml":     "kind: Deployment\nspec: {nodeSelector: {karpenter.sh/nodepool: general}}",
		"sync.yaml":    "kind: Kustomization\nspec: {healthChecks: [{apiVersion: karpenter.sh/v1, kind: NodePool, name: general}]}",
		"gke.yaml":     "nodePools: [{name: a, machineType: e2-standard-4}]",
		"mise.toml":    "[settings]\nexperimental = true\n",
		"logo.png":     "\x89PNG\x00\x00",
	}.fs(), lint.Options{}))
}

func TestANameNeverKeepsAFileFromBeingRead(t *testing.T) {
	for _, name := range []string{"prod.yaml.envsubst", "nodes.conf", "cluster", "vendor/bad.yaml"} {
		fsys, want := files{"good.yaml": sound, name: refused}.fs(), []string{name + " kubelet-refuses"}
		first, _, _ := strings.Cut(name, "/")
		assert.Equal(t, want, problems(t, fsys, lint.Options{Paths: []string{"good.yaml", first}}))
		if first != "vendor" {
			assert.Equal(t, want, problems(t, fsys, lint.Options{}))
		}
	}
}

// Each file of the test data that gives a group when it is named gives the same when it is met in a folder.
func TestWhatIsReadWhenNamedIsReadInAFolder(t *testing.T) {
	all := files{
		"quoted.toml": "[settings]\n[settings.\"kubernetes\"]\nmax-pods = 20\n",
		"inline.toml": "[settings]\nkubernetes = { max-pods = 20 }\n",
		"relative.sh": "#!/bin/bash\ncd /etc/eks && ./bootstrap.sh shop\n",
		"slip.yaml":   strings.Replace(sound, "eksctl.io", "eksctl.oi", 1),
		"array.json":  `[{"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": {"name": "a"}}]`,
	}
	testdata := os.DirFS("../testdata")
	for _, pattern := range []string{"inputs/*", "remedies/*", "ordinary/*", "aws/*.*", "terraform/*.json"} {
		names, err := fs.Glob(testdata, pattern)
		require.NoError(t, err)
		for _, name := range names {
			content, _ := fs.ReadFile(testdata, name)
			all[path.Base(name)] = string(content)
		}
	}
	compared := 0
	for _, name := range slices.Sorted(maps.Keys(all)) {
		fsys := files{name: all[name]}.fs()
		named, err := lint.Run(t.Context(), fsys, lint.Options{Paths: []string{name}, Types: []string{"m5.large"}})
		if err != nil || named.Groups == 0 {
			continue
		}
		found, err := lint.Run(t.Context(), fsys, lint.Options{Types: []string{"m5.large"}})
		require.NoError(t, err, name)
		assert.Equal(t, named.GroupsSized, found.GroupsSized, name)
		assert.Equal(t, named.Groups, found.Groups, name)
		compared++
	}
	assert.Greater(t, compared, 20)
}

func TestAGroupAfterTheFirstFourMiBIsReadOrReported(t *testing.T) {
	manyDocuments := strings.Repeat(unrelated+"data: {a: "+strings.Repeat("x", 1000)+"}\n---\n", 5000)
	assert.Equal(t, []string{"all.yaml kubelet-refuses"}, problems(t, files{"all.yaml": manyDocuments + refused}.fs(), lint.Options{}))

	oneDocument := "items:\n  a:\n" + strings.Repeat("    - "+strings.Repeat("x", 1000)+"\n", 5000)
	assert.Equal(t, []string{"all.yaml unreadable-file"},
		problems(t, files{"good.yaml": sound, "all.yaml": oneDocument + "  b:\n" + indented(pool)}.fs(), lint.Options{}))
	assert.Empty(t, problems(t, files{"good.yaml": sound, "all.yaml": oneDocument}.fs(), lint.Options{}))
}

func TestEachNamedFolderMustBeOfUse(t *testing.T) {
	const class = "apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nmetadata: {name: default}\nspec: {amiSelectorTerms: [{alias: al2023@latest}]}\n"
	fsys := files{"pools/a": pool, "classes/a": class, "apps/a": unrelated}.fs()
	assert.Equal(t, []string{"apps nothing-checked"},
		problems(t, fsys, lint.Options{Paths: []string{"pools", "classes", "apps"}, Types: []string{"m5.large"}}))
}

func TestOptionsActAsTheFlagsDo(t *testing.T) {
	fsys := files{"repo/a.yaml": sound, "repo/b/c.yaml": refused, ".nodesize.yaml": "paths: [{path: repo/b, skip: true}]"}.fs()
	options := lint.Options{WorkingFolder: "repo", Settings: []lint.Setting{{Name: "max-pods", Value: "110"}}}
	assert.Contains(t, problems(t, fsys, options), "a.yaml pods-exceed-addresses")

	options.Ignore = []finding.ID{finding.PodsExceedAddresses, finding.ReservedMemoryLags}
	assert.Empty(t, problems(t, fsys, options))
	options.Config = new("")
	assert.Contains(t, problems(t, fsys, options), "b/c.yaml kubelet-refuses")

	_, err := lint.Run(t.Context(), fsys, lint.Options{Settings: []lint.Setting{{Name: "max-pod", Value: "1"}}})
	assert.ErrorContains(t, err, `"max-pod" is not a setting`)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = lint.Run(ctx, fsys, lint.Options{})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestAFoldedFindingKeepsItsOtherTypesInJSON(t *testing.T) {
	text, err := json.Marshal(lint.Finding{Finding: finding.ZeroPods.At(finding.Location{}, "None"), More: 7, Others: []string{"m5.large"}})
	require.NoError(t, err)
	assert.Contains(t, string(text), `"message":"None.","more":7,"others":["m5.large"]}`)
}
