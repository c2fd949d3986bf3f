package source

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"iter"
	"path/filepath"

	"github.com/nodesize/nodesize/finding"
)

// Fate is what became of a file.
type Fate string

const (
	// Read means that all in the file that matters was read.
	Read Fate = "read"
	// Unrelated means that nothing in the file matters to the command.
	Unrelated Fate = "unrelated"
	// NotRead means that the file matters, or may, and that some or all of it was not read.
	NotRead Fate = "not-read"
)

// Outcome is one file's fate.
type Outcome struct {
	File string
	Fate Fate
	// Reason says why a file was not read, and what to do about it.
	Reason finding.Finding
	// Folder holds the files that are rendered together with this one, as a chart's does.
	// Of those that are not read for one reason, only the first is reported. The default is the file's own folder.
	Folder string
	// Uses, if set, is true of the other files whose content may change what this one renders to.
	Uses func(file string) bool

	digest [sha256.Size]byte
}

// NotReadBecause returns the outcome of a file with this reason.
func NotReadBecause(reason finding.Finding) Outcome { return Outcome{Fate: NotRead, Reason: reason} }

// maxDigestBytes bounds what is read only to compare files. It is above the limit of any reader that compares.
const maxDigestBytes = 256 << 20

// Visit gives each file to read, which must say what became of it, and returns the record of them all.
// An error from read ends the visit. So does a failure to open or read a file that was named; for one that
// was found, that is its reason, whatever read made of the content that it got.
func Visit(files iter.Seq[File], read func(File) (Outcome, error)) ([]Outcome, error) {
	var record []Outcome
	for file := range files {
		outcome, err := visit(file, read)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name, err)
		}
		record = append(record, outcome)
	}
	return record, nil
}

func visit(file File, read func(File) (Outcome, error)) (Outcome, error) {
	if file.Content == nil {
		return Outcome{}, errors.New("no content")
	}
	digest := sha256.New()
	content := &watchedReader{Reader: io.TeeReader(file.Content, digest)}
	file.Content = content
	if file.settled != nil {
		read = func(File) (Outcome, error) { return *file.settled, nil }
	}
	outcome, err := read(file)
	if err == nil && (outcome.Fate != Unrelated || file.settled != nil) {
		_, _ = io.CopyN(io.Discard, content, maxDigestBytes) // content keeps the error
	}
	switch {
	case content.err != nil && file.Found:
		outcome = NotReadBecause(finding.UnreadableFile.At(finding.Location{},
			"This cannot be read, so what it holds is not known: %v", content.err))
	case content.err != nil || err != nil:
		return Outcome{}, cmp.Or(content.err, err)
	case outcome.Fate == "":
		return Outcome{}, errors.New("its reader did not say what became of it")
	}
	return Replace(Outcome{File: file.Name, digest: [sha256.Size]byte(digest.Sum(nil))}, outcome), nil
}

// watchedReader keeps a failure to read, so that it cannot pass for the end of the file.
type watchedReader struct {
	io.Reader
	err  error
	done bool
}

func (r *watchedReader) Read(buffer []byte) (int, error) {
	if r.done { // a terminal would wait for more
		return 0, cmp.Or(r.err, io.EOF)
	}
	n, err := r.Reader.Read(buffer)
	if r.done = err != nil; r.done && !errors.Is(err, io.EOF) {
		r.err = withoutPath(err)
	}
	return n, err
}

// Replace returns another outcome for the same file.
func Replace(old, with Outcome) Outcome {
	with.File, with.digest, with.Folder = old.File, old.digest, cmp.Or(with.Folder, filepath.Dir(old.File))
	if with.Fate == NotRead {
		with.Reason.File = cmp.Or(with.Reason.File, old.File)
	}
	return with
}

// SameContent reports whether two files had the same bytes, as far as they were read.
func SameContent(a, b Outcome) bool { return a.digest == b.digest }

// Count returns how many files had a fate.
func Count(record []Outcome, fate Fate) int {
	count := 0
	for i := range record {
		if record[i].Fate == fate {
			count++
		}
	}
	return count
}

// Findings returns the reasons of the files that were not read. A not-read finding stands for its like in its folder.
func Findings(record []Outcome) []finding.Finding {
	type likeness struct{ folder, summary string }
	var findings []finding.Finding
	first, others := map[likeness]int{}, map[int]int{}
	for i := range record {
		o := &record[i]
		if o.Fate != NotRead {
			continue
		}
		key := likeness{o.Folder, o.Reason.Summary}
		if at, said := first[key]; said && o.Reason.ID == finding.NotRead {
			others[at]++
			continue
		}
		first[key] = len(findings)
		findings = append(findings, o.Reason)
	}
	for at, count := range others {
		findings[at].Summary += fmt.Sprintf(" The same holds for %d more of this folder's files.", count)
	}
	return findings
}
