package engine

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/internal/spelling"
)

func parsePattern(written string) ([]string, error) {
	if written == "" {
		return nil, errors.New("each item of paths needs a path, as in `- path: envs/prod`")
	}
	cleaned := path.Clean(strings.TrimLeft(strings.ReplaceAll(written, `\`, "/"), "/"))
	elements := slices.DeleteFunc(strings.Split(cleaned, "/"), func(element string) bool { return element == "." })
	for _, element := range elements {
		if _, err := path.Match(element, ""); err != nil {
			return nil, fmt.Errorf("path %s: %w", spelling.Quote(written), err)
		}
	}
	return elements, nil
}

// covers reports whether a pattern matches a file, or a folder above it. ** stands for any number of folders.
func covers(pattern, file []string) bool {
	run := slices.Index(pattern, "**")
	if run < 0 {
		return startsWith(file, pattern)
	}
	if !startsWith(file, pattern[:run]) {
		return false
	}
	// The earliest match of each part between two ** leaves the most for the rest.
	rest := pattern[run+1:]
	part := rest
	if next := slices.Index(rest, "**"); next >= 0 {
		part = rest[:next]
	}
	for i := run; i <= len(file); i++ {
		if startsWith(file[i:], part) {
			return covers(rest, file[i:])
		}
	}
	return false
}

func startsWith(file, pattern []string) bool {
	return len(file) >= len(pattern) && slices.EqualFunc(pattern, file[:len(pattern)], func(glob, name string) bool {
		matched, _ := path.Match(glob, name) // parsePattern has checked it
		return matched
	})
}
