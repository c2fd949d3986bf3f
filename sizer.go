// Package nodesize predicts, before a Kubernetes node boots on EC2, what it will
// offer and why: max pods, reservations, capacity and allocatable.
//
// [New] validates [Settings] once. The [Sizer] then sizes any number of instance
// types, from any goroutine. A [Node] holds plain numbers; its Kubernetes
// quantities, labels, findings and explanation are built on request.
package nodesize

import (
	"errors"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/kubelet"
)

// Sizer applies valid settings to instance types. It is immutable, and must come from [New].
type Sizer struct {
	settings Settings
	os       *osRules
	stack    *stack

	// kubelet holds the merged settings. Where a value differs by type, it holds
	// a placeholder, and pods and computed say where the real one comes from.
	kubelet  kubelet.Settings
	pods     *origin
	computed []computedReservation

	hugepagesBytes int64
	findings       []Finding
}

// computedReservation is an entry of kubeReserved or systemReserved that a schedule or an expression fills in.
type computedReservation struct {
	key        kubelet.Key
	system     bool
	resource   string
	origin     *origin
	expression ReservationExpression
}

var errNoSizer = errors.New("the Sizer did not come from New")

// New validates the settings. The error joins a [*SettingError] for each bad one; [FindingsOf] makes findings of it.
func New(settings Settings) (*Sizer, error) {
	s := &Sizer{settings: settings.withDefaults()}
	if err := s.settings.validate(); err != nil {
		return nil, err
	}
	// The caller may reuse what its Settings point at.
	s.settings.Hugepages = slices.Clone(settings.Hugepages)
	if n := settings.CNI.HostNetworkPods; n != nil {
		s.settings.CNI.HostNetworkPods = new(*n)
	}
	s.settings.MemoryOverhead = new(karpenterMemoryOverhead)
	if o := settings.MemoryOverhead; o != nil {
		s.settings.MemoryOverhead = new(*o)
	}

	s.os = rulesOf(s.settings.OS)
	s.stack = newStack(&s.settings, s.os)
	var err error
	if s.kubelet, err = kubelet.Parse(s.os.platform, s.stack.merged.Config); err != nil {
		return nil, s.locate(err)
	}
	s.pods = s.stack.winner(kubelet.MaxPods)
	// The kubelet reads a 0 as 110, but Bottlerocket's reservation and Karpenter's prediction take it as it is.
	if h := s.stack.merged.History[kubelet.MaxPods]; len(h) > 1 && s.pods.author == byKubelet && h[len(h)-2].Text == "0" {
		s.pods, s.kubelet.MaxPods = s.stack.originOf(h[len(h)-2]), 0
	}
	for _, v := range s.stack.merged.Config.Values() {
		setting, resource := v.Key.Split()
		o := s.stack.winner(v.Key)
		scheduled := setting == kubelet.KubeReserved && (o.author == byImage || o.author == bySchedule)
		if e := o.reservations[v.Key]; e != nil || scheduled {
			s.computed = append(s.computed, computedReservation{v.Key, setting == kubelet.SystemReserved, resource, o, e})
		}
	}
	if s.os.platform == kubelet.Windows {
		s.settings.Hugepages = nil
	}
	for _, h := range s.settings.Hugepages {
		s.hugepagesBytes += h.TotalBytes
	}
	s.findings = s.reviewSettings(&settings)
	return s, nil
}

// locate points each of the kubelet's refusals at the layer that the value came from.
func (s *Sizer) locate(err error) error {
	var located []error
	for _, one := range flatten(err) {
		if refusal, ok := errors.AsType[*kubelet.RefusalError](one); ok {
			if e := s.stack.winner(refusal.Key).reservations[refusal.Key]; e != nil {
				refusal.Value = strings.Trim(textOf(e), `"`) // and not its placeholder
			}
			one = &SettingError{string(refusal.Key), refusal.Value, s.locationOf(refusal.Key), refusal}
		}
		located = append(located, one)
	}
	return errors.Join(located...)
}

// locationOf returns where a key was last set or removed.
func (s *Sizer) locationOf(key kubelet.Key) Location {
	if history := s.stack.merged.History[key]; len(history) > 0 {
		return s.stack.originOf(history[len(history)-1]).location
	}
	return Location{}
}

// Size predicts a node of one type, which under [Managed] is alone in its group.
//
// A node that would not come up is no error: see [Node.Usable] and [Node.Findings].
// The error is for invalid instance data, or an impossible result of the caller's schedule.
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
		if nodes[i].trace.ownGroupPods < nodes[lowest].trace.ownGroupPods {
			lowest = i
		}
	}
	for i := range nodes {
		t, limit := &nodes[i].trace, &nodes[lowest]
		if t.groupPods > limit.trace.ownGroupPods {
			t.groupPods, t.limitingType = limit.trace.ownGroupPods, limit.Instance.InstanceType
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
	if err := n.Instance.Validate(); err != nil {
		return err
	}
	if n.sizer.settings.Launcher == Managed {
		n.countGroupPods()
	}
	return nil
}

func (n *Node) finish() error {
	settings := n.sizer.kubelet
	settings.MaxPods = n.countPods()
	if err := n.reserve(&settings); err != nil {
		return err
	}
	floor := n.estimateCapacity()
	n.countDevices()
	n.allocate(&settings, floor)
	return nil
}
