package shell

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// drainFunc reads what a stage has left unread, so that the stage before it ends with its own exit
	// code and not by SIGPIPE. After 16 MiB it gives up, and reports that with the number of its stage.
	drainFunc = `centaur_drain() { [ $(command -p head -c 16777216 | command -p wc -c) -lt 16777216 ] || echo "$1 cut"; }; `
	// statusFunc reads the stages' reports, and fails as the last stage that did. It passes over those that were cut off.
	statusFunc = `centaur_status() { set -- 0 0 0; while IFS=' ' read -r centaur_stage centaur_code; do ` +
		`if [ "$centaur_code" = cut ]; then [ "$centaur_stage" -lt "$3" ] || set -- "$1" "$2" "$centaur_stage"; ` +
		`elif [ "$centaur_stage" -ge "$3" ] && [ "$centaur_stage" -gt "$2" ]; then set -- "$centaur_code" "$centaur_stage" "$3"; fi; done; return "$1"; }; `
)

// pipeline makes a pipeline fail if any stage does; sh has no pipefail. Each stage reports a failure on one spare
// file descriptor, while another carries the output past the reader of those reports. `a | b` becomes, in short:
//
//	{ { { (a) || echo 1 $? >&8; } | { (b) >&9 || echo 2 $? >&8; drain; }; } 8>&1 | status; } 9>&1
func (r *rewriter) pipeline(all []*syntax.Stmt, at place) {
	last := len(all) - 1
	spare := r.spareDescriptors()
	if len(spare) < 2 || at.condition && (!isFilter(all[last]) || expands(r.file, "PIPESTATUS")) {
		return // The script asks for the answer of the last stage.
	}
	reports, output := spare[0], spare[1]
	r.need(drainFunc, statusFunc)
	r.insert(startOf(all[0]), "{ { ")
	endless := false // whether this stage's input is
	for i, s := range all {
		drains := i > 0 && !endless
		endless = isEndless(s) || endless && (isFilter(s) || isSearch(s))
		r.insert(startOf(s), "{ ( ")
		inner := at
		inner.last, inner.captured = true, at.captured || i < last && !isFilter(all[last])
		expected := i == last-1 && !at.captured && expectsError(s, all[i+1])
		inner.condition = at.condition || expected
		r.statement(s, inner)
		after := " )"
		if i == last {
			after += " >&" + output
		}
		after += fmt.Sprintf(" %s>&- %s>&- ||", reports, output)
		switch judged := at.searching || i < last && !isFilter(all[last]); {
		case expected:
			after += " : ||"
		case endless && i < last:
			after += " [ $? = 141 ] ||"
		case judged && isSearch(s):
			after += " [ $? = 1 ] ||"
		}
		if i < last && !at.condition {
			after += " " + r.blame(s) + " ||"
		}
		after += fmt.Sprintf(` echo "%d $?" >&%s;`, i+1, reports)
		if drains {
			after += fmt.Sprintf(" centaur_drain %d >&%s;", i+1, reports)
		}
		r.insert(endOf(s), "%s }", after)
	}
	r.insert(endOf(all[last]), "; } %s>&1 | centaur_status; } %s>&1", reports, output)
}

// startOf returns the offset of a statement's first word, past any `!`.
func startOf(s *syntax.Stmt) uint {
	start := endOf(s)
	if s.Cmd != nil {
		start = s.Cmd.Pos().Offset()
	}
	if len(s.Redirs) > 0 {
		start = min(start, s.Redirs[0].Pos().Offset())
	}
	return start
}

// spareDescriptors returns the file descriptors that the script does not redirect.
func (r *rewriter) spareDescriptors() []string {
	return slices.DeleteFunc([]string{"8", "9", "7", "6", "5", "4", "3"}, func(n string) bool {
		return strings.Contains(r.src, n+">") || strings.Contains(r.src, n+"<") || strings.Contains(r.src, "&"+n)
	})
}

// expectsError reports whether a stage is meant to fail, as in `app --bad 2>&1 | grep -q usage`:
// the next one passes only if it finds a complaint among the stage's errors.
func expectsError(s, next *syntax.Stmt) bool {
	args := words(next)
	pattern := strings.ToLower(strings.Join(args, " "))
	if !redirectsErrors(s) || program(next) != "grep" || HasFlag(args, "v") || HasFlag(args, "e") || strings.Contains(pattern, "|") {
		return false
	}
	parts := strings.FieldsFunc(pattern, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	has := func(list string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return among(part, list) })
	}
	return has("usage error invalid unknown missing required cannot denied refused unsupported unrecognized must not such") && !has("0 zero without pass passed ok") &&
		!strings.Contains(pattern, "no error")
}
