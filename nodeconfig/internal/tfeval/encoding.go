package tfeval

import (
	"encoding/base64"
	"encoding/json"
	"math"
	"math/big"
	"net/netip"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
)

func base64Encode(s *scope, args []*Value) *Value {
	plain := args[0]
	v := text(base64.StdEncoding.EncodeToString([]byte(plain.text)))
	if plain.why != nil {
		v = plain.derived()
	} else if !plain.isScalar() {
		return s.fail("base64encode takes a text")
	}
	v.plain = plain
	v.at = plain.at
	v.isFilled = plain.isFilled
	v.size += plain.size
	v.depth = plain.depth + 1
	return v
}

// base64Gzip gives no text, since the bytes depend on the compressor.
func base64Gzip(_ *scope, args []*Value) *Value {
	v := unknown("base64gzip()", givePlan)
	v.plain, v.isFilled, v.size, v.depth = args[0], true, args[0].size, args[0].depth+1
	return v
}

func base64Decode(s *scope, args []*Value) *Value {
	if v := args[0]; v.plain != nil {
		return v.plain
	} else if v.why != nil {
		return v.derived()
	}
	decoded, err := base64.StdEncoding.DecodeString(args[0].text)
	if err != nil {
		return s.fail("base64decode takes base64")
	}
	return text(string(decoded))
}

func quoted(s string) string {
	encoded, _ := json.Marshal(s) // a string cannot fail
	return string(encoded)
}

// addJSON writes an unknown value as a text that is its marker.
func (b *textBuilder) addJSON(v *Value) {
	b.noteObject(v)
	switch v.kind {
	case document.Unknown:
		b.add(text(quoted(b.markerOf(v.why))).placed(v.at))
	case document.String:
		b.add(text(quoted(v.text)).placed(v.at))
	case document.Null:
		b.literal("null")
	case document.List, document.Map:
		brackets := "[]"
		if v.kind == document.Map {
			brackets = "{}"
		}
		b.literal(brackets[:1])
		for i, item := range v.items {
			if i > 0 {
				b.literal(",")
			}
			if v.kind == document.Map {
				b.literal(quoted(v.keys[i]) + ":")
			}
			b.addJSON(item)
		}
		b.literal(brackets[1:])
	default:
		b.add(v)
	}
}

func jsonEncode(s *scope, args []*Value) *Value {
	if args[0].isUnknown() {
		return args[0].derived()
	}
	b := textBuilder{scope: s}
	b.addJSON(args[0])
	b.lines = nil // all is on one
	return b.value().placed(args[0].at)
}

// addYAML gives each value a line of its own, with its place. It starts where the indentation has been written.
func (b *textBuilder) addYAML(v *Value, indentation string) {
	b.noteObject(v)
	if len(v.items) == 0 {
		b.addScalar(v, indentation)
	}
	for i, item := range v.items {
		if i > 0 {
			b.literal(indentation)
		}
		lead, inner := "- ", indentation+"  "
		if v.kind == document.Map && len(item.items) == 0 {
			lead = quoted(v.keys[i]) + ": "
		} else if v.kind == document.Map {
			if item.kind == document.List {
				inner = indentation
			}
			lead = quoted(v.keys[i]) + ":\n"
		}
		b.add(text(lead).placed(item.at))
		if strings.HasSuffix(lead, "\n") {
			b.literal(inner)
		}
		b.addYAML(item, inner)
	}
}

func (b *textBuilder) addScalar(v *Value, indentation string) {
	body, isLines := strings.CutSuffix(v.text, "\n")
	isPlain := !strings.ContainsFunc(body, func(r rune) bool { return r != '\n' && !strconv.IsPrint(r) })
	if !isLines || !isPlain || body == "" || body != strings.TrimSpace(body) || indentation == "" {
		b.addJSON(v)
	} else {
		b.literal("|\n" + indentation)
		b.add(b.edited(v, strings.ReplaceAll(body, "\n", "\n"+indentation)+"\n"))
		return
	}
	b.literal("\n")
}

func yamlEncode(s *scope, args []*Value) *Value {
	if args[0].isUnknown() {
		return args[0].derived()
	}
	b := textBuilder{scope: s}
	b.addYAML(args[0], "")
	return b.value().placed(args[0].at)
}

