// Package nodesize predicts, before a Kubernetes node boots on EC2, what it will
// offer and why: max pods, reservations, capacity and allocatable.
//
// [New] validates [Settings] once. The [Sizer] then sizes any number of instance
// types, from any goroutine. A [Node] holds plain numbers; its Kubernetes
// quantities, labels, findings and explanation are built on request.
package nodesize

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/check"
	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/internal/layers"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/kubelet"
)

// Sizer applies valid settings to instance types. It is immutable, and must come from [New].
type Sizer struct {
	// given is what New received, and settings the part of it that has an effect.
	given, settings Settings

	os       *platform.OS
	launcher *platform.Launcher
	cni      *platform.CNI
	stack    *layers.Stack

	// kubelet holds the winners that are the same on every type, and computed the reservations that are not.
	kubelet  kubelet.Settings
	computed []computedReservation
	pods     *layers.Value
	// refusal is why the kubelet starts on no type.
	refusal error

	volumeBytes, hugepagesBytes   int64
	mayGetEFAHugepages, needsENIs bool
	memoryOverhead                float64

	// asKarpenter chooses the arithmetic of karpenter.go. Without it, expectation is
	// the Sizer that has it, if Karpenter launches these nodes.
	asKarpenter bool
	expectation *Sizer
	// reality is, with asKarpenter, the Sizer of the nodes that really boot.
	reality *Sizer

	facts    check.Settings
	findings []Finding
}

// computedReservation is an entry of kubeReserved or systemReserved that differs by type.
type computedReservation struct {
	*layers.Value
	system bool
}

var errNoSizer = errors.New("the Sizer did not come from New")

// New validates the settings. The error joins a [*SettingError] for each bad one; [FindingsOf] makes findings of it.
func New(settings Settings) (*Sizer, error) {
	settings = settings.withDefaults()
	if err := settings.validate(); err != nil {
		return nil, err
	}
	s := newSizer(settings)
	s.given = settings.Clone()
	prepare := s.prepareAsNode
	if settings.Estimate == EstimateKarpenter {
		prepare, s.reality = s.prepareAsKarpenter, realityOf(settings)
	}
	if err := prepare(); err != nil {
		return nil, err
	}
	s.facts = s.settingsFacts()
	s.findings = append(s.findings, s.facts.Findings()...)
	return s, nil
}

func newSizer(settings Settings) *Sizer {
	s := &Sizer{settings: settings, memoryOverhead: karpenterMemoryOverhead}
	s.launcher = platform.LauncherNamed(settings.Launcher)
	s.os = platform.OSNamed(cmp.Or(s.launcher.OS, string(settings.OS)))
	if settings.CustomImage {
		s.os = s.os.Custom()
	}
	s.cni = platform.CNINamed(settings.CNIKind)
	s.stack = &layers.Stack{OS: s.os, Launcher: s.launcher}
	s.volumeBytes = cmp.Or(settings.VolumeBytes, s.launcher.VolumeBytes, s.os.VolumeBytes)
	if settings.MemoryOverhead != nil {
		s.memoryOverhead = *settings.MemoryOverhead
	}
	return s
}

func realityOf(settings Settings) *Sizer {
	s := newSizer(settings)
	s.merge()
	if err := s.parse(s.stack.Literals); err != nil {
		s.refusal = err
	}
	return s
}

func (s *Sizer) prepareAsNode() error {
	if s.launcher.HasKubeletSpec {
		s.expectation = karpentersExpectation(s.settings)
	} else if s.settings.MemoryOverhead != nil {
		s.ignore("The memory overhead has an effect only on Karpenter's arithmetic")
	}
	s.merge()
	return s.parse(s.stack.Literals)
}

