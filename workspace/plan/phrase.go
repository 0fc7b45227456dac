package plan

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"centaur/workspace/shell"
)

// The words with which people present a command as a check. A phrase looks like a check
// if it holds a command and, apart from that, only these.
const (
	// checkWords name the act of checking.
	checkWords = "check checks checked test tests tested testing verify verifies verified verification validate validated validation validations " +
		"accept acceptance assert assertion expect expected ensure confirm prove proof evidence gate gates lint smoke qa ci dod done success criteria ac"
	// runWords do so only with a command and nothing else, since an agent is also told to run things.
	runWords     = "run runs command commands cmd exec execute script shell build"
	passingWords = "must should pass passes passing succeed succeeds green exit exits"
	fillerWords  = "a an the it this that to of with by via using and then also all both how when if is are be has have needs make sure still stay stays " +
		"keep now finally until unit integration manual automated final plan step steps definition following these code status zero 0 ok clean cleanly " +
		"without no errors warnings returns cases suite locally independent quality"
	// exampleWords present a command as something other than a check.
	exampleWords = "example examples e g usage note notes repro reproduce hint tip see setup install before was currently context background why symptom bug"
)

var chineseCheckWords = []string{"验收", "验证", "检查", "校验", "测试", "运行", "执行", "命令", "通过"}

func among(word, list string) bool { return strings.Contains(" "+list+" ", " "+word+" ") }

// A token is a word, a code span or a mark of punctuation.
type token struct {
	text string // a word is in lower case, and code has no backticks
	at   int
	kind tokenKind
}

type tokenKind byte

const (
	wordToken tokenKind = iota
	codeToken
	markToken
)

func (t token) is(marks string) bool { return t.kind == markToken && strings.Contains(marks, t.text) }

func (t token) namesCheck() bool {
	if t.kind != wordToken {
		return false
	}
	if t.text[0] >= utf8.RuneSelf {
		return utf8.RuneCountInString(t.text) <= 6 && slices.ContainsFunc(chineseCheckWords, func(word string) bool { return strings.Contains(t.text, word) })
	}
	return among(t.text, checkWords)
}

// presents reports whether a token may stand around a command in a phrase that is a check.
func (t token) presents() bool {
	return t.kind != wordToken || t.namesCheck() || among(t.text, runWords) || among(t.text, passingWords) || among(t.text, fillerWords) ||
		strings.Trim(t.text, "0123456789") == ""
}

// A phrase is a line of prose, or a part of one.
type phrase struct {
	src    string
	tokens []token
}

const (
	maxPhrase  = 4 << 10 // bytes of a line that are read
	maxOpening = 16      // tokens before the command of a check
)

func newPhrase(s string) phrase {
	s = strings.NewReplacer("<code>", "`", "</code>", "`", "。", ". ", "“", `"`, "”", `"`).Replace(width.Fold.String(s[:min(len(s), maxPhrase)]))
	p := phrase{src: s}
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	for at := 0; at < len(s); {
		rest := s[at:]
		r, size := utf8.DecodeRuneInString(rest)
		switch {
		case r == '`':
			size = len(rest) - len(strings.TrimLeft(rest, "`"))
			if code, _, closed := strings.Cut(rest[size:], rest[:size]); closed {
				p.tokens, size = append(p.tokens, token{strings.TrimSpace(code), at, codeToken}), 2*size+len(code)
			}
		case inWord(r):
			size = len(rest) - len(strings.TrimLeftFunc(rest, inWord))
			p.tokens = append(p.tokens, token{strings.ToLower(rest[:size]), at, wordToken})
		case !isBlank(r) && r != '*' && r != '_':
			p.tokens = append(p.tokens, token{rest[:size], at, markToken})
		}
		at += size
	}
	return p
}

func (p phrase) from(i int) phrase { return phrase{p.src, p.tokens[i:]} }

// separates reports whether a token ends a clause.
func (p phrase) separates(t token) bool {
	spaced := t.at+len(t.text) >= len(p.src) || p.src[t.at+len(t.text)] == ' '
	return t.is(",;|([—–→") || t.is(".-") && spaced
}

// isLabel reports whether a phrase says that checks follow, as "How to verify" does.
func (p phrase) isLabel() bool {
	names := func(t token) bool { return t.namesCheck() || t.kind == wordToken && among(t.text, runWords) }
	return slices.ContainsFunc(p.tokens, names) && !slices.ContainsFunc(p.tokens, func(t token) bool { return t.kind == codeToken || !t.presents() })
}

// A setting is what the lines above say about a line.
type setting byte

const (
	plain    setting = iota // nothing
	checking                // that checks follow
	other                   // that something else follows, such as examples
)

// checks returns the commands that a line presents as checks, from its start or in a later clause.
func (p phrase) checks(in setting) []string {
	if commands := p.presented(in, false); commands != nil {
		return commands
	}
	if commands := p.underOwnKey(); commands != nil && in != other {
		return commands
	}
	return p.laterChecks()
}

