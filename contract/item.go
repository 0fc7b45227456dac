package contract

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"centaur/workspace/diagnostic"
	"centaur/workspace/plan"
	"centaur/workspace/schema"
	"centaur/workspace/text"
)

// FromItem returns the task that a plan's item stands for.
//
// For each key, the nearest of the item and its parents that states it decides. Forbidden paths
// add up instead, and a parent's checks and issue go to its last unfinished child.
func FromItem(item *plan.Item) (Task, diagnostic.Problems) {
	b := itemContract{file: item.File, root: &yaml.Node{Kind: yaml.MappingNode, Line: item.Line, Column: 1}, stated: map[string]statement{}}
	last := true
	for level := item; level != nil; level = level.Parent {
		for _, f := range level.Fields {
			if last || f.Key != "check" && f.Key != "issue" {
				b.add(level, f)
			}
		}
		last = last && !hasUnfinishedSuccessor(level)
	}
	t := Task{Title: item.Title, Body: joinProse(append(surroundings(item), item.Context, item.Answers())), source: schema.Document{File: item.File, Root: b.root}, stated: true}
	problems := append(b.problems, taskSchema.Decode(t.source, &t.Contract)...)
	t.ID = item.ID
	return t, problems
}

func hasUnfinishedSuccessor(item *plan.Item) bool {
	if item.Parent != nil {
		for _, sibling := range slices.Backward(item.Parent.Children) {
			if sibling == item || !sibling.Mark.Finished() {
				return sibling != item
			}
		}
	}
	return false
}

// surroundings gathers what the plan says around an item, from the outside in.
func surroundings(item *plan.Item) (parts []string) {
	for parent := item.Parent; parent != nil; parent = parent.Parent {
		parts = append(parts, parent.Answers(), parent.Context, "Part of: "+parent.Title)
	}
	if parts = append(parts, item.Intro); item.Section != "" && item.Section != "Plan" { // the file's usual title says nothing
		parts = append(parts, "Section of the plan: "+item.Section)
	}
	slices.Reverse(parts)
	return parts
}

func joinProse(parts []string) string {
	return tidy(strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), "\n\n"))
}

// SplitBody divides the body of an item's task into what the plan says around the item, and the task's own words.
// If a person has rewritten the former in the task's file, all of it is the task's own.
func (t Task) SplitBody(item *plan.Item) (background, own string) {
	if item == nil {
		return "", t.Body
	}
	background = joinProse(surroundings(item))
	for _, written := range []string{background, inert(background)} {
		if rest, found := strings.CutPrefix(t.Body+"\n", written+"\n"); found {
			return background, tidy(rest)
		}
	}
	return "", t.Body
}

// An itemContract turns fields into the document that frontmatter would have been.
type itemContract struct {
	file     string
	root     *yaml.Node
	stated   map[string]statement
	problems diagnostic.Problems
}

// A statement is the value of a key, and the item that gave it.
type statement struct {
	value *yaml.Node
	by    *plan.Item
}

func (b *itemContract) add(level *plan.Item, f plan.Field) {
	switch f.Key {
	case "after", plan.ImportedKey:
	case "check":
		b.extend("checks", level, f, b.checks(f))
	case "files":
		b.extend("allowed_delta", level, f, scalars(f, f.List()...))
	case "forbidden_delta", "rewrites_tests", "precedence":
		b.extend(f.Key, level, f, scalars(f, f.List()...))
	default:
		if earlier, ok := b.stated[f.Key]; !ok || earlier.by == level { // the schema objects to a repeat
			b.set(f.Key, level, f, scalars(f, f.Text())[0])
		}
	}
}

func (b *itemContract) set(key string, level *plan.Item, f plan.Field, value *yaml.Node) {
	b.root.Content = append(b.root.Content, scalars(f, key)[0], value)
	b.stated[key] = statement{value, level}
}

func (b *itemContract) extend(key string, level *plan.Item, f plan.Field, values []*yaml.Node) {
	if len(values) == 0 && f.Value != "" && key == "allowed_delta" {
		b.report(f, "files names no path; for a task that changes nothing, write \"unit: text_exact\"")
	}
	switch earlier, ok := b.stated[key]; {
	case !ok:
		b.set(key, level, f, &yaml.Node{Kind: yaml.SequenceNode, Content: values, Line: f.Line, Column: f.Col})
	case earlier.by == level || key == "checks" || key == "forbidden_delta":
		earlier.value.Content = append(earlier.value.Content, values...)
	}
}

func (b *itemContract) report(f plan.Field, message string) {
	b.problems = append(b.problems, diagnostic.Problem{File: b.file, Line: f.Line, Col: f.Col, Rule: "field", Message: message})
}

// checks reads a check field: a command, a check's object, or several commands in backticks.
func (b *itemContract) checks(f plan.Field) []*yaml.Node {
	value := f.Text()
	if isCheckObject(value) {
		doc, problems := schema.YAML(b.file, value)
		if problems != nil {
			b.report(f, problems[0].Message)
			return nil
		}
		placeAt(doc.Root, f)
		return []*yaml.Node{doc.Root}
	}
	if value != f.Value || !strings.Contains(value, "`") {
		return scalars(f, value)
	}
	var commands []string
	parts := strings.Split(value, "`")
	for i, part := range parts {
		if between := strings.Trim(part, " ,;.，、；。"); i%2 == 1 && i < len(parts)-1 {
			commands = append(commands, part)
		} else if between != "" && between != "and" {
			b.report(f, fmt.Sprintf("a check is a command alone, all of it in backticks; move %q to a line of its own", text.Line(part, 40)))
			return nil
		}
	}
	return scalars(f, commands...)
}

func isCheckObject(value string) bool {
	key, _, _ := strings.Cut(strings.ReplaceAll(value, "：", ":"), ":")
	return strings.HasPrefix(key, "{") && key != value && only(strings.Trim(key, `{ "'`), "_")
}

func scalars(f plan.Field, values ...string) []*yaml.Node {
	nodes := make([]*yaml.Node, len(values))
	for i, value := range values {
		nodes[i] = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value, Line: f.Line, Column: f.Col}
		if _, err := strconv.Atoi(value); err == nil {
			nodes[i].Tag = "!!int"
		}
	}
	return nodes
}

func placeAt(node *yaml.Node, f plan.Field) {
	node.Line, node.Column = f.Line, f.Col
	for _, part := range node.Content {
		placeAt(part, f)
	}
}
