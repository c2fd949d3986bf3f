package finding

import "strconv"

// Location is a place in a user's file, or a field of a Go value. Any part may be missing.
type Location struct {
	File string `json:"file,omitempty"`
	Path string `json:"path,omitempty"`
	Line int    `json:"line,omitempty"`
}

// Where returns the location for people: "cluster.yaml:12 spec.kubelet.flags[0]".
func (l Location) Where() string {
	where := l.File
	if l.File != "" && l.Line > 0 {
		where += ":" + strconv.Itoa(l.Line)
	}
	if where != "" && l.Path != "" {
		where += " "
	}
	return where + l.Path
}
