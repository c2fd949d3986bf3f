package source_test

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source"
)

func repository() *source.Tree {
	link := func(target string) *fstest.MapFile {
		return &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(target)}
	}
	return &source.Tree{WorkingFolder: "home/repo", Stdin: strings.NewReader("piped"), FS: fstest.MapFS{
		"home/Chart.yaml":          {Data: []byte("chart")},
		"home/outside/c.yaml":      {Data: []byte("c")},
		"home/repo/a.yaml":         {Data: []byte("a")},
		"home/repo/env/b":          {Data: []byte("b")},
		"home/repo/env/pipe":       {Mode: fs.ModeNamedPipe},
		"home/repo/vendor/v.yaml":  {Data: []byte("v")},
		"home/repo/links/dangling": link("nowhere"),
		"home/repo/links/inside":   link("../env"),
		"home/repo/links/outside":  link("../../outside"),
	}}
}

// fates lists each file as name=content, with + for one that was named.
func fates(t *testing.T, names ...string) (read []string, record []source.Outcome) {
	t.Helper()
	listing, err := repository().List(t.Context(), names)
	require.NoError(t, err)
	record, err = source.Visit(listing.Files(t.Context()), func(f source.File) (source.Outcome, error) {
		if content, err := io.ReadAll(f.Content); err == nil {
			read = append(read, map[bool]string{false: "+"}[f.Found]+f.Name+"="+string(content))
		}
		return source.Outcome{Fate: source.Read}, nil
	})
	require.NoError(t, err)
	return read, record
}

func TestWhatIsNamedIsReadAndEachFileOnce(t *testing.T) {
	for names, want := range map[string][]string{
		".":                          {"a.yaml=a", "env/b=b"},
		"a.yaml vendor":              {"+a.yaml=a", "vendor/v.yaml=v"},
		"env ./env/b /home/repo/env": {"+env/b=b"},
		"- ../outside":               {"+<stdin>=piped", "../outside/c.yaml=c"},
	} {
		got, _ := fates(t, strings.Fields(names)...)
		assert.Equal(t, want, got, names)
	}
	_, err := repository().List(t.Context(), []string{"a.yaml", "typo"})
	assert.EqualError(t, err, "typo: no such file or folder")
}

func TestALinkOutOfTheFoldersIsReported(t *testing.T) {
	_, record := fates(t, ".")
	findings := source.Findings(record)
	require.Len(t, findings, 1)
	assert.Equal(t, "links/outside", findings[0].File)

	_, record = fates(t, ".", "../outside")
	assert.Empty(t, source.Findings(record))
}

func TestAFailedReadNeverPassesForTheEndOfAFile(t *testing.T) {
	careless := func(source.File) (source.Outcome, error) { return source.Outcome{Fate: source.Read}, nil }
	file := source.File{Name: "a", Content: iotest.ErrReader(errors.New("disk fault"))}
	_, err := source.Visit(slices.Values([]source.File{file}), careless)
	assert.EqualError(t, err, "a: disk fault")

	file.Found = true
	record, err := source.Visit(slices.Values([]source.File{file}), careless)
	require.NoError(t, err)
	assert.Equal(t, source.NotRead, record[0].Fate)
	assert.Contains(t, record[0].Reason.Summary, "disk fault")
}

func TestAReaderMustGiveAFate(t *testing.T) {
	files := slices.Values([]source.File{{Name: "a", Content: strings.NewReader("")}})
	_, err := source.Visit(files, func(source.File) (source.Outcome, error) { return source.Outcome{}, nil })
	assert.ErrorContains(t, err, "what became of it")
}

func TestOneFindingStandsForItsLikeInAFolder(t *testing.T) {
	var files []source.File
	for _, name := range []string{"x/1", "x/2", "x/3", "y/1"} {
		files = append(files, source.File{Name: name, Content: strings.NewReader(name[2:])})
	}
	record, err := source.Visit(slices.Values(files), func(source.File) (source.Outcome, error) {
		return source.NotReadBecause(finding.NotRead.At(finding.Location{}, "It is jsonnet")), nil
	})
	require.NoError(t, err)
	var got []string
	for _, f := range source.Findings(record) {
		got = append(got, f.File+": "+f.Summary)
	}
	assert.Equal(t, []string{"x/1: It is jsonnet. The same holds for 2 more of this folder's files.", "y/1: It is jsonnet."}, got)
	assert.True(t, source.SameContent(record[0], record[3]))
	assert.False(t, source.SameContent(record[0], record[1]))
}

func TestNearestLooksUpwardsToTheTop(t *testing.T) {
	name, found := repository().Nearest("env", "Chart.yaml")
	assert.True(t, found)
	assert.Equal(t, "../Chart.yaml", name)
	_, found = repository().Nearest("/home/repo", "absent")
	assert.False(t, found)
}

func TestACancelledContextEndsTheVisit(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	listing, err := repository().List(ctx, []string{"env"})
	require.NoError(t, err)
	cancel()
	_, err = source.Visit(listing.Files(ctx), func(source.File) (source.Outcome, error) { return source.Outcome{Fate: source.Read}, nil })
	assert.ErrorIs(t, err, context.Canceled)
}

// endless is a file system in which every folder holds a thousand more.
type endless struct{ fstest.MapFS }

func (e endless) ReadDir(string) ([]fs.DirEntry, error) {
	folder, err := e.Stat("folder")
	return slices.Repeat([]fs.DirEntry{fs.FileInfoToDirEntry(folder)}, 1000), err
}

func TestTooManyFilesAreRefused(t *testing.T) {
	tree := source.Tree{FS: endless{fstest.MapFS{"folder": {Mode: fs.ModeDir}}}}
	_, err := tree.List(t.Context(), []string{"."})
	assert.ErrorContains(t, err, "limit of 200000 files and folders")
}
