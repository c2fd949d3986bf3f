package nodeconfig_test

import (
	"encoding/base64"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/testkit"
	"github.com/nodesize/nodesize/maxpods"
	"github.com/nodesize/nodesize/nodeconfig"
)

var allRemedies = flag.Bool("all-remedies", false, "try every generated file, and not a sixth of them")

// trial is a file, and what is said of its nodes from outside.
type trial struct {
	text    string
	types   []string
	cni     maxpods.CNI
	kind    nodesize.CNIKind
	catalog *instanceinfo.Catalog
}

// troubles returns the warnings and errors.
func (c trial) troubles(t testing.TB) []finding.Finding {
	t.Helper()
	options := nodeconfig.Options{Catalog: c.catalog, Override: func(string) nodeconfig.Override {
		return nodeconfig.Override{Adjust: func(s *nodesize.Settings) {
			if c.cni != (maxpods.CNI{}) || c.kind != "" {
				s.CNI, s.CNIKind = c.cni, c.kind
			}
		}}
	}}
	config, err := options.Read(slices.Values([]nodeconfig.File{{Name: "file", Content: strings.NewReader(c.text)}}))
	require.NoError(t, err, c.text)
	var patterns []string
	if len(config.Groups) > 0 && config.Groups[0].AnyType {
		patterns = c.types
	}
	groups, err := config.Size(patterns...)
	if !errors.Is(err, nodeconfig.ErrNothingSized) {
		require.NoError(t, err)
	}
	all := config.Findings
	for _, g := range groups {
		all = append(all, g.Findings...)
	}
	return slices.DeleteFunc(all, func(f finding.Finding) bool { return f.Severity == finding.Info })
}

// check pastes each remedy alone, and then all of them, and returns them.
func (c trial) check(t *testing.T) []finding.Finding {
	t.Helper()
	before := c.troubles(t)
	var remedies []finding.Finding
	for _, f := range before {
		sameKind := func(other finding.Finding) bool { return other.ID == f.ID && other.RemedyAt == f.RemedyAt }
		if i := slices.IndexFunc(remedies, sameKind); i >= 0 && f.Remedy != "" {
			require.Equal(t, remedies[i].Remedy, f.Remedy, "one remedy serves all: %+v", c)
		} else if f.Remedy != "" {
			remedies = append(remedies, f)
		}
	}
	for _, f := range remedies {
		c.checkPasted(t, before, f)
	}
	if len(remedies) > 1 {
		// From the bottom up, so that the lines still hold.
		slices.SortStableFunc(remedies, func(a, b finding.Finding) int { return b.RemedyAt.Line - a.RemedyAt.Line })
		c.checkPasted(t, before, remedies...)
	}
	return remedies
}

func (c trial) checkPasted(t *testing.T, before []finding.Finding, remedies ...finding.Finding) {
	t.Helper()
	edited := c
	for _, f := range remedies {
		edited.text = paste(t, edited.text, f)
	}
	for _, now := range edited.troubles(t) {
		had := func(id finding.ID) bool {
			return slices.ContainsFunc(before, func(f finding.Finding) bool {
				return f.ID == id && f.Group == now.Group && (f.InstanceType == now.InstanceType || now.InstanceType == "")
			})
		}
		remains := slices.ContainsFunc(remedies, func(f finding.Finding) bool {
			return f.ID == now.ID && f.Group == now.Group && (f.ID != finding.SettingOverridden || f.Path == now.Path)
		})
		// That a node keeps most of its memory from pods shows only once its kubelet starts.
		isNew := !had(now.ID) && (now.ID != finding.UnusualSetting || !had(finding.KubeletRefuses))
		if remains || isNew {
			t.Fatalf("%v\nis there after pasting %q\ninto %+v\nwhich gave\n%s", now, remedies, c, edited.text)
		}
	}
}

func typeSets() [][]string {
	return [][]string{
		{"m5.large"}, {"t3.small"}, {"t3.large", "t3.micro"}, {"m5.xlarge", "m6i.large", "m6i.4xlarge"},
		{"m4.large", "m5.large"}, {"t3.nano", "m5.large", "m5.24xlarge"},
	}
}

// catalogOf spares each pool the labelling of every type that there is.
func catalogOf(t *testing.T, names []string) *instanceinfo.Catalog {
	t.Helper()
	var types []instanceinfo.InstanceInfo
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		types = append(types, testkit.Type(t, name))
	}
	catalog, err := new(instanceinfo.Catalog).With(types...)
	require.NoError(t, err)
	return catalog
}

