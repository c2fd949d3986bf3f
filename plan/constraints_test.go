package plan_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/maxpods"
	"github.com/nodesize/nodesize/plan"
)

const (
	byHost = "kubernetes.io/hostname"
	byZone = "topology.kubernetes.io/zone"
)

func spreading(app, key, more string) string {
	return fmt.Sprintf("topologySpreadConstraints: [{topologyKey: %s, labelSelector: {matchLabels: {app: %s}}, %s}]", key, app, more)
}

// need is millicores, EBS volumes and branch ENIs.
type need [3]int

// smallType has its figures from AWS's documentation. Pods take volumes by the ten, so the ENIs' share of the 28 does not matter.
type smallType struct {
	name  string
	price float64
	room  need
}

func smallTypes() []smallType {
	return []smallType{{"m5.large", 0.096, need{1930, 20, 9}}, {"m5.xlarge", 0.192, need{3920, 20, 18}}, {"c5.2xlarge", 0.34, need{7910, 20, 38}}}
}

type smallWorkload struct {
	need
	replicas int
	// It keeps apart from the workload that it avoids, and is spread with the skew, each by its key unless that is "".
	apartBy, spreadBy string
	avoids, skew      int
}

// puzzle is small enough to try every fleet and every placement.
type puzzle struct {
	plan.Options
	workloads []smallWorkload
	// minimum is that of the group, which has all the types.
	minimum int
}

type smallNode struct {
	smallType
	zone int
	pods []int
}

func randomPuzzle(r *rand.Rand) puzzle {
	p := puzzle{Options: plan.Options{NoDefaultDaemons: true, Tight: r.IntN(3) > 0, Zones: 2 + r.IntN(2), MinNodes: r.IntN(2) * r.IntN(4)}}
	p.minimum, p.Survive = r.IntN(2)*r.IntN(3), []plan.Loss{"", "", plan.AnyNode, plan.AnyZone}[r.IntN(4)]
	for pods := 2 + r.IntN(4); pods > 0; {
		w := smallWorkload{need: need{100 + r.IntN(2500), r.IntN(3) / 2 * 10, r.IntN(3) / 2 * 5}, replicas: 1 + r.IntN(pods), skew: 1 + r.IntN(2)}
		w.avoids, w.apartBy = r.IntN(len(p.workloads)+1), []string{"", "", "", byHost, byZone}[r.IntN(5)]
		if w.spreadBy = []string{"", "", byHost, byZone}[r.IntN(4)]; p.Survive != "" { // a loss may leave them no zone
			w.spreadBy, w.apartBy = "", strings.Replace(w.apartBy, byZone, byHost, 1)
		}
		p.workloads, pods = append(p.workloads, w), pods-w.replicas
	}
	return p
}

func (p puzzle) manifests() (documents []string) {
	for i, w := range p.workloads {
		spec := []string{
			asking(fmt.Sprintf("cpu: %dm, vpc.amazonaws.com/pod-eni: %d", w.need[0], w.need[2])),
			"volumes: [" + strings.Repeat("{ephemeral: {}}, ", w.need[1]) + "]",
		}
		if w.apartBy != "" {
			spec = append(spec, strings.Replace(avoiding(fmt.Sprint("w", w.avoids), ""), byHost, w.apartBy, 1))
		}
		if w.spreadBy != "" {
			spec = append(spec, spreading(fmt.Sprint("w", i), w.spreadBy, fmt.Sprint("maxSkew: ", w.skew)))
		}
		documents = append(documents, deployment(fmt.Sprint("w", i), w.replicas, spec...))
	}
	return documents
}

// takes reports whether a node has room for one more pod, and no anti-affinity keeps it off.
func (p puzzle) takes(nodes []smallNode, host, pod int) bool {
	for d, room := range nodes[host].room {
		for _, other := range nodes[host].pods {
			room -= p.workloads[other].need[d]
		}
		if room < p.workloads[pod].need[d] {
			return false
		}
	}
	for at, n := range nodes {
		avoids := func(a, b int) bool {
			w := p.workloads[a]
			return w.avoids == b && (w.apartBy == byHost && at == host || w.apartBy == byZone && n.zone == nodes[host].zone)
		}
		if slices.ContainsFunc(n.pods, func(other int) bool { return avoids(pod, other) || avoids(other, pod) }) {
			return false
		}
	}
	return true
}

func (p puzzle) isSpread(nodes []smallNode) bool {
	for i, w := range p.workloads {
		counts := map[string][]int{"": {0}, byHost: make([]int, len(nodes)), byZone: make([]int, p.Zones)}
		for host, n := range nodes {
			pods := len(slices.DeleteFunc(slices.Clone(n.pods), func(pod int) bool { return pod != i }))
			counts[byHost][host], counts[byZone][n.zone] = pods, counts[byZone][n.zone]+pods
		}
		if slices.Max(counts[w.spreadBy])-slices.Min(counts[w.spreadBy]) > w.skew {
			return false
		}
	}
	return true
}

