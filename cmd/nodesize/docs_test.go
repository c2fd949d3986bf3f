package main

import (
	"bytes"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// recordedOutput has a file for each command that the docs pipe into nodesize.
var recordedOutput = map[string]string{"terraform show -json plan": "testdata/terraform/plan.json"}

// TestTheDocsCommands runs each "$" line of the console blocks, and compares what follows it.
func TestTheDocsCommands(t *testing.T) {
	t.Chdir("../..")
	pages, err := filepath.Glob("docs/*.md")
	require.NoError(t, err)
	blocks := regexp.MustCompile("(?s)```console(\n.*?)\n```")
	commands := 0
	for _, page := range append(pages, "README.md") {
		for _, block := range blocks.FindAllStringSubmatch(contentOf(t, page), -1) {
			for _, example := range strings.Split(block[1], "\n$ ")[1:] {
				line, want, _ := strings.Cut(example, "\n")
				assert.Equal(t, want+"\n", terminalOutput(t, line), "%s: %s", page, line)
				commands++
			}
		}
	}
	assert.Greater(t, commands, 3)
}

// terminalOutput runs a line as a shell would, and returns both streams as one.
func terminalOutput(t *testing.T, line string) string {
	t.Helper()
	stdin := ""
	if source, command, isPipe := strings.Cut(line, " | "); isPipe {
		require.Contains(t, recordedOutput, source)
		stdin, line = contentOf(t, recordedOutput[source]), command
	}
	var words []string
	for _, word := range regexp.MustCompile(`'[^']*'|\S+`).FindAllString(line, -1) {
		words = append(words, strings.Trim(word, "'"))
	}
	require.Equal(t, "nodesize", words[0])
	var both bytes.Buffer
	run(t.Context(), words[1:], strings.NewReader(stdin), &both, &both)
	return both.String()
}

func TestTheDocsListEveryCommandAndOnlyRealFlags(t *testing.T) {
	page := contentOf(t, "../../docs/cli.md")
	flags := []string{"--help"}
	for _, cmd := range commands(new(program).rootCommand())[1:] {
		assert.Contains(t, page, "`"+strings.TrimPrefix(cmd.CommandPath(), "nodesize "))
		for _, set := range []*pflag.FlagSet{cmd.LocalFlags(), cmd.InheritedFlags()} {
			set.VisitAll(func(f *pflag.Flag) { flags = append(flags, "--"+f.Name) })
		}
	}
	assert.Subset(t, flags, regexp.MustCompile(`--[a-z][a-z0-9-]*`).FindAllString(page+contentOf(t, "../../docs/lint.md"), -1))
}
