package nodesize_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/internal/testkit"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/reserved"
)

// A Sizer merges its layers once, before it knows the type. The reference here
// does what a booting node does: it writes this type's numbers into each file
// and flag, and only then merges them. It shares no table with the Sizer.
type reference struct {
	settings
	info instanceinfo.InstanceInfo
}

// morePods and memoryPerPod stand for expressions.
type (
	morePods     int
	memoryPerPod int64
)

func (m morePods) MaxPods(_ instanceinfo.InstanceInfo, pods int) (int, error) {
	return pods + int(m), nil
}

func (m memoryPerPod) Reservation(_ instanceinfo.InstanceInfo, pods int, _ string) (int64, error) {
	return int64(m) * int64(pods), nil
}

func (r reference) eniPods(setAside int) int {
	if r.info.DefaultMaxENIs <= setAside {
		return 0
	}
	return (r.info.DefaultMaxENIs-setAside)*(r.info.IPv4AddressesPerInterface-1) + 2
}

// split returns the user data, and what Karpenter writes after it.
func (r reference) split() (userData, spec []nodesize.Layer) {
	for _, l := range r.Layers {
		if r.OS == bottlerocket {
			l.Kubelet.PodsPerCore = nil
		}
		switch {
		case r.Launcher != karpenter || l.Via != nodesize.ViaLauncher:
			userData = append(userData, l)
		case !r.CustomImage:
			spec = append(spec, l)
		}
	}
	return userData, spec
}

func (r reference) imagePods() int {
	pods := r.eniPods(0)
	userData, _ := r.split()
	for _, l := range userData {
		if e := l.Expressions.MaxPods; e != nil && r.OS == nodesize.AL2023 {
			pods, _ = e.MaxPods(r.info, r.eniPods(0))
		}
	}
	return pods
}

// karpenterPods returns Karpenter's default count, and the one that it resolves spec.kubelet to.
func (r reference) karpenterPods() (standard, resolved int) {
	_, spec := r.split()
	limit := 1 << 31
	for _, l := range spec {
		if n := l.Kubelet.PodsPerCore; n != nil {
			limit = int(*n) * r.info.VCPUs
		}
	}
	standard = min(r.eniPods(r.ReservedENIs), limit)
	if r.OS == windows {
		standard = min(110, limit)
	}
	resolved = standard
	for _, l := range spec {
		if n := l.Kubelet.MaxPods; n != nil {
			resolved = int(*n)
		} else if e := l.Expressions.MaxPods; e != nil {
			resolved, _ = e.MaxPods(r.info, standard)
		}
	}
	return standard, min(resolved, limit)
}

func (r reference) kind(via nodesize.Channel) kubelet.Kind {
	switch {
	case via == nodesize.ViaFlags, via == nodesize.ViaLauncher && (r.OS == al2 || r.OS == windows):
		return kubelet.Flags
	case r.OS == bottlerocket:
		return kubelet.BaseFile
	}
	return kubelet.DropIn
}

// layers returns the node's files and flags, given its maxPods and the pods that it admits.
func (r reference) layers(maxPods, admitted int) []kubelet.Layer {
	var layers []kubelet.Layer
	add := func(kind kubelet.Kind, c kubelet.Config) {
		layers = append(layers, kubelet.Layer{Kind: kind, Config: c})
	}
	pods := func(n int) *int32 { return new(int32(n)) }
	standard, resolved := r.karpenterPods()
	writes := r.Launcher == karpenter && !r.CustomImage
	addUser := func(l nodesize.Layer) {
		c := l.Kubelet
		if l.Via == nodesize.ViaLauncher && writes && c.MaxPods == nil && l.Expressions.MaxPods != nil {
			c.MaxPods = pods(resolved)
		}
		for name, e := range l.Expressions.KubeReserved {
			count := admitted
			if writes {
				count = resolved
			}
			bytes, _ := e.Reservation(r.info, count, name)
			c.KubeReserved = maps.Clone(c.KubeReserved)
			_ = c.Set(kubeletkey.KubeReserved.Entry(name), fmt.Sprint(bytes))
		}
		add(r.kind(l.Via), c)
	}

	switch r.OS {
	case nodesize.AL2023, al2:
		add(kubelet.BaseFile, kubelet.Config{
			MaxPods: pods(r.imagePods()), KubeReserved: reserved.EKS(r.info, r.imagePods()).Map(),
			EvictionHard: map[string]string{"memory.available": "100Mi", "nodefs.available": "10%"},
		})
	case bottlerocket:
		add(kubelet.BaseFile, kubelet.Config{MaxPods: pods(r.imagePods()), KubeReserved: reserved.EKS(r.info, maxPods).Map()})
	default:
	}
	if r.Launcher == managed && r.OS != windows && !r.CustomImage {
		ceiling := map[bool]int{false: 110, true: 250}[r.info.VCPUs > 30]
		add(r.kind(nodesize.ViaConfig), kubelet.Config{MaxPods: pods(min(r.eniPods(0), ceiling))})
	}
	if r.Schedule != nil {
		add(r.kind(nodesize.ViaConfig), kubelet.Config{KubeReserved: r.Schedule(r.info, admitted).Map()})
	}
	userData, spec := r.split()
	for _, l := range userData {
		if r.OS == bottlerocket && l.Via != nodesize.ViaFlags {
			l = withoutMapsOf(spec, l)
		}
		addUser(l)
	}
	if writes {
		add(r.kind(nodesize.ViaLauncher), kubelet.Config{MaxPods: pods(standard)})
	}
	for _, l := range spec {
		addUser(l)
	}
	return layers
}

