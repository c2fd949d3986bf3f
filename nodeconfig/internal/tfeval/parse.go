package tfeval

import (
	"cmp"
	"errors"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/nodesize/nodesize/internal/source/document"
)

var providerFunction = document.Pattern(`\bprovider::(\w+)::`)

type parser[T any] func(content []byte, file string, start hcl.Pos) (T, hcl.Diagnostics)

// parseWith refuses a text that would overflow the parser's stack. It respells providers' functions, which this release
// of the parser lacks: later ones would raise the versions of other modules in every program that imports this one.
// Of a fault it gives the line and the summary, which quotes nothing.
func parseWith[T any](source, file string, start hcl.Pos, lex parser[hclsyntax.Tokens], parse parser[T]) (tree T, line int, err error) {
	if strings.Contains(source, "provider::") {
		source = providerFunction().ReplaceAllString(source, "provider__${1}__")
	}
	// So few of these cannot nest deeply enough to harm, and lexing costs as much as parsing.
	const harmless = 2000
	count := 0
	for _, c := range "([{!-?*" {
		count += strings.Count(source, string(c))
	}
	content := []byte(source)
	if count > harmless {
		if tokens, _ := lex(content, "", hcl.InitialPos); isTooDeep(tokens) {
			return tree, 0, errSyntax
		}
	}
	tree, problems := parse(content, file, start)
	if problems.HasErrors() {
		return tree, cmp.Or(problems[0].Subject, &hcl.Range{}).Start.Line, errors.New("it does not parse: " + strings.ToLower(problems[0].Summary))
	}
	return tree, 0, nil
}

var closers = map[hclsyntax.TokenType]hclsyntax.TokenType{
	hclsyntax.TokenOParen:         hclsyntax.TokenCParen,
	hclsyntax.TokenOBrack:         hclsyntax.TokenCBrack,
	hclsyntax.TokenOBrace:         hclsyntax.TokenCBrace,
	hclsyntax.TokenTemplateInterp: hclsyntax.TokenTemplateSeqEnd, hclsyntax.TokenTemplateControl: hclsyntax.TokenTemplateSeqEnd,
}

func isTooDeep(tokens hclsyntax.Tokens) bool {
	var awaited []hclsyntax.TokenType
	operators := 0
	for _, token := range tokens {
		if closer, opens := closers[token.Type]; opens {
			awaited = append(awaited, closer)
		} else if len(awaited) > 0 && token.Type == awaited[len(awaited)-1] {
			awaited = awaited[:len(awaited)-1]
		}
		switch token.Type {
		case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenQuestion, hclsyntax.TokenStar, hclsyntax.TokenTemplateControl:
			operators++
		default:
		}
		if len(awaited) > maxNesting || operators > maxOperators {
			return true
		}
	}
	return false
}
