package tfeval

import (
	"math/big"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/nodesize/nodesize/internal/source/document"
)

// library holds the functions that cty has. Their results have no places of their own, and are known only if all arguments are.
var library = map[string]function.Function{
	"abs": stdlib.AbsoluteFunc, "ceil": stdlib.CeilFunc, "floor": stdlib.FloorFunc, "log": stdlib.LogFunc, "pow": stdlib.PowFunc,
	"max": stdlib.MaxFunc, "min": stdlib.MinFunc, "signum": stdlib.SignumFunc,
	"parseint": stdlib.ParseIntFunc, "range": stdlib.RangeFunc,
	"lower": stdlib.LowerFunc, "upper": stdlib.UpperFunc, "title": stdlib.TitleFunc,
	"strrev": stdlib.ReverseFunc, "substr": stdlib.SubstrFunc,
	"trim": stdlib.TrimFunc, "trimprefix": stdlib.TrimPrefixFunc, "trimsuffix": stdlib.TrimSuffixFunc, "split": stdlib.SplitFunc,
	"regex": stdlib.RegexFunc, "regexall": stdlib.RegexAllFunc,
	"regexreplace": stdlib.RegexReplaceFunc, "format": stdlib.FormatFunc,
	"strlen": stdlib.StrlenFunc, "sort": stdlib.SortFunc, "chunklist": stdlib.ChunklistFunc, "csvdecode": stdlib.CSVDecodeFunc,
}

func (s *scope) callLibrary(name string, args []*Value) *Value {
	return s.callFunction(library[name], args)
}

// hugeNumber is a text that would take minutes to write out once it is taken for a number.
var hugeNumber = document.Pattern(`^[-+]?[\d.]+[eEpP][-+]?\d{4}`)

// callFunction converts the arguments as HCL would.
func (s *scope) callFunction(f function.Function, args []*Value) *Value {
	const stepsPerValue = 30 // cty is that much slower
	if !s.spend(stepsPerValue * list(args...).size) {
		return s.exhausted()
	}
	if open := firstUnknown(args...); open != nil {
		return open.derived()
	}
	parameters, converted := f.Params(), make([]cty.Value, len(args))
	for i, arg := range args {
		parameter := f.VarParam()
		if i < len(parameters) {
			parameter = &parameters[i]
		}
		if parameter == nil {
			return s.fail("a function has too many arguments")
		}
		var err error
		if converted[i], err = convert.Convert(toCty(arg), parameter.Type); err != nil {
			return s.fail("an argument has the wrong type")
		}
	}
	result, err := f.Call(converted)
	if err != nil {
		return s.fail("a function refuses its arguments")
	}
	v := s.fromCty(result)
	s.spend(stepsPerValue * v.size)
	return v
}

func toCty(v *Value) cty.Value {
	items, entries := make([]cty.Value, len(v.items)), map[string]cty.Value{}
	for i, item := range v.items {
		items[i] = toCty(item)
		if v.kind == document.Map {
			entries[v.keys[i]] = items[i]
		}
	}
	switch v.kind {
	case document.Map:
		return cty.ObjectVal(entries)
	case document.List:
		return cty.TupleVal(items)
	case document.Bool:
		return cty.BoolVal(v.isTrue())
	case document.Number:
		return cty.MustParseNumberVal(v.text)
	case document.String:
		if !hugeNumber().MatchString(v.text) {
			return cty.StringVal(v.text)
		}
	default:
	}
	return cty.NullVal(cty.DynamicPseudoType)
}

func (s *scope) fromCty(v cty.Value) *Value {
	switch t := v.Type(); {
	case !s.spend(1):
		return s.exhausted()
	case !v.IsKnown():
		return s.fail("a result is not defined")
	case v.IsNull():
		return null()
	case t == cty.String:
		return text(v.AsString())
	case t == cty.Bool:
		return boolean(v.True())
	case t == cty.Number:
		return s.fromFloat(v.AsBigFloat())
	case t.IsObjectType() || t.IsMapType():
		entries := map[string]*Value{}
		for key, item := range v.AsValueMap() {
			entries[key] = s.fromCty(item)
		}
		return object(entries)
	}
	var items []*Value
	for _, item := range v.AsValueSlice() {
		items = append(items, s.fromCty(item))
	}
	return list(items...)
}

func (s *scope) fromFloat(f *big.Float) *Value {
	const largestExponent, stepsPerFraction = 1000, 100
	if whole, accuracy := f.Int64(); accuracy == big.Exact {
		return &Value{kind: document.Number, text: strconv.FormatInt(whole, 10)}
	}
	if exponent := f.MantExp(nil); f.IsInf() || max(exponent, -exponent) > largestExponent {
		return s.fail("a number is out of range")
	}
	s.spend(stepsPerFraction)
	return &Value{kind: document.Number, text: f.Text('f', -1)}
}

// convert gives a value a variable's type, and the defaults of its optional attributes. Each part keeps its place.
func (s *scope) convert(v *Value, t cty.Type, defaults *typeexpr.Defaults) *Value {
	if defaults == nil {
		defaults = &typeexpr.Defaults{}
	}
	switch isMap := t.IsObjectType() || t.IsMapType(); {
	case v.hasOutline():
		return v.outlined(s.newScope(s.module, s.names).convert(v.outline, t, defaults))
	case v.IsNull() || v.isUnknown() || t == cty.DynamicPseudoType || !s.spend(1):
		return v
	case t.IsPrimitiveType():
		return s.convertScalar(v, t).placed(v.at)
	case !v.isCollection() || isMap != (v.kind == document.Map), t.IsTupleType() && t.Length() != len(v.items):
		return s.fail("a value is not of the variable's type").placed(v.at)
	case t.IsObjectType():
		entries := map[string]*Value{}
		for name, attribute := range t.AttributeTypes() {
			given := v.entry(name)
			if fallback, has := defaults.DefaultValues[name]; has && (given == nil || given.IsNull()) {
				given = s.fromCty(fallback)
			} else if given == nil {
				given = null()
			}
			entries[name] = s.convert(given, attribute, defaults.Children[name])
		}
		s.spend(len(entries))
		return object(entries).placed(v.at)
	}
	// Scalars of any type are all made texts if one is.
	hasText := slices.ContainsFunc(v.items, func(item *Value) bool { return item.kind == document.String })
	items := make([]*Value, len(v.items))
	for i, item := range v.items {
		switch {
		case t.IsTupleType():
			items[i] = s.convert(item, t.TupleElementType(i), defaults.Children[strconv.Itoa(i)])
		case t.ElementType() == cty.DynamicPseudoType && hasText && item.isScalar():
			items[i] = s.convert(item, cty.String, nil)
		default:
			items[i] = s.convert(item, t.ElementType(), defaults.Children[""])
		}
	}
	out := list(items...)
	out.kind, out.keys, out.openKey = v.kind, v.keys, v.openKey
	if t.IsSetType() && s.spend(out.size) {
		out = setOf(items)
	}
	out.isTyped = !t.IsTupleType()
	return out.placed(v.at)
}

func (s *scope) convertScalar(v *Value, t cty.Type) *Value {
	switch {
	case v.kind == document.String && t == cty.String, v.kind == document.Number && t == cty.Number:
		return v
	case v.why != nil:
		return v.derived()
	case v.isScalar():
		if converted, err := convert.Convert(toCty(v), t); err == nil {
			return s.fromCty(converted)
		}
	}
	return s.fail("a value is not of the type " + t.FriendlyName())
}
