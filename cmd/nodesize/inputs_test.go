package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/finding"
)

// inFolderOf makes the working directory a new folder with these files.
func inFolderOf(t testing.TB, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		require.NoError(t, os.WriteFile(name, []byte(content), 0o600))
	}
}

// clusterOf returns an eksctl file with self-managed groups, each given as the inside of a flow map.
func clusterOf(groups ...string) string {
	file := "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: shop, version: \"1.32\"}\nnodeGroups:\n"
	for _, group := range groups {
		file += "  - {" + group + "}\n"
	}
	return file
}

const (
	plainGroup = "name: web, instanceType: m5.large"
	// An m5.large has addresses for 29 pods.
	crowdedGroup = plainGroup + ", maxPodsPerNode: 110"
	nodeConfig   = "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {kubelet: {config: {maxPods: 20}}}\n"
	defaultClass = `apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: default}
spec:
  role: nodes
  amiSelectorTerms: [{alias: al2023@latest}]
`
)

func poolOf(i int, requirements string) string {
	return fmt.Sprintf(`apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: pool-%d}
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements: [%s]
`, i, requirements)
}

func unrestrictedPools(count int) map[string]string {
	documents := []string{defaultClass}
	for i := range count {
		documents = append(documents, poolOf(i, ""))
	}
	return map[string]string{"pools.yaml": strings.Join(documents, "---\n")}
}

func filesOf(rows []nodeRow) []string {
	var files []string
	for _, row := range rows {
		files = append(files, filepath.ToSlash(row.File))
	}
	return files
}

func TestAFolderIsWalked(t *testing.T) {
	cluster := clusterOf(plainGroup)
	inFolderOf(t, map[string]string{
		"a.yaml": cluster, "envs/b.yml": cluster, "envs/app.yaml": "kind: Deployment\n: [", "README.md": "Write:\n```\n" + cluster + "```",
		".git/c.yaml": cluster, "node_modules/c.yaml": cluster, "envs/vendor/c.yaml": cluster, ".terraform/c.yaml": cluster,
	})
	for _, line := range []string{".", "-f .", "a.yaml envs", ". a.yaml ./envs/b.yml", "*.yaml envs/*.y*ml", "m5.* ."} {
		assert.Equal(t, []string{"a.yaml", "envs/b.yml"}, filesOf(sized(t, line)), line)
	}
	assert.Equal(t, []string{"envs/vendor/c.yaml"}, filesOf(sized(t, "envs/vendor")))
	assert.Equal(t, outcome{stderr: "2 files read, 2 groups sized, no findings.\n"}, cli("lint ."))
	assert.Contains(t, cli("size .").stdout, "web (a.yaml)")
}

func TestLinksLeadToFilesOnly(t *testing.T) {
	inFolderOf(t, map[string]string{"common/a.yaml": clusterOf(plainGroup), "env/empty.yaml": ""})
	for link, target := range map[string]string{
		"env/a.yaml": "../common/a.yaml", "env/loop": "..", "env/self.yaml": "self.yaml",
		"env/device.yaml": os.DevNull, "env/gone.yaml": "nowhere", "named": "common",
	} {
		if os.Symlink(target, link) != nil {
			t.Skip("links cannot be made here")
		}
	}
	assert.Equal(t, []string{"env/a.yaml"}, filesOf(sized(t, "env")))
	assert.Contains(t, cli("size env/a.yaml env/gone.yaml").stderr, "env/gone.yaml: no such file or folder")
	assert.Equal(t, []string{"named/a.yaml"}, filesOf(sized(t, "named")))
}

func TestOnlyAFileThatIsAskedForMustBeReadable(t *testing.T) {
	inFolderOf(t, map[string]string{"good.yaml": clusterOf(plainGroup), "broken.yaml": clusterOf("name: [")})
	o := cli("lint . -o json")
	assert.Equal(t, []string{"unreadable-file"}, idsOf(decoded[[]finding.Finding](t, o)))
	assert.Zero(t, o.status)
	for _, line := range []string{"broken.yaml", "broken.yaml m5.large", "good.yaml -f broken.yaml", "good.yaml broken.yaml"} {
		assert.Equal(t, 2, cli("lint "+line).status, line)
	}
}

