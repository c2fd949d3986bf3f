package kubeletconfig

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

// Word is one argument on the kubelet's command line.
type Word struct {
	Text string
	At   finding.Location
}

var unquote = strings.NewReplacer(`"`, "", "'", "")

// Split cuts a command line into words as systemd does, dropping quotes.
func Split(line string, at finding.Location) []Word {
	var words []Word
	for text := range strings.FieldsSeq(unquote.Replace(line)) {
		words = append(words, Word{text, at})
	}
	return words
}

// FlagNames returns the kubelet's sizing flags, without the dashes in front.
func FlagNames() []string {
	var names []string
	for _, key := range kubeletkey.All() {
		names = append(names, key.Flag())
	}
	return names
}

// ReadFlags makes a layer of each sizing flag.
func ReadFlags(s *model.Scope, words []Word) []nodesize.Layer {
	var layers []nodesize.Layer
	names := FlagNames()
	for i := 0; i < len(words); i++ {
		w := words[i]
		name, _, hasValue := strings.Cut(w.Text, "=")
		if bare, ok := strings.CutPrefix(strings.ReplaceAll(name, "_", "-"), "--"); !ok || !slices.Contains(names, bare) {
			if meant := spelling.SlipFor(name, names); meant != "" {
				s.Add(finding.UnknownKey.At(w.At, "The kubelet has no flag %s, and will not start", spelling.Quote(name)).
					Advise("Write --%s", meant))
			}
			reportFlag(s, words[i:])
			register(&s.Registration, words[i:])
			continue
		}
		args := []string{name + withoutOthersValue(w.Text[len(name):])}
		if !hasValue && i+1 < len(words) {
			i++
			args = append(args, withoutOthersValue(words[i].Text))
		}
		layer := nodesize.Layer{Via: nodesize.ViaFlags, Location: w.At}
		layer.Kubelet, layer.Refusal = kubelet.ParseFlags(args)
		if i+1 < len(words) && !strings.HasPrefix(words[i+1].Text, "-") {
			layer.Refusal = fmt.Errorf("a space after %s makes what follows an argument of its own; remove the space",
				spelling.Quote(args[len(args)-1]))
		}
		layers = append(layers, layer)
		if layer.Refusal != nil {
			reportRefusal(s, layer)
		}
	}
	return layers
}

// withoutOthersValue cuts short a flag that a missing value or space has made part of a value,
// because a refusal quotes it and it may hold a secret.
func withoutOthersValue(value string) string {
	before, flag, found := strings.Cut(value, "--")
	if !found {
		return value
	}
	name, _, _ := strings.Cut(flag, "=")
	return before + "--" + name
}

// imagesOwn are the paths that EKS's images give the kubelet anyway.
var imagesOwn = []string{
	"/etc/kubernetes/kubelet/config.json", "/etc/kubernetes/kubelet/config.json.d",
	"/etc/kubernetes/kubelet/kubelet-config.json", "/var/lib/kubelet",
}

// reportFlag reports the first word if it is a flag whose effect the figures leave out.
func reportFlag(s *model.Scope, words []Word) {
	name, value, hasValue := strings.Cut(words[0].Text, "=")
	for _, flag := range reportedFlags {
		if !slices.Contains(strings.Fields(flag.Path), strings.ReplaceAll(name, "_", "-")) {
			continue
		}
		isSwitch := flag.When != ""
		if !hasValue && !isSwitch && len(words) > 1 {
			value = words[1].Text
		}
		if isSwitch && strings.EqualFold(cmp.Or(value, "true"), flag.When) ||
			!isSwitch && !slices.Contains(imagesOwn, path.Clean(value)) {
			s.Add(flag.Report(words[0].At))
		}
	}
}

// register reads the first word if it is the flag for the node's labels or for its taints.
func register(r *model.Registration, words []Word) {
	name, list, hasValue := strings.Cut(words[0].Text, "=")
	if !hasValue && len(words) > 1 && !strings.HasPrefix(words[1].Text, "-") {
		list = words[1].Text
	}
	for item := range strings.FieldsFuncSeq(list, func(c rune) bool { return c == ',' }) {
		switch strings.ReplaceAll(name, "_", "-") {
		case "--node-labels":
			key, value, _ := strings.Cut(item, "=")
			r.AddLabel(key, value)
		case "--register-with-taints":
			r.AddTaint(model.ParseTaint(item))
		}
	}
}
