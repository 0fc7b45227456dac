package dashboard

import (
	"reflect"
	"strings"
	"testing"
)

func TestDiffTellsContentFromHeaders(t *testing.T) {
	got := diffOf(100, `diff --git a/old.sql b/new name.sql
rename from old.sql
rename to new name.sql
index 1..2 100644
--- a/old.sql
+++ b/new name.sql
@@ -1,2 +1,2 @@
--- a comment
+++ b
 diff --git a/x b/x
diff --git a/logo.png b/logo.png
Binary files differ
`)
	want := diff{Files: []*diffFile{
		{"new name.sql", 1, 1, []diffLine{{"hunk", "rename from old.sql"}, {"hunk", "rename to new name.sql"}, {"hunk", "@@ -1,2 +1,2 @@"}, {"removed", "--- a comment"}, {"added", "+++ b"}, {"", " diff --git a/x b/x"}}},
		{"logo.png", 0, 0, []diffLine{{"hunk", "Binary files differ"}}},
	}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v and %+v", *got.Files[0], got.Files[1:])
	}
}

func TestDiffCountsWhatItCuts(t *testing.T) {
	const maxDiffLines = 3000
	got := diffOf(maxDiffLines, "diff --git a/x b/x\n@@\n+"+strings.Repeat("x", 1e6)+"\n"+strings.Repeat("+x\n", maxDiffLines))
	file := got.Files[0]
	if got.Cut != 2 || file.Added != maxDiffLines+1 || len(file.Lines) != maxDiffLines || !strings.Contains(file.Lines[1].Text, "bytes cut") {
		t.Errorf("cut %d, added %d, shown %d, the long line has %d bytes", got.Cut, file.Added, len(file.Lines), len(file.Lines[1].Text))
	}
}

func TestDiffNamesFiles(t *testing.T) {
	for header, want := range map[string]string{
		`a/my dir/a b/c.txt b/my dir/a b/c.txt`:   "my dir/a b/c.txt",
		`"a/caf\303\251 \"x" "b/caf\303\251 \"x"`: `café "x`,
		"a/b/x b/b/x": "b/x",
		"a/x b/a b/y\nrename from x\nrename to a b/y": "a b/y",
	} {
		got := diffOf(10, "The check fails.\ndiff --git "+header+"\n")
		if got.Intro != "The check fails." || got.Files[0].Name != want {
			t.Errorf("%s: got %q after %q", header, got.Files[0].Name, got.Intro)
		}
	}
}