func TestAFolderWithNothingAboutNodes(t *testing.T) {
	inFolderOf(t, map[string]string{"app.yaml": "kind: Deployment"})
	o := cli("lint . -o json --strict")
	assert.Equal(t, []string{"nothing-checked"}, idsOf(decoded[[]finding.Finding](t, o)))
	assert.Equal(t, 1, o.status)
	assert.Equal(t, 2, cli("lint app.yaml").status)
	assert.Contains(t, cli("size . m5.large").stderr, "no file is about nodes")
}

func TestAnArgumentIsReportedAsWhatItLooksLike(t *testing.T) {
	inFolderOf(t, map[string]string{"m5.large": "a stray file"})
	for _, path := range []string{"clustr.yaml", "k8s.yml", "envs/prod", "envz", "cluster.yam", "*.yaml"} {
		o := cli("lint", path)
		assert.Contains(t, o.stderr, path+": no such file or folder")
		assert.NotContains(t, o.stderr, "instance type")
	}
	for _, name := range []string{"m5.lage", "m5large", "zz99.12xlarge", "zz9*"} {
		assert.Contains(t, cli("lint", name).stderr, "instance type", name)
	}
	assert.Len(t, sized(t, "m5.large"), 1)
}

func TestTheProjectFile(t *testing.T) {
	inFolderOf(t, map[string]string{
		".nodesize.yaml": `
types: m5.large
settings: {kube-reserved: cpu=500m}
paths:
  - path: envs/prod/
    settings: {cni-prefix-delegation-enabled: true, kube-reserved: memory=2Gi}
  - path: "**/legacy-*.yaml"
    ignore: [pods-exceed-addresses]
  - {path: boot/big.yaml, types: [m5.4xlarge]}
  - {path: fixtures, skip: true}
`,
		"envs/prod/a.yaml": clusterOf(crowdedGroup), "envs/dev/a.yaml": clusterOf(crowdedGroup),
		"envs/dev/legacy-b.yaml": clusterOf(crowdedGroup), "fixtures/a.yaml": clusterOf(crowdedGroup),
		"boot/small.yaml": nodeConfig, "boot/big.yaml": nodeConfig,
		"own/.nodesize.yaml": "settings: {max-pods: 7}", "own/a.yaml": clusterOf(crowdedGroup),
	})
	var crowded []string
	for _, f := range decoded[[]finding.Finding](t, cli("lint . -o json")) {
		if f.ID == finding.PodsExceedAddresses {
			crowded = append(crowded, filepath.ToSlash(f.File))
		}
	}
	assert.Equal(t, []string{"envs/dev/a.yaml"}, crowded)

	reserved := func(line string) string {
		list := sized(t, line)[0].KubeReserved
		return list.Cpu().String() + " " + list.Memory().String()
	}
	assert.Equal(t, "500m 2Gi", reserved("envs/prod"))
	assert.Equal(t, "500m 3Gi", reserved("envs/prod --kube-reserved memory=3Gi"))
	assert.Equal(t, "70m 574Mi", reserved("boot/small.yaml m5.large --config="))
	assert.Equal(t, "70m 574Mi", reserved("m5.large"))
	assert.Equal(t, "500m 574Mi", reserved("m5.large --config .nodesize.yaml"))
	assert.Equal(t, 7, *sized(t, "own")[0].MaxPods)
	assert.Len(t, sized(t, "fixtures/a.yaml"), 1)

	rows := sized(t, "boot")
	assert.Equal(t, []string{"m5.4xlarge", "m5.large"}, []string{rows[0].InstanceType, rows[1].InstanceType})
	assert.Equal(t, "c5.large", sized(t, "boot/big.yaml c5.large")[0].InstanceType)
	assert.Equal(t, "m5.large", decoded[[]nodeRow](t, piped(nodeConfig, "size", "-", "-o", "json"))[0].InstanceType)

	t.Chdir("envs/prod")
	assert.Equal(t, "500m 2Gi", reserved("a.yaml"))
}

