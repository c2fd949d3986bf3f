package trial

import (
	"slices"

	"github.com/nodesize/nodesize/plan/internal/pack"
)

// nodesToScore is how many feasible nodes the scheduler looks for while percentageOfNodesToScore is not set.
func nodesToScore(nodes, pods int) int {
	// With very many pods, a trial scores fewer nodes than the real scheduler would.
	const least, mostInAll = 100, 8_000_000
	return min(nodes, max(least, min(nodes*max(5, 50-nodes/125)/100, mostInAll/max(pods, 1))))
}

// StepsFor estimates the steps of one trial on so many nodes.
func (s *Scheduler) StepsFor(nodes int) int {
	return 1 + s.Pods()*(40+5*nodesToScore(nodes, s.Pods()))
}

// filter returns nodes that may take a pod of the workload. Each search goes on where the last one ended.
func (s *Scheduler) filter(workload int) []int32 {
	w := &s.Workloads[workload]
	item, zones := &s.Items[w.Item], s.openZones(w.Topology)
	picky := w.Topology != nil || len(item.Shuns) > 0 || s.struck != 0 || !s.admitsEverywhere(item.Class)
	feasible, found := s.feasible[:nodesToScore(len(s.nodes), len(s.pods))], 0
	host, looks, size := s.next, 0, item.Size
	for ; looks < len(s.nodes) && found < len(feasible); looks++ {
		// This is the trial's inner loop, and it is three times as fast without a branch on the room.
		var short int64
		for d, room := range s.room[host*len(size):][:len(size)] {
			short |= room - size[d]
		}
		fits := int(^uint64(short) >> 63)
		if picky && fits == 1 && !s.allows(host, w, zones) {
			fits = 0
		}
		feasible[found], found = int32(host), found+fits
		if host++; host == len(s.nodes) {
			host = 0
		}
	}
	s.next, s.Steps = host, s.Steps+looks
	return feasible[:found]
}

func (s *Scheduler) admitsEverywhere(class int) bool {
	return len(s.bins) < 32 && !slices.ContainsFunc(s.bins, func(b int) bool { return !s.Bins[b].Admits[class] })
}

func (s *Scheduler) hasRoom(host int, item *pack.Item) bool {
	room := s.room[host*s.dimensions:][:len(item.Size)]
	for d, size := range item.Size {
		if size > room[d] {
			return false
		}
	}
	return true
}

// allows applies every constraint but the room.
func (s *Scheduler) allows(host int, w *Workload, zones ZoneSet) bool {
	n := &s.nodes[host]
	s.Steps += 2 + len(n.tags)
	if n.lost || !zones.Has(int(n.zone)) || !s.Bins[n.bin].Admits[s.Items[w.Item].Class] {
		return false
	}
	for _, tag := range n.tags {
		if _, shunned := slices.BinarySearch(s.Items[w.Item].Shuns, int(tag.tag)); shunned && tag.count > 0 {
			return false
		}
	}
	for _, label := range s.Labels[w.Item] {
		asksToo := func(share pack.Share) bool { return slices.Contains(s.Labels[share.Item], label) }
		if !slices.ContainsFunc(s.fleet[host].Planned, asksToo) {
			return false
		}
	}
	return w.Topology == nil || s.keepsHostSpreads(n, w.Topology)
}

// tagCount counts a node's pods that have a mark or, if the tag is negative, those that a spread selects.
type tagCount struct{ tag, count int32 }

func (n *node) tagged(tag int) int {
	for _, t := range n.tags {
		if int(t.tag) == tag {
			return int(t.count)
		}
	}
	return 0
}

func (n *node) addTag(tag, pods int) {
	at := slices.IndexFunc(n.tags, func(t tagCount) bool { return int(t.tag) == tag })
	if at < 0 {
		at, n.tags = len(n.tags), append(n.tags, tagCount{tag: int32(tag)})
	}
	n.tags[at].count += int32(pods)
}
