package finding_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/finding"
)

var update = flag.Bool("update", false, "write the catalogue into docs/findings.md")

func TestTheCatalogueHasEveryIDOnce(t *testing.T) {
	source, err := os.ReadFile("ids.go")
	require.NoError(t, err)
	var declared, listed []string
	for _, id := range regexp.MustCompile(`ID = "(.*)"`).FindAllStringSubmatch(string(source), -1) {
		declared = append(declared, id[1])
	}
	for _, kind := range finding.Kinds() {
		listed = append(listed, string(kind.ID))
	}
	assert.ElementsMatch(t, declared, listed)
}

func TestTheDocsShowTheCatalogue(t *testing.T) {
	const name, header = "../docs/findings.md", "| Meaning |\n|---|---|---|---|\n"
	page, err := os.ReadFile(name)
	require.NoError(t, err)
	before, table, found := strings.Cut(string(page), header)
	require.True(t, found)
	var want strings.Builder
	for _, kind := range finding.Kinds() {
		fmt.Fprintf(&want, "| `%s` | %s | %s | %s |\n", kind.ID, kind.Severity, kind.Title, kind.Help)
	}
	if *update {
		require.NoError(t, os.WriteFile(name, []byte(before+header+want.String()), 0o600))
		return
	}
	assert.Equal(t, want.String(), table)
}

func TestAdviceEndsTheMessageAndCanBeReplaced(t *testing.T) {
	f := finding.UnknownKey.At(finding.Location{}, "%s is not read", "maxPod")
	assert.Equal(t, "error unknown-key: maxPod is not read.", f.String())
	assert.Equal(t, f.Message(), f.Summary)

	f = f.Advise("Remove it").Advise("Did you mean %s?", "maxPods").As(finding.Warning)
	assert.Equal(t, "warning unknown-key: maxPod is not read. Did you mean maxPods?", f.String())
	assert.Equal(t, "maxPod is not read.", f.Summary)

	f.Remedy = "maxPods: 20"
	assert.Equal(t, "maxPod is not read. Set maxPods: 20", f.Advise("Set %s", f.Remedy).Message())
	assert.Equal(t, "maxPod is not read.", f.Advise("").Message())
}

func TestSeveritiesAreOrderedByHowMuchTheyMatter(t *testing.T) {
	ascending := []finding.Severity{0, finding.Info, finding.Warning, finding.Error}
	for i, a := range ascending {
		for j, b := range ascending {
			assert.Equal(t, i >= j, a >= b, "%q at least %q", a, b)
			assert.Equal(t, i >= j, a.AtLeast(b))
		}
	}
}

func TestAFindingComesBackFromJSON(t *testing.T) {
	f := finding.ZeroPods.At(finding.Location{File: "a.yaml", Line: 3}, "Max pods is 0").Advise("Remove it")
	text, err := json.Marshal(f)
	require.NoError(t, err)
	assert.JSONEq(t, `{"id": "zero-pods", "severity": "warning", "file": "a.yaml", "line": 3,
		"summary": "Max pods is 0.", "advice": "Remove it.", "message": "Max pods is 0. Remove it."}`, string(text))

	var back finding.Finding
	require.NoError(t, json.Unmarshal(text, &back))
	assert.Equal(t, f, back)
	assert.ErrorContains(t, json.Unmarshal([]byte(`{"severity": "fatal"}`), &back), "fatal")
}
