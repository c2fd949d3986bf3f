package kubelet

import (
	"errors"
	"slices"
	"strings"
)

// ParseFlags reads the sizing settings among the kubelet's arguments, and
// ignores the others. Repeats of a map's or a list's flag add up. Errors are [*RefusalError]s.
func ParseFlags(args []string) (Config, error) {
	var c Config
	var problems []error
	fields := c.fields()
	for i := 0; i < len(args); i++ {
		name, isFlag := strings.CutPrefix(args[i], "--")
		name, value, hasValue := strings.Cut(name, "=")
		name = strings.ReplaceAll(name, "_", "-")
		index := slices.IndexFunc(fields, func(f field) bool { return f.key.Flag() == name })
		if !isFlag || index < 0 {
			continue
		}
		f := fields[index]
		if !hasValue {
			if i++; i == len(args) {
				problems = append(problems, refuse(f.key, "", "--"+f.key.Flag()+" needs a value"))
				break
			}
			value = args[i]
		}
		problems = append(problems, c.setFlag(f, value))
	}
	return c, errors.Join(problems...)
}

func (c *Config) setFlag(f field, value string) error {
	if f.list != nil && len(f.values()) > 0 {
		if err := f.list.add(value); err != nil {
			return refuse(f.key, value, err.Error())
		}
		return nil
	}
	if f.entries == nil {
		return c.Set(f.key, value)
	}
	if *f.entries == nil {
		*f.entries = map[string]string{}
	}
	for pair := range strings.SplitSeq(value, ",") {
		if pair == "" {
			continue
		}
		name, text, ok := strings.Cut(pair, f.separator)
		if !ok {
			return refuse(f.key, pair, "--"+f.key.Flag()+" takes pairs of the form name"+f.separator+"value")
		}
		(*f.entries)[strings.TrimSpace(name)] = strings.TrimSpace(text)
	}
	return nil
}

// Flags returns c as the kubelet's arguments, one for each setting. They are not quoted for a shell.
func (c Config) Flags() []string {
	var args []string
	for _, f := range c.fields() {
		var parts []string
		for _, v := range f.values() {
			_, entry := v.Key.Split()
			parts = append(parts, entry+f.separator+v.Text)
		}
		if len(parts) > 0 || f.entries != nil && *f.entries != nil {
			args = append(args, "--"+f.key.Flag()+"="+strings.Join(parts, ","))
		}
	}
	return args
}
