package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize"
)

func typesIn(t *testing.T, line string) string {
	t.Helper()
	var names []string
	for _, row := range decoded[[]struct{ InstanceType string }](t, cli(line+" -o json")) {
		names = append(names, row.InstanceType)
	}
	return strings.Join(names, " ")
}

func TestSortAndTop(t *testing.T) {
	// Their pods are 29, 58 and 17, and their memory 16, 8 and 4 GiB.
	const types = " r5.large c5.xlarge t3.medium"
	assert.Equal(t, "c5.xlarge r5.large t3.medium", typesIn(t, "size --sort pods"+types))
	assert.Equal(t, "r5.large c5.xlarge", typesIn(t, "size --sort memory --top 2"+types))
	assert.Equal(t, "r5.large", typesIn(t, "size --top 1"+types))
	assert.Equal(t, "m5.24xlarge", typesIn(t, "size m5.* --sort cpu --top 1"))
	assert.Equal(t, "c5.xlarge", typesIn(t, "fit --cpu 1 --sort pods --top 1"+types))
	assert.Equal(t, 2, cli("size m5.large --top 0").status)

	o := cli("size m5.large m6g.large --os windows --top 1 -o json")
	assert.Equal(t, 1, o.status, "a row that is cut off still counts")
	assert.Contains(t, o.stderr, "m6g.large")

	inFolderOf(t, unrestrictedPools(30))
	assert.Contains(t, cli("size . --sort pods").stderr, "--top")
}

func TestFitCosts(t *testing.T) {
	inFolderOf(t, map[string]string{"own.jsonl": `{"instanceType": "c5.large", "usdPerHour": 0.03}
{"instanceType": "zz1.large", "defaultMaxENIs": 3, "ipv4AddressesPerInterface": 10, "vcpus": 2, "memoryMiB": 8192, "architecture": "x86_64", "hypervisor": "nitro"}`})
	const line = "fit --cpu 500m zz1.large m5.large c5.large --sort cost --catalog own.jsonl"
	assert.Equal(t, "c5.large m5.large zz1.large", typesIn(t, line))
	rows := decoded[[]fitRow](t, cli(line+" -o json"))
	// Three pods of 500m fit in 1930m, and an m5.large costs $0.096.
	assert.InDeltaSlice(t, []float64{0.01, 0.032}, []float64{rows[0].USDPerPodHour, rows[1].USDPerPodHour}, 1e-9)
	assert.Equal(t, "us-east-1", rows[1].PriceSource.Region)
	assert.NotContains(t, cli("fit --cpu 500m zz1.large --catalog own.jsonl -o json").stdout, "usdPer")
	assert.Regexp(t, `zz1.large .* \? +\?\n\nAt your own prices and .* us-east-1 on 20`, cli(line).stdout)
	assert.Contains(t, records(t, cli(line+" -o csv").stdout)[2][11], "us-east-1")
}

func TestFitWarnsOfAMissingUnit(t *testing.T) {
	for _, request := range []string{"--memory 512", "--cpu 500", "--cpu 1 --daemons memory=300"} {
		o := cli("fit m5.large --strict " + request)
		assert.Contains(t, o.stderr, "warning unusual-setting", request)
		assert.Equal(t, 1, o.status, request)
	}
}

func TestOneFileDoesNotHideTheErrorOfAnother(t *testing.T) {
	inFolderOf(t, map[string]string{"a1.yaml": clusterOf("name: old, instanceType: a1.large"), "any.yaml": nodeConfig})
	require.Equal(t, 1, cli("fit --cpu 1 -f a1.yaml").status)
	assert.Equal(t, 1, cli("fit --cpu 1 -f a1.yaml -f any.yaml").status)
}

func TestWhatHasNoEffectIsSaid(t *testing.T) {
	for line, want := range map[string]string{
		"size m5.large --efa":   "--efa has no effect",
		"size m5.large --raid0": "--raid0 has no effect",
		"size m5.large --cni overlay --cni-prefix-delegation-enabled": "--cni-prefix-delegation-enabled has no effect",
		"lint m5d.large --raid0 --volume-size 50Gi":                   "--volume-size has no effect",
		"fit m5.large --cpu 1 --gpu-resource amd.com/gpu":             "--gpu-resource has no effect",
		"max-pods --instance-type m5.large --dialect karpenter":       "--dialect has no effect",
		"lint m5.large --ignore zero-pod":                             "Did you mean zero-pods?",
	} {
		assert.Contains(t, cli(line).stderr, want, line)
	}
	for _, line := range []string{"size m5.large c5n.9xlarge --efa", "size m5d.large m5.large --raid0 --volume-size 50Gi"} {
		assert.NotContains(t, cli(line).stderr, "--", line)
	}
}

func TestAFlagActsAsIfTheFileHadSaidSo(t *testing.T) {
	// On Bottlerocket the pods are on /dev/xvdb, so this volume is not theirs.
	class := defaultClass + "  blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 200Gi}}]\n"
	inFolderOf(t, map[string]string{"al.yaml": class, "br.yaml": strings.Replace(class, "al2023@", "bottlerocket@", 1)})
	assert.Equal(t, sized(t, "br.yaml m5.large")[0].Capacity, sized(t, "al.yaml m5.large --os bottlerocket")[0].Capacity)
	assert.NotEqual(t, sized(t, "br.yaml m5.large")[0].Capacity, sized(t, "al.yaml m5.large")[0].Capacity)
}

func TestPlatformFlags(t *testing.T) {
	assert.Equal(t, 110, *sized(t, "m5.large --os generic --cni overlay")[0].MaxPods)
	assert.Equal(t, nodesize.Bottlerocket, sized(t, "m5.large --launcher auto-mode")[0].OS)
	assert.Equal(t, "47810m", sized(t, "r5a.24xlarge --cpus 48")[0].Allocatable.Cpu().String())
}
