// Package trial places pods on a fleet as the default kube-scheduler does, to see which stay Pending.
// docs/planner.md says what it follows. As in package pack, a result depends on its input alone.
package trial

import (
	"math/rand/v2"
	"slices"
)

// Pending is a pod that found no node, and the zones in which one more node would take it.
type Pending struct {
	Workload int
	Zones    ZoneSet
}

// Outcome is the end of one trial.
type Outcome struct {
	// Pending has the pods that found no node, and PendingByLoss those that found no other after the worst loss.
	Pending, PendingByLoss []Pending
	// Barred has the pods that their constraints keep out of every zone, so that no node would help.
	// BarredByLoss has those of the loss that bars most.
	Barred, BarredByLoss []Pending
}

// Left returns the pods for which more nodes are needed.
func (o Outcome) Left() []Pending { return slices.Concat(o.Pending, o.PendingByLoss) }

// Scheduler runs trials of one problem, one at a time.
type Scheduler struct {
	*Problem
	// Steps counts the work so far. A step is about one look at one node.
	// Once it passes MaxSteps, every pod that is left stays Pending.
	Steps, MaxSteps int
	// Zoned is what the problem's NeedsZones says.
	Zoned bool

	fleet []Node
	nodes []node
	// bins lists the fleet's, each once.
	bins []int
	// room is what each node has left, one after the other.
	room       []int64
	dimensions int
	// pods holds the workload of each pod, and hosts its node or -1.
	pods, hosts []int32
	// waiting is kept between trials, for its room.
	waiting []int
	// stuck is true of a workload that no node has room for.
	stuck []bool
	// next is the node at which the next search for feasible ones starts.
	next     int
	feasible []int32

	topology
	scoring
	source *rand.PCG
	random *rand.Rand
}

// node is the state of one node in a trial.
type node struct {
	bin, zone int32
	lost      bool
	usage
	// tags counts its pods that have each mark, and those that each spread selects.
	tags []tagCount
}

// New returns a scheduler for the problem.
func New(p *Problem, maxSteps int) *Scheduler {
	s := &Scheduler{
		Problem: p, MaxSteps: maxSteps, Zoned: p.NeedsZones(),
		stuck: make([]bool, len(p.Workloads)), source: rand.NewPCG(0, 0),
	}
	s.random = rand.New(s.source)
	if len(p.Items) > 0 {
		s.dimensions = len(p.Items[0].Size)
	}
	return s
}

// Order is one way in which the pods may arrive.
type Order struct {
	// Workloads arrive whole, one after the other. If it is nil, they are shuffled.
	Workloads []int
	// Mixed shuffles the pods themselves.
	Mixed bool
	// Spread is true of the pods of Deployments and StatefulSets, which the scheduler spreads by default.
	Spread bool
	// ByChange scores how a pod changes a node's balance, as Kubernetes does from 1.36, and not the balance itself.
	ByChange bool
	// Seed also decides ties and the order of the nodes.
	Seed uint64
}

// Run schedules the pods on the fleet.
func (s *Scheduler) Run(fleet []Node, o Order) Outcome {
	s.source.Seed(o.Seed, 1)
	if o.Workloads == nil {
		o.Workloads = s.random.Perm(len(s.Workloads))
	}
	s.queue(o.Workloads)
	if o.Mixed {
		s.random.Shuffle(len(s.pods), func(a, b int) { s.pods[a], s.pods[b] = s.pods[b], s.pods[a] })
	}
	fleet = slices.Clone(fleet)
	s.random.Shuffle(len(fleet), func(a, b int) { fleet[a], fleet[b] = fleet[b], fleet[a] })
	// Unless the plan names each node's zone, the launcher deals them out.
	for i := 0; i < len(fleet) && !s.Zoned; i++ {
		if zone := i % s.Zones; s.Types[fleet[i].Bin].Zones.Has(zone) {
			fleet[i].Zone = zone
		}
	}
	s.start(fleet)
	s.startScoring(o.ByChange, o.Spread)
	return s.finish()
}

func (s *Scheduler) queue(workloads []int) {
	s.pods, s.hosts = s.pods[:0], s.hosts[:0]
	for _, w := range workloads {
		for range s.Workloads[w].Count {
			s.pods, s.hosts = append(s.pods, int32(w)), append(s.hosts, -1)
		}
	}
}

// start empties the nodes.
func (s *Scheduler) start(fleet []Node) {
	s.fleet, s.next = fleet, 0
	s.nodes = slices.Grow(s.nodes[:0], len(fleet))
	s.room = slices.Grow(s.room[:0], len(fleet)*s.dimensions)
	s.feasible, s.bins = zeroed(s.feasible, len(fleet)), s.bins[:0]
	for _, n := range fleet {
		if at, listed := slices.BinarySearch(s.bins, n.Bin); !listed {
			s.bins = slices.Insert(s.bins, at, n.Bin)
		}
		s.nodes = append(s.nodes, node{bin: int32(n.Bin), zone: int32(n.Zone), usage: usageOf(&s.Types[n.Bin])})
		s.room = append(s.room, s.Bins[n.Bin].Room...)
	}
	s.startTopology()
	s.Steps += 200 + 20*len(fleet) + 6*len(s.pods)
}

// finish schedules the pods that have no node yet, and then tries the losses.
func (s *Scheduler) finish() Outcome {
	waiting := slices.Grow(s.waiting[:0], len(s.hosts))
	for pod, host := range s.hosts {
		if host < 0 {
			waiting = append(waiting, pod)
		}
	}
	s.waiting = waiting
	clear(s.stuck)
	var o Outcome
	o.Pending, o.Barred = s.explain(s.schedule(waiting))
	o.PendingByLoss, o.BarredByLoss = s.worstLoss()
	return o
}

// schedule places the pods in turn, and returns those that stay Pending.
func (s *Scheduler) schedule(pods []int) (left []int) {
	for _, pod := range pods {
		w := int(s.pods[pod])
		if !s.stuck[w] && s.Steps < s.MaxSteps {
			if feasible := s.filter(w); len(feasible) > 0 {
				s.bind(pod, s.best(w, feasible))
				continue
			}
		}
		s.stuck[w], left = true, append(left, pod)
	}
	for _, pod := range left {
		s.stuck[s.pods[pod]] = false
	}
	// A pod that a spread held back may go once others have evened it out.
	if len(s.Spreads) > 0 && len(left) > 0 && len(left) < len(pods) {
		return s.schedule(left)
	}
	return left
}

func (s *Scheduler) bind(pod, host int) {
	s.hosts[pod] = int32(host)
	s.count(int(s.pods[pod]), host, 1)
}

func (s *Scheduler) evict(pod int) {
	if host := int(s.hosts[pod]); host >= 0 {
		s.hosts[pod] = -1
		s.count(int(s.pods[pod]), host, -1)
	}
}

// count adds pods of the workload to a node, or takes them off.
func (s *Scheduler) count(workload, host, pods int) {
	w := &s.Workloads[workload]
	item, room := &s.Items[w.Item], s.room[host*s.dimensions:]
	for d, size := range item.Size {
		room[d] -= size * int64(pods)
	}
	for _, mark := range item.Marks {
		s.nodes[host].addTag(mark, pods)
	}
	s.countForScores(workload, host, pods)
	if w.Topology != nil {
		s.countInTopology(w.Topology, host, pods)
	}
	s.Steps += 30 + len(item.Marks)
}
