package tfeval

import (
	"fmt"
	"os"
	"path"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/internal/source/document"
)

type memory struct{ fstest.MapFS }

func (memory) Absolute(name string) string { return path.Join("/", name) }

// evaluate returns local.it of a root. Further files are given as names and contents.
func evaluate(source string, more ...string) (*Evaluation, *Value, error) {
	files := memory{fstest.MapFS{"main.tf": {Data: []byte(source)}}}
	for i := 0; i < len(more); i += 2 {
		files.MapFS[more[i]] = &fstest.MapFile{Data: []byte(more[i+1])}
	}
	config, err := Load(files, ".")
	if err != nil {
		return nil, nil, err
	}
	e := Evaluate(config, Inputs{Files: files, Resolve: func(from *Config, _ string, call Call) Callee {
		callee, err := Load(files, path.Join(from.Folder, call.Source))
		return Callee{Config: callee, Err: err}
	}})
	v := e.Root.named("local").entry("it")
	return e, v, e.Err()
}

// shown returns JSON in which what is unknown is a placeholder.
func shown(t *testing.T, source string, more ...string) string {
	t.Helper()
	e, v, err := evaluate(source, more...)
	require.NoError(t, err)
	b := textBuilder{scope: e.newScope(nil, nil)}
	b.addJSON(v)
	return e.spell(b.out.String())
}

func it(expression string) string { return "locals {\n it = " + expression + "\n}\n" }

// The table holds what terraform console printed. e2e/terraform asks it again.
func TestExpressionsGiveWhatTerraformGives(t *testing.T) {
	table, err := os.ReadFile("testdata/expressions.tsv")
	require.NoError(t, err)
	for line := range strings.Lines(string(table)) {
		expression, want, _ := strings.Cut(line, "\t")
		assert.JSONEq(t, want, shown(t, it(expression)), expression)
	}
}

func TestNothingStandsInForAnUnknown(t *testing.T) {
	const declarations = "variable \"x\" {}\ndata \"d\" \"n\" { name = \"set\" }\n"
	for expression, want := range map[string]string{
		`try(var.x, 1)`: `"${var_x}"`, `try(var.x.a, 1)`: `"${var_x}"`, `can(var.x.a)`: `"${var_x}"`, `coalesce(var.x, 1)`: `"${var_x}"`,
		`lookup(var.x, "a", 1)`: `"${var_x}"`, `lookup({a = 2}, var.x, 1)`: `"${var_x}"`, `merge({a = 1}, var.x)`: `"${var_x}"`,
		`var.x ? 1 : 2`: `"${var_x}"`, `var.x == null`: `"${var_x}"`, `length(compact([var.x]))`: `"${var_x}"`,
		`length(flatten([var.x]))`: `"${var_x}"`, `[for v in [1] : v if var.x]`: `"${var_x}"`, `split(",", "a${var.x}")`: `"${var_x}"`,
		`try(data.d.n.other, 1)`: `"${data_d_n_other}"`, `timestamp()`: `"${timestamp}"`,
		`provider::aws::arn_parse("a")`:                  `"${provider__aws__arn_parse}"`,
		`try({a = 1}["k${var.x}"], 2)`:                   `"${var_x}"`,
		`try(yamldecode("a: 1\n${var.x}: 2").b, 3)`:      `"${var_x}"`,
		`lookup({"k${var.x}" = 1}, "kb", 2)`:             `"${var_x}"`,
		`length(toset([var.x, "a"]))`:                    `"${var_x}"`,
		`[var.x ? 1 : 1, var.x && false, data.d.n.name]`: `[1,false,"set"]`,

		`merge({a = var.x}, {b = 1})`:                    `{"a":"${var_x}","b":1}`,
		`format("%s %d", "a", var.x)`:                    `"a ${var_x}"`,
		`yamldecode("{a: ${var.x}, b: 1}")`:              `{"a":"${var_x}","b":1}`,
		`base64decode(base64encode("a ${data.d.n.id}"))`: `"a ${data_d_n_id}"`,
	} {
		assert.Equal(t, want, shown(t, declarations+it(expression)), expression)
	}
}

