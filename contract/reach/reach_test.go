package reach

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func filesOf(files map[string]string) Files {
	return func(name string) (string, bool) {
		text, exists := files[name]
		return text, exists || name == "." || slices.ContainsFunc(slices.Collect(maps.Keys(files)), func(file string) bool { return strings.HasPrefix(file, name+"/") })
	}
}

var project = map[string]string{
	"Makefile":         "include rules.inc\nall: lint\n\t@$(MAKE) -C sub\nlint:\n\t$(SH) \\\n\t  tools/a\nloop: loop\n\tmake loop\nother:\n\tsh tools/b\n",
	"rules.inc":        "SH ?= sh\r\n",
	"sub/Makefile":     "test:\n\tcd .. && npm test\n",
	"package.json":     `{"scripts": {"pretest": "node tools/b", "test": "run-s unit:*", "unit:a": "cross-env A=1 ./tools/c"}}`,
	"justfile":         "dir := \"tools\"\ncheck arg='x': first\n    bash {{dir}}/a\nfirst:\n    task ci\n",
	"Taskfile.yml":     "includes: {s: sub}\ntasks:\n  ci:\n    deps: ['s:x']\n    cmds: [{task: b}]\n  b: sh tools/b\n",
	"sub/Taskfile.yml": "tasks: {x: {cmd: sh tools/c}}",
	"tools/a":          "true", "tools/b": "true", "tools/c": "true",
	"tools/all": "cd \"$(dirname \"$0\")\"\nsh a\n. \"$(dirname \"$0\")/b\"\n",
}

func TestOf(t *testing.T) {
	for command, want := range map[string]string{
		"make -s -j 4":              "Makefile rules.inc sub/Makefile tools/a tools/b tools/c",
		"make loop":                 "Makefile rules.inc",
		"CI=1 timeout 5m yarn test": "tools/b tools/c",
		"just check":                "Taskfile.yml justfile sub/Taskfile.yml tools/a tools/b tools/c",
		"bash -ec 'sh tools/all'":   "tools/a tools/all tools/b",
		"cat tools/a":               "",
	} {
		found := Of(command, filesOf(project))
		names := found.Recipes
		for _, script := range found.Scripts {
			names = append(names, script.Path)
		}
		if got := strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), " "); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestDropped(t *testing.T) {
	files := filesOf(map[string]string{"a/a.go": "", "b/b.go": "", "tests/a.sh": "true", "tests/b.sh": "true", "tests/test_a.py": "pass", "probe": "grep -q a b", "app": "echo a"})
	for _, c := range []struct {
		before, after string
		dropped       bool
	}{
		{"go test -v -timeout 1m ./...", "go test -race -timeout 2m ./...", false},
		{"go test ./a ./b", "go test ./...", false},
		{"go test ./a ./b", "go test ./a; go test ./b", false},
		{"go test $(go list ./...)", "gotestsum -- ./...", false},
		{"pytest -m fast tests/test_a.py", "uv run python -m pytest tests", false},
		{"pytest", "uv run --group test --with pytest-cov pytest", false},
		{"uv run --extra test pytest", "uv run --extra test pytest -k a", true},
		{"sh tests/a.sh", `for t in tests/*.sh; do sh "$t"; done`, false},
		{"cc -o app a/a.go", "true", false},
		{"sh app", "true", false},
		{"sh probe", "true", true},
		{"go test ./...", "go test ./a", true},
		{"go test ./...", "go test", true},
		{"go test ./...", "go test -skip TestA ./...", true},
		{"go test ./...", "go test $(go list ./... | grep -v b)", true},
		{"go test ./...", "go test ./... || true", true},
		{"go vet ./... && go test ./...", "go test ./...", true},
		{"pytest", "pytest --deselect tests/test_a.py::test_a", true},
		{"jest", "jest -t a", true},
		{"cargo test", "cargo test adds", true},
		{"for t in tests/a.sh tests/b.sh; do sh $t; done", "for t in tests/a.sh; do sh $t; done", true},
	} {
		if got := Dropped(Of(c.before, files).Commands, Of(c.after, files).Commands, files, files); (got != nil) != c.dropped {
			t.Errorf("from %q to %q: dropped %v", c.before, c.after, got)
		}
	}
}

func FuzzOf(f *testing.F) {
	for _, text := range project {
		f.Add("make; just; task; npm test; sh x", text)
	}
	f.Fuzz(func(t *testing.T, command, text string) {
		files := func(string) (string, bool) { return text, true }
		commands := append(Of(command, files).Commands, OfCI(".travis.yml", files).Commands...)
		if slices.ContainsFunc(commands, func(c Command) bool { return len(c.Words) == 0 }) {
			t.Fatalf("a command without words in %q", commands)
		}
		Dropped(commands, commands, files, files)
	})
}
