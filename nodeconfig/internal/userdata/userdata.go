// Package userdata tells the formats of EC2 user data apart, and reads its parts in order.
package userdata

import (
	"cmp"
	"errors"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/bottlerocket"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
	"github.com/nodesize/nodesize/nodeconfig/internal/nodeadm"
	"github.com/nodesize/nodesize/nodeconfig/internal/script"
)

var (
	mimeStart            = document.Pattern(`(?i)^(mime-version|content-type|content-transfer-encoding):`)
	tomlStart            = document.Pattern(`^(\[+\s*["']?[A-Za-z]|[\w."' -]+=)`)
	settingsTable        = document.Pattern(`(?m)^\s*(\[+\s*"?[a-z][\w."-]*\s*\]|"?settings\b)`)
	bottlerocketSettings = document.Pattern(`(?m)^\s*(\[+\s*)?"?settings"?[.\]]`)
	shellFile            = document.Pattern(`\.(sh|bash)(\.\w+)?$`)
	yamlStart            = document.Pattern(`^(---|\{\s*("|$)|"?\w+"?:(\s|$))`)
)

// Reader takes a file in MIME or TOML, or a script, for one kind of node.
func Reader() model.Reader {
	return model.Reader{
		Mentions: func(text string) bool {
			return script.Mentions(text) || nodeadm.NodeConfig.MentionedIn(text) ||
				strings.Contains(text, "settings.kubernetes") || strings.Contains(text, "settings.kubelet-device-plugins")
		},
		Words: []string{"ootstrap", "nodeadm", "kubelet", "KUBELET", "settings", "multipart", "application/node.eks.aws"},
		Claims: func(src document.Source) bool {
			return isScript(src) || mimeStart().MatchString(src.FirstLine()) || tomlStart().MatchString(src.FirstLine())
		},
		ReadText: readFile,
	}
}

// isScript also takes a file that only its name shows to be one, such as a fragment that a module puts into user data.
func isScript(src document.Source) bool {
	if script.Is(src) {
		return true
	}
	line := src.FirstLine()
	isOther := line == "" || mimeStart().MatchString(line) ||
		yamlStart().MatchString(line) || strings.HasPrefix(line, "[settings")
	return src.Path == "" && shellFile().MatchString(src.File) && !isOther
}

// mayBeUserData tells a template that does not parse from others that only start as TOML does, such as a Dockerfile.
func mayBeUserData(src document.Source) bool {
	return !tomlStart().MatchString(src.FirstLine()) || bottlerocketSettings().MatchString(src.Text)
}

func readFile(r *model.Reading, src document.Source) error {
	u := model.UserData{At: src.Location()}
	err := read(&u, src)
	if _, isTemplate := errors.AsType[*document.TemplateError](err); isTemplate && (!r.Found || mayBeUserData(src)) {
		u.Unreadable(src, err)
	} else if err != nil {
		return err
	}
	// Other tools' TOML has a table of settings too.
	isOthers := u.OS == nodesize.Windows || u.OS == nodesize.Bottlerocket && !strings.Contains(src.Text, "kubelet-device-plugins")
	if r.Found && err == nil && (u.OS == "" || u.JoinsNoCluster && isOthers) {
		return model.ErrUnrelated // it only prints or generates what boots a node
	}
	u.At.Path = cmp.Or(platform.OSOf(u.OS).SettingsPath, u.At.Path)
	r.AddUserData(u)
	return nil
}

// ReadField reads user data that is a string in another document.
func ReadField(u *model.UserData, n document.Node) {
	content := strings.TrimSpace(n.Text())
	if content == "" || content == document.Placeholder(content) {
		u.Text(n) // reports a map, or a placeholder for the whole
		return
	}
	Read(u, n.Embedded())
}

// Read adds user data, which may be wrapped in base64 or gzip, after what u already holds. What does not parse is a finding.
func Read(u *model.UserData, src document.Source) {
	if u.At == (finding.Location{}) {
		u.At = src.Location()
	}
	u.Given = true
	src, err := src.Unwrap()
	line := src.FirstLine()
	u.BareScript = strings.HasPrefix(src.Text, "#!")
	u.NotMIME = u.BareScript || line != "" && !mimeStart().MatchString(line) && document.Placeholder(line) == ""
	switch {
	case err != nil:
	case mimeStart().MatchString(line):
		err = readMIME(u, asCloudInitReads(u, src))
	case yamlStart().MatchString(line), tomlStart().MatchString(line) && settingsTable().MatchString(src.Text):
		err = read(u, src)
	default: // a script needs no #! line here
		script.Read(u, src)
	}
	if err != nil {
		u.Unreadable(src, err)
	}
}

func read(u *model.UserData, src document.Source) error {
	switch line := src.FirstLine(); {
	case isScript(src):
		script.Read(u, src)
		return nil
	case mimeStart().MatchString(line):
		return readMIME(u, asCloudInitReads(u, src))
	case tomlStart().MatchString(line):
		return bottlerocket.ReadText(u, src)
	}
	return nodeadm.ReadText(u, src)
}
