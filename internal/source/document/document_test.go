package document_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/internal/source/document"
)

func open(t testing.TB, text string) document.Source {
	t.Helper()
	src, err := document.Open("file", strings.NewReader(text))
	require.NoError(t, err)
	return src
}

func parse(t *testing.T, text string) document.Node {
	t.Helper()
	documents, err := document.Parse(open(t, text))
	require.NoError(t, err)
	require.Len(t, documents, 1)
	return documents[0]
}

func TestTheThreeFormatsGiveOneTree(t *testing.T) {
	fromTOML, err := document.ParseTOML(open(t, "# first\n[a]\nnumber = 20\ntext = \"20\"\nlist = [true]\n"))
	require.NoError(t, err)
	for format, root := range map[string]document.Node{
		"toml": fromTOML,
		"yaml": parse(t, "# first\na:\n  number: 20\n  text: '20'\n  list: [true]\n"),
		"json": parse(t, "{\n\t\"a\": {\n\"number\": 20,\n\"text\": \"2\\u0030\",\n\"list\": [true]}}"),
	} {
		var got []string
		a := root.Get("a")
		for _, n := range []document.Node{a.Get("number"), a.Get("text"), a.Get("list").Items()[0], a.Get("missing", "deeper")} {
			got = append(got, fmt.Sprintf("%s %d %q", n.Location().Where(), n.Kind(), n.Text()))
		}
		assert.Equal(t, []string{
			fmt.Sprintf(`file:3 a.number %d "20"`, document.Number), fmt.Sprintf(`file:4 a.text %d "20"`, document.String),
			fmt.Sprintf(`file:5 a.list[0] %d "true"`, document.Bool), fmt.Sprintf(`file:2 a.missing.deeper %d ""`, document.Absent),
		}, got, format)
	}
}

func TestJSONsOwnEscapes(t *testing.T) {
	assert.Equal(t, "a/b 😀", parse(t, `{"key": "a\/b \ud83d\ude00"}`).Get("key").Text())
	assert.Equal(t, "b", parse(t, `{key: b}`).Get("key").Text(), "what only starts like JSON is YAML")
}

func TestOwnKeysBeatMergedOnesAndTheFirstMergeWins(t *testing.T) {
	merged := parse(t, "one: &one {a: 1, b: 1}\ntwo: &two {b: 2, c: 2}\nboth: {<<: [*one, *two], a: 0}").Get("both")
	assert.Equal(t, []string{"0", "1", "2"}, []string{merged.Get("a").Text(), merged.Get("b").Text(), merged.Get("c").Text()})
}

func TestOnlyALiteralBlockHasLinesOfItsOwn(t *testing.T) {
	root := parse(t, "block: |\n  a\n  b\nquoted: \"a\\nb\"\n")
	assert.Equal(t, 3, root.Get("block").Embedded().At(2).Line)
	assert.Equal(t, 4, root.Get("quoted").Embedded().At(2).Line)
}

func TestSyntaxErrorsNameACauseAndQuoteNothing(t *testing.T) {
	for text, want := range map[string]string{
		"a:\n\tpassword: canary":          "line 2: it is indented with a tab",
		"a: *canary":                      "an alias has no anchor",
		"a: 1\nb:\u00a0canary\nc: 2":      "line 2: it has a no-break space",
		"a: [canary\nb: 1":                "did not find expected",
		"[t]\npassword = canary":          "line 2: not a [table]",
		"[t]\npassword = “canary”":        "line 2: it has typographic quotes",
		"[t]\ncanary = 1\ncanary = 2":     "defined twice",
		"a:\n{{ if .canary }}\n  b: 1\nc": "template",
	} {
		_, err := document.Parse(open(t, text))
		if strings.HasPrefix(text, "[t]") {
			_, err = document.ParseTOML(open(t, text))
		}
		require.ErrorContains(t, err, want, text)
		assert.NotContains(t, err.Error(), "canary")
	}
}

func FuzzParse(f *testing.F) {
	f.Add("a: &a {b: [1, !Ref x]}\nc: {<<: *a}\n---\n{{ d }}")
	f.Add(`{"a": [1.5, null, {"b": "\n"}], "a": true} []`)
	f.Add("[[a.b]]\nc = {d = [1, 'x']}\n[e]\nf.g = 1979-05-27")
	f.Fuzz(func(t *testing.T, text string) {
		src, err := document.Open("file", strings.NewReader(text))
		if err != nil {
			return
		}
		documents, _ := document.Parse(src)
		if root, err := document.ParseTOML(src); err == nil {
			documents = append(documents, root)
		}
		for _, d := range documents {
			for _, f := range d.Fields() {
				require.Equal(t, f.Kind(), d.Get(f.Key()).Kind())
				require.Positive(t, f.Location().Line)
			}
		}
	})
}
