package document_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/internal/source/document"
)

// events gives the place of each document's name and its list's kind, the end of each list, and the errors.
func events(text string, options document.Options) []string {
	var got []string
	for d, err := range document.Read("f", iotest.HalfReader(strings.NewReader(text)), options) {
		var root document.Node
		if err == nil {
			root, err = d.Tree()
		}
		switch name := root.Get("name"); {
		case err != nil:
			got = append(got, err.Error())
		case d.Role == document.ListEnd:
			got = append(got, "end of "+d.ListKind)
		default:
			got = append(got, strings.TrimSpace(fmt.Sprintf("%s=%s %s", name.Location().Where(), name.Text(), d.ListKind)))
		}
	}
	return got
}

func TestDocumentsAndItemsComeWithTheirPlaces(t *testing.T) {
	list := []string{"f:2 items[0].name=a PodList", "f:3 items[1].name=b PodList", "end of PodList"}
	array := []string{"f:1 [0].name=a", "f:2 [1].name=b", "end of "}
	two := []string{"f:2 name=a", "f:4 name=b"}
	for text, want := range map[string][]string{
		"items:\n- name: a\n- name: b\nkind: PodList":                                   list,
		"{items: [\n{name: a},\n{name: b}], kind: PodList}":                             list,
		"{\"items\": [\n{\"name\": \"a\"},\n{\"name\": \"b\"}], \"kind\": \"PodList\"}": list,
		"- name: a\n- name: b":                            array,
		"[{\"name\": \"a\"},\n{\"name\": \"b\"}]":         array,
		"WARNING: one: two\nname: a\n---\nname: b\n---\n": two,
		"\uFEFF---\r\nname: a\r\n...\r\nname: b\r\n":      two,
		"# a\rname: a\r---\rname: b\r":                    two,
		"%YAML 1.1\n--- {name: a}\n--- # b\nname: b":      two,
		"\n{\"name\": \"a\"}\n---\nname: b":               two,
		"name: a\n---\nb: c: d\n---\nname: e": {
			"f:1 name=a", "yaml: line 3: mapping values are not allowed in this context", "f:5 name=e",
		},
	} {
		assert.Equal(t, want, events(text, document.Options{}), text)
	}
}

func TestALongListKeepsItsLinesAndItsKind(t *testing.T) {
	const count = 60_000
	for _, text := range []string{
		"kind: PodList\nitems:\n" + strings.Repeat("- name: a\n", count),
		"{\"kind\": \"PodList\",\n\"items\": [\n" + strings.Repeat("{\"name\": \"a\"},\n", count-1) + `{"name": "a"}]}`,
	} {
		got := events(text, document.Options{})
		assert.Equal(t, []string{"f:60002 items[59999].name=a PodList", "end of PodList"}, got[count-1:])
	}
}

func TestALargeDocumentIsPassedOver(t *testing.T) {
	matters := document.Options{Matters: func(text []byte) bool { return bytes.Contains(text, []byte("name")) }}
	filler := strings.Repeat("x", 3*document.MaxBytes)
	for _, form := range []string{"{a: %s, %s: c}\n---\nname: d", `{"a": "%s", "%s": 1}` + "\n\n" + `{"name": "d"}`} {
		assert.Equal(t, []string{"f:3 name=d"}, events(fmt.Sprintf(form, filler, "other"), matters))
		assert.Equal(t, []string{"line 1: one document is larger than the limit of 4 MiB", "f:3 name=d"},
			events(fmt.Sprintf(form, filler, "name"), matters))
	}
}

func FuzzRead(f *testing.F) {
	f.Add("WARNING: a\nitems:\n- &a {b: [1, yes]}\n- {<<: *a}\n---\n[1]")
	f.Add(`{"kind": "List", "items": [{"items": []}, 1, "\"]"]} []`)
	f.Fuzz(func(t *testing.T, text string) {
		for d, err := range document.Read("f", strings.NewReader(text), document.Options{}) {
			if err != nil {
				continue
			}
			if _, err := d.Tree(); err == nil {
				_, isSyntax := errors.AsType[*document.SyntaxError](d.Decode(new(any)))
				require.False(t, isSyntax, "what has a tree is valid as JSON too")
			}
		}
	})
}
