package script

import (
	"slices"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/kubeletconfig"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

var configFlag = document.Pattern(`^--(config|config-dir|root-dir)(=|$)`)

// readFlags reads the kubelet's flags, and reports the placeholders that could be or hold a sizing one.
func readFlags(s *model.Scope, line string, at finding.Location) []nodesize.Layer {
	var known []kubeletconfig.Word
	var warnings []finding.Finding
	words := kubeletconfig.Split(withPlainPlaceholders(strings.ReplaceAll(line, ".}", "}")), at)
	for i := 0; i < len(words); i++ {
		flag := words[i : i+1]
		name, value, hasValue := strings.Cut(words[i].Text, "=")
		if !hasValue && isOption(name) && i+1 < len(words) && takesNext(name, words[i+1].Text) {
			flag, value = words[i:i+2], words[i+1].Text
			i++
		}
		switch {
		case hasPlaceholder(name):
			warnings = append(warnings, model.MayOverride(at, "The kubelet gets flags from %s", placeholderName(name)))
		case hasPlaceholder(value) && Mention(name) != "":
			warnings = append(warnings, model.MayOverride(at, "The kubelet's %s is given by %s", Mention(name), placeholderName(value)))
		case configFlag().MatchString(name):
			warnings = append(warnings, model.MayOverride(at, "The kubelet is given another configuration or folder, with %s", name))
		default:
			known = append(known, flag...)
		}
	}
	if len(warnings) > 0 {
		s.Add(warnings[0])
	}
	return kubeletconfig.ReadFlags(s, known)
}

// takesNext is true if a word is a flag's value. After a flag that may be a switch, a placeholder may be more flags.
func takesNext(flag, next string) bool {
	needsValue := Mention(flag) != "" ||
		slices.Contains([]string{"--node-labels", "--register-with-taints", "--cluster-dns"}, flag)
	return !isOption(next) && (needsValue || !strings.HasPrefix(next, "$"))
}

var spacedValue = document.Pattern(`(--[\w-]+)\s+([^\s-])`)

// splitFlags spells each flag as --name=value.
func splitFlags(line string) []string {
	return strings.Fields(spacedValue().ReplaceAllString(line, "$1=$2"))
}

var quotedWord = document.Pattern(`'[^'\s]*'`)

// breaksUnit is true of flags that do not survive within systemd's Environment='...'.
func breaksUnit(flags string) bool {
	return strings.ContainsAny(quotedWord().ReplaceAllString(flags, ""), "'\n")
}

// reportLostFlags is for a step that undoes the unit file in which bootstrap.sh has put the kubelet's flags.
func (sh *shell) reportLostFlags() {
	if sh.Own != nil && (len(sh.Own.Flags) > 0 || sh.Own.HasLaunchersFlags) {
		sh.mayOverride("The script replaces or removes the flags that bootstrap.sh gave the kubelet")
	}
}
