package unread

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/internal/source/document"
)

// A name never keeps a file of data from being read. It tells code from data, and prose from a broken file.

var (
	proseExtensions = []string{
		".md", ".mdx", ".markdown", ".rst", ".adoc", ".asciidoc", ".org", ".html", ".htm",
		".ipynb", ".svg", ".diff", ".patch", ".log",
	}
	proseNames     = []string{"readme", "changelog", "notes", "license"}
	codeExtensions = []string{".tsx", ".jsx", ".rs", ".rb", ".rego"}
	dataExtensions = []string{".yaml", ".yml", ".json", ".toml", ".mime", ".tfstate", ".b64"}
)

func extensionOf(name string) string {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))
}

// IsProse is true of the name of a file that can only quote or describe what defines nodes.
func IsProse(name string) bool {
	stem := strings.TrimSuffix(strings.ToLower(filepath.Base(name)), ".txt")
	return slices.Contains(proseExtensions, extensionOf(name)) || slices.Contains(proseNames, stem)
}

// IsCode is true of the name of a program's source.
func IsCode(name string) bool {
	return slices.Contains(codeExtensions, extensionOf(name)) ||
		slices.ContainsFunc(languages, func(f form) bool { return f.owns(name) })
}

var testName = document.Pattern(`(?i)(^|[/_.-])(tests?|spec|e2e|fixtures?|testdata)[/_.-]`)

// isTest goes by the file's name and its own folder's, since those above may be outside the repository.
func isTest(name string) bool {
	return testName().MatchString(filepath.Base(filepath.Dir(name)) + "/" + filepath.Base(name))
}

// IsData is true of a name that promises a format which is read.
func IsData(name string) bool { return slices.Contains(dataExtensions, extensionOf(name)) }
