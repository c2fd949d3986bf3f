package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
)

// commands returns a command and all beneath it.
func commands(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, child := range cmd.Commands() {
		all = append(all, commands(child)...)
	}
	return all
}

func TestHelpIsGroupedAndFitsTheScreensWidth(t *testing.T) {
	assert.Regexp(t, `(?s)\nSize a node:\n.* max-pods .*\nChoose types:\n.* fit .*\nExamples:\n`, cli("--help").stdout)
	assert.Regexp(t, `(?s)\nFlags:.*--explain.*\nKubelet flags:\n +--max-pods.*\nNetwork flags:\n +--cni `, cli("size --help").stdout)
	for _, cmd := range commands(new(program).rootCommand()) {
		line := strings.TrimPrefix(cmd.CommandPath(), "nodesize") + " --help"
		assertFitsColumns(t, cli(line).stdout, line)
	}
}

func TestHelpExplainsEveryColumn(t *testing.T) {
	t.Chdir(testdata)
	plain := []string{"GROUP", "GROUPS", "TYPE", "SUBNET", "ZONE", "VCPUS", "MEMORY-MIB", "ARCH", "ACCELERATORS", "USD/HOUR"}
	titleLine := regexp.MustCompile(`(?m)^[A-Z/ -]+$`)
	for command, args := range map[string]string{
		"size": "ordinary/cluster.yaml", "addresses": "subnets --pods 500", "fit": "g5.xlarge --cpu 1", "catalog show": "p4d.24xlarge",
		"plan": "-w manifests m6i.2xlarge --headroom 0%", "diff": "diff/old diff/new",
	} {
		help := cli(command + " --help").stdout
		titles := strings.Fields(strings.Join(titleLine.FindAllString(cli(command+" -o wide "+args).stdout, -1), " "))
		assert.Greater(t, len(titles), 4, command)
		for _, title := range titles {
			assert.True(t, slices.Contains(plain, title) || strings.Contains(help, " "+title), "%s: %s", command, title)
		}
	}
}

func TestASlipGetsASuggestion(t *testing.T) {
	for line, want := range map[string]string{
		"size m5.large --max-pod 20":  "did you mean --max-pods?",
		"size m5.large --maxPods=20":  "did you mean --max-pods?",
		"size m5.large -max-pods 20":  "did you mean --max-pods?",
		"size --prefix-delegation":    "did you mean --cni-prefix-delegation-enabled?",
		"catalog show --arch arm64":   "did you mean --cpu-architecture?",
		"lint . --frobnicate":         "see nodesize lint --help",
		"siz m5.large":                "did you mean size?",
		"catalog shwo":                "did you mean show?",
		"lnt . --strict --os windows": "did you mean lint?",
	} {
		o := cli(line)
		assert.Equal(t, 2, o.status, line)
		assert.Contains(t, o.stderr, want, line)
	}
}

func TestMaxPodsTakesTheTypeAsAnArgument(t *testing.T) {
	assert.Equal(t, outcome{stdout: "29\n"}, cli("max-pods m5.large"))
	assert.Equal(t, 2, cli("max-pods m5.large --instance-type c5.large").status)
}
