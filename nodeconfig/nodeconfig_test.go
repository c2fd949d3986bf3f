package nodeconfig_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/testkit"
	"github.com/nodesize/nodesize/nodeconfig"
)

const (
	nodeConfig = "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n  "
	cluster    = "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: demo}\n"
	nodeClass  = "apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nmetadata: {name: default}\nspec:\n  "
	al2023     = nodeClass + "amiSelectorTerms: [{alias: al2023@latest}]\n  "
	nodePool   = "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {name: pool}\nspec:\n template:\n  spec:\n   nodeClassRef: {name: default}\n   requirements: "
)

func read(texts ...string) (*nodeconfig.Config, error) {
	var files []nodeconfig.File
	for i, text := range texts {
		files = append(files, nodeconfig.File{Name: fmt.Sprint("file", i), Content: strings.NewReader(text)})
	}
	return nodeconfig.Read(nil, files...)
}

// size gives m5.large to the groups that name no type, and returns the findings above info.
func size(t *testing.T, texts ...string) (nodes []nodesize.Node, findings []finding.Finding) {
	t.Helper()
	config, err := read(texts...)
	require.NoError(t, err)
	var patterns []string
	if len(config.Groups) > 0 && config.Groups[0].AnyType {
		patterns = []string{"m5.large"}
	}
	groups, err := config.Size(patterns...)
	if !errors.Is(err, nodeconfig.ErrNothingSized) {
		require.NoError(t, err)
	}
	all := config.Findings
	for _, g := range groups {
		nodes, all = append(nodes, g.Nodes...), append(all, g.Findings...)
	}
	for _, f := range all {
		if f.Severity != finding.Info {
			findings = append(findings, f)
		}
	}
	return nodes, findings
}

func summary(nodes []nodesize.Node) string {
	var parts []string
	for _, n := range nodes {
		parts = append(parts, fmt.Sprintf("%s %d %dMi %dGi", n.Instance.InstanceType, n.MaxPods, n.KubeReserved.MemoryBytes>>20, n.Capacity.EphemeralStorageBytes>>30+1))
	}
	return strings.Join(parts, ", ")
}

