package nodeconfig

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/textproto"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/expr"
	"github.com/nodesize/nodesize/internal/spelling"
)

const (
	nodeConfigMediaType = "application/node.eks.aws"
	maxParts            = 100
)

// userData gathers the settings of an instance's user data, in the order in which they apply.
type userData struct {
	*scope
	budget *budget
	// os is the one that the user data is written for, if it shows.
	os     nodesize.OS
	layers []nodesize.Layer
	raid0  bool
}

// applyTo adds the user data to settings whose OS may be another than it was written for.
func (u *userData) applyTo(settings *nodesize.Settings, at nodesize.Location) {
	if (len(u.layers) > 0 || u.raid0) && u.os != settings.OS {
		u.report(nodesize.FindingSettingIgnored, nodesize.Warning, at,
			"These settings are written for %s, but the node runs %s, which does not read them. Use that system's format", u.os, settings.OS)
		return
	}
	settings.Layers = append(settings.Layers, u.layers...)
	settings.RAID0 = settings.RAID0 || u.raid0
}

// readEmbedded reads user data that is a string in another document.
func (u *userData) readEmbedded(n node) error {
	content := strings.TrimSpace(n.scalar())
	if content == "" || content == placeholderIn(content) {
		u.text(n) // reports a map, or a placeholder for the whole
		return nil
	}
	src, err := u.budget.unwrap(n.embedded())
	if err != nil {
		return fmt.Errorf("in %s: %w", n.path, err)
	}
	// A script needs no #! line here.
	if f := formatOf(src.text); f == formatYAML && !yamlStart().MatchString(firstLine(src.text)) || f == formatTOML && !settingsTable().MatchString(src.text) {
		u.readScript(src)
		return nil
	}
	return u.read(src)
}

func (u *userData) read(src source) error {
	switch formatOf(src.text) {
	case formatMIME:
		return u.readMIME(src)
	case formatTOML:
		return u.readTOML(src)
	case formatScript:
		u.readScript(src)
		return nil
	default:
		return u.readPart(src)
	}
}

func (u *userData) readMIME(src source) error {
	message := textproto.NewReader(bufio.NewReader(strings.NewReader(strings.TrimSpace(src.text) + "\n")))
	header, err := message.ReadMIMEHeader()
	if err != nil {
		return fmt.Errorf("MIME header, which must end with a blank line: %.200w", err)
	}
	mediaType, parameters, err := mime.ParseMediaType(header.Get("Content-Type"))
	if err != nil || !strings.HasPrefix(mediaType, "multipart/") || parameters["boundary"] == "" {
		return fmt.Errorf(`MIME header: the Content-Type %s is not of the form multipart/mixed; boundary="..."`, spelling.Quote(header.Get("Content-Type")))
	}
	parts := multipart.NewReader(message.R, parameters["boundary"])
	searched := 0
	for number := 1; number <= maxParts; number++ {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // A wrapped EOF is a missing boundary.
			return nil
		}
		var body []byte
		if err == nil {
			body, err = io.ReadAll(part)
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return fmt.Errorf("MIME part %d: the boundary line --%.80s, or the closing one with -- after it, is missing", number, parameters["boundary"])
		} else if err != nil {
			return fmt.Errorf("MIME part %d: %.200w", number, err)
		}

		inner := source{text: string(body), file: src.file, path: src.path}
		if offset := strings.Index(src.text[searched:], inner.text); offset >= 0 {
			inner.firstLine = src.at(src.lineAt(searched + offset)).Line
			searched += offset + len(body)
		}
		if err := u.readMIMEPart(inner, part.Header.Get("Content-Type")); err != nil {
			return fmt.Errorf("MIME part %d: %w", number, err)
		}
	}
	return fmt.Errorf("more than the limit of %d MIME parts", maxParts)
}

func (u *userData) readMIMEPart(src source, contentType string) error {
	src, err := u.budget.unwrap(src)
	if err != nil {
		return err
	}
	// nodeadm skips a part whose type does not parse, as it does any other type.
	if mediaType, _, _ := mime.ParseMediaType(contentType); mediaType == nodeConfigMediaType {
		return u.readPart(src)
	}
	if formatOf(src.text) == formatYAML && strings.Contains(src.text, "node.eks.aws/") && sizingMention().MatchString(src.text) {
		u.report(nodesize.FindingSettingIgnored, nodesize.Warning, src.location(),
			"nodeadm skips this NodeConfig, because its Content-Type is %s. Make it %s", spelling.Quote(contentType), nodeConfigMediaType)
	}
	u.readScript(src)
	return nil
}

