// Package bottlerocket reads Bottlerocket's settings.
package bottlerocket

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/internal/syntax"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/nodeconfig/internal/kubeletconfig"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
	"github.com/nodesize/nodesize/nodeconfig/internal/schema"
)

// Settings is the table of what stands beneath "settings".
func Settings() schema.Section {
	resources, signals := kubeletkey.KubeReserved.Entries(), kubeletkey.EvictionHard.Entries()
	return schema.Section{Title: "Bottlerocket's settings", Fields: []schema.Field{
		{Path: "kubernetes.max-pods", Effect: "Limits the pods, and decides reserved memory"},
		{Path: "kubernetes.kube-reserved kubernetes.system-reserved", Keys: resources, Effect: "Come off allocatable"},
		{Path: "kubernetes.eviction-hard", Keys: signals, Effect: "Replaces all the default thresholds"},
		{Path: "kubernetes.eviction-soft kubernetes.eviction-soft-grace-period", Keys: signals, Effect: "Change no size, but a bad value stops the kubelet"},
		{Path: "kubernetes.reserved-cpus kubernetes.cpu-manager-policy", Effect: "As the kubelet's reservedSystemCPUs and cpuManagerPolicy"},
		{
			Path:   "kubernetes.memory-manager-policy kubernetes.memory-manager-reserved-memory",
			Effect: "Decide whether the kubelet starts with the reservations. The policy counts only if an entry is enabled",
		},
		{
			Path: "kernel.hugepages.static kernel.sysctl boot.kernel-parameters boot.kernel",
			Effect: "Hugepages, as a count for each size, as the sysctl vm.nr_hugepages, or as the parameters hugepages, hugepagesz and default_hugepagesz. " +
				"The parameters " + strings.Join(hardwareParameters, ", ") + " are reported",
		},
		{Path: "boot.reboot-to-reconcile", Effect: "Without it, the kernel's parameters wait for a reboot, which is reported"},
		{
			Path:   nvidia + "device-sharing-strategy " + nvidia + "time-slicing.replicas " + nvidia + "time-slicing.rename-by-default",
			Effect: "Time-slicing multiplies the GPUs, and renames them to nvidia.com/gpu.shared. MPS is reported",
		},
		{Path: nvidia + "device-partitioning-strategy", Effect: "With MIG, the GPUs are reported and not counted"},
		{Path: nvidia + "enabled", Effect: "With its device plugin off, the node offers GPUs only through another", Reported: finding.Warning, When: "false"},
		{Path: "bootstrap-commands", Effect: "Those that bind /var/lib/kubelet to ephemeral-storage put pod storage on the instance store"},
		{Path: "bootstrap-containers", Effect: "A bootstrap container can change any setting, and the disks", Reported: finding.Info},
	}, Others: "kubernetes.cpu-manager-policy-options kernel.hugepages.transparent " + nvidia + "device-id-strategy " + nvidia + "device-list-strategy " +
		nvidia + "mps.replicas " + nvidia + "mps.rename-by-default"}
}

const nvidia = "kubelet-device-plugins.nvidia."

// Fields is the table of Bottlerocket's user data.
var Fields = &schema.Table{Title: "Bottlerocket", Sections: []schema.Section{Settings().Beneath("settings")}}

// rewrittenFields is Fields behind Karpenter, which logs and drops what it does not know of settings.kubernetes.
var rewrittenFields = &schema.Table{Sections: []schema.Section{
	Settings().Beneath("settings"), {Under: []string{"settings.kubernetes"}, Lenient: true},
}}

// ReadText reads user data in TOML.
func ReadText(u *model.UserData, src document.Source) error {
	u.OS = nodesize.Bottlerocket
	root, err := document.ParseTOML(src)
	if err != nil {
		return err
	}
	before, table := len(u.Findings), Fields
	if u.Rewritten {
		table = rewrittenFields
	}
	table.Check(&u.Scope, root)
	if !root.Get("settings").Present() && len(u.Findings) == before {
		return fmt.Errorf("the TOML has no [settings] table, so %w", model.ErrUnrelated)
	}
	Read(u, root.Get("settings"))
	form := syntax.InBottlerocket
	if strings.Contains(src.Text, "[settings") { // a dotted key would then belong to a table, or define it twice
		form = syntax.InBottlerocketTables
	}
	u.Slots = append(u.Slots, model.Slot(form, src.Location(), u.Layers...))
	return nil
}

