package manifest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// maxKeptBytes bounds what the objects leave in memory, as estimated from the sizes below.
const maxKeptBytes = 200 << 20

const (
	ownerBytes     = 400
	templateBytes  = 1200
	containerBytes = 400
	listBytes      = 700
	entryBytes     = 64
)

var errTooMuch = fmt.Errorf("the different pods, with their containers and labels, take more than the limit of %d MiB", maxKeptBytes>>20)

type digest [sha256.Size]byte

// shared keeps one of each template, spec and list of amounts, since a cluster has many pods and few sizes.
type shared struct {
	templates map[digest]*corev1.PodTemplateSpec
	specs     map[digest]*corev1.PodSpec
	lists     map[string]corev1.ResourceList
	keptBytes int
}

func newShared() shared {
	return shared{
		templates: map[digest]*corev1.PodTemplateSpec{}, specs: map[digest]*corev1.PodSpec{},
		lists: map[string]corev1.ResourceList{},
	}
}

// list returns an equal list, which must not be changed.
func (s *shared) list(list corev1.ResourceList) corev1.ResourceList {
	if len(list) == 0 {
		return nil
	}
	var key []byte
	for _, name := range slices.Sorted(maps.Keys(list)) {
		key = fmt.Appendf(key, "%q%s", name, new(list[name]))
	}
	if known := s.lists[string(key)]; known != nil {
		return known
	}
	s.lists[string(key)] = list
	s.keptBytes += listBytes + 2*entryBytes*len(list) + 2*len(key)
	return list
}

// template converts each distinct one once. Those of two namespaces differ, since their LimitRanges may.
func (p *parser) template(namespace string, t *template) *corev1.PodTemplateSpec {
	// Plain data always encodes.
	spec, _ := json.Marshal([]any{namespace, &t.Spec})
	labels, _ := json.Marshal(t.Metadata.Labels)
	specKey, key := sha256.Sum256(spec), sha256.Sum256(slices.Concat(spec, labels))
	if known := p.templates[key]; known != nil {
		return known
	}
	converted := &corev1.PodTemplateSpec{}
	converted.Labels = t.Metadata.Labels.Plain()
	p.keptBytes += templateBytes + len(labels) + entryBytes*len(converted.Labels)
	if known := p.specs[specKey]; known != nil {
		converted.Spec = *known
	} else {
		s := &converted.Spec
		*s = p.podSpec(&t.Spec)
		p.keptBytes += len(spec) + containerBytes*(len(s.Containers)+len(s.InitContainers)) +
			entryBytes*(len(s.NodeSelector)+len(s.Tolerations))
	}
	if p.err == nil {
		p.templates[key], p.specs[specKey] = converted, &converted.Spec
	}
	return converted
}
