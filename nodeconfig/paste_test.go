package nodeconfig_test

import (
	"encoding/base64"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/nodesize/nodesize/finding"
)

// paste edits a file as its user would, knowing only a finding's remedy and the place for it.
func paste(t testing.TB, text string, f finding.Finding) string {
	t.Helper()
	path := strings.FieldsFunc(f.RemedyAt.Path, func(r rune) bool { return strings.ContainsRune(".[]", r) })
	return paster{t, f.Remedy}.intoText(text, path, f.RemedyAt.Line)
}

type paster struct {
	testing.TB
	remedy string
}

var (
	boundary  = regexp.MustCompile(`boundary="?([^"\s]+)`)
	extraArgs = regexp.MustCompile(`(--kubelet-extra-args|-KubeletExtraArgs) (['"])([^'"]*)`)
	bootstrap = regexp.MustCompile(`/etc/eks/bootstrap.sh \S+`)
)

// intoText takes a line that counts within the text.
func (p paster) intoText(text string, path []string, line int) string {
	if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && text != "" {
		return base64.StdEncoding.EncodeToString([]byte(p.intoText(string(decoded), path, 0)))
	}
	isMIME := strings.HasPrefix(text, "MIME-Version") || strings.HasPrefix(text, "Content-Type")
	switch {
	case len(path) > 0 && isMIME:
		return p.intoPart(text, path, line)
	case len(path) > 0:
		return p.intoYAML(text, path, line)
	case strings.HasPrefix(p.remedy, "MIME-Version"):
		require.Empty(p, text)
		return p.remedy
	case strings.HasPrefix(p.remedy, "apiVersion"):
		if !isMIME {
			text = "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B\n\n--B\nContent-Type: text/x-shellscript\n\n" + text + "\n--B--\n"
		}
		mark := "--" + boundary.FindStringSubmatch(text)[1]
		return strings.Replace(text, mark+"--", mark+"\nContent-Type: application/node.eks.aws\n\n"+p.remedy+"\n"+mark+"--", 1)
	case strings.HasPrefix(p.remedy, "--") && p.sameFlag().MatchString(text):
		return p.sameFlag().ReplaceAllString(text, p.remedy)
	case strings.HasPrefix(p.remedy, "--") && extraArgs.MatchString(text):
		return extraArgs.ReplaceAllString(text, "$0 "+p.remedy)
	case strings.HasPrefix(p.remedy, "--"):
		return bootstrap.ReplaceAllString(text, "$0 --kubelet-extra-args '"+p.remedy+"'")
	}
	// A second value of a key is an error in TOML, so each text is decoded alone, into the same tables.
	settings := map[string]any{}
	require.NoError(p, toml.Unmarshal([]byte(text), &settings))
	require.NoError(p, toml.Unmarshal([]byte(p.remedy), &settings))
	merged, err := toml.Marshal(settings)
	require.NoError(p, err)
	return string(merged)
}

func (p paster) sameFlag() *regexp.Regexp {
	name, _, _ := strings.Cut(p.remedy, "=")
	return regexp.MustCompile(name + `[= ][^\s'"]+`)
}

// intoPart edits the NodeConfig that has the line, or the last one where the lines are not known.
func (p paster) intoPart(text string, path []string, line int) string {
	mark := "--" + boundary.FindStringSubmatch(text)[1]
	parts, chosen, start := strings.Split(text, mark), 0, 1
	for i, part := range parts {
		if strings.Contains(part, "application/node.eks.aws") && (line <= 0 || start <= line) {
			chosen = i
		}
		start += strings.Count(part, "\n")
	}
	header, body, _ := strings.Cut(parts[chosen], "\n\n")
	parts[chosen] = header + "\n\n" + p.intoYAML(body, path, 0) + "\n"
	return strings.Join(parts, mark)
}

func (p paster) intoYAML(text string, path []string, line int) string {
	var documents []*yaml.Node
	var chosen *yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			break
		}
		require.NoError(p, err)
		if documents = append(documents, &document); chosen == nil || document.Content[0].Line <= line {
			chosen = document.Content[0]
		}
	}
	p.intoNode(chosen, path, line)
	var edited strings.Builder
	encoder := yaml.NewEncoder(&edited)
	for _, document := range documents {
		require.NoError(p, encoder.Encode(document))
	}
	require.NoError(p, encoder.Close())
	return edited.String()
}

func (p paster) intoNode(n *yaml.Node, path []string, line int) {
	switch {
	case n.Kind == yaml.ScalarNode:
		n.SetString(p.intoText(n.Value, path, line-n.Line))
	case len(path) > 0 && n.Kind == yaml.SequenceNode:
		i, err := strconv.Atoi(path[0])
		require.NoError(p, err)
		p.intoNode(n.Content[i], path[1:], line)
	case len(path) > 0:
		require.NotNil(p, child(n, path[0]), "there is no %s to paste into", path[0])
		p.intoNode(child(n, path[0]), path[1:], line)
	case n.Kind == yaml.SequenceNode:
		i := slices.IndexFunc(n.Content, func(item *yaml.Node) bool { return p.sameFlag().MatchString(item.Value) })
		require.GreaterOrEqual(p, i, 0, "a flag is advised only where there is one")
		n.Content[i].SetString(p.sameFlag().ReplaceAllString(n.Content[i].Value, p.remedy))
	case strings.HasPrefix(p.remedy, "MIME-Version") || strings.HasPrefix(p.remedy, "settings."):
		n.Content = append(n.Content, scalar("UserData"), scalar(base64.StdEncoding.EncodeToString([]byte(p.remedy))))
	default:
		var fragment yaml.Node
		require.NoError(p, yaml.Unmarshal([]byte(p.remedy), &fragment))
		require.Equal(p, yaml.MappingNode, fragment.Content[0].Kind, p.remedy)
		merge(n, fragment.Content[0])
	}
}

func scalar(text string) *yaml.Node {
	n := &yaml.Node{}
	n.SetString(text)
	return n
}

func child(n *yaml.Node, key string) *yaml.Node {
	for i := 0; i < len(n.Content); i += 2 {
		if n.Content[i].Value == key {
			return n.Content[i+1]
		}
	}
	return nil
}

func merge(into, from *yaml.Node) {
	for i := 0; i < len(from.Content); i += 2 {
		switch own, value := child(into, from.Content[i].Value), from.Content[i+1]; {
		case own == nil:
			into.Content = append(into.Content, from.Content[i], value)
		case own.Kind == yaml.MappingNode && value.Kind == yaml.MappingNode:
			merge(own, value)
		default:
			*own = *value
		}
	}
}