// Read reads what stands beneath "settings".
func Read(u *model.UserData, settings document.Node) {
	u.OS = nodesize.Bottlerocket
	format := kubeletconfig.Format{Names: map[string]kubelet.Key{}, Via: nodesize.ViaConfig}
	for _, key := range []kubelet.Key{
		kubeletkey.MaxPods, kubeletkey.KubeReserved, kubeletkey.SystemReserved, kubeletkey.EvictionHard,
		kubeletkey.EvictionSoft, kubeletkey.EvictionSoftGracePeriod, kubeletkey.CPUManagerPolicy, kubeletkey.ReservedSystemCPUs,
	} {
		format.Names[key.Flag()] = key
	}
	settings = u.Map(settings)
	u.JoinsNoCluster = !settings.Get("kubernetes").Present()
	u.Layers = append(u.Layers, format.Read(&u.Scope, settings.Get("kubernetes"))...)
	readMemoryManager(u, settings.Get("kubernetes"))
	readRegistration(&u.Registration, settings.Get("kubernetes"))
	readHugepages(u, settings)
	reportKernelParameters(u, settings.Get("boot"))
	readGPUSharing(u, u.Map(settings, "kubelet-device-plugins", "nvidia"))
	readBootstrapCommands(u, settings.Get("bootstrap-commands"))
}

// readRegistration takes one text or a list for each key of the taints.
func readRegistration(r *model.Registration, kubernetes document.Node) {
	for _, label := range kubernetes.Get("node-labels").Fields() {
		r.AddLabel(label.Key(), label.Text())
	}
	for _, taint := range kubernetes.Get("node-taints").Fields() {
		for _, entry := range append(taint.Items(), taint) {
			if entry.Kind() != document.List {
				r.AddTaint(model.TaintOf(taint.Key(), entry.Text()))
			}
		}
	}
}

func readGPUSharing(u *model.UserData, plugin document.Node) {
	const defaultSlices = 2
	u.GPUSharing.MIG = u.Text(plugin.Get("device-partitioning-strategy")).Value == "mig"
	switch strategy := u.Text(plugin.Get("device-sharing-strategy")); strategy.Value {
	case "mps":
		u.Add(finding.NotSized.At(strategy.At, "MPS multiplies the GPUs, and may rename them. The figures leave that out"))
	case "time-slicing":
		slicing := u.Map(plugin, "time-slicing")
		u.GPUSharing.Slices = u.Integer(slicing.Get("replicas")).Or(defaultSlices).Value
		u.GPUSharing.KeepName = !u.Bool(slicing.Get("rename-by-default")).Or(true).Value
	}
}

// readMemoryManager follows the image's template for the kubelet, which writes nothing unless an entry is enabled.
func readMemoryManager(u *model.UserData, kubernetes document.Node) {
	policy := u.Text(kubernetes.Get("memory-manager-policy"))
	layer := nodesize.Layer{Via: nodesize.ViaConfig, Location: policy.At}
	for _, entry := range u.Map(kubernetes.Get("memory-manager-reserved-memory")).Fields() {
		if !u.Bool(entry.Get("enabled")).Value {
			continue
		}
		numaNode, err := strconv.ParseUint(entry.Key(), 10, 31)
		if err != nil {
			u.Invalid(entry, "%s is not the number of a NUMA node", spelling.Quote(entry.Key()))
		}
		reservation := kubelet.MemoryReservation{NUMANode: int32(numaNode), Limits: map[string]string{}}
		for _, resource := range []string{"memory", "hugepages-1Gi", "hugepages-2Mi"} {
			if limit := u.Text(entry.Get(resource)); limit.State == model.Set {
				reservation.Limits[resource] = limit.Value
			}
		}
		layer.Kubelet.ReservedMemory = append(layer.Kubelet.ReservedMemory, reservation)
	}
	switch {
	case policy.State != model.Set:
	case len(layer.Kubelet.ReservedMemory) > 0:
		layer.Kubelet.MemoryManagerPolicy = &policy.Value
		u.Layers = append(u.Layers, layer)
	case policy.Value == "Static":
		u.Add(finding.SettingIgnored.At(policy.At,
			"The memory manager stays off, since no entry of memory-manager-reserved-memory is enabled").
			Advise("Enable one"))
	}
}
