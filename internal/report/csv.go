package report

import (
	"encoding/csv"
	"io"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

func writeCSV(w io.Writer, l list) error {
	g, out := l.exact(), csv.NewWriter(w)
	if !g.noHeaders {
		_ = out.Write(g.titles) // out keeps the error
	}
	for cells := range g.rows {
		for i := range cells {
			cells[i] = notAFormula(cells[i])
		}
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// notAFormula puts an apostrophe before text that a spreadsheet would run. A negative number stays a number.
func notAFormula(cell string) string {
	trimmed := strings.TrimSpace(cell)
	if trimmed == "" || !strings.ContainsAny(trimmed[:1], "=+-@") {
		return cell
	}
	if digits, negative := strings.CutPrefix(cell, "-"); negative && digits != "" && strings.Trim(digits, "0123456789.") == "" {
		return cell
	}
	return "'" + cell
}

// csvQuantity writes a negative amount without a suffix, so that a spreadsheet reads a number and not a formula.
func csvQuantity(list corev1.ResourceList, name corev1.ResourceName) string {
	switch q, ok := list[name]; {
	case !ok:
		return ""
	case q.Sign() < 0:
		return q.AsDec().String()
	default:
		return q.String()
	}
}
