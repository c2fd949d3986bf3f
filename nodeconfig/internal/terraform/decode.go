package terraform

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

const maxBytes = 200 << 20

// file is a plan, a shown state or a state file. Attributes stay undecoded, since few resources matter.
type file struct {
	FormatVersion string `json:"format_version"`

	Changes       []change `json:"resource_changes"`
	PlannedValues present  `json:"planned_values"`
	PriorState    struct {
		Values shownState `json:"values"`
	} `json:"prior_state"`
	Configuration struct {
		Root      *moduleConfig       `json:"root_module"`
		Providers map[string]provider `json:"provider_config"`
	} `json:"configuration"`
	Variables map[string]variable `json:"variables"`
	Errored   bool                `json:"errored"`
	Complete  *bool               `json:"complete"`

	Values shownState `json:"values"`

	Version   int              `json:"version"`
	Resources []storedResource `json:"resources"`
	Encrypted present          `json:"encrypted_data"`
	Backend   present          `json:"backend"`
}

func (f *file) isPlan() bool { return bool(f.PlannedValues) || f.Changes != nil }

// present notes that a key is there, and keeps nothing of its value.
type present bool

// UnmarshalJSON implements [json.Unmarshaler].
func (p *present) UnmarshalJSON([]byte) error {
	*p = true
	return nil
}

type change struct {
	Address string `json:"address"`
	Type    string `json:"type"`
	Deposed string `json:"deposed"`
	Change  struct {
		Actions []string        `json:"actions"`
		Before  json.RawMessage `json:"before"`
		After   json.RawMessage `json:"after"`
		Unknown json.RawMessage `json:"after_unknown"`
	} `json:"change"`
}

type shownState struct {
	Root shownModule `json:"root_module"`
}

type shownModule struct {
	Resources []struct {
		Address   string          `json:"address"`
		Type      string          `json:"type"`
		Deposed   string          `json:"deposed_key"`
		Values    json.RawMessage `json:"values"`
		DependsOn []string        `json:"depends_on"`
	} `json:"resources"`
	Children []shownModule `json:"child_modules"`
}

type storedResource struct {
	Module    string `json:"module"`
	Mode      string `json:"mode"`
	Type      string `json:"type"`
	Name      string `json:"name"`
	Instances []struct {
		Key          json.RawMessage `json:"index_key"`
		Deposed      string          `json:"deposed"`
		Attributes   json.RawMessage `json:"attributes"`
		Dependencies []string        `json:"dependencies"`
	} `json:"instances"`
}

// decode reads the JSON that starts at an offset, and passes over the lines that a wrapper prints after it.
func decode(src document.Source, start int) (*file, error) {
	data, err := readAll(src)
	if err != nil {
		return nil, err
	}
	f, end := new(file), len(data)
	err = json.Unmarshal(data[start:], f)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		end = start + int(syntax.Offset) - 1
		if !json.Valid(data[start:end]) {
			return nil, syntaxError(src, data, end, syntax)
		}
		if holdsAnother(data[end:]) {
			return nil, errors.New("this holds more than one plan or state; save each to a file of its own, and give them all or their folder")
		}
		err = json.Unmarshal(data[start:end], f)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok { // its own text may quote the value
		return nil, fmt.Errorf("json: byte %d: the value is not of the type that Terraform writes there", start+int(wrong.Offset))
	}
	if err == nil && f.PlannedValues && f.Changes == nil { // a plan that was cut down to its outcome
		err = json.Unmarshal(data[start:end], &struct {
			Values *shownState `json:"planned_values"`
		}{&f.Values})
	}
	if err != nil {
		return nil, errors.New("json: planned_values is not as Terraform writes it")
	}
	return f, f.checkFormat()
}

func readAll(src document.Source) ([]byte, error) {
	if src.Rest == nil {
		return []byte(src.Text), nil
	}
	data, err := io.ReadAll(io.LimitReader(io.MultiReader(strings.NewReader(src.Text), src.Rest), maxBytes+1))
	if len(data) > maxBytes {
		return nil, document.LimitError(fmt.Sprintf("larger than the limit of %d MiB for a plan or a state; take out the spaces with jq -c, or plan a part with -target", maxBytes>>20))
	}
	return data, err
}

// syntaxError quotes nothing, not even one character, since a plan holds secrets.
func syntaxError(src document.Source, data []byte, offset int, cause error) error {
	line := 1 + bytes.Count(data[:offset], []byte("\n"))
	reason := fmt.Sprintf("the plan or state is not valid JSON at byte %d", offset+1)
	if strings.HasPrefix(cause.Error(), "unexpected end") || len(bytes.TrimSpace(data[offset:])) == 0 {
		reason = "the plan or state is cut short"
	}
	return &document.SyntaxError{At: src.At(line), Format: "json", Line: line, Reason: reason}
}

// holdsAnother passes over GitHub's workflow commands, in which setup-terraform repeats the plan.
func holdsAnother(rest []byte) bool {
	for line := range bytes.Lines(rest) {
		if !bytes.HasPrefix(line, []byte("::")) &&
			(bytes.Contains(line, []byte(`"format_version"`)) || bytes.Contains(line, []byte(`"lineage"`))) {
			return true
		}
	}
	return false
}

func (f *file) checkFormat() error {
	const stateVersion = 4
	major, _, _ := strings.Cut(f.FormatVersion, ".")
	switch {
	case bool(f.Encrypted):
		return errors.New("this state or plan is encrypted; give the output of: tofu show -json")
	case bool(f.Backend):
		return fmt.Errorf("this only names the backend that holds the state, so %w; give the output of: terraform show -json", model.ErrUnrelated)
	case major == "0", major == "1", major == "" && (f.isPlan() || f.Version == stateVersion):
		return nil
	case major != "":
		return errors.New("this has a format_version above 1.x, which this release does not know")
	}
	return fmt.Errorf("this is not a state file of version %d; give the output of: terraform show -json", stateVersion)
}
