package dashboard

import (
	"reflect"
	"strings"
	"testing"
)

func TestDiffTellsContentFromHeaders(t *testing.T) {
	got := diffOf(`diff --git a/old.sql b/new name.sql
rename from old.sql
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
		{"new name.sql", 1, 1, []diffLine{{"hunk", "rename from old.sql"}, {"hunk", "@@ -1,2 +1,2 @@"}, {"removed", "--- a comment"}, {"added", "+++ b"}, {"", " diff --git a/x b/x"}}},
		{"logo.png", 0, 0, []diffLine{{"hunk", "Binary files differ"}}},
	}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v and %+v", *got.Files[0], got.Files[1:])
	}
}

func TestDiffCountsWhatItCuts(t *testing.T) {
	got := diffOf("diff --git a/x b/x\n@@\n+" + strings.Repeat("x", 1e6) + "\n" + strings.Repeat("+x\n", maxDiffLines))
	file := got.Files[0]
	if got.Cut != 2 || file.Added != maxDiffLines+1 || len(file.Lines) != maxDiffLines || !strings.Contains(file.Lines[1].Text, "bytes cut") {
		t.Errorf("cut %d, added %d, shown %d, the long line has %d bytes", got.Cut, file.Added, len(file.Lines), len(file.Lines[1].Text))
	}
}
