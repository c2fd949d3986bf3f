package report

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/engine"
)

func laidOut(t *testing.T, l Layout, findings ...finding.Finding) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, l.Write(&out, engine.Fold(findings)))
	return out.String()
}

func TestAFindingWrapsButNotItsPlaceOrItsSetting(t *testing.T) {
	f := finding.ZeroPods.At(finding.Location{File: "a b.yaml", Line: 3}, "There is no room for any pod on a node of this type").As(finding.Error)
	f.Group, f.Advice, f.Remedy = "web", "Set this: kubelet: {maxPods: 20}", "kubelet: {maxPods: 20}"
	assert.Equal(t, `a b.yaml:3: error zero-pods: group web
  There is no room for any pod on a node
  of this type.
  Remedy: Set this:
    kubelet: {maxPods: 20}
`, laidOut(t, Layout{Columns: 40}, f))
	assert.Contains(t, laidOut(t, Layout{Colour: true}, f), "\x1b[1ma b.yaml:3:\x1b[0m \x1b[1;31merror zero-pods\x1b[0m: group web\n")
}

func TestAnErrorNeverGivesWayToALesserFinding(t *testing.T) {
	at := func(file string, s finding.Severity, summary string) finding.Finding {
		return finding.ZeroPods.At(finding.Location{File: file}, "%s", summary).As(s)
	}
	short, long := at("a", finding.Warning, "Short"), at("b", finding.Error, "Long").Advise("Mend it")
	assert.Equal(t, "b: error zero-pods: Long.\n  Remedy: Mend it.\nNot shown: 1 finding (1 warning). -o wide shows all.\n",
		laidOut(t, Layout{Lines: 1}, short, long))
	assert.Equal(t, "c: error zero-pods: First.\nNot shown: 2 findings (1 error, 1 warning). -o wide shows all.\n",
		laidOut(t, Layout{Lines: 4}, short, at("c", finding.Error, "First"), long))
}

func TestALongSettingMeansTheSameOnceWrapped(t *testing.T) {
	f := finding.ZeroPods.At(finding.Location{}, "None")
	f.Remedy = `command: '{"kind": "NodeConfig", "expression": "min(1, 2, 3, 4, 5, 6, 7)", "a": [1, 2], "b": 3}'`
	f.Advice = "Set this: " + f.Remedy
	_, wrapped, _ := strings.Cut(laidOut(t, Layout{Columns: 50}, f), "Set this:\n")
	assert.Equal(t, 3, strings.Count(wrapped, "\n"))
	assert.Contains(t, wrapped, `"min(1, 2, 3, 4, 5, 6, 7)"`)
	assert.YAMLEq(t, f.Remedy, wrapped)
}
