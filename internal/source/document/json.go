package document

import (
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"
)

// isJSON is true of JSON objects or arrays, one after another. What only starts like them may be YAML.
func isJSON(content string) bool {
	if start := strings.TrimSpace(content); !strings.HasPrefix(start, "{") && !strings.HasPrefix(start, "[") {
		return false
	}
	for decoder := json.NewDecoder(strings.NewReader(content)); ; {
		if err := decoder.Decode(new(json.RawMessage)); err != nil {
			return errors.Is(err, io.EOF)
		}
	}
}

// jsonParser goes token by token, which keeps the order, the lines and repeated keys.
type jsonParser struct {
	*json.Decoder
	src Source
	// line is that of the byte at counted.
	line, counted int
}

func parseJSON(src Source) ([]Value, error) {
	p := jsonParser{Decoder: json.NewDecoder(strings.NewReader(src.Text)), src: src, line: 1}
	p.UseNumber()
	var values []Value
	for p.More() {
		value, err := p.value(0)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

func (p *jsonParser) next() json.Token {
	token, _ := p.Token() // isJSON has found the text valid
	offset := int(p.InputOffset())
	p.line, p.counted = p.line+strings.Count(p.src.Text[p.counted:offset], "\n"), offset
	return token
}

func (p *jsonParser) value(depth int) (Value, error) {
	token := p.next()
	value := Value{Kind: Null, Line: p.line}
	err := p.src.budget.spend(0, depth)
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
	var object entries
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
	if p.next(); isObject {
		parent.Kind, parent.Children = Map, object.values
	}
	return nil
}
