// Package kubeletconfig reads the kubelet's settings, which several formats hold under their own names.
package kubeletconfig

import (
	"fmt"
	"math"
	"strconv"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

// Format says how one kind of file holds the kubelet's settings.
type Format struct {
	// Names maps the format's keys to the kubelet's.
	Names map[string]kubelet.Key
	Via   nodesize.Channel
	// Verbatim is true of a drop-in, which reaches the kubelet unchecked: it is the kubelet that refuses a wrong type,
	// and null deletes a key.
	Verbatim bool
}

// Names maps the keys of a KubeletConfiguration to themselves.
func Names() map[string]kubelet.Key {
	names := map[string]kubelet.Key{}
	for _, key := range kubeletkey.All() {
		names[string(key)] = key
	}
	return names
}

// DropIn is a KubeletConfiguration that is passed on as it stands.
func DropIn() Format { return Format{Names: Names(), Via: nodesize.ViaConfig, Verbatim: true} }

// Read makes a layer of each value, so that findings can point at its line.
func (format Format) Read(s *model.Scope, settings document.Node) []nodesize.Layer {
	r := reader{Format: format, Scope: s}
	for _, f := range s.Map(settings).Fields() {
		key, ok := format.Names[f.Key()]
		switch {
		case f.Key() == "registerWithTaints":
			for _, taint := range model.Taints(f) {
				s.Registration.AddTaint(taint)
			}
		case !ok:
		case key.IsList() && f.Present():
			r.readList(f, key)
		case key.Entries() == nil || !f.Present():
			r.read(f, key)
		default:
			entries := s.Map(f).Fields()
			for _, entry := range entries[:min(len(entries), model.MaxFindings)] {
				r.read(entry, key.Entry(entry.Key()))
			}
		}
	}
	return r.layers
}

type reader struct {
	Format
	*model.Scope
	layers []nodesize.Layer
}

func (r *reader) read(n document.Node, key kubelet.Key) {
	layer := nodesize.Layer{Via: r.Via, Location: n.Location()}
	if n.Kind() == document.Null && r.Verbatim {
		layer.Kubelet.Null = []kubelet.Key{key}
		r.layers = append(r.layers, layer)
	}
	if r.Text(n).State == model.Unknown || !n.Present() {
		return
	}
	text, wrongType := typed(n, key)
	if text != "" || wrongType == nil {
		_ = layer.Kubelet.Set(key, text) // typed has checked the numbers, and any text can be set
	}
	switch {
	case wrongType != nil && r.Verbatim:
		layer.Refusal = wrongType
		reportRefusal(r.Scope, layer)
	case wrongType != nil:
		r.Invalid(n, "%v", wrongType)
		r.Unsized = r.Unsized || text == ""
	}
	r.layers = append(r.layers, layer)
}

func (r *reader) readList(n document.Node, key kubelet.Key) {
	layer := nodesize.Layer{Via: r.Via, Location: n.Location()}
	_ = layer.Kubelet.Set(key, "") // an empty list is a setting too
	c := &layer.Kubelet
	for _, item := range r.List(n) {
		if key == kubeletkey.EnforceNodeAllocatable {
			c.EnforceNodeAllocatable = append(c.EnforceNodeAllocatable, r.Text(item).Value)
			continue
		}
		reservation := kubelet.MemoryReservation{NUMANode: int32(r.Integer(item.Get("numaNode")).Value), Limits: map[string]string{}}
		for _, limit := range r.Map(item, "limits").Fields() {
			reservation.Limits[limit.Key()] = r.Text(limit).Value
		}
		c.ReservedMemory = append(c.ReservedMemory, reservation)
	}
	r.layers = append(r.layers, layer)
}

// reportRefusal says it on reading, so that it is said of a group that is not sized too.
func reportRefusal(s *model.Scope, layer nodesize.Layer) {
	s.Add(finding.KubeletRefuses.At(layer.Location, "The kubelet will not start: %v", layer.Refusal))
}

// typed returns a value as text, if it can be made out, and an error if it is not of its key's type.
func typed(n document.Node, key kubelet.Key) (string, error) {
	if key != kubeletkey.MaxPods && key != kubeletkey.PodsPerCore {
		if n.Kind() != document.String {
			return n.Text(), fmt.Errorf("%.80s must be a string; write %s", n.Key(), spelling.Quote(n.Text()))
		}
		return n.Text(), nil
	}
	number, err := model.ParseNumber(n)
	switch {
	case err != nil:
		return "", fmt.Errorf("%s is %s, but must be a whole number up to %d", n.Key(), spelling.Quote(n.Text()), math.MaxInt32)
	case n.Kind() == document.String:
		return strconv.Itoa(number), fmt.Errorf("%s must be a number; write %d without quotes", n.Key(), number)
	}
	return strconv.Itoa(number), nil
}
