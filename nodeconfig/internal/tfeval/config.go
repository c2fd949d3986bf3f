package tfeval

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
)

// Config is the source of one module.
type Config struct {
	Folder  string
	Sources []document.Source
	// blocks holds each under the words that refer to it: var.size, module.eks, data.aws_ami.node, output.id.
	blocks    map[string]*hclsyntax.Block
	locals    hclsyntax.Attributes
	shelved   map[*hclsyntax.Block]string
	variables map[string]bool
}

// FileError is a file that cannot be read. It quotes nothing, since source can hold secrets.
type FileError struct {
	At  finding.Location
	Err error
}

func (e *FileError) Error() string { return e.Err.Error() }

var errNoObject = errors.New("it is not an object in JSON")

func isJSON(name string) bool { return filepath.Ext(name) == ".json" }

func parse(src document.Source) (*hclsyntax.Body, error) {
	if isJSON(src.File) {
		return parseJSON(src)
	}
	file, line, err := parseWith(src.Text, src.File, hcl.InitialPos, hclsyntax.LexConfig, hclsyntax.ParseConfig)
	if err != nil {
		return nil, &FileError{finding.Location{File: src.File, Line: line}, err}
	}
	body, _ := file.Body.(*hclsyntax.Body)
	return body, nil
}

// IsSource is true of the name of a file that Terraform or OpenTofu reads as a part of its folder's module.
func IsSource(name string) bool {
	extension := filepath.Ext(strings.TrimSuffix(name, ".json"))
	return (extension == ".tf" || extension == ".tofu") && !strings.HasPrefix(filepath.Base(name), ".")
}

