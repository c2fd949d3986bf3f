package userdata

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/textproto"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
	"github.com/nodesize/nodesize/nodeconfig/internal/nodeadm"
	"github.com/nodesize/nodesize/nodeconfig/internal/script"
)

const (
	nodeConfigMediaType = "application/node.eks.aws"
	maxParts            = 100
)

// readMIME words its errors itself, because those of the MIME library quote the text.
func readMIME(u *model.UserData, src document.Source) error {
	message := textproto.NewReader(bufio.NewReader(strings.NewReader(strings.TrimSpace(src.Text) + "\n")))
	header, err := message.ReadMIMEHeader()
	if err != nil {
		head, _, _ := strings.Cut(src.Text, "\n\n")
		if before, _, isTemplate := strings.Cut(head, "\n%{"); isTemplate {
			return &document.TemplateError{At: src.At(strings.Count(before, "\n") + 2)}
		}
		return errors.New("the MIME header must be lines of the form Name: value, and end with a blank line")
	}
	mediaType, parameters, err := mime.ParseMediaType(header.Get("Content-Type"))
	if err == nil && strings.HasPrefix(mediaType, "text/") && isForCloudInit(u, src) {
		body, _ := io.ReadAll(message.R) // a string cannot fail
		u.NotMIME = true
		failsNodeadm(u, src.Location(), "MIME that is not multipart", "Wrap it in a multipart/mixed message")
		return readPart(u, src.Part(string(body), 0), mediaType)
	}
	if err != nil || !strings.HasPrefix(mediaType, "multipart/") || parameters["boundary"] == "" {
		return errors.New(`the MIME header's Content-Type is not of the form multipart/mixed; boundary="..."`)
	}
	parts := multipart.NewReader(message.R, parameters["boundary"])
	searched, line := 0, 1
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
		}
		if err != nil {
			return fmt.Errorf("MIME part %d: its header must be lines of the form Name: value, and end with a blank line", number)
		}

		inner := src.Part(string(body), 0)
		if offset := strings.Index(src.Text[searched:], inner.Text); offset >= 0 {
			line += strings.Count(src.Text[searched:searched+offset], "\n")
			inner = src.Part(inner.Text, line)
			searched, line = searched+offset+len(body), line+strings.Count(inner.Text, "\n")
		}
		if err := readPart(u, inner, part.Header.Get("Content-Type")); err != nil {
			return fmt.Errorf("MIME part %d: %w", number, err)
		}
	}
	return document.LimitError(fmt.Sprintf("more than the limit of %d MIME parts", maxParts))
}

var (
	boundaryParameter = document.Pattern(`boundary="?([^"\s;]+)`)
	headerLine        = document.Pattern(`^([\w-]+:|[ \t])`)
)

// isForCloudInit is false of user data that must get through the stricter parser of Karpenter or nodeadm.
func isForCloudInit(u *model.UserData, src document.Source) bool {
	return !u.Rewritten && !nodeadm.NodeConfig.MentionedIn(src.Text)
}

func failsNodeadm(u *model.UserData, at finding.Location, fault, advice string) {
	u.FatalToNodeadm = append(u.FatalToNodeadm, finding.InvalidSetting.At(at, "nodeadm fails on %s", fault).Advise("%s", advice))
}

// asCloudInitReads mends what cloud-init accepts and nodeadm does not: a header
// that runs into a line of another form, and a stray mark after the closing boundary.
func asCloudInitReads(u *model.UserData, src document.Source) document.Source {
	boundary := boundaryParameter().FindStringSubmatch(src.Text)
	if boundary == nil || !isForCloudInit(u, src) {
		return src
	}
	var mended strings.Builder
	opening, closing := "--"+boundary[1], "--"+boundary[1]+"--"
	inHeader, number := false, 0
	for line := range strings.Lines(src.Text) {
		number++
		content := strings.TrimSpace(line)
		if inHeader && content != "" && !headerLine().MatchString(line) {
			mended.WriteString("\n")
			failsNodeadm(u, src.At(number), "a MIME header that does not end with a blank line", "Add one above this line")
		}
		if content == closing+`\` {
			line = closing + "\n"
			failsNodeadm(u, src.At(number), "a backslash after the closing boundary", "Remove it")
		}
		startsHeader := content == opening || number == 1 && mimeStart().MatchString(line)
		inHeader = startsHeader || inHeader && content != "" && headerLine().MatchString(line)
		mended.WriteString(line)
	}
	if mended.String() == src.Text {
		return src
	}
	return src.Part(mended.String(), 0)
}

// ReadPart adds one part of a MIME message. What does not parse is a finding.
func ReadPart(u *model.UserData, src document.Source, contentType string) {
	u.Given = true
	if err := readPart(u, src, contentType); err != nil {
		u.Unreadable(src, err)
	}
}

func readPart(u *model.UserData, src document.Source, contentType string) error {
	src, err := src.Unwrap()
	if err != nil {
		return err
	}
	mediaType, _, err := mime.ParseMediaType(contentType)
	if err != nil && contentType != "" {
		failsNodeadm(u, src.Location(), "this part's Content-Type, which does not parse",
			`Write it like text/x-shellscript; charset="us-ascii"`)
	}
	switch {
	case mediaType == nodeConfigMediaType:
		return nodeadm.ReadText(u, src)
	case yamlStart().MatchString(src.FirstLine()) && !script.Is(src) && nodeadm.NodeConfig.MentionedIn(src.Text):
		u.Add(finding.SettingIgnored.At(src.Location(), "nodeadm skips this NodeConfig, because of its Content-Type").
			Advise("Make it %s", nodeConfigMediaType))
	case mediaType == "text/cloud-boothook":
		script.ReadBoothook(u, src)
	default:
		script.Read(u, src)
	}
	return nil
}
