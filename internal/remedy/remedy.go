// Package remedy gives a group's findings the advice that serves all its types, and a setting to paste.
// It finds that setting by sizing the group again with each candidate, and spells it in the syntax of the user's file.
package remedy

import (
	"fmt"
	"sync"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/check"
	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/internal/syntax"
)

// Scope is what a remedy must serve, and where it can be written. The zero value is the sized nodes alone, with no files.
type Scope struct {
	// FromFiles says that the settings were read from files, whose Slots take settings, the most fitting first.
	FromFiles bool
	Slots     []syntax.Slot
	// Groups, unless nil, returns the types of every group that has these settings in these slots.
	Groups func() [][]instanceinfo.InstanceInfo

	once   sync.Once
	advice [problems]advice
}

// advice is what to do about one problem. remedy is empty unless pasting it is all there is to do.
type advice struct {
	text, remedy string
	at           finding.Location
}

// Advise replaces the plain advice in the findings of one group's nodes. It searches only once,
// so all the calls on one scope must be for nodes with the same settings.
func (s *Scope) Advise(findings []finding.Finding, nodes []nodesize.Node) {
	if len(nodes) == 0 {
		return
	}
	for i := range findings {
		f := &findings[i]
		if p, ok := problemOf(f); ok {
			s.once.Do(func() { s.search(nodes) })
			if a := &s.advice[p]; a.text != "" {
				f.Advice, f.Remedy, f.RemedyAt = a.text, a.remedy, a.at
			}
		}
	}
}

// AdviseOverhead names the highest memory overhead that any of a pool's types needs, since Karpenter has one value for all.
func AdviseOverhead(findings []finding.Finding, nodes []nodesize.Node) {
	advice := sync.OnceValue(func() string {
		var highest float64
		for i := range nodes {
			if n := nodes[i].Facts(); n.KarpenterLaunches() {
				highest = max(highest, n.SafeMemoryOverhead())
			}
		}
		return fmt.Sprintf("A %s of %g is safe for all the types of this pool.", check.MemoryOverheadSetting, highest)
	})
	for i := range findings {
		if findings[i].Setting == check.MemoryOverheadSetting && len(nodes) > 1 {
			findings[i].Advice = advice()
		}
	}
}

// problem is a kind of finding that a setting can mend.
type problem int

// A remedy must agree with those of the problems before it.
const (
	lacksAddresses problem = iota
	lacksMemory
	losesPods
	problems
)

func problemOf(f *finding.Finding) (problem, bool) {
	isPods := f.Setting == string(kubeletkey.MaxPods)
	switch f.ID {
	case finding.PodsExceedAddresses:
		return lacksAddresses, isPods
	case finding.SettingOverridden:
		return losesPods, isPods
	}
	return lacksMemory, f.ID == finding.ReservedMemoryLags
}

func (p problem) isOn(n *check.Node) bool {
	switch {
	case n.Rejected != nil:
		return false
	case p == lacksAddresses:
		return n.LacksAddresses()
	case p == lacksMemory:
		return n.MemoryLags()
	}
	return len(n.LostPods()) > 0
}
