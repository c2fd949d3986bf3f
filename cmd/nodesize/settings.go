package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/expr"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/maxpods"
	"github.com/nodesize/nodesize/nodeconfig"
)

// cniFlags are max-pods-calculator.sh's, and two that it lacked.
type cniFlags struct {
	flags   *pflag.FlagSet
	cni     maxpods.CNI
	version string
}

func (c *cniFlags) register(flags *pflag.FlagSet) {
	c.flags = flags
	flags.BoolVar(&c.cni.PrefixDelegation, "cni-prefix-delegation-enabled", false, "the CNI assigns /28 prefixes")
	flags.BoolVar(&c.cni.CustomNetworking, "cni-custom-networking-enabled", false, "the primary ENI carries no pods")
	flags.IntVar(&c.cni.MaxENI, "cni-max-eni", 0, "the CNI's MAX_ENI")
	flags.StringVar(&c.version, "cni-version", "", "the CNI's `version`, which matters only below 1.11")
	flags.BoolVar(&c.cni.IPv6, "cni-ipv6", false, "the cluster uses IPv6")
	flags.BoolVar(&c.cni.PodENI, "cni-pod-eni", false, "security groups for pods are on, so one ENI is the trunk")
}

func (c *cniFlags) parse() (err error) {
	if c.flags.Changed("cni-max-eni") && c.cni.MaxENI < 1 {
		return fmt.Errorf("--cni-max-eni %d: must be at least 1", c.cni.MaxENI)
	}
	if c.flags.Changed("cni-version") {
		if c.cni.Version, err = maxpods.ParseCNIVersion(c.version); err != nil {
			return fmt.Errorf("--cni-version: %w", err)
		}
	}
	return nil
}

// override lets a flag win over a file only if it was given.
func override[T any](flags *pflag.FlagSet, name string, target *T, value T) {
	if flags.Changed(name) {
		*target = value
	}
}

func (c *cniFlags) apply(cni *maxpods.CNI) {
	override(c.flags, "cni-prefix-delegation-enabled", &cni.PrefixDelegation, c.cni.PrefixDelegation)
	override(c.flags, "cni-custom-networking-enabled", &cni.CustomNetworking, c.cni.CustomNetworking)
	override(c.flags, "cni-max-eni", &cni.MaxENI, c.cni.MaxENI)
	override(c.flags, "cni-version", &cni.Version, c.cni.Version)
	override(c.flags, "cni-ipv6", &cni.IPv6, c.cni.IPv6)
	override(c.flags, "cni-pod-eni", &cni.PodENI, c.cni.PodENI)
}

// settingsFlags are the same on every command that sizes nodes.
type settingsFlags struct {
	cniFlags
	files []string
	given nodesize.Settings

	maxPods, podsPerCore                                  int32
	kubeReserved, systemReserved, evictionHard, hugepages []string
	expression                                            string
	memoryOverhead                                        float64
	efa                                                   bool
}

func addSettingsFlags(cmd *cobra.Command) *settingsFlags {
	s, flags := &settingsFlags{}, cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVarP(&s.files, "file", "f", nil, "NodeConfig, user data, Bottlerocket, eksctl or Karpenter `file`; - is standard input; may be repeated")
	addChoice(cmd, &s.given.OS, "os", "", "the node's OS (default al2023)", "al2023", "al2", "bottlerocket", "windows")
	addChoice(cmd, &s.given.Launcher, "launcher", "", "what launches it (default self-managed)", "self-managed", "managed", "karpenter")
	flags.Int32Var(&s.maxPods, "max-pods", 0, "the kubelet's maxPods")
	flags.Int32Var(&s.podsPerCore, "pods-per-core", 0, "the kubelet's podsPerCore")
	flags.StringVar(&s.expression, "expression", "", "max pods in `CEL`: Karpenter's dialect under Karpenter, otherwise nodeadm's")
	flags.StringArrayVar(&s.kubeReserved, "kube-reserved", nil, "`pairs` such as cpu=100m,memory=1Gi")
	flags.StringArrayVar(&s.systemReserved, "system-reserved", nil, "`pairs` such as cpu=100m,memory=100Mi")
	flags.StringArrayVar(&s.evictionHard, "eviction-hard", nil, "`pairs` such as 'memory.available<5%,nodefs.available<10%'")
	flags.StringArrayVar(&s.hugepages, "hugepages", nil, "`pairs` of page size and total, such as 2Mi=1Gi")
	s.register(flags)
	flags.BoolVar(&s.efa, "efa", false, "the node is launched with its EFA interfaces")
	flags.IntVar(&s.given.ReservedENIs, "reserved-enis", 0, "Karpenter's RESERVED_ENIS")
	flags.Var(sizeFlag(&s.given.VolumeBytes), "volume-size", "the volume that holds pod storage (default 20Gi, on Windows 50Gi)")
	flags.BoolVar(&s.given.RAID0, "raid0", false, "pod storage is on the instance store")
	flags.Var(sizeFlag(&s.given.MemoryCapacityBytes), "memory-capacity", "a real node's memory capacity, in place of the estimate")
	flags.Var(sizeFlag(&s.given.DiskCapacityBytes), "disk-capacity", "a real node's ephemeral-storage capacity, in place of the estimate")
	addChoice(cmd, &s.given.Estimate, "estimate", "", "predict the real node (default), or repeat Karpenter's arithmetic", "node", "karpenter")
	flags.Float64Var(&s.memoryOverhead, "memory-overhead", 0.075, "the `share` of memory that Karpenter's arithmetic takes off")
	return s
}