func TestWhatAProjectFileSaysInVainIsNoted(t *testing.T) {
	inFolderOf(t, map[string]string{
		".nodesize.yaml":   "paths: [{path: envs/prd/**, ignore: zero-pod}, {path: envs/*/a.yaml}, {path: '**/b'}]",
		"envs/prod/a.yaml": clusterOf(plainGroup),
	})
	notes := cli("lint . -o wide").stderr
	assert.Contains(t, notes, `"envs/prd" matches nothing`)
	assert.Equal(t, 1, strings.Count(notes, "matches nothing"))
	assert.Contains(t, notes, "Did you mean zero-pods?")
}

func TestABadProjectFileNamesTheCause(t *testing.T) {
	for content, want := range map[string]string{
		"setings: {}":                                 `line 1: unknown key "setings"; did you mean settings?`,
		"settings: {maxPods: 20}":                     "did you mean max-pods?",
		"paths: [{path: a, ignored: [x]}]":            "did you mean ignore?",
		"paths: [envs]":                               "needs a path",
		"paths: [{path: '[a'}]":                       "syntax error in pattern",
		"settings:\n  os: ubuntu":                     `line 2: os "ubuntu": must be one of`,
		"settings:\n  raid0:":                         "raid0 has no value",
		"settings: {kube-reserved: {cpu: 1}}":         "as its flag takes it",
		"settings: {volume-size: 100}":                "unit missing",
		"types: [m5.lage]":                            "nearest: m5.large",
		"paths: [" + strings.Repeat("a,", 1001) + "]": "limit of 1000",
		"types: [" + strings.Repeat("a,", 1001) + "]": "limit of 1000",
		"- a":                                   "must be a map",
		"types: m5.large\n---\ntypes: c5.large": "more than one",
		"types: m5.large\ntypes: c5.large":      "already defined",
		"# " + strings.Repeat("long ", 256<<10): "limit of 256 KiB",
	} {
		inFolderOf(t, map[string]string{".nodesize.yaml": content, "a.yaml": clusterOf(plainGroup)})
		o := cli("lint .")
		assert.Equal(t, 2, o.status, want)
		assert.Contains(t, o.stderr, "nodesize: .nodesize.yaml: ", want)
		assert.Contains(t, o.stderr, want)
	}
}

func TestAnInfoFindingThatGroupsShareIsPrintedOnce(t *testing.T) {
	pool := func(name string) string {
		return "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {name: " + name + "}\nspec: {template: {spec: {nodeClassRef: {kind: NodeClass, name: default}}}}"
	}
	inFolderOf(t, map[string]string{"a.yaml": pool("a"), "b.yaml": pool("b")})
	const finding = "Auto Mode's rules"
	table := cli("lint . m5.large").stdout
	assert.Equal(t, 1, strings.Count(table, finding))
	assert.Contains(t, table, "Also: b.yaml:4 (b)")
	assert.Equal(t, 2, strings.Count(cli("lint . m5.large -o csv").stdout, finding))
}

func TestNearnessDoesNotDependOnHowAPathIsWritten(t *testing.T) {
	inFolderOf(t, map[string]string{
		"envs/prod/pools/pool.yaml":    poolOf(1, "{key: node.kubernetes.io/instance-type, operator: In, values: [m5.large]}"),
		"envs/prod/classes/class.yaml": defaultClass + "  kubelet: {maxPods: 20}",
		"envs/dev/classes/class.yaml":  defaultClass + "  kubelet: {maxPods: 10}",
	})
	prod, err := filepath.Abs("envs/prod")
	require.NoError(t, err)
	t.Chdir(filepath.Join(prod, "pools"))
	for _, paths := range [][]string{
		{".", "../classes"}, {".", filepath.Join(prod, "classes")}, {filepath.Join(prod, "pools"), "../classes"},
		{".", "../../../envs/prod/classes"},
	} {
		rows := sized(t, "m5.large ../../dev/classes", paths...)
		assert.Equal(t, "pool.yaml", filepath.Base(rows[0].File), paths)
		assert.Equal(t, new(20), rows[0].MaxPods, paths)
	}
}

