package workspace

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"centaur/workspace/text"
)

// EditJSON sets or removes a key in the text of any JSON file, and leaves the rest as typed.
func EditJSON(src string, value any, path ...string) (string, error) {
	root, err := hujson.Parse([]byte(src))
	if err != nil {
		return "", err
	}
	encoded, err := text.JSON(value)
	if err != nil {
		return "", err
	}
	object, ok := root.Value.(*hujson.Object)
	if !ok || len(path) == 0 {
		return "", errors.New("the file must hold keys with values")
	}
	e := jsonEdit{value: json.RawMessage(encoded), lineEnd: text.LineEnd(src), step: "  "}
	if margin, ok := marginOf(object); ok && margin != "" {
		e.step = margin
	}
	err = e.set(object, path, "")
	return root.String(), err
}

// A jsonEdit puts one value into a file, in that file's layout.
type jsonEdit struct {
	value         json.RawMessage // null removes
	lineEnd, step string
}

// marginOf returns the indentation of an object's last key, if that starts a line.
func marginOf(object *hujson.Object) (string, bool) {
	if len(object.Members) == 0 {
		return "", false
	}
	before := string(object.Members[len(object.Members)-1].Name.BeforeExtra)
	i := strings.LastIndexByte(before, '\n')
	return before[i+1:], i >= 0
}

// set makes the edit within an object whose closing brace is indented by outer.
func (e jsonEdit) set(object *hujson.Object, path []string, outer string) error {
	i := slices.IndexFunc(object.Members, func(m hujson.ObjectMember) bool { return m.Name.Value.(hujson.Literal).String() == path[0] })
	removing := string(e.value) == "null"
	if i < 0 && removing {
		return nil
	}
	if i < 0 {
		i = e.addKey(object, path[0], outer)
	}
	margin, _ := marginOf(object)
	value := &object.Members[i].Value
	inner, isObject := value.Value.(*hujson.Object)
	switch {
	case len(path) == 1 && removing:
		removeKey(object, i)
	case len(path) == 1:
		value.Value = hujson.Literal(e.layOut(margin))
	case isObject:
		return e.set(inner, path[1:], margin)
	case removing:
	case value.Value.Kind() == 'n':
		value.Value = &hujson.Object{}
		return e.set(object, path, outer)
	default:
		return fmt.Errorf("%q must hold keys with values before %q can be set in it", path[0], path[1])
	}
	return nil
}

// addKey appends a key with a null value, and returns its index.
func (e jsonEdit) addKey(object *hujson.Object, key, outer string) int {
	before := " "
	if margin, ownLine := marginOf(object); ownLine {
		before = e.lineEnd + margin
	} else if len(object.Members) == 0 {
		before, object.AfterExtra = e.lineEnd+outer+e.step, []byte(e.lineEnd+outer)
	}
	comma := trailingComma(object)
	object.Members = append(object.Members, hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: []byte(before), Value: hujson.String(key)},
		Value: hujson.Value{BeforeExtra: []byte(" "), Value: hujson.Literal("null"), AfterExtra: comma},
	})
	return len(object.Members) - 1
}

// trailingComma returns what hujson must find after an object's last value to end it as it ends now.
func trailingComma(object *hujson.Object) hujson.Extra {
	if len(object.Members) == 0 {
		return nil
	}
	return object.Members[len(object.Members)-1].Value.AfterExtra[:0:0]
}

func removeKey(object *hujson.Object, i int) {
	comma := trailingComma(object)
	if i == 0 && len(object.Members) > 1 {
		object.Members[1].Name.BeforeExtra = object.Members[0].Name.BeforeExtra
	}
	if object.Members = slices.Delete(object.Members, i, i+1); len(object.Members) == 0 {
		object.AfterExtra = nil
	} else {
		object.Members[len(object.Members)-1].Value.AfterExtra = comma
	}
}

// layOut returns the value as text: a short list on one line, and anything else indented.
func (e jsonEdit) layOut(margin string) string {
	var b bytes.Buffer
	_ = json.Indent(&b, e.value, margin, e.step) // The encoder's output is valid.
	lines := strings.Split(b.String(), "\n")
	if last := len(lines) - 1; last > 0 && e.value[0] == '[' && len(e.value) < 80 && !bytes.ContainsRune(e.value, '{') {
		for i := range lines {
			lines[i] = strings.TrimSpace(lines[i])
		}
		return "[" + strings.Join(lines[1:last], " ") + "]"
	}
	return strings.Join(lines, e.lineEnd)
}
