package view

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"centaur/workspace/text"
)

// An input is one line that the person is typing.
type input struct {
	label, verb string // what it asks for, and what Enter does
	typed       []rune
	at          int
	choices     []string // what exists to be typed
	done        func(typed string)
}

// ask opens an input that starts with some text.
func (m *model) ask(label, verb, start string, done func(typed string)) {
	m.input = &input{label: text.Line(label, 60), verb: verb, done: done}
	m.input.insert(start)
}

func (in *input) insert(s string) {
	added := []rune(strings.NewReplacer("\n", " ", "\t", " ").Replace(text.Plain(text.LF(s))))
	in.typed, in.at = slices.Insert(in.typed, in.at, added...), in.at+len(added)
}

func (in *input) press(key, typed string) {
	erase := func(from, to int) { in.typed, in.at = slices.Delete(in.typed, from, to), from }
	switch key {
	case "left":
		in.at = max(0, in.at-1)
	case "right":
		in.at = min(len(in.typed), in.at+1)
	case "home", "ctrl+a":
		in.at = 0
	case "end", "ctrl+e":
		in.at = len(in.typed)
	case "backspace", "ctrl+h":
		erase(max(0, in.at-1), in.at)
	case "delete":
		erase(in.at, min(len(in.typed), in.at+1))
	case "ctrl+u":
		erase(0, in.at)
	default:
		in.insert(typed)
	}
}

// draw scrolls a long line so that the cursor stays in sight.
func (in *input) draw(width int) string {
	label, before, rest := bold(in.label+": "), string(in.typed[:in.at]), []rune(string(in.typed[in.at:])+" ")
	if over := ansi.StringWidth(label+before) + 3 - width; over > 0 {
		before = ansi.TruncateLeft(before, over+1, "…")
	}
	return label + before + inverse(string(rest[0])) + string(rest[1:])
}
