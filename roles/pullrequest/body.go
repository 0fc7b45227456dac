package pullrequest

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"

	"centaur/contract"
	"centaur/roles/status"
	"centaur/workspace/checksum"
	"centaur/workspace/git"
	"centaur/workspace/markdown"
	"centaur/workspace/secret"
	"centaur/workspace/text"
	"centaur/workspace/textfile"
)

// A part is some of the report. In a body it stands between two comments, the second with a hash of it.
type part struct {
	name     string
	headings string // a pattern for those of a template under which it belongs
	text     string
}

func hashOf(s string) string { return checksum.Of(strings.Fields(s)...)[:8] }

// sameText reports whether two bodies differ only as a forge or a browser changes one.
func sameText(a, b string) bool { return slices.Equal(strings.Fields(a), strings.Fields(b)) }

func (p part) opening() string { return "<!-- centaur:" + p.name + " -->" }

// in returns the part's text as a body has it, or "".
func (p part) in(body string) string {
	_, rest, _ := strings.Cut(body, p.opening())
	earlier, _, _ := strings.Cut(rest, "<!-- /centaur:"+p.name+" ")
	return earlier
}

func (p part) block() string {
	return fmt.Sprintf("%s\n\n%s\n\n<!-- /centaur:%s %s -->", p.opening(), strings.TrimSpace(p.text), p.name, hashOf(p.text))
}

// fill puts each part at the end of the template's section for it. Those that have none go after the first.
func fill(template string, parts []part) string {
	template = text.LF(template)
	sections := sectionsOf(template)
	inserts, first := map[int]string{}, 0
	for i, p := range parts {
		fits := regexp.MustCompile(`(?i)` + p.headings)
		at := first
		if found := slices.IndexFunc(sections, func(s section) bool { return fits.MatchString(s.heading) && !s.hasBoxes }); found >= 0 {
			at = sections[found].end
		}
		if i == 0 {
			first = at
		}
		inserts[at] += p.block() + "\n\n"
	}
	var body string
	for at, done := 0, 0; at <= len(template); at++ {
		if blocks, found := inserts[at]; found || at == len(template) {
			body = strings.TrimRight(body+template[done:at], "\n") + "\n\n" + blocks
			done = at
		}
	}
	return strings.TrimSpace(body) + "\n"
}

// A section is a heading of a template and what follows it, up to the next heading.
type section struct {
	heading  string
	end      int
	hasBoxes bool // it is a list for a person to tick
}

func sectionsOf(template string) (sections []section) {
	src, start := []byte(template), 0
	closeAt := func(end int) {
		if last := len(sections) - 1; last >= 0 {
			sections[last].end, sections[last].hasBoxes = end, strings.Contains(template[start:end], "[ ]")
		}
	}
	for node := markdown.Blocks(src).FirstChild(); node != nil; node = node.NextSibling() {
		if node.Kind() == ast.KindHeading && node.Lines().Len() > 0 {
			line := node.Lines().At(0)
			begins := strings.LastIndexByte(template[:line.Start], '\n') + 1
			closeAt(begins)
			start, sections = begins, append(sections, section{heading: string(line.Value(src))})
		}
	}
	closeAt(len(template))
	return sections
}

// refresh replaces the parts in a body, and keeps all else. A part that a person has edited is theirs, and the new one follows it.
func refresh(body string, parts []part) string {
	body = text.LF(body)
	for _, p := range parts {
		closing := regexp.MustCompile(`<!-- /centaur:` + p.name + ` (\w+) -->`)
		before, rest, opened := strings.Cut(body, p.opening())
		end := closing.FindStringSubmatchIndex(rest)
		if !opened || end == nil {
			body = strings.TrimSpace(strings.TrimSpace(closing.ReplaceAllString(before+rest, ""))+"\n\n"+p.block()) + "\n"
			continue
		}
		old, hash, after := rest[:end[0]], rest[end[2]:end[3]], rest[end[1]:]
		switch {
		case hash == hashOf(p.text):
		case hash == hashOf(old):
			body = before + p.block() + after
		default:
			body = before + strings.TrimSpace(old) + "\n\n" + p.block() + after
		}
	}
	return body
}

// findTemplate returns the template for pull requests that a commit has, or "".
func findTemplate(repo *git.Repo, commit string) (string, error) {
	listed, err := repo.Run("ls-tree", "-z", "--name-only", commit, "--", ".", ".github/", "docs/", ".gitlab/merge_request_templates/")
	if err != nil {
		return "", err
	}
	names := strings.Split(listed, "\x00")
	for _, wanted := range []string{".github/pull_request_template", "pull_request_template", "docs/pull_request_template", ".gitlab/merge_request_templates/default"} {
		for _, name := range names {
			entry, _ := repo.Lookup(commit, name) // git has just listed it
			if !strings.EqualFold(strings.TrimSuffix(name, path.Ext(name)), wanted) || !entry.IsFile() {
				continue
			}
			data, err := repo.Read(entry.ID)
			if err != nil {
				return "", err
			}
			return textfile.Decode(name, data)
		}
	}
	return "", nil
}

// titleOf returns the subject of a report's one commit, or else what was asked.
func titleOf(r status.Report) string {
	title := r.Branch
	switch {
	case len(r.Tasks) != 1 && len(r.Asked) == 1:
		title = cmp.Or(r.Asked[0].Title, title)
	case len(r.Tasks) == 1:
		title = r.Tasks[0].Subject
	case len(r.Tasks) > 1:
		title = fmt.Sprintf("%s, and %d more", r.Tasks[0].Subject, len(r.Tasks)-1)
	}
	return status.Unlinked(contract.ClosingNothing(text.Line(secret.Mask(title), 150)))
}
