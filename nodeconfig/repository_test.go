package nodeconfig_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/nodeconfig"
)

// repository holds the text of each file that is met in a folder.
type repository map[string]string

func (r repository) read(t *testing.T, options nodeconfig.Options) *nodeconfig.Config {
	t.Helper()
	var files []nodeconfig.File
	for _, name := range slices.Sorted(maps.Keys(r)) {
		files = append(files, nodeconfig.File{Name: name, Content: strings.NewReader(r[name]), Found: true})
	}
	config, err := options.Read(slices.Values(files))
	require.NoError(t, err)
	return config
}

// lint returns the nodes, and each finding above info as "file:line severity id".
func (r repository) lint(t *testing.T, options nodeconfig.Options) (nodes string, findings []string) {
	t.Helper()
	config := r.read(t, options)
	groups, err := config.Size("m5.large")
	if !errors.Is(err, nodeconfig.ErrNothingSized) {
		require.NoError(t, err)
	}
	all, sized := config.Findings, []nodesize.Node{}
	for _, g := range groups {
		sized, all = append(sized, g.Nodes...), append(all, g.Findings...)
	}
	for _, f := range all {
		if f.Severity != finding.Info {
			findings = append(findings, fmt.Sprintf("%s:%d %s %s", f.File, f.Line, f.Severity, f.ID))
		}
	}
	return summary(sized), findings
}

const anyPool = nodePool + "[]"

func classWithPods(pods int) string { return fmt.Sprintf("%skubelet: {maxPods: %d}", al2023, pods) }

func TestAPoolTakesTheNearestClass(t *testing.T) {
	// Each nearer class has more pods, and takes the place of those before it.
	files := repository{"envs/prod/pools/pool.yaml": anyPool}
	for i, name := range []string{"other/deep/class.yaml", "class.yaml", "envs/staging/class.yaml", "envs/prod/class.yaml", "envs/prod/pools/class.yaml"} {
		files[name] = classWithPods(i + 1)
		nodes, findings := files.lint(t, nodeconfig.Options{})
		assert.True(t, strings.HasPrefix(nodes, fmt.Sprintf("m5.large %d ", i+1)), "%s: %s", name, nodes)
		assert.Empty(t, findings)
	}
	files["envs/prod/pools/pool.yaml"] += "\n---\n" + classWithPods(9)
	nodes, _ := files.lint(t, nodeconfig.Options{})
	assert.True(t, strings.HasPrefix(nodes, "m5.large 9 "), nodes)
}

func TestATieIsAFindingAndNoGuess(t *testing.T) {
	files := repository{"pool.yaml": anyPool, "a/class.yaml": classWithPods(10), "b/class.yaml": classWithPods(20)}
	_, findings := files.lint(t, nodeconfig.Options{})
	assert.Equal(t, []string{"pool.yaml:7 warning duplicate-name"}, findings)
	assert.True(t, files.read(t, nodeconfig.Options{}).Groups[0].SizedElsewhere)
}

func TestAPoolTakesTheNearestClustersCNI(t *testing.T) {
	const prefixes = cluster + `addons: [{name: vpc-cni, configurationValues: '{"env": {"ENABLE_PREFIX_DELEGATION": "true"}}'}]`
	config := repository{"a/cluster.yaml": prefixes, "a/k/class.yaml": al2023, "b/cluster.yaml": cluster, "b/k/class.yaml": al2023, "class.yaml": al2023}.read(t, nodeconfig.Options{})
	var got []string
	for _, g := range config.Groups {
		got = append(got, fmt.Sprint(g.Location.File, " ", g.Settings.CNI.PrefixDelegation, " ", len(g.Findings)))
	}
	assert.Equal(t, []string{"a/k/class.yaml true 0", "b/k/class.yaml false 0", "class.yaml false 1"}, got)
}

