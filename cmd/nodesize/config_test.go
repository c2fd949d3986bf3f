package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/api/resource"
	"pgregory.net/rapid"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/testkit"
)

// configured is what `size -o json` says of a node, as far as a configuration decides it.
type configured struct {
	InstanceType                                                          string
	MaxPods                                                               int
	Capacity, KubeReserved, SystemReserved, Allocatable, AllocatableFloor map[string]resource.Quantity
}

func readBack(t *testing.T, file string, args ...string) []configured {
	t.Helper()
	lint := piped(file, slices.Concat([]string{"lint", "--strict", "-"}, args)...)
	require.Zero(t, lint.status, "%s%s%s", file, lint.stdout, lint.stderr)
	return decoded[[]configured](t, piped(file, slices.Concat([]string{"size", "-o", "json", "-f", "-"}, args)...))
}

// advised is what AWS's max-pods-calculator.sh says, which the max-pods command is held to elsewhere.
func advised(t *testing.T, name string, mode []string) int {
	t.Helper()
	switch strings.Join(mode, " ") {
	case "--cni overlay":
		return map[bool]int{false: 110, true: 250}[testkit.Type(t, name).VCPUs > 30]
	case "--cni cilium-eni":
		info := testkit.Type(t, name)
		return min(info.DefaultMaxENIs*(info.IPv4AddressesPerInterface-1), advised(t, name, []string{"--cni", "overlay"}))
	}
	o := cli("max-pods --instance-type "+name, mode...)
	pods, err := strconv.Atoi(strings.TrimSpace(o.stdout))
	require.NoError(t, err, o.stderr)
	return pods
}

func TestEveryConfigurationReadsBackAsPromised(t *testing.T) {
	types := strings.Fields(`t3.micro t4g.micro t3.small t3a.small t3.medium c6g.medium c5.large m5.large m7g.large m5.xlarge r6i.2xlarge
		m5.4xlarge m5.8xlarge m5.24xlarge c7g.16xlarge g5.xlarge inf2.xlarge p5.48xlarge`)
	modes := []string{
		"", "--cni-prefix-delegation-enabled", "--cni-custom-networking-enabled", "--cni-pod-eni", "--cni-max-eni 2", "--cni-ipv6",
		"--cni-prefix-delegation-enabled --cni-custom-networking-enabled", "--cni overlay", "--cni cilium-eni",
	}
	formats := []string{
		"nodeconfig", "nodeconfig --launcher managed", "bottlerocket", "ec2nodeclass", "ec2nodeclass --os bottlerocket",
		"eksctl", "eksctl --os bottlerocket", "eksctl --launcher self-managed",
	}
	rapid.Check(t, func(r *rapid.T) {
		names := rapid.SliceOfNDistinct(rapid.SampledFrom(types), 1, 6, rapid.ID).Draw(r, "types")
		mode := strings.Fields(rapid.SampledFrom(modes).Draw(r, "mode"))
		format := rapid.SampledFrom(formats).Draw(r, "format")
		if slices.Contains(mode, "--cni-ipv6") && format == "eksctl --launcher self-managed" {
			r.Skip("eksctl refuses it")
		}
		args := slices.Concat(names, mode)
		o := cli("config --format "+format, args...)
		require.Zero(r, o.status, o.stderr)
		if strings.HasSuffix(format, " managed") {
			args = append(args, "--launcher", "managed")
		}

		nodes := readBack(t, o.stdout, args...)
		require.Len(r, nodes, len(names))
		for _, n := range nodes {
			memory, capacity, want := n.KubeReserved["memory"], n.Capacity["memory"], advised(t, n.InstanceType, mode)
			assert.Regexp(r, fmt.Sprintf(`# %d pods on .*(%s|more)`, n.MaxPods, n.InstanceType), o.stdout)
			assert.InDelta(r, 11*n.MaxPods+255+8, memory.Value()>>20, 8)
			assert.LessOrEqual(r, n.MaxPods, want)
			// Fewer pods need a reason: the memory for two more is not there, or the file says why.
			hasRoom := int64(11*(n.MaxPods+3)+255)<<20 <= capacity.Value()/2
			if hasRoom && !strings.Contains(o.stdout, "write a file for each size") {
				assert.Equal(r, want, n.MaxPods, n.InstanceType)
			}
		}
	})
}

func TestAConfigurationForEveryTypeThereIs(t *testing.T) {
	for _, format := range []string{"nodeconfig", "ec2nodeclass"} {
		o := cli("config * --cni-prefix-delegation-enabled --format " + format)
		require.Zero(t, o.status, o.stderr)
		assert.Contains(t, o.stderr, "Left out")
		assert.Equal(t, 250, readBack(t, o.stdout, "m5.24xlarge", "--cni-prefix-delegation-enabled")[0].MaxPods)
	}
}

func TestEksctlsFileHoldsTheCNIsMode(t *testing.T) {
	for mode, want := range map[string]int{"--cni-prefix-delegation-enabled": 110, "--cni-ipv6": 110, "--cni-custom-networking-enabled": 20} {
		file := cli("config m5.large --format eksctl " + mode).stdout
		assert.Equal(t, want, readBack(t, file)[0].MaxPods)
		assert.Equal(t, "pods-exceed-addresses", idsOf(decoded[[]finding.Finding](t,
			piped(file, "lint", "-", "-o", "json", "--ignore", "not-verified", "--cni-max-eni", "2", "--cni-ipv6=false", "--cni-prefix-delegation-enabled=false")))[0])
	}
}

