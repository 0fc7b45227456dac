package text

import (
	"encoding/json"
	"strings"
)

// JSON returns a value as one line of JSON that people and models can read: unlike json.Marshal, it does not escape <, > and &.
func JSON(value any) (string, error) {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return strings.TrimSuffix(b.String(), "\n"), err
}
