package nodeconfig_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/maxpods"
	"github.com/nodesize/nodesize/nodeconfig"
	"github.com/nodesize/nodesize/warmpool"
)

func awsNode(env string) string {
	return "apiVersion: apps/v1\nkind: DaemonSet\nmetadata: {name: aws-node}\nspec: {template: {spec: {containers: [{name: aws-node, env: [" + env + "]}]}}}"
}

func TestTheCNIIsReadFromItsManifestAndItsChartsValues(t *testing.T) {
	const values = "{env: {ENABLE_PREFIX_DELEGATION: 'true'}}"
	prefixes := maxpods.CNI{PrefixDelegation: true}
	for text, want := range map[string]struct {
		kind     nodesize.CNIKind
		cni      maxpods.CNI
		findings string
	}{
		values:                   {cni: prefixes},
		"aws-vpc-cni: " + values: {cni: prefixes},
		"kind: HelmRelease\nspec: {values: " + values + "}":                          {cni: prefixes},
		"kind: Application\nspec: {source: {helm: {valuesObject: " + values + "}}}":  {cni: prefixes},
		"kind: Application\nspec: {sources: [{helm: {values: \"" + values + "\"}}]}": {cni: prefixes},
		"env: {MAX_ENI: 3}\nextraEnv: [{name: MAX_ENI, value: '2'}]":                 {cni: maxpods.CNI{MaxENI: 2}},
		"env: {ENABLE_POD_ENI: 'on'}":                                                {findings: "warning setting-ignored"},
		"env: {WARM_IP_TARGET: 1, ENABLE_PREFIX_DELEGATON: true}":                    {findings: "warning unknown-key"},

		awsNode("{name: ENABLE_POD_ENI, value: 'true'}, {name: ENABLE_IPv4, value: 'true'}, {name: MY_NODE_NAME, valueFrom: {}}"): {cni: maxpods.CNI{PodENI: true}},
		awsNode("{name: ENABLE_PREFIX_DELEGATION, valueFrom: {configMapKeyRef: {}}}"):                                             {findings: "warning not-sized"},
		awsNode("{name: MAX_ENI, value: '2'}, {name: ENABLE_IMDS_ONLY_MODE, value: 'true'}"):                                      {cni: maxpods.CNI{MaxENI: 2}, findings: "warning not-sized"},

		"eni: {enabled: true, awsEnablePrefixDelegation: true}":                              {kind: nodesize.CiliumENI, cni: prefixes},
		"ipam: {mode: eni}\neni: {nodeSpec: {firstInterfaceIndex: 1}}":                       {kind: nodesize.CiliumENI, findings: "warning not-sized"},
		"cilium: {ipam: {mode: cluster-pool}}":                                               {kind: nodesize.Overlay},
		"ipam: {mode: cluster-pool}\ncni: {chainingMode: aws-cni}":                           {},
		"ipam: {mode: cluster-pool}\nnodeSelector: {eks.amazonaws.com/compute-type: hybrid}": {},
		"env: {ENABLE_PREFIX_DELEGATION: 'true'}\njobs: {}":                                  {},
		"up:\n\tkubectl set env ds aws-node ENABLE_PREFIX_DELEGATION=true\n[ ":               {},
	} {
		config := repository{"class.yaml": al2023, "network.yaml": text}.read(t, nodeconfig.Options{})
		require.Len(t, config.Groups, 1, text)
		settings := config.Groups[0].Settings
		assert.Equal(t, want.kind, settings.CNIKind, text)
		assert.Equal(t, want.cni, settings.CNI, text)
		assert.Equal(t, want.findings, severitiesAndIDs(config.Findings), text)
	}
}

func TestTheCNIsConfigMapAndDaemonSetAreOneNetwork(t *testing.T) {
	const configMap = "kind: ConfigMap\nmetadata: {name: amazon-vpc-cni}\ndata: {enable-windows-prefix-delegation: 'true'}"
	config := repository{
		"cni.yaml":     configMap + "\n---\n" + awsNode("{name: MAX_ENI, value: '2'}"),
		"linux.yaml":   al2023,
		"windows.yaml": strings.Replace(al2023, "al2023@", "windows2022@", 1),
	}.read(t, nodeconfig.Options{})
	require.Len(t, config.Groups, 2)
	assert.Equal(t, maxpods.CNI{MaxENI: 2}, config.Groups[0].Settings.CNI)
	assert.Equal(t, maxpods.CNI{PrefixDelegation: true}, config.Groups[1].Settings.CNI)
}

