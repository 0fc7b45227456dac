package intake

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"centaur/workspace/checksum"
	"centaur/workspace/forge"
	"centaur/workspace/plan"
	"centaur/workspace/secret"
	"centaur/workspace/text"
)

// The most of a source that an item holds, in bytes.
const (
	maxComment = 20 << 10
	maxText    = 60 << 10
)

// A Mark says which comments of a source have been seen, and what they said then.
type Mark struct {
	Last int64  `json:"last"` // the highest id
	Hash string `json:"hash"`
}

func (m Mark) String() string { return fmt.Sprintf("%d:%s", m.Last, m.Hash) }

func markOf(comments []forge.Comment) (m Mark) {
	var bodies []string
	for _, c := range comments {
		m.Last, bodies = max(m.Last, c.ID), append(bodies, text.LF(c.Body))
	}
	m.Hash = checksum.Of(bodies...)[:16]
	return m
}

// MarkOf returns the mark in an item's field. One that cannot be read matches no text, so that a person is asked.
func MarkOf(item *plan.Item) (m Mark) {
	_, mark, _ := strings.Cut(item.Field(plan.ImportedKey), " ")
	_, _ = fmt.Sscanf(mark, "%d:%s", &m.Last, &m.Hash)
	return m
}

func trusted(comments []forge.Comment) []forge.Comment {
	return slices.DeleteFunc(slices.Clone(comments), func(c forge.Comment) bool { return !c.Trusted })
}

// outsiders names the authors who lack write access.
func outsiders(comments []forge.Comment) string {
	var names []string
	for _, c := range comments {
		if !c.Trusted && !slices.Contains(names, c.Author) {
			names = append(names, c.Author)
		}
	}
	return text.Line(strings.Join(names, ", "), 200)
}

// Visible returns a forge's text without secrets, and without the characters that a model reads and a person does not see.
func Visible(s string) string {
	return secret.Mask(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) || r >= 0xE0000 && r <= 0xE0FFF {
			return -1
		}
		return r
	}, text.Plain(text.LF(s))))
}

// quoted returns comments as quotations, in which nothing reads as a part of the plan. Of too many, it keeps the first and the latest.
func quoted(comments []forge.Comment) string {
	var parts []string
	size := 0
	for _, c := range comments {
		body := strings.TrimSpace(text.Clip(Visible(c.Body), maxComment))
		lines := strings.ReplaceAll("> "+strings.ReplaceAll(body, "\n", "\n> "), "> \n", ">\n")
		parts = append(parts, plan.Code(text.Line(c.Author, 100))+" wrote:\n\n"+lines)
		size += len(parts[len(parts)-1])
	}
	left := 0
	for ; size > maxText && left < len(parts)-2; left++ {
		size -= len(parts[1+left])
	}
	if left > 0 {
		parts = slices.Replace(parts, 1, 1+left, "Left out for length: "+text.Count(left, "comment")+".")
	}
	return strings.Join(parts, "\n\n")
}

var htmlComment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)<!--.*?(?:-->|\n\n|$)`) })

// hiddenComments returns the HTML comments in some quotations, each on a line.
func hiddenComments(quotations string) (hidden []string) {
	for _, comment := range htmlComment().FindAllString(quotations, -1) {
		hidden = append(hidden, "  "+text.Line(strings.ReplaceAll(comment, "\n>", " "), maxComment))
	}
	return hidden
}
