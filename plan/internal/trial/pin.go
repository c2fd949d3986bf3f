package trial

import (
	"slices"

	"github.com/nodesize/nodesize/plan/internal/pack"
)

// Pin places the pods as someone who chooses their nodes would, in the given order of workloads.
// With asPlanned, each goes where it was planned if its constraints let it.
func (s *Scheduler) Pin(fleet []Node, order []int, asPlanned bool) Outcome {
	s.source.Seed(0, 0)
	s.queue(order)
	s.start(fleet)
	s.startScoring(true, false)
	clear(s.stuck)
	// vacancies lists, by item, the nodes that still expect some.
	vacancies := make([][]vacancy, len(s.Items))
	for host := 0; asPlanned && host < len(fleet); host++ {
		for _, share := range fleet[host].Planned {
			vacancies[share.Item] = append(vacancies[share.Item], vacancy{int32(host), int32(share.Count)})
		}
	}
	// A packing knows nothing of topology, so the pods that have one choose first.
	for _, first := range []bool{true, false} {
		for pod, workload := range s.pods {
			w := &s.Workloads[workload]
			if (w.Topology != nil) != first || s.stuck[workload] {
				continue
			}
			if host := s.takeVacancy(w, &vacancies[w.Item]); host >= 0 {
				s.bind(pod, host)
			} else if first && asPlanned {
				s.stuck[workload] = len(s.schedule([]int{pod})) > 0
			}
		}
	}
	return s.finish()
}

type vacancy struct{ host, count int32 }

// takeVacancy returns the first node that expects a pod of the workload and may take it, or -1.
func (s *Scheduler) takeVacancy(w *Workload, vacancies *[]vacancy) int {
	item, zones := &s.Items[w.Item], s.openZones(w.Topology)
	for at := 0; at < len(*vacancies) && (at == 0 || s.Steps < s.MaxSteps); at++ {
		v := &(*vacancies)[at]
		s.Steps++
		if s.hasRoom(int(v.host), item) && s.allows(int(v.host), w, zones) {
			host := int(v.host)
			if v.count--; v.count == 0 {
				*v, *vacancies = (*vacancies)[0], (*vacancies)[1:]
			}
			return host
		}
		if w.Topology == nil { // it will take no later pod either
			*vacancies, at = (*vacancies)[1:], -1
		}
	}
	return -1
}

// Placement returns what each node held in the last call of Pin, as shares of workloads in their order.
func (s *Scheduler) Placement() [][]pack.Share {
	held, pods := make([][]pack.Share, len(s.nodes)), make([]int, len(s.nodes))
	for _, host := range s.hosts {
		if host >= 0 {
			pods[host]++
		}
	}
	for host := range held { // growing them would take twice the memory
		held[host] = make([]pack.Share, 0, min(pods[host], len(s.Workloads)))
	}
	for pod, host := range s.hosts {
		if host < 0 {
			continue
		}
		shares, w := held[host], int(s.pods[pod])
		if len(shares) == 0 || shares[len(shares)-1].Item != w {
			shares = append(shares, pack.Share{Item: w})
		}
		shares[len(shares)-1].Count++
		held[host] = shares
	}
	for _, shares := range held {
		slices.SortFunc(shares, func(a, b pack.Share) int { return a.Item - b.Item })
	}
	return held
}