func TestVariablesTakeTheirTypes(t *testing.T) {
	const module = `
variable "groups" {
  type = map(object({ size = optional(number, 3), disk = optional(object({ gib = optional(string, 20) }), {}), zones = optional(set(string)) }))
}
variable "kept" { default = 1 }
variable "refilled" {
  default  = 1
  nullable = false
}
output "all" { value = [var.groups, var.kept, var.refilled] }`
	const call = `module "m" {
  source   = "./m"
  groups   = { a = { size = "5", other = 1, zones = ["b", "a", "b"] }, b = { size = null } }
  kept     = null
  refilled = null
}
`
	assert.JSONEq(t, `[{"a":{"size":5,"disk":{"gib":"20"},"zones":["a","b"]},"b":{"size":3,"disk":{"gib":"20"},"zones":null}},null,1]`,
		shown(t, call+it("module.m.all"), "m/main.tf", module))
}

func TestAnOverrideFileComesLast(t *testing.T) {
	assert.Equal(t, "2", shown(t, "variable \"x\" { default = 1 }\n"+it("var.x"), "a_override.tf", `variable "x" { default = 2 }`))
}

func TestEachLineOfATextKeepsItsPlace(t *testing.T) {
	e, v, err := evaluate("variable \"pods\" {\n default = 58\n}\n"+it(`base64encode(templatefile("t.yaml", {pods = var.pods}))`),
		"t.yaml", "a:\n  b: ${pods}\n  c: d\n")
	require.NoError(t, err)
	assert.Equal(t, []document.Place{{File: "t.yaml", Line: 1}, {File: "main.tf", Line: 2}, {File: "t.yaml", Line: 3}}, e.Export(v).Origin.Lines[:3])
}

func TestALargeModuleKeepsItsValuesAndTheirPlaces(t *testing.T) {
	padding := strings.Repeat("# é\n", maxKeptBytes/4)
	const resources = "resource \"a\" \"b\" { x = provider::p::f() }\nresource \"a\" \"c\" {\n x = 1\n y = 2\n}\n"
	e, v, err := evaluate(padding+resources+it("[a.c.x, a.c.y, a.b.x]"), "override.tf", `resource "a" "c" { y = 3 }`)
	require.NoError(t, err)
	x, y := e.Export(v).Children[0], e.Export(v).Children[1]
	assert.Equal(t, []string{"1", "3"}, []string{x.Text, y.Text})
	assert.Equal(t, document.Place{File: "main.tf", Line: maxKeptBytes/4 + 3}, x.Origin.At)

	var more []string
	for i := range 9 {
		more = append(more, fmt.Sprintf("%d.tf", i), strings.Repeat(" ", maxFileBytes))
	}
	_, _, err = evaluate(it("1"), more...)
	assert.EqualError(t, err, errModuleSize.Error())
}

// chain defines n locals, each from the one before.
func chain(n int, first, next string) string {
	source := "locals {\n l0 = " + first + "\n"
	for i := 1; i <= n; i++ {
		source += fmt.Sprintf(" l%d = %s\n", i, strings.ReplaceAll(next, "@", fmt.Sprintf("local.l%d", i-1)))
	}
	return source + fmt.Sprintf(" it = local.l%d\n}\n", n)
}

