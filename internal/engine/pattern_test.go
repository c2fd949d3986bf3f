package engine

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPathPatterns(t *testing.T) {
	const file = "envs/eu/prod/pool.yaml"
	for written, want := range map[string]bool{
		".": true, "envs": true, "./envs/eu/": true, "/envs": true, `envs\eu`: true, file: true, "envs/*/prod": true,
		"**/prod": true, "**/*.yaml": true, "envs/**": true, "**/envs/**/prod/**/pool.yaml": true,
		"env": false, "prod": false, "*.yaml": false, "envs/prod": false, "**/prod/**/eu": false, file + "/more": false,
	} {
		pattern, err := parsePattern(written)
		require.NoError(t, err)
		assert.Equal(t, want, covers(pattern, strings.Split(file, "/")), written)
	}
}

func FuzzReadProject(f *testing.F) {
	f.Add("types: m5.large\nsettings: &s {max-pods: 20, hugepages: [1Gi]}\npaths: [{path: '**/a', settings: *s, skip: true}]")
	f.Fuzz(func(t *testing.T, content string) {
		project, err := readProject(strings.NewReader(content), nil)
		if err == nil {
			assert.Subset(t, project.rulesFor("b/a/c.yaml").Ignore, project.everywhere().Ignore)
		}
	})
}