func networks() []trial {
	return []trial{
		{}, {cni: maxpods.CNI{PrefixDelegation: true}}, {cni: maxpods.CNI{CustomNetworking: true}},
		{cni: maxpods.CNI{PodENI: true, MaxENI: 3}}, {kind: nodesize.CiliumENI}, {kind: nodesize.Overlay},
	}
}

func TestTheRemediesOfTheSampleFilesWork(t *testing.T) {
	hard, _ := filepath.Glob("../testdata/remedies/*")
	inputs, _ := filepath.Glob("../testdata/inputs/*.*[el]")
	require.NotEmpty(t, hard)
	for _, name := range slices.Concat(hard, inputs) {
		if filepath.Ext(name) == ".jsonl" {
			continue
		}
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		if slices.Contains(hard, name) {
			assert.NotEmpty(t, trial{text: string(text), types: []string{"m5.large"}}.check(t), name)
		}
		for i, c := range networks() {
			c.text, c.types = string(text), typeSets()[i]
			c.check(t)
		}
	}
}

func block(text string) string {
	const indent = "\n    "
	return "|" + indent + strings.ReplaceAll(text, "\n", indent) + "\n"
}

func inMIME(contentType, body string) string {
	return "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=\"B\"\n\n--B\nContent-Type: " + contentType + "\n\n" + body + "\n--B--\n"
}

const bootScript = "#!/bin/bash\n/etc/eks/bootstrap.sh demo"

// userDataSamples has some for each family.
func userDataSamples() map[string][]string {
	samples := map[string][]string{
		"Bottlerocket": {
			"[settings.kubernetes]\ncluster-name = 'a'", "[settings.kubernetes]\nmax-pods = 110",
			"[settings.kubernetes]\nmax-pods = 58\n[settings.kubernetes.kube-reserved]\ncpu = '100m'\nmemory = '300Mi'",
		},
		"AL2": {bootScript, bootScript + " --use-max-pods false --kubelet-extra-args '--max-pods=110'"},
	}
	for _, kubelet := range []string{
		`{}`, `{config: {maxPods: 110}}`, `{maxPodsExpression: "110"}`, `{maxPodsExpression: "max_pods * 2"}`,
		`{maxPodsExpression: "110", config: {maxPods: 110}}`, `{config: {kubeReserved: {memory: 300Mi}}}`,
		`{flags: [--max-pods=110]}`, `{flags: ["--kube-reserved=cpu=100m"], config: {maxPods: 58}}`,
	} {
		samples["AL2023"] = append(samples["AL2023"], nodeConfig+"kubelet: "+kubelet)
	}
	return samples
}

// generatedFiles have TYPES where their types go.
func generatedFiles() []string {
	const pool = "---\n" + nodePool + "[{key: node.kubernetes.io/instance-type, operator: In, values: TYPES}]\n"
	var files []string
	inEksctl := func(fields string) {
		files = append(files,
			cluster+"nodeGroups:\n- name: a\n  instancesDistribution: {instanceTypes: TYPES}\n  "+fields,
			cluster+"managedNodeGroups:\n- name: a\n  instanceTypes: TYPES\n  "+fields)
	}
	for _, family := range []string{"AmazonLinux2023", "AmazonLinux2", "Bottlerocket", "WindowsServer2022CoreContainer"} {
		for _, fields := range []string{
			"", "maxPodsPerNode: 110", "ami: ami-1", "kubeletExtraConfig: {maxPods: 110, kubeReserved: {memory: 300Mi}}",
			"bottlerocket: {settings: {kubernetes: {max-pods: 110, kube-reserved: {memory: 300Mi}}}}",
		} {
			inEksctl("amiFamily: " + family + "\n  " + fields)
		}
	}
	for _, family := range []string{"Bottlerocket", "AL2", "AL2023"} { // in one order, since the test takes every sixth
		samples := userDataSamples()[family]
		class := nodeClass + "amiSelectorTerms: [{alias: " + strings.ToLower(family) + "@latest}]\n  "
		for _, kubelet := range []string{"{}", "{maxPods: 110}", `{maxPods: "max_pods * 2"}`, "{kubeReserved: {cpu: 100m, memory: 300Mi}}"} {
			files = append(files, class+"kubelet: "+kubelet+"\n"+pool)
		}
		for _, text := range samples {
			files = append(files, text, inTemplate(family, text, ""), inTemplate(family, text, "ImageId: ami-1"),
				class+"userData: "+block(text)+pool,
				nodeClass+"amiFamily: Custom\n  amiSelectorTerms: [{id: ami-1}]\n  userData: "+block(text)+pool)
			if family == "AL2" {
				inEksctl("amiFamily: AmazonLinux2\n  ami: ami-1\n  overrideBootstrapCommand: " + block(text))
			}
			if family == "AL2023" {
				files = append(files, inMIME("application/node.eks.aws", text))
				inEksctl("overrideBootstrapCommand: " + block(text))
			}
		}
		files = append(files, inTemplate(family, "", ""))
	}
	inEksctl("maxPodsPerNode: 110\n  overrideBootstrapCommand: " + block(nodeConfig+`kubelet: {maxPodsExpression: "110"}`))
	return append(files, inTemplate("AL2023", "#!/bin/bash\necho", ""))
}

