// Package projecttest tests the rules that hold for the project as a whole.
package projecttest

import (
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	module = "github.com/nodesize/nodesize"
	top    = "../.."
)

// mayImport is the table of docs/architecture.md. A name that ends in / stands for all beneath it.
func mayImport() map[string][]string {
	pure := []string{"./instanceinfo", "./reserved", "./maxpods", "./internal/spelling", "./internal/memoryfit"}
	kubelet := []string{"./internal/kubeletkey", "./internal/spelling", "./internal/quantity", "k8s.io/apimachinery/"}
	root := slices.Concat(pure, kubelet, []string{"./finding", "./kubelet", "./warmpool", "./internal/platform", "./internal/layers", "./internal/measure", "./internal/check", "k8s.io/api/"})
	belowRoot := slices.DeleteFunc(slices.Clone(root), func(name string) bool { return name == "k8s.io/api/" })
	aboveRoot := slices.Concat(root, []string{".", "./internal/nodelabels", "./internal/syntax", "./internal/remedy"})
	readers := slices.Concat(aboveRoot, []string{"./nodegroup", "./internal/text", "./internal/source", "./internal/source/document", "go.yaml.in/yaml/v3"})
	formats := slices.Concat(aboveRoot, []string{"./nodegroup", "./expr", "./expr/", "./internal/source", "./internal/source/document", "./nodeconfig/internal/"})
	return map[string][]string{
		"finding": nil, "internal/kubeletkey": nil, "internal/source": {"./finding", "./internal/source/document", "github.com/git-pkgs/gitignore"}, "internal/spelling": nil, "internal/memoryfit": nil, "internal/platform": {"./instanceinfo", "./kubelet"},
		"internal/quantity": kubelet, "internal/text": {"golang.org/x/text/"}, "internal/nodelabels": aboveRoot,
		"instanceinfo": pure, "reserved": pure, "maxpods": pure, "warmpool": pure, "kubelet": kubelet, ".": root,
		"internal/syntax": {"./finding", "./instanceinfo", "./maxpods", "./kubelet", "./internal/kubeletkey", "./internal/platform"},
		"internal/layers": belowRoot, "internal/measure": belowRoot, "internal/check": belowRoot, "internal/remedy": aboveRoot,
		"expr":                 slices.Concat(pure, []string{"github.com/google/cel-go/"}),
		"expr/karpenter":       {".", "./expr"},
		"instanceinfo/ec2info": {"./instanceinfo", "github.com/aws/"},
		"internal/pricelist":   {"./instanceinfo", "./internal/spelling", "github.com/aws/"},
		"internal/catalogfile": {"./instanceinfo"},
		"internal/generate":    {".", "./", "k8s.io/api/"},
		"internal/engine":      slices.Concat(readers, []string{"./nodeconfig", "./expr", "./expr/karpenter", "./internal/render"}),
		"internal/app":         {".", "./", "k8s.io/"},
		"lint":                 {"./finding", "./instanceinfo", "./internal/engine", "./internal/source", "./internal/render"},
		"internal/render":      {"./finding", "./internal/source", "./internal/source/document", "./internal/spelling"},
		"internal/report":      {".", "./", "k8s.io/", "go.yaml.in/yaml/v2"},
		"nodegroup":            aboveRoot, "hollow": aboveRoot,
		"internal/nodelist": readers, "nodeshape": slices.Concat(aboveRoot, []string{"./nodegroup", "./internal/nodelist"}),

		"plan":                   slices.Concat(aboveRoot, []string{"./plan/internal/", "./internal/source", "k8s.io/component-helpers/"}),
		"plan/internal/manifest": slices.Concat(readers, []string{"k8s.io/component-helpers/"}),
		"plan/internal/pack":     nil,
		"plan/internal/trial":    {"./plan/internal/pack"},
		"plan/internal/search":   {"./plan/internal/pack", "./plan/internal/trial"},

		"nodeconfig":                 formats,
		"nodeconfig/internal/":       formats,
		"internal/source/document":   {"./finding", "./internal/text", "go.yaml.in/yaml/v3", "github.com/pelletier/go-toml/"},
		"nodeconfig/internal/script": slices.Concat(formats, []string{"mvdan.cc/sh/v3/syntax"}),
		"nodeconfig/internal/tfeval": {"./finding", "./internal/source/document", "github.com/hashicorp/hcl/", "github.com/zclconf/go-cty/"},
		"nodeconfig/internal/model":  slices.Concat(aboveRoot, []string{"./nodegroup", "./internal/source", "./internal/source/document"}),
	}
}

// libraryFiles returns the source files of each library package, by folder.
func libraryFiles(t *testing.T) map[string][]string {
	t.Helper()
	notLibrary := regexp.MustCompile(`^(\.\w|cmd|examples|bench|tools|e2e|scripts|testdata|internal/testkit)`)
	files := map[string][]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(top), ".", func(name string, _ fs.DirEntry, err error) error {
		if dir := filepath.ToSlash(filepath.Dir(name)); strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") && !notLibrary.MatchString(dir) {
			files[dir] = append(files[dir], filepath.Join(top, name))
		}
		return err
	}))
	return files
}

func TestImportRules(t *testing.T) {
	rules, packages := mayImport(), libraryFiles(t)
	for dir, files := range packages {
		if _, own := rules[dir]; !own {
			dir = filepath.ToSlash(filepath.Dir(dir)) + "/"
		}
		require.Contains(t, slices.Collect(maps.Keys(rules)), dir, "every library package needs a rule")
		for _, file := range files {
			parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)
			require.NoError(t, err)
			for _, spec := range parsed.Imports {
				path := strings.Replace(strings.Trim(spec.Path.Value, `"`), module, ".", 1)
				if first, _, _ := strings.Cut(path, "/"); !strings.Contains(first, ".") {
					assert.NotContains(t, []string{"log", "log/slog", "os", "net", "net/http"}, path, "%s: the library neither logs nor reads the environment or the network", file)
					continue
				}
				allowed := slices.ContainsFunc(rules[dir], func(rule string) bool {
					return path == rule || strings.HasSuffix(rule, "/") && strings.HasPrefix(path, rule)
				})
				assert.True(t, allowed, "%s may not import %s", file, path)
			}
		}
	}
}

func TestGoModAsksForNothingNewerThanItsImportersUse(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(top, "go.mod"))
	require.NoError(t, err)
	for _, line := range []string{"go 1.26.0", "github.com/google/cel-go v0.26.1", "service/ec2 v1.275.1", "k8s.io/api v0.33.0", "k8s.io/apimachinery v0.33.0"} {
		assert.Contains(t, string(text), line+"\n")
	}
	assert.NotContains(t, string(text), "replace")
}
