package projecttest

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

// runner is a folder that stands for a job's workspace and its temporary folder.
type runner struct {
	t      *testing.T
	folder string
}

func newRunner(t *testing.T) runner {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the stand-ins for nodesize are shell scripts")
	}
	return runner{t, t.TempDir()}
}

// run runs one of the action's scripts, and returns its output and exit status.
func (r runner) run(script string, variables ...string) (string, int) {
	path, err := filepath.Abs(filepath.Join(top, "scripts/action", script))
	require.NoError(r.t, err)
	return r.shell(`bash "$SCRIPT"`, append(variables, "SCRIPT="+path)...)
}

func (r runner) shell(line string, variables ...string) (string, int) {
	command := exec.Command("bash", "-ec", line)
	command.Dir = r.folder
	command.Env = append([]string{
		"PATH=" + os.Getenv("PATH"), "RUNNER_TEMP=" + r.folder, "RUNNER_OS=Linux", "RUNNER_ARCH=X64",
		"GITHUB_OUTPUT=" + r.folder + "/output", "GITHUB_STEP_SUMMARY=" + r.folder + "/summary",
	}, variables...)
	printed, _ := command.CombinedOutput()
	return string(printed), command.ProcessState.ExitCode()
}

// file is the content of a file in the folder, or "" if there is none.
func (r runner) file(name string) string {
	content, _ := os.ReadFile(filepath.Join(r.folder, name))
	return string(content)
}

func (r runner) standIn(script string) {
	require.NoError(r.t, os.WriteFile(filepath.Join(r.folder, "nodesize"), []byte("#!/bin/sh\n"+script), 0o700))
}

func TestTheActionPassesItsInputsAsText(t *testing.T) {
	content, err := os.ReadFile(filepath.Join(top, "action.yml"))
	require.NoError(t, err)
	var action struct {
		Runs struct{ Steps []struct{ Run string } }
	}
	require.NoError(t, yaml.Unmarshal(content, &action))
	require.NotEmpty(t, action.Runs.Steps)
	for _, step := range action.Runs.Steps {
		assert.NotContains(t, step.Run, "${{", "the runner pastes an expression into the script")
	}

	r := newRunner(t)
	r.standIn(`printf '[%s]' "$@"; exit 1`)
	printed, status := r.run("lint", "STRICT=true", "SARIF_FILE=out.sarif", "PATHS=a b\n\n$(echo x); *\n--help\n")
	assert.Equal(t, "[lint][-o][github][--strict=true][--][a b][$(echo x); *][--help]", printed)
	assert.Equal(t, 1, status)
	assert.Contains(t, r.file("out.sarif"), "[-o][sarif]")
}

const (
	releasedCommit = "1111111111111111111111111111111111111111"
	laterCommit    = "2222222222222222222222222222222222222222"
	tagObject      = "3333333333333333333333333333333333333333"
)

// serveReleases serves a repository on loopback. Its release v1.2.3 is sound, and the checksums of v1.2.4 are of other files.
func serveReleases(t *testing.T) (repository string) {
	t.Helper()
	files := fstest.MapFS{
		"nodesize.git/HEAD": {Data: []byte("ref: refs/heads/main\n")},
		"nodesize.git/info/refs": {Data: []byte(laterCommit + "\trefs/heads/main\n" + releasedCommit + "\trefs/tags/v1\n" +
			tagObject + "\trefs/tags/v1.2.3\n" + releasedCommit + "\trefs/tags/v1.2.3^{}\n")},
	}
	for version, tampering := range map[string]string{"1.2.3": "", "1.2.4": "other"} {
		folder, checksums := "nodesize/releases/download/v"+version+"/", ""
		for _, target := range []string{"linux_amd64.tar.gz", "darwin_arm64.tar.gz", "windows_amd64.zip"} {
			name, archive := "nodesize_"+version+"_"+target, archiveOf(t, target)
			files[folder+name] = &fstest.MapFile{Data: archive}
			checksums += fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(string(archive)+tampering)), name)
		}
		files[folder+"checksums.txt"] = &fstest.MapFile{Data: []byte(checksums)}
	}
	server := httptest.NewServer(http.FileServerFS(files))
	t.Cleanup(server.Close)
	return server.URL + "/nodesize"
}

