package trial

// worstLoss tries every loss that the fleet must survive. The pods of the other nodes stay where they are.
func (s *Scheduler) worstLoss() (pending, barred []Pending) {
	if s.Survive == NoLoss {
		return nil, nil
	}
	partOf := func(host int) int { return host }
	if s.Survive == AnyZone {
		partOf = func(host int) int { return int(s.nodes[host].zone) }
	}
	parts := max(len(s.nodes), s.Zones)
	hosts, pods := make([][]int, parts), make([][]int, parts)
	for host := range s.nodes {
		hosts[partOf(host)] = append(hosts[partOf(host)], host)
	}
	for pod, host := range s.hosts {
		if host >= 0 {
			pods[partOf(int(host))] = append(pods[partOf(int(host))], pod)
		}
	}
	for part := range parts {
		if len(pods[part]) == 0 {
			continue
		}
		p, b := s.lose(hosts[part], pods[part])
		if len(p) > len(pending) {
			pending = p
		}
		if len(b) > len(barred) {
			barred = b
		}
	}
	return pending, barred
}

// lose schedules the pods of some nodes on the others, and then puts everything back.
func (s *Scheduler) lose(hosts, pods []int) (pending, barred []Pending) {
	before := make([]int, len(pods))
	for i, pod := range pods {
		before[i] = int(s.hosts[pod])
		s.evict(pod)
	}
	for _, host := range hosts {
		s.nodes[host].lost = true
		s.countNode(host, -1)
	}
	s.struck = Only(int(s.nodes[hosts[0]].zone))
	if s.Survive == AnyZone {
		s.lostZone = s.struck
	}
	pending, barred = s.explain(s.schedule(pods))

	s.struck, s.lostZone = 0, 0
	for _, host := range hosts {
		s.nodes[host].lost = false
		s.countNode(host, 1)
	}
	for i, pod := range pods {
		s.evict(pod)
		s.bind(pod, before[i])
	}
	return pending, barred
}
