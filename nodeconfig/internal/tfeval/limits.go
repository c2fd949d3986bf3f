package tfeval

import (
	"cmp"
	"errors"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/nodesize/nodesize/internal/source/document"
)

// MaxFileBytes is the most that a file of source, or one that it reads, may hold.
const MaxFileBytes = 1 << 20

const (
	maxModuleBytes = 8 << 20
	// maxKeptBytes is how much of a module is kept wholly parsed.
	maxKeptBytes = 256 << 10

	// A step is an expression, a value that is looked at, or bytesPerStep of text.
	maxSteps           = 5_000_000
	bytesPerStep       = 16
	stepsPerParsedByte = 1
	stepsPerInstance   = 100

	maxDepth   = 1000
	maxNesting = 100
	maxSize    = 500_000
	// maxOperators bounds how deep the parser can go without a bracket.
	maxOperators = 10_000

	errSteps      = document.LimitError("evaluating it takes more than the limit of 5000000 steps")
	errDepth      = document.LimitError("its expressions lead through more than the limit of 1000 others")
	errSize       = document.LimitError("a value is beyond the limit of 500000 parts or 100 levels")
	errModules    = document.LimitError("its modules are nested beyond the limit of 100 levels")
	errFileSize   = document.LimitError("it is larger than the limit of 1 MiB")
	errModuleSize = document.LimitError("its folder has more than the limit of 8 MiB of source")
	errSyntax     = document.LimitError("it is beyond the limit of 100 nested brackets or 10000 operators")
)

// spend is false once a limit has been passed.
func (e *Evaluation) spend(steps int) bool {
	if e.steps += steps; e.steps > maxSteps {
		e.stop(errSteps)
	}
	return e.err == nil
}

func (e *Evaluation) stop(err error) {
	if e.err == nil {
		e.err = err
	}
}

func (e *Evaluation) exhausted() *Value { return unknown("A value past a limit", givePlan) }

// Steps returns how many have been taken.
func (e *Evaluation) Steps() int { return e.steps }

// Err returns the limit that was passed, after which no result means anything.
func (e *Evaluation) Err() error { return e.err }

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
	hclsyntax.TokenOParen: hclsyntax.TokenCParen, hclsyntax.TokenOBrack: hclsyntax.TokenCBrack, hclsyntax.TokenOBrace: hclsyntax.TokenCBrace,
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
