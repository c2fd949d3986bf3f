package hollow

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// maxNameLength leaves room in a 63-character hostname for what a Deployment and an index add.
const maxNameLength = 40

// objectName returns text if it is a short DNS label, and otherwise one that stands for it.
func objectName(text string) string {
	if len(text) <= maxNameLength && len(validation.IsDNS1123Label(text)) == 0 {
		return text
	}
	return standIn(text)
}

func labelValue(text string) string {
	if text = strings.TrimSpace(text); len(validation.IsValidLabelValue(text)) == 0 {
		return text
	}
	return standIn(text)
}

func standIn(text string) string {
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:6]
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	readable := strings.Join(words, "-")
	readable = strings.TrimRight(readable[:min(len(readable), maxNameLength-len(hash)-1)], "-")
	return strings.TrimLeft(readable+"-"+hash, "-")
}
