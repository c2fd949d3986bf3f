package nodeshape

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v3"
)

// batchBytes is how much YAML is parsed at once. A file below it is parsed whole, anchors and all.
const batchBytes = 256 << 10

// yamlStream cuts long input between documents and between a List's items, and
// blanks the bulky fields that nobody reads. The YAML library builds a tree of the
// whole document, which for 5,000 nodes takes many seconds and over a gigabyte.
type yamlStream struct {
	*collector
	batch     bytes.Buffer
	firstLine int
	// itemIndent is the indentation of the dashes of the List that is being read, or one of the constants below.
	itemIndent int
	// blankedIndent is the indentation of the key whose value is being blanked, or -1.
	blankedIndent int
}

const (
	outsideList     = -1
	beforeFirstItem = -2
)

func (c *collector) readYAML(r io.Reader) error {
	s := yamlStream{collector: c, firstLine: 1, itemIndent: outsideList, blankedIndent: -1}
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxNodeBytes)
	for number := 1; lines.Scan(); number++ {
		if err := s.addLine(lines.Bytes(), number); err != nil {
			return err
		}
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		return errNodeTooLarge
	} else if err != nil {
		return err
	}
	return s.flush()
}

func (s *yamlStream) addLine(line []byte, number int) error {
	content := bytes.TrimLeft(line, " ")
	indent, isItem := len(line)-len(content), bytes.HasPrefix(content, []byte("- "))
	resume, canCut := "", false
	switch {
	case len(content) == 0 || content[0] == '#':
	case s.blankedIndent >= 0 && (indent > s.blankedIndent || indent == s.blankedIndent && isItem):
		line = nil
	default:
		s.blankedIndent = -1
		switch {
		case indent > 0 && (string(content) == "images:" || string(content) == "managedFields:"):
			s.blankedIndent = indent
		case string(line) == "items:":
			s.itemIndent = beforeFirstItem
		case isItem && s.itemIndent == beforeFirstItem:
			s.itemIndent = indent
		case isItem && indent == s.itemIndent:
			resume, canCut = "items:\n", true
		case indent == 0:
			s.itemIndent, canCut = outsideList, bytes.HasPrefix(line, []byte("---"))
		}
	}
	if canCut && s.batch.Len() > batchBytes {
		if err := s.flush(); err != nil {
			return err
		}
		s.batch.WriteString(resume)
		s.firstLine = number - bytes.Count(s.batch.Bytes(), []byte("\n"))
	}
	s.batch.Write(line)
	s.batch.WriteByte('\n')
	if s.batch.Len() > maxNodeBytes {
		return errNodeTooLarge
	}
	return nil
}

func (s *yamlStream) flush() error {
	defer s.batch.Reset()
	decoder := yaml.NewDecoder(&s.batch)
	for {
		var tree yaml.Node
		var o object
		err := decoder.Decode(&tree)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = checkWidth(&tree)
		}
		if err == nil {
			err = tree.Decode(&o)
		}
		switch {
		case err != nil && s.firstLine > 1:
			return fmt.Errorf("counting from line %d: %.200w", s.firstLine, err)
		case err != nil:
			return fmt.Errorf("not the YAML or JSON of nodes: %.200w", err)
		}
		if err := s.add(&o); err != nil {
			return err
		}
	}
}

// checkWidth bounds a map, because the YAML library compares each of its keys with every other.
func checkWidth(n *yaml.Node) error {
	const maxKeys = 2000
	if n.Kind == yaml.MappingNode && len(n.Content) > 2*maxKeys {
		return fmt.Errorf("line %d: a map has more than the limit of %d keys", n.Line, maxKeys)
	}
	for _, child := range n.Content {
		if err := checkWidth(child); err != nil {
			return err
		}
	}
	return nil
}
