package plan_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nodesize/nodesize/plan"
)

// resources is CPU, memory, GPUs and pods.
type resources [4]int64

type plainNode struct {
	allocatable, requested resources
	zone                   int
	pods                   []int
}

// plainScheduler is kube-scheduler 1.34's default profile written the slow and obvious way, apart from the planner's own model.
type plainScheduler struct {
	nodes  []plainNode
	inZone [][3]int
	next   int
	// spreads is true of the pods of Deployments and StatefulSets, and false of those of Jobs.
	spreads bool
	random  *rand.Rand
}

func (s *plainScheduler) feasible(pod resources) (nodes []*plainNode) {
	enough := max(100, len(s.nodes)*max(5, 50-len(s.nodes)/125)/100)
	for looks := 0; looks < len(s.nodes) && len(nodes) < enough; looks++ {
		n, fits := &s.nodes[s.next], true
		for r := range pod {
			fits = fits && n.requested[r]+pod[r] <= n.allocatable[r]
		}
		if s.next = (s.next + 1) % len(s.nodes); fits {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

func (s *plainScheduler) spreadScores(workload int, nodes []*plainNode) []int64 {
	scores, zones := make([]int64, len(nodes)), []int{}
	if !s.spreads {
		return scores
	}
	for _, n := range nodes {
		if !slices.Contains(zones, n.zone) {
			zones = append(zones, n.zone)
		}
	}
	perHost, perZone := math.Log(float64(len(nodes)+2)), math.Log(float64(len(zones)+2))
	for i, n := range nodes {
		scores[i] = int64(math.Round(float64(n.pods[workload])*perHost + 2 + float64(s.inZone[workload][n.zone])*perZone + 4))
	}
	least, most := slices.Min(scores), slices.Max(scores)
	for i := range scores {
		scores[i] = 100 * (most + least - scores[i]) / most
	}
	return scores
}

func (s *plainScheduler) schedule(workload int, pod resources) bool {
	nodes := s.feasible(pod)
	if len(nodes) == 0 {
		return false
	}
	var best []*plainNode
	var highest int64
	for i, spread := range s.spreadScores(workload, nodes) {
		n := nodes[i]
		cpu, memory := float64(n.requested[0]+pod[0])/float64(n.allocatable[0]), float64(n.requested[1]+pod[1])/float64(n.allocatable[1])
		score := (int64(100*(1-cpu))+int64(100*(1-memory)))/2 + int64(100*(1-math.Abs(cpu-memory)/2)) + 2*spread
		if score > highest {
			best, highest = best[:0], score
		}
		if score == highest {
			best = append(best, n)
		}
	}
	n := best[s.random.IntN(len(best))]
	for r := range pod {
		n.requested[r] += pod[r]
	}
	n.pods[workload]++
	s.inZone[workload][n.zone]++
	return true
}

// pendingShare is the mean over some orders, in which either the pods or the whole workloads are shuffled.
func pendingShare(p *plan.Plan, rows []row, orders int, mixed, spreads bool) (share float64) {
	random := rand.New(rand.NewPCG(11, 12))
	for range orders {
		s := plainScheduler{inZone: make([][3]int, len(rows)), spreads: spreads, random: random}
		for _, n := range p.Nodes {
			offered := n.Node.AllocatableFloorList()
			gpus := offered["nvidia.com/gpu"]
			for range n.Count {
				allocatable := resources{offered.Cpu().MilliValue(), offered.Memory().Value(), gpus.Value(), offered.Pods().Value()}
				s.nodes = append(s.nodes, plainNode{allocatable: allocatable, zone: len(s.nodes) % 3, pods: make([]int, len(rows))})
			}
		}
		random.Shuffle(len(s.nodes), func(a, b int) { s.nodes[a], s.nodes[b] = s.nodes[b], s.nodes[a] })
		var queue []int
		for _, w := range random.Perm(len(rows)) {
			queue = append(queue, slices.Repeat([]int{w}, rows[w].count)...)
		}
		if mixed {
			random.Shuffle(len(queue), func(a, b int) { queue[a], queue[b] = queue[b], queue[a] })
		}
		for _, w := range queue {
			if !s.schedule(w, resources{rows[w].cpuMilli, rows[w].memoryMiB << 20, rows[w].gpus, 1}) {
				share += 1 / float64(len(queue)*orders)
			}
		}
	}
	return share
}

// generated returns services, batch jobs, or services beside jobs of which some have GPUs.
func generated(seed uint64) (rows []row) {
	r := rand.New(rand.NewPCG(seed, 21))
	oneOf := func(values ...int64) int64 { return values[r.IntN(len(values))] }
	if seed%3 != 1 {
		for range 8 + r.IntN(50) {
			cpu := oneOf(50, 100, 100, 200, 250, 300, 500, 500, 1000, 1500, 2000, 4000)
			rows = append(rows, row{cpu, cpu * oneOf(1, 2, 4, 4, 8, 12, 16) * 512 / 1000, 0, int(oneOf(1, 2, 2, 3, 5, 8, 10, 20, 40))})
		}
	}
	if seed%3 != 0 {
		for range 4 + r.IntN(12) {
			cpu, gpus := oneOf(2, 4, 4, 6, 7, 8, 8, 12, 14, 16, 30), oneOf(0, 0, 0, 1)*int64(seed%3-1)
			rows = append(rows, row{1000 * cpu, 1024 * cpu * oneOf(1, 2, 3, 4, 4, 7, 8), gpus, int(oneOf(2, 5, 10, 10, 20, 50, 120))})
		}
	}
	return rows
}

// The search was tuned on the seeds below this one.
const firstSeed = 1000

// With NODESIZE_MEASURE_PLANS=1 and -v, this gives the figures of docs/planner.md.
func TestTheDefaultSchedulerFillsTheFleet(t *testing.T) {
	types, tables, seeds, orders := referenceTypes(t), references()[:2], uint64(2), 24
	if os.Getenv("NODESIZE_MEASURE_PLANS") != "" {
		tables, seeds, orders = references(), 30, 40
	}
	try := func(name string, rows []row) *plan.Plan {
		workloads := workloadsOf(t, rows)
		p := fleet(t, workloads, plan.Options{NoDefaultDaemons: true}, types)
		requireFeasible(t, p, workloads)
		assert.Empty(t, p.Unplaced, name)
		pods := 0
		for _, r := range rows {
			pods += r.count
		}
		var percents []float64
		for kind := range 4 {
			percents = append(percents, 100*pendingShare(p, rows, max(orders/2, orders*500/max(pods, 500)), kind%2 == 0, kind < 2))
		}
		mean := (percents[0] + percents[1] + percents[2] + percents[3]) / 4
		t.Logf("%s: %d pods, $%.3f, %.1f%% above tight, $%.3f; bound $%.3f; %.2f%% Pending, by kind of order %.2f",
			name, pods, p.USDPerHour, 100*(p.USDPerHour/p.TightUSDPerHour-1), p.TightUSDPerHour, p.LowerBoundUSDPerHour, mean, percents)
		assert.LessOrEqual(t, mean, 0.5, name)
		return p
	}
	var excess, generatedExcess float64
	for _, c := range tables {
		excess += (try(c.name, table(t, c.name)).USDPerHour/c.best - 1) / float64(len(tables))
	}
	for seed := range seeds {
		p := try(fmt.Sprint("generated ", seed), generated(firstSeed+seed))
		generatedExcess += (p.USDPerHour/p.TightUSDPerHour - 1) / float64(seeds)
	}
	t.Logf("%.1f%% above HiGHS's packings; the generated ones %.1f%% above tight", 100*excess, 100*generatedExcess)
	assert.Less(t, excess, 0.17)
	assert.True(t, seeds < 30 || generatedExcess < 0.17, "the mean of a few says little")
}