// inTemplate returns a managed group whose launch template has this user data.
func inTemplate(family, text, image string) string {
	if strings.HasPrefix(text, "apiVersion") {
		text = inMIME("application/node.eks.aws", text)
	}
	if text != "" {
		text = "UserData: " + base64.StdEncoding.EncodeToString([]byte(text))
	}
	amiType := map[string]string{"AL2023": "AL2023_x86_64_STANDARD", "AL2": "AL2_x86_64", "Bottlerocket": "BOTTLEROCKET_x86_64"}[family]
	if image != "" {
		amiType = "CUSTOM"
	}
	return fmt.Sprintf(`Resources:
  Template:
    Type: AWS::EC2::LaunchTemplate
    Properties:
      LaunchTemplateData:
        KeyName: key
        %s
        %s
  Group:
    Type: AWS::EKS::Nodegroup
    Properties: {ClusterName: demo, AmiType: %s, InstanceTypes: TYPES, LaunchTemplate: {Id: {Ref: Template}}}
`, text, image, amiType)
}

func TestTheRemediesOfGeneratedFilesWork(t *testing.T) {
	var advice []string
	catalog := catalogOf(t, slices.Concat(typeSets()...))
	for i, text := range generatedFiles() {
		for j, c := range networks() {
			for k, types := range typeSets() {
				if (i+j+k)%6 != 0 && !*allRemedies {
					continue
				}
				c.types, c.catalog = types, catalog
				c.text = strings.ReplaceAll(text, "TYPES", "["+strings.Join(c.types, ", ")+"]")
				for _, f := range c.check(t) {
					advice = append(advice, f.Advice)
				}
			}
		}
	}
	t.Logf("%d remedies were pasted", len(advice))
	for _, form := range []string{
		"spec: kubelet: {config: {maxPods", "spec: kubelet: {maxPodsExpression", "NodeConfig's flags", "name: --kube-reserved",
		"settings.kubernetes.max-pods", "user data's tables", "kubelet: {maxPods: 29", `kubelet: {maxPods: "min(`,
		"11 * max_pods + 255", "maxPodsPerNode", "kubeletExtraConfig", "bottlerocket: {", "overrideBootstrapCommand",
		"script's arguments", "MIME part", "and with user data",
	} {
		given := slices.ContainsFunc(advice, func(text string) bool { return strings.Contains(text, form) })
		assert.True(t, given, "no remedy has the form %s", form)
	}
}

