package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// recording is what a release printed for one command line; scripts/record-release writes it.
type recording struct {
	Command string
	Status  int
	// Output is plain JSON, and not one of our types, so that a renamed key fails.
	Output any
}

// forPeople are the keys whose text may change between releases.
var forPeople = []string{"message", "remedy", "explanation"}

func TestTheReleasedJSONStillHolds(t *testing.T) {
	t.Chdir(testdata)
	for _, want := range jsonLines[recording](t, contentOf(t, "released/answers.jsonl")) {
		t.Run(want.Command, func(t *testing.T) {
			o := cli(want.Command)
			assert.Equal(t, want.Status, o.status, o.stderr)
			var got any
			require.NoError(t, json.Unmarshal([]byte(o.stdout), &got), o.stderr)
			assert.Empty(t, strings.Join(departures("", want.Output, got), "\n"))
		})
	}
}

// departures lists where got lacks or changes what want has. An object may gain keys, and a list of findings those of severity info.
func departures(path string, want, got any) []string {
	var found []string
	switch want := want.(type) {
	case map[string]any:
		object, _ := got.(map[string]any)
		for key, value := range want {
			if _, ok := object[key]; !ok {
				found = append(found, fmt.Sprintf("%s.%s is gone", path, key))
			} else if !slices.Contains(forPeople, key) {
				found = append(found, departures(path+"."+key, value, object[key])...)
			}
		}
	case []any:
		list, ok := got.([]any)
		list = slices.DeleteFunc(list, func(item any) bool { return isNewInfo(item, want) })
		if !ok || len(list) != len(want) {
			return []string{fmt.Sprintf("%s has %d items, not %d: %.600s", path, len(list), len(want), fmt.Sprint(list))}
		}
		byID := func(a, b any) int {
			x, _ := a.(map[string]any)
			y, _ := b.(map[string]any)
			return strings.Compare(fmt.Sprint(x["id"]), fmt.Sprint(y["id"]))
		}
		slices.SortStableFunc(want, byID)
		slices.SortStableFunc(list, byID)
		for i := range want {
			found = append(found, departures(fmt.Sprintf("%s[%d]", path, i), want[i], list[i])...)
		}
	default:
		if want != got {
			found = append(found, fmt.Sprintf("%s is %v, not %v", path, got, want))
		}
	}
	return found
}

func isNewInfo(item any, recorded []any) bool {
	finding, _ := item.(map[string]any)
	return finding["severity"] == "info" && !slices.ContainsFunc(recorded, func(other any) bool {
		earlier, _ := other.(map[string]any)
		return earlier["id"] == finding["id"]
	})
}
