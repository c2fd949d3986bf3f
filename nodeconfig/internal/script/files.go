package script

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

const profileFolder = "/etc/profile.d"

var (
	kubeletFiles = document.Pattern(`^/etc/(kubernetes/kubelet/(config|kubelet-config)|systemd/system/kubelet|(sysconfig|default)/kubelet` +
		`|eks/(nodeadm\.d|kubelet/|eni-|bootstrap\.sh|containerd/kubelet))`)
	// readUnasked matches the files that the system runs or applies by itself.
	readUnasked          = document.Pattern(`^/(etc/(sysctl|systemd/system/|cron|rc\.|init\.d/)|var/lib/cloud/scripts/)`)
	logFiles             = document.Pattern(`^/(var/log|dev/(null|console|std|tty|fd))|\.log$|^/etc/motd`)
	systemFiles          = document.Pattern(`^/etc/(environment|os-release|profile|bashrc|eksctl/kubelet\.env)$|/\.(bashrc|bash_profile|profile)$|/bin/activate$`)
	placeholderOnItsLine = document.Pattern(`(?m)^\s*\$\{[\w.]*\}|(ARGS=|ExecStart=.* )["']?\$\{\w*\.\w*\}`)
)

// mayBeKubelets is true of a computed name whose known part leads to the kubelet's files.
func mayBeKubelets(name string) bool {
	start, _, _ := strings.Cut(name, "$")
	return hasPlaceholder(name) &&
		(strings.Contains(strings.ToLower(name), "kubelet") || start == "/etc/kubernetes/" || start == "/etc/eks/")
}

// path makes a name absolute. Scripts start in the root.
func (sh *shell) path(name string) string {
	if strings.HasPrefix(name, "/") || strings.HasPrefix(name, "$") {
		return path.Clean(name)
	}
	return path.Join(cmp.Or(sh.variables["PWD"].text(), "/"), name)
}

func (sh *shell) filesIn(folder string) []string {
	sh.spend(len(sh.Machine.Files))
	var names []string
	for name := range sh.Machine.Files {
		if strings.HasPrefix(name, folder+"/") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// expand returns the script's files that a pattern matches. Failing that it is a plain name, as in the shell.
func (sh *shell) expand(pattern string) []string {
	var names []string
	if strings.ContainsAny(pattern, "*?[") && sh.spend(len(sh.Machine.Files)*len(pattern)) {
		names = slices.DeleteFunc(sh.filesIn(""), func(name string) bool { return !matches(pattern, name) })
	}
	if len(names) == 0 {
		return []string{pattern}
	}
	return names
}

func matches(pattern, name string) bool {
	ok, _ := path.Match(pattern, name) // a malformed pattern is a plain name
	return ok || name == pattern
}

// contents returns what reading a file gives.
func (sh *shell) contents(name string) string {
	name = sh.path(name)
	file := sh.Machine.Files[name]
	switch {
	case name == kubeletConfigPath:
		return uneditedConfig
	case file == nil || !sh.spend(len(file.Text)):
		return computed
	case file.Uncertain && strings.TrimSpace(strings.ReplaceAll(file.Text, harmlessEdit, "")) == "" && file.Text != "":
		return harmlessEdit
	case file.Uncertain && file.Text != downloaded && file.Text != installer:
		return hide(file.Text)
	}
	return file.Text
}

func (sh *shell) write(name string, content stream, appends bool) {
	name = sh.path(name)
	if !sh.spend(len(content.text)) || sh.writeSetting(name, content.text) {
		return
	}
	// Of systemd's drop-ins, the last by name wins.
	comesLast := path.Dir(name) == path.Dir(flagsFile) && name >= flagsFile
	if name == flagsFile && !appends || comesLast && strings.Contains(content.text, extraArgsVariable+"=") {
		sh.reportLostFlags()
	}
	file := &model.File{Source: sh.src.Part("", sh.line).Part(content.text, 0), Uncertain: sh.isUncertain()}
	if content.line > 0 {
		file.Source = sh.src.Part(content.text, content.line)
	}
	switch old := sh.Machine.Files[name]; {
	case old == nil || logFiles().MatchString(name):
	case !appends && old.Text == content.text: // as a retry writes it
		file.Uncertain = file.Uncertain && old.Uncertain
	case appends || file.Uncertain: // either text may be there
		file.Source = old.Part(old.Text+content.text, 0)
		file.Uncertain = file.Uncertain || old.Uncertain
		sh.spend(len(old.Text))
	}
	sh.Machine.Files[name], sh.wroteFiles = file, true
}

// writeSetting follows a write to a file that the kernel or the kubelet reads, and says whether it was one.
func (sh *shell) writeSetting(name, text string) bool {
	edits, isEdit := sh.edits[strings.TrimSpace(text)]
	switch word := Mention(text); {
	case name == kubeletConfigPath && isEdit:
		sh.editKubeletConfig(edits)
	case hugepagesFile().MatchString(name):
		sh.writeHugepages(name, text)
	case path.Dir(name) == dropInFolder, isEdit && strings.HasPrefix(name, kubeletConfigPath):
		return false
	case kubeletFiles().MatchString(name) && word != "":
		sh.mayOverride("A script mentions %s", word)
	case name == kubeletConfigPath, name == bootstrapPath, kubeletFiles().MatchString(name) && placeholderOnItsLine().MatchString(text):
		sh.mayOverride("The script replaces a file that the kubelet starts from")
	case mayBeKubelets(name):
		sh.mayOverride("The script writes a file that may be the kubelet's")
	case Mention(name) != "" && (kubeletFiles().MatchString(name) ||
		!strings.HasSuffix(name, ".sh") && !logFiles().MatchString(name) && word == ""):
		sh.mayOverride("A script mentions %s", Mention(name))
	case (strings.HasPrefix(name, "/sys/devices/system/cpu/") || hasPlaceholder(name)) && path.Base(name) == "online":
		sh.mayOverride("The script takes CPUs offline")
	case mountsPodStorage(name, text):
		sh.mayOverride(changesDiskMessage)
	default:
		return false
	}
	return true
}

// reportUnusedFiles reports the settings in files that something unseen, such as a service, may read.
func (sh *shell) reportUnusedFiles() {
	sh.Unused = nil
	for _, name := range slices.Sorted(maps.Keys(sh.Machine.Files)) {
		file := sh.Machine.Files[name]
		if file.Used || logFiles().MatchString(name) || !sh.spend(len(file.Text)+workPerStep) || sh.repeatsHugepages(file.Text) {
			continue
		}
		switch word := Mention(file.Text); {
		case word != "" && (path.Dir(name) == profileFolder || name == "/etc/environment"):
			sh.Unused = append(sh.Unused, finding.SettingIgnored.At(file.Location(),
				"%s has no effect here: only a login reads this file, and booting is none", word).
				Advise("Pass it as an argument of bootstrap.sh, or in a NodeConfig"))
		case word != "":
			sh.Unused = append(sh.Unused, model.MayOverride(file.Location(), "A script writes a file that mentions %s", word))
		case file.Text == downloaded && readUnasked().MatchString(name):
			sh.Unused = append(sh.Unused, model.MayOverride(file.Location(), "A script downloads a file that the system runs or applies"))
		case mayChangeDisk(file.Text):
			sh.Unused = append(sh.Unused, model.MayOverride(file.Location(),
				"A script writes a file that may change the disk that holds pods"))
		case strings.Contains(file.Text, anyWords) && !strings.HasPrefix(name, "/tmp/"):
			sh.Unused = append(sh.Unused, model.MayOverride(file.Location(), "A script writes a file that may hold a sizing setting"))
		}
	}
}