func TestWarmTargetsAreReadWhereverTheCNIIs(t *testing.T) {
	type targets = warmpool.Targets
	const configMap = "kind: ConfigMap\nmetadata: {name: amazon-vpc-cni}\ndata: {enable-windows-ipam: 'true', warm-ip-target: '4', windows-minimum-ip-target: '6'}"
	for text, want := range map[string]struct {
		linux, windows targets
		findings       string
	}{
		"env: {WARM_ENI_TARGET: '0', WARM_PREFIX_TARGET: 2}\nwarmWindowsIPTarget: 3": {
			linux: targets{WarmENIs: new(0), WarmPrefixes: new(2)}, windows: targets{WarmIPs: 3},
		},
		awsNode("{name: WARM_IP_TARGET, value: '2'}, {name: MINIMUM_IP_TARGET, value: '9'}"):    {linux: targets{WarmIPs: 2, MinimumIPs: 9}},
		awsNode("{name: WARM_IP_TARGET, valueFrom: {}}, {name: MINIMUM_IP_TARGET, value: '9'}"): {findings: "info not-sized"},

		"ipam: {mode: eni, nodeSpec: {ipamPreAllocate: 4, ipamMinAllocate: 12}}": {linux: targets{WarmIPs: 4, MinimumIPs: 12}},
		"env: {WARM_ENI_TARGET: '-1'}":                                           {findings: "warning setting-ignored"},
		configMap:                                                                {windows: targets{WarmIPs: 4, MinimumIPs: 6}},
	} {
		config := repository{
			"network.yaml": text, "linux.yaml": al2023, "windows.yaml": strings.Replace(al2023, "al2023@", "windows2022@", 1),
		}.read(t, nodeconfig.Options{})
		require.Len(t, config.Groups, 2, text)
		assert.Equal(t, want.linux, config.Groups[0].Settings.WarmTargets, text)
		assert.Equal(t, want.windows, config.Groups[1].Settings.WarmTargets, text)
		if len(config.Findings) > 0 || want.findings != "" {
			require.Len(t, config.Findings, 1, text)
			assert.Equal(t, want.findings, config.Findings[0].Severity.String()+" "+string(config.Findings[0].ID), text)
		}
	}
}

func TestValuesThatDifferOnlyInTargetsStillGiveTheModes(t *testing.T) {
	config := repository{
		"class.yaml": al2023,
		"dev.yaml":   "env: {ENABLE_PREFIX_DELEGATION: 'true', WARM_IP_TARGET: 1}",
		"prod.yaml":  "env: {ENABLE_PREFIX_DELEGATION: 'true', WARM_IP_TARGET: 9}",
	}.read(t, nodeconfig.Options{})
	assert.True(t, config.Groups[0].Settings.CNI.PrefixDelegation)
	assert.Zero(t, config.Groups[0].Settings.WarmTargets)
}

func TestACurrentVersionOfTheCNIIsNoOtherSetting(t *testing.T) {
	const pinned = cluster + "addons: [{name: vpc-cni, version: v1.19.2-eksbuild.1}]"
	nodes, findings := size(t, al2023, pinned, strings.Replace(cluster, "demo", "other", 1))
	assert.Equal(t, "m5.large 29 574Mi 20Gi", summary(nodes))
	assert.Empty(t, findings)
}

func TestTheCNIsSettingsAloneGiveAStockNodeUnlessAFileIsUnread(t *testing.T) {
	values := nodeconfig.File{Name: "values.yaml", Content: strings.NewReader("env: {ENABLE_POD_ENI: true}"), Found: true}
	broken := nodeconfig.File{Name: "cluster.yaml", Content: strings.NewReader(cluster + "nodeGroups: ["), Found: true}
	config, err := nodeconfig.Read(nil, values, broken)
	require.NoError(t, err)
	assert.Equal(t, 2, config.Files)
	assert.Empty(t, config.Groups)

	config, err = read("env: {ENABLE_POD_ENI: true}")
	require.NoError(t, err)
	require.Len(t, config.Groups, 1)
	assert.True(t, config.Groups[0].Settings.CNI.PodENI)
}
