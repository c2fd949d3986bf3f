package script

import (
	"slices"
	"strconv"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/nodeconfig/internal/kubeletconfig"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

const (
	kubeletConfigPath = "/etc/kubernetes/kubelet/kubelet-config.json"
	uneditedConfig    = "${.config}"
	// harmlessEdit stands for the kubelet's file with only such keys changed as size nothing.
	harmlessEdit = "${.harmless}"
)

// jq returns a placeholder that stands for the edited kubelet file, if that is its input and the filter is understood.
func (sh *shell) jq(arguments []string, in stream) stream {
	var rest []string
	for i := 0; i < len(arguments); i++ {
		if word := arguments[i]; word == "--arg" || word == "--argjson" {
			i += 2
		} else if !isOption(word) {
			rest = append(rest, word)
		}
	}
	if len(rest) == 2 {
		in.text = sh.contents(rest[1])
	}
	earlier, isEdited := sh.edits[strings.TrimSpace(in.text)]
	if len(rest) == 0 || len(rest) > 2 || !isEdited && in.text != uneditedConfig {
		return sh.jqOfOtherFile(rest)
	}
	layers, understood := readFilter(sh.findings, sh.src.Part("", sh.line), rest[0])
	if !understood || !sh.spend(len(earlier)*workPerStep) {
		return stream{text: anyWords}
	}
	placeholder := harmlessEdit
	if len(earlier)+len(layers) > 0 {
		placeholder = "${.edit" + strconv.Itoa(len(sh.edits)) + "}"
	}
	sh.edits[placeholder] = slices.Concat(earlier, layers)
	return stream{text: placeholder, fromKubeletConfig: len(rest) == 2 && sh.path(rest[1]) == kubeletConfigPath}
}

// jqOfOtherFile prints something that is harmless even in a kubelet's file, if the filter only assigns other keys.
func (sh *shell) jqOfOtherFile(operands []string) stream {
	maySize := func(step string) bool { return !isHarmless(step) }
	if len(operands) == 2 && kubeletFiles().MatchString(operands[1]) && !slices.ContainsFunc(steps(operands[0]), maySize) {
		return stream{text: "{}\n"}
	}
	return stream{text: hide(strings.Join(operands, " "))}
}

var (
	assignment  = document.Pattern(`(?s)^\s*(\.|(?:\.\w+|\.?\["[^"]+"\]|\."[^"]+")+)\s*(\+?=|\|=)\s*(.+?)\s*$`)
	addition    = document.Pattern(`(^|\|)\s*\.\s*\+\s*\{`)
	deletion    = document.Pattern(`^\s*del\([^$]*\)\s*$`)
	wholeObject = document.Pattern(`(?s)^\{.*\}$`)
	// computedKey matches a key that a variable or an expression gives, and an unknown object that is merged in.
	computedKey = document.Pattern(`(^|[^$])[{,]\s*("?\$|\()|\}\s*[+*]\s*[^\s{]`)
	arrayValue  = document.Pattern(`:\s*\[[^\[\]]*\]`)
	// punctuation ends an unclosed string with the text, or each quote within it would start another search to the end.
	punctuation = document.Pattern(`"(\\.|[^"\\])*"?|\|=?|[()\[\]{}]`)
	pathKey     = document.Pattern(`"[^"]+"|\w+`)
	bareKey     = document.Pattern(`([{,]\s*\w+):`)
	quotedText  = document.Pattern(`"[^"]*"`)
	// expression is what is left of a value that is not plain JSON, once its strings and keys are gone.
	expression = document.Pattern(`[^\s\d{}\[\],:]`)
	plainWords = document.Pattern(`\w+\s*:|true|false|null`)
)

// readFilter reads assignments of literals, joined by pipes.
func readFilter(s *model.Scope, here document.Source, filter string) (layers []nodesize.Layer, understood bool) {
	for _, step := range steps(filter) {
		if isHarmless(step) {
			continue
		}
		match := assignment().FindStringSubmatch(step)
		if match == nil || Mention(step) == "" || hasPlaceholder(step) || !isLiteral(match[3]) {
			return nil, false
		}
		keys := pathKey().FindAllString(match[1], -1)
		adds := match[2] == "+="
		text := bareKey().ReplaceAllString(match[3], "$1: ")
		if adds && !strings.HasPrefix(text, "{") || !adds && len(keys) == 0 {
			return nil, false
		}
		for _, key := range slices.Backward(keys) {
			text = "{" + key + ": " + text + "}"
		}
		objects, err := document.Parse(here.Part("--- "+text, 0))
		if err != nil || len(objects) != 1 {
			return nil, false
		}
		if len(keys) == 0 || len(keys) == 1 && !adds {
			layers = append(layers, replacedMaps(objects[0])...)
		}
		layers = append(layers, kubeletconfig.DropIn().Read(s, objects[0])...)
	}
	return layers, true
}

// steps splits a filter at the pipes that are outside strings and brackets.
func steps(filter string) []string {
	filter = addition().ReplaceAllString(filter, "$1. += {")
	var all []string
	start, depth := 0, 0
	for _, at := range punctuation().FindAllStringIndex(filter, -1) {
		switch token := filter[at[0]:at[1]]; {
		case token == "(" || token == "[" || token == "{":
			depth++
		case token == ")" || token == "]" || token == "}":
			depth--
		case token == "|" && depth == 0:
			all, start = append(all, filter[start:at[0]]), at[1]
		}
	}
	return append(all, filter[start:])
}

// isHarmless is true of a step that names each key that it changes, and none of them sizes the node.
func isHarmless(step string) bool {
	switch match := assignment().FindStringSubmatch(step); {
	case Mention(step) != "":
		return false
	case match == nil:
		return deletion().MatchString(step)
	case match[1] == ".":
		object := arrayValue().ReplaceAllString(match[3], ": []") // a comma in an array starts no key
		return match[2] == "+=" && wholeObject().MatchString(object) && !computedKey().MatchString(object)
	default:
		return !hasPlaceholder(match[1])
	}
}

func isLiteral(value string) bool {
	return !expression().MatchString(plainWords().ReplaceAllString(quotedText().ReplaceAllString(value, ""), ""))
}

// replacedMaps removes the maps that bootstrap.sh writes, where an edit gives them whole.
func replacedMaps(object document.Node) []nodesize.Layer {
	var layers []nodesize.Layer
	for _, key := range []kubelet.Key{kubeletkey.KubeReserved, kubeletkey.EvictionHard} {
		if n := object.Get(string(key)); n.Present() {
			layers = append(layers, model.WithoutKey(key, n.Location()))
		}
	}
	return layers
}

func (sh *shell) editKubeletConfig(layers []nodesize.Layer) {
	switch {
	case len(layers) == 0 || !sh.spend(len(layers)*workPerStep):
	case sh.isUncertain():
		sh.mayOverride("The script edits the kubelet's file under a condition")
	case sh.Own == nil || sh.early:
		sh.Edits = append(sh.Edits, layers...)
	default:
		sh.Late.Edits = append(sh.Late.Edits, layers...)
	}
}