// Each node is "type, pods, reserved memory, volume", and each finding "id:line".
func TestFiles(t *testing.T) {
	const stock = "m5.large 29 574Mi 20Gi"
	managed := func(fields string) string { return cluster + "managedNodeGroups:\n- {name: a, " + fields + "}" }
	unmanaged := func(fields string) string { return cluster + "nodeGroups:\n- {name: a, " + fields + "}" }
	for name, c := range map[string]struct{ text, nodes, findings string }{
		"null deletes a key":      {nodeConfig + "kubelet: {config: {kubeReserved: {memory: null}}}", "m5.large 29 0Mi 20Gi", "reserved-memory-lags:4"},
		"a flag in two words":     {nodeConfig + "kubelet: {flags: [--max-pods 20]}", "m5.large 20 574Mi 20Gi", ""},
		"a flag in two items":     {nodeConfig + "kubelet: {flags: [--max-pods, 20]}", "m5.large 20 574Mi 20Gi", ""},
		"a misspelt flag":         {nodeConfig + "kubelet: {flags: [--maxPods=20]}", stock, "unknown-key:4"},
		"a misspelt key":          {nodeConfig + "kubelet:\n    config:\n      maxPod: 20", stock, "unknown-key:6"},
		"a misplaced key":         {nodeConfig + "kubelet:\n    maxPods: 20", stock, "unknown-key:5"},
		"a repeated key":          {nodeConfig + "kubelet:\n    config:\n      maxPods: 10\n      maxPods: 20", "m5.large 20 574Mi 20Gi", "setting-overridden:7"},
		"a quoted number":         {nodeConfig + `kubelet: {config: {maxPods: "20"}}`, "m5.large 20 574Mi 20Gi", "kubelet-refuses:4"},
		"an unquoted quantity":    {nodeConfig + "kubelet: {config: {kubeReserved: {cpu: 1}}}", stock, "kubelet-refuses:4"},
		"a bad quantity":          {nodeConfig + "kubelet: {config: {kubeReserved: {memory: 500MB}}}", "", "kubelet-refuses:4"},
		"an overflowing number":   {nodeConfig + "kubelet: {config: {maxPods: 4294967325}}", stock, "kubelet-refuses:4"},
		"Helm's placeholder":      {nodeConfig + "kubelet:\n    config:\n      maxPods: {{ .Values.pods }}", "", "unresolved-value:6"},
		"a placeholder for flags": {nodeConfig + "kubelet:\n    flags:\n    - --v=2 ${more}", "", "unresolved-value:6"},
		"one that is no setting":  {nodeConfig + "cluster:\n    name: ${name}\n  kubelet:\n    flags:\n    - --node-labels=a=${b}", stock, ""},
		"a misspelt kind":         {strings.Replace(nodeConfig, "NodeConfig", "NodeConfg", 1) + "kubelet: {}", stock, "invalid-setting:2"},
		"a kind in lower case":    {strings.Replace(nodeConfig, "NodeConfig", "nodeconfig", 1) + "kubelet: {}", stock, "invalid-setting:2"},
		"an older kind":           {"apiVersion: karpenter.sh/v1alpha5\nkind: Provisioner", "", "not-sized:2"},
		"an emoji in JSON":        {`{"apiVersion": "node.eks.aws/v1alpha1", "kind": "NodeConfig", "metadata": {"name": "\ud83d\ude00"}}`, stock, ""},
		"an AL2 script":           {"#!/bin/bash\n/etc/eks/bootstrap.sh demo --use-max-pods false", "m5.large 110 574Mi 20Gi", "pods-exceed-addresses:2 reserved-memory-lags:2"},

		"TOML's dotted keys":     {"settings.kubernetes.max-pods = 20", "m5.large 20 475Mi 20Gi", ""},
		"TOML's placeholder":     {"[settings.kubernetes]\nmax-pods = ${pods}", "", "unresolved-value:2"},
		"the kubelet's spelling": {"[settings.kubernetes]\nmaxPods = 20", stock, "unknown-key:2"},
		"one eviction signal":    {"[settings.kubernetes.eviction-hard]\n\"memory.available\" = \"5%\"", stock, "flag-drops-defaults:2"},

		"eksctl's defaults":       {managed("spot: true"), "m5.large 29 574Mi 80Gi", ""},
		"only a max":              {managed("maxSize: 1"), "m5.large 29 574Mi 80Gi", "scaling-range:5"},
		"a distribution":          {unmanaged("instancesDistribution: {instanceTypes: [t3.medium, m5.large]}, volumeSize: 30"), "t3.medium 17 442Mi 30Gi, m5.large 29 574Mi 30Gi", ""},
		"a selector":              {managed(`instanceSelector: {vCPUs: 2, memory: 8GiB, allow: "^m[56]i?\\."}`), "m5.large 29 574Mi 80Gi, m6i.large 29 574Mi 80Gi", ""},
		"an empty selection":      {managed("instanceSelector: {vCPUs: 3}"), "", "no-instance-types:5"},
		"Bottlerocket's pods":     {managed("amiFamily: Bottlerocket, maxPodsPerNode: 20"), "m5.large 20 475Mi 80Gi", ""},
		"Bottlerocket's settings": {unmanaged("amiFamily: Bottlerocket, bottlerocket: {settings: {kubernetes: {kube-reserved: {memory: 1Gi}}}}"), "m5.large 29 1024Mi 80Gi", ""},
		"extra config":            {unmanaged("kubeletExtraConfig: {kubeReserved: {memory: 1Gi}}"), "m5.large 29 1024Mi 80Gi", ""},
		"extra config, managed":   {managed("kubeletExtraConfig: {kubeReserved: {memory: 1Gi}}"), "m5.large 29 574Mi 80Gi", "unknown-key:5"},
		"a key one level down":    {managed("ssh: {volumeSize: 30}"), "m5.large 29 574Mi 80Gi", "unknown-key:5"},
		"AL2 is gone":             {managed("amiFamily: AmazonLinux2"), "m5.large 29 574Mi 80Gi", "ami-mismatch:5"},
		"Ubuntu":                  {managed("amiFamily: Ubuntu2404"), "", "not-sized:5"},
		"a custom AMI":            {managed("amiFamily: AmazonLinux2023, ami: ami-1, instanceType: m5.4xlarge"), "m5.4xlarge 234 2829Mi 80Gi", "not-sized:5"},
		"Auto Mode":               {cluster + "autoModeConfig: {enabled: true}", "", ""},
		"no groups":               {cluster, "", ""},
		"a later NodeConfig wins": {
			cluster + "managedNodeGroups:\n- name: a\n  maxPodsPerNode: 25\n  overrideBootstrapCommand: |\n    apiVersion: node.eks.aws/v1alpha1\n    kind: NodeConfig\n    spec: {kubelet: {config: {maxPods: 20}}}",
			"m5.large 20 574Mi 80Gi", "setting-overridden:6",
		},
		"the add-on in YAML": {
			managed("spot: true") + "\naddons:\n- name: vpc-cni\n  configurationValues: |\n    env:\n      AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG: \"true\"\n      ENABLE_PREFIX_DELEGATON: \"true\"",
			"m5.large 20 574Mi 80Gi", "unknown-key:11",
		},

		"the root volume":     {al2023 + "blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 30Gi}}, {deviceName: /dev/xvdb, rootVolume: true, ebs: {volumeSize: 50G}}]", "m5.large 29 574Mi 30Gi", "karpenter-mispredicts:4"},
		"the wrong volume":    {nodeClass + "amiFamily: Bottlerocket\n  blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 30Gi}}]", stock, "setting-ignored:6"},
		"EFA-only":            {al2023 + "networkInterfaces: [{networkCardIndex: 0, interfaceType: efa-only}, {networkCardIndex: 1, interfaceType: efa-only}]", "m5.large 20 574Mi 20Gi", "karpenter-mispredicts:4"},
		"a bad expression":    {al2023 + "kubelet: {maxPods: max_pods +}", "m5.large 0 574Mi 20Gi", "expression-rejected:6"},
		"user data's maxPods": {al2023 + "userData: |\n    apiVersion: node.eks.aws/v1alpha1\n    kind: NodeConfig\n    spec: {kubelet: {config: {maxPods: 20}}}", stock, "setting-overridden:9"},
		"a bare script":       {al2023 + "userData: |\n    echo applying NodeConfig\n    X=1", stock, ""},
		"TOML on AL2023":      {al2023 + "userData: |\n    [settings.kubernetes]\n    max-pods = 20", stock, "setting-ignored:6"},
		"Custom":              {nodeClass + "amiFamily: Custom\n  kubelet: {maxPods: 20}", "", "not-sized:5"},
		"Custom with user data": {
			nodeClass + "amiFamily: Custom\n  kubelet: {maxPods: 10}\n  userData: |\n    [settings.kubernetes]\n    max-pods = 20",
			"m5.large 20 475Mi 20Gi", "not-sized:5 setting-overridden:6 karpenter-mispredicts:9",
		},
		"a pool without its class": {nodePool + "[]", "", "not-sized:7"},
		"a List": {
			`{"apiVersion":"v1","kind":"List","items":[{"kind":"Pod"},{"apiVersion":"karpenter.k8s.aws/v1","kind":"EC2NodeClass","spec":{"amiFamily":"Windows2022"}}]}`,
			"m5.large 110 0Mi 50Gi", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			nodes, findings := size(t, c.text)
			var got []string
			for _, f := range findings {
				got = append(got, fmt.Sprintf("%s:%d", f.ID, f.Line))
				assert.Equal(t, "file0", f.File)
			}
			assert.Equal(t, c.nodes, summary(nodes))
			assert.Equal(t, c.findings, strings.Join(got, " "), findings)
		})
	}
}

