package script

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
)

// variable is one assignment. A new one replaces it, so that shells can share it.
type variable struct {
	// values has one item, unless the variable is an array.
	values         []string
	at             finding.Location
	exported, used bool
}

type variables map[string]*variable

func (v *variable) text() string {
	if v == nil {
		return ""
	}
	return strings.Join(v.values, " ")
}

// exportAll is the variable that stands for set -a.
const exportAll = "-a"

func (sh *shell) set(name string, values ...string) {
	old := sh.variables[name]
	v := &variable{values: values, at: sh.at(), exported: old != nil && old.exported || sh.variables[exportAll] != nil}
	if sh.spend(len(values) + len(v.text())) {
		sh.variables[name] = v
	}
}

func (sh *shell) export(name string) {
	v := variable{values: []string{unset(name)}, at: sh.at()}
	if old := sh.variables[name]; old != nil {
		v = *old
	}
	v.exported = true
	sh.variables[name] = &v
}

func (sh *shell) restore(outer variables) {
	for name, v := range outer {
		sh.variables[name] = v
		if v == nil {
			delete(sh.variables, name)
		}
	}
}

func (sh *shell) assign(a *syntax.Assign) {
	name := a.Name.Value
	var values []string
	if a.Append && sh.variables[name] != nil {
		values = slices.Clone(sh.variables[name].values)
	}
	switch {
	case a.Index != nil:
		values = []string{hide(sh.variables[name].text() + sh.text(a.Value))}
	case a.Array != nil:
		for _, item := range a.Array.Elems {
			if item.Value != nil {
				values = append(values, sh.fields([]*syntax.Word{item.Value})...)
			}
		}
	case len(values) > 0:
		values[0] += sh.text(a.Value)
	default:
		values = []string{sh.text(a.Value)}
	}
	sh.set(name, values...)
}

func (sh *shell) declare(c *syntax.DeclClause) {
	exports := c.Variant.Value == "export"
	isLocal := sh.shadowed != nil && !exports && c.Variant.Value != "readonly"
	for _, a := range c.Args {
		if a.Name == nil {
			word := sh.text(a.Value)
			name, value, assigns := strings.Cut(word, "=")
			switch {
			case word == "-n" || word == "+x":
				sh.mayOverride("The script takes back an export, or makes one variable stand for another")
			case strings.HasPrefix(word, "-"):
				exports = exports || strings.Contains(word, "x")
				isLocal = isLocal && !strings.Contains(word, "g")
			case assigns && !hasPlaceholder(name):
				sh.set(name, value)
				sh.export(name)
			case hasPlaceholder(name):
				sh.mayOverride("The script sets variables whose names are computed")
			}
			continue
		}
		name := a.Name.Value
		if _, saved := sh.shadowed[name]; isLocal && !saved {
			sh.shadowed[name] = sh.variables[name]
			if a.Naked {
				sh.set(name, "")
			}
		}
		if !a.Naked {
			sh.assign(a)
		}
		if exports {
			sh.export(name)
		}
	}
}

// merge returns the variables after one of two branches. Either is nil if there is no such branch.
func (sh *shell) merge(a, b variables) variables {
	if a == nil {
		return b
	}
	if b == nil {
		return a
	}
	for name, v := range b {
		if a[name] == nil {
			a[name] = &variable{at: v.at, exported: v.exported, used: true}
		}
	}
	for name, x := range a {
		y := b[name]
		if x == y || !sh.spend(len(x.text())+len(y.text())) {
			continue
		}
		v := *x
		v.used = true
		v.exported = x.exported || y != nil && y.exported
		if len(y.text()) > len(x.text()) {
			v.values = y.values
		}
		if !sameSizing(x.text(), y.text()) || y != nil && x.exported != y.exported {
			v.values = strings.Fields(hide(x.text() + " " + y.text()))
		}
		a[name] = &v
	}
	return a
}

var flagWithValue = document.Pattern(`^--[\w-]+=`)

// sameSizing is true of values that differ at most in flags that have nothing to do with size.
func sameSizing(a, b string) bool {
	relevant := func(text string) []string {
		return slices.DeleteFunc(strings.Fields(text), func(word string) bool {
			return flagWithValue().MatchString(word) && Mention(word) == "" && !configFlag().MatchString(word)
		})
	}
	return a == b || slices.Equal(relevant(a), relevant(b))
}

// reportUnusedVariables reports those of bootstrap.sh's variables that never get to it.
func (sh *shell) reportUnusedVariables() {
	for _, name := range []string{extraArgsVariable, useMaxPodsVariable, localDisksVariable} {
		v := sh.variables[name]
		if v == nil || v.used || sh.gaveUp || Mention(v.text()) == "" && v.text() != "raid0" && v.text() != "false" {
			continue
		}
		sh.report(finding.SettingIgnored.At(v.at,
			"%s has no effect: bootstrap.sh sees it only if the same script exports it and then makes the call", name).
			Advise("Pass it as an argument of bootstrap.sh"))
	}
}
