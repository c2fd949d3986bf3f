package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
)

const jsonSpace = " \t\r\n"

var quotedKey = Pattern(`^[\s\[]*\{\s*"`)

// startsJSON is true of an object or an array in JSON. What only starts like one may be YAML.
func (s *stream) startsJSON(afterJSON bool) bool {
	start := bytes.TrimLeft(s.peek(4096), jsonSpace)
	if len(start) == 0 || start[0] != '{' && start[0] != '[' {
		return false
	}
	ahead := s.peek(batchBytes)
	if quotedKey().Match(start) && (afterJSON || len(ahead) == batchBytes && !bytes.Contains(ahead, []byte("\n---"))) {
		return true
	}
	_, broken := errors.AsType[*json.SyntaxError](json.NewDecoder(bytes.NewReader(ahead)).Decode(new(struct{})))
	return !broken
}

func (s *stream) readJSON() {
	s.nextJSONByte()
	line := s.line
	switch {
	case s.readJSONValue(nil, 0):
	case s.nextJSONByte() == 0:
		s.incomplete(line, CutJSON)
	default:
		s.emit(nil, &SyntaxError{At: s.src.At(s.line), Format: "json", Line: s.line, Reason: brokenJSON})
		s.stop() // there is no telling where the next document starts
	}
}

// readJSONValue gives one value, or the items of a list. It reports whether it came to the value's end.
func (s *stream) readJSONValue(parent *list, depth int) bool {
	s.oversized, s.refused = false, false
	d := &Document{Closed: true, stream: s, line: s.line}
	ahead := s.peek(batchBytes)
	isArray := bytes.HasPrefix(ahead, []byte("["))
	var end jsonEnd
	d.json, end = s.scanJSON(0, s.splitsLists && depth < maxDepth && (parent == nil || !isArray))
	if end != itemsStart {
		parent.place(d)
		if end == valueEnd && !s.oversized && (parent != nil && parent.kind != "" || s.matters(d.json)) {
			s.emit(d, nil)
		}
		return end == valueEnd
	}
	items := &list{}
	if !isArray {
		items.path, items.kind = join(parent.place(d).path, "items"), jsonListKind(ahead, d.json)
	}
	if !s.readJSONItems(items, depth+1) {
		return false
	}
	d.json = append(d.json, ']')
	if !isArray {
		s.oversized, s.refused = false, false
		tail, end := s.scanJSON(1, false)
		d.json = append(d.json, tail...)
		if end != valueEnd || s.oversized {
			return end == valueEnd
		}
	}
	s.endList(d, true)
	return true
}

// jsonListKind finds the kind before the items, or after them in a list that is short enough to be seen whole.
func jsonListKind(ahead, head []byte) string {
	var fields listFields
	_ = json.Unmarshal(slices.Concat(head, []byte("]}")), &fields) // a fault comes up at the list's end
	if fields.Kind == "" {
		_ = json.NewDecoder(bytes.NewReader(ahead)).Decode(&fields)
	}
	return string(fields.Kind)
}

func (s *stream) readJSONItems(items *list, depth int) bool {
	for s.nextJSONByte() != ']' {
		if items.count > 0 && (s.nextJSONByte() != ',' || len(s.take(1)) == 0) {
			return false
		}
		if next := s.nextJSONByte(); next == ',' || next == ']' || next == '}' || !s.readJSONValue(items, depth) {
			return false
		}
	}
	s.take(1)
	return true
}

// nextJSONByte skips space, and returns the byte after it without taking it, or 0 at the end.
func (s *stream) nextJSONByte() byte {
	for skipped := 0; len(s.peek(1)) > 0; {
		skipped += len(s.take(len(s.unread) - len(bytes.TrimLeft(s.unread, jsonSpace))))
		if len(s.unread) > 0 {
			return s.unread[0]
		}
		if skipped > MaxBytes {
			return ' '
		}
	}
	return 0
}

// jsonStructure marks the few bytes that scanning looks at.
var jsonStructure = [256]bool{'"': true, '\\': true, ',': true, '{': true, '}': true, '[': true, ']': true}

// jsonEnd is where scanning stopped.
type jsonEnd int

const (
	inputEnd jsonEnd = iota
	valueEnd
	itemsStart
)

// scanJSON takes the rest of a value by its brackets alone, and leaves it to encoding/json to find faults.
// That package's own tokens would take twice the time, and cannot pass over a value without holding it.
func (s *stream) scanJSON(depth int, findItems bool) ([]byte, jsonEnd) {
	line, inString, escaped := s.line, false, false
	for i := 0; len(s.peek(i+1)) > i; {
		for ahead := s.peek(min(len(s.unread), MaxBytes+1)); i < len(ahead); i++ {
			switch c := ahead[i]; {
			case !jsonStructure[c] && !escaped:
			case inString:
				inString, escaped = escaped || c != '"', !escaped && c == '\\'
			case c == '"':
				inString = true
			case c == '[' && findItems && !s.oversized && (depth == 0 || depth == 1 && endsInItemsKey(ahead[:i])):
				return s.take(i + 1), itemsStart
			case c == '{' || c == '[':
				depth++
			case depth == 0 && (c == ',' || c == '}' || c == ']'):
				return s.takeJSON(i, line), valueEnd
			case c == '}' || c == ']':
				if depth--; depth == 0 {
					return s.takeJSON(i+1, line), valueEnd
				}
			}
		}
		if i > MaxBytes {
			const overlap = 256 // so that no word is lost between two pieces
			s.passOver(s.unread[:i], line)
			i -= len(s.take(i - overlap))
		}
	}
	s.takeJSON(len(s.unread), line)
	return nil, inputEnd
}

func (s *stream) takeJSON(n, line int) []byte {
	taken := s.take(n)
	if s.oversized {
		s.passOver(taken, line)
	}
	return taken
}

func endsInItemsKey(text []byte) bool {
	return bytes.HasSuffix(bytes.TrimRight(text, jsonSpace+":"), []byte(`"items"`))
}