// parse turns the flags' text into values.
func (s *settingsFlags) parse() error {
	c := &s.given.Kubelet
	override(s.flags, "max-pods", &c.MaxPods, &s.maxPods)
	override(s.flags, "pods-per-core", &c.PodsPerCore, &s.podsPerCore)
	problems := []error{s.cniFlags.parse(), s.parseHugepages()}
	for _, value := range s.evictionHard {
		parsed, err := kubelet.ParseFlags([]string{"--eviction-hard", value})
		problems = append(problems, err, c.Set(kubelet.EvictionHard, ""))
		for _, v := range parsed.Values() {
			problems = append(problems, c.Set(v.Key, v.Text))
		}
	}
	reservations := func(key kubelet.Key, values []string) {
		pairs, err := splitPairs(key.Flag(), values)
		problems = append(problems, err)
		for _, p := range pairs {
			problems = append(problems, c.Set(key.Entry(p.name), p.value))
		}
	}
	reservations(kubelet.KubeReserved, s.kubeReserved)
	reservations(kubelet.SystemReserved, s.systemReserved)
	return errors.Join(problems...)
}

func (s *settingsFlags) parseHugepages() error {
	for i, value := range s.hugepages {
		if !strings.Contains(value, "=") {
			s.hugepages[i] = "2Mi=" + value
		}
	}
	pairs, err := splitPairs("hugepages", s.hugepages)
	for _, p := range pairs {
		page, pageErr := quantity.Whole(strings.TrimPrefix(p.name, "hugepages-"))
		total, totalErr := quantity.Whole(p.value)
		if bad := errors.Join(pageErr, totalErr); bad != nil {
			return fmt.Errorf("--hugepages %s: %w", spelling.Quote(p.name+"="+p.value), bad)
		}
		s.given.Hugepages = append(s.given.Hugepages, nodesize.Hugepages{PageBytes: page, TotalBytes: total})
	}
	return err
}

// apply lays the flags that were given over settings from a file or from a node.
func (s *settingsFlags) apply(settings *nodesize.Settings) {
	flags, given := s.flags, &s.given
	override(flags, "os", &settings.OS, given.OS)
	override(flags, "launcher", &settings.Launcher, given.Launcher)
	override(flags, "estimate", &settings.Estimate, given.Estimate)
	override(flags, "memory-overhead", &settings.MemoryOverhead, &s.memoryOverhead)
	override(flags, "reserved-enis", &settings.ReservedENIs, given.ReservedENIs)
	override(flags, "volume-size", &settings.VolumeBytes, given.VolumeBytes)
	override(flags, "raid0", &settings.RAID0, given.RAID0)
	override(flags, "memory-capacity", &settings.MemoryCapacityBytes, given.MemoryCapacityBytes)
	override(flags, "disk-capacity", &settings.DiskCapacityBytes, given.DiskCapacityBytes)
	override(flags, "hugepages", &settings.Hugepages, given.Hugepages)
	if override(flags, "efa", &settings.EFAInterfaces, 0); s.efa {
		settings.EFAInterfaces = nodesize.AllEFA
	}
	s.cniFlags.apply(&settings.CNI)

	settings.Kubelet = given.Kubelet
	dialect := expr.Nodeadm
	if underKarpenter(settings) {
		dialect = expr.Karpenter
		settings.Expressions.KubeReserved = nodeconfig.KarpenterReservations(given.Kubelet.KubeReserved)
		settings.Expressions.SystemReserved = nodeconfig.KarpenterReservations(given.Kubelet.SystemReserved)
	}
	if flags.Changed("expression") {
		settings.Expressions.MaxPods = expr.Lenient(dialect, s.expression)
	}
}

func underKarpenter(s *nodesize.Settings) bool {
	return s.Launcher == nodesize.Karpenter || s.Launcher == "" && s.Estimate == nodesize.EstimateKarpenter
}

// validate makes bad usage of a flag that is wrong whatever the files say.
func (s *settingsFlags) validate(launcher nodesize.Launcher) error {
	settings := nodesize.Settings{Launcher: launcher}
	s.apply(&settings)
	sizer, err := nodesize.New(settings)
	for _, f := range sizer.Findings() {
		if f.ID == nodesize.FindingExpressionRejected {
			return errors.New(f.Message)
		}
	}
	return err
}

// load returns the groups of the files, or else one group with no file. The flags are valid for each, and not yet applied.
func (a *app) load(s *settingsFlags) (*nodeconfig.Config, error) {
	if err := s.parse(); err != nil {
		return nil, err
	}
	config := &nodeconfig.Config{Catalog: a.catalog, Groups: []nodeconfig.Group{{AnyType: true}}}
	if len(s.files) > 0 {
		files := make([]nodeconfig.File, len(s.files))
		for i, name := range s.files {
			content, err := a.open(name)
			if err != nil {
				return nil, err
			}
			defer content.Close()
			files[i] = nodeconfig.File{Name: inputName(name), Content: content}
		}
		var err error
		if config, err = nodeconfig.Read(a.catalog, files...); err != nil {
			return nil, err
		}
	}
	for _, g := range config.Groups {
		if err := s.validate(g.Settings.Launcher); err != nil {
			return nil, err
		}
	}
	return config, nil
}