// decode reads YAML, and so JSON too.
func decode(s *scope, args []*Value) *Value {
	from := args[0]
	origin := &document.Origin{At: from.at, Lines: from.lines}
	whole := document.Root(document.Value{Kind: document.String, Text: from.text, Origin: origin}, document.NewSource("", finding.Location{}))
	documents, err := document.Parse(whole.Embedded())
	switch {
	case err != nil && from.why != nil:
		return from.derived()
	case err != nil || len(documents) > 1:
		return s.fail("a text is not one document of YAML or JSON")
	case len(documents) == 0:
		return null()
	}
	return s.fromDocument(documents[0])
}

func decodeEach(s *scope, args []*Value) *Value {
	var objects []*Value
	for _, part := range s.documents("documents", args[0]).items {
		if object := s.apply("yamldecode", []*Value{part}); !object.IsNull() {
			objects = append(objects, object)
		}
	}
	return list(objects...)
}

// olderBooleans are those of YAML 1.1, which Terraform reads.
var olderBooleans = map[string]bool{
	"y": true, "yes": true, "on": true, "true": true, "n": false, "no": false, "off": false, "false": false,
}

func (s *scope) fromDocument(n document.Node) *Value {
	s.spend(1)
	v := s.edited(text(""), n.Text())
	switch truth, isBoolean := olderBooleans[strings.ToLower(n.Text())]; {
	case n.Kind() == document.Map:
		entries := map[string]*Value{}
		for _, field := range n.Fields() {
			entries[field.Key()] = s.fromDocument(field)
		}
		v = object(entries)
		v.isDecoded = true
	case n.Kind() == document.List:
		var items []*Value
		for _, item := range n.Items() {
			items = append(items, s.fromDocument(item))
		}
		v = list(items...)
	case n.Kind() == document.Number:
		if whole, err := strconv.ParseInt(n.Text(), 0, 32); err == nil {
			v = number(int(whole))
		} else {
			v = s.convertScalar(v, cty.Number)
		}
	case isBoolean && (n.Kind() == document.Bool || !n.Quoted()):
		v = boolean(truth)
	case n.Kind() == document.Unknown:
		v = s.fail("a text is still a template")
	case !n.Present():
		v = null()
	}
	return v.placed(document.Place{File: n.Location().File, Line: n.Location().Line})
}

func cidrSubnet(s *scope, args []*Value) *Value {
	bits, err := strconv.Atoi(args[1].text)
	prefix, fits := nthPart(args[0].text, args[2].text, func(whole netip.Prefix) int { return whole.Bits() + bits })
	if err != nil || !fits {
		return s.fail("the block of cidrsubnet has no such part")
	}
	return text(prefix.String())
}

// cidrSubnets gives each subnet the first block of its size after the one before.
func cidrSubnets(s *scope, args []*Value) *Value {
	var subnets []*Value
	taken := 0.0 // a share of the whole, and exact for as many bits as cidrsubnets allows
	for _, bits := range args[1:] {
		n, _ := strconv.Atoi(bits.text) // cidrSubnet reports it
		index := math.Ceil(math.Ldexp(taken, n))
		taken = math.Ldexp(index+1, -n)
		subnets = append(subnets, cidrSubnet(s, []*Value{args[0], bits, number(int(index))}))
	}
	return list(subnets...)
}

func cidrHost(s *scope, args []*Value) *Value {
	prefix, fits := nthPart(args[0].text, args[1].text, func(whole netip.Prefix) int { return whole.Addr().BitLen() })
	if !fits {
		return s.fail("the block of cidrhost has no such address")
	}
	return text(prefix.Addr().String())
}

// nthPart divides a block into parts with a longer prefix. A negative index counts from the end.
func nthPart(block, index string, bitsOf func(netip.Prefix) int) (part netip.Prefix, fits bool) {
	whole, err := netip.ParsePrefix(block)
	n, indexErr := strconv.ParseInt(index, 10, 64)
	bits, length := bitsOf(whole), whole.Addr().BitLen()
	if err != nil || indexErr != nil || bits < whole.Bits() || bits > length {
		return part, false
	}
	offset, count := big.NewInt(n), new(big.Int).Lsh(big.NewInt(1), uint(bits-whole.Bits()))
	if n < 0 {
		offset.Add(offset, count)
	}
	if offset.Sign() < 0 || offset.Cmp(count) >= 0 {
		return part, false
	}
	bytes := whole.Masked().Addr().AsSlice()
	offset.Lsh(offset, uint(length-bits)).Add(offset, new(big.Int).SetBytes(bytes))
	address, _ := netip.AddrFromSlice(offset.FillBytes(bytes))
	return netip.PrefixFrom(address, bits), true
}
