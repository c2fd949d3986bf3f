package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/nodesize/nodesize/instanceinfo"
)

// sortArguments tells types from paths. A type wins, so that a stray file cannot change what a script does.
func (p *program) sortArguments(args []string) (types, paths []string, err error) {
	for _, arg := range args {
		_, typeErr := p.catalog.Glob(arg)
		if typeErr == nil {
			types = append(types, arg)
			continue
		}
		if _, err := os.Lstat(arg); arg == "-" || err == nil || errors.Is(err, fs.ErrPermission) {
			paths = append(paths, arg)
			continue
		}
		// Windows' shells leave this to the program.
		matches, _ := filepath.Glob(arg)
		if len(matches) == 0 {
			return nil, nil, neitherTypeNorPath(arg, typeErr)
		}
		paths = append(paths, matches...)
	}
	return types, paths, nil
}

var (
	fileExtension = regexp.MustCompile(`(?i)\.(ya?ml|json|toml|mime|txt|sh|ps1|tf\w*)$`)
	// typeShape is a family and a size, or a pattern for either.
	typeShape = regexp.MustCompile(`(?i)^[a-z][\w-]*\d[\w-]*\.([\w-]*(large|metal|nano|micro|small|medium)[\w-]*)?$|[*?[]`)
)

// neitherTypeNorPath reports the argument as what it looks like.
func neitherTypeNorPath(arg string, typeErr error) error {
	unknown, _ := errors.AsType[*instanceinfo.UnknownTypeError](typeErr)
	switch {
	case strings.ContainsAny(arg, `/\`) || fileExtension.MatchString(arg):
	case unknown == nil || len(unknown.Suggestions) > 0 || typeShape.MatchString(arg) || strings.TrimSpace(arg) == "":
		return typeErr
	default:
		return fmt.Errorf("%s: no such file or folder (a type is written as m5.large, or 'm5.*')", arg)
	}
	return fmt.Errorf("%s: no such file or folder", arg)
}