func TestWhatIsFoundInAFolderNeverStopsTheRun(t *testing.T) {
	files := repository{
		"good.yaml":      al2023,
		"broken.yaml":    al2023 + "kubelet: [",
		"chart.yaml":     al2023 + "role: {{ .Values.role }}\n  kubelet: {{ .Values.kubelet }}",
		"envsubst.yaml":  al2023 + "kubelet:\n    maxPods: ${PODS}\n    podsPerCore: ${PER_CORE}",
		"README.md":      "Write this:\n\n```yaml\n" + al2023 + "kubelet: {maxPod: 1}\n```",
		"notes.yaml":     "title: [",
		"Cargo.toml":     "[package]\nname = 'x'",
		"app.yaml":       "kind: Deployment\nnodeSelector: {karpenter.k8s.aws/instance-cpu: '2'}\nbroken: [",
		"install.sh":     "#!/bin/sh\nkubectl apply -f - <<EOF\n" + classWithPods(5) + "\nEOF",
		"empty.yaml":     "",
		"large.json":     "[" + strings.Repeat(`{"name": "an item of a list that is too long to hold at once"},`, 100_000) + "1]",
		"settings.notes": "settings.kubernetes is a table",
	}
	nodes, findings := files.lint(t, nodeconfig.Options{})
	assert.Equal(t, "m5.large 29 574Mi 20Gi", nodes)
	assert.Equal(t, []string{"broken.yaml:6 warning unreadable-file", "install.sh:0 warning not-read", "chart.yaml:7 warning unresolved-value", "envsubst.yaml:7 warning unresolved-value"}, findings)
	assert.Equal(t, 5, files.read(t, nodeconfig.Options{}).Files)

	_, err := nodeconfig.Read(nil, nodeconfig.File{Name: "notes.yaml", Content: strings.NewReader("title: ["), Found: true})
	require.ErrorIs(t, err, nodeconfig.ErrNothingToRead)
}

func TestACommentIgnoresAFindingInOnePlace(t *testing.T) {
	const ignore, lags = "# nodesize:ignore pods-exceed-addresses", "reserved-memory-lags"
	groups := func(above, aboveFirst, beside string) repository {
		return repository{"c.yaml": above + "\n" + cluster + "nodeGroups:\n" + aboveFirst + "\n- name: a\n  maxPodsPerNode: 30 " + beside + "\n- name: b\n  maxPodsPerNode: 30"}
	}
	const inA, inB = "c.yaml:8 warning pods-exceed-addresses", "c.yaml:10 warning pods-exceed-addresses"
	for name, c := range map[string]struct {
		files repository
		want  []string
	}{
		"nowhere":          {groups("", "", ""), []string{inA, inB}},
		"beside the value": {groups("", "", ignore+" since pods use the host's network"), []string{inB}},
		"above the group":  {groups("", ignore+", zero-pods", ""), []string{inB}},
		"above the file":   {groups(ignore, "", ""), nil},
		"a misspelt id":    {groups("", "", "# nodesize:ignore pods-exceed"), []string{"c.yaml:8 warning setting-ignored", inA, inB}},
		"one document":     {repository{"c.yaml": ignore + "\n" + classWithPods(30) + "\n---\n" + classWithPods(30)}, []string{"c.yaml:14 warning pods-exceed-addresses"}},
		"too many":         {repository{"c.yaml": strings.Repeat(ignore+"\n", 1001) + al2023}, []string{"c.yaml:1001 warning setting-ignored"}},
		"a TOML table":     {repository{"c.toml": "[settings.motd]\n" + ignore + "\n[settings.kubernetes]\nmax-pods = 30"}, nil},
	} {
		_, findings := c.files.lint(t, nodeconfig.Options{})
		assert.Equal(t, c.want, append([]string(nil), slices.DeleteFunc(findings, func(f string) bool { return strings.HasSuffix(f, lags) })...), name)
	}
}

func TestAnOverrideActsAsIfTheFileHadSaidSo(t *testing.T) {
	as := func(os nodesize.OS) nodeconfig.Options {
		return nodeconfig.Options{Override: func(string) nodeconfig.Override { return nodeconfig.Override{OS: os} }}
	}
	const volumes = "blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 100Gi}}, {deviceName: /dev/xvdb, ebs: {volumeSize: 50Gi}}]"
	nodes, _ := repository{"c.yaml": al2023 + volumes}.lint(t, as(nodesize.Bottlerocket))
	assert.Equal(t, "m5.large 29 574Mi 50Gi", nodes)

	const group = "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {version: '1.34'}\nnodeGroups:\n- {name: a, amiFamily: AmazonLinux2, kubeletExtraConfig: {maxPods: 9}}"
	for os, want := range map[nodesize.OS][]string{"": {"c.yaml:5 error ami-mismatch"}, nodesize.AL2023: nil, nodesize.Bottlerocket: {"c.yaml:5 error invalid-setting"}} {
		_, findings := repository{"c.yaml": group}.lint(t, as(os))
		assert.Equal(t, want, findings, os)
	}
}