// archiveOf holds a command whose content is the name of its target.
func archiveOf(t *testing.T, target string) []byte {
	t.Helper()
	var archive bytes.Buffer
	compressed := gzip.NewWriter(&archive)
	var writer interface {
		io.Closer
		AddFS(fs.FS) error
	} = tar.NewWriter(compressed)
	command := "nodesize"
	if strings.HasSuffix(target, ".zip") {
		writer, command = zip.NewWriter(&archive), "nodesize.exe"
		compressed.Reset(io.Discard)
	}
	require.NoError(t, writer.AddFS(fstest.MapFS{command: {Data: []byte(target), Mode: 0o755}}))
	require.NoError(t, writer.Close())
	require.NoError(t, compressed.Close())
	return archive.Bytes()
}

func TestTheActionDownloadsAReleaseAndBuildsOnlyAnUntaggedCommit(t *testing.T) {
	repository := serveReleases(t)
	for name, c := range map[string]struct {
		variables                  []string
		installed, output, failure string
	}{
		"a version":            {variables: []string{"REF=v1.2.3"}, installed: "linux_amd64.tar.gz"},
		"a moving tag":         {variables: []string{"REF=v1"}, installed: "linux_amd64.tar.gz"},
		"a release's commit":   {variables: []string{"REF=" + releasedCommit}, installed: "linux_amd64.tar.gz"},
		"macOS":                {variables: []string{"REF=v1.2.3", "RUNNER_OS=macOS", "RUNNER_ARCH=ARM64"}, installed: "darwin_arm64.tar.gz"},
		"Windows":              {variables: []string{"REF=v1.2.3", "RUNNER_OS=Windows"}, installed: "windows_amd64.zip"},
		"a branch":             {variables: []string{"REF=main"}, output: "build=true\n"},
		"an untagged commit":   {variables: []string{"REF=" + laterCommit}, output: "build=true\n"},
		"a local folder":       {variables: []string{"REF="}, output: "build=true\n"},
		"a wrong checksum":     {variables: []string{"REF=v1.2.4"}, failure: "does not have the checksum"},
		"a missing release":    {variables: []string{"REF=v9.0.0"}, failure: "404"},
		"another processor":    {variables: []string{"REF=v1.2.3", "RUNNER_ARCH=X86"}, failure: "no release for X86"},
		"a missing repository": {variables: []string{"REF=main", "REPOSITORY=" + repository + "-gone"}, failure: "not found"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRunner(t)
			if _, err := exec.LookPath("unzip"); err != nil && strings.HasSuffix(c.installed, ".zip") {
				t.Skip("needs unzip")
			}
			printed, status := r.run("install", append([]string{"REPOSITORY=" + repository}, c.variables...)...)
			assert.Equal(t, c.failure != "", status != 0, printed)
			assert.Contains(t, printed, c.failure)
			assert.Equal(t, c.installed, r.file("nodesize")+r.file("nodesize.exe"))
			assert.Equal(t, c.output, r.file("output"))
		})
	}
}

func TestTheActionComparesAShallowCloneWithItsBase(t *testing.T) {
	r := newRunner(t)
	base, status := r.shell(`
		export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.com GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.com
		git init -q -b main upstream && cd upstream
		mkdir "node groups" && echo old >"node groups/web" && git add . && git commit -qm base && git rev-parse HEAD
		mkdir added && echo added >added/batch && echo new >"node groups/web" && git add . && git commit -qm change
		cd .. && git init -q -b main && git remote add origin "file://$PWD/upstream" && git pull -q --depth=1 origin main`)
	require.Zero(t, status, base)
	variables := []string{"BASE=" + strings.TrimSpace(base), "PATHS=node groups\n\nadded\n"}

	r.standIn(`echo "$1 $3: $(find "$5" -type f -exec cat {} +) to $(cat "$6"/*)"; exit 1`)
	printed, status := r.run("diff", variables...)
	assert.Zero(t, status, printed)
	assert.Equal(t, "diff markdown: old to new\n\ndiff markdown:  to added\n\n", r.file("summary"))

	r.standIn("exit 2")
	_, status = r.run("diff", variables...)
	assert.NotZero(t, status, "a comparison that could not be made fails the step")
}