// laterChecks returns the commands of a check that shares its line with something else.
func (p phrase) laterChecks() []string {
	for i := 1; i < len(p.tokens); i++ {
		keyed := p.tokens[i].namesCheck() && i+1 < len(p.tokens) && p.tokens[i+1].is(":")
		if !keyed && !p.separates(p.tokens[i-1]) {
			continue
		}
		if commands := p.from(i).presented(other, !p.separates(p.tokens[i-1])); commands != nil {
			return commands
		}
	}
	return nil
}

// underOwnKey returns the command of "key: `command`" if that is a test, whatever the key's language or spelling.
func (p phrase) underOwnKey() []string {
	n := len(p.tokens)
	isExample := func(t token) bool { return t.kind == wordToken && among(t.text, exampleWords) }
	if n < 3 || n > 4 || !p.tokens[n-2].is(":") || p.tokens[n-1].kind != codeToken || slices.ContainsFunc(p.tokens, isExample) ||
		shell.Recognize(p.tokens[n-1].text) < shell.Judging {
		return nil
	}
	return []string{p.tokens[n-1].text}
}

// An opening is what the words before a command say.
type opening struct {
	words    int
	named    bool // one names the act of checking, or of passing
	runs     bool
	labelled bool // they end as a key does, or stand under a label
	strong   bool // that key or label names the act of checking
}

// presented returns the commands of a phrase that starts as a check does. If alone is set, no other words may follow them.
func (p phrase) presented(in setting, alone bool) []string {
	o := opening{labelled: in == checking, strong: in == checking}
	for i, t := range p.tokens[:min(len(p.tokens), maxOpening)] {
		if t.kind == codeToken {
			return p.from(i).code(o, in, alone)
		}
		startsWord := t.at == 0 || strings.ContainsRune(" :=\"'[*", rune(p.src[t.at-1]))
		if command := p.from(i).bare(o, in); startsWord && command != "" {
			return []string{command}
		}
		switch {
		case !t.presents():
			return nil
		case t.kind == wordToken:
			o.words++
			o.named = o.named || t.namesCheck() || among(t.text, passingWords) || t.text == "sure"
			o.runs = o.runs || among(t.text, runWords)
		case t.is(":=-–—→|") && (o.named || o.runs):
			o.labelled, o.strong = true, o.strong || o.named
		}
	}
	return nil
}

// bare returns the phrase if it is a command without backticks.
func (p phrase) bare(o opening, in setting) string {
	command := strings.Trim(p.src[p.tokens[0].at:], " |")
	if !strings.HasPrefix(command, "[ ") && !strings.Contains(command, "$(") {
		command = strings.TrimRight(command, "])")
	}
	command, _, _ = strings.Cut(strings.TrimSuffix(command, "}"), ", before:")
	if strings.Count(command, `"`)%2 == 1 {
		command = strings.TrimSuffix(command, `"`)
	}
	command, prompted := strings.CutPrefix(command, "$ ")
	least := shell.Judging
	switch {
	case strings.Contains(command, "`"), in == other && !o.named && !o.labelled:
		return ""
	case prompted && shell.Recognize(command) >= shell.Possible:
		return command
	case o.labelled:
		least = shell.Likely
	case o.named:
		least = shell.Known
	}
	if shell.RecognizeInProse(command) < least {
		return ""
	}
	return command
}

// code returns the commands of a phrase that starts with a code span, if its words make them checks.
func (p phrase) code(o opening, in setting, alone bool) []string {
	sentence := p.tokens
	if end := slices.IndexFunc(sentence, func(t token) bool { return t.is(".;(#—–") }); end >= 0 && !alone {
		sentence = sentence[:end]
	}
	saysMore := slices.ContainsFunc(sentence, func(t token) bool { return !t.presents() })
	hasWords := slices.ContainsFunc(sentence, func(t token) bool { return t.kind == wordToken && t.text != "and" })
	passes := func(t token) bool { return t.kind == wordToken && among(t.text, "pass passes succeed succeeds green") }
	names := o.named || slices.ContainsFunc(sentence, func(t token) bool {
		return t.namesCheck() || passes(t) || t.kind == wordToken && among(t.text, "exit exits")
	})
	explains := len(sentence) > 2 && sentence[1].text == "to" && sentence[2].namesCheck() || slices.ContainsFunc(sentence[:min(4, len(sentence))], passes)
	var least shell.Likeness
	switch {
	case saysMore && (alone || !o.strong && !explains):
		return nil
	case saysMore && o.labelled && o.named:
		least = shell.Likely
	case saysMore:
		least = shell.Known
	case o.labelled && !hasWords:
		least = shell.Possible
	case o.labelled || names:
		least = shell.Likely
	case in == other:
		return nil
	case o.words == 0 && !hasWords:
		least = shell.Likely
	default:
		least = shell.Judging
	}
	var commands []string
	for i, t := range sentence {
		if t.kind == codeToken && (i == 0 || !saysMore) && shell.Recognize(t.text) >= least {
			commands = append(commands, strings.TrimPrefix(t.text, "$ "))
		}
	}
	return commands
}

// NamesCheck reports whether a key or a heading says that checks follow, as "verify" does.
func NamesCheck(label string) bool { return newPhrase(label).isLabel() }
