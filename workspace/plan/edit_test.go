package plan

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// typedPlan returns a plan typed in random ways, as parts to join. Each id has the index of its checkbox.
func typedPlan(r *rand.Rand) (parts []string, boxes map[string]int) {
	pick := func(options ...string) string { return options[r.IntN(len(options))] }
	end, boxes := pick("\n", "\r\n"), map[string]int{}
	for i := range 1 + r.IntN(12) {
		id := fmt.Sprint("T", i)
		noise := pick("", "", "\n", "\n## 标题\n", "\n```\n- [ ] "+id+": example\n```\n", "<!-- - [ ] "+id+": old -->\n", "\nProse with [ ] in it.  \n\n")
		parts = append(parts, strings.ReplaceAll(noise, "\n", end)+pick("- ", "* ", "+ ", "1. ", "-\t", "-"))
		boxes[id] = len(parts)
		parts = append(parts, pick("[ ]", "[]", "【 】", "[\u00a0]"), " "+pick(id+": ", "**"+id+"**：", id+" ")+pick("Tick [ ] it", "解析天数", "a  ")+end)
		for range r.IntN(3) {
			parts = append(parts, pick("  ", "\t", "    ")+pick("- files: a，b", "* Check: `x [ ]`", "note")+end)
		}
	}
	return parts, boxes
}

func TestTickingChangesOnlyTheCheckbox(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		parts, boxes := typedPlan(r)
		id := fmt.Sprint("T", r.IntN(len(boxes)))
		src := strings.Join(parts, "")
		parts[boxes[id]] = "[x]"
		want := strings.Join(parts, "")
		if got := Parse(src).SetMark(id, Done, ""); got != want {
			t.Fatalf("ticking %s in\n%q gave\n%q", id, src, got)
		}
		blocked := Parse(Parse(src).SetMark(id, Blocked, "no\n- [ ] key"))
		if got := blocked.SetMark(id, Done, ""); got != want || blocked.Item(id).Why != "no - [ ] key" || blocked.Item(id).Context != Parse(src).Item(id).Context {
			t.Fatalf("blocking and ticking %s in\n%q gave\n%q", id, src, got)
		}
	}
}

func TestEdits(t *testing.T) {
	mark := func(id string, m Mark, why string) func(*Plan) string {
		return func(p *Plan) string { return p.SetMark(id, m, why) }
	}
	set := func(fields ...Field) func(*Plan) string {
		return func(p *Plan) string { return p.SetFields("T1", fields) }
	}
	add := func(drafts ...Draft) func(*Plan) string { return func(p *Plan) string { return p.Append(drafts...) } }
	for name, c := range map[string]struct {
		src  string
		edit func(*Plan) string
		want string
	}{
		"last child":     {"- [ ] g\n  - [ ] p\n    - [~] a\n    - [ ] T1", mark("T1", Done, ""), "- [x] g\n  - [x] p\n    - [~] a\n    - [x] T1"},
		"earlier child":  {"- [ ] p\n  - [ ] T1\n  - [!] b", mark("T1", Done, ""), "- [ ] p\n  - [x] T1\n  - [!] b"},
		"reopened child": {"- [X] p\n  - [x] T1", mark("T1", Open, ""), "- [ ] p\n  - [ ] T1"},
		"block":          {"1. [ ] T1: a\n   b", mark("T1", Blocked, "why"), "1. [!] T1: a\n   b\n   - why blocked: why\n"},
		"block again":    {"* [!] T1\n\t* why blocked: a\n", mark("T1", Blocked, "b"), "* [!] T1\n\t* why blocked: b\n"},
		"unknown id":     {"- [ ] a", mark("T1", Done, ""), "- [ ] a"},
		"ids": {"- [x] a\n- [ ]b\n- [ ] T4: c\n- [ ] Fix: d", func(p *Plan) string { src, next := p.AssignIDs(3); return fmt.Sprint(src, next) },
			"- [x] a\n- [ ] T3: b\n- [ ] T4: c\n- [ ] T5: Fix: d6"},
		"fields": {"- [ ] T1\r\n  - Files: a\r\n  - Check: x\r\n  - unit: set_plus\r\n",
			set(Field{Key: "files", Value: "b"}, Field{Key: "check", Value: "`x`"}, Field{Key: "check", Value: "y"}, Field{Key: "unit"}),
			"- [ ] T1\r\n  - files: b\r\n  - Check: x\r\n  - check: y\r\n"},
		"script": {"- [ ] T1\n", set(Field{Key: "check", Value: "a\nb"}), "- [ ] T1\n  - check:\n    ```\n    a\n    b\n    ```\n"},
		"append": {"* [ ] a\n\n## Notes\n", add(Draft{Title: "b"}, Draft{ID: "x", Title: "c", Section: "New"}, Draft{Title: "d"}),
			"* [ ] a\n* [ ] b\n\n## New\n\n- [ ] c\n  - id: x\n- [ ] d\n\n## Notes\n"},
		"append to a heading": {"# Plan\n## A", add(Draft{Title: "a", Section: "A"}, Draft{Title: "b", Section: "A"}), "# Plan\n## A\n\n- [ ] a\n- [ ] b\n"},
		"append to nothing": {"", add(Draft{ID: "T1", Title: "a\nb", Context: "- [ ] no\ncheck: no", Children: []Draft{{Title: "c", Mark: Done}}}),
			"- [ ] T1: a b\n\n  > - [ ] no\n  > check: no\n  - [x] c\n"},
	} {
		if got := c.edit(Parse(c.src)); got != c.want {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.want)
		}
	}
}