// readPart reads text that nodeadm takes for one NodeConfig.
func (u *userData) readPart(src source) error {
	u.os = nodesize.AL2023
	documents, err := u.parseYAML(src, u.budget)
	for i, document := range documents {
		switch {
		case i > 0:
			u.report(nodesize.FindingSettingIgnored, nodesize.Warning, document.location(), "nodeadm reads only the first document here. Give this one a MIME part of its own")
		case u.kindOf(document) == "NodeConfig":
			u.readNodeConfig(document)
		case placeholderIn(document.scalar()) != "":
			u.text(document)
		default:
			u.unsized = true
			u.invalid(document, "nodeadm expects a NodeConfig of node.eks.aws/v1alpha1 here")
		}
	}
	return err
}

func nodeConfigKeys() keys {
	return keys{"spec": {
		"kubelet":  {"config": kubeletKeys(kubeletNames()), "flags": nil, "maxPodsExpression": nil},
		"instance": {"localStorage": leaves("strategy")},
	}}
}

func (u *userData) readNodeConfig(document node) {
	u.os = nodesize.AL2023
	u.checkKeys(document, nodeConfigKeys())
	spec := u.mapping(document.get("spec"))
	settings := u.mapping(spec.get("kubelet"))
	at := settings.get("maxPodsExpression")
	if text, _ := u.quoted(at, nodesize.FindingInvalidSetting); text != "" {
		u.layers = append(u.layers, nodesize.Layer{
			Via: nodesize.ViaConfig, Location: at.location(), Expressions: nodesize.Expressions{MaxPods: expr.Lenient(expr.Nodeadm, text)},
		})
	}
	u.layers = append(u.layers, u.readKubelet(settings.get("config"), kubeletFile())...)
	u.layers = append(u.layers, u.readFlags(settings.get("flags"))...)

	switch at = u.descend(spec, "instance", "localStorage", "strategy"); u.text(at) {
	case "":
	case "RAID0":
		u.raid0 = true
	case "Mount":
		u.raid0 = false
	case "RAID10":
		u.raid0 = false
		u.report(nodesize.FindingNotSized, nodesize.Warning, at.location(), "Pod storage on RAID10 is not predicted: the disk figures are those of the volume")
	default:
		u.invalid(at, "The strategy %s is not RAID0, RAID10 or Mount", spelling.Quote(at.scalar()))
	}
}

var (
	sizingMention = lazyRegexp(`(?i)max[-_]?pods|pods[-_]?per[-_]?core|(kube|system)[-_]?reserved|eviction[-_]?hard|reserved[-_]?(system)?cpus|nr_hugepages|hugepages=|local-disks|localStorage`)
	settingsTable = lazyRegexp(`(?m)^\s*(\[+\s*"?[a-z][\w."-]*\s*\]|"?settings\b)`)
	yamlStart     = lazyRegexp(`^(---|\{\s*("|$)|"?\w+"?:(\s|$))`)
)

// readScript cannot know what a script does, so it only says that one mentions sizing.
func (u *userData) readScript(src source) {
	switch {
	case strings.Contains(src.text, "/etc/eks/bootstrap.sh"):
		u.os = cmp.Or(u.os, nodesize.AL2)
	case strings.Contains(src.text, "<powershell>"):
		u.os = cmp.Or(u.os, nodesize.Windows)
	}
	u.checkScript(src)
}

func (s *scope) checkScript(src source) {
	number := 0
	for line := range strings.Lines(src.text) {
		number++
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "#") {
			continue
		}
		mention := sizingMention().FindString(line)
		if line == templateSyntax().FindString(line) { // it may stand for any commands
			mention = line
		}
		if mention != "" {
			s.report(nodesize.FindingScriptMayOverride, nodesize.Warning, src.at(number),
				"A script mentions %.80s. The figures leave out what it does; move the setting into the node's configuration", mention)
			return
		}
	}
}
