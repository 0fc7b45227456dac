package workspace

import (
	"os"
	"testing"
)

// A kill may come between the record of an edit and its saving.
func TestAnEditThatWasNeverSavedIsReplaced(t *testing.T) {
	w := Workspace{Dir: t.TempDir()}
	add := func(line string) {
		if err := w.EditDocument(PlanFile, func(src string) (string, error) { return src + line, nil }); err != nil {
			t.Fatal(err)
		}
	}
	add("one\n")
	add("lost\n")
	if err := os.WriteFile(w.Path(PlanFile), []byte("one\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	add("two\n")
	if got := w.Edits()[PlanFile]; len(got) != 1 || got[0].Before != "" || got[0].After != "one\ntwo\n" {
		t.Errorf("the edits are %q", got)
	}
}