// merge layers the settings, and notes what will have to be worked out for each type.
func (s *Sizer) merge() {
	s.dropIneffective()
	s.stack.Build(s.userLayers(), s.settings.CustomImage, s.settings.Schedule != nil)
	s.needsENIs = s.os.SizesItself || s.cni.UsesENIs || s.stack.PodRule != platform.LeftToImage

	s.pods = s.stack.Winner(kubeletkey.MaxPods)
	// The kubelet reads a 0 as 110, but Bottlerocket's reservation and Karpenter's prediction take it as it is.
	if h := s.stack.History[kubeletkey.MaxPods]; len(h) > 1 && s.pods.Author == layers.ByKubelet && h[len(h)-2].Text == "0" {
		s.pods, s.stack.Literals.MaxPods = &h[len(h)-2], new(int32(0))
	}
	for _, key := range s.stack.Keys() {
		if v := s.stack.Winner(key); v != nil && v.Rule != layers.Literal && key != kubeletkey.MaxPods {
			s.computed = append(s.computed, computedReservation{v, layers.SettingOf(key) == kubeletkey.SystemReserved})
		}
	}
	if len(s.stack.Undecodable) > 0 {
		first := s.stack.Undecodable[0]
		s.refusal = &SettingError{Field: "kubelet", Location: first.Location, Err: first.Refusal}
	}

	s.mayGetEFAHugepages = s.os.EFASetsHugepages
	for _, h := range s.settings.Hugepages {
		s.hugepagesBytes += h.TotalBytes
		s.mayGetEFAHugepages = s.mayGetEFAHugepages && h.PageBytes != efaPageBytes
	}
}

// parse turns the literal winners into numbers. It points each refusal at the layer that the value came from.
func (s *Sizer) parse(literals kubelet.Config) error {
	var err error
	s.kubelet, err = kubelet.Parse(s.os.Kubelet, literals)
	problems := flatten(err)
	for _, c := range s.computed {
		if valid := kubeletkey.KubeReserved.Entries(); !slices.Contains(valid, c.Resource) {
			problems = append(problems, &kubelet.RefusalError{
				Key: c.Key, Value: strings.Trim(c.Written(), `"`), Reason: "the kubelet knows only " + strings.Join(valid, ", "),
			})
		}
	}
	for i, problem := range problems {
		if refusal, ok := errors.AsType[*kubelet.RefusalError](problem); ok {
			problems[i] = &SettingError{
				Field: string(refusal.Key), Value: refusal.Value,
				Location: s.stack.LocationOf(refusal.Key), Err: refusal,
			}
		}
	}
	return errors.Join(problems...)
}

// Size predicts a node of one type, which under [Managed] is alone in its group.
//
// A node that would not come up is no error: see [Node.Err] and [Node.Findings].
// The error is for an invalid InstanceInfo, or an impossible result of the caller's schedule.
// With [Generic] and a CNI that uses no ENIs, a type needs no ENI limits.
func (s *Sizer) Size(info instanceinfo.InstanceInfo) (n Node, err error) {
	n.Instance, n.sizer = info, s
	if err = n.start(); err == nil {
		err = n.finish()
	}
	if err != nil {
		n = Node{}
	}
	return n, err
}

// SizeGroup predicts the nodes of one group, in the order of its types. Under
// [Managed] they all get the lowest max pods among them.
func (s *Sizer) SizeGroup(types []instanceinfo.InstanceInfo) ([]Node, error) {
	nodes := make([]Node, len(types))
	lowest := 0
	for i, info := range types {
		nodes[i] = Node{Instance: info, sizer: s}
		if err := nodes[i].start(); err != nil {
			return nil, err
		}
		if nodes[i].trace.ownLauncherPods < nodes[lowest].trace.ownLauncherPods {
			lowest = i
		}
	}
	for i := range nodes {
		t, limit := &nodes[i].trace, &nodes[lowest]
		if s.stack.PodRule == platform.LowestOfGroup && t.launcherPods > limit.trace.ownLauncherPods {
			t.launcherPods, t.limitingType = limit.trace.ownLauncherPods, limit.Instance.InstanceType
		}
		if err := nodes[i].finish(); err != nil {
			return nil, err
		}
	}
	return nodes, nil
}

// start works out what a group needs to know of a node before any of them can be finished.
func (n *Node) start() error {
	if n.sizer == nil || n.sizer.stack == nil {
		return errNoSizer
	}
	var err error
	if n.sizer.needsENIs {
		err = n.Instance.Validate()
	} else {
		err = n.Instance.ValidateWithoutENIs()
	}
	if err == nil {
		n.countLauncherPods()
	}
	return err
}

func (n *Node) finish() error {
	if len(n.sizer.settings.Hugepages) > 0 {
		n.Hugepages = HugepageSet{&n.sizer.settings.Hugepages}
	}
	n.countPods()
	// A function value here would move every Node to the heap.
	if n.sizer.asKarpenter {
		return n.finishAsKarpenter()
	}
	return n.finishAsNode()
}