func TestAGroupWithNoTypeDoesNotPassOnAir(t *testing.T) {
	groups, err := repository{"c.yaml": al2023}.read(t, nodeconfig.Options{}).Size()
	require.ErrorIs(t, err, nodeconfig.ErrNothingSized)
	require.Len(t, groups[0].Findings, 1)
	assert.Equal(t, finding.NothingChecked, groups[0].Findings[0].ID)
	assert.Equal(t, finding.Warning, groups[0].Findings[0].Severity)
}

func TestAMessageCallsAnOSByItsTitle(t *testing.T) {
	_, findings := size(t, al2023+"userData: |\n    [settings.kubernetes]\n    max-pods = 20")
	require.Len(t, findings, 1)
	assert.Contains(t, findings[0].Message(), "written for Bottlerocket, but the node runs AL2023")
}

func TestWhatMayBeAnotherEnvironmentsIsNamed(t *testing.T) {
	const prefixes = cluster + `addons: [{name: vpc-cni, configurationValues: '{"env": {"ENABLE_PREFIX_DELEGATION": "true"}}'}]`
	const whole = anyPool + "\n---\n" + al2023
	for name, c := range map[string]struct {
		files    repository
		reported []string
	}{
		"a class":            {repository{"dev/class.yaml": al2023, "dev/pool.yaml": anyPool, "prod/pool.yaml": anyPool}, []string{"prod/pool.yaml"}},
		"in folders by kind": {repository{"dev/classes/c.yaml": al2023, "dev/pools/p.yaml": anyPool, "prod/pools/p.yaml": anyPool}, []string{"prod/pools/p.yaml"}},
		"a class for all":    {repository{"base/class.yaml": al2023, "dev/pool.yaml": anyPool, "prod/pool.yaml": anyPool}, nil},
		"a class above":      {repository{"k.yaml": whole, "prod/pool.yaml": anyPool}, nil},
		"a cluster's CNI":    {repository{"dev/cluster.yaml": prefixes, "dev/k/k.yaml": whole, "prod/k.yaml": whole}, []string{"prod/k.yaml"}},
		"the CNI's defaults": {repository{"dev/cluster.yaml": cluster, "prod/k.yaml": whole}, nil},
	} {
		var reported []string
		for _, g := range c.files.read(t, nodeconfig.Options{}).Groups {
			for _, f := range g.Findings {
				assert.Equal(t, finding.NotVerified, f.ID, name)
				reported = append(reported, f.File)
			}
		}
		assert.Equal(t, c.reported, reported, name)
	}
}

// By the EBS driver's table an m5.large has 27 attachments, of which each volume that it launches with takes one.
func TestTheVolumesOfATemplateTakeAttachments(t *testing.T) {
	const disk = "Ebs: {VolumeSize: 50}}"
	for want, text := range map[int]string{
		26: al2023 + "blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 50Gi}}]",
		25: al2023 + "blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 50Gi}}, {deviceName: /dev/xvdc, ebs: {volumeSize: 9Gi}}]",
		24: cluster + "nodeGroups: [{name: a, amiFamily: Bottlerocket, additionalVolumes: [{volumeName: /dev/xvdc, volumeSize: 9}]}]",
		23: cfnGroup("LaunchTemplate: {Id: !Ref T, Version: !GetAtt T.LatestVersionNumber}") +
			cfnTemplate("BlockDeviceMappings: [{DeviceName: xvdb, "+disk+", {DeviceName: xvdc, "+disk+", {DeviceName: xvdd, "+disk+
				", {DeviceName: xvde, VirtualName: ephemeral0}]"),
	} {
		groups, err := repository{"nodes.yaml": text}.read(t, nodeconfig.Options{}).Size("m5.large")
		require.NoError(t, err, text)
		volumes, _ := groups[0].Nodes[0].MaxVolumes(1)
		assert.Equal(t, want, volumes, text)
	}
}
