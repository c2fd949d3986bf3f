package nodeconfig_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/nodeconfig"
)

// sizeOn returns the one node of a file that names no type, and its findings above info.
func sizeOn(t *testing.T, instanceType, text string) (nodesize.Node, string) {
	t.Helper()
	config, err := read(text)
	require.NoError(t, err, text)
	groups, err := config.Size(instanceType)
	if !errors.Is(err, nodeconfig.ErrNothingSized) {
		require.NoError(t, err)
	}
	require.Len(t, groups[0].Nodes, 1, text)
	findings := slices.DeleteFunc(groups[0].Findings, func(f finding.Finding) bool { return f.Severity == finding.Info })
	return groups[0].Nodes[0], severitiesAndIDs(findings)
}

func TestBottlerocketsHugepagesInEverySpelling(t *testing.T) {
	const reboots = "[settings.boot]\nreboot-to-reconcile = true\n"
	plain, _ := sizeOn(t, "r5.xlarge", "[settings.kubernetes]\ncluster-name = 'demo'")
	for text, want := range map[string]struct {
		gib      int64
		findings string
	}{
		"[settings.kernel.hugepages.static]\nessential = true\n1Gi.count = 3":               {gib: 3},
		"[settings.kernel.hugepages.static.2Mi]\ncount = '0:512,1:1024'":                    {gib: 3},
		"[settings.kernel.sysctl]\n'vm.nr_hugepages' = '1536'":                              {gib: 3},
		"[settings.kernel.sysctl]\n'vm/nr_hugepages' = '1536'":                              {gib: 3},
		reboots + "kernel.hugepages = ['1536']":                                             {gib: 3},
		reboots + "kernel-parameters = {hugepagesz = ['1G'], hugepages = ['3']}":            {gib: 3},
		reboots + "kernel-parameters = {default_hugepagesz = ['1G'], hugepages = ['3']}":    {gib: 3},
		"[settings.boot.kernel]\nhugepages = ['1536']":                                      {3, "warning setting-ignored"},
		reboots + "kernel-parameters = {hugepagesz = ['1G', '2M'], hugepages = ['1', '2']}": {0, "warning not-sized"},
		"[settings.kernel.sysctl]\n'vm.nr_hugepages_mempolicy' = '1536'":                    {gib: 3},
		reboots + "kernel-parameters.mitigations = ['auto,nosmt']":                          {0, "warning not-sized"},
		reboots + "kernel-parameters.nosmt = []":                                            {0, "warning not-sized"},
		"[settings.kernel.sysctl]\nvm.nr_hugepages = '1536'":                                {0, "error invalid-setting"},
	} {
		node, findings := sizeOn(t, "r5.xlarge", text)
		assert.Equal(t, want.gib<<30, plain.Allocatable.MemoryBytes-node.Allocatable.MemoryBytes, text)
		assert.Equal(t, want.findings, findings, text)
	}
}

// A g5.12xlarge has four GPUs.
func TestBottlerocketSharesGPUs(t *testing.T) {
	const slicing = "device-sharing-strategy = 'time-slicing'\n"
	for text, want := range map[string]struct {
		whole, shared int
		findings      string
	}{
		slicing:                               {shared: 8},
		slicing + "time-slicing.replicas = 3": {shared: 12},
		slicing + "time-slicing = {replicas = 3, rename-by-default = false}": {whole: 12},
		"time-slicing.replicas = 3\ndevice-id-strategy = 'uuid'":             {whole: 4},
		slicing + "device-partitioning-strategy = 'mig'":                     {findings: "warning shared-gpu"},
		"device-sharing-strategy = 'mps'\nmps.replicas = 3":                  {whole: 4, findings: "warning not-sized"},
		"enabled = false": {whole: 4, findings: "warning not-sized"},
	} {
		node, findings := sizeOn(t, "g5.12xlarge", "[settings.kubelet-device-plugins.nvidia]\n"+text)
		assert.Equal(t, nodesize.Devices{NVIDIAGPUs: want.whole, SharedNVIDIAGPUs: want.shared}, node.Devices, text)
		assert.Equal(t, want.findings, findings, text)
	}
}

// An m5.large withholds 574Mi and the threshold of 100Mi.
func TestBottlerocketsMemoryManager(t *testing.T) {
	for entry, want := range map[string]string{
		"{enabled = true, memory = '674Mi'}":  "",
		"{enabled = true, memory = '574Mi'}":  "error kubelet-refuses",
		"{enabled = false, memory = '574Mi'}": "warning setting-ignored",
	} {
		text := "[settings.kubernetes]\nmemory-manager-policy = 'Static'\nmemory-manager-reserved-memory.0 = " + entry
		_, findings := sizeOn(t, "m5.large", text)
		assert.Equal(t, want, findings, entry)
		_, findings = sizeOn(t, "m5.large", onBottlerocket+userData(text))
		assert.Equal(t, want, findings, entry)
	}
}

func TestBottlerocketsCommandsMovePodStorage(t *testing.T) {
	const storage, volume, store = "['apiclient', 'ephemeral-storage', ", "m6id.large 29 574Mi 20Gi", "m6id.large 29 574Mi 110Gi"
	const initialize = storage + "'init'], "
	for commands, want := range map[string][2]string{
		initialize + storage + "'bind']]": {store, ""},
		initialize + storage + "'bind', '--dirs', '/var/lib/containerd', '/var/lib/kubelet']]": {store, ""},
		initialize + storage + "'bind', '--dirs', '/var/lib/containerd']]":                     {volume, ""},
		initialize + storage + "'bind']]\nmode = 'off'":                                        {volume, ""},
		storage + "'init', '--disks', '/dev/nvme2n1'], " + storage + "'bind']]":                {volume, "warning script-may-override"},
		"['apiclient', 'set', 'kubernetes.max-pods=9']]":                                       {volume, "warning script-may-override"},
	} {
		node, findings := sizeOn(t, "m6id.large", "[settings.bootstrap-commands.disks]\ncommands = ["+commands)
		assert.Equal(t, want, [2]string{summary([]nodesize.Node{node}), findings}, commands)
	}
}