func TestAFileThatIsNamedTwiceIsReadOnce(t *testing.T) {
	inFolderOf(t, map[string]string{"k/pool.yaml": poolOf(1, ""), "k/class.yaml": defaultClass, "bad/a.yaml": clusterOf("name: [")})
	for _, line := range []string{"-f k -f k/class.yaml", "-f k/pool.yaml -f k/class.yaml -f ./k/class.yaml"} {
		assert.Equal(t, []string{"k/pool.yaml"}, filesOf(sized(t, "m5.large "+line)), line)
	}
	assert.Equal(t, 2, cli("lint -f bad -f bad/a.yaml").status, "it is still asked for")
}

func TestWhatIsPlainlyMeantButNotReadIsNoted(t *testing.T) {
	inFolderOf(t, map[string]string{
		"eks/terragrunt.hcl": `terraform { source = "tfr:///terraform-aws-modules/eks/aws?version=21.0.0" }`,
		"dns/main.tf":        `resource "aws_route53_zone" "main" {}`,
		"eks/.nodesize.yml":  "settings: {cni: overlay}",
	})
	o := cli("lint .")
	assert.Zero(t, o.status)
	assert.Contains(t, o.stdout, "terragrunt show -json plan | nodesize lint -")
	assert.Contains(t, o.stderr, ".nodesize.yml is not read")
	assert.Equal(t, []string{"nothing-checked"}, idsOf(decoded[[]finding.Finding](t, cli("lint dns -o json"))))
}

func TestATypeWithoutENILimitsIsAnErrorOnlyWhereItIsNamed(t *testing.T) {
	inFolderOf(t, map[string]string{"own.jsonl": `{"instanceType":"m5.box","vcpus":4,"memoryMiB":8192}`})
	for line, status := range map[string]int{
		"size m5.*": 0, "size m5.* --launcher managed": 0, "fit --cpu 1 m5.*": 0, "size m5.large m5.box": 1,
	} {
		o := cli(line + " --catalog own.jsonl -o wide")
		assert.Equal(t, status, o.status, line)
		assert.Contains(t, o.stdout, "m5.large", line)
		assert.Contains(t, o.stderr, "no ENI limits for m5.box", line)
	}
	assert.Len(t, sized(t, "m5.b* --catalog own.jsonl --os generic --cni overlay"), 1)
}

func TestAutoModeSaysWhichTypesItDoesNotLaunch(t *testing.T) {
	ofTypes := func(types string) string {
		return "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {name: web}\nspec:\n template:\n  spec:\n" +
			"   nodeClassRef: {group: eks.amazonaws.com, kind: NodeClass, name: default}\n" +
			"   requirements: [{key: node.kubernetes.io/instance-type, operator: In, values: [" + types + "]}]"
	}
	inFolderOf(t, map[string]string{"mixed.yaml": ofTypes("t3.small, m5.large"), "large.yaml": ofTypes("m5.large")})
	for line, status := range map[string]int{
		"t3.small --launcher auto-mode": 1, "m6g.medium --launcher auto-mode": 1, "mixed.yaml": 1,
		"t3.medium --launcher auto-mode": 0, "t3.small": 0, "large.yaml": 0, "m6g.* --launcher auto-mode": 0,
	} {
		o := cli("lint --strict " + line)
		assert.Equal(t, status, o.status, line)
		assert.Equal(t, status == 1, strings.Contains(o.stdout, "warning no-instance-types"), line)
	}
	assert.Len(t, sized(t, "mixed.yaml"), 1)
	fits := cli("fit --cpu 100m t3.* --launcher auto-mode").stdout
	assert.Contains(t, fits, "t3.medium")
	assert.NotContains(t, fits, "t3.small")
}

func TestAPoolWithNoTypeNamesTheRequirement(t *testing.T) {
	pool := poolOf(1, "{key: kubernetes.io/arch, operator: In, values: [amd64]}, {key: kubernetes.io/os, operator: In, values: [windows]}")
	inFolderOf(t, map[string]string{"pool.yaml": pool, "class.yaml": defaultClass})
	assert.Contains(t, cli("lint . -o wide").stdout, "on AL2023, none is left after that on kubernetes.io/os")
}
