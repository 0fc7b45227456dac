package reach

import (
	"cmp"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A taskfile is what matters here of Task's file. Most of its values may be a string, a list or a map.
type taskfile struct {
	Includes map[string]yaml.Node
	Vars     map[string]yaml.Node
	Tasks    map[string]yaml.Node
}

func (w *walker) task(args []string, at place) {
	dir, args := option(args, "-d", "--dir")
	file, args := option(args, "-t", "--taskfile")
	at.dir = resolve(at.dir, dir)
	names := operands(args)
	if len(names) == 0 {
		names = []string{"default"}
	}
	for _, name := range names {
		w.namedTask(path.Join(at.dir, file), name, at.deeper())
	}
}

// namedTask follows a task of the Taskfile that is at, or in, a path.
func (w *walker) namedTask(where, task string, at place) {
	name, text := w.first(where, "Taskfile.yml", "taskfile.yml", "Taskfile.yaml", "taskfile.yaml", "Taskfile.dist.yml", "Taskfile.dist.yaml", ".")
	var file taskfile
	if text == "" || !w.enter(at, name, task) || yaml.Unmarshal([]byte(text), &file) != nil {
		return
	}
	w.Recipes = append(w.Recipes, name)
	node, found := file.Tasks[task]
	if namespace, rest, ok := strings.Cut(task, ":"); ok && !found {
		include := file.Includes[namespace]
		at.dir = path.Join(at.dir, field(&include, "dir").Value)
		w.namedTask(path.Join(path.Dir(name), cmp.Or(include.Value, field(&include, "taskfile").Value)), rest, at.deeper())
		return
	}
	variables := map[string]string{"CLI_ARGS": "", "ROOT_DIR": top}
	for variable, value := range file.Vars {
		variables[variable] = value.Value
	}
	for _, dep := range items(field(&node, "deps")) {
		w.namedTask(name, cmp.Or(dep.Value, field(dep, "task").Value), at)
	}
	steps := items(&node)
	if node.Kind == yaml.MappingNode {
		steps = append(items(field(&node, "cmd")), items(field(&node, "cmds"))...)
	}
	for _, step := range steps {
		own := at
		own.ignored = at.ignored || field(&node, "ignore_error").Value == "true" || field(step, "ignore_error").Value == "true"
		if other := field(step, "task").Value; other != "" {
			w.namedTask(name, other, own)
			continue
		}
		own.dir = resolve(at.dir, field(&node, "dir").Value)
		w.shell(expand(cmp.Or(step.Value, field(step, "cmd").Value), variables), own)
	}
}

// field returns the value of a key in a YAML map, or an empty node.
func field(node *yaml.Node, key string) *yaml.Node {
	for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
		if node.Content[i].Value == key {
			return node.Content[i+1]
		}
	}
	return &yaml.Node{}
}

// items returns the members of a YAML list, or else the one value.
func items(node *yaml.Node) []*yaml.Node {
	switch node.Kind {
	case 0:
		return nil
	case yaml.SequenceNode:
		return node.Content
	}
	return []*yaml.Node{node}
}
