package source_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/internal/source"
)

func unignored(t *testing.T, tree *source.Tree, names ...string) (files []string) {
	t.Helper()
	listing, err := tree.ListUnignored(t.Context(), names)
	require.NoError(t, err)
	for _, e := range listing.Entries {
		files = append(files, filepath.ToSlash(e.Name))
	}
	slices.Sort(files)
	return files
}

func filesOf(patterns map[string]string, names string) fstest.MapFS {
	files := fstest.MapFS{}
	for name := range strings.FieldsSeq(names) {
		files[name] = &fstest.MapFile{}
	}
	for name, content := range patterns {
		files[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return files
}

func TestTheListingIsGits(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not on the path")
	}
	long := "out/" + strings.Repeat("long", 50)
	files := filesOf(map[string]string{
		".gitignore":     "\ufeff*.json\r\n!keep.json\r\n/top.yaml\r\nout/\r\n# a comment\r\ndocs/**/draft-?.yaml\r\ngen\r\n",
		"env/.gitignore": "!*.json\n/local.yaml\n!gen\n",
	}, "a.json keep.json forced.json top.yaml mine.yaml out/a.yaml out/forced.yaml "+long+" docs/a/b/draft-1.yaml docs/draft-10.yaml gen/a.yaml "+
		"env/a.json env/top.yaml env/local.yaml env/deep/local.yaml env/gen/a.yaml env/out/a.yaml other/local.yaml other/out z.json")
	for _, form := range [][2]string{{"sha1", "2"}, {"sha1", "4"}, {"sha256", "3"}} {
		top := t.TempDir()
		require.NoError(t, os.CopyFS(top, files))
		git := func(line string) []string {
			cmd := exec.CommandContext(t.Context(), "git", strings.Fields(line)...)
			cmd.Dir, cmd.Env = top, []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
			out, err := cmd.CombinedOutput()
			require.NoError(t, err, string(out))
			return slices.Sorted(strings.FieldsSeq(string(out)))
		}
		git("init --object-format " + form[0])
		git("add --force forced.json out/forced.yaml " + long)
		git("add --force --intent-to-add z.json")
		git("update-index --index-version " + form[1])
		require.NoError(t, os.MkdirAll(filepath.Join(top, ".git/info"), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(top, ".git/info/exclude"), []byte("mine.yaml"), 0o600))

		for _, folder := range []string{".", "env", "docs"} {
			want := git("ls-files --cached --others --exclude-standard " + folder)
			assert.Equal(t, want, unignored(t, &source.Tree{FS: os.DirFS(top)}, folder), "%s %s", form, folder)
		}
	}
}

func TestWhatIsReadThoughGitIgnoresIt(t *testing.T) {
	tree := &source.Tree{WorkingFolder: "repo", FS: filesOf(
		map[string]string{"repo/.gitignore": ".*\nplan.json\ncdk.out\nbuild/*\n*.tfvars", "plain/.gitignore": "*"},
		"repo/.git/HEAD repo/plan.json repo/cdk.out/a repo/build/b repo/prod.tfvars repo/inner/.git/HEAD repo/inner/plan.json plain/c",
	)}
	assert.Equal(t, []string{"inner/plan.json", "prod.tfvars"}, unignored(t, tree, "."))
	assert.Equal(t, []string{"build/b", "cdk.out/a", "plan.json"}, unignored(t, tree, "plan.json", "cdk.out", "build"))
	assert.Contains(t, unignored(t, tree, "../plain"), "../plain/c", "it is in no repository")
}

func FuzzGitsFiles(f *testing.F) {
	f.Add("*.yaml\n![a-", "DIRC\x00\x00\x00\x04\x00\x00\x00\x02"+strings.Repeat("\x00", 61)+"\x06\x00a.yaml\x00")
	f.Fuzz(func(t *testing.T, patterns, index string) {
		files := filesOf(map[string]string{".gitignore": patterns, ".git/index": index}, "a.yaml b/c.yaml")
		assert.Contains(t, unignored(t, &source.Tree{FS: files}, ".", "a.yaml"), "a.yaml")
	})
}
