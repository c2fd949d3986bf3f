package document

import (
	"bytes"
	"encoding/json"
	"strconv"
)

// jsonParser goes token by token, which keeps the order, the lines and repeated keys.
type jsonParser struct {
	*json.Decoder
	text   []byte
	budget *budget
	// line is that of the byte at counted.
	line, counted int
}

// parseJSON takes one valid value, which starts on the given line.
func parseJSON(text []byte, line int, b *budget) (Value, error) {
	p := jsonParser{Decoder: json.NewDecoder(bytes.NewReader(text)), text: text, budget: b, line: line}
	p.UseNumber()
	return p.value(0)
}

func (p *jsonParser) next() json.Token {
	token, _ := p.Token() // the text is valid
	offset := int(p.InputOffset())
	p.line, p.counted = p.line+bytes.Count(p.text[p.counted:offset], []byte("\n")), offset
	return token
}

func (p *jsonParser) value(depth int) (Value, error) {
	token := p.next()
	value := Value{Kind: Null, Line: p.line}
	err := p.budget.spend(0, depth)
	switch token := token.(type) {
	case string:
		value.Kind, value.Text, value.quoted = String, token, true
	case json.Number:
		value.Kind, value.Text = Number, token.String()
	case bool:
		value.Kind, value.Text = Bool, strconv.FormatBool(token)
	case json.Delim:
		if err == nil {
			err = p.children(&value, token == '{', depth)
		}
	}
	return value, err
}

func (p *jsonParser) children(parent *Value, isObject bool, depth int) error {
	object := entries{limit: p.budget.keys}
	for parent.Kind = List; p.More(); {
		var key string
		if isObject {
			key, _ = p.next().(string)
		}
		keyLine := p.line
		child, err := p.value(depth + 1)
		if err == nil && isObject {
			child.Key, child.Line = key, keyLine
			err = object.set(child)
		} else {
			parent.Children = append(parent.Children, child)
		}
		if err != nil {
			return err
		}
	}
	p.next()
	if isObject {
		parent.Kind, parent.Children = Map, object.values
	}
	return nil
}