func TestEksctlGetsNoSelfManagedGroupWithIPv6(t *testing.T) {
	assert.Zero(t, cli("config m5.large --format eksctl --cni-ipv6").status)
	assert.Contains(t, cli("config m5.large --format eksctl --cni-ipv6 --launcher self-managed").stderr, "eksctl refuses")
}

func TestASettingIsWrittenOrRefused(t *testing.T) {
	const all = "nodeconfig bottlerocket ec2nodeclass eksctl"
	for setting, holders := range map[string]string{
		"--max-pods 20": all, "--kube-reserved cpu=200m,memory=2Gi": all, "--system-reserved memory=200Mi": all,
		"--eviction-hard memory.available<5%,nodefs.available<15%,nodefs.inodesFree<5%,imagefs.available<15%,imagefs.inodesFree<5%": all,
		"--pods-per-core 4": "nodeconfig ec2nodeclass eksctl", "--raid0": "nodeconfig ec2nodeclass eksctl",
		"--expression max_pods-9": "nodeconfig ec2nodeclass", "--volume-size 100Gi": "ec2nodeclass eksctl",
		"--hugepages 2Mi=1Gi": "bottlerocket", "--hugepages 2Mi=1Gi,1Gi=2Gi": "bottlerocket",
		"--cpus 2": "", "--memory-capacity 7Gi": "", "--disk-capacity 20Gi": "", "--estimate karpenter": "",
		"--os windows": "", "--launcher auto-mode": "", "--efa": "", "--max-pods 110": "",
	} {
		for format, like := range map[string]string{
			"nodeconfig": "", "bottlerocket": "--os bottlerocket", "ec2nodeclass": "--launcher karpenter", "eksctl": "--volume-size 80Gi",
		} {
			o := cli("config m5d.xlarge --format " + format + " " + setting)
			if !strings.Contains(holders, format) {
				assert.Equal(t, 2, o.status, "%s in %s", setting, format)
				assert.Empty(t, o.stdout)
				continue
			}
			require.Zero(t, o.status, "%s in %s: %s", setting, format, o.stderr)
			got := readBack(t, o.stdout, "m5d.xlarge")[0]
			memory := got.KubeReserved["memory"]
			want := decoded[[]configured](t, cli(fmt.Sprintf("size m5d.xlarge -o json --kube-reserved memory=%s %s %s", &memory, like, setting)))[0]
			assert.Equal(t, want, got, "%s in %s", setting, format)
		}
	}
}

func TestWhereNoConfigurationPasses(t *testing.T) {
	for args, why := range map[string]string{
		"t4g.nano": "Reservations take 299Mi",
		"a1.large": "first Graviton",
		"m4.large --cni-prefix-delegation-enabled": "runs on Xen",
		"m5.large --kube-reserved memory=100Mi":    "reserved-memory-lags",
		"m5.large --max-pods 9 --expression 9":     "not both",
		"":                                         "no instance type",
	} {
		o := cli("config --format nodeconfig " + args)
		assert.Equal(t, 2, o.status, args)
		assert.Contains(t, o.stderr, why)
	}
	assert.Contains(t, cli("config --format nodeconfig t4g.nano --ignore unusual-setting").stdout, "maxPods: 4")
}

const taggedCluster = `apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: demo}
nodeGroups:
- name: "web\nkind: Secret"
  instancesDistribution: {instanceTypes: [m5.xlarge, c5.2xlarge]}
  labels: {team: "yes", "a: b": "#\" {x"}
  taints: [{key: only, value: web, effect: NoSchedule}]
`

func TestTagsPromiseTheLeastOfEachResource(t *testing.T) {
	const prefix = "k8s.io/cluster-autoscaler/node-template/"
	o := piped(taggedCluster, "config", "-", "--format", "autoscaler-tags")
	var tags map[string]string
	require.NoError(t, yaml.Unmarshal([]byte(o.stdout), &tags), o.stderr)
	nodes := decoded[[]configured](t, piped(taggedCluster, "size", "-", "-o", "json"))
	floor := nodes[1].AllocatableFloor["memory"]
	assert.Equal(t, floor.String(), tags[prefix+"resources/memory"], "c5.2xlarge has less memory, and more CPUs")
	for key, want := range map[string]string{
		"resources/cpu": "3920m", "resources/pods": "58", "label/team": "yes", "label/a: b": `#" {x`, "taint/only": "web:NoSchedule",
	} {
		assert.Equal(t, want, tags[prefix+key])
	}
	assert.Len(t, tags, 7)

	lint := func(tags string) []string {
		text := taggedCluster + "  tags:\n    " + strings.ReplaceAll(tags, "\n", "\n    ")
		return idsOf(decoded[[]finding.Finding](t, piped(text, "lint", "-", "-o", "json")))
	}
	assert.Empty(t, lint(o.stdout))
	// The types differ, which only tags for both CPU and memory make up for.
	assert.Equal(t, []string{"autoscaler-mispredicts"}, lint(prefix+"resources/example.com/dongle: '4'"))
	assert.Contains(t, lint(prefix+"resources/memory: 16GB"), "setting-ignored")
	for _, tag := range []string{"cpu: '4'", "memory: 16Gi", "pods: '59'", "ephemeral-storage: 80Gi", "nvidia.com/gpu: '1'"} {
		assert.Contains(t, lint(prefix+"resources/"+tag), "tag-promises-too-much", tag)
	}
}
