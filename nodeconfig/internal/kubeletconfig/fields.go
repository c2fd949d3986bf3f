package kubeletconfig

import (
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/nodeconfig/internal/schema"
)

// Fields is the table of a KubeletConfiguration.
func Fields() schema.Section {
	resources, signals := kubeletkey.KubeReserved.Entries(), kubeletkey.EvictionHard.Entries()
	return schema.Section{Title: "KubeletConfiguration", Lenient: true, Fields: []schema.Field{
		{Path: "maxPods podsPerCore", Effect: "Limit the pods"},
		{Path: "kubeReserved systemReserved", Keys: resources, Effect: "Come off allocatable"},
		{Path: "evictionHard", Keys: signals, Effect: "Its memory.available and nodefs.available come off allocatable"},
		{Path: "evictionSoft evictionSoftGracePeriod evictionMinimumReclaim", Keys: signals, Effect: "Change no size, but a bad value stops the kubelet"},
		{Path: "reservedSystemCPUs", Effect: "Replaces the reserved CPU"},
		{
			Path:   "kubeReservedCgroup systemReservedCgroup enforceNodeAllocatable cpuManagerPolicy memoryManagerPolicy reservedMemory",
			Effect: "Decide whether the kubelet starts with the reservations",
		},
		{Path: "mergeDefaultEvictionSettings", Effect: "Changes no size: the kubelet reads it only in its main file, where the image sets both thresholds"},
		{Path: "localStorageCapacityIsolation", Effect: noDisk, Reported: finding.Warning, When: "false"},
	}, Others: "qosReserved kubeletCgroups systemCgroups cpuManagerPolicyOptions memoryReservationPolicy evictionMaxPodGracePeriod"}
}

const noDisk = "Without local storage capacity isolation, the node offers no ephemeral-storage"

// Flags is the table of the kubelet's flags, which [ReadFlags] reports itself.
var Flags = &schema.Table{Title: "The kubelet's flags", Sections: []schema.Section{{Fields: append([]schema.Field{
	{Path: "--" + strings.Join(FlagNames(), " --"), Effect: "As in a KubeletConfiguration, but a flag beats the files and replaces a whole map"},
}, reportedFlags...)}}}

var reportedFlags = []schema.Field{
	{Path: "--config --config-dir", Effect: "The kubelet takes its settings from files other than the image's", Reported: finding.Warning},
	{Path: "--root-dir", Effect: "Pod storage is the file system of --root-dir", Reported: finding.Warning},
	{
		Path: "--experimental-allocatable-ignore-eviction", Effect: "The eviction thresholds do not come off allocatable",
		Reported: finding.Warning, When: "true",
	},
	{Path: "--local-storage-capacity-isolation", Effect: noDisk, Reported: finding.Warning, When: "false"},
}
