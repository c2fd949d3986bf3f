package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/nodesize/nodesize/finding"
)

// Neither type has addresses for 110 pods, and no other finding is raised.
const crowdedPair = "name: web, instancesDistribution: {instanceTypes: [m5.large, m5a.large]}, amiFamily: Bottlerocket, maxPodsPerNode: 110"

func TestSARIF(t *testing.T) {
	inFolderOf(t, map[string]string{"a b/#1.yaml": clusterOf(crowdedPair)})
	type location struct {
		PhysicalLocation struct {
			ArtifactLocation struct{ URI string }
			Region           struct{ StartLine int }
		}
	}
	log := decoded[struct {
		Version string
		Runs    []struct {
			Tool struct {
				Driver struct{ Rules []struct{ ID string } }
			}
			Results []struct {
				RuleID, Level string
				RuleIndex     int
				Locations     []location
			}
		}
	}](t, cli("lint . -o sarif"))
	assert.Equal(t, "2.1.0", log.Version)
	rules, results := log.Runs[0].Tool.Driver.Rules, log.Runs[0].Results
	assert.Len(t, rules, len(finding.Kinds()))
	require.Len(t, results, 1)
	assert.Equal(t, []string{"pods-exceed-addresses", "pods-exceed-addresses", "warning"},
		[]string{results[0].RuleID, rules[results[0].RuleIndex].ID, results[0].Level})
	at := results[0].Locations[0].PhysicalLocation
	assert.Equal(t, "a%20b/%231.yaml:5", fmt.Sprintf("%s:%d", at.ArtifactLocation.URI, at.Region.StartLine))
	assert.Contains(t, cli("lint m5.large -o sarif").stdout, `"results": []`)
}

func TestGitHubAnnotations(t *testing.T) {
	inFolderOf(t, map[string]string{"a,b%.yaml": clusterOf(crowdedPair)})
	o := cli("lint . -o github")
	assert.Regexp(t, `^::warning file=a%2Cb%25.yaml,line=5,title=pods-exceed-addresses::group web, .*1 more: m5a.large\)%0A.+\n$`, o.stdout)
	assert.Equal(t, "1 file read, 1 group sized, 1 finding (1 warning).\n", o.stderr)
	assert.Equal(t, "1 file read, 1 group sized, 2 findings (2 warnings).\n", cli("lint . -o json").stderr)
}

func TestAnyNameStaysText(t *testing.T) {
	for _, name := range []string{"no", "1e3", "0o7", "a\x7fb", "a\u0085b", "\ufeffa", "a\u2028b", "a\n::error::b", "- x: #y", "<<", "\uffff"} {
		quoted := fmt.Sprintf("%+q", name)
		file := clusterOf("name: " + quoted + ", instanceType: m5.large, maxPodsPerNode: 110")
		o := piped(file, "size", "-", "-o", "yaml")
		var rows []struct{ Group any }
		require.NoError(t, yaml.Unmarshal([]byte(o.stdout), &rows), quoted)
		require.Len(t, rows, 1, "%s: %s", quoted, o.stderr)
		assert.Equal(t, name, rows[0].Group)
		assert.NotContains(t, piped(file, "lint", "-", "-o", "github").stdout, "\n::error::b")
	}
}

func TestMarkdownKeepsMarkupInCode(t *testing.T) {
	for name, want := range map[string]string{
		"web": "| web |", "a|b": "| `a\\|b` |", "@team": "| `@team` |", "<img>": "| `<img>` |", "#12": "| `#12` |",
		"www.example.org": "| `www.example.org` |", "a`*b*": "| `` a`*b* `` |", "http://a": "| `http://a` |",
	} {
		assert.Contains(t, piped(clusterOf("name: '"+name+"'"), "size", "-", "-o", "markdown").stdout, "\n"+want+" m5.large |")
	}
}

func TestALongTableRepeatsItsTitles(t *testing.T) {
	inFolderOf(t, unrestrictedPools(4))
	table := cli("size . -o wide").stdout
	assert.Equal(t, 2, strings.Count(table, "ALLOC-MEM"))
	assert.Equal(t, 4, strings.Count(table, " m5.large "))
}
