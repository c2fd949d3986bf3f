package nodeconfig

import (
	"slices"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/kubelet"
)

// kubeletNames maps the keys of a KubeletConfiguration to themselves.
func kubeletNames() map[string]kubelet.Key {
	names := map[string]kubelet.Key{}
	for _, key := range kubelet.Keys() {
		names[string(key)] = key
	}
	return names
}

// kubeletSection says how one format holds the kubelet's settings.
type kubeletSection struct {
	names map[string]kubelet.Key
	via   nodesize.Channel
	// wrongType is the finding for a value of the wrong type, which depends on who would refuse it.
	wrongType nodesize.FindingID
	// nullDeletes is true of a drop-in.
	nullDeletes bool
}

func kubeletFile() kubeletSection {
	return kubeletSection{names: kubeletNames(), via: nodesize.ViaConfig, wrongType: nodesize.FindingKubeletRefuses, nullDeletes: true}
}

// readKubelet makes a layer of each value, so that findings can point at its line.
func (s *scope) readKubelet(n node, section kubeletSection) []nodesize.Layer {
	var layers []nodesize.Layer
	add := func(at node, change func(*kubelet.Config)) {
		layer := nodesize.Layer{Via: section.via, Location: at.location()}
		change(&layer.Kubelet)
		layers = append(layers, layer)
	}
	read := func(at node, key kubelet.Key) {
		switch {
		case at.null() && section.nullDeletes:
			add(at, func(c *kubelet.Config) { c.Null = []kubelet.Key{key} })
		case key == kubelet.MaxPods || key == kubelet.PodsPerCore:
			if number := s.integer(at, section.wrongType); number != nil {
				add(at, func(c *kubelet.Config) { *numberField(c, key) = new(int32(*number)) })
			}
		default:
			if text, ok := s.quoted(at, section.wrongType); ok {
				add(at, func(c *kubelet.Config) { _ = c.Set(key, text) }) // any text can be set
			}
		}
	}

	for _, f := range s.mapping(n).fields() {
		key, ok := section.names[f.key]
		switch {
		case !ok:
		case key.Entries() == nil || f.null():
			read(f.node, key)
		default:
			entries := s.mapping(f.node).fields()
			for _, entry := range entries[:min(len(entries), maxFindings)] {
				read(entry.node, key.Entry(entry.key))
			}
		}
	}
	return layers
}

func numberField(c *kubelet.Config, key kubelet.Key) **int32 {
	if key == kubelet.MaxPods {
		return &c.MaxPods
	}
	return &c.PodsPerCore
}

// wordPlaceholder starts a word, so it may stand for any flags.
var wordPlaceholder = lazyRegexp(`(^|\s)(\$|\{\{|%\{|<)`)

// word is one argument on the kubelet's command line.
type word struct {
	text string
	from node
}

// readFlags reads a list of flags. nodeadm joins them with spaces and systemd splits them again, dropping quotes.
func (s *scope) readFlags(list node) []nodesize.Layer {
	var words []word
	unquote := strings.NewReplacer(`"`, "", "'", "")
	for _, item := range s.list(list) {
		text := item.scalar()
		if found := placeholderIn(text); text == "" || found != "" && (wordPlaceholder().MatchString(text) || sizingMention().MatchString(text)) {
			s.text(item) // reports a map, or a placeholder that may hold a sizing flag
			continue
		}
		for _, part := range strings.Fields(unquote.Replace(text)) {
			words = append(words, word{part, item})
		}
	}
	var names []string
	for _, key := range kubelet.Keys() {
		names = append(names, key.Flag())
	}

	var layers []nodesize.Layer
	for i := 0; i < len(words); i++ {
		w := words[i]
		name, _, hasValue := strings.Cut(w.text, "=")
		if bare, ok := strings.CutPrefix(strings.ReplaceAll(name, "_", "-"), "--"); !ok || !slices.Contains(names, bare) {
			if meant := nearest(name, names); meant != "" {
				s.report(nodesize.FindingUnknownKey, nodesize.Error, w.from.location(), "The kubelet has no flag %s, and will not start. Did you mean --%s?", spelling.Quote(name), meant)
			}
			continue
		}
		args := []string{w.text}
		if !hasValue && i+1 < len(words) {
			i++
			args = append(args, words[i].text)
		}
		if i+1 < len(words) && !strings.HasPrefix(words[i+1].text, "-") {
			s.report(nodesize.FindingKubeletRefuses, nodesize.Error, w.from.location(),
				"The space before %s makes it an argument of its own, with which the kubelet will not start. Remove the space", spelling.Quote(words[i+1].text))
		}
		config, err := kubelet.ParseFlags(args)
		if err != nil {
			s.unsized = true
			s.report(nodesize.FindingKubeletRefuses, nodesize.Error, w.from.location(), "The kubelet will not start with %v", err)
			continue
		}
		layers = append(layers, nodesize.Layer{Via: nodesize.ViaFlags, Kubelet: config, Location: w.from.location()})
	}
	return layers
}
