package nodesize

import (
	"fmt"

	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/maxpods"
)

// author is who wrote a layer of the kubelet's settings.
type author int

const (
	byKubelet author = iota
	byImage
	byGroup
	byKarpenter
	bySchedule
	// byUser is one of Settings.Layers, and byCaller is Settings.Kubelet.
	byUser
	byCaller
)

// origin is what the kubelet package does not know about a layer.
type origin struct {
	author   author
	kind     kubelet.Kind
	via      Channel
	location Location
	// maxPods and reservations stand behind placeholders in the layer.
	maxPods      maxpods.Expression
	reservations map[kubelet.Key]ReservationExpression
}

// winner returns the origin of the value that a key ends up with, or nil if it has none.
func (s *stack) winner(key kubelet.Key) *origin {
	history := s.merged.History[key]
	if len(history) == 0 || history[len(history)-1].Removed {
		return nil
	}
	return s.originOf(history[len(history)-1])
}

func (s *stack) originOf(a kubelet.Assignment) *origin {
	if a.Layer == kubelet.Defaults {
		return &origin{author: byKubelet}
	}
	return &s.origins[a.Layer]
}

// name describes the origin within a sentence.
func (s *stack) name(o *origin) string {
	switch o.author {
	case byKubelet:
		return "the kubelet's default"
	case byImage:
		return s.os.title
	case byGroup:
		return "the managed node group"
	case byKarpenter:
		return "Karpenter"
	case bySchedule:
		return "your schedule"
	case byUser, byCaller:
	}
	switch {
	case o.kind == kubelet.Flags:
		return "your kubelet flag" + o.location.inParentheses()
	case o.via == ViaLauncher && s.settings.Launcher == Karpenter:
		return "your spec.kubelet" + o.location.inParentheses()
	}
	return "your configuration" + o.location.inParentheses()
}

// show returns a user's value as it was written: the expression, and not its placeholder.
func (o *origin) show(key kubelet.Key, text string) string {
	if e := o.reservations[key]; e != nil {
		return textOf(e)
	}
	if key == kubelet.MaxPods && o.maxPods != nil {
		return textOf(o.maxPods)
	}
	return fmt.Sprintf("%.80s", text)
}

// textOf quotes an expression's source, if it offers one.
func textOf[E any](expression E) string {
	if source, ok := any(expression).(fmt.Stringer); ok {
		return fmt.Sprintf("%.120q", source.String())
	}
	return "(computed)"
}