func TestLimits(t *testing.T) {
	for name, c := range map[string]struct {
		source string
		want   error
	}{
		"a text that doubles":   {chain(60, `"ab"`, `"${@}${@}"`), errSize},
		"a list that doubles":   {chain(60, `[1]`, `[@, @]`), errSize},
		"a long chain":          {chain(2000, `1`, `@`), errDepth},
		"loops within loops":    {it(`[for a in range(999) : length([for b in range(999) : length([for c in range(999) : 1])])]`), errSteps},
		"a product":             {it(`setproduct(range(999), range(999), range(999))`), errSteps},
		"replacing the nothing": {chain(9, `"abcdefgh"`, `replace(@, "", @)`), errSize},
		"brackets":              {it(strings.Repeat("(", 400_000)), errSyntax},
		"negations":             {it(strings.Repeat("!", 400_000)), errSyntax},
		"a large file":          {strings.Repeat("# comment\n", 110_000), errFileSize},
		"a module in itself":    {"module \"m\" { source = \"./\" }\noutput \"o\" { value = module.m.o }\n" + it("module.m.o"), errModules},
		"many instances":        {"resource \"a\" \"b\" { count = 1e9 }\n" + it("a.b"), errSteps},
	} {
		t.Run(name, func(t *testing.T) {
			_, _, err := evaluate(c.source)
			assert.EqualError(t, err, c.want.Error())
		})
	}
	for _, expression := range []string{`1e999999999`, `"1e999999999" + 1`, `format("%999999999d", 1)`, `indent(1e9, "\n")`, `pow(-1, 0.5)`, `local.it`} {
		_, v, err := evaluate(it(expression))
		require.NoError(t, err)
		assert.NotNil(t, v.why, expression)
	}
}

func FuzzExpression(f *testing.F) {
	table, err := os.ReadFile("testdata/expressions.tsv")
	require.NoError(f, err)
	for line := range strings.Lines(string(table)) {
		expression, _, _ := strings.Cut(line, "\t")
		f.Add(expression)
		f.Add(strings.NewReplacer(`"a"`, "var.x", "1", "var.secret").Replace(expression))
	}
	f.Fuzz(func(t *testing.T, expression string) {
		e, v, err := evaluate(it(expression), "v.tf", "variable \"secret\" {\n sensitive = true\n default = \"hun${\"ter\"}2\"\n}\n")
		if err == nil && !strings.Contains(expression, "hun") {
			assert.NotContains(t, fmt.Sprint(e.Export(v)), "hunter2")
		}
	})
}

func TestAnOutlineHoldsEveryItemThatMayExist(t *testing.T) {
	const x = "variable \"x\" {}\n"
	for expression, want := range map[string]string{
		`[for v in var.x : {a = 1, b = v}]`:                        `[{"a":1,"b":"${var_x}"}]`,
		`{for k, v in var.x : "n${k}" => 1}`:                       `{"n${var_x}":1}`,
		`[for v in [1, 2, 3] : v if v > 1 && var.x]`:               `[2,3]`,
		`[for i, v in [for v in [5, 6] : v if var.x] : i]`:         `["${var_x}","${var_x}"]`,
		`flatten([[1], [for v in var.x : [2]], var.x ? [3] : []])`: `[1,2,3]`,
		`merge([for v in var.x : {a = 1}]...)`:                     `{"a":1}`,
		`merge({a = 1}, var.x ? {b = 2} : {})`:                     `{"a":1,"b":2}`,
		`merge({a = 1}, var.x ? {a = 2} : {})`:                     ``,
		`concat([1], var.x)`:                                       ``,
		`var.x ? [1] : [2]`:                                        ``,
		`[for v in var.x : {}.missing]`:                            ``,
	} {
		e, v, err := evaluate(x + it(expression))
		require.NoError(t, err)
		require.True(t, v.isUnknown(), expression)
		require.Equal(t, want != "", v.hasOutline(), expression)
		if want != "" {
			b := textBuilder{scope: e.newScope(nil, nil)}
			b.addJSON(v.outline)
			assert.Equal(t, want, e.spell(b.out.String()), expression)
		}
	}
	for _, expression := range []string{
		`try((var.x ? {a = 1} : {}).a, 2)`, `lookup(var.x ? {a = 1} : {}, "a", 2)`, `concat(var.x ? [1] : [], [2])[0]`, `length(var.x ? [1] : [])`,
	} {
		assert.Equal(t, `"${var_x}"`, shown(t, x+it(expression)), expression)
	}
}
