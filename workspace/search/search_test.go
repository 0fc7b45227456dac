package search

import (
	"slices"
	"strings"
	"testing"
)

func TestTerms(t *testing.T) {
	for text, want := range map[string]string{
		"parseDays":              "parseday pars day",
		"parse_days":             "parseday pars day",
		"Parsing a day.":         "pars a day",
		"HTTPServer_v2":          "httpserverv2 http server v2",
		"URLs":                   "url",
		"__init__":               "init",
		"数据库":                    "数 数据 据 据库 库",
		"用Go写":                   "用 go 写",
		"ｻｰﾊﾞ":                   "サ サー ー ーバ バ",
		"검색":                     "검 검색 색",
		"ＡＰＩ":                    "api",
		"cafe\u0301 café":        "café café",
		"a\xffb":                 "a b",
		strings.Repeat("x", 200): "",
	} {
		if got := strings.Join(Terms(text), " "); got != want {
			t.Errorf("Terms(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestQueryDropsCommonWordsUnlessAlone(t *testing.T) {
	for text, want := range map[string]string{"the lock of the locks": "lock", "for": "for", "": ""} {
		if got := strings.Join(Query(text), " "); got != want {
			t.Errorf("Query(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestRank(t *testing.T) {
	documents := []Document{
		{Headings: "Logging", Body: "Never log a retry twice."},
		{Headings: "Colours", Body: "The terminal decides."},
		{Headings: "Retries", Body: "Back off between them."},
		{Headings: "重试", Body: "失败后重试三次"},
	}
	for query, want := range map[string][]int{"the retrying": {2, 0}, "重试": {3}, "absent": nil} {
		var got []int
		for _, match := range Rank(query, documents) {
			got = append(got, match.Index)
		}
		if !slices.Equal(got, want) {
			t.Errorf("Rank(%q) = %v, want %v", query, got, want)
		}
	}
}

func TestTablesOfDataAreCutShort(t *testing.T) {
	table := Document{Body: "0x80070005 " + strings.Repeat("0x1234 ", maxData) + "0xbeef 404 sha256"}
	for query, want := range map[string]int{"0x80070005": 1, "0xbeef": 0, "404": 1, "sha256": 1} {
		if got := len(Rank(query, []Document{table})); got != want {
			t.Errorf("Rank(%q) has %d matches, want %d", query, got, want)
		}
	}
}

func FuzzCounterAgreesWithTerms(f *testing.F) {
	f.Add("parseDays 数据库 parse_days \xff ǅx")
	f.Fuzz(func(t *testing.T, text string) {
		text = text[:min(len(text), 4*maxData)]
		var counter Counter
		var got []string
		counter.Count(Document{Body: text}, func(term int, n Counts) {
			got = append(got, slices.Repeat([]string{counter.Term(term)}, int(n[Body]))...)
		})
		want := Terms(text)
		slices.Sort(got)
		slices.Sort(want)
		if !slices.Equal(got, want) || slices.Contains(want, "") {
			t.Errorf("counted %q, want %q", got, want)
		}
	})
}
