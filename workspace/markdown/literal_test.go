package markdown

import "testing"

func TestLiteral(t *testing.T) {
	for line, want := range map[string]string{
		"snake_case stays":           "snake_case stays",
		"see __init__.py, then *.js": "see `__init__.py`, then `*.js`",
		"`a * b` and _x":             "`a * b` and `_x`",
		"`a`* and ``b ` *``":         "`a`* and ``b ` *``",
	} {
		if got := Literal(line); got != want || Literal(got) != got {
			t.Errorf("Literal(%q) = %q, want %q", line, got, want)
		}
	}
}
