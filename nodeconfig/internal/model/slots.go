package model

import (
	"cmp"
	"slices"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/internal/syntax"
)

// Slot returns a place that takes remedies, and that now holds these layers.
func Slot(form syntax.Form, at finding.Location, layers ...nodesize.Layer) syntax.Slot {
	slot := syntax.Slot{Form: form, At: at}
	for _, layer := range layers {
		slot.Holds = append(slot.Holds, layer.Location)
	}
	return slot
}

// slotsOn lists the places in the user data that an OS reads, the last first.
func (u *UserData) slotsOn(os nodesize.OS) []syntax.Slot {
	var slots []syntax.Slot
	if u.OS == os && !u.Scripts.InitAlone {
		slots = slices.Clone(u.Slots)
	}
	for _, written := range []*UserData{u.Scripts.Init, u.Scripts.DropIns} {
		if written != nil && platform.OSOf(os).RunsNodeadm {
			slots = append(slots, written.Slots...)
		}
	}
	if call := u.Scripts.Own; call != nil && call.OS == os && !call.Uncertain {
		slots = append(slots, Slot(syntax.InScriptFlags, call.At))
	}
	slices.Reverse(slots)
	return slots
}

// slots lists where a remedy can go: the launcher's fields, the last part of the user data, or a new part.
func (l *Launch) slots() []syntax.Slot {
	slots := l.plainSlots()
	for i := 0; i < len(slots) && l.Template.InHCL != nil; i++ {
		slots[i].HCL = l.Template.InHCL(slots[i])
	}
	return slots
}

func (l *Launch) plainSlots() []syntax.Slot {
	t, u := &l.Template, &l.Template.UserData
	own := u.slotsOn(l.Settings.OS)
	if len(own) > 0 || t.WritesUserData {
		return slices.Concat(t.Slots, own)
	}
	at := cmp.Or(u.At, t.At, l.At)
	switch os := l.os(); {
	case os.RunsNodeadm && u.Given:
		own = append(own, Slot(syntax.NewNodeConfigPart, at))
	case os.RunsNodeadm:
		own = append(own, Slot(syntax.NewUserData, at))
	case os.Syntax == platform.BottlerocketTOML:
		own = append(own, Slot(syntax.InBottlerocket, at))
	case os.Syntax == platform.KubeletFile:
		own = append(own, syntax.Slot{Form: syntax.InKubeletFile})
	}
	return slices.Concat(t.Slots, own)
}
