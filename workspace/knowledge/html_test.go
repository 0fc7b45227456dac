package knowledge

import (
	"strings"
	"testing"
)

func TestHTMLLinksWhatHasAPageAndKeepsMarkupAsText(t *testing.T) {
	address := func(link Link) string {
		if strings.Contains(link.Target, "gone") {
			return ""
		}
		return "page?" + link.Target
	}
	for src, want := range map[string]string{
		"**a** `b`":                     "<p><strong>a</strong> <code>b</code></p>",
		"## Two words":                  `<h2 id="section-two-words">Two words</h2>`,
		"[[Rule#Two words|the <rule>]]": `<p><a href="page?Rule#section-two-words">the &lt;rule&gt;</a></p>`,
		"[a](../b.md) [c](#d)":          `<p><a href="page?b.md">a</a> <a href="page?docs/a.md#section-d">c</a></p>`,
		"[[gone]] [a](gone.go)":         "<p><em>gone</em> <em>a</em></p>",
		"see https://example.com/x":     `<p>see <a href="https://example.com/x">https://example.com/x</a></p>`,
		"![a](https://example.com/a)":   `<p><a href="https://example.com/a">a</a></p>`,
		"[a](javascript:b) <data:c>":    "<p><em>a</em> <em>data:c</em></p>",
		"<script>\na</script> <b>c</b>": "<p>&lt;script&gt;\na&lt;/script&gt; &lt;b&gt;c&lt;/b&gt;</p>",
		"|||||\n|-|-|-|-|\na\nb\nc\nd":  "<p>|||||\n|-|-|-|-|\na\nb\nc\nd</p>",
		"| a |\n|---|":                  "<table>\n<thead>\n<tr>\n<th>a</th>\n</tr>\n</thead>\n</table>",
	} {
		if got := strings.TrimSpace(Entry{Path: "docs/a.md", Text: src}.HTML(1000, address)); got != want {
			t.Errorf("%q gives %q, want %q", src, got, want)
		}
	}
}

func TestExcerptHasNoMarkup(t *testing.T) {
	if got := (Entry{Text: "## A [b](c)\n\n- **d**\ne [[f|g]]"}).Excerpt(); got != "A b d e g" {
		t.Errorf("got %q", got)
	}
}

func FuzzHTML(f *testing.F) {
	f.Add("# a\n[![b](c)](d) [[e|f]] <g@h.i> www.j.k\n\n| l |\n|:-|\n| <m> |")
	f.Fuzz(func(t *testing.T, src string) {
		got := Entry{Text: src}.HTML(1000, func(Link) string { return "page" })
		for _, unwanted := range []string{"<script", "<img", "<iframe", "<!--", `href="javascript`} {
			if strings.Contains(got, unwanted) {
				t.Errorf("%q gives %q", src, got)
			}
		}
	})
}