// withoutMapsOf is Karpenter assigning each map of spec.kubelet into Bottlerocket's settings.
func withoutMapsOf(spec []nodesize.Layer, l nodesize.Layer) nodesize.Layer {
	for _, later := range spec {
		if later.Kubelet.KubeReserved != nil || later.Expressions.KubeReserved != nil {
			l.Kubelet.KubeReserved, l.Expressions.KubeReserved = nil, nil
		}
		if later.Kubelet.SystemReserved != nil {
			l.Kubelet.SystemReserved = nil
		}
		if later.Kubelet.EvictionHard != nil {
			l.Kubelet.EvictionHard = nil
		}
	}
	return l
}

func (r reference) allocate(t *rapid.T, capacity nodesize.Resources) (kubelet.Allocation, error) {
	platform := map[bool]kubelet.Platform{true: kubelet.Windows}[r.OS == windows]
	boot := func(maxPods, admitted int) (int, kubelet.Allocation, error) {
		merged := kubelet.Merge(platform, r.layers(maxPods, admitted)...)
		s, err := kubelet.Parse(platform, merged.Config)
		require.NoError(t, err)
		a, err := s.Allocate(kubelet.Machine{Capacity: capacity})
		// Bottlerocket reserves for a maxPods of 0 as written, before the kubelet makes it 110.
		if h := merged.History[kubeletkey.MaxPods]; len(h) > 1 && h[len(h)-1].Layer == kubelet.Defaults {
			s.MaxPods = 0
		}
		return s.MaxPods, a, err
	}
	// Reservations depend on the pod count, which never depends on them.
	maxPods, first, _ := boot(1, 1)
	_, a, err := boot(maxPods, first.Pods)
	return a, err
}

func drawLayer(t *rapid.T) nodesize.Layer {
	l := nodesize.Layer{Via: nodesize.Channel(rapid.IntRange(0, 2).Draw(t, "via")), Kubelet: drawConfig(t)}
	if rapid.Bool().Draw(t, "computes pods") {
		l.Expressions.MaxPods = morePods(rapid.IntRange(1, 50).Draw(t, "more pods"))
	}
	if rapid.Bool().Draw(t, "computes memory") {
		l.Expressions.KubeReserved = map[string]nodesize.ReservationExpression{"memory": memoryPerPod(3 << 20)}
	}
	return l
}

func TestSizeAgreesWithMergingForEachNode(t *testing.T) {
	complete := slices.DeleteFunc(slices.Clone(realTypes), func(i instanceinfo.InstanceInfo) bool { return !i.Complete() })
	testkit.Check(t, func(t *rapid.T) {
		r := reference{info: rapid.SampledFrom(complete).Draw(t, "type"), settings: settings{
			OS:           rapid.SampledFrom([]nodesize.OS{nodesize.AL2023, al2, bottlerocket, windows}).Draw(t, "os"),
			Launcher:     rapid.SampledFrom([]nodesize.Launcher{nodesize.SelfManaged, managed, karpenter}).Draw(t, "launcher"),
			CustomImage:  rapid.Bool().Draw(t, "custom image"),
			ReservedENIs: rapid.IntRange(0, 3).Draw(t, "reserved ENIs"),
			Schedule:     rapid.SampledFrom([]reserved.Schedule{nil, nil, reserved.AKS}).Draw(t, "schedule"),
			Layers:       rapid.SliceOfN(rapid.Custom(drawLayer), 0, 3).Draw(t, "layers"),
		}}
		sizer, err := nodesize.New(r.settings)
		require.NoError(t, err)
		node, err := sizer.Size(r.info)
		require.NoError(t, err)

		want, refusal := r.allocate(t, node.Capacity)
		if refusal != nil {
			want.Allocatable = nodesize.Resources{}
		}
		assert.Equal(t, want, kubelet.Allocation{
			Pods: node.MaxPods, KubeReserved: node.KubeReserved, SystemReserved: node.SystemReserved,
			EvictionThreshold: node.EvictionThreshold, Allocatable: node.Allocatable,
		})
	})
}
