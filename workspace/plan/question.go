package plan

import (
	"fmt"
	"slices"
	"strings"

	"centaur/workspace/text"
)

// A Question is a choice that the supervisor has put to a person before planning. It stands beneath its item,
// or beneath none if it is about the goal:
//
//	question: Which format?
//	recommended: CSV
//	answer: JSON
//
// Those entries of a list are neither fields nor text of the item, so a supervisor's edit can neither add nor change them.
type Question struct {
	ID          string // such as R1-q2 or goal-q1
	Item        *Item  // nil if it is about the goal
	Text        string
	Recommended string
	Answer      string // "" while it is open
	Assumed     bool   // the answer is the recommendation, and no person has agreed to it

	answerLine span   // the line that awaits the answer, or the place for one
	prefix     string // what starts that line
}

// The keys of a question's lines.
const (
	questionKey    = "question"
	recommendedKey = "recommended"
	answerKey      = "answer"
	assumedKey     = "assumed"
)

// Open reports whether the question has no answer.
func (q *Question) Open() bool { return q.Answer == "" }

// question reads the question that lines start with, and returns how many lines it took. Without a recommendation it is only a note.
func (r *reader) question(lines []line) (size int) {
	head, q := lines[0], &Question{Item: r.owner()}
	texts, current := map[string]string{}, questionKey
	for n, l := range lines {
		key, value, _ := cutKey(l.body)
		startsPart := n == 0 || l.kind == prose && l.indent >= head.indent && slices.Contains([]string{recommendedKey, answerKey, assumedKey}, key)
		typedBelow := n == size && current == answerKey && texts[answerKey] == "" && l.bullet == "" && !slices.Contains(otherKeys, key)
		if l.blank() {
			continue
		}
		if startsPart {
			current = key
		} else if value = l.body; !continuesQuestion(l, key) || l.indent <= head.indent && !typedBelow {
			break
		}
		texts[current], size = strings.TrimSpace(texts[current]+" "+value), n+1
		if startsPart && key == answerKey {
			q.answerLine, q.prefix = l.span, l.margin+l.bullet
		}
	}
	if q.Text, q.Recommended, q.Answer = texts[questionKey], texts[recommendedKey], texts[answerKey]; q.Text == "" || q.Recommended == "" {
		return 0
	}
	if q.Open() && texts[assumedKey] != "" {
		q.Answer, q.Assumed = texts[assumedKey], true
	}
	if end := lines[size-1].end; q.answerLine == (span{}) {
		q.answerLine, q.prefix = span{end, end}, marginUnder(head.margin+head.bullet)+"- "
	}
	if r.Questions = append(r.Questions, q); q.Item != nil {
		q.Item.questions = append(q.Item.questions, q)
	}
	return size
}

// continuesQuestion reports whether a line may be more text of a question. An item or a limit never is, since losing it would loosen a rule.
func continuesQuestion(l line, key string) bool {
	if l.kind == prose {
		return !l.boxed() && key != questionKey && !slices.Contains(limitKeys, key)
	}
	return l.kind == code || l.kind == fence
}

// nameQuestions numbers the questions of each item, and those of the goal.
func (p *Plan) nameQuestions() {
	counts := map[*Item]int{}
	for _, q := range p.Questions {
		subject := "goal"
		if counts[q.Item]++; q.Item != nil {
			subject = q.Item.Name()
		}
		q.ID = fmt.Sprintf("%s-q%d", subject, counts[q.Item])
	}
}

// Questions returns those of the item's parents, and then its own. The item may be nil.
func (item *Item) Questions() []*Question {
	if item == nil {
		return nil
	}
	return append(item.Parent.Questions(), item.questions...)
}

// AwaitsAnswer reports whether one of them is open.
func (item *Item) AwaitsAnswer() bool { return slices.ContainsFunc(item.Questions(), (*Question).Open) }

// Answers returns the item's own answered questions, in words for a role.
func (item *Item) Answers() string { return Answers(item.questions) }

// GoalQuestions returns the questions that stand beneath no item.
func (p *Plan) GoalQuestions() []*Question {
	return slices.DeleteFunc(slices.Clone(p.Questions), func(q *Question) bool { return q.Item != nil })
}

// Answers returns those of some questions that are answered, in words for a role.
func Answers(questions []*Question) string {
	var paragraphs []string
	for _, q := range questions {
		if !q.Open() {
			paragraphs = append(paragraphs, "Question: "+q.Text+"\nAnswer: "+q.Answer)
		}
	}
	return strings.Join(paragraphs, "\n\n")
}

// Ask writes open questions, each beneath its Item's text or else at the end of the plan.
func (p *Plan) Ask(questions []Question) string {
	var edits []splice
	begun := map[*Item]bool{}
	for _, q := range questions {
		at, prefix, lead := len(p.src), "- ", "\n"
		switch {
		case q.Item != nil:
			if at, prefix = q.Item.textEnd(), q.Item.fieldPrefix(); q.Item.Context == "" {
				lead = ""
			}
		case p.src == "":
			lead = "# Plan\n\n"
		}
		if begun[q.Item] {
			lead = ""
		}
		begun[q.Item] = true
		inner := marginUnder(prefix) + trimLeft(prefix)
		edits = append(edits, insertion(at, fmt.Sprintf("%s%s%s: %s\n%s%s: %s\n%s%s:\n",
			lead, prefix, questionKey, text.OneLine(q.Text), inner, recommendedKey, text.OneLine(q.Recommended), inner, answerKey)))
	}
	return p.spliced(edits)
}

// textEnd returns where the item's own fields and text end.
func (item *Item) textEnd() int {
	end := item.fieldsEnd()
	for _, l := range item.notes {
		if !l.blank() {
			end = max(end, l.end)
		}
	}
	return end
}

// Answer writes a person's answer to one of the plan's open questions.
func (p *Plan) Answer(q *Question, answer string) string {
	return p.spliced([]splice{q.answerEdit(answerKey, answer)})
}

// Assume answers some of the plan's open questions as recommended, and marks those answers as assumptions.
func (p *Plan) Assume(questions []*Question) string {
	var edits []splice
	for _, q := range questions {
		edits = append(edits, q.answerEdit(assumedKey, q.Recommended))
	}
	return p.spliced(edits)
}

func (q *Question) answerEdit(key, answer string) splice {
	return splice{q.answerLine, q.prefix + key + ": " + text.OneLine(answer) + "\n"}
}
