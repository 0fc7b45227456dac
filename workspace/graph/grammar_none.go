//go:build !cgo

package graph

// Lacks names the languages that have no graph in this build; they are still searched.
func Lacks() []string {
	return []string{"Python", "JavaScript", "TypeScript", "Rust", "Java", "C", "C++", "Ruby"}
}

func readSyntax(_, _ string) *syntax { return nil }
