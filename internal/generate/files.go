package generate

import (
	"strconv"

	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/internal/syntax"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/reserved"
)

// clusterName stands where a file needs the user's own.
const clusterName = "my-cluster"

var reservedMemory = kubeletkey.KubeReserved.Entry("memory")

// withMemory returns the given settings, and the reservation for so many pods unless they have one.
func (d *draft) withMemory(pods int) kubelet.Config {
	return d.reserving(reserved.EKSMemory(pods).String())
}

func (d *draft) reserving(memory string) kubelet.Config {
	c := d.Settings.Kubelet.Clone()
	if !d.memoryIsGiven() {
		_ = c.Set(reservedMemory, memory) // any text can be set
	}
	return c
}

// numbers returns settings without an expression. A given max pods stays, although podsPerCore may lower it.
func (d *draft) numbers(pods int) syntax.Settings {
	c := d.withMemory(pods)
	if c.MaxPods == nil {
		c.MaxPods = new(int32(pods))
	}
	return syntax.Settings{Kubelet: c}
}

func (d *draft) nodeConfig() string {
	// nodeadm reserves memory for the result of its expression.
	settings := syntax.Settings{Kubelet: d.Settings.Kubelet, Expression: d.Expression}
	switch {
	case d.Expression != "":
	case d.Settings.Kubelet.MaxPods != nil:
		settings = d.numbers(d.mostPods())
	case platform.LauncherOf(d.Settings.Launcher).Pods == platform.LowestOfGroup:
		settings = d.numbers(d.sameForAll("A managed group's own max pods beats an expression"))
	default:
		d.levelAlike()
		if d.isUniform() {
			settings = d.numbers(d.mostPods())
		} else {
			settings.Expression = d.expression(false)
		}
	}
	return d.nodeConfigOf(settings).YAML()
}

func (d *draft) mostPods() (most int) {
	for _, c := range d.choices {
		most = max(most, c.pods)
	}
	return most
}

func (d *draft) nodeConfigOf(settings syntax.Settings) syntax.Map {
	spec := settings.NodeConfigSpec()
	if d.Settings.RAID0 {
		spec = spec.With("instance", syntax.Under(syntax.Word("RAID0"), "localStorage", "strategy"))
	}
	return syntax.NodeConfig(spec)
}

func (d *draft) bottlerocket() string {
	settings := d.numbers(d.sameForAll("Bottlerocket has no expressions"))
	return syntax.Under(d.bottlerocketOf(settings), "settings").TOML()
}

func (d *draft) bottlerocketOf(settings syntax.Settings) syntax.Map {
	var sizes syntax.Map
	for _, h := range d.Settings.Hugepages {
		count := h.TotalBytes / h.PageBytes
		// Every release takes the sysctl, which is for pages of the default size.
		if len(d.Settings.Hugepages) == 1 && h.PageBytes == 2<<20 {
			return settings.Bottlerocket().With("kernel", syntax.Under(syntax.Text(strconv.FormatInt(count, 10)), "sysctl", "vm.nr_hugepages"))
		}
		sizes = sizes.With(quantity.Bytes(h.PageBytes), syntax.Under(syntax.Number(count), "count"))
	}
	if len(sizes) == 0 {
		return settings.Bottlerocket()
	}
	return settings.Bottlerocket().With("kernel", syntax.Under(sizes, "hugepages", "static"))
}

func (d *draft) nodeClass() string {
	settings := d.numbers(d.mostPods())
	if d.Expression != "" || d.Settings.Kubelet.MaxPods == nil && !d.isUniform() {
		settings = syntax.Settings{Kubelet: d.reserving(syntax.MemoryOfPods), Expression: d.Expression}
		if d.Expression == "" {
			settings.Expression = d.expression(true)
		}
	}
	if given := d.Settings.Expressions; settings.Expression != "" || len(given.KubeReserved)+len(given.SystemReserved) > 0 {
		d.comments = append(d.comments, "Karpenter takes expressions only with the feature gate NodeClassCEL=true.")
	}
	d.comments = append(d.comments, "Keep the class's pools to these types, and replace "+clusterName+".")

	discovery := syntax.List{syntax.Under(syntax.Word(clusterName), "tags", "karpenter.sh/discovery")}
	spec := syntax.Under(syntax.Word("KarpenterNodeRole-"+clusterName), "role").
		With("subnetSelectorTerms", discovery).With("securityGroupSelectorTerms", discovery).
		With("amiSelectorTerms", syntax.List{syntax.Under(syntax.Word(string(d.Settings.OS)+"@latest"), "alias")})
	if d.Settings.VolumeBytes > 0 {
		spec = spec.With("blockDeviceMappings", d.blockDevices())
	}
	if d.Settings.RAID0 {
		spec = spec.With("instanceStorePolicy", syntax.Word("RAID0"))
	}
	return object("karpenter.k8s.aws/v1", "EC2NodeClass", syntax.Under(syntax.Word("default"), "name")).
		With("spec", spec.With("kubelet", settings.NodeClass())).YAML()
}

// blockDevices repeats Karpenter's defaults, which any mapping replaces.
func (d *draft) blockDevices() syntax.List {
	const separateRootGiB = 4
	volume := func(device string, gib int64) syntax.Map {
		ebs := syntax.Under(syntax.Word(strconv.FormatInt(gib, 10)+"Gi"), "volumeSize").
			With("volumeType", syntax.Word("gp3")).With("encrypted", syntax.Word("true"))
		return syntax.Under(syntax.Word(device), "deviceName").With("ebs", ebs)
	}
	os := platform.OSNamed(d.Settings.OS)
	pods := volume(os.PodDevice, d.volumeGiB())
	if os.RootDevice == os.PodDevice {
		return syntax.List{pods}
	}
	return syntax.List{volume(os.RootDevice, separateRootGiB), pods}
}

func (d *draft) volumeGiB() int64 {
	const gib = 1 << 30
	return (d.Settings.VolumeBytes + gib - 1) / gib
}

func object(apiVersion, kind syntax.Word, metadata syntax.Map) syntax.Map {
	return syntax.Under(apiVersion, "apiVersion").With("kind", kind).With("metadata", metadata)
}