func TestRequirements(t *testing.T) {
	const label = "{key: karpenter.k8s.aws/instance-"
	m5 := label + "family, operator: In, values: [m5]}, "
	for requirements, want := range map[string]string{
		m5 + label + "cpu, operator: Lt, values: ['4']}":                                                       "m5.large",
		m5 + label + "cpu, operator: Lte, values: ['4']}":                                                      "m5.large m5.xlarge",
		m5 + label + "memory, operator: Gt, values: ['262144']}":                                               "m5.24xlarge m5.metal",
		m5 + label + "cpu, operator: Gte, values: [96]}, " + label + "size, operator: NotIn, values: [metal]}": "m5.24xlarge",
		m5 + label + "cpu, operator: DoesNotExist}":                                                            "",
		label + "category, operator: In, values: [im]}, " + label + "generation, operator: In, values: ['4']}, " + label + "cpu, operator: In, values: ['2']}": "im4gn.large",
		// The vCPUs of cr1.8xlarge are unknown, so it meets no requirement on them.
		label + "size, operator: In, values: [8xlarge]}, " + label + "category, operator: In, values: [cr]}":                                                "cr1.8xlarge",
		label + "cpu, operator: NotIn, values: ['2']}, " + label + "category, operator: In, values: [cr]}":                                                  "",
		"{key: node.kubernetes.io/instance-type, operator: In, values: [m6g.large, m5.large]}, {key: kubernetes.io/arch, operator: NotIn, values: [amd64]}": "m6g.large",
		// AL2023 has no image for a1.
		label + "family, operator: In, values: [a1, m6g]}, " + label + "size, operator: In, values: [large]}, {key: kubernetes.io/arch, operator: Exists}": "m6g.large",
	} {
		config, err := read(nodePool+"["+requirements+"]", al2023)
		require.NoError(t, err)
		require.Len(t, config.Groups, 1)
		assert.Equal(t, want, strings.Join(config.Groups[0].InstanceTypes, " "), requirements)
	}

	config, err := read(nodePool+"["+m5+"{key: karpenter.k8s.aws/instance-colour, operator: Exists}]", al2023)
	require.NoError(t, err)
	assert.Contains(t, config.Groups[0].Findings[0].Message(), `"karpenter.k8s.aws/instance-colour" is not applied`)
}