func TestWhatEachGroupIsAdvised(t *testing.T) {
	pool := func(name, types string) string {
		return "\n---\n" + strings.Replace(nodePool, "pool", name, 1) + "[{key: node.kubernetes.io/instance-type, operator: In, values: " + types + "}]"
	}
	prefixes := maxpods.CNI{PrefixDelegation: true}
	for name, test := range map[string]struct {
		trial
		advice    string
		hasRemedy bool
	}{
		// m5.large has 3 ENIs of 10 addresses, so 29 pods, and m5.xlarge 58.
		"the lowest of all the pools of a class": {
			trial{text: al2023 + "kubelet: {maxPods: 100}" + pool("a", "[m5.xlarge]") + pool("b", "[m5.large]")},
			"kubelet: {maxPods: 29}", true,
		},
		"an expression where a number would waste the large types": {
			trial{text: al2023 + "kubelet: {maxPods: 100}" + pool("a", "[m5.4xlarge, t3.small]")},
			`NodeClassCEL on, set this in the EC2NodeClass's spec: kubelet: {maxPods: "min(default_enis * (ips_per_eni - 1) + 2, 100)"}`, true,
		},
		"no flag that gives a type fewer pods than Karpenter expects": {
			trial{text: al2023 + userData(nodeConfig+"kubelet: {flags: [--max-pods=110]}") + pool("a", "[m5.large, m5.xlarge]")},
			"remove the number for max pods", false,
		},
		"two steps are no remedy": {
			trial{text: nodeConfig + "kubelet: {config: {maxPods: 110}}", types: []string{"t3.small", "m5.4xlarge"}},
			`remove the number for max pods; and set this in the NodeConfig's spec: kubelet: {maxPodsExpression: "max_pods < 110 ? max_pods : 110"}`, false,
		},
		"a split where the small type cannot spare the memory": {
			trial{text: cluster + "nodeGroups: [{name: a, maxPodsPerNode: 30, instancesDistribution: {instanceTypes: [t3.micro, t3.medium]}}]", cni: prefixes},
			"split the group by size: a value that serves the other types does not suit t3.micro", false,
		},
		"the same for the alternatives of a file without types": {
			trial{text: nodeConfig + "kubelet: {config: {maxPods: 100}}", types: []string{"m5.xlarge", "m5.large"}},
			"kubelet: {config: {maxPods: 29}}", true,
		},
		"no key that eksctl would refuse": {
			trial{text: strings.Replace(cluster, "demo", `demo, version: "1.32"`, 1) + "managedNodeGroups: [{name: a, amiFamily: AmazonLinux2}]", cni: prefixes},
			"has no field for reservations", false,
		},
	} {
		found := test.troubles(t)
		first := found[slices.IndexFunc(found, func(f finding.Finding) bool { return f.Setting != "" })]
		assert.Contains(t, first.Advice, test.advice, name)
		assert.Equal(t, test.hasRemedy, first.Remedy != "", name)
	}
}

func TestAGroupWhoseTypesWereChangedGetsItsOwnRemedy(t *testing.T) {
	pool := nodePool + "[{key: node.kubernetes.io/instance-type, operator: In, values: [m5.xlarge]}]"
	config, err := read(al2023+"kubelet: {maxPods: 100}", pool, strings.Replace(pool, "pool", "other", 1))
	require.NoError(t, err)
	config.Groups[1].InstanceTypes = []string{"m5.large"}
	groups, err := config.Size()
	require.NoError(t, err)
	assert.Equal(t, "kubelet: {maxPods: 58}", groups[0].Findings[0].Remedy)
	assert.Equal(t, "kubelet: {maxPods: 29}", groups[1].Findings[0].Remedy)
	assert.Equal(t, finding.Location{File: "file0", Path: "spec", Line: 4}, groups[1].Findings[0].RemedyAt)
}

func BenchmarkRemediesOfManyPools(b *testing.B) {
	text := al2023 + "kubelet: {maxPods: 110}"
	for i := range 100 {
		text += "\n---\n" + strings.Replace(nodePool, "pool", fmt.Sprint("pool", i), 1) + "[]"
	}
	for b.Loop() {
		trial{text: text}.troubles(b)
	}
}

func TestAManagedGroupOnAL2023IsNotAdvisedToMoveToIt(t *testing.T) {
	for _, text := range []string{
		`{"nodegroup": {"nodegroupName": "a", "amiType": "AL2023_x86_64_STANDARD", "instanceTypes": ["m5.large"]}}`,
		"Resources: {A: {Type: 'AWS::EKS::Nodegroup', Properties: {AmiType: AL2023_x86_64_STANDARD, InstanceTypes: [m5.large]}}}",
		cluster + "managedNodeGroups: [{name: a, amiFamily: AmazonLinux2023}]",
	} {
		found := trial{text: text, cni: maxpods.CNI{PrefixDelegation: true}}.troubles(t)
		require.Len(t, found, 1, text)
		assert.Equal(t, finding.ReservedMemoryLags, found[0].ID, text)
		assert.NotContains(t, found[0].Advice, "AL2023", text)
		assert.Contains(t, found[0].Remedy, "1465Mi", text) // 11 × 110 + 255
	}
}
