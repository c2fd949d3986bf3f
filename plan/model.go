package plan

import (
	"fmt"
	"slices"
	"unique"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/plan/internal/pack"
)

// model is the packing problem, with the way back from its items and bins.
type model struct {
	pack.Problem
	// shapes holds those of each item, and candidates that of each bin.
	shapes     [][]*shape
	candidates []*candidate
	// misfits fit no candidate.
	misfits []*shape
	// squeezed fit only between the floor and the estimate of that candidate.
	squeezed map[*shape]*candidate
	// armWithheld says that some pod is kept off a shortlist's Arm types only because it does not name Arm.
	armWithheld bool
}

// reach is how far a pod may go beyond a shortlist, and beyond Linux.
type reach struct {
	unusual, arm, windows bool
	// weight is that of the lightest pool that launches nodes for it.
	weight int
	// barred is a candidateSet.
	barred string
}

func (r reach) covers(c *candidate, g *Group) bool {
	if c.isWindows() && !r.windows || g.Weight < r.weight && g.provisions() || r.barred != "" && r.barred[c.index] != 0 {
		return false
	}
	return !g.Shortlist || (c.usual || r.unusual) && (c.node.Instance.Architecture != instanceinfo.Arm || r.arm)
}

// class is all that decides which candidates admit a pod, apart from its size.
type class struct {
	rule *rule
	reach
	// daemons lists those that the pod conflicts with.
	daemons string
}

func (p *planner) model(allOnArm bool) (*model, error) {
	m := &model{Problem: pack.Problem{Limits: p.limits, MinBins: p.MinNodes, MaxKinds: p.MaxTypes}, squeezed: map[*shape]*candidate{}}
	for i := range p.groups {
		m.Minimums = append(m.Minimums, max(p.groups[i].MinNodes, 0))
	}
	kinds := map[string]int{}
	for _, c := range p.candidates {
		if info := &c.node.Instance; info.USDPerHour > 0 && len(c.overdrawn) == 0 {
			if _, seen := kinds[info.InstanceType]; !seen {
				kinds[info.InstanceType] = len(kinds)
			}
			m.candidates = append(m.candidates, c)
			m.Bins = append(m.Bins, pack.Bin{
				Kind: kinds[info.InstanceType], Group: c.group, Price: info.USDPerHour, Room: c.room, Uses: c.uses,
			})
			if count := p.launched[c]; count > 0 && p.groups[c.group].provisions() {
				m.Bins[len(m.Bins)-1].Group, m.Minimums = len(m.Minimums), append(m.Minimums, count)
			}
		}
	}
	weighted := slices.ContainsFunc(p.groups, func(g Group) bool { return g.Weight > 0 })
	classes, items := map[class]int{}, map[string]int{}
	var widest reach
	// Many shapes differ only in their labels, and many sizes are barred from the same types.
	unlaunched := map[string]unique.Handle[string]{}
	// The pods of add-ons come last, since they go wherever the others do.
	own := p.shapesThatAre(false)
	for _, s := range slices.Concat(own, p.shapesThatAre(true)) {
		item := pack.Item{Size: s.size, Count: 1, Class: -1, Marks: s.marks, Shuns: s.shuns, Alone: s.conflictsWith(s)}
		like := s.likeness()
		if _, known := unlaunched[like]; !known {
			unlaunched[like] = unique.Make(string(p.unlaunched(s)))
		}
		reaches, barred := p.reaches(s, allOnArm || s.assumed && widest.arm), unlaunched[like].Value()
		if s.assumed && len(m.Items) == 0 && len(own) > 0 { // no node is bought for them alone
			reaches = nil
		}
		for i, r := range reaches {
			r.barred, r.unusual = barred, r.unusual || s.assumed && widest.unusual
			item.Class = p.classOf(m, s, r, classes)
			fits := slices.ContainsFunc(m.Bins, func(b pack.Bin) bool { return b.Fits(&item) > 0 })
			if !fits && i == len(reaches)-1 && s.preferences == noPreferences && p.squeeze(m, s, &item, &r) {
				fits, item.Class = true, p.classOf(m, s, r, classes)
			}
			if fits {
				if weighted {
					r.weight = p.leastWeight(m, s, &item)
					item.Class = p.classOf(m, s, r, classes)
				}
				widest.arm, widest.unusual = widest.arm || r.arm, widest.unusual || r.unusual
				break
			}
			item.Class = -1
		}
		if len(classes)*len(m.Bins) > 2*maxMatches { // a selector has two classes if it must leave a shortlist
			return nil, errTooManyMatches
		}
		if item.Class < 0 {
			m.misfits = append(m.misfits, s)
			continue
		}
		key := fmt.Sprint(item)
		if _, seen := items[key]; !seen {
			items[key], item.Count = len(m.Items), 0
			m.Items, m.shapes = append(m.Items, item), append(m.shapes, nil)
		}
		if len(m.Items) > maxShapes {
			return nil, fmt.Errorf("more than the limit of %d pods that differ in size or constraints", maxShapes)
		}
		if len(m.Items)*len(m.Bins) > maxSizePairs {
			return nil, fmt.Errorf("the pods' sizes and the groups' types make more than the limit of %d pairs", maxSizePairs)
		}
		at := items[key]
		m.shapes[at] = append(m.shapes[at], s)
		m.Items[at].Count += s.replicas()
	}
	return m, nil
}

