package finding_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/finding"
)

func TestAdviceEndsTheMessageAndCanBeReplaced(t *testing.T) {
	f := finding.UnknownKey.At(finding.Location{}, "%s is not read", "maxPod")
	assert.Equal(t, "error unknown-key: maxPod is not read.", f.String())
	assert.Equal(t, f.Message(), f.Summary)

	f = f.Advise("Remove it").Suggest("maxPods").As(finding.Warning)
	assert.Equal(t, "warning unknown-key: maxPod is not read. Did you mean maxPods?", f.String())
	assert.Equal(t, "maxPod is not read.", f.Summary)

	assert.Equal(t, "Did you mean maxPods? Or remove it.", f.AlsoAdvise("Or remove %s", "it").Advice)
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
