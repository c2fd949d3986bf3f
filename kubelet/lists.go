package kubelet

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/nodesize/nodesize/internal/quantity"
)

// MemoryReservation is one entry of reservedMemory.
type MemoryReservation struct {
	NUMANode int32 `json:"numaNode"`
	// Limits holds quantities of memory, or of hugepages such as hugepages-1Gi.
	Limits map[string]string `json:"limits"`
}

// list is a setting that a stronger layer replaces whole, and to which a repeated flag adds.
type list interface {
	text() (text string, isSet bool)
	add(text string) error
	reset()
}

// wordList is written "pods,kube-reserved".
type wordList []string

func (l *wordList) text() (string, bool) { return strings.Join(*l, ","), *l != nil }

func (l *wordList) reset() { *l = wordList{} }

func (l *wordList) add(text string) error {
	if text != "" {
		*l = append(*l, strings.Split(text, ",")...)
	}
	return nil
}

// reservationList is written "0:memory=1Gi,hugepages-1Gi=2Gi;1:memory=1Gi".
type reservationList []MemoryReservation

func (l *reservationList) text() (string, bool) {
	var nodes []string
	for _, r := range *l {
		var limits []string
		for _, name := range slices.Sorted(maps.Keys(r.Limits)) {
			limits = append(limits, name+"="+r.Limits[name])
		}
		if len(limits) > 0 {
			nodes = append(nodes, fmt.Sprintf("%d:%s", r.NUMANode, strings.Join(limits, ",")))
		}
	}
	return strings.Join(nodes, ";"), *l != nil
}

func (l *reservationList) reset() { *l = reservationList{} }

func (l *reservationList) add(text string) error {
	if text == "" {
		return nil
	}
	malformed := errors.New(`not a list such as "0:memory=1Gi;1:memory=1Gi"`)
	for node := range strings.SplitSeq(text, ";") {
		number, limits, _ := strings.Cut(node, ":")
		id, err := strconv.ParseInt(number, 10, 32)
		if err != nil {
			return malformed
		}
		r := MemoryReservation{NUMANode: int32(id), Limits: map[string]string{}}
		for limit := range strings.SplitSeq(limits, ",") {
			name, amount, ok := strings.Cut(limit, "=")
			if !ok {
				return malformed
			}
			r.Limits[name] = amount
		}
		*l = append(*l, r)
	}
	return nil
}

func (p *parser) memoryPolicy(text string) error {
	valid := "Static"
	if p.settings.Platform == Windows {
		valid = "BestEffort"
	}
	if text != valid && text != "None" && text != "" {
		return errors.New("must be None or " + valid)
	}
	p.settings.StaticMemoryPolicy = text == "Static"
	return nil
}

func (p *parser) reservedMemory() error {
	type place struct {
		node int32
		name string
	}
	seen := map[place]bool{}
	static := p.config.MemoryManagerPolicy != nil && *p.config.MemoryManagerPolicy == "Static"
	for _, r := range p.config.ReservedMemory {
		for _, name := range slices.Sorted(maps.Keys(r.Limits)) {
			bytes, err := quantity.Whole(r.Limits[name])
			switch {
			case name != "memory" && !strings.HasPrefix(name, "hugepages-"):
				return errors.New("only memory and hugepages can be reserved here")
			case err != nil:
				return err
			case bytes == 0 || seen[place{r.NUMANode, name}]:
				return errors.New("each amount must be above 0, and be given once for a NUMA node")
			case name == "memory":
				p.settings.ReservedMemoryBytes = min(p.settings.ReservedMemoryBytes+bytes, 4*quantity.MaxWhole)
			case static:
				return errors.New("its hugepages must equal those in kubeReserved and systemReserved, which can hold none")
			}
			seen[place{r.NUMANode, name}] = true
		}
	}
	return nil
}

// checkEnforcement judges enforceNodeAllocatable, which changes no figure.
func (p *parser) checkEnforcement() error {
	seen := map[string]bool{}
	for _, level := range p.config.EnforceNodeAllocatable {
		target := strings.TrimSuffix(level, "-compressible")
		switch {
		case level != "pods" && level != "none" && target != "kube-reserved" && target != "system-reserved":
			return errors.New("the kubelet knows only pods, kube-reserved, system-reserved, their -compressible forms and none")
		case seen[target]:
			return errors.New(target + " may be enforced only once")
		case level == "none" && len(p.config.EnforceNodeAllocatable) > 1:
			return errors.New("none must stand alone")
		case target == "kube-reserved" && !isSet(p.config.KubeReservedCgroup):
			return errors.New(level + " needs kubeReservedCgroup")
		case target == "system-reserved" && !isSet(p.config.SystemReservedCgroup):
			return errors.New(level + " needs systemReservedCgroup")
		}
		seen[target] = true
	}
	return nil
}
