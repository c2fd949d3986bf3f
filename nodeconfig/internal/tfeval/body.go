package tfeval

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

func (s *scope) argument(body *hclsyntax.Body, name string) *Value {
	if a := body.Attributes[name]; a != nil {
		return s.evaluate(a.Expr)
	}
	s.spend(len(body.Blocks))
	var items []*Value
	for _, b := range body.Blocks {
		switch {
		case blockName(b) != name:
		case b.Type != "dynamic":
			items = append(items, s.body(b.Body).placed(s.place(b.TypeRange)))
		default:
			made := s.dynamic(b)
			if made.isUnknown() {
				return made
			}
			items = append(items, made.items...)
		}
	}
	if items == nil {
		return null()
	}
	return list(items...).placed(items[0].at)
}

func (s *scope) dynamic(b *hclsyntax.Block) *Value {
	each, iterator := s.argument(b.Body, "for_each"), blockName(b)
	if !each.isCollection() {
		return cmp.Or(firstUnknown(each), s.fail("for_each takes a list or a map")).derived()
	}
	if a := b.Body.Attributes["iterator"]; a != nil {
		iterator = hcl.ExprAsKeyword(a.Expr)
	}
	var items []*Value
	for i, item := range each.items {
		entry := object(map[string]*Value{"key": s.withUnknowns(each.keyAt(i)), "value": item})
		for _, content := range s.with(iterator, entry).argument(b.Body, "content").items {
			items = append(items, content.placed(item.at))
		}
	}
	return list(items...)
}

// metaArguments are Terraform's own, and hold no values of the resource's.
var metaArguments = []string{"depends_on", "provider", "providers", "lifecycle", "count", "for_each"}

func (s *scope) body(body *hclsyntax.Body) *Value {
	entries := map[string]*Value{}
	add := func(name string) {
		if entries[name] == nil && (s.module == nil || !slices.Contains(metaArguments, name)) && s.spend(1) {
			entries[name] = s.argument(body, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		add(name)
	}
	for _, b := range body.Blocks {
		add(blockName(b))
	}
	return object(entries)
}