func (p *planner) shapesThatAre(assumed bool) []*shape {
	return slices.DeleteFunc(slices.Clone(p.shapes), func(s *shape) bool { return s.assumed != assumed })
}

// squeeze is for a pod that no type's floor holds. If some type's estimate does, it keeps the item to the cheapest
// such type, and lets it take all that the floor has.
func (p *planner) squeeze(m *model, s *shape, item *pack.Item, r *reach) bool {
	var hosts []*candidate
	room, size := make([]int64, len(p.resources)), s.requests.measured()
	for b, c := range m.candidates {
		for d, name := range p.resources {
			room[d] = c.room[d] + amountIn(&c.node.Allocatable, name) - amountIn(&c.node.AllocatableFloor, name)
		}
		if m.Bins[b].Admits[item.Class] && holds(room, s.size) && c.beyondEstimate(size) == "" {
			hosts = append(hosts, c)
		}
	}
	if len(hosts) == 0 {
		return false
	}
	host := slices.MinFunc(hosts, byPrice)
	item.Size, m.squeezed[s] = slices.Clone(s.size), host
	for d, room := range host.room {
		item.Size[d] = min(item.Size[d], max(room, 0))
	}
	barred := slices.Repeat(candidateSet{1}, len(p.candidates))
	for _, c := range hosts {
		if slices.Equal(c.room, host.room) {
			barred[c.index] = 0
		}
	}
	r.barred = string(barred)
	return true
}

// reaches returns, in order, those to try: a pod leaves a shortlist only if nothing on it will do.
func (p *planner) reaches(s *shape, allOnArm bool) []reach {
	for name, amount := range s.requests {
		if amount > 0 && name != resourceAddresses && !slices.Contains(p.resources, name) {
			return nil // no node has any
		}
	}
	// The scheduler would put a Linux pod on Windows too, where it could not run.
	windows := !slices.ContainsFunc(p.candidates, func(c *candidate) bool { return s.rule.selected[c.index] && !c.isWindows() })
	if !slices.ContainsFunc(p.groups, func(g Group) bool { return g.Shortlist }) {
		return []reach{{windows: windows}}
	}
	// A selector that no x86 node meets says Arm as plainly as naming it.
	arm := allOnArm || s.rule.namesArm() || !slices.ContainsFunc(p.candidates, func(c *candidate) bool {
		return s.rule.selected[c.index] && c.node.Instance.Architecture != instanceinfo.Arm
	})
	return []reach{{arm: arm, windows: windows}, {arm: arm, windows: windows, unusual: true}}
}

// classOf returns the class's index, and tells every bin of a new one.
func (p *planner) classOf(m *model, s *shape, r reach, known map[class]int) int {
	var conflicting []int
	for i, d := range p.daemons {
		if s.conflictsWith(d) {
			conflicting = append(conflicting, i)
		}
	}
	key := class{s.rule, r, fmt.Sprint(conflicting)}
	if index, seen := known[key]; seen {
		return index
	}
	tolerated := make([]bool, len(p.groups))
	for i := range p.groups {
		tolerated[i] = len(s.rule.untolerated(p.groups[i].Taints)) == 0
	}
	onArm := r
	onArm.arm = true
	for b, c := range m.candidates {
		g := &p.groups[c.group]
		hasConflict := conflicting != nil && slices.ContainsFunc(c.daemons, s.conflictsWith)
		suits := s.rule.selected[c.index] && tolerated[c.group] && !hasConflict
		m.Bins[b].Admits = append(m.Bins[b].Admits, suits && r.covers(c, g))
		m.armWithheld = m.armWithheld || suits && !r.covers(c, g) && onArm.covers(c, g)
	}
	known[key] = len(known)
	return known[key]
}