// canAdd tries every way to add the pods to the nodes.
func (p puzzle) canAdd(nodes []smallNode, pods []int) bool {
	if len(pods) == 0 {
		return p.isSpread(nodes)
	}
	for host, n := range nodes {
		if p.takes(nodes, host, pods[0]) {
			nodes[host].pods = append(slices.Clip(n.pods), pods[0])
			fits := p.canAdd(nodes, pods[1:])
			if nodes[host] = n; fits {
				return true
			}
		}
	}
	return false
}

// survives reports whether, after each loss, the nodes that are left take the lost pods and the waiting ones.
func (p puzzle) survives(nodes []smallNode, waiting []int) bool {
	for host := range nodes {
		var left []smallNode
		lost := slices.Clone(waiting)
		for at, n := range nodes {
			if p.Survive == plan.AnyNode && at == host || p.Survive == plan.AnyZone && n.zone == nodes[host].zone {
				lost = append(lost, n.pods...)
			} else {
				left = append(left, n)
			}
		}
		if !p.canAdd(left, lost) {
			return false
		}
	}
	return true
}

// cheapest returns the lowest price, below the given one, of the fleets that have these nodes and any from the nth kind on.
func (p puzzle) cheapest(nodes []smallNode, nth int, price, below float64, pods []int) float64 {
	if len(nodes) >= max(1, p.MinNodes, p.minimum) && p.survives(nodes, pods) {
		return price
	}
	for ; nth < 3*p.Zones; nth++ {
		if n := (smallNode{smallType: smallTypes()[nth/p.Zones], zone: nth % p.Zones}); price+n.price < below-1e-9 {
			below = min(below, p.cheapest(append(slices.Clip(nodes), n), nth, price+n.price, below, pods))
		}
	}
	return below
}

// requireValid holds the plan's own placement to every constraint, and returns its pods.
func (p puzzle) requireValid(t *testing.T, fleet *plan.Plan) (pods []int) {
	t.Helper()
	var nodes []smallNode
	price := 0.0
	for _, n := range fleet.Nodes {
		kind := smallTypes()[slices.IndexFunc(smallTypes(), func(s smallType) bool { return s.name == n.Node.Instance.InstanceType })]
		zone := max(0, slices.Index([]string{"zone-1", "zone-2", "zone-3"}, n.Zone))
		for range n.Count {
			nodes, price = append(nodes, smallNode{smallType: kind, zone: zone}), price+kind.price
			for w := range p.workloads {
				for range n.Pods[fmt.Sprint("default/w", w)] {
					require.True(t, p.takes(nodes, len(nodes)-1, w), "%+v\n%+v", p, nodes)
					nodes[len(nodes)-1].pods, pods = append(nodes[len(nodes)-1].pods, w), append(pods, w)
				}
			}
		}
	}
	require.InDelta(t, price, fleet.USDPerHour, 1e-9)
	require.GreaterOrEqual(t, len(nodes), max(p.MinNodes, p.minimum), "%+v", p)
	require.True(t, p.survives(nodes, nil), "%+v\n%+v", p, nodes)
	return pods
}

func TestPodsSpreadByZoneAndByHostGetEqualZones(t *testing.T) {
	both := strings.Replace(spreading("a", byZone, "maxSkew: 1"), "}]", "}, {topologyKey: "+byHost+", maxSkew: 1, labelSelector: {matchLabels: {app: a}}}]", 1)
	p := fleet(t, read(t, deployment("a", 60, asking("cpu: 1"), both)), plan.Options{}, group(t, "", "m5.4xlarge"))
	// Four nodes would hold them, but one that is alone in its zone would need 20.
	assert.Equal(t, map[string]int{"m5.4xlarge": 6}, nodesByType(p))
}

func TestSmallPlansAgainstEveryFleetAndPlacement(t *testing.T) {
	const puzzles = 150
	g := groupWith(t, nodesize.Settings{CNI: maxpods.CNI{PodENI: true}}, "m5.large", "m5.xlarge", "c5.2xlarge")
	r, whole, optimal, worst := rand.New(rand.NewPCG(7, 8)), 0, 0, 1.0
	for range puzzles {
		p := randomPuzzle(r)
		g.MinNodes = p.minimum
		got := fleet(t, read(t, p.manifests()...), p.Options, g)
		pods := p.requireValid(t, got)
		if len(got.Unplaced) > 0 {
			require.True(t, slices.ContainsFunc(p.workloads, func(w smallWorkload) bool { return w.apartBy == byZone }), "%+v", p)
			continue
		}
		best := p.cheapest(nil, 0, 0, got.USDPerHour, pods)
		require.LessOrEqual(t, got.LowerBoundUSDPerHour, best+1e-9, "%+v", p)
		if whole, worst = whole+1, math.Max(worst, got.TightUSDPerHour/best); got.TightUSDPerHour < best+1e-9 {
			optimal++
		}
	}
	t.Logf("%d of %d tight prices are the lowest, and the worst is %.2f times that", optimal, whole, worst)
	assert.Greater(t, whole, puzzles*8/10)
	assert.Greater(t, optimal, whole*9/10)
}
