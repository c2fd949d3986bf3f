package nodeconfig

import (
	"encoding/json"
	"errors"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/expr"
)

// UnmarshalSettings reads settings that json.Marshal wrote. Unlike json.Unmarshal, which
// returns an error for them, it also brings back expressions and a layer's refusal.
func UnmarshalSettings(data []byte) (nodesize.Settings, error) {
	var stored struct {
		nodesize.Settings
		Expressions storedExpressions
		Layers      []struct {
			nodesize.Layer
			Expressions storedExpressions
			Refusal     string
		}
	}
	if err := json.Unmarshal(data, &stored); err != nil {
		return nodesize.Settings{}, err
	}
	settings := stored.Settings
	settings.Expressions = stored.Expressions.compile()
	for _, l := range stored.Layers {
		l.Layer.Expressions = l.Expressions.compile()
		if l.Refusal != "" {
			l.Layer.Refusal = errors.New(l.Refusal)
		}
		settings.Layers = append(settings.Layers, l.Layer)
	}
	return settings, nil
}

type storedExpressions struct {
	MaxPods                      *string
	KubeReserved, SystemReserved map[string]string
}

func (s storedExpressions) compile() nodesize.Expressions {
	e := nodesize.Expressions{
		KubeReserved:   compileReservations(s.KubeReserved),
		SystemReserved: compileReservations(s.SystemReserved),
	}
	if s.MaxPods != nil {
		// A Sizer reads it again in the dialect of the place where it is set.
		e.MaxPods = expr.Lenient(expr.Nodeadm, *s.MaxPods)
	}
	return e
}

func compileReservations(sources map[string]string) map[string]nodesize.ReservationExpression {
	if sources == nil {
		return nil
	}
	compiled := map[string]nodesize.ReservationExpression{}
	for resource, source := range sources {
		compiled[resource] = expr.Lenient(expr.Karpenter, source)
	}
	return compiled
}
