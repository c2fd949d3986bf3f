package karpenter

import (
	"strconv"

	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

// The controller's settings, as its chart's values and as its variables.
const (
	reservedENIsValue, reservedENIsVariable     = "reservedENIs", "RESERVED_ENIS"
	memoryOverheadValue, memoryOverheadVariable = "vmMemoryOverheadPercent", "VM_MEMORY_OVERHEAD_PERCENT"
)

// ControllerReader reads the controller's settings from its chart's values or its Deployment.
func ControllerReader() model.Reader {
	return model.Reader{
		ReadDocument: readController, Shares: true,
		Words:    []string{reservedENIsValue, reservedENIsVariable, memoryOverheadValue, memoryOverheadVariable},
		Mentions: func(string) bool { return false },
	}
}

func readController(r *model.Reading, d document.Node) (bool, error) {
	var c model.Controller
	take := func(name string, n document.Node) {
		switch name {
		case reservedENIsValue, reservedENIsVariable:
			c.At, c.ReservedENIs = n.Location(), parsed(n, strconv.Atoi)
		case memoryOverheadValue, memoryOverheadVariable:
			c.At = n.Location()
			c.MemoryOverhead = parsed(n, func(text string) (float64, error) { return strconv.ParseFloat(text, 64) })
		}
	}
	var variables []document.Node
	for _, values := range model.ChartValues(d, "karpenter") {
		for _, setting := range values.Get("settings").Fields() {
			take(setting.Key(), setting)
		}
		variables = append(variables, values.Get("controller", "env").Items()...)
	}
	for _, container := range d.Get("spec", "template", "spec", "containers").Items() {
		variables = append(variables, container.Get("env").Items()...)
	}
	for _, variable := range variables {
		take(variable.Get("name").Text(), variable.Get("value"))
	}
	if c == (model.Controller{}) {
		return false, nil
	}
	r.Controllers = append(r.Controllers, c)
	return true, nil
}

// parsed is unknown for a placeholder, and for a variable that comes from elsewhere.
func parsed[T any](n document.Node, parse func(string) (T, error)) model.Value[T] {
	number, err := parse(n.Text())
	if err != nil {
		return model.Value[T]{State: model.Unknown, At: n.Location()}
	}
	return model.Given(number, n.Location())
}
