package prompts

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"centaur/contract"
	"centaur/workspace/text"
)

const (
	cutNote      = 32      // what text.Clip adds to its limit
	leastDiff    = 400     // less of a file's diff than this tells nothing
	mostLockfile = 2 << 10 // a longer diff of a lockfile is summed up
)

// filesOf splits a diff into those of its files.
func filesOf(diff string) []string {
	const header = "diff --git "
	files := strings.Split(diff, "\n"+header)
	for i := 1; i < len(files); i++ {
		files[i] = header + files[i]
	}
	return files
}

// nameOf returns the path that a file's diff is about.
func nameOf(file string) string {
	names, _, _ := strings.Cut(file, "\n")
	if _, name, ok := strings.Cut(names, " b/"); ok {
		return name
	}
	return names
}

var urlHost = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`://([^\s/"']+)`) })

// foldLockfiles sums up the long diffs of lockfiles, which are mostly hashes that no reader can judge.
// What one can judge stays: the places from which packages are to come.
func foldLockfiles(diff string) string {
	files := filesOf(diff)
	for i, file := range files {
		head, hunks, _ := strings.Cut(file, "\n@@")
		if len(hunks) <= mostLockfile || !contract.IsLockfile(nameOf(file)) {
			continue
		}
		hosts := map[string]bool{}
		for line := range strings.Lines(hunks) {
			if line[0] == '+' {
				for _, match := range urlHost().FindAllStringSubmatch(line, -1) {
					hosts[match[1]] = true
				}
			}
		}
		files[i] = fmt.Sprintf("%s\n[a lockfile: %d added and %d removed lines are not shown; `git diff HEAD` has them]", head, strings.Count(hunks, "\n+"), strings.Count(hunks, "\n-"))
		if len(hosts) > 0 {
			files[i] += "\n[hosts in the added lines: " + strings.Join(slices.Sorted(maps.Keys(hosts)), ", ") + "]"
		}
	}
	return strings.Join(files, "\n")
}

// clipDiff cuts a diff to about limit bytes. It lists every file first, then shares what is left
// among the files, so that one generated file cannot push the others out.
func clipDiff(diff string, limit int) string {
	if len(diff) <= limit {
		return diff
	}
	files := filesOf(diff)
	var list strings.Builder
	sizes := make([]int, len(files))
	for i, file := range files {
		fmt.Fprintln(&list, nameOf(file))
		sizes[i] = len(file) + cutNote
	}
	var b strings.Builder
	fmt.Fprintf(&b, "The diff is too long to show whole; read the rest in the checkout. Its %d files:\n%s\n", len(files), text.Clip(list.String(), limit/2))
	share := max(fairShare(sizes, limit-b.Len()), leastDiff)
	for _, file := range files {
		if file = text.Clip(file, share-cutNote); b.Len()+len(file) < limit {
			fmt.Fprintln(&b, file)
		}
	}
	return b.String()
}