func TestAFilterDoesNotChangeAManagedGroupsPods(t *testing.T) {
	config, err := read(cluster + "managedNodeGroups: [{name: a, instanceTypes: [t3.medium, m5.large]}]")
	require.NoError(t, err)
	groups, err := config.Size("m5.*")
	require.NoError(t, err)
	assert.Equal(t, "m5.large 17 574Mi 80Gi", summary(groups[0].Nodes))
}

func TestEksctlRemediesAreInEksctlsSyntax(t *testing.T) {
	_, findings := size(t, cluster+"nodeGroups: [{name: a, maxPodsPerNode: 110}]")
	require.Len(t, findings, 2)
	assert.Equal(t, "maxPodsPerNode: 29", findings[0].Remedy)
	nodes, findings := size(t, cluster+"nodeGroups: [{name: a, maxPodsPerNode: 110, "+findings[1].Remedy+"}]")
	assert.Equal(t, "m5.large 110 1465Mi 80Gi", summary(nodes))
	assert.Len(t, findings, 1)
}

func gzipped(t testing.TB, r io.Reader) string {
	t.Helper()
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := io.Copy(w, r)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return packed.String()
}

func samples(t testing.TB) (texts []string) {
	t.Helper()
	names, err := filepath.Glob("../testdata/ordinary/*")
	require.NoError(t, err)
	require.NotEmpty(t, names)
	for _, name := range names {
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		texts = append(texts, string(text))
	}
	return texts
}

func TestAFileIsTheSameHoweverItIsSaved(t *testing.T) {
	for _, text := range samples(t) {
		clean, findings := size(t, text)
		require.NotEmpty(t, clean)
		require.Empty(t, findings)
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		require.NoError(t, err)
		packed := gzipped(t, strings.NewReader(text))
		for _, saved := range []string{
			"\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"), "\n\n" + strings.TrimSpace(text), utf16, packed,
			base64.StdEncoding.EncodeToString([]byte(text)) + "\r\n", base64.StdEncoding.EncodeToString([]byte(packed)),
		} {
			nodes, findings := size(t, saved)
			assert.Equal(t, summary(clean), summary(nodes))
			assert.Empty(t, findings)
		}
	}
}

func TestUnreadableInput(t *testing.T) {
	aliases := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		aliases += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 8))
	}
	for _, c := range []struct{ text, want string }{
		{"", "no NodeConfig"},
		{"kind: Deployment", "no NodeConfig"},
		{nodeConfig + "kubelet: [", "yaml: line"},
		{nodeConfig + "kubelet:\n\tconfig: {}", "line 5: it is indented with a tab"},
		{"[settings\nx = 1", "line 1"},
		{"[package]\nname = 'x'", "no [settings] table"},
		{"Content-Type: multipart/mixed; boundary=X\n\n--X\n\nbody", "boundary line --X"},
		{nodeConfig + strings.Repeat("# comment\n", 1<<19), "limit of 4 MiB"},
		{gzipped(t, io.LimitReader(testkit.Endless(" "), 16<<20)), "limit of 4 MiB"},
		{"a: [" + strings.Repeat("1,", 1<<20) + "]", "lines, commas and list items"},
		{aliases, "each use of an alias"},
		{"a: &a [*a]", "nested beyond"},
		{"a: " + strings.Repeat("[", 500) + strings.Repeat("]", 500), "nested beyond"},
		{"a" + strings.Repeat(".a", 500) + " = 1", "nested beyond"},
	} {
		_, err := read(c.text)
		require.ErrorContains(t, err, c.want)
		require.ErrorContains(t, err, "file0")
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range samples(f) {
		f.Add(text)
	}
	f.Add(al2023 + "kubelet: {maxPods: 'min(max_pods, 9)', kubeReserved: {memory: max_pods}}\n  userData: |\n    [settings]\n    a = 1")
	f.Add(cluster + "addons: [{name: vpc-cni, configurationValues: '{\"env\": {\"MAX_ENI\": \"2\"}}'}]\nnodeGroups: [{instanceSelector: {memory: 8}}]")
	catalog, err := new(instanceinfo.Catalog).With(testkit.Type(f, "m5.large"), testkit.Type(f, "m7g.large"), testkit.Type(f, "cr1.8xlarge"))
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, text string) {
		config, err := nodeconfig.Read(catalog, nodeconfig.File{Name: "file", Content: strings.NewReader(text)})
		if err != nil {
			require.Less(t, len(err.Error()), 2000)
			return
		}
		groups, err := config.Size("*")
		if !errors.Is(err, nodeconfig.ErrNothingSized) {
			require.NoError(t, err)
		}
		for _, g := range groups {
			for _, n := range g.Nodes {
				require.LessOrEqual(t, n.Allocatable.MemoryBytes, n.Capacity.MemoryBytes)
				require.NotEmpty(t, n.Explain())
			}
		}
	})
}
