package text

import (
	"fmt"
	"math"
	"strings"
)

// OneLine is [Line] without a limit.
func OneLine(s string) string { return Line(s, math.MaxInt) }

// List joins the first names with commas, and counts those past a limit, as in "a, b and 3 more".
func List(names []string, limit int) string {
	if len(names) > limit {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
	}
	return strings.Join(names, ", ")
}
