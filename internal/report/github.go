package report

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/nodesize/nodesize/finding"
)

// The runner undoes these escapes, and no others.
var (
	githubMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	githubProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// writeGitHub writes the workflow commands that GitHub Actions shows as annotations.
func writeGitHub(w io.Writer, r Findings) error {
	for f := range r.folded() {
		command := f.Severity.String()
		if f.Severity == finding.Info {
			command = "notice"
		}
		place := ""
		if f.File != "" {
			place = "file=" + githubProperty.Replace(Printable(filepath.ToSlash(filepath.Clean(f.File)))) + ","
		}
		if f.File != "" && f.Line > 0 {
			place += fmt.Sprintf("line=%d,", f.Line)
		}
		if _, err := fmt.Fprintf(w, "::%s %stitle=%s::%s\n", command, place, f.ID, githubMessage.Replace(annotation(f))); err != nil {
			return err
		}
	}
	return nil
}