func stem(name string) string {
	name = strings.TrimSuffix(name, ".json")
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// Load parses a folder. Its error is a [*FileError].
func Load(files Files, folder string) (*Config, error) {
	entries, err := files.ReadDir(folder)
	if err != nil {
		return nil, &FileError{finding.Location{File: folder}, err}
	}
	type slot struct {
		stem   string
		isJSON bool
	}
	byStem := map[slot]document.Source{}
	total := 0
	for _, entry := range entries { // by name, so that x.tofu replaces x.tf
		if name := filepath.Join(folder, entry.Name()); IsSource(name) && !entry.IsDir() {
			src, err := ReadText(files, name)
			if total += len(src.Text); total > maxModuleBytes {
				err = errModuleSize
			}
			if err != nil {
				return nil, &FileError{finding.Location{File: name}, err}
			}
			byStem[slot{stem(name), isJSON(name)}] = src
		}
	}
	return Parse(folder, slices.Collect(maps.Values(byStem))...)
}

// Parse makes a module of some files.
func Parse(folder string, sources ...document.Source) (*Config, error) {
	order := func(src document.Source) string {
		if name := stem(filepath.Base(src.File)); name == "override" || strings.HasSuffix(name, "_override") {
			return "2" + name
		}
		return "1" + src.File
	}
	slices.SortFunc(sources, func(a, b document.Source) int { return cmp.Compare(order(a), order(b)) })
	c := &Config{
		Folder: folder, Sources: sources,
		blocks: map[string]*hclsyntax.Block{}, shelved: map[*hclsyntax.Block]string{}, locals: hclsyntax.Attributes{},
	}
	parsed := 0
	for _, src := range sources {
		body, err := parse(src)
		if err != nil {
			return nil, err
		}
		parsed += len(src.Text)
		for _, b := range body.Blocks {
			c.add(b)
			if parsed > maxKeptBytes && b.Type == "resource" && !isJSON(src.File) {
				c.shelve(b, src)
			}
		}
	}
	return c, nil
}

// shelve keeps a block as its text, which takes far less memory. Few of a large module's resources are ever asked for.
func (c *Config) shelve(b *hclsyntax.Block, src document.Source) {
	c.shelved[b], b.Body = src.Text[b.TypeRange.Start.Byte:b.CloseBraceRange.End.Byte], nil
}

func (c *Config) unshelve(b *hclsyntax.Block) {
	if b.Body != nil {
		return
	}
	file, _, _ := parseWith(c.shelved[b], b.TypeRange.Filename, b.TypeRange.Start, hclsyntax.LexConfig, hclsyntax.ParseConfig) // as it did before
	body, _ := file.Body.(*hclsyntax.Body)
	b.Body = body.Blocks[0].Body
}

var blockPrefixes = map[string]struct {
	prefix string
	labels int
}{
	"variable": {"var.", 1}, "output": {"output.", 1}, "module": {"module.", 1}, "data": {"data.", 2}, "resource": {"", 2},
	"provider": {"provider ", 1},
}

// add lays a block over an earlier one of its name, as a file of overrides does.
func (c *Config) add(b *hclsyntax.Block) {
	kind, isRead := blockPrefixes[b.Type]
	name := kind.prefix + strings.Join(b.Labels, ".")
	if b.Type == "provider" && b.Body.Attributes["alias"] != nil {
		name += "." + newEvaluation().newScope(nil, nil).argument(b.Body, "alias").Text()
	}
	switch earlier := c.blocks[name]; {
	case b.Type == "locals":
		maps.Copy(c.locals, b.Body.Attributes)
	case !isRead || len(b.Labels) != kind.labels:
	case earlier == nil:
		c.blocks[name] = b
	default:
		c.unshelve(earlier)
		maps.Copy(earlier.Body.Attributes, b.Body.Attributes)
		replaced := map[string]bool{}
		for _, nested := range b.Body.Blocks {
			replaced[blockName(nested)] = true
		}
		kept := slices.DeleteFunc(earlier.Body.Blocks, func(nested *hclsyntax.Block) bool { return replaced[blockName(nested)] })
		earlier.Body.Blocks = slices.Concat(kept, b.Body.Blocks)
	}
}

func blockName(b *hclsyntax.Block) string {
	if b.Type == "dynamic" && len(b.Labels) == 1 {
		return b.Labels[0]
	}
	return b.Type
}

func (c *Config) all(blockTypes ...string) []*hclsyntax.Block {
	var found []*hclsyntax.Block
	for _, name := range slices.Sorted(maps.Keys(c.blocks)) {
		if slices.Contains(blockTypes, c.blocks[name].Type) {
			found = append(found, c.blocks[name])
		}
	}
	return found
}

// Takes is true of the name of one of the module's variables.
func (c *Config) Takes(variable string) bool {
	_, takes := c.Variables()[variable]
	return takes
}

var variableUse = document.Pattern(`var\.([\w-]+)`)

// Variables says of each of the module's variables whether it is declared. One that is only used is declared
// in a file that a tool such as Terragrunt adds.
func (c *Config) Variables() (isDeclared map[string]bool) {
	if c.variables == nil {
		c.variables = map[string]bool{}
		for _, src := range c.Sources {
			for line := range strings.Lines(src.Text) {
				code, _, _ := strings.Cut(line, "#")
				for _, use := range variableUse().FindAllStringSubmatch(code, -1) {
					c.variables[use[1]] = false
				}
			}
		}
		for _, b := range c.all("variable") {
			c.variables[b.Labels[0]] = true
		}
	}
	return c.variables
}

// Call is a module block.
type Call struct {
	Name, Source, Version string
	block                 *hclsyntax.Block
}

// Passes is true of an argument that the call has.
func (c Call) Passes(name string) bool { return c.block != nil && c.block.Body.Attributes[name] != nil }

// IsLocal is true of a call whose source is a folder.
func (c Call) IsLocal() bool {
	return strings.HasPrefix(c.Source, "./") || strings.HasPrefix(c.Source, "../")
}

// Calls returns the module blocks. A source or a version that is no constant is "".
func (c *Config) Calls() []Call {
	var calls []Call
	for _, b := range c.all("module") {
		calls = append(calls, newCall(b, newEvaluation().newScope(nil, nil)))
	}
	return calls
}

func newCall(b *hclsyntax.Block, s *scope) Call {
	return Call{
		Name: b.Labels[0], Source: s.argument(b.Body, "source").Text(),
		Version: s.argument(b.Body, "version").Text(), block: b,
	}
}

// Installed is a module that terraform init has fetched.
type Installed struct{ Key, Source, Version, Dir string }

// InstalledIn returns the modules under a root's .terraform, by the names of the calls that lead to each.
func InstalledIn(files Files, root string) map[string]Installed {
	var manifest struct{ Modules []Installed }
	src, _ := ReadText(files, filepath.Join(root, ".terraform", "modules", "modules.json"))
	_ = json.Unmarshal([]byte(src.Text), &manifest) // without a manifest, nothing is installed
	all := map[string]Installed{}
	for _, m := range manifest.Modules {
		if m.Dir = filepath.Join(root, m.Dir); isForeign(m.Dir) {
			all[m.Key] = m
		}
	}
	return all
}

// isForeign is true of a file that the user did not write. Findings never point into one.
func isForeign(name string) bool {
	return name == "" || strings.Contains("/"+filepath.ToSlash(name), "/.terraform/")
}
