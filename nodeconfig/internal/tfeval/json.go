package tfeval

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
)

// This file turns Terraform's syntax for JSON into the tree of its own syntax, so that one evaluator serves both.

// nestedBlocks names the blocks in resources that are read. JSON does not tell a block from a map: only a provider's schema does.
var nestedBlocks = strings.Fields(`lifecycle dynamic content filter part set set_sensitive tag taint scaling_config launch_template
	mixed_instances_policy launch_template_specification override block_device_mappings ebs ebs_block_device root_block_device
	network_interfaces tag_specifications`)

// references names the arguments whose texts are expressions, and not templates.
var references = []string{"depends_on", "provider", "providers", "ignore_changes", "iterator"}

// jsonReader keeps the first fault.
type jsonReader struct{ err error }

func parseJSON(src document.Source) (*hclsyntax.Body, error) {
	documents, err := document.Parse(src)
	if syntax, ok := errors.AsType[*document.SyntaxError](err); ok {
		return nil, &FileError{syntax.At, err}
	}
	if err != nil || len(documents) != 1 || documents[0].Kind() != document.Map {
		return nil, &FileError{finding.Location{File: src.File}, cmp.Or(err, errNoObject)}
	}
	var r jsonReader
	body := &hclsyntax.Body{}
	for _, field := range documents[0].Fields() {
		body.Blocks = append(body.Blocks, r.blocks(field.Key(), blockPrefixes[field.Key()].labels, nil, field)...)
	}
	return body, r.err
}

func spanOf(n document.Node) hcl.Range {
	at := hcl.Pos{Line: n.Location().Line}
	return hcl.Range{Filename: n.Location().File, Start: at, End: at}
}

// blocks takes one level of keys for each label. At any level, a list stands for several.
func (r *jsonReader) blocks(blockType string, labelCount int, labels []string, n document.Node) (all []*hclsyntax.Block) {
	switch {
	case n.Kind() == document.List:
		for _, item := range n.Items() {
			all = append(all, r.blocks(blockType, labelCount, labels, item)...)
		}
	case n.Kind() != document.Map:
	case len(labels) < labelCount:
		for _, field := range n.Fields() {
			all = append(all, r.blocks(blockType, labelCount, append(slices.Clip(labels), field.Key()), field)...)
		}
	default:
		all = append(all, &hclsyntax.Block{Type: blockType, Labels: labels, Body: r.body(blockType, n), TypeRange: spanOf(n)})
	}
	return all
}

func (r *jsonReader) body(blockType string, n document.Node) *hclsyntax.Body {
	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}}
	nests := blockType == "resource" || blockType == "data" || slices.Contains(nestedBlocks, blockType)
	for _, field := range n.Fields() {
		name, read := field.Key(), r.template
		switch {
		case name == "//": // a comment
			continue
		case nests && name == "dynamic":
			body.Blocks = append(body.Blocks, r.blocks(name, 1, nil, field)...)
			continue
		case nests && slices.Contains(nestedBlocks, name) && !field.IsScalar():
			body.Blocks = append(body.Blocks, r.blocks(name, 0, nil, field)...)
			continue
		case blockType == "variable" && name != "type":
			read = literal
		case blockType == "variable", blockType != "locals" && slices.Contains(references, name):
			read = r.reference
		}
		body.Attributes[name] = &hclsyntax.Attribute{Name: name, Expr: expressionOf(field, read), SrcRange: spanOf(field)}
	}
	return body
}

func expressionOf(n document.Node, read func(text string, span hcl.Range) hclsyntax.Expression) hclsyntax.Expression {
	span, value := spanOf(n), cty.NullVal(cty.DynamicPseudoType)
	switch n.Kind() {
	case document.Map:
		x := &hclsyntax.ObjectConsExpr{SrcRange: span, OpenRange: span}
		for _, field := range n.Fields() {
			x.Items = append(x.Items, hclsyntax.ObjectConsItem{
				KeyExpr: read(field.Key(), spanOf(field)), ValueExpr: expressionOf(field, read),
			})
		}
		return x
	case document.List:
		x := &hclsyntax.TupleConsExpr{SrcRange: span, OpenRange: span}
		for _, item := range n.Items() {
			x.Exprs = append(x.Exprs, expressionOf(item, read))
		}
		return x
	case document.String:
		return read(n.Text(), span)
	case document.Bool:
		value = cty.BoolVal(n.Text() == "true")
	case document.Number:
		if number, err := cty.ParseNumberVal(n.Text()); err == nil {
			value = number
		}
	default:
	}
	return &hclsyntax.LiteralValueExpr{Val: value, SrcRange: span}
}

func literal(text string, span hcl.Range) hclsyntax.Expression {
	return &hclsyntax.LiteralValueExpr{Val: cty.StringVal(text), SrcRange: span}
}

func (r *jsonReader) template(text string, span hcl.Range) hclsyntax.Expression {
	if !strings.Contains(text, "{") {
		return literal(text, span)
	}
	// All the text's lines are on one of the file, so only the whole has a place.
	return &hclsyntax.TemplateWrapExpr{Wrapped: r.parse(text, span, hclsyntax.LexTemplate, hclsyntax.ParseTemplate), SrcRange: span}
}

func (r *jsonReader) reference(text string, span hcl.Range) hclsyntax.Expression {
	return r.parse(text, span, hclsyntax.LexExpression, hclsyntax.ParseExpression)
}

func (r *jsonReader) parse(text string, span hcl.Range, lex parser[hclsyntax.Tokens], parse parser[hclsyntax.Expression]) hclsyntax.Expression {
	x, _, err := parseWith(text, "", hcl.InitialPos, lex, parse)
	if err == nil {
		return x
	}
	if r.err == nil {
		r.err = &FileError{finding.Location{File: span.Filename, Line: span.Start.Line}, err}
	}
	return literal("", span)
}
