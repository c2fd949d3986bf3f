package model

import (
	"iter"
	"path"
	"path/filepath"
)

// byNearness finds things by name, and among those of one name the nearest to a file:
// in the file itself, else least deep in its folder, else likewise in each folder above.
type byNearness[T any] struct {
	workingFolder WorkingFolder
	nearest       map[namedPlace]*nearestAt[T]
}

func newByNearness[T any](workingFolder WorkingFolder) byNearness[T] {
	return byNearness[T]{workingFolder, map[namedPlace]*nearestAt[T]{}}
}

// WorkingFolder is where relative file names start, or "" if that is not known.
type WorkingFolder string

type namedPlace struct{ name, place string }

type nearestAt[T any] struct {
	depth  int
	things []T
}

// placesAround yields a file, each folder above it, and last "" for anywhere.
func (w WorkingFolder) placesAround(file string) iter.Seq2[int, string] {
	if !filepath.IsAbs(file) {
		file = filepath.Join(string(w), file)
	}
	return func(yield func(int, string) bool) {
		depth, place := 0, path.Clean(filepath.ToSlash(file))
		for ; yield(depth, place); place = path.Dir(place) {
			depth++
			if place == path.Dir(place) || path.Base(place) == ".." {
				yield(depth, "")
				return
			}
		}
	}
}

// stepsUp counts the steps from one file up to the first place that holds another: 0 for itself, 1 for its folder.
func (w WorkingFolder) stepsUp(from, other string) int {
	holdsOther := map[string]bool{}
	for _, place := range w.placesAround(other) {
		holdsOther[place] = true
	}
	for steps, place := range w.placesAround(from) {
		if holdsOther[place] {
			return steps
		}
	}
	return 0 // both end in "anywhere"
}

func (index byNearness[T]) add(name, file string, thing T) {
	for depth, place := range index.workingFolder.placesAround(file) {
		switch known := index.nearest[namedPlace{name, place}]; {
		case known == nil || depth < known.depth:
			index.nearest[namedPlace{name, place}] = &nearestAt[T]{depth, []T{thing}}
		case depth == known.depth:
			known.things = append(known.things, thing)
		}
	}
}

// find returns all that are equally near.
func (index byNearness[T]) find(name, file string) []T {
	for _, place := range index.workingFolder.placesAround(file) {
		if known := index.nearest[namedPlace{name, place}]; known != nil {
			return known.things
		}
	}
	return nil
}
